"""From what the user asked for to the reports that answer it."""

import math
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from qarmine.errors import InputError
from qarmine.measures import CATALOGUE, INFORMATION, RECOVERY, SECONDS, TESTED, Direction, Measure
from qarmine.measures.further import DEFAULT_OBJECTIVES, INDICATORS, variants
from qarmine.progress import step
from qarmine.stats.answer import judged_by
from qarmine.stats.reading.folders import find_experiments, holds_results, join, read_study
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.recomputed.own import OwnMeasure, read_functions
from qarmine.stats.recomputed.whole_runs import Recount, with_whole_runs
from qarmine.stats.report import Report, report_on_study, report_on_table
from qarmine.stats.sections import Focus
from qarmine.stats.study import Study
from qarmine.stats.tables.means import top_measures
from qarmine.store.filenames import slug
from qarmine.store.folder import ResultsFolder
from qarmine.store.options import StatsOptions, check_objectives
from qarmine.writing import as_input

MOST_ALGORITHMS = 150  # the pairs to test grow with its square
ANY_MEASURE = ""  # the key of a region of equivalence that is given without a measure
_COMMA_OUTSIDE_BRACKETS = re.compile(r"\s*,(?![^\[]*\])\s*")  # a sweep's label has commas inside
_TESTED_OF_TOP = ("certainty_factor", "netconf")  # by default, of each run's best rules
_DRAWN = ("certainty_factor", "netconf", "coverage", "rules")  # by default, in curves and sweeps


