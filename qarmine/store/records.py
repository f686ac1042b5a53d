"""What a results folder records: the experiment as it was resolved, and each run's outcome."""

import hashlib
import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from qarmine.measures import HELD_OUT_INFORMATION, INFORMATION, RECOVERY
from qarmine.store.options import StatsOptions
from qarmine.wording import counted, listed

FORMAT_VERSION = 1
_DIGITS_OF_A_HASH = 12

# The miners of version 0.1.0 that negate nothing. Only a negation is counted otherwise in baskets.
_SAME_ON_BASKETS = (
    *("apriori", "eclat", "fpgrowth", "gaaa", "quantminer", "random"),
    *("armmga", "earmga", "gar", "genar", "modenar", "nsga2", "qar-cip-nsga2"),
)

Row = dict[str, Any]  # a run's cells in runs.csv, by column


def fold_name(dataset: str, fold: int | str) -> str:
    return f"{dataset}[fold={fold}]"


class Fingerprint(BaseModel):
    """Hashes of a dataset's column names and of all its rows, searched or held out.

    `sample` holds the smallest hashes of single rows, as eight hexadecimal digits each.
    """

    columns: str
    rows: str
    repeated_share: float  # the share of rows that equal another
    sample: str


class SplitRecord(BaseModel):
    """Which rows a split kept `together`, and why similar rows may still be `apart`."""

    together: list[str] = []
    apart: list[str] = []


class DatasetRecord(BaseModel):
    """A dataset of an experiment. A share of another dataset names that one in `share_of`.

    Each fold of a cross-validation has a record, which names the whole in `fold_of`.
    """

    name: str
    checksum: str
    rows: int
    real: int
    integer: int
    nominal: int
    missing: int
    share_of: str | None = None
    row_share: float = 1.0
    attribute_share: float = 1.0
    target: str | None = None
    test_rows: int = 0  # held out; the fields above describe the rows that were searched
    test_checksum: str | None = None
    # How rows with blanks were counted. None if there are none, and in what version 0.1.0 wrote,
    # which kept them in every rule's n. In baskets they are absent items.
    blanks: Literal["left out", "absent"] | None = None
    fold_of: str | None = None
    fold: int | None = None  # from 1
    group: str | None = None  # the column that was named to keep rows together; no rule tests it
    # None unless qarmine split the rows, and in folders from before it kept duplicates together.
    # It is not in the identity, since another split has other checksums.
    split: SplitRecord | None = None
    # Neither is recorded for a share, nor by version 0.1.0.
    fingerprint: Fingerprint | None = None
    has_test_file: bool = False
    planted: list[str] | None = None  # of a planted table: the rules that a run could recover

    @property
    def attributes(self) -> int:
        return self.real + self.integer + self.nominal

    @property
    def whole_run(self) -> list[str]:
        """The keys of the measures that each whole run on it has."""
        has = {INFORMATION: True, HELD_OUT_INFORMATION: self.test_rows, RECOVERY: self.planted}
        return [measure.key for measure, is_had in has.items() if is_had]

    @property
    def together(self) -> str:
        """The rows that the split kept on one side, in words; empty if it went row by row."""
        if self.split:
            return " and ".join(self.split.together)
        return f"groups in {self.group!r}" if self.group and self.is_split else ""

    @property
    def is_split(self) -> bool:
        """Whether its held-out rows come from a hold-out or folds."""
        return bool(self.test_rows) and not self.has_test_file

    @property
    def identity(self) -> str:
        """All that a run's result depends on. Reading options act through the checksums."""
        blanks = (self.blanks,) if self.blanks else ()
        group = ("group", self.group) if self.group else ()
        return repr((self.checksum, self.test_checksum, self.target, *blanks, *group))

    def blanks_matter_to(self, algorithm: "AlgorithmRecord") -> bool:
        """Say whether the algorithm's rules here can differ from those of version 0.1.0."""
        return self.blanks != "absent" or algorithm.name not in _SAME_ON_BASKETS


class BudgetRecord(BaseModel):
    """What every searching miner of an experiment may spend on a run: one of the two."""

    evaluations: int | None = None
    seconds: float | None = None

    def __str__(self) -> str:
        return f"{self.seconds:g} s" if self.seconds else f"{self.evaluations:,} evaluations"


