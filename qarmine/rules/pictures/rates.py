"""What a rule's picture shows: the outcome's rate or mean by label, or by range of a number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.parts import Derived, cells_of
from qarmine.rules.answers.figures import figures_of
from qarmine.rules.answers.totals import totals_of
from qarmine.rules.formats.answers import arm_names, is_of_means
from qarmine.rules.formats.wording import row_noun
from qarmine.rules.pictures.labels import triangles_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.degrees import item_degrees
from qarmine.rules.referee.rows import alone, item_rows, rule_rows
from qarmine.rules.referee.weights import weights_of
from qarmine.rules.ruleset import RuleSet

MAX_CHARTS = 3
MAX_BARS = 9
_FEW_VALUES = 12  # each gets a bar
_FEW_ROWS = 10  # a bar with fewer is marked as such
_SPLITS = 4  # the values of a column at which the rule's rows are set against the others
_RANGES = 6  # a number is cut into about so many, and also at the rule's bounds


class Bar(NamedTuple):
    """Some rows, their weight, their outcome's weighted sum, and whether they are the rule's.

    Under a fuzzy rule, rows count by their degrees. `n_rows` is 0 if only their weight is known.
    """

    label: str
    n_rows: float
    weight: float
    total: float
    is_chosen: bool

    @property
    def is_few(self) -> bool:
        return self.n_rows < _FEW_ROWS

    @property
    def level(self) -> float:
        """The outcome's rate or mean."""
        return self.total / self.weight


@dataclass(frozen=True)
class RateChart:
    """The outcome along one column, among the rows that satisfy the antecedent's `others`.

    The chosen bars hold just the rule's x rows, unless `is_split` says that the column is none of
    the rule's own, and parts those rows from the others at each of its values.
    """

    title: str
    bars: list[Bar]
    others: tuple[int, ...] = ()  # positions in the antecedent
    is_split: bool = False

    @property
    def is_like_whole(self) -> bool:
        """Whether it only sets the rule's rows against the rest."""
        return not (self.others or self.is_split or self.bars[2:])


def whole_chart(scored: ScoredRules, number: int) -> RateChart:
    """Chart the very figures of a rule's sentence: its own, and those that it is compared with."""
    question, rows = scored.rules.question, f"{row_noun(scored)}s"
    is_change = bool(question.between and figures_of(scored))
    if not (is_change or is_of_means(scored)):
        n, (x, y, xy) = scored.n[number].item(), scored.counts[:, number].tolist()
        n_rows, n_own = (n, x) if scored.unweighted is None else scored.unweighted[:2, number]
        everyone = f"all {rows}" + " without blanks" * int(n_rows < scored.dataset.n_all)
        bars = [Bar(f"these {rows}", n_own, x, xy, True), Bar(everyone, n_rows, n, y, False)]
        if scored.rules.earlier is not None and bars[0].weight:
            _, x, _, xy = scored.rules.earlier[number, :4]
            bars.append(Bar(f"such {rows} before", 0 if question.weight else x, x, xy, False))
        return RateChart("", [bar for bar in bars if bar.weight])
    weights, sums = totals_of(scored).weights[number], totals_of(scored).sums[number]
    names = enumerate(arm_names(scored), 1) if is_change else []
    arms = {f", {name}": [arm] for arm, name in names} or {"": [0, 1, 2]}
    bars = [
        Bar(who + arm, 0 if question.weight else weight, weight, sums[at, side].sum(), side == 1)
        for side, who in ((1, f"these {rows}"), (0, f"the other {rows}"))
        for arm, at in arms.items()
        if (weight := weights[at, side].sum())
    ]
    return RateChart("", bars, is_split=is_change)


