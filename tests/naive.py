"""Slow, obvious twins of the referee, written from the definitions, and tables to try them on."""

import math
from datetime import datetime, timedelta
from fractions import Fraction

import numpy as np

from qarmine.data.dataset import PRESENT, Attribute, Dataset
from qarmine.rules.rule import AnyOf, conditions_of


def table(**columns):
    """Make a dataset from lists: of text, whole numbers or floats, with None for a missing cell."""
    attributes, values = [], []
    for name, cells in columns.items():
        known = [cell for cell in cells if cell is not None]
        if known and isinstance(known[0], str):
            labels = sorted(set(known))
            attributes.append(Attribute(name, "nominal", 0, len(labels) - 1, tuple(labels)))
            cells = [None if cell is None else labels.index(cell) for cell in cells]
        else:
            kind = "integer" if all(isinstance(cell, int) for cell in known) else "real"
            attributes.append(Attribute(name, kind, min(known, default=0), max(known, default=0)))
        values.append([math.nan if cell is None else cell for cell in cells])
    return Dataset("table", tuple(attributes), np.array(values, float))


def awkward_tables():
    """Tables with related columns and with everything that trips miners up."""
    rng = np.random.default_rng(0)
    n = 150
    base = rng.normal(size=n)

    def related():
        return base + rng.normal(scale=0.4, size=n)

    def with_gaps(cells):
        return [None if rng.random() < 0.15 else cell for cell in cells]

    label = [["low", "middle", "high"][i] for i in np.digitize(base, [-0.5, 0.5])]
    whole = [round(2 * value) for value in related()]
    tables = {
        "plain": table(a=related().tolist(), b=related().tolist(), c=whole, d=label),
        "missing": table(
            a=with_gaps(related().tolist()), b=with_gaps(whole), c=with_gaps(label), d=[None] * n
        ),
        "ties": table(
            a=[int(value > 0) for value in related()],
            k=[7.5] * n,
            b=np.round(related()).tolist(),
            one=["only"] * n,
            c=label,
        ),
        "extremes": table(
            tiny=(1e-9 * related()).tolist(),
            huge=(1e15 + np.round(8 * related()) / 8).tolist(),
            far=[10**15 + value for value in whole],
        ),
        "three rows": table(x=[1.0, 2.0, 3.0], y=[1.0, 2.0, 4.0]),
    }
    tables["flags"] = table(
        a=with_gaps(related().tolist()),
        b=with_gaps(whole),
        c=with_gaps(label),
        d=label,
        tick=["x" if value > 0.3 else None for value in related()],
        mark=[1 if value < 0 else None for value in related()],
    )
    return tables


def _cells(item, dataset):
    """The cells that a condition tests, as numbers, labels or moments, and None for a blank."""
    column = dataset.position(item.attribute)
    attribute = dataset.attributes[column]

    def cell(value):
        if attribute.kind == "nominal":
            return attribute.labels[int(value)]
        if attribute.kind in ("real", "integer"):
            return value
        at = datetime(1970, 1, 1) + timedelta(seconds=value * (attribute.kind != "date" or 86400))
        weekday = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][at.weekday()]
        return {None: at, "hour": at.hour, "weekday": weekday, "month": at.month}[item.part]

    return [None if math.isnan(v) else cell(v) for v in dataset.values[column].tolist()]


def _bound(bound):
    if not isinstance(bound, str):
        return bound
    return datetime.fromisoformat(f"1970-01-01T{bound}" if bound[2] == ":" else bound)


def _is_flag(item, dataset):
    if item.flag is not None:
        return item.flag
    column = dataset.position(item.attribute)
    distinct = {value for value in dataset.values[column].tolist() if not math.isnan(value)}
    return len(distinct) == 1 or dataset.attributes[column].labels == (PRESENT,)


