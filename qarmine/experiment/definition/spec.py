"""The experiment file: what it may hold, and the checks that need no data."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from qarmine.algorithms.parameters import Count, Fraction
from qarmine.data.catalogue.planted import FEWEST_ROWS, SPARE_COLUMNS
from qarmine.data.options import OPTIONS, Form
from qarmine.errors import InputError
from qarmine.experiment.definition.yamlfile import read_yaml
from qarmine.store.options import StatsOptions
from qarmine.store.table import FORMULA_STARTS
from qarmine.wording import counted

MAX_RUNS = 250_000
MAX_FOLDS = 100
MAX_SNAPSHOTS = 1000
MAX_PLANTED_CELLS, MAX_PLANTED_TABLES = 50_000_000, 1000
PLANTED = "planted"


def check_name(name: str) -> str:
    """Refuse a name that would not stay one cell of plain text in every table."""
    if not name.strip() or not name.isprintable() or name.lstrip().startswith(FORMULA_STARTS):
        raise InputError(
            f"{name!r} cannot be a name: it must be one line, and not begin with any of "
            f"{' '.join(FORMULA_STARTS)} like a spreadsheet's formula",
            remedy="give another",
        )
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _distinct(values: list[Any]) -> list[Any]:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"{repeated[0]} is listed twice")
    return values


def _counted_seeds(value: Any) -> Any:
    if isinstance(value, list):
        return value
    if not str(value).isdecimal() or int(value) < 1:
        raise ValueError(f"must be a number of seeds or a list such as [1, 2, 3], not {value!r}")
    if int(value) > MAX_RUNS:
        raise ValueError(f"{int(value):,} seeds exceed the limit of {MAX_RUNS:,} runs")
    return list(range(1, int(value) + 1))


_Listed, _Distinct = BeforeValidator(_listed), AfterValidator(_distinct)
_CheckedName = Annotated[str, AfterValidator(check_name)]
_Path = Annotated[str, AfterValidator(lambda text: text.replace("\\", "/"))]
_Positive = Annotated[Count, Field(ge=1)]
_Seconds = Annotated[float, Field(gt=0, le=1e6)]
_Texts = Annotated[list[str], _Listed]
_Values = Field(min_length=1)
_PlantedRows = Annotated[list[Annotated[Count, Field(ge=FEWEST_ROWS)]], _Values, _Listed, _Distinct]
_PlantedCounts = Annotated[list[Annotated[Count, Field(ge=0)]], _Values, _Listed, _Distinct]
_PlantedShares = Annotated[list[Fraction], _Values, _Listed, _Distinct]
_Shares = Annotated[list[Annotated[Fraction, Field(gt=0)]], _Listed, _Distinct]


class _StrictModel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        """Refuse unknown keys, and treat a key without a value as left out."""
        if not isinstance(given, dict):
            raise ValueError(f"expected keys with values, from: {', '.join(cls.model_fields)}")
        if cls.model_config.get("extra") == "allow":
            return given
        for key in given:
            if key not in cls.model_fields:
                raise InputError.unknown("key", str(key), cls.model_fields)
        return {key: value for key, value in given.items() if value is not None}


_FORMS: dict[Form, Any] = {
    Form.SWITCH: (bool, False),
    Form.TEXT: (str | None, None),
    Form.NUMBER: (int | None, None),
    Form.TEXTS: (_Texts, []),
    Form.BY_COLUMN: (dict[str, str], {}),
    Form.TEXTS_BY_COLUMN: (dict[str, list[str] | str], {}),
}
_Reading: Any = create_model(
    "Reading", **{name: _FORMS[option.form] for name, option in OPTIONS.items()}
)


class PlantedEntry(_StrictModel):
    """Tables with planted rules: one for each combination of the values."""

    rows: _PlantedRows = [2000]
    columns: _PlantedCounts = [12]
    rules: _PlantedCounts = [3]
    noise: _PlantedShares = [0.2]
    seed: _PlantedCounts = [1]

    @model_validator(mode="after")
    def _fit(self) -> Self:
        if min(self.columns) < (needed := max(self.rules) + SPARE_COLUMNS):
            problem = (
                f"{min(self.columns)} columns are too few for {counted(max(self.rules), 'rule')}"
            )
            raise InputError(problem, remedy=f"give at least {needed}")
        if (cells := max(self.rows) * max(self.columns)) > MAX_PLANTED_CELLS:
            problem = f"{cells:,} cells exceed the limit of {MAX_PLANTED_CELLS:,}"
            raise InputError(problem, remedy="give fewer rows or columns")
        if (n_tables := prod(len(values) for _, values in self)) > MAX_PLANTED_TABLES:
            problem = f"{n_tables:,} tables exceed the limit of {MAX_PLANTED_TABLES:,}"
            raise InputError(problem, remedy="list fewer values")
        return self

    def each(self) -> list[Self]:
        """Give an entry for each table."""
        choices = ([(key, [value]) for value in values] for key, values in self)
        return [self.model_copy(update=dict(chosen)) for chosen in product(*choices)]

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, (value,) in self}

    @property
    def name(self) -> str:
        """Name its one table by what differs from the defaults."""
        given = self.model_dump(exclude_defaults=True).items()
        setting = ",".join(f"{key}={str(value).removesuffix('.0')}" for key, (value,) in given)
        return f"{PLANTED}[{setting}]" if setting else PLANTED


class DatasetEntry(_Reading, _StrictModel):
    path: _Path = ""
    planted: PlantedEntry | None = None
    name: _CheckedName | None = None
    data_dir: _Path | None = None
    target: str | None = None
    test: _Path | None = None
    # `group=False` in Python means the same as "": keep no rows together.
    group: Annotated[str | None, BeforeValidator(lambda name: "" if name is False else name)] = None
    row_shares: _Shares = []
    attribute_shares: _Shares = []

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        of_a_file = {"path", "test", "data_dir", *OPTIONS}
        given = self.model_dump(exclude_defaults=True).keys() & of_a_file
        if self.planted and given:
            problem = f"a planted table is not read from a file, so it takes no `{min(given)}`"
            raise InputError(problem, remedy="leave that out")
        if not self.planted and "path" not in self.model_fields_set:
            raise InputError("is missing", place="path")
        return self

    def as_planted(self) -> Self:
        """Take the bare name for the planted table with its defaults."""
        return self.model_validate(self.model_dump(exclude={"path"}) | {PLANTED: {}})


class AlgorithmEntry(_StrictModel):
    """An algorithm. Any other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")

    name: _Path
    label: _CheckedName | None = None
    sweep: dict[str, Annotated[list[Any], _Listed, Field(min_length=1)]] = {}


