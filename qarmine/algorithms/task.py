"""What a miner is given: the data, random numbers, a meter, and ways to report on its way."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

import numpy as np

from qarmine.core.index import Index, build_index
from qarmine.core.rng import new_rng
from qarmine.core.stopwatch import Stopwatch
from qarmine.data.dataset import Dataset
from qarmine.rules.ruleset import RuleSet

_indexes: WeakKeyDictionary[Dataset, Index] = WeakKeyDictionary()


class Task:
    """One run's view of its dataset.

    Attributes
    ----------
    target
        The position of the column that every consequent must test, if the user chose one.
    rng
        The state for the functions of `qarmine.core.rng`. It depends on the seed alone.
    meter
        An int64 array of one element, to which kernels add the evaluations that they make.
    """

    def __init__(
        self, dataset: Dataset, seed: int, target: int | None = None, snapshots: Iterable[int] = ()
    ) -> None:
        self.dataset, self.seed, self.target = dataset, seed, target
        self.rng = new_rng(seed)
        self.meter = np.zeros(1, np.int64)
        self.stopwatch = Stopwatch()
        self.notes: list[str] = []
        self.curves: dict[str, list[float]] = defaultdict(list)
        self.snapshots: list[tuple[int, RuleSet]] = []
        self._snapshots_due = sorted(snapshots)

    @property
    def index(self) -> Index:
        """The row index. It is built once for a dataset, and not in any run's time."""
        if self.dataset not in _indexes:
            with self.stopwatch.paused():
                _indexes[self.dataset] = build_index(self.dataset)
        return _indexes[self.dataset]

    @property
    def evaluations(self) -> int:
        return self.meter.item()

    def note(self, message: str) -> None:
        """Tell the user something about this run, once."""
        if message not in self.notes:
            self.notes.append(message)

    def record(self, **values: float) -> None:
        """Add this generation's value to each named curve."""
        for name, value in values.items():
            self.curves[name].append(float(value))

    def checkpoint(self, current_rules: Callable[[], RuleSet]) -> None:
        """Call this after each generation: it keeps the current rules when a snapshot is due."""
        if self._snapshots_due and self.evaluations >= self._snapshots_due[0]:
            self._snapshots_due = [due for due in self._snapshots_due if due > self.evaluations]
            with self.stopwatch.paused():
                self.snapshots.append((self.evaluations, current_rules()))
