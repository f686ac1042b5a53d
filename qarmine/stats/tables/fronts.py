"""The table of how hypervolume and IGD+ were scaled."""

from qarmine.judging.findings import MOST_PICKED_FROM
from qarmine.stats.recomputed.indicators import MARGIN
from qarmine.stats.recomputed.measuring import Measurer
from qarmine.stats.tables.table import Column, Table, Value, text_column
from qarmine.wording import listed


def scaling_in_words(measurer: Measurer) -> str:
    titles = [m.title for m in measurer.objectives]
    logged = [m.title for m in measurer.objectives if m.unbounded]
    as_logs = f", with {listed(logged)} as log(1 + value)" if logged else ""
    return (
        f"The objectives of hypervolume and IGD+ are {listed(titles)}{as_logs}. "
        f"A run's front was picked on the searched rows, from its first {MOST_PICKED_FROM:,} "
        "rules, and then measured on those and on any held-out rows. On each dataset or fold, "
        "the reference set is the rules that no rule of any compared run dominates. Each objective "
        "is scaled so that the best value in any run's own front is 0 and the worst 1. "
        "Hypervolume is measured from "
        f"{1 + MARGIN:g} on every objective, as a share of the most that it can be."
    )


def reference_table(measurer: Measurer) -> Table:
    rows: list[list[Value]] = [
        [dataset, "held-out" if held_out else "seen", objective.key, best, worst, space.size]
        for (dataset, held_out), space in measurer.spaces.items()
        for objective, best, worst in zip(space.objectives, *space.bounds(), strict=True)
        if space.size
    ]
    columns = [
        *map(text_column, ("dataset", "rows", "objective")),
        Column("best", "Best"),
        Column("worst", "Worst"),
        Column("reference_rules", "Reference rules", decimals=0),
    ]
    title = "Reference sets of hypervolume and IGD+"
    return Table("reference_sets", title, columns, rows, scaling_in_words(measurer), n_keys=3)
