"""Comparing algorithms from Python: what `qarmine stats` gives, as DataFrames and figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from qarmine.api.recounting import recounter
from qarmine.errors import InputError
from qarmine.stats.figures.canvas import footed, on_canvas
from qarmine.stats.lettering import Keys, font_file
from qarmine.stats.reading.frames import as_study, as_table
from qarmine.stats.reading.long_table import names_repeats
from qarmine.stats.recomputed.own import OwnMeasure, read_functions
from qarmine.stats.render import terminal
from qarmine.stats.render.output import PAGE, write_report
from qarmine.stats.report import Report
from qarmine.stats.request import ANY_MEASURE, Request
from qarmine.stats.tables.table import Table
from qarmine.stats.widths import Widths

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

ResultsPath = str | PathLike[str]


class Compared:
    """The tables, figures and conclusions of a comparison. It prints as the command's verdict.

    `compared["wilcoxon"]` is short for `compared.tables["wilcoxon"]`.

    Attributes
    ----------
    tables
        A DataFrame for each table, with the name and the columns of its CSV file.
    figures
        A matplotlib Figure for each figure, by the name of its files. It is drawn when asked for.
    answer
        Who found the most that holds on unseen rows. Empty for a table from elsewhere.
    verdict
        For each measure the leader, its means, any mark against it, and whom it is shown to beat.
    caveats
        What to keep in mind beside the verdict.
    methods, bibtex
        A paragraph of methods, with citations as Pandoc reads them, and the entries that it cites.
    """

    def __init__(self, report: Report) -> None:
        self._report = report
        self.answer: str = report.answer.text if report.answer else ""
        self.caveats: list[str] = list(map(str, report.caveats))
        self.methods: str = report.methods.markdown
        self.bibtex: str = report.methods.bibtex

    @cached_property
    def figures(self) -> Mapping[str, Figure]:
        return _Figures(self._report)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {table.name: _as_frame(table) for table in self._report.tables}

    @cached_property
    def verdict(self) -> pd.DataFrame:
        return _as_frame(self._report.verdict.table())

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def save(
        self,
        folder: ResultsPath,
        *,
        column_width: float | None = None,
        page_width: float | None = None,
    ) -> Path:
        """Write every file that the command writes, and return the path of `report.html`.

        The widths are those of the paper, in inches.
        """
        write_report(self._report, Path(folder), Widths.in_inches(column_width, page_width))
        return Path(folder, PAGE)

    def __repr__(self) -> str:
        return terminal.brief(self._report, 100)


def compare(
    results: ResultsPath | Sequence[ResultsPath] | pd.DataFrame,
    *,
    measures: str | Sequence[str | Callable[..., Any]] = (),
    algorithms: str | Sequence[str] = (),
    control: str | None = None,
    alpha: float | None = None,
    better: Literal["higher", "lower"] | None = None,
    test_share: float | None = None,
    top: int | None = None,
    objectives: Sequence[str] = (),
    rope: float | Mapping[str, float] | None = None,
    functions: ResultsPath | None = None,
    data_dir: ResultsPath | None = None,
) -> Compared:
    """Test results as `qarmine stats` does. Nothing is written until `save` is called.

    Parameters
    ----------
    results
        A results folder, what `run` returns, or several of those to be joined; the runs that `load`
        returns, joined or filtered; or a CSV file or DataFrame from elsewhere, either with
        a row for each dataset and a column for each algorithm, or long, with the columns dataset,
        algorithm, any seed or fold, and one or more values. Rows that are the folds of one dataset
        need a column or an index called "fold".
    measures
        Test these only, in this order. Each is a name, or your own function of a rule's counts
        `(n, x, y, xy)`. Give that the attribute `better = "lower"` if lower is better.
    algorithms
        Report on these only, in this order.
    control
        The algorithm that the others are tested against; by default the experiment's, or else the
        best ranked, which is exploratory.
    alpha
        The significance level; by default the experiment's, or 0.05.
    better
        Which values of a table from elsewhere are better; by default the higher.
    test_share
        The share of the rows that each fold or split of such a table held out; by default one over
        the number of folds, and at least 0.1.
    top
        Also compare each run's best so many rules; by default the experiment's `top`.
    objectives
        The measures of a rule that `hypervolume` and `igd_plus` are taken on.
    rope
        The difference up to which the Bayesian test calls values equivalent, or that by measure.
    functions
        A Python file of your own functions of the counts.
    data_dir
        Where the data is now, if older runs must be recounted for their information.

    Examples
    --------
    >>> import pandas as pd
    >>> errors = pd.DataFrame({"old": [3, 5, 8, 9, 7, 6], "new": [2, 4, 6, 7, 4, 2]})
    >>> compared = compare(errors, better="lower")
    >>> compared["wilcoxon"][["first", "second", "p", "verdict"]]
      first second        p        verdict
    0   old    new  0.03125  new is better
    """
    wanted = [measures] if isinstance(measures, str) or callable(measures) else measures
    own = [OwnMeasure(_name(f), f) for f in wanted if callable(f)]
    request = Request(
        recounter(Path(data_dir) if data_dir else None),
        control=control,
        alpha=alpha,
        better=better,
        test_share=test_share,
        algorithms=[algorithms] if isinstance(algorithms, str) else algorithms,
        measures=[_name(measure) if callable(measure) else measure for measure in wanted],
        objectives=[objectives] if isinstance(objectives, str) else objectives,
        own=[*own, *(read_functions(Path(functions)) if functions else ())],
        rope={ANY_MEASURE: rope} if isinstance(rope, int | float) else rope or {},
        top=top,
        join=True,
    )
    if isinstance(results, str | PathLike):
        results = [results]
    if not isinstance(results, Sequence):
        return Compared(_on_frame(request, results))
    if not results:
        raise InputError("there are no results to compare")
    report, _ = next(request.reports(list(map(Path, results))))
    return Compared(report)


def _as_frame(table: Table) -> pd.DataFrame:
    import pandas as pd

    keys, rows = table.records()
    return pd.DataFrame(rows, columns=keys)


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", repr(function))


def _on_frame(request: Request, frame: pd.DataFrame) -> Report:
    """Read a frame as the CSV file that it would be saved as, so that both give the same."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"cannot compare a {type(frame).__name__}", remedy="give a folder or a pandas DataFrame"
        )
    if study := as_study(frame):
        return request.on_study(study)
    frame = as_table(frame)
    # The index names the datasets, unless it only numbers the rows and a column tells them apart.
    is_numbered = not any(frame.index.names) and pd.api.types.is_integer_dtype(frame.index)
    has_keys = any(
        not pd.api.types.is_numeric_dtype(kind)
        or (names_repeats(str(name)) and pd.api.types.is_integer_dtype(kind))
        for name, kind in frame.dtypes.items()
    )
    label = None if any(frame.index.names) or frame.index.nlevels > 1 else "dataset"
    text = frame.to_csv(index=not (is_numbered and has_keys), index_label=label)
    return request.on_table("table", "the DataFrame", text.encode)


class _Figures(Mapping[str, "Figure"]):
    """A report's figures by name, each drawn when it is first asked for."""

    def __init__(self, report: Report) -> None:
        self._planned = {figure.name: figure for figure in report.figures}
        self._drawn: dict[str, Figure] = {}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._drawn:
            sheet = footed(self._planned[name].drawn(Widths().page, Keys()))
            self._drawn[name] = canvas = on_canvas(sheet, font_file())
            canvas.add_axes((0, 0, 1, 1)).set_axis_off()  # a notebook shows no figure without one
        return self._drawn[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._planned)

    def __len__(self) -> int:
        return len(self._planned)

    def __repr__(self) -> str:
        return f"<figures: {', '.join(self)}>"