def charts_of(scored: ScoredRules, number: int) -> list[RateChart]:
    """Chart the first antecedent columns, and a control or a column that turns the rule round."""
    dataset, question, rules = scored.dataset, scored.rules.question, alone(scored.rules, number)
    if question.between:
        return []
    (antecedent, consequent), items = rules.sides(0), list(range(len(rules.item_objects)))
    judged, holds, _ = rule_rows(rules, dataset, 0)
    degrees = item_degrees(rules, dataset) if rules.fuzzy else item_rows(rules, dataset, items)[0]
    outcome = degrees[consequent].min(axis=0)
    values = dataset.cells(str(question.amount)) if is_of_means(scored) else outcome.astype(float)
    weights = weights_of(dataset, question.weight) * (judged & ~np.isnan(values))

    def sums(parts: np.ndarray | int) -> np.ndarray:
        """For the part of each row that counts: its size, weight and outcome, and `holds`."""
        totals = np.minimum(parts, values) if rules.fuzzy else parts * np.nan_to_num(values)
        return np.array([(weights > 0) * parts, weights * parts, weights * totals, holds])

    reversed_by = figures_of(scored)[number]["reversed_by"] if figures_of(scored) else ""
    names = filter(None, (question.control or [reversed_by])[:1])
    splits = [_split(dataset, name, sums(1)) for name in names]
    columns = [_only_column(rules, item) for item in antecedent]
    shown = [column for column in dict.fromkeys(columns) if column is not None]
    charts = []
    for column in shown[: MAX_CHARTS - len(splits)]:
        others = tuple(place for place, tested in enumerate(columns) if tested != column)
        parts = degrees[[antecedent[place] for place in others]].min(axis=0, initial=1)
        cells = np.asarray(cells_of(rules.attributes, dataset.values, column), float)
        if not (rules.fuzzy and (own := triangles_of(rules, column))):
            counts = sums(parts)
            bars = _bars(rules.attributes[column], cells[counts[0] > 0], counts[:, counts[0] > 0])
        elif len(own) == columns.count(column) == 1:
            bars = _by_word(triangles_of(scored.rules, column), min(own), cells, parts, sums)
        else:
            continue
        bars = [bar for bar in bars if bar.is_chosen or bar.n_rows >= 1]
        charts.append(RateChart(rules.attributes[column].name, bars, others))
    return [chart for chart in charts + splits if len(chart.bars) > 1]


def _by_word(
    labels: dict[tuple[float, ...], str],
    own: tuple[float, ...],
    cells: np.ndarray,
    parts: np.ndarray,
    sums: Callable[[np.ndarray], np.ndarray],
) -> list[Bar]:
    """Give a bar for each fuzzy label: the rule's figures, with that label in place of its own."""
    bars = []
    for triangle, label in labels.items():
        degrees = np.where(cells == triangle[1], 1, np.interp(cells, triangle, (0, 1, 0), 0, 0))
        bar = _summed(label, sums(np.minimum(parts, np.nan_to_num(degrees))))
        bars.append(bar._replace(is_chosen=triangle == own))
    return [bar for bar in bars if bar.weight]


def _split(dataset: Dataset, name: str, sums: np.ndarray) -> RateChart:
    """Set the rule's rows against the others in a column's commonest labels, or in its quarters."""
    attribute, cells = dataset.attributes[dataset.position(name)], dataset.cells(name)
    filled = cells[(sums[0] > 0) & ~np.isnan(cells)]
    values, sizes = np.unique(filled, return_counts=True)
    if attribute.kind == "nominal" and not attribute.ordered:
        lows = highs = np.sort(values[np.argsort(-sizes, kind="stable")[:_SPLITS]])
    else:
        before = np.cumsum(sizes) - sizes
        parts = (
            np.arange(len(values)) if len(values) <= _SPLITS else before * _SPLITS // len(filled)
        )
        lows, highs = (
            values[np.diff(parts, prepend=-1) > 0],
            values[np.diff(parts, append=_SPLITS) > 0],
        )
    labels = _ranges_in_words(attribute, np.column_stack([lows, highs]).ravel())
    bars = [
        bar
        for label, low, high in zip(labels, lows, highs, strict=True)
        for bar in _in_and_out(sums[:, (low <= cells) & (cells <= high)], label)
    ]
    return RateChart(name, bars, is_split=True)


def _only_column(rules: RuleSet, item: int) -> int | None:
    """Give the column that an item tests, or None for an OR over several."""
    first, *others = set(rules.conditions.column[rules.conditions_in(item)].tolist())
    return None if others else first


def _in_and_out(sums: np.ndarray, label: str) -> list[Bar]:
    parts = {f"{label}: these rows": sums[3] > 0, f"{label}: the others": sums[3] == 0}
    return [bar for name, rows in parts.items() if (bar := _summed(name, sums[:, rows])).n_rows]


def _bars(attribute: Attribute, cells: np.ndarray, sums: np.ndarray) -> list[Bar]:
    """Give the bars of one column, from its cells and the four numbers of each row."""
    is_absent = np.isnan(cells)
    values, levels = np.unique(cells[~is_absent], return_inverse=True)
    counts = np.array([np.bincount(levels, own[~is_absent], len(values)) for own in sums])
    if attribute.kind == "nominal" and (not attribute.ordered or len(values) <= MAX_BARS):
        bars = _by_label(attribute, values, counts)
    else:
        bars = _by_range(attribute, values, counts)
    if is_absent.any():
        label = "absent" if is_item(attribute) else "blank"
        bars.append(_summed(label, sums[:, is_absent]))
    return bars


