"""A paragraph of methods to paste into a paper, with BibTeX for what it cites as [@key]."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from unicodedata import normalize

from qarmine import __version__
from qarmine.judging.findings import LEAST_OVERLAP, MOST_READ
from qarmine.measures import SECONDS, Measure
from qarmine.measures.further import INDICATORS
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.prose.conclusions import NO_RULES, lost_control, whom_against
from qarmine.stats.study import Study
from qarmine.stats.typeset import escape
from qarmine.store.dataset_families import FOLDS
from qarmine.store.filenames import slug
from qarmine.store.records import AlgorithmRecord
from qarmine.wording import counted, listed

_CITATION = re.compile(r"\[@([\w,-]+)\]")
_ACCENTED = re.compile(r"\{\\(.)\{?(\w)\}+")  # as references.bib writes a letter: {\'i}, {\v{s}}
_ACCENTS = {"'": "\u0301", "v": "\u030c"}
_MOST_DATASETS_NAMED = 100
_BESIDE_NOTHING = (
    "Each algorithm's held-out information was also compared with 0, one-sided and with "
    "Bonferroni's adjustment, by the signed-rank test or, on one dataset, the t-test over folds."
)


@dataclass(frozen=True)
class Methods:
    """The paragraph's `text`, and the `algorithms` whose citations it may need."""

    text: str
    algorithms: Sequence[AlgorithmRecord] = ()

    @property
    def bibtex(self) -> str:
        """The entries that the text cites. A plug-in's holds the citation that it gave."""
        known = {slug(a.name): _entry(slug(a.name), a.citation) for a in self.algorithms}
        known |= _references()
        cited = (key for keys in _CITATION.findall(self.text) for key in keys.split(","))
        return "\n".join(known[key] + "\n" for key in dict.fromkeys(cited) if key in known)

    @property
    def markdown(self) -> str:
        """The text with its citations as Pandoc reads them."""
        return _CITATION.sub(lambda found: found[0].replace(",", "; @"), self.text)

    @property
    def readable(self) -> str:
        """The text with authors and years, or with the citation that a plug-in gave."""
        known = {slug(a.name): a.citation for a in self.algorithms}
        known |= {key: _author_and_year(entry) for key, entry in _references().items()}

        def spelled(found: re.Match[str]) -> str:
            return f"({'; '.join(known.get(key, key) for key in found[1].split(','))})"

        return _CITATION.sub(spelled, self.text)


def _author_and_year(entry: str) -> str:
    fields = dict(re.findall(r"(author|year) = \{(.*?)\},?$", entry, re.MULTILINE))
    accented = _ACCENTED.sub(lambda found: found[2] + _ACCENTS[found[1]], fields["author"])
    names = [author.partition(",")[0] for author in normalize("NFC", accented).split(" and ")]
    return f"{listed(names) if len(names) < 3 else names[0] + ' et al.'}, {fields['year']}"


@cache
def _references() -> dict[str, str]:
    """The entries of references.bib, by their keys."""
    entries = files(__package__).joinpath("references.bib").read_text("utf-8").strip().split("\n\n")
    return {entry[entry.index("{") + 1 : entry.index(",")]: entry for entry in entries}


def _entry(key: str, citation: str) -> str:
    """Make a BibTeX entry of a citation in plain text.

    Braces are dropped, since BibTeX counts even escaped ones.
    """
    note = "".join(escape(c) for c in " ".join(citation.split()) if c not in "{}")
    return f"@misc{{{key},\n  key = {{{key}}},\n  note = {{{note}}}\n}}"


def methods_of_study(
    study: Study, comparisons: list[Comparison], scaling: str, *, beside_nothing: bool
) -> Methods:
    """Describe an experiment and its tests. `scaling` says how hypervolume was taken."""
    sentences = [*_design(study), *_budgets(study), *_tuning(study), *_averaging(study)]
    if _has_indicators(study.further):
        sentences.append(scaling.replace("IGD+", "IGD+ [@zitzler1999,ishibuchi2015]", 1))
    made_with = (listed([f"{n} {v}" for n, v in m.versions.items()]) for m in study.manifests)
    runs = f"The runs were made with {'; and with '.join(dict.fromkeys(made_with))}."
    sentences += [*_tests(comparisons), *[_BESIDE_NOTHING] * beside_nothing, runs]
    if any(c.measure.key == SECONDS.key for c in comparisons) or any(
        algorithm.budget and algorithm.budget.seconds for algorithm in study.algorithms
    ):
        sentences.append(_hardware(study))
    sentences.append(_software(study.further))
    return Methods(" ".join(sentences), study.algorithms)


