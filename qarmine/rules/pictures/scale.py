"""Where a column's values, bounds and ticks lie along the axis of a picture."""

import math
from typing import Literal

import numpy as np

from qarmine.data.dataset import DAY, TIME_UNITS, Attribute

_TICKS, _LETTERS = 6, 40  # at most, along an axis


class Ruler:
    """One axis, from 0 to 1. Whole values get a band each, and a flag's blanks a strip first."""

    def __init__(self, attribute: Attribute, values: np.ndarray) -> None:
        self.name, self._attribute, self._values = attribute.name, attribute, values
        self._is_whole = attribute.kind != "real"
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (attribute.low, attribute.high)
        margin = max(0.04 * (high - low), 0.5 * self._is_whole) or max(abs(low), 1) / 2
        self._ends, self._low, self._high = (low, high), low - margin, high + margin
        self._strip = 0.14 * (self._high - self._low) if len(known) < len(values) else 0

    def place(self, values: np.ndarray) -> np.ndarray:
        return (values - self._low + self._strip) / (self._high - self._low + self._strip)

    def positions(self, rng: np.random.Generator) -> np.ndarray:
        """Place each value. Whole ones are jittered, so that equal ones do not hide each other."""
        noise = rng.uniform(-0.35, 0.35, len(self._values))
        missing = self._low + self._strip * (0.8 * noise - 0.6)
        values = self._values + self._is_whole * noise
        return self.place(np.where(np.isnan(values), missing, values))

    def stretches(self, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Cut the axis at some intervals' ends. Give the cuts' places, and a value between each."""
        (low, high), (least, most) = bounds, self._ends
        low, high = low[low > least], high[high < most]
        cuts = (np.ceil(low) - 0.5, np.floor(high) + 0.5) if self._is_whole else (low, high)
        edges = np.unique(np.hstack([*cuts, self._low, self._high]).clip(self._low, self._high))
        centres = (edges[:-1] + np.diff(edges) / 2).clip(least, most)
        return self.place(edges), centres.round() if self._is_whole else centres

    def ticks(self) -> list[tuple[float, str]]:
        """Give the places and the labels of as many ticks as fit side by side."""
        ticks = [tick for tick in self._round_values().tolist() if self._low <= tick <= self._high]
        if self._attribute.is_temporal:
            texts = (self._attribute.show(tick).removesuffix("T00:00:00") for tick in ticks)
            labels = [text.replace("T", " ") for text in texts]
        else:
            labels = [f"{tick + 0:{',' * (abs(tick) >= 10_000)}.12g}" for tick in ticks]
            labels = labels if len(set(labels)) == len(labels) else list(map(repr, ticks))
        step = math.ceil(sum(len(label) + 2 for label in labels) / _LETTERS) or 1
        shown = list(zip(self.place(np.array(ticks)).tolist(), labels, strict=True))[::step]
        return [(0.05, "absent")] * bool(self._strip) + shown or [(0.5, "")]

    def _round_values(self) -> np.ndarray:
        if self._attribute.kind in TIME_UNITS:
            return _calendar_ticks(self._low, self._high, TIME_UNITS[self._attribute.kind])
        if self._attribute.kind == "time":
            return _calendar_ticks(max(self._low, 0), min(self._high, DAY - 1), "s")
        least = max((self._high - self._low) / _TICKS, self._is_whole, math.ulp(self._high))
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
        return step * (np.ceil(self._low / step) + np.arange(_TICKS + 1))


def _calendar_ticks(low: float, high: float, unit: Literal["D", "s"]) -> np.ndarray:
    """Put ticks at the starts of years, or of the longest period of which a few fit."""
    for period in ("Y", "M", "D", "h", "m", "s"):
        ends = np.array([low, high]).astype(f"datetime64[{unit}]").astype(f"datetime64[{period}]")
        starts = np.arange(ends[0], ends[1] + np.timedelta64(1, period))
        if len(starts) > 3 or period == unit:
            break
    return starts[:: math.ceil(len(starts) / _TICKS)].astype(f"datetime64[{unit}]").astype(float)
