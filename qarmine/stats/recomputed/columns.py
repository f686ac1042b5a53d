"""Any measure of each rule of a run or snapshot, computed from the columns that were stored."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from qarmine.measures import HELD_OUT_PREFIX, MEASURES
from qarmine.stats.recomputed.formulas import MeasureFormula
from qarmine.stats.recomputed.own import COUNTS
from qarmine.store.records import DatasetRecord


@dataclass(frozen=True)
class RuleColumns:
    """The rules of a run or snapshot: `rules[key]` is an array with a value for each.

    `read` gives a column that is `stored`, and others are computed from those. A measure that
    cannot be had raises KeyError.
    """

    stored: Collection[str]
    read: Callable[[str], np.ndarray]
    dataset: DatasetRecord
    formulas: Mapping[str, MeasureFormula]
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, key: str) -> np.ndarray:
        if key not in self._known:
            self._known[key] = self.read(key) if key in self.stored else self._computed(key)
        return self._known[key]

    def _computed(self, key: str) -> np.ndarray:
        plain = key.removeprefix(HELD_OUT_PREFIX)
        prefix = key.removesuffix(plain)
        if plain in self.formulas:
            return self.formulas[plain](*(self[prefix + count] for count in COUNTS))
        n_rows = self.dataset.test_rows if prefix else self.dataset.rows
        if plain in MEASURES:
            from qarmine.core.measures import measure_all  # loads numba, which few reports need

            n, *counts = (self[prefix + count] for count in COUNTS)
            return measure_all(n, np.array(counts), n_rows)[plain]
        if plain == "n":  # a run that stores none judged every rule on all the rows
            return np.full(len(self[prefix + "x"]), float(n_rows))
        if prefix and plain not in COUNTS:  # a measure of the form is the same on any rows
            return self[plain]
        if plain == "inclusion":
            return self["n_attributes"] / self.dataset.attributes
        if plain == "comprehensibility":
            return np.log1p(self["consequent_length"]) / np.log1p(self["length"])
        raise KeyError(key)

    def best(self, k: int, *, are_ranked: bool = False) -> np.ndarray:
        """The positions of the `k` strongest rules, or of the first if a miner ranked them."""
        if are_ranked:
            return np.arange(min(k, len(self["support"])))
        return strongest(self["certainty_factor"], self["support"])[:k]


def strongest(certainty_factor: np.ndarray, support: np.ndarray) -> np.ndarray:
    """Order rules by certainty factor × support, from the highest down."""
    return np.argsort(-certainty_factor * support, kind="stable")