def methods_of_table(comparisons: list[Comparison]) -> Methods:
    given = comparisons[0].given
    design = f"We compared {listed(given.algorithms)} on {counted(len(given.datasets), 'dataset')}."
    if given.seeds:
        design += " Values were averaged over any folds, and then over seeds."
    return Methods(" ".join([design, *_tests(comparisons), _software(())]))


def _design(study: Study) -> Iterator[str]:
    def cited(algorithm: AlgorithmRecord) -> str:
        key = slug(algorithm.name)
        has_source = key in _references() or algorithm.citation
        return f"{algorithm.label} [@{key}]" if has_source else algorithm.label

    everyone = listed(list(map(cited, study.algorithms)), most=len(study.algorithms))
    datasets = listed(study.independent, _MOST_DATASETS_NAMED)
    seeds = sorted({run.seed for run in study.runs()})
    is_range = len(seeds) > 2 and seeds[-1] - seeds[0] == len(seeds) - 1
    which = f"{seeds[0]} to {seeds[-1]}" if is_range else listed(list(map(str, seeds)))
    is_even = all(len(runs) == len(seeds) for runs in study.cells.values())
    yield (
        f"We ran {everyone} on {counted(len(study.independent), 'dataset')} ({datasets}), with "
        f"{'' if is_even else 'up to '}{counted(len(seeds), 'seed')} ({which})."
    )
    if built_in := list(dict.fromkeys(a.name for a in study.algorithms if a.is_built_in)):
        is_all = all(algorithm.is_built_in for algorithm in study.algorithms)
        yield (
            f"For {'all the miners' if is_all else listed(built_in)} we used qarmine's "
            "implementations, and not their authors' code; its manual lists where each departs "
            "from its source, under docs/algorithms."
        )
    if reconstructed := [a.label for a in study.algorithms if a.reconstruction]:
        yield f"We reconstructed {listed(reconstructed)} from an incomplete description."
    yield from _held_out_rows(study)
    if any(family.reason not in ("", FOLDS) for family in study.families):
        yield "Partitions of one dataset were averaged, and count as one dataset."


def _held_out_rows(study: Study) -> Iterator[str]:
    if not (tested := study.held_out(study.independent)):
        yield "Rules were measured on the rows that were searched."
        return
    split = [m for m in study.manifests if any(r.is_split for r in m.datasets)]
    ways = [f"{m.folds}-fold cross-validation" for m in split if m.folds]
    ways += [f"a hold-out of {100 * m.holdout:g}% of the rows" for m in split if m.holdout]
    if any(record.has_test_file for record in study.datasets):
        ways.append("a separate test file")
    how = f", by {' or '.join(dict.fromkeys(ways))}" if ways else ""
    where = ""
    if len(tested) < len(study.independent):
        where = f", for {len(tested)} of the {len(study.independent)} datasets ({listed(tested)}),"
    yield f"Rules were measured on the rows that were searched and{where} on held-out rows{how}."
    yield (
        "A rule that never fires on held-out rows stays in their means, with lift 1 and the other "
        "measures 0, and saves no bits."
    )
    if kept := study.datasets_by(lambda record: [record.together] if record.together else []):
        places = (f"{what} in {listed(names)}" for what, names in kept.items())
        yield f"Each split kept on one side the {'; the '.join(places)}."


def _budgets(study: Study) -> Iterator[str]:
    by_budget = defaultdict(list)
    evaluations = study.overall_means("evaluations")
    for algorithm in study.algorithms:
        spent = evaluations[algorithm.label]
        if algorithm.budget:
            by_budget[f"a budget of {algorithm.budget}"].append(algorithm.label)
        elif algorithm.searches and spent > 0:
            two_digits = float(f"{spent:.2g}")
            by_budget[f"about {two_digits:,.0f} evaluations"].append(algorithm.label)
    n_described = sum(map(len, by_budget.values())) + len(study.unbound)
    if len(by_budget) == 1 and n_described == len(study.labels):
        yield f"Each searching algorithm had {next(iter(by_budget))} a run."
    elif by_budget:
        budgets = (f"{budget} for {listed(labels)}" for budget, labels in by_budget.items())
        yield f"A run had {'; '.join(budgets)}."
    if study.unbound:
        yield f"No budget binds {listed(study.unbound)}."


def _tuning(study: Study) -> Iterator[str]:
    tunings = list(dict.fromkeys(str(m.tuning) for m in study.manifests if m.tuning))
    yield from tunings
    if swept := list(dict.fromkeys(a.name for a in study.algorithms if a.swept)):
        yield (
            f"Several settings of {listed(swept)} ran on the study's own datasets, so a winner "
            "among them is exploratory."
        )
    elif not tunings:
        yield "No parameter was tuned within the study."