def rows_of(item, dataset):
    """The set of rows where a condition or an OR holds."""
    if isinstance(item, AnyOf):
        return set().union(*(rows_of_side(branch, dataset) for branch in item.branches))
    if item.triangle:
        return set(degrees(item, dataset))
    intervals = [(_bound(low), _bound(high)) for low, high in item.intervals]
    is_flag, rows = _is_flag(item, dataset), set()
    for row, cell in enumerate(_cells(item, dataset)):
        if item.missing:
            inside = cell is None
        elif cell is None and not is_flag:
            continue
        else:
            inside = cell is not None and (
                cell in item.values
                or any(
                    (low is None or low <= cell) and (high is None or cell <= high)
                    for low, high in intervals
                )
            )
        if inside != item.negated:
            rows.add(row)
    return rows


def rows_of_side(side, dataset):
    return set.intersection(*(rows_of(item, dataset) for item in side))


def filled_rows(side, dataset):
    """The rows in which a side can be judged."""
    needed = [c for c in conditions_of(side) if not c.missing and not _is_flag(c, dataset)]
    blank = {row for c in needed for row, cell in enumerate(_cells(c, dataset)) if cell is None}
    return set(range(dataset.n_rows)) - blank


def degrees(item, dataset):
    """The rows in which a condition or an OR has some degree, and that degree."""
    if isinstance(item, AnyOf):
        branches = [degrees_of_side(branch, dataset) for branch in item.branches]
        return {row: max(own.get(row, 0) for own in branches) for row in set().union(*branches)}
    if not item.triangle:
        return dict.fromkeys(rows_of(item, dataset), 1)
    (left, peak, right), found = item.triangle, {}
    for row, cell in enumerate(_cells(item, dataset)):
        if cell == peak:
            found[row] = 1
        elif cell is not None and left < cell < peak:
            found[row] = (cell - left) / (peak - left)
        elif cell is not None and peak < cell < right:
            found[row] = (right - cell) / (right - peak)
    return found


def degrees_of_side(side, dataset):
    each = [degrees(item, dataset) for item in side]
    return {row: min(own[row] for own in each) for row in set.intersection(*map(set, each))}


def judged(items, dataset):
    """The set of rows with a value wherever these items test one."""
    rows = set(range(dataset.n_rows))
    for item in items:
        if isinstance(item, AnyOf):
            rows &= judged([part for branch in item.branches for part in branch], dataset)
        elif not item.missing and not _is_flag(item, dataset):
            rows -= {row for row, cell in enumerate(_cells(item, dataset)) if cell is None}
    return rows


def sides(rule, dataset):
    """The rows that a rule is judged on and, of those, the rows of each side."""
    rows = judged([*rule.antecedent, *rule.consequent], dataset)
    x, y = rows_of_side(rule.antecedent, dataset), rows_of_side(rule.consequent, dataset)
    return rows, x & rows, y & rows


def counts(rule, dataset):
    """x, y and xy."""
    rows = judged([*rule.antecedent, *rule.consequent], dataset)
    lists = rule.antecedent, rule.consequent, [*rule.antecedent, *rule.consequent]
    return [
        sum(d for row, d in degrees_of_side(own, dataset).items() if row in rows) for own in lists
    ]


def cover(rule, dataset):
    _, x, y = sides(rule, dataset)
    return x & y


def identity(rule, dataset):
    """Equal for rules that are the same."""
    return frozenset(
        (number, getattr(item, "attribute", None), frozenset(degrees(item, dataset).items()))
        for number, side in enumerate((rule.antecedent, rule.consequent))
        for item in side
    )


def measures(n, x, y, xy):
    """The seven measures, from exact probabilities."""
    px, py, both = Fraction(x, n), Fraction(y, n), Fraction(xy, n)
    confidence = both / px if x else 0
    gain = confidence - py if x else 0
    agree, disagree = both * (1 - px - py + both), (px - both) * (py - both)
    if x == 0 or y == n:
        conviction = 1
    else:
        conviction = math.inf if confidence == 1 else (1 - py) / (1 - confidence)
    exact = {
        "support": both,
        "confidence": confidence,
        "lift": confidence / py if x and y else 1,
        "conviction": conviction,
        "certainty_factor": gain / (1 - py) if gain > 0 else gain / py if gain < 0 else 0,
        "netconf": (both - px * py) / (px * (1 - px)) if 0 < x < n else 0,
        "yules_q": (agree - disagree) / (agree + disagree) if agree + disagree else 0,
    }
    return {name: float(value) for name, value in exact.items()}
