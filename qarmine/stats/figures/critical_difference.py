"""Critical difference diagrams, grouped by pairwise tests (Benavoli et al., JMLR 17, 2016)."""

from collections.abc import Collection, Mapping
from itertools import combinations

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from qarmine.stats.figures.figure import BLUE, INK, WIDTH, add_panel, literal, widest

_AXIS, _BAR, _ROW, _STUB = 0.45, 0.085, 0.17, 0.15  # inches


def groups(k: int, separated: Collection[tuple[int, int]]) -> list[list[int]]:
    """Group places 0 to k − 1 so that two share a group exactly when they are not `separated`.

    >>> groups(4, {(0, 2), (0, 3), (1, 3), (2, 3)})
    [[0, 1], [1, 2]]
    """
    apart = {*separated, *((j, i) for i, j in separated)}
    found, joined = [], set(apart)
    for i, j in sorted(combinations(range(k), 2), key=lambda pair: pair[0] - pair[1]):
        if (i, j) in joined:
            continue
        group = [i, j]
        for other in (*range(i + 1, j), *range(i), *range(j + 1, k)):
            if all((other, member) not in apart for member in group):
                group.append(other)
        found.append(sorted(group))
        joined.update(combinations(found[-1], 2))
    return sorted(found)


def draw_critical_difference(
    measure: str, mean_ranks: Mapping[str, float], separated: Collection[tuple[int, int]]
) -> Canvas:
    """Draw algorithms, given best first, on an axis of mean rank. y is in inches below it."""
    ranks, k = list(mean_ranks.values()), len(mean_ranks)
    n_left = (k + 1) // 2
    labels = [f"{literal(name)} ({rank:.2f})" for name, rank in mean_ranks.items()]
    left, right = (widest(side) + _STUB + 0.1 for side in (labels[:n_left], labels[n_left:]))
    bars = groups(k, separated)
    first_row = _BAR * (len(bars) + 1) + 0.12
    height = first_row + _ROW * (n_left - 0.3)
    width = min(max(2.4, WIDTH - left - right), 1.2 * k)

    canvas = Canvas(figsize=(left + width + right, height + _AXIS))
    axes = add_panel(canvas, left, 0, width, height)
    axes.set(xlim=(1, k), ylim=(height, 0), yticks=[])
    _draw_axis(axes, f"Mean rank by {measure} (1 is best)", k, width)
    stub = _STUB * (k - 1) / width
    for place, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        on_left = place < n_left
        y = first_row + _ROW * (place if on_left else k - 1 - place)
        end, outward = (1 - stub, -1) if on_left else (k + stub, 1)
        axes.plot([rank, rank, end], [0, y, y], color="#555", linewidth=0.6, clip_on=False)
        side = "right" if on_left else "left"
        axes.text(end + outward * stub / 3, y, label, ha=side, va="center_baseline", color=INK)
    for level, bar in enumerate(bars, start=1):
        xs, ys = [ranks[place] for place in bar], [_BAR * level + 0.03] * len(bar)
        axes.plot(xs, ys, "o-", color=BLUE, lw=2, ms=3.8, mfc="white", mew=0.9, clip_on=False)
    return canvas


def _draw_axis(axes: Axes, title: str, k: int, width: float) -> None:
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xticks(range(1, k + 1, 1 + int(0.2 * k / width)))
    axes.set_xlabel(title)
