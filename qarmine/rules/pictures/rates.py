"""What a rule's picture shows: the outcome's rate or mean by label, or by range of a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.parts import Derived, cells_of
from qarmine.rules.answers.design import arms_of
from qarmine.rules.answers.figures import Answers, figures_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import alone, item_rows
from qarmine.rules.ruleset import RuleSet

MAX_CHARTS = 3
MAX_BARS = 9
_FEW_VALUES = 12  # each gets a bar
_SPLITS = 4  # the values of a column at which the rule's rows are set against the others
_RANGES = 6  # a number is cut into about so many, and also at the rule's bounds


class Bar(NamedTuple):
    """Some rows, their weight, their outcome's weighted sum, and whether they are the rule's."""

    label: str
    n_rows: int
    weight: float
    total: float
    is_chosen: bool

    @property
    def level(self) -> float:
        """The outcome's rate or mean."""
        return self.total / self.weight


@dataclass(frozen=True)
class RateChart:
    """The outcome along one column, among the rows that satisfy the rule's other conditions.

    The chosen bars hold just the rule's x rows, unless `is_split` says that the column is none of
    the rule's own, and parts those rows from the others at each of its values.
    """

    title: str
    bars: list[Bar]
    is_among_others: bool = False
    is_split: bool = False


def charts_of(scored: ScoredRules, number: int) -> list[RateChart]:
    """Give a chart for each antecedent column. If there are many, the first shows them all.

    A change has one chart of its arms. A control, or a column that turns the rule round, adds one.
    """
    dataset, question, rules = scored.dataset, scored.rules.question, alone(scored.rules, number)
    rows = Answers(scored).rows_of(number)
    # For each row: 1, its weight, its weighted outcome, and whether it is the rule's.
    sums = np.array(
        [rows.weights > 0, rows.weights, rows.weights * np.nan_to_num(rows.values), rows.holds]
    )
    if question.between:
        arms = arms_of(question.between, dataset)
        parts = zip(arms.names, (arms.is_known > arms.is_second, arms.is_second), strict=True)
        bars = [bar for name, part in parts for bar in _in_and_out(sums[:, part], f"{name}: ")]
        bars.sort(key=lambda bar: not bar.is_chosen)
        return [RateChart(dataset.names[arms.column], bars, is_split=True)]

    antecedent, _ = rules.sides(0)
    holds = item_rows(rules, dataset, antecedent)[0]
    columns = [_only_column(rules, item) for item in antecedent]
    shown = [column for column in dict.fromkeys(columns) if column is not None]
    reversed_by = figures_of(scored)[number]["reversed_by"] if figures_of(scored) else ""
    splits = [
        _split(dataset, name, sums) for name in (question.control or [reversed_by])[:1] if name
    ]
    charts, room = [], MAX_CHARTS - len(splits)
    if None in columns or len(shown) > room:
        charts.append(RateChart("all conditions together", _in_and_out(sums)))
    for column in shown[: room - len(charts)]:
        is_on_column = np.array([tested == column for tested in columns])
        among = np.flatnonzero((rows.weights > 0) & holds[~is_on_column].all(axis=0))
        cells = np.asarray(cells_of(rules.attributes, dataset.values, column), float)[among]
        bars = _bars(rules.attributes[column], cells, sums[:, among])
        charts.append(RateChart(rules.attributes[column].name, bars, not is_on_column.all()))
    return charts + splits


def _split(dataset: Dataset, name: str, sums: np.ndarray) -> RateChart:
    """Set the rule's rows against the others in a column's commonest labels, or in its quarters."""
    attribute, cells = (
        dataset.attributes[dataset.position(name)],
        dataset.values[dataset.position(name)],
    )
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
        for bar in _in_and_out(sums[:, (low <= cells) & (cells <= high)], f"{label}: ")
    ]
    return RateChart(name, bars, is_split=True)


def _only_column(rules: RuleSet, item: int) -> int | None:
    """Give the column that an item tests, or None for an OR over several."""
    first, *others = set(rules.conditions.column[rules.conditions_in(item)].tolist())
    return None if others else first


def _in_and_out(sums: np.ndarray, opening: str = "") -> list[Bar]:
    labels = ("these", "others") if opening else ("the rule's rows", "other rows")
    parts = zip(labels, (sums[3] > 0, sums[3] == 0), strict=True)
    return [bar for label, rows in parts if (bar := _summed(opening + label, sums[:, rows])).n_rows]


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
    return Bar(label, int(n_rows), weight, total, n_chosen > 0)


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
    if attribute.kind == "real":
        for digits in range(3, 16):
            short = [_rounded(end, digits) for end in ends.tolist()]
            if len(set(short)) == len(set(texts)):
                return short
    return texts


def _rounded(value: float, digits: int) -> str:
    return f"{value:.0f}" if 10**digits - 1 < abs(value) < 1e9 else f"{value + 0:.{digits}g}"