def _hardware(study: Study) -> str:
    machines = dict.fromkeys(run.machine for run in study.runs() if run.ok)
    if not any(machines):
        return "The hardware that they were timed on was not recorded."
    named = listed(machine or "hardware that was not recorded" for machine in machines)
    return f"They were timed on {named}."


def _information(study: Study) -> Iterator[str]:
    yield (
        "A run's information is the log-loss, in bits a row, that ten of its first "
        f"{MOST_READ} rules save beside one rate for all rows. The rules and their "
        "rates were taken from the searched rows alone, without any that has a column on both "
        "sides or repeats another."
    )
    if any(record.target for record in study.datasets):
        yield "With a target, the ten were scored together by a logistic regression."
    if any(record.planted for record in study.datasets):
        yield (
            "Recovery is the share of planted rules whose consequent's column one of those "
            f"{MOST_READ} has, on rows that overlap by a Jaccard index of {LEAST_OVERLAP}."
        )


def _averaging(study: Study) -> Iterator[str]:
    yield from _information(study)
    has_parts = any(len(parts) > 1 for parts in study.parts.values())
    runs_of_a_dataset = "seeds and folds" if has_parts else "seeds"
    yield f"Other measures were averaged over a run's rules, and then all over {runs_of_a_dataset}."
    if study.top:
        yield f"We also compared the {study.top} best rules of each run."
    runs = list(study.runs())
    if n_failed := sum(not run.ok for run in runs):
        yield (
            f"Of {len(runs):,} runs, {n_failed:,} gave no result; they score 0 in information, and "
            "enter no other mean."
        )
    if n_empty := sum(run.ok and not run.has_rules for run in runs):
        yield f"Runs without rules ({n_empty:,}) save no bits, and enter no mean of quality."


def _tests(comparisons: list[Comparison]) -> Iterator[str]:
    tested = [c for c in comparisons if c.pairs]
    yield from lost_control(comparisons)
    if not tested:
        yield "No test across datasets was made."
    else:
        sizes = sorted({min(c.n for c in tested), max(c.n for c in tested)})
        yield (
            f"We tested {listed([c.measure.title for c in tested])} on one value for each "
            f"algorithm and each of {' to '.join(map(str, sizes))} datasets "
            f"[@demsar2006], with two-sided tests at α = {tested[0].alpha:g}."
        )
        yield from _across_datasets(tested)
    if folded := [c for c in comparisons if c.by_folds]:
        holm = ", with Holm's adjustment [@holm1979]" if any(c.k > 2 for c in folded) else ""
        titles = listed([c.measure.title for c in folded])
        yield (
            f"Within the dataset, pairs were compared on {titles} "
            "by the corrected resampled t-test over the folds [@nadeau2003], two-sided at "
            f"α = {folded[0].alpha:g}{holm}."
        )
    if len(tested) + len(folded) > 1:
        yield "P-values were not adjusted across measures."


def _across_datasets(tested: list[Comparison]) -> Iterator[str]:
    """Name the tests that decide the verdict, and none of the further ones."""
    if paired := [c for c in tested if not c.by_ranks]:
        holm = ", with Holm's adjustment [@holm1979] over all pairs" * any(c.k > 2 for c in paired)
        logged = [c.measure.title for c in paired if c.measure.unbounded]
        on_logs = f", on the logarithms of {listed(logged)}" if logged else ""
        yield f"Pairs were compared by Wilcoxon's signed-rank test [@wilcoxon1945]{holm}{on_logs}."
    if ranked := [c for c in tested if c.by_ranks]:
        which = f" for {listed([c.measure.title for c in ranked])}" if paired else ""
        yield (
            f"As the datasets were few{which}, we used Friedman's test [@friedman1937], corrected "
            "for ties and in the form of Iman and Davenport [@iman1980]. Where significant, it was "
            f"followed by comparisons with {whom_against(ranked)}, under Holm's adjustment "
            "[@holm1979]."
        )
    if any(c.scores.empty.any() for c in tested):
        yield NO_RULES


def _has_indicators(measures: Sequence[Measure]) -> bool:
    """Whether hypervolume or IGD+ is among them, on any rows or rules."""
    return any(m.plain_key == indicator.key for m in measures for indicator in INDICATORS)


def _software(further: Sequence[Measure]) -> str:
    libraries = ["scipy", "moocore"] if _has_indicators(further) else ["scipy"]
    versions = [f"qarmine {__version__}", *(f"{name} {version(name)}" for name in libraries)]
    return f"The statistics were computed with {listed(versions)}."
