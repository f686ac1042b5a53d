"""The gaps and traps in a study, which its reader must know beside the verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import isinf, isnan
from typing import NamedTuple

from qarmine.measures.further import NEVER_FIRE
from qarmine.stats.study import Run, Study, grouped
from qarmine.store.dataset_families import FOLDS, lookalikes
from qarmine.store.records import AlgorithmRecord, DatasetRecord
from qarmine.wording import counted, listed

_NOTABLE_TINY_SHARE = 0.1
_NOTABLE_REPEATS = 0.02  # the share of rows that equal another
_NOTABLE_RATIO = 1.5  # of the most evaluations to the fewest


class Caveat(NamedTuple):
    """Something that the reader of a verdict must know.

    The terminal has room only for the `fact`. `more` is what follows from it, and `see` names the
    table that shows it.
    """

    fact: str
    more: str = ""
    see: str = ""

    def __str__(self) -> str:
        return f"{self.fact} {self.more}".rstrip()


def gaps(study: Study) -> list[Caveat]:
    """Why the tests have fewer runs or datasets than the experiment lists."""
    return [*_failures(study), *_joined_folders(study), *_partitions(study), *_unjudged(study)]


def caveats(study: Study) -> list[Caveat]:
    """What else bears on the verdict. The most serious come first."""
    checks = (
        _leaks,
        _budgets,
        _empty_runs,
        _idle_and_dropped_rules,
        _absent_files,
        _tiny_rules,
        _scope,
        _unsure_means,
    )
    return [caveat for check in checks for caveat in check(study)]


def reconstructions(algorithms: Iterable[AlgorithmRecord]) -> list[str]:
    """The sentences, if any, on miners that were rebuilt from an incomplete description."""
    labels = [algorithm.label for algorithm in algorithms if algorithm.reconstruction]
    if not labels:
        return []
    return [
        f"Reconstructed from an incomplete description: {listed(labels)}.",
        "A reconstruction's results are not those of its authors' code.",
    ]


def _places(study: Study, cells: Iterable[tuple[str, str]]) -> str:
    """Name datasets and algorithms, grouped by algorithm."""
    datasets = grouped((algorithm, dataset) for dataset, algorithm in dict.fromkeys(cells))
    return "; ".join(
        f"{algorithm} on {'every dataset' if 1 < len(names) == len(study.parts) else listed(names)}"
        for algorithm, names in datasets.items()
    )


def _where(study: Study, runs: list[Run]) -> str:
    return _places(study, ((study.wholes[run.dataset], run.algorithm) for run in runs))


def _failures(study: Study) -> Iterator[Caveat]:
    runs = list(study.runs())
    if failed := [run for run in runs if not run.ok]:
        statuses = ", ".join(f"{n} {s}" for s, n in Counter(r.status for r in failed).items())
        yield Caveat(
            f"No result from {len(failed):,} of {counted(len(runs), 'run')} ({statuses}): "
            f"{_where(study, failed)}.",
            "A failed run has an information of 0. Other means are over the seeds that finished.",
            "failures",
        )


def _joined_folders(study: Study) -> Iterator[Caveat]:
    if len(study.manifests) > 1:
        yield Caveat("Run times compare only if the joined folders were run on like machines.")
    grid = [(dataset, label) for dataset in study.independent for label in study.labels]
    if unplanned := [cell for cell in grid if not study.planned(*cell)]:
        yield Caveat(f"No joined experiment ran {_places(study, unplanned)}.")


def _partitions(study: Study) -> Iterator[Caveat]:
    parted = (family for family in study.families if family.reason not in ("", FOLDS))
    by_reason = grouped((own.reason, f"{own.name} ({len(own.members)} parts)") for own in parted)
    for reason, names in by_reason.items():
        yield Caveat(
            f"Listed datasets count as one where {reason}: {listed(names)}.",
            "Parts are averaged before any test.",
            "datasets",
        )
    if groups := lookalikes(study.datasets):
        yield Caveat(
            f"These may be parts of one dataset: {'; '.join(map(listed, groups))}.",
            "They have the same columns, but nothing shows that they share rows, so the tests "
            "take them for independent. If they are not, the p-values are too small.",
        )


def _unjudged(study: Study) -> Iterator[Caveat]:
    by_reason = grouped((reason, dataset) for dataset, reason in study.unjudged.items())
    for reason, names in by_reason.items():
        yield Caveat(
            f"Information is left empty on {listed(names)}: {reason}.",
            "The runs are from before it was stored.",
        )


def _leaks(study: Study) -> Iterator[Caveat]:
    def reasons(record: DatasetRecord) -> list[str]:
        if record.split:
            return record.split.apart
        repeats = record.fingerprint and record.fingerprint.repeated_share >= _NOTABLE_REPEATS
        if repeats and record.is_split and not record.group:
            return [
                "rows repeat, and were split one by one; `qarmine run` now looks for duplicates"
            ]
        return []

    for reason, names in study.datasets_by(reasons).items():
        yield Caveat(f"Held-out measures may be too good on {listed(names)}: {reason}.")


def _budgets(study: Study) -> Iterator[Caveat]:
    bound = [algorithm for algorithm in study.algorithms if algorithm.searches]
    spent = study.overall_means("evaluations")
    spent = {own.label: spent[own.label] for own in bound if not isnan(spent[own.label])}
    budgets = {str(algorithm.budget) if algorithm.budget else None for algorithm in bound}
    if spent and max(spent.values()) > _NOTABLE_RATIO * min(spent.values()):
        least, most = min(spent, key=spent.__getitem__), max(spent, key=spent.__getitem__)
        yield Caveat(
            f"Evaluations differ much: from {spent[least]:,.0f} a run for {least} to "
            f"{spent[most]:,.0f} for {most}.",
            f"Each had a budget of {budgets.pop()}."
            if len(budgets) == 1 and None not in budgets
            else "A lead may be one of budget; a budget in the experiment gives all the same.",
            "means",
        )
    if study.unbound and bound:
        yield Caveat(f"No budget binds {listed(study.unbound)}, marked ‡ in the tables of means.")
    if converged := [run for run in study.runs() if run.converged]:
        yield Caveat(
            f"The search ended before its budget in {counted(len(converged), 'run')}: "
            f"{_where(study, converged)}."
        )


def _empty_runs(study: Study) -> Iterator[Caveat]:
    finished = [run for run in study.runs() if run.ok]
    if empty := [run for run in finished if not run.has_rules]:
        which = "that is, in all" if len(empty) == len(finished) else _where(study, empty)
        yield Caveat(
            f"No rules were found in {counted(len(empty), 'run')}: {which}.",
            "These count as 0 for information, rules, coverage and hypervolume. Quality is "
            "averaged over the runs with rules, and so is the run time that is tested.",
            "details",
        )


def _idle_and_dropped_rules(study: Study) -> Iterator[Caveat]:
    idle: dict[str, float] = defaultdict(float)
    total: dict[str, float] = defaultdict(float)
    for run in study.runs():
        if NEVER_FIRE.key in run.values:
            idle[run.algorithm] += run.values[NEVER_FIRE.key]
            total[run.algorithm] += run.values["rules"]
    if any(idle.values()):
        worst = max(idle, key=lambda label: idle[label] / max(total[label], 1))
        yield Caveat(
            f"{sum(idle.values()):,.0f} of {sum(total.values()):,.0f} rules never fire on held-out "
            f"rows; for {worst}, {idle[worst]:,.0f} of {total[worst]:,.0f}.",
            "They stay in the held-out means, with lift 1 and the other measures 0.",
            "details",
        )
    if dropped := [run for run in study.runs() if run.values.get("tautologies")]:
        n_dropped = round(sum(run.values["tautologies"] for run in dropped))
        yield Caveat(
            f"Dropped as true by form alone: {counted(n_dropped, 'rule')} of "
            f"{listed(dict.fromkeys(run.algorithm for run in dropped))}.",
            see="details",
        )


def _tiny_rules(study: Study) -> Iterator[Caveat]:
    shares = study.overall_means("tiny_share")
    if notable := [f"{s:.0%} for {a}" for a, s in shares.items() if s >= _NOTABLE_TINY_SHARE]:
        yield Caveat(
            f"Many rules cover two rows or fewer: {listed(notable)}.",
            "They flatter the means of confidence, lift, certainty factor and netconf.",
        )


def _unsure_means(study: Study) -> Iterator[Caveat]:
    if infinite := [run for run in study.runs() if isinf(run.values.get("odds_ratio", 0))]:
        yield Caveat(
            f"The mean odds ratio is infinite in {counted(len(infinite), 'run')}.",
            "One rule without exceptions makes it so, and such means tie. Yule's Q orders rules "
            "alike, and is bounded.",
        )
    if infinite := [run for run in study.runs() if isinf(run.values.get("conviction", 0))]:
        yield Caveat(
            f"Mean conviction is infinite in {counted(len(infinite), 'run')}.",
            "One rule of confidence 1 makes it so. The tables print the mean of the finite ones.",
        )
    if sampled := [run for run in study.runs() if "diversity_sample" in run.values]:
        yield Caveat(
            f"Diversity is estimated from a sample of the rules for {_where(study, sampled)}."
        )


def _scope(study: Study) -> Iterator[Caveat]:
    if not study.with_test_rows:
        yield Caveat(
            "Every measure is taken on the rows that were searched.",
            "That can overstate how rules hold on new rows, which folds or a hold-out in the "
            "experiment measures.",
        )
    if sentences := reconstructions(study.algorithms):
        yield Caveat(*sentences)
    if n_shares := len(study.parts) - len(study.independent):
        yield Caveat(
            f"Shares of a dataset ({n_shares} here) are not independent datasets.",
            "They enter only the run-time tables and curves.",
        )


def _absent_files(study: Study) -> Iterator[Caveat]:
    finished = [run for run in study.runs() if run.ok]
    if absent := [run for run in finished if not run.has_file]:
        yield Caveat(
            "No rules are stored: `qarmine run` writes them, and `pack --with-rules` keeps them."
            if len(absent) == len(finished)
            else f"The rules of {counted(len(absent), 'run')} are missing or damaged "
            f"({_where(study, absent)}).",
            "Boxplots, example rules, fronts, curves and the measures computed from stored rules "
            "skip them.",
        )
