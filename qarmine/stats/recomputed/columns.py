"""Any measure of each rule of a run or snapshot, computed from the columns that were stored."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from qarmine.data.arrow import as_array, floats
from qarmine.judging.findings import MOST_PICKED_FROM, Shortlist, strongest
from qarmine.measures import HELD_OUT_PREFIX, MEASURES
from qarmine.measures.formulas import FORMULAS, MeasureFormula
from qarmine.stats.recomputed.own import COUNTS
from qarmine.stats.study import Run, Study
from qarmine.store.records import DatasetRecord

_BATCH = 16_384  # rules read at a time


@dataclass(frozen=True)
class RuleColumns:
    """The rules of a run or snapshot: `rules[key]` is an array with a value for each.

    `read` gives a column that is `stored`, and others are computed from those. A measure that
    cannot be had raises KeyError. A run has its `file`, and a snapshot the positions of its
    `findings`.
    """

    stored: Collection[str]
    read: Callable[[str], np.ndarray]
    dataset: DatasetRecord
    formulas: Mapping[str, MeasureFormula]
    is_ranked: bool
    file: pq.ParquetFile | None = None
    findings: Sequence[int] | None = None
    _known: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.file.metadata.num_rows if self.file else len(self["support"])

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

    def counts(self, prefix: str = "") -> np.ndarray:
        """Give n, x, y and xy, in the shape (4, rules)."""
        keys = [prefix + count for count in COUNTS]
        self._read_together(keys)
        return np.array([self[key] for key in keys])

    def _read_together(self, keys: Sequence[str]) -> None:
        """Read some columns in one go, which is quicker than one by one."""
        if self.file and (new := [k for k in keys if k in self.stored and k not in self._known]):
            table = self.file.read(new, use_threads=False)
            self._known.update(zip(new, map(floats, table.columns), strict=True))

    def order(self, k: int) -> np.ndarray:
        """The positions of the first `k` rules, as the miner ranks them or else the strongest."""
        if self.is_ranked:
            return np.arange(min(k, len(self)))
        self._read_together(["certainty_factor", "support"])
        return strongest(self["certainty_factor"], self["support"])[:k]

    def shortlist(self, positions: np.ndarray) -> Shortlist:
        assert self.file is not None
        texts = rules_at(self.file, positions, ["text"])["text"].to_pylist()
        return Shortlist(self.counts()[:, positions], texts.__getitem__)

    def best(self, k: int) -> np.ndarray:
        """The positions of the first `k` findings."""
        if self.findings is not None:
            return np.array(self.findings[:k], int)
        order = self.order(max(k, MOST_PICKED_FROM))
        if self.file is None:  # an older snapshot, which does not tell its rules' forms
            return order[:k]
        return order[list(islice(self.shortlist(order).findings(), k))]


def stored_rules(
    study: Study, run: Run, formulas: Mapping[str, MeasureFormula] = FORMULAS
) -> RuleColumns:
    file = run.folder.open_rules(run.id)
    return RuleColumns(
        stored=file.schema.names,
        read=lambda key: floats(file.read([key], use_threads=False)[key]),
        dataset=study.records[run.dataset],
        formulas=formulas,
        is_ranked=run.algorithm in study.ranked,
        file=file,
    )


def rules_at(file: pq.ParquetFile, positions: np.ndarray, keys: list[str]) -> pa.Table:
    """Read some of a run's rules, holding one batch at a time and stopping after the last."""
    if file.metadata.num_rows <= _BATCH or not len(positions):
        return file.read(keys, use_threads=False).take(as_array(positions))
    ascending, parts, start = np.sort(positions), [], 0
    for batch in file.iter_batches(_BATCH, columns=keys, use_threads=False):
        here = ascending[(ascending >= start) & (ascending < start + len(batch))]
        parts.append(batch.take(as_array(here - start)))
        if (start := start + len(batch)) > ascending[-1]:
            break
    return pa.Table.from_batches(parts).take(as_array(np.searchsorted(ascending, positions)))