class StatsEntry(_StrictModel, StatsOptions):
    alpha: Annotated[Fraction, Field(gt=0, lt=1)] = 0.05


class BudgetEntry(_StrictModel):
    evaluations: _Positive | None = None
    seconds: _Seconds | None = None

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        if (self.evaluations is None) == (self.seconds is None):
            raise ValueError("give either evaluations or seconds, as in {evaluations: 50000}")
        return self


class _EvenSnapshots(_StrictModel):
    every: _Positive
    until: _Positive | None = None


def _dataset_entry(given: Any) -> Any:
    """Expand a bare name to an entry, and let an entry's `path` default to its `name`."""
    if isinstance(given, dict):
        if PLANTED in given:
            return given | {PLANTED: {} if given[PLANTED] is None else given[PLANTED]}
        return {"path": given["name"]} | given if "name" in given else given
    return {"path": given}


def _algorithm_entry(given: Any) -> Any:
    return given if isinstance(given, dict) else {"name": given}


_Datasets = list[Annotated[DatasetEntry, BeforeValidator(_dataset_entry)]]


class Experiment(_StrictModel):
    name: _CheckedName
    datasets: Annotated[_Datasets, Field(min_length=1), _Listed]
    tune: Annotated[_Datasets, _Listed] = []
    algorithms: Annotated[
        list[Annotated[AlgorithmEntry, BeforeValidator(_algorithm_entry)]],
        Field(min_length=1),
        _Listed,
    ]
    seeds: Annotated[
        list[Annotated[int, Field(ge=0)]],
        Field(min_length=1),
        BeforeValidator(_counted_seeds),
        _Distinct,
    ] = [1, 2, 3, 4, 5]
    holdout: Annotated[Fraction, Field(gt=0, lt=1)] | None = None
    folds: Annotated[Count, Field(ge=2, le=MAX_FOLDS)] | None = None
    budget: BudgetEntry | None = None
    top: _Positive | None = None
    timeout: _Seconds | None = None
    snapshots: Annotated[list[_Positive], _Listed, _Distinct] = []
    stats: StatsEntry = StatsEntry.model_construct()

    @field_validator("snapshots", mode="before")
    @classmethod
    def _listed_snapshots(cls, given: Any, others: ValidationInfo) -> Any:
        """Turn {every: 1000} into a list that reaches to the budget."""
        if not isinstance(given, dict):
            return given
        even, budget = _EvenSnapshots.model_validate(given), others.data.get("budget")
        if not (until := even.until or (budget and budget.evaluations)):
            raise InputError(
                "`every` needs an end", remedy="add `until`, or a budget of evaluations"
            )
        if not 1 <= until // even.every <= MAX_SNAPSHOTS:
            problem = (
                f"every {even.every:,} until {until:,} makes {until // even.every:,} snapshots"
            )
            raise InputError(problem, remedy=f"ask for 1 to {MAX_SNAPSHOTS:,}")
        return list(range(even.every, until + 1, even.every))

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.folds and self.holdout:
            raise InputError("both `folds` and `holdout` hold rows out", remedy="keep one of them")
        if self.tune and not any(entry.sweep for entry in self.algorithms):
            problem = "no algorithm has a `sweep` to settle"
            raise InputError(problem, place="tune", remedy="add one, or leave out `tune`")
        seconds = self.budget and self.budget.seconds
        if seconds and self.timeout and self.timeout <= seconds:
            problem = f"a timeout of {self.timeout:g} s would end each run before its budget"
            raise InputError(problem, remedy="raise it, or leave it out")
        return self


def read_experiment(path: Path) -> Experiment:
    given = read_yaml(path)
    if isinstance(given, dict) and given.get("name") is None:
        given["name"] = path.stem
    with located(str(path)):
        return Experiment.model_validate(given)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Prefix any input error with the place where it occurred."""
    try:
        yield
    except ValidationError as error:
        raise _first_complaint(error).at(place) from None
    except InputError as error:
        raise error.at(place) from None


def _first_complaint(error: ValidationError) -> InputError:
    first = error.errors()[0]
    keys = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    place = "".join(keys).lstrip(".")
    if first["type"] == "value_error":
        raised = first["ctx"]["error"]
        return (raised if isinstance(raised, InputError) else InputError(raised)).at(place)
    reason = {"missing": "is missing", "too_short": "must not be empty"}.get(first["type"])
    if reason is None:
        reason = first["msg"].replace("Input should", "must").split(", unable")[0]
        reason += f", not {first['input']!r}" if isinstance(first["input"], str) else ""
    return InputError(reason, place=place)
