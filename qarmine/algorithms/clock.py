"""A budget of seconds, which another run can follow to the very evaluation.

A search never reads the time. It only asks whether some share of it is used, and the clock is read
at most once for each count of evaluations. Every reading that changes an answer is noted, so a run
that is given those notes in place of a clock gets the same answers, and finds the same rules.
"""

import re
from collections import deque
from typing import NamedTuple, Self

from qarmine.algorithms.budget import UNLIMITED, Budget
from qarmine.compiling.stopwatch import Stopwatch
from qarmine.data.dataset import Dataset

_TICKS = 1000  # in the whole budget
_SECONDS_FOR_STRIDES = 15  # with less, kernels return sooner in proportion
_GRACE = 1.1  # until this share, a plug-in may finish what it has begun
_READING = re.compile(r"(\d{1,18})@(\d{1,18})", re.ASCII)


class ClockReading(NamedTuple):
    evaluations: int
    ticks: int


class Replay(NamedTuple):
    """The readings of an earlier run."""

    readings: tuple[ClockReading, ...]

    @classmethod
    def of(cls, clock: str, evaluations: int) -> Self:
        """Read runs.csv's cells. Whatever they hold, time is up once the evaluations are passed."""
        noted = [ClockReading(int(spent), int(ticks)) for spent, ticks in _READING.findall(clock)]
        kept = [reading for reading in noted if reading.evaluations <= evaluations]
        return cls((*kept, ClockReading(evaluations + 1, 2 * _TICKS)))


class TimedBudget(Budget):
    """So many `seconds` on a stopwatch, or as they passed in the run that left `replay`."""

    def __init__(
        self, dataset: Dataset, seconds: float, stopwatch: Stopwatch, replay: Replay | None = None
    ) -> None:
        super().__init__(dataset, UNLIMITED, is_strict=True)
        self.seconds, self._stopwatch = seconds, stopwatch
        self.stride = self.step = 1 + int(self.stride * min(1, seconds / _SECONDS_FOR_STRIDES))
        self._state["step"] = self.step
        self._ahead = replay and deque(replay.readings)  # those not yet reached
        self._latest = ClockReading(evaluations=-1, ticks=0)
        self._noted: list[ClockReading] = []
        self._round_share, self._round_least = 1.0, 0

    def __str__(self) -> str:
        return f"{self.seconds:g} s"

    @property
    def clock(self) -> str:
        """The noted readings: evaluations@thousandths of the budget."""
        return " ".join(f"{spent}@{ticks}" for spent, ticks in self._noted)

    @property
    def progress(self) -> float:
        return min(1.0, self._latest.ticks / _TICKS)

    def has_used(self, share: float) -> bool:
        if self._latest.evaluations != self.spent:
            self._latest = ClockReading(self.spent, self._ticks())
        known = self._noted[-1].ticks if self._noted else 0
        if known < share * _TICKS <= self._latest.ticks:
            self._noted.append(self._latest)
        return share * _TICKS <= self._latest.ticks

    def affords(self, n_evaluations: int) -> bool:
        """Say whether the time left will last for so many more, at the pace so far."""
        return not self.has_used(max(self.spent, 1) / max(self.spent + n_evaluations - 1, 1))

    def permits(self, n_evaluations: int) -> bool:
        return not self.has_used(_GRACE)

    def _ticks(self) -> int:
        """Read the stopwatch, or the replay's last reading at this count of evaluations."""
        if self._ahead is None:
            with self._stopwatch.paused():
                return int(_TICKS * self._stopwatch.seconds / self.seconds)
        ticks = self._latest.ticks
        while self._ahead and self._ahead[0].evaluations <= self.spent:
            ticks = self._ahead.popleft().ticks
        return ticks

    def _share_out(self, number: int, n_rounds: int, least: int) -> int:
        """Let the round end by the clock, though not before it has had `least` evaluations."""
        self._round_share, self._round_least = number / n_rounds, self.spent + least
        return UNLIMITED

    def _is_at_limit(self) -> bool:
        has_had_least = self.spent >= self._round_least
        return super()._is_at_limit() or self.has_used(self._round_share if has_had_least else 1)