@dataclass(frozen=True)
class Request:
    """The options of `qarmine stats` and `qarmine.compare`, checked.

    `own` are the user's functions of the counts. `recount` measures an older run on its data.
    """

    recount: Recount
    output: Path | None = None
    control: str | None = None
    alpha: float | None = None
    better: Direction | None = None
    test_share: float | None = None
    algorithms: Sequence[str] = ()
    measures: Sequence[str] = ()
    objectives: Sequence[str] = ()
    columns: Sequence[str] = ()
    own: Sequence[OwnMeasure] = ()
    rope: Mapping[str, float] = field(default_factory=dict)
    top: int | None = None
    join: bool = False

    def __post_init__(self) -> None:
        if self.alpha is not None and not 0 < self.alpha < 1:
            raise InputError(f"--alpha is {self.alpha:g}", remedy="give a fraction such as 0.05")
        if self.test_share is not None and not 0 < self.test_share < 1:
            problem = f"--test-share is {self.test_share:g}"
            raise InputError(problem, remedy="give a fraction such as 0.3")
        if self.top is not None and self.top < 1:
            raise InputError(f"--top is {self.top}", remedy="give at least 1")
        if self.better not in (None, "higher", "lower"):
            raise InputError.unknown("direction", self.better, ["higher", "lower"])
        if wrong := [rope for rope in self.rope.values() if not 0 <= rope < math.inf]:
            raise InputError(f"--rope is {wrong[0]:g}", remedy="give a difference of 0 or more")

    def reports(self, sources: Sequence[Path]) -> Iterator[tuple[Report, Path]]:
        """Yield the reports on results folders or on a table, each with the folder to write to."""
        for source in sources:
            if not source.exists():
                raise InputError("there is no such folder or file", place=source)
            if source.suffix.lower() == ".zip" and source.is_file():
                remedy = "unzip it, and give the folder or table that it holds"
                raise InputError("a zip file is not read as it is", place=source, remedy=remedy)
        sources = [_folder_of(source) for source in sources]
        table = next((source for source in sources if source.is_file()), None)
        if table is None:
            for study, output in self._studies(sources):
                yield self.on_study(study), output
        elif len(sources) > 1:
            raise InputError("a table is tested alone", place=table, remedy="give it by itself")
        else:
            from qarmine.data.files.text import read_text  # slow to import, like all the readers

            report = self.on_table(table.stem, str(table), lambda: read_text(table).encode())
            report = replace(report, inputs=[as_input(table)])
            yield report, self.output or table.with_name(f"{table.stem}-stats")

    def on_table(self, title: str, source: str, load: Callable[[], bytes]) -> Report:
        """Report on a table from elsewhere, whose text `load` gives. Errors name the `source`."""
        from qarmine.stats.reading.table_file import read_scores  # a folder needs no reader

        for option, is_given in (
            ("--objectives", self.objectives),
            ("--top", self.top),
            ("--functions", self.own),
            ("--columns", self.columns),
        ):
            if is_given:
                raise InputError(f"{option} is for a results folder", remedy="a table has no rules")
        scores, notes = read_scores(source, load, self.better, self.test_share)
        by_key = {table.measure.key: table for table in scores}
        algorithms = self._chosen(source, scores[0].algorithms)
        keys = _choose(source, "measure to test", self.measures, by_key)
        options = self._options(source, StatsOptions(), by_key)
        scores = [by_key[key].select(by_key[key].datasets, algorithms) for key in keys]
        scores = [replace(own, measure=_with_rope(own.measure, options)) for own in scores]
        return report_on_table(title, scores, options, notes, knows_share=bool(self.test_share))

    def _studies(self, sources: Sequence[Path]) -> list[tuple[Study, Path]]:
        """Read the folders at or under the sources, each with the folder for its report."""
        found = (folder for source in sources for folder in find_experiments(source))
        folders = {folder.path.resolve(): folder for folder in found}
        studies = {path: read_study(folder) for path, folder in folders.items()}
        parent = Path(os.path.commonpath(list(studies)))
        if self.join and len(studies) > 1:
            name = slug("-".join(path.name for path in studies))
            return [(join(list(studies.values())), self.output or parent / f"{name}-stats")]
        if self.output is None:
            return [(study, folders[path].path / "stats") for path, study in studies.items()]
        return [(study, self.output / path.relative_to(parent)) for path, study in studies.items()]

    @step("measuring")
    def on_study(self, study: Study) -> Report:
        """Report on a study, after computing any measures that its runs did not store."""
        if self.better is not None:
            raise InputError(
                "--better is for a table", remedy="each measure of a run has its direction"
            )
        if self.test_share is not None:
            raise InputError("--test-share is for a table", remedy="a folder records its splits")
        records = {algorithm.label: algorithm for algorithm in study.algorithms}
        chosen = [records[label] for label in self._chosen(study.name, study.labels)]
        functions = self._functions(study)
        own = [function.measure for function in functions]
        options = self._options(study.name, study.options, _in_any_study(own))
        study = replace(study, algorithms=chosen, options=options, top=self.top or study.top)

        known = {
            key: measure
            for key, measure in variants(own, study.top).items()
            if study.with_test_rows or not measure.held_out
            if key != RECOVERY.key or any(record.planted for record in study.datasets)
        }
        objectives = options.objectives or DEFAULT_OBJECTIVES
        check_objectives(objectives, own)
        focus = self._focus(study, known, own)
        wanted = (*top_measures(study), *_on_both_rows(focus.tested, known))
        unstored = {m.key: m for m in wanted if m.key not in CATALOGUE}
        study = with_whole_runs(study, self.recount)
        measurer = Measurer(study, [known[key] for key in objectives], functions)
        report = report_on_study(measurer.completed(list(unstored.values())), focus, measurer)
        return replace(report, inputs=study.inputs)

    def _focus(self, study: Study, known: Mapping[str, Measure], own: Sequence[Measure]) -> Focus:
        """Choose the measures to test, to draw and to print, of those `known` in this study."""
        named = _split(self.measures or study.options.measures)
        for name in named:
            _check_testable(name, study, known, own)
        keys = dict.fromkeys(named) or _tested_by_default(study, own)
        tested = [_with_rope(known[key], study.options) for key in keys if key in known]
        drawn = [m for m in tested if m.key != SECONDS.key]
        if not named:
            added = [m for m in drawn if m.key not in CATALOGUE and not m.of_top]
            drawn = [*added, *(known[key] for key in _DRAWN)][: len(_DRAWN)]
            drawn.insert(0, judged_by(study))
        printable = {**known, **CATALOGUE}
        printed = _choose(study.name, "column", self.columns, printable) if self.columns else ()
        return Focus(tested, drawn, printed)

    def _functions(self, study: Study) -> Sequence[OwnMeasure]:
        """The user's own measures: those given, or those in the experiment's file.

        A folder may come from anyone, so that file is run only if the options name a measure that
        is not built in.
        """
        file = study.options.functions
        known = _in_any_study(own=())
        if self.own or file is None:
            return self.own
        if any(name not in known for name in _split([*self.measures, *self.objectives])):
            return read_functions(Path(file))
        declared = [
            *(() if self.measures else study.options.measures),
            *(() if self.objectives else study.options.objectives or ()),
        ]
        if needed := [name for name in declared if name not in known]:
            raise InputError(
                f"{needed[0]!r} is no built-in measure, and code is not run unasked",
                place=study.name,
                remedy=f"if you trust it, give --functions {os.path.normpath(file)}",
            )
        return ()

    def _chosen(self, source: str, algorithms: Sequence[str]) -> list[str]:
        """The algorithms to report on, which must include any --control."""
        chosen = _choose(source, "algorithm", self.algorithms, algorithms)
        if len(chosen) > MOST_ALGORITHMS:
            raise InputError(
                f"{len(chosen):,} algorithms are more than the limit of {MOST_ALGORITHMS}",
                place=source,
                remedy="choose some with --algorithms",
            )
        if self.control is not None and self.control not in chosen:
            raise InputError.unknown(
                "algorithm", self.control, chosen, place=f"{source}: --control"
            )
        return chosen

    def _options(
        self, source: str, declared: StatsOptions, measures: Collection[str]
    ) -> StatsOptions:
        """Put the given options in place of the `declared` ones."""
        if wrong := [key for key in self.rope if key not in (*measures, ANY_MEASURE)]:
            raise InputError.unknown("measure", wrong[0], measures, place=f"{source}: --rope")
        changes = {
            "control": self.control or declared.control,
            "alpha": self.alpha or declared.alpha,
            "objectives": _split(self.objectives) or declared.objectives,
            "rope": ({} if ANY_MEASURE in self.rope else declared.rope) | dict(self.rope),
        }
        return declared.model_copy(update=changes)


