"""The gaps and traps in a study, which its reader must know before the conclusions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import isinf

from qarmine.stats.study import Run, Study, mean
from qarmine.stats.wording import counted, listed
from qarmine.store.records import AlgorithmRecord

_NOTABLE_TINY_SHARE = 0.1


def caveats(study: Study) -> list[str]:
    checks = (_failures, _holes, _empty_runs, _tiny_rules, _estimates, _scope, _absent_files)
    return [sentence for check in checks for sentence in check(study)]


def reconstructions(algorithms: Iterable[AlgorithmRecord]) -> list[str]:
    labels = [algorithm.label for algorithm in algorithms if algorithm.reconstruction]
    if not labels:
        return []
    return [
        f"Reconstructed from an incomplete description: {listed(labels)}. "
        "A reconstruction's results are not those of its authors' code."
    ]


def _places(cells: Iterable[tuple[str, str]]) -> str:
    """Name datasets and algorithms, grouped by algorithm."""
    datasets = defaultdict(list)
    for dataset, algorithm in dict.fromkeys(cells):
        datasets[algorithm].append(dataset)
    return "; ".join(f"{algorithm} on {listed(names)}" for algorithm, names in datasets.items())


def _where(runs: list[Run]) -> str:
    return _places((run.dataset, run.algorithm) for run in runs)


def _failures(study: Study) -> Iterator[str]:
    runs = list(study.runs())
    if failed := [run for run in runs if not run.ok]:
        statuses = ", ".join(f"{n} {s}" for s, n in Counter(r.status for r in failed).items())
        yield (
            f"No result from {len(failed):,} of {counted(len(runs), 'run')} ({statuses}): "
            f"{_where(failed)}. Means are over the seeds that finished; nothing is imputed."
        )


def _holes(study: Study) -> Iterator[str]:
    grid = [(dataset, label) for dataset in study.independent for label in study.labels]
    if unplanned := [cell for cell in grid if cell not in study.cells]:
        yield f"No joined experiment ran {_places(unplanned)}."
    if len(study.common_datasets(study.labels)) < len(study.independent):
        yield (
            "A dataset is compared only if every algorithm finished a run on it. To keep more "
            "datasets, leave algorithms out with --algorithms."
        )


def _empty_runs(study: Study) -> Iterator[str]:
    if empty := [run for run in study.runs() if run.ok and not run.has_rules]:
        yield (
            f"No rules were found in {counted(len(empty), 'run')}: {_where(empty)}. These count "
            "as 0 for rules and coverage. Quality is averaged over the runs with rules, and ranks "
            "worst on a dataset where no run has any."
        )


def _tiny_rules(study: Study) -> Iterator[str]:
    datasets = study.common_datasets(study.labels) or study.independent
    shares = {a: mean(study.mean(d, a, "tiny_share") for d in datasets) for a in study.labels}
    if notable := [f"{s:.0%} for {a}" for a, s in shares.items() if s >= _NOTABLE_TINY_SHARE]:
        yield (
            "Rules that cover two rows or fewer flatter the means of confidence, lift, certainty "
            f"factor and netconf. Their share is {listed(notable)}."
        )


def _estimates(study: Study) -> Iterator[str]:
    if infinite := [run for run in study.runs() if isinf(run.values.get("conviction", 0))]:
        yield (
            f"Mean conviction is infinite in {counted(len(infinite), 'run')}, as one rule of "
            "confidence 1 makes it so. Conviction is not tested."
        )
    if sampled := [run for run in study.runs() if "diversity_sample" in run.values]:
        yield f"Diversity is estimated from a sample of the rules for {_where(sampled)}."


def _scope(study: Study) -> Iterator[str]:
    yield from reconstructions(study.algorithms)
    if n_shares := len(study.datasets) - len(study.independent):
        yield (
            f"Shares of a dataset ({n_shares} here) are not independent datasets: they enter only "
            "the run-time tables and curves."
        )
    names = defaultdict(list)
    for dataset in study.datasets:
        if dataset.share_of is None:
            names[dataset.checksum].append(dataset.name)
    for same in (group for group in names.values() if len(group) > 1):
        yield (
            f"{listed(same)} are the same rows. The tests take them for independent datasets, so "
            "their p-values are too small."
        )
    if not study.with_test_rows:
        yield (
            "Every measure is taken on the rows that were searched, which can overstate how "
            "rules hold on new rows; the holdout option of an experiment measures that."
        )


def _absent_files(study: Study) -> Iterator[str]:
    finished = [run for run in study.runs() if run.ok]
    if absent := [run for run in finished if not run.has_file]:
        which = "" if len(absent) == len(finished) else f" ({_where(absent)})"
        yield (
            f"The rules of {counted(len(absent), 'run')} are missing or damaged{which}, so "
            "boxplots, example rules, fronts and curves skip them."
        )
