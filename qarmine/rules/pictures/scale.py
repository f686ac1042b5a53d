"""Where a column's values, bounds and ticks lie along the axis of a scatter plot."""

import math
from typing import Literal

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import MaxNLocator

from qarmine.data.dataset import DAY, TIME_UNITS, Attribute
from qarmine.pages.fonts import fitted


class ScatterAxis:
    """One axis. Whole values get a band each, and a flag's blanks a strip before the others."""

    def __init__(self, attribute: Attribute, values: np.ndarray, bounds: np.ndarray) -> None:
        self._attribute, self._values, self._bounds = attribute, values, bounds
        self._is_whole = attribute.kind != "real"
        known = values[~np.isnan(values)]
        low, high = (known.min(), known.max()) if len(known) else (attribute.low, attribute.high)
        margin = max(0.04 * (high - low), 0.5 * self._is_whole) or max(abs(low), 1) / 2
        self._low, self._high = low - margin, high + margin
        self._strip = 0.14 * (self._high - self._low) if len(known) < len(values) else 0
        self.limits = self._low - self._strip, self._high

    def positions(self, rng: np.random.Generator) -> np.ndarray:
        """Place each value. Whole ones are jittered, so that equal ones do not hide each other."""
        noise = rng.uniform(-0.35, 0.35, len(self._values))
        missing = self._low + self._strip * (0.8 * noise - 0.6)
        return np.where(np.isnan(self._values), missing, self._values + self._is_whole * noise)

    def edges(self) -> np.ndarray:
        """Cut the axis wherever a condition begins or ends."""
        low, high = self._bounds
        cuts = (np.ceil(low) - 0.5, np.floor(high) + 0.5) if self._is_whole else (low, high)
        return np.unique(np.append(cuts, [self._low, self._high]).clip(self._low, self._high))

    def centres(self) -> np.ndarray:
        """Give a value from the middle of each stretch between the `edges`."""
        centres = self.edges()[:-1] + np.diff(self.edges()) / 2
        return centres.round() if self._is_whole else centres

    def label(self, axis: Axis) -> None:
        """Put the ticks and the column's name on an axis."""
        ticks = [tick for tick in self._ticks().tolist() if self._low <= tick <= self._high]
        if self._attribute.is_temporal:
            labels = list(map(self._attribute.show, ticks))
            if self._attribute.kind == "datetime":
                labels = [label.removesuffix("T00:00:00").replace("T", "\n") for label in labels]
        else:
            labels = [f"{tick + 0:.12g}" for tick in ticks]
            labels = labels if len(set(labels)) == len(labels) else list(map(repr, ticks))
        if self._strip:
            ticks, labels = [self._low - 0.6 * self._strip, *ticks], ["absent", *labels]
        labels = [fitted(label, 20) for label in labels]
        is_crowded = isinstance(axis, XAxis) and sum(map(len, labels)) > 32
        slant: dict = {"rotation": 30, "horizontalalignment": "right"} if is_crowded else {}
        axis.set_ticks(ticks, labels, **slant)
        axis.set_label_text(fitted(self._attribute.name, 32))

    def _ticks(self) -> np.ndarray:
        if self._attribute.kind in TIME_UNITS:
            return _calendar_ticks(self._low, self._high, TIME_UNITS[self._attribute.kind])
        if self._attribute.kind == "time":
            return _calendar_ticks(max(self._low, 0), min(self._high, DAY - 1), "s")
        locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=self._is_whole, min_n_ticks=1)
        return np.asarray(locator.tick_values(self._low, self._high))


def _calendar_ticks(low: float, high: float, unit: Literal["D", "s"]) -> np.ndarray:
    """Put ticks at the starts of years, or of the longest period of which a few fit."""
    for period in ("Y", "M", "D", "h", "m", "s"):
        ends = np.array([low, high]).astype(f"datetime64[{unit}]").astype(f"datetime64[{period}]")
        starts = np.arange(ends[0], ends[1] + np.timedelta64(1, period))
        if len(starts) > 3 or period == unit:
            break
    return starts[:: math.ceil(len(starts) / 6)].astype(f"datetime64[{unit}]").astype(float)