def _by_label(attribute: Attribute, codes: np.ndarray, counts: np.ndarray) -> list[Bar]:
    """Give a bar for each label: in their own order if they have one, or else by falling rate."""
    bars = [_summed(attribute.show(code), counts[:, [level]]) for level, code in enumerate(codes)]
    if attribute.ordered or isinstance(attribute, Derived):
        return bars
    named, pooled = _pool_rarest(bars) if len(bars) > MAX_BARS else (bars, [])
    return sorted(named, key=lambda bar: -bar.level) + pooled


def _pool_rarest(bars: list[Bar]) -> tuple[list[Bar], list[Bar]]:
    """Give the bars that keep their label, and those that pool the rest: `MAX_BARS` in all.

    The rule's labels and the others are pooled apart. Whichever are fewer get up to half the room.
    """
    inside, outside = [b for b in bars if b.is_chosen], [b for b in bars if not b.is_chosen]
    few, many = sorted((inside, outside), key=len)
    room_for_few = min(len(few), MAX_BARS // 2)
    named, pooled = [], []
    for group, room in ((few, room_for_few), (many, MAX_BARS - room_for_few)):
        group.sort(key=lambda bar: -bar.n_rows)
        n_named = room if len(group) == room else room - 1
        named += group[:n_named]
        if rest := group[n_named:]:
            pooled.append(_pooled(f"{len(rest):,} others", rest))
    return named, pooled


def _pooled(label: str, bars: Sequence[Bar]) -> Bar:
    return _summed(label, np.array([bar[1:] for bar in bars]).T)


def _by_range(attribute: Attribute, values: np.ndarray, counts: np.ndarray) -> list[Bar]:
    """Give bars for ranges of about equally many rows, or for each of a few values.

    A range also ends wherever the rule's does, so that even a sliver gets a bar of its own.
    """
    if not len(values):
        return []
    is_chosen, n_rows = counts[3] > 0, counts[0].sum()
    runs = np.split(np.arange(len(values)), np.flatnonzero(np.diff(is_chosen)) + 1)
    if len(runs) > MAX_BARS:
        return [
            _summed("the rule's ranges", counts[:, is_chosen]),
            _summed("the rest", counts[:, ~is_chosen]),
        ]
    ranges: list[np.ndarray] = []
    for run in runs:
        before = np.cumsum(counts[0, run]) - counts[0, run]
        total = counts[0, run].sum()
        n_parts = max(1, round(min(_RANGES, MAX_BARS + 1 - len(runs)) * total / n_rows))
        parts = run if len(values) <= _FEW_VALUES else before * n_parts // total
        ranges += np.split(run, np.flatnonzero(np.diff(parts)) + 1)
    labels = _ranges_in_words(attribute, values[[own[end] for own in ranges for end in (0, -1)]])
    return [_summed(label, counts[:, own]) for label, own in zip(labels, ranges, strict=True)]


def _summed(label: str, counts: np.ndarray) -> Bar:
    n_rows, weight, total, n_chosen = counts.sum(axis=1).tolist()
    return Bar(label, n_rows, weight, total, n_chosen > 0)


def _ranges_in_words(attribute: Attribute, ends: np.ndarray) -> list[str]:
    texts = _shown(attribute, ends)
    pairs = zip(texts[::2], texts[1::2], strict=True)
    return [first if first == last else f"{first} to {last}" for first, last in pairs]


def _shown(attribute: Attribute, ends: np.ndarray) -> list[str]:
    """Write the ends of the ranges with as few digits as tell them apart."""
    texts = list(map(attribute.show, ends))
    if attribute.kind == "datetime":
        days = [text[:10] for text in texts]
        if len(set(days)) > len(set(texts)) / 2:
            return days
        return [text[5:16].replace("T", " ") for text in texts]  # from the month to the minute
    if attribute.kind in ("integer", "real"):
        for digits in range(3, 16):
            short = [_rounded(end, digits) for end in ends.tolist()]
            if len(set(short)) == len(set(texts)):
                return short
    return texts


def _rounded(value: float, digits: int) -> str:
    if 10**digits - 1 < abs(value) < 1e15:
        return f"{value:{',' * (abs(value) >= 10_000)}.0f}"
    return f"{value + 0:.{digits}g}"
