"""Pareto fronts at several moments of a run."""

from collections.abc import Mapping, Sequence
from math import isfinite

import numpy as np

from qarmine.measures import Measure
from qarmine.stats.figures.axes import Panel, legend, panel, scale_of
from qarmine.stats.figures.sheet import LINE, MARKERS, Look, Pen, Sheet
from qarmine.wording import capitalised

_RADII = (1.1, 2.6)  # points, for the worst and the best in a third objective
_HEIGHT, _NARROWEST_PANEL = 120, 200  # points
_SHADES = ("#9fc131", "#5ec962", "#28ae80", "#21918c", "#2c728e", "#3b6bb5", "#6a5acd", "#8a2be2")


Moment = tuple[int, np.ndarray]  # the evaluations, and the rules then: (rules, 2 or 3 objectives)


def draw_fronts(
    runs: Mapping[str, Sequence[Moment]], objectives: Sequence[Measure], sheet: Sheet
) -> None:
    """Draw a panel for each algorithm, on the same scales. A third objective sizes the markers."""
    rules = np.vstack([points for moments in runs.values() for _, points in moments])
    x, y = (
        scale_of(rules[:, axis].tolist(), may_be_log=objectives[axis].unbounded) for axis in (0, 1)
    )
    x_title, y_title = (capitalised(objective.title) for objective in objectives[:2])
    levels = np.unique(rules[:, 2:])

    def radii(points: np.ndarray) -> np.ndarray:
        if len(levels) < 2:
            return np.full(len(points), _RADII[1])
        merits = np.searchsorted(levels, points[:, 2]) / (len(levels) - 1)
        return np.interp(merits, (0, 1), _RADII[:: -1 if objectives[2].better == "lower" else 1])

    n_columns = min(len(runs), max(1, int(sheet.width // _NARROWEST_PANEL)))
    width = sheet.width / n_columns
    titles = sheet.fitted(list(runs), width - 12)
    top = 0.0
    for place, (title, moments) in enumerate(zip(titles, runs.values(), strict=True)):
        left = place % n_columns * width
        if place % n_columns == 0:
            top = sheet.height + 4
        sheet.text(left + width / 2, top + LINE / 2, title, "middle")
        box = left, top + LINE + 4, width, _HEIGHT if n_columns > 1 else 0.8 * _HEIGHT
        frame = panel(sheet, box, x, y, x_title, y_title)
        entries = [(f"{at:,}", _look(n, len(moments))) for n, (at, _) in enumerate(moments)]
        for (_, points), (_, own) in zip(moments, entries, strict=True):
            sheet.marks(_places(frame, points, radii(points)), own.marker, own.mark)
        room = frame.x.end - frame.x.start
        below = legend(sheet, frame.x.start, frame.bottom, room, entries, lines=False)
        sheet.height = max(sheet.height, frame.bottom + below + 2)


def _look(moment: int, n_moments: int) -> Look:
    """Give each moment a marker of its own, and later ones a darker colour."""
    pen = Pen(_SHADES[round((moment + 1) / n_moments * len(_SHADES)) - 1])
    return Look(pen, list(MARKERS)[moment], pen)


def _places(
    frame: Panel, points: np.ndarray, radii: np.ndarray
) -> list[tuple[float, float, float]]:
    """Place each rule's marker. Those that would print as one are kept once, and ∞ has no place."""
    rules = zip(*points.T[:2].tolist(), radii.round(1).tolist(), strict=True)
    places = ((frame.x(x), frame.y(y), r) for x, y, r in rules if isfinite(x + y))
    return list({(round(x), round(y), r): (x, y, r) for x, y, r in places}.values())
