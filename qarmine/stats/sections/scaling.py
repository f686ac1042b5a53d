"""Run time against the size of a dataset, from the shares of it that were mined."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from qarmine.measures import CATALOGUE
from qarmine.stats.figures.charts import LineChart, draw_charts, has_values
from qarmine.stats.figures.figure import Figure
from qarmine.stats.study import Study
from qarmine.stats.tables.means import across_algorithms
from qarmine.stats.tables.table import Column, Table
from qarmine.store.filenames import slug
from qarmine.wording import counted


@dataclass(frozen=True)
class ShareSeries:
    """Shares of one dataset that differ only in one `dimension`, "rows" or "attributes".

    `shares` has their names by their size in it.
    """

    name: str
    title: str
    dimension: str
    shares: dict[int, str]


def find_series(study: Study) -> Iterator[ShareSeries]:
    """Find each series of two shares or more. The whole dataset counts as one."""
    for dimension, fixed in (("rows", "attribute"), ("attributes", "row")):
        families: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
        for name, (first, *_) in study.parts.items():
            whole = study.wholes[first.share_of or first.name]
            families[whole, getattr(first, f"{fixed}s")][getattr(first, dimension)] = name
        for (whole, fixed_size), shares in families.items():
            if len(shares) > 1:
                yield ShareSeries(
                    f"seconds_by_{dimension}_{slug(whole)}_{fixed_size}_{fixed}s",
                    f"Seconds against {dimension} on {whole}, with {counted(fixed_size, fixed)}",
                    dimension,
                    dict(sorted(shares.items())),
                )


def run_time_table(study: Study, series: ShareSeries) -> Table:
    return Table(
        series.name,
        series.title,
        [
            Column(series.dimension, series.dimension.capitalize(), decimals=0),
            *(Column(label, label) for label in study.labels),
        ],
        [
            [size, *across_algorithms(study, name, CATALOGUE["seconds"])]
            for size, name in series.shares.items()
        ],
        "Mean ± standard deviation over the seeds that finished. Bold marks the fastest.",
    )


def run_time_figure(study: Study, series: ShareSeries) -> Figure:
    seconds = {
        label: [(size, study.mean(name, label, "seconds")) for size, name in series.shares.items()]
        for label in study.labels
    }
    chart = LineChart(series.dimension.capitalize(), "Seconds", seconds, y_may_be_log=True)
    return Figure(
        series.name,
        series.title,
        "Means over the seeds that finished. A line breaks where none did.",
        partial(draw_charts, [chart], study.labels),
        [label for label in study.labels if not has_values(seconds[label])],
    )