def _tested_by_default(study: Study, own: Sequence[Measure]) -> list[str]:
    """The usual measures, and those that the objectives, `top` and own functions add."""
    of_fronts = INDICATORS if study.options.objectives else ()
    of_top = [f"top_{rows}{key}" for rows in ("test_", "") for key in _TESTED_OF_TOP]
    is_in_held_out_row = judged_by(study).held_out
    usual = (key for key in TESTED if key != INFORMATION.key or not is_in_held_out_row)
    return [*usual, *(m.key for m in of_fronts), *of_top, *(m.key for m in own)]


def _in_any_study(own: Sequence[Measure]) -> dict[str, Measure]:
    """The measures by their keys, with those that take held-out rows or `top`."""
    return variants(own, top=1)


def _check_testable(
    name: str, study: Study, known: Mapping[str, Measure], own: Sequence[Measure]
) -> None:
    measure = known.get(name) or CATALOGUE.get(name)
    if measure is not None and measure.better is None:
        raise InputError(
            f"{name} is only described, and never tested",
            place=study.name,
            remedy="leave it out of the measures; the tables of means show it",
        )
    if name in known:
        return
    if name in _in_any_study(own):
        lacks_top = name.startswith("top_") and not study.top
        remedy = "give --top" if lacks_top else "it takes folds or a hold-out"
        remedy = "it takes a `planted` dataset" if name == RECOVERY.key else remedy
        raise InputError(f"there is no {name} here", place=study.name, remedy=remedy)
    testable = [key for key, other in known.items() if other.better]
    raise InputError.unknown("measure to test", name, testable, place=study.name)


def _folder_of(source: Path) -> Path:
    """A runs.csv stands for the results folder that it lies in."""
    folder = ResultsFolder(source.parent)
    return folder.path if source == folder.runs_table_file and holds_results(folder) else source


def _with_rope(measure: Measure, options: StatsOptions) -> Measure:
    """Give a measure its region of equivalence. The most specific option wins."""
    keys = (measure.key, measure.plain_key, ANY_MEASURE)
    given = (options.rope[key] for key in keys if key in options.rope)
    return replace(measure, rope=next(given, measure.rope))


def _on_both_rows(measures: Sequence[Measure], known: Mapping[str, Measure]) -> Iterator[Measure]:
    """Yield each measure on the searched rows and, if it is `known` there, on the held-out ones."""
    for measure, other in product(measures, known.values()):
        if (other.plain_key, other.of_top) == (measure.plain_key, measure.of_top):
            yield other


def _split(texts: Sequence[str], known: Collection[str] = ()) -> list[str]:
    """Split names at commas, unless a whole text is a `known` name."""
    parted = ([t] if t in known else _COMMA_OUTSIDE_BRACKETS.split(t.strip()) for t in texts)
    return [name for names in parted for name in names]


def _choose(source: str, what: str, wanted: Sequence[str], known: Collection[str]) -> list[str]:
    """Check the `wanted` names and drop repeats. If none is wanted, all are."""
    chosen = _split(wanted, known)
    if wrong := [name for name in chosen if name not in known]:
        raise InputError.unknown(what, wrong[0], known, place=source)
    return list(dict.fromkeys(chosen or known))
