"""A measure's critical difference diagram, with what its reader must know."""

from functools import partial

from qarmine.stats.figures.critical_difference import draw_critical_difference
from qarmine.stats.figures.figure import Figure
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.prose.conclusions import NO_RULES
from qarmine.store.filenames import slug
from qarmine.wording import capitalised, listed


def diagram(comparison: Comparison) -> Figure:
    place = {name: position for position, name in enumerate(comparison.mean_ranks)}
    separated = [
        (place[p.first], place[p.second]) for p in comparison.pairs if p.winner is not None
    ]
    note = (
        f"Mean ranks over {comparison.n} datasets. The algorithms circled on one bar are not shown "
        f"to differ by Wilcoxon tests with Holm's adjustment at α = {comparison.alpha:g}; two that "
        "share no bar are."
    )
    if comparison.n < comparison.datasets_needed:
        note += f" No pair can be separated with fewer than {comparison.datasets_needed} datasets."
    if comparison.by_ranks:
        apart = [contrast.algorithm for contrast in comparison.contrasts if contrast.winner]
        note += (
            " So the verdict is by another test, Friedman's and then Holm's, which separates "
            f"{comparison.control} from {listed(apart) or 'no other'}."
        )
    n_empty = zip(comparison.algorithms, comparison.scores.empty.sum(axis=0), strict=True)
    if without_rules := [f"{name} on {n}" for name, n in n_empty if n]:
        note += f" {NO_RULES} That is {listed(without_rules)} of the datasets."
    if comparison.dropped_datasets:
        note += f" Left out: {listed(comparison.dropped_datasets)}."
    return Figure(
        f"critical_difference_{slug(comparison.measure.key)}",
        f"{capitalised(comparison.measure.title)}: critical difference diagram",
        note,
        partial(
            draw_critical_difference, comparison.measure.title, comparison.mean_ranks, separated
        ),
        comparison.dropped_algorithms,
    )
