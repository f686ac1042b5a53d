"""One measure's value for each dataset and algorithm: what every test starts from."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from qarmine.measures import Measure
from qarmine.stats.inference.nonparametric import DECIMALS


class Folds(NamedTuple):
    """One dataset's `values` by algorithm, each of shape (repetitions, folds), with NaN for a gap.

    `test_share` is the share of the dataset's rows that one fold holds out.
    """

    values: Mapping[str, np.ndarray]
    test_share: float


@dataclass(frozen=True, eq=False)
class Scores:
    """One measure's `values`: a row for each dataset, a column for each algorithm, or NaN.

    `no_rules` marks the cells whose runs all finished without a rule. Such a cell loses, whereas
    another undefined cell is missing. `seeds` holds the value of each seed, by dataset and
    algorithm, with NaN for one that found no rules. `folds` has the held-out values of the datasets
    that were split several times. The `unmeasured` datasets lack the held-out rows that the measure
    needs. Values are compared in `unit`s, so that tiny ones do not all tie.
    """

    measure: Measure
    datasets: list[str]
    algorithms: list[str]
    values: np.ndarray
    no_rules: np.ndarray
    seeds: Mapping[tuple[str, str], Sequence[float]] = field(default_factory=dict)
    folds: Mapping[str, Folds] = field(default_factory=dict)
    unmeasured: Collection[str] = ()
    unit: float = 1.0

    @property
    def empty(self) -> np.ndarray:
        """The cells that have no value for want of rules."""
        return np.isnan(self.values) & self.no_rules

    @property
    def missing(self) -> np.ndarray:
        """The cells that have no value for another reason, such as failed runs."""
        return np.isnan(self.values) & ~self.no_rules

    @property
    def nothing_found(self) -> bool:
        """Whether there are results, but not a rule among them."""
        return bool(self.no_rules.any() and (self.no_rules | self.missing).all())

    def select(self, datasets: Sequence[str], algorithms: Sequence[str]) -> Scores:
        row_of = {name: row for row, name in enumerate(self.datasets)}
        rows = np.array([row_of[name] for name in datasets], dtype=int)
        columns = np.array([self.algorithms.index(name) for name in algorithms], dtype=int)
        cells = np.ix_(rows, columns)
        return replace(
            self,
            datasets=list(datasets),
            algorithms=list(algorithms),
            values=self.values[cells],
            no_rules=self.no_rules[cells],
        )

    def complete(self) -> Scores:
        """Leave out algorithms without any result, then datasets that miss one or have no value."""
        present = np.flatnonzero(~self.missing.all(axis=0))
        is_whole = ~self.missing[:, present].any(axis=1) & ~np.isnan(self.values).all(axis=1)
        whole = np.flatnonzero(is_whole & (not self.nothing_found))
        return self.select(
            [self.datasets[row] for row in whole], [self.algorithms[column] for column in present]
        )

    def merits(self, *, logarithmic: bool = False) -> np.ndarray:
        """Turn the values so that higher is better.

        An empty cell gets its dataset's worst value, less just enough for it to lose.
        """
        merits = self.as_merits(self.values, logarithmic=logarithmic)
        worst = np.fmin.reduce(merits, axis=1, keepdims=True, initial=inf)
        just_below = np.nextafter(worst - 10.0**-DECIMALS, -inf)
        return np.where(self.empty, np.where(worst == inf, -inf, just_below), merits)

    def as_merits(self, values: np.ndarray, *, logarithmic: bool = False) -> np.ndarray:
        sign = -1 if self.measure.better == "lower" else 1
        with np.errstate(divide="ignore"):
            return sign * (np.log(values) if logarithmic else values / self.unit)

    def seed_merits(self, dataset: str) -> dict[str, list[float]]:
        """Each algorithm's merits by seed on a dataset, with −∞ for a seed without rules.

        There are none if no seed has a value.
        """
        seeds = {a: own for a in self.algorithms if (own := self.seeds.get((dataset, a)))}
        if self.nothing_found or all(isnan(v) for own in seeds.values() for v in own):
            return {}
        merits = {a: self.as_merits(np.array(own)).tolist() for a, own in seeds.items()}
        return {a: [-inf if isnan(v) else v for v in own] for a, own in merits.items()}
