"""Rules as SQL queries, which select each rule's xy rows from the table as the user has it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.readers.databases import identifier, subquery
from qarmine.data.source_columns import Written, written_columns
from qarmine.errors import InputError
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.lines import lines, rule_numbers
from qarmine.rules.formats.sql.columns import SqlColumn
from qarmine.rules.formats.sql.literals import is_among
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import AnyOf, Bound, Condition, conditions_of
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.reading import whole_of
from qarmine.rules.syntax.where import as_printed, conditions_in


def write(scored: ScoredRules, dialect: str | None = None) -> Iterator[bytes]:
    rules = scored.rules
    used = {rules.item_objects[item] for item in np.unique(rules.items).tolist()}
    select, tests = query_parts(scored.dataset, used, dialect)
    sides = RuleTexts(rules, lambda item: tests.get(item, ""), " AND ", "  -- antecedent\n  AND ")
    texts = RuleTexts(rules)
    for part in scored.parts():
        comment = "-- ", rule_numbers(part), ". ", texts.of(part), "\n"
        yield lines(*comment, select, sides.of(part), ";  -- consequent\n\n")


def query_parts(
    dataset: Dataset, items: set[Condition | AnyOf], dialect: str | None = None
) -> tuple[str, dict[Condition | AnyOf, str]]:
    """Give a query up to its first condition, and a test for each item.

    They are for the database that the table came from, or else for SQLite.
    """
    dialect, whole = dialect or dataset.reading.database or "sqlite", whole_of(dataset)
    scope = as_printed(conditions_in(dataset.reading.where, Binder(whole)), whole)
    try:
        where = _writer(_written(whole, {*scope, *items}), dialect)
        opening = "".join(f"{where(item)}  -- where\n  AND " for item in scope)
        tests = {item: where(item) for item in items}
    except InputError as error:
        raise error.at(whole.name) from None
    return f"SELECT * FROM {_table(dataset, dialect)} AS t\nWHERE {opening}", tests


def _table(dataset: Dataset, dialect: str) -> str:
    """Name the table. But for SQLite's, a database's table may have a schema before a point."""
    query, table = dataset.reading.query, dataset.reading.table
    if query:
        return subquery(query)
    parts = table.split(".") if table and dialect != "sqlite" else [table or dataset.name]
    return ".".join(map(identifier, parts))


def _writer(written: list[Written], dialect: str) -> Callable[[Condition | AnyOf], str]:
    if dialect == "sqlite":
        return partial(_where_judged, {own.attribute.name: SqlColumn(*own) for own in written})
    from qarmine.rules.formats.sql.strict import StrictColumn, in_dialect  # slow to import

    columns = {own.attribute.name: StrictColumn(*own) for own in written}
    return lambda item: in_dialect(_where_judged(columns, item), dialect)


def _written(dataset: Dataset, items: set[Condition | AnyOf]) -> list[Written]:
    if dataset.is_baskets or dataset.reading.count:
        unit = "basket" if dataset.is_baskets else "of the rows that --count stands for"
        problem = f"a query selects lines, and this table has no line for each {unit}"
        raise InputError(problem, remedy="mark its lines with `qarmine apply`")
    names = sorted({condition.attribute for condition in conditions_of(list(items))})
    return written_columns(dataset, names)


def _where_judged(columns: Mapping[str, SqlColumn], item: Condition | AnyOf) -> str:
    """Write an item, limited to the rows that it is judged on.

    Otherwise an OR would select a row where one branch is true and another's column is blank.
    """
    inside = conditions_of([item]) if isinstance(item, AnyOf) else ()
    needed = dict.fromkeys(c.attribute for c in inside if c.needs_value)
    return " AND ".join([_item(columns, item), *(columns[name].is_filled for name in needed)])


def _item(columns: Mapping[str, SqlColumn], item: Condition | AnyOf) -> str:
    """Only single conditions are negated, so that NULL acts as a blank cell does."""
    if isinstance(item, AnyOf):
        branches = (" AND ".join(_item(columns, part) for part in side) for side in item.branches)
        return f"({' OR '.join(branches)})"
    column = columns[item.attribute]
    if item.missing:
        return column.is_filled if item.negated else column.is_blank
    tests = list(_tests(column, item)) or [f"{column.cell} <> {column.cell}"]  # NULL on a blank
    test = " OR ".join(tests)
    if item.negated and item.flag:
        return f"({column.is_blank} OR NOT ({test}))"
    if item.negated:
        return column.if_filled(f"NOT ({test})")
    test = f"({test})" if len(tests) > 1 else test
    return column.if_filled(test) if item.intervals or item.has else test


def _tests(column: SqlColumn, condition: Condition) -> Iterator[str]:
    """Yield a test for each interval, or one for the labels."""
    if condition.has is not None:
        yield column.has_option(condition.has)
    elif condition.values and not condition.part:
        yield column.has_label(condition.values)
    elif condition.values or condition.intervals:
        value = column.part(condition.part) if condition.part else column.value
        if condition.values:
            yield is_among(value, list(condition.values))
        for low, high in condition.intervals:
            attribute = column.attribute
            yield _within(
                column, value, _as_stored(low, attribute, -1), _as_stored(high, attribute, 1)
            )


def _as_stored(bound: Bound, attribute: Attribute, outwards: int) -> Bound:
    """Adjust a bound on a float32 or float16 column to the values that the database holds.

    A float32 counts as the 0.3 that it prints as, but the table holds 0.30000001192.
    `outwards` is -1 for a low bound and 1 for a high one.
    """
    if not attribute.dtype.startswith("float") or bound is None or isinstance(bound, str):
        return bound
    with np.errstate(over="ignore"):
        nearest = np.dtype(attribute.dtype).type(bound)
    is_counted = outwards * float(str(nearest)) <= outwards * bound
    if is_counted == (outwards * float(nearest) <= outwards * bound):
        return bound
    step = abs(float(np.spacing(nearest))) / 4 * (outwards if is_counted else -outwards)
    return float(f"{float(nearest) + step:.10g}")


def _within(column: SqlColumn, value: str, low: Bound, high: Bound) -> str:
    if low is None:
        return f"{value} = {value}" if high is None else f"{value} <= {column.bound(high)}"
    if high is None:
        return f"{value} >= {column.bound(low)}"
    if low == high:
        return f"{value} = {column.bound(low)}"
    return f"{value} BETWEEN {column.bound(low)} AND {column.bound(high)}"
