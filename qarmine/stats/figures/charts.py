"""Charts with a line for each algorithm or setting."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from math import ceil, isfinite
from typing import NamedTuple

from qarmine.stats.figures.axes import MARK, Panel, Scale, columns_for, legend, panel, scale_of
from qarmine.stats.figures.sheet import Pen, Point, Sheet, look

_MOST_MARKS, _MOST_POINTS = 8, 600  # on a line
_BAND_OPACITY = "28"  # of ff


class LineChart(NamedTuple):
    """The points of each series. An undefined value breaks its line.

    A point with an x of NaN holds for every x. `categories` label the x values 0, 1, 2, ...
    `errors` give, for each point of a series, how far its band reaches either way.
    """

    x_title: str
    y_title: str
    series: Mapping[str, Sequence[Point]]
    x_may_be_log: bool = False
    y_may_be_log: bool = False
    categories: Sequence[str] = ()
    errors: Mapping[str, Sequence[Point]] = {}

    def band(self, name: str) -> tuple[list[Point], list[Point]]:
        """The lower and the upper edge of a series' band."""
        both = list(zip(self.series[name], self.errors.get(name, ()), strict=False))
        return [(x, y - e) for (x, y), (_, e) in both], [(x, y + e) for (x, y), (_, e) in both]


def has_values(points: Sequence[Point]) -> bool:
    return any(isfinite(y) for _, y in points)


def draw_charts(charts: Sequence[LineChart], names: Sequence[str], sheet: Sheet) -> None:
    """Draw a panel for each chart, and one legend. A series' place in `names` fixes its look."""
    n_columns = columns_for(sheet, len(charts))
    width = sheet.width / n_columns
    for start in range(0, len(charts), n_columns):
        top = sheet.height + 8
        for column, chart in enumerate(charts[start : start + n_columns]):
            box = column * width, top, width, min(170, max(85, width / 2))
            bands = {name: chart.band(name) for name in chart.errors}
            ys = (y for points in chain(chart.series.values(), *bands.values()) for _, y in points)
            scales = _x_scale(chart, sheet, width), scale_of(ys, may_be_log=chart.y_may_be_log)
            frame = panel(sheet, box, *scales, chart.x_title, chart.y_title)
            for name, edges in bands.items():
                sides = zip(*(_stretches(frame, edge) for edge in edges), strict=True)
                pen = Pen(width=0, fill=look(names.index(name)).line.ink + _BAND_OPACITY)
                sheet.lines(([*low, *high[::-1]] for low, high in sides), pen)
            for name, points in chart.series.items():
                _draw_series(sheet, frame, points, names.index(name))
            sheet.height = max(sheet.height, frame.bottom)
    drawn = {
        name for chart in charts for name, points in chart.series.items() if has_values(points)
    }
    entries = [(name, look(place)) for place, name in enumerate(names) if name in drawn]
    sheet.height += 6 + legend(sheet, 4, sheet.height + 4, sheet.width - 4, entries)


def _x_scale(chart: LineChart, sheet: Sheet, width: float) -> Scale:
    if n := len(chart.categories):
        labels = sheet.fitted(chart.categories, max(40, (width - 50) / n - 3))
        return Scale(-0.4, n - 0.6, list(enumerate(labels)))
    xs = (x for points in chart.series.values() for x, y in points if isfinite(y))
    return scale_of(xs, may_be_log=chart.x_may_be_log, whole=True)


def _draw_series(sheet: Sheet, frame: Panel, points: Sequence[Point], position: int) -> None:
    own = look(position)
    stretches = list(_stretches(frame, points))
    sheet.lines(stretches, own.line)
    for stretch in stretches:
        step = ceil(len(stretch) / _MOST_MARKS)
        marked = stretch[position % step :: step]  # staggered, as lines often coincide
        sheet.marks([(x, y, MARK) for x, y in marked], own.marker, own.mark)


def _stretches(frame: Panel, points: Sequence[Point]) -> Iterator[list[Point]]:
    """Place a series on the sheet, thinned if it is long, and break it at undefined values."""
    points = [*points[: -1 : 1 + len(points) // _MOST_POINTS], *points[-1:]]
    for is_defined, stretch in groupby(points, lambda point: isfinite(point[1])):
        placed = [(frame.x(x), frame.y(y)) for x, y in stretch] if is_defined else []
        if placed and not isfinite(placed[0][0]):
            placed = [(frame.x.start, placed[0][1]), (frame.x.end, placed[0][1])]
        if placed:
            yield placed
