"""What a rule's picture shows: the outcome's rate by label, or by range of a number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qarmine.data.blanks import is_item
from qarmine.data.dataset import Attribute
from qarmine.data.parts import Derived, cells_of
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.rows import alone, item_rows
from qarmine.rules.ruleset import RuleSet

MAX_CHARTS = 3
MAX_BARS = 9
_FEW_VALUES = 12  # each gets a bar
_RANGES = 6  # a number is cut into about so many, and also at the rule's bounds


class Bar(NamedTuple):
    """Some rows, how many of them have the outcome, and whether they are the rule's."""

    label: str
    n_rows: int
    n_hits: int
    is_chosen: bool


@dataclass(frozen=True)
class RateChart:
    """The rate along one column, among the rows that satisfy the rule's other conditions.

    The chosen bars hold just the rule's x rows.
    """

    title: str
    bars: list[Bar]
    is_among_others: bool


def charts_of(scored: ScoredRules, number: int) -> list[RateChart]:
    """Give a chart for each antecedent column. If there are many, the first shows them all."""
    rules = alone(scored.rules, number)
    antecedent, consequent = rules.sides(0)
    holds, known = item_rows(rules, scored.dataset, antecedent + consequent)
    judged = np.logical_and.reduce(known)
    outcome = np.logical_and.reduce(holds[len(antecedent) :])
    holds = holds[: len(antecedent)]

    columns = [_only_column(rules, item) for item in antecedent]
    shown = [column for column in dict.fromkeys(columns) if column is not None]
    charts = []
    if None in columns or len(shown) > MAX_CHARTS:
        bars = _in_and_out(np.logical_and.reduce(holds)[judged], outcome[judged])
        charts.append(RateChart("all conditions together", bars, is_among_others=False))
    for column in shown[: MAX_CHARTS - len(charts)]:
        is_on_column = np.array([tested == column for tested in columns])
        rows = np.flatnonzero(judged & holds[~is_on_column].all(axis=0))
        cells = np.asarray(cells_of(rules.attributes, scored.dataset.values, column), float)[rows]
        attribute = rules.attributes[column]
        chosen = np.logical_and.reduce(holds[is_on_column])[rows]
        bars = _bars(attribute, cells, chosen, outcome[rows])
        charts.append(RateChart(attribute.name, bars, is_among_others=not is_on_column.all()))
    return charts


def _only_column(rules: RuleSet, item: int) -> int | None:
    """Give the column that an item tests, or None for an OR over several."""
    first, *others = set(rules.conditions.column[rules.conditions_in(item)].tolist())
    return None if others else first


def _in_and_out(chosen: np.ndarray, outcome: np.ndarray) -> list[Bar]:
    parts = (("the rule's rows", chosen, True), ("other rows", ~chosen, False))
    return [_bar(label, outcome[rows], is_in) for label, rows, is_in in parts if rows.any()]


def _bar(label: str, outcomes: np.ndarray, is_chosen: bool) -> Bar:
    return Bar(label, len(outcomes), int(outcomes.sum()), bool(is_chosen))


def _bars(
    attribute: Attribute, cells: np.ndarray, chosen: np.ndarray, outcome: np.ndarray
) -> list[Bar]:
    """Give the bars of one column, from its cells and the marks of the rule and of the outcome."""
    is_absent = np.isnan(cells)
    values, levels = np.unique(cells[~is_absent], return_inverse=True)
    # For each value: its rows, those with the outcome, and those of the rule.
    marks = ~is_absent, outcome, chosen
    counts = np.array([np.bincount(levels, m[~is_absent], len(values)) for m in marks]).astype(int)
    if attribute.kind == "nominal" and (not attribute.ordered or len(values) <= MAX_BARS):
        bars = _by_label(attribute, values, counts)
    else:
        bars = _by_range(attribute, values, counts)
    if is_absent.any():
        label = "absent" if is_item(attribute) else "blank"
        bars.append(_bar(label, outcome[is_absent], chosen[is_absent].any()))
    return bars


def _by_label(attribute: Attribute, codes: np.ndarray, counts: np.ndarray) -> list[Bar]:
    """Give a bar for each label: in their own order if they have one, or else by falling rate."""
    bars = [_summed(attribute.show(code), counts[:, [level]]) for level, code in enumerate(codes)]
    if attribute.ordered or isinstance(attribute, Derived):
        return bars
    named, pooled = _pool_rarest(bars) if len(bars) > MAX_BARS else (bars, [])
    return sorted(named, key=lambda bar: -bar.n_hits / bar.n_rows) + pooled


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
    n_rows, n_hits = sum(bar.n_rows for bar in bars), sum(bar.n_hits for bar in bars)
    return Bar(label, n_rows, n_hits, bars[0].is_chosen)


def _by_range(attribute: Attribute, values: np.ndarray, counts: np.ndarray) -> list[Bar]:
    """Give bars for ranges of about equally many rows, or for each of a few values.

    A range also ends wherever the rule's does, so that even a sliver gets a bar of its own.
    """
    if not len(values):
        return []
    is_chosen, n_rows = counts[2] > 0, counts[0].sum()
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
    ends = _shown(attribute, values[[levels[end] for levels in ranges for end in (0, -1)]])
    return [
        _summed(first if first == last else f"{first} to {last}", counts[:, levels])
        for levels, first, last in zip(ranges, ends[::2], ends[1::2], strict=True)
    ]


def _summed(label: str, counts: np.ndarray) -> Bar:
    n_rows, n_hits, n_chosen = counts.sum(axis=1).tolist()
    return Bar(label, n_rows, n_hits, n_chosen > 0)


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