class AlgorithmRecord(BaseModel):
    """An algorithm with all its parameters. `swept` names those that a sweep varies.

    The experiment's `budget`, if it binds this algorithm, takes the place of `max_evaluations`.
    """

    label: str
    name: str
    revision: str
    reconstruction: bool = False
    parameters: dict[str, Any]
    swept: list[str] = []
    budget: BudgetRecord | None = None
    ranks_rules: bool = False  # it returns its best rules first
    uses_kit: bool = False  # a plug-in that says for itself whether it does
    citation: str = ""

    @property
    def is_built_in(self) -> bool:
        """A built-in miner's revision is a small number, and a plug-in's a hash of its source."""
        return len(self.revision) < _DIGITS_OF_A_HASH

    @property
    def is_ranked(self) -> bool:
        """Whether its rules are read in the order in which it gave them, as a plug-in's are."""
        return self.ranks_rules or not (self.is_built_in or self.uses_kit)

    @property
    def searches(self) -> bool:
        """Whether a budget can bind it. The sieve and the classic miners run to their end."""
        return self.budget is not None or "max_evaluations" in self.parameters

    @property
    def identity(self) -> str:
        """All that a run's result depends on."""
        budget = [self.budget.model_dump()] if self.budget else []
        return json.dumps([self.name, self.revision, self.parameters, *budget], sort_keys=True)


def run_id(
    dataset: DatasetRecord, algorithm: AlgorithmRecord, seed: int, snapshots: tuple[int, ...]
) -> str:
    """Hash everything that decides a run's result. Names and labels are left out.

    `verify` derives the IDs of old runs from their records, so a new field must leave the identity
    unchanged when it is unset.
    """
    if not dataset.blanks_matter_to(algorithm):
        dataset = dataset.model_copy(update={"blanks": None})
    parts = FORMAT_VERSION, dataset.identity, algorithm.identity, seed, snapshots
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


class SweepRecord(BaseModel):
    """A sweep that tuning settled: each setting's mean held-out information, by its label."""

    scores: dict[str, float]
    winner: str


class TuningRecord(BaseModel):
    """The `datasets` that an experiment's sweeps were settled on, by name with their rows' hash."""

    datasets: dict[str, str]
    holdout: float | None = None
    folds: int | None = None
    sweeps: list[SweepRecord]

    def __str__(self) -> str:
        split = f"in {self.folds} folds" if self.folds else f"on {self.holdout:.0%} of the rows"
        choices = (f"{own.winner} of {counted(len(own.scores), 'setting')}" for own in self.sweeps)
        return (
            f"Parameters were tuned on other datasets ({listed(self.datasets, len(self.datasets))})"
            f", by the mean held-out information {split}, with the study's seeds and budget. "
            f"That chose {'; '.join(choices)}."
        )


class Manifest(BaseModel):
    """The contents of `experiment.yaml`."""

    format: int = FORMAT_VERSION
    name: str
    versions: dict[str, str]
    datasets: list[DatasetRecord]
    algorithms: list[AlgorithmRecord]
    seeds: list[int]
    stats: StatsOptions = StatsOptions()
    holdout: float | None = None
    folds: int | None = None
    budget: BudgetRecord | None = None
    top: int | None = None
    timeout: float | None = None
    snapshots: list[int] = []
    columns: list[str] | None = None  # those of runs.csv; version 0.1.0 did not record them
    # How to read each dataset and find each plug-in's file, by paths relative to the folder, or
    # by whole ones if they are on another drive.
    sources: list[dict[str, Any]] = []
    plugins: dict[str, str] = {}  # paths, by a label or by a function among the parameters
    tuning: TuningRecord | None = None


class Snapshot(BaseModel):
    """The rules held at one moment of a run, as a list over the rules for each measure.

    `summary` has the measures of runs.csv, and `rules` the counts and shapes of a run's file, by
    their columns' names. Version 0.1.0 kept neither. `findings` are the positions of the rules that
    fronts and best rules are picked from, in the order in which they are read.
    """

    model_config = ConfigDict(ser_json_inf_nan="constants")

    evaluations: int
    support: list[float]
    lift: list[float]
    certainty_factor: list[float]
    antecedent_length: list[int]
    summary: dict[str, float | None] = {}
    rules: dict[str, list[int] | list[float]] = {}
    findings: list[int] | None = None


class History(BaseModel):
    """How a run went. `curves` maps a name to its value in each generation.

    For a plug-in's curve, `curve_evaluations` has the evaluations spent at each value.
    """

    model_config = ConfigDict(ser_json_inf_nan="constants")

    snapshots: list[Snapshot] = []
    curves: dict[str, list[float]] = {}
    curve_evaluations: dict[str, list[int]] = {}

    def at(self, evaluations: int) -> Snapshot | None:
        """Find the snapshot that was due at this point; None if the run ended before it."""
        return next((own for own in self.snapshots if own.evaluations >= evaluations), None)
