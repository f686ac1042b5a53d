"""From what the user asked for to the reports that answer it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qarmine.errors import InputError, unknown
from qarmine.stats.filenames import slug
from qarmine.stats.load import find_experiments, join, read_study
from qarmine.stats.measures import CATALOGUE, TESTED, Direction
from qarmine.stats.report import Report, report_on_study
from qarmine.stats.study import Study
from qarmine.store.records import StatsOptions

MOST_ALGORITHMS = 150  # the pairs to test grow with its square
_COMMA_OUTSIDE_BRACKETS = re.compile(r"\s*,(?![^\[]*\])\s*")  # a sweep's label has commas inside


@dataclass(frozen=True)
class Request:
    """The options of `qarmine stats`."""

    output: Path | None = None
    control: str | None = None
    alpha: float | None = None
    better: Direction | None = None
    algorithms: Sequence[str] = ()
    measures: Sequence[str] = ()
    join: bool = False

    def reports(self, sources: Sequence[Path]) -> Iterator[tuple[Report, Path]]:
        """Each report, with the folder that it is for."""
        if self.alpha is not None and not 0 < self.alpha < 1:
            raise InputError(f"--alpha is {self.alpha:g}; give a fraction such as 0.05")
        for source in sources:
            if not source.exists():
                raise InputError(f"{source}: there is no such folder or file")
        if self.better is not None:
            raise InputError("--better is for a table; each measure of a run has its direction")
        for study, output in self._studies(sources):
            try:
                yield self._study_report(study, output), output
            except InputError as error:
                raise InputError(f"{study.name}: {error}") from None

    def _studies(self, sources: Sequence[Path]) -> list[tuple[Study, Path]]:
        found = (folder for source in sources for folder in find_experiments(source))
        folders = {folder.path.resolve(): folder for folder in found}
        studies = {path: read_study(folder) for path, folder in folders.items()}
        if len(studies) == 1 or (self.output is None and not self.join):
            return [(studies[p], self.output or f.path / "stats") for p, f in folders.items()]
        parent = Path(os.path.commonpath(list(studies)))
        if self.join:
            name = slug("-".join(path.name for path in studies))
            return [(join(list(studies.values())), self.output or parent / f"{name}-stats")]
        assert self.output is not None
        return [(study, self.output / path.relative_to(parent)) for path, study in studies.items()]

    def _study_report(self, study: Study, output: Path) -> Report:
        records = {algorithm.label: algorithm for algorithm in study.algorithms}
        study = replace(study, algorithms=[records[name] for name in self._chosen(study.labels)])
        available = [key for key in TESTED if study.with_test_rows or not CATALOGUE[key].held_out]
        measures = _choose("measure to test", self.measures, available)
        return report_on_study(study, measures, self._options(study.options), output)

    def _chosen(self, algorithms: Sequence[str]) -> list[str]:
        chosen = _choose("algorithm", self.algorithms, algorithms)
        if len(chosen) > MOST_ALGORITHMS:
            raise InputError(
                f"{len(chosen):,} algorithms are more than the limit of {MOST_ALGORITHMS}; "
                "choose some with --algorithms"
            )
        if self.control is not None and self.control not in chosen:
            raise InputError(f"--control: {unknown('algorithm', self.control, chosen)}")
        return chosen

    def _options(self, declared: StatsOptions) -> StatsOptions:
        return StatsOptions(
            control=self.control or declared.control, alpha=self.alpha or declared.alpha
        )


def _choose(what: str, wanted: Sequence[str], known: Sequence[str]) -> list[str]:
    """Check names that were given with commas between. No name means all of them."""
    chosen = []
    for text in wanted:
        for name in [text] if text in known else _COMMA_OUTSIDE_BRACKETS.split(text.strip()):
            if name not in known:
                raise InputError(unknown(what, name, known))
            chosen.append(name)
    return list(dict.fromkeys(chosen or known))
