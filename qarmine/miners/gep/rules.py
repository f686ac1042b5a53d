"""From the genomes of `encoding` to rules that read well and select the same rows."""

from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.evolution.items import Items
from qarmine.miners.gep.encoding import AND, FIRST_ITEM, NOT, OR, Reader
from qarmine.rules.ruleset import Branches, Conditions, RuleSet, starts_of


class Check(NamedTuple):
    """A condition: a column's value is in one of these items, or in none of them."""

    column: int
    negated: bool
    items: tuple[int, ...]


class Join(NamedTuple):
    """An AND or an OR of two or more parts, none of which is of its own kind."""

    function: int
    parts: tuple["Check | Join", ...]


Expression = Check | Join


def as_rules(
    dataset: Dataset, items: Items, reader: Reader, genomes: np.ndarray, consequents: np.ndarray
) -> RuleSet:
    """Write each genome as an antecedent."""
    checks, table = _checks(items, reader), _ConditionNumbers()
    sides: list[tuple[int, ...]] = []
    for genome, consequent in zip(genomes.tolist(), consequents.tolist(), strict=True):
        sides += table.side(_parse(genome, checks)), table.side(checks[False][consequent])
    return table.rules(dataset, items, sides)


def _checks(items: Items, reader: Reader) -> tuple[list[Check], list[Check]]:
    """List the items and their negations. In a column of two, one's negation is the other."""
    columns, counts = items.conditions.column.tolist(), items.counts.tolist()
    n_opposed = np.bitwise_count(reader.bitmaps[len(counts) : 2 * len(counts)]).sum(1).tolist()
    plain = [Check(column, False, (item,)) for item, column in enumerate(columns)]
    negated = [Check(column, True, (item,)) for item, column in enumerate(columns)]
    for item in range(1, len(columns)):
        if columns[item - 1] == columns[item] and n_opposed[item] == counts[item - 1]:
            negated[item - 1], negated[item] = plain[item], plain[item - 1]
    return plain, negated


def _parse(genome: list[int], checks: tuple[list[Check], list[Check]]) -> Expression:
    """Read a genome, moving each NOT down to the items by De Morgan's laws."""
    children: list[int] = []  # of each position: where its arguments begin
    negated = [False]  # grows as functions are read, so the loop ends with the expressed symbols
    for symbol, is_negated in zip(genome, negated, strict=False):
        children.append(len(negated))
        if symbol < FIRST_ITEM:
            negated += [not is_negated] if symbol == NOT else [is_negated] * 2

    def operands(at: int, parent: int) -> list[Expression]:
        """List what a position gives the function above it: several parts if it is of that kind."""
        symbol, child = genome[at], children[at]
        if symbol >= FIRST_ITEM:
            return [checks[negated[at]][symbol - FIRST_ITEM]]
        if symbol == NOT:
            return operands(child, parent)
        function = _dual(symbol) if negated[at] else symbol
        parts = operands(child, function) + operands(child + 1, function)
        return parts if function == parent else [_join(function, parts)]

    return operands(0, NOT)[0]


def _dual(function: int) -> int:
    return OR if function == AND else AND


def _parts(function: int, expression: Expression) -> tuple[Expression, ...]:
    """List the parts that a function joins in an expression, which may be just the whole."""
    if isinstance(expression, Join) and expression.function == function:
        return expression.parts
    return (expression,)


def _join(function: int, operands: list[Expression]) -> Expression:
    """Join expressions, conditions first and in order of column, merging and factoring them."""
    checks: dict[int | Check, Check] = {}
    joins: list[Expression] = []
    for operand in operands:
        for part in _parts(function, operand):
            if isinstance(part, Join):
                joins.append(part)
            elif part.negated == (function == OR):  # such checks of one column cannot be merged
                checks[part] = part
            elif held := checks.get(part.column):  # `x = a or x = b`, or its opposite
                checks[part.column] = part._replace(items=tuple(sorted({*held.items, *part.items})))
            else:
                checks[part.column] = part
    if len(joins) > 1 and (factored := _factor(function, joins)):
        return _join(function, [*checks.values(), *factored])
    parts = (*sorted(checks.values()), *joins)
    return Join(function, parts) if len(parts) > 1 else parts[0]


def _factor(function: int, joins: list[Expression]) -> list[Expression]:
    """Turn (a and b) or (a and c) into a and (b or c), or its dual. Empty if none is shared."""
    inner = _dual(function)
    groups = [_parts(inner, join) for join in joins]
    parts = list(chain(*groups))
    common = max(parts, key=parts.count)
    rests = [[part for part in group if part != common] for group in groups if common in group]
    if len(rests) < 2:
        return []
    either = _join(function, [_join(inner, rest) for rest in rests])
    others = [join for join, group in zip(joins, groups, strict=True) if common not in group]
    return [_join(inner, [common, either]), *others]


class _ConditionNumbers:
    """Numbers the distinct checks and ORs as a `RuleSet` wants them: the checks first.

    Until all the checks are known, the ORs are numbered from -1 downwards.
    """

    def __init__(self) -> None:
        self._checks: dict[Check, int] = {}
        self._any_of: dict[Branches, int] = {}

    def side(self, expression: Expression) -> tuple[int, ...]:
        return tuple(map(self._number, _parts(AND, expression)))

    def _number(self, part: Expression) -> int:
        if isinstance(part, Check):
            return self._checks.setdefault(part, len(self._checks))
        branches = tuple(map(self.side, part.parts))
        return self._any_of.setdefault(branches, -1 - len(self._any_of))

    def rules(self, dataset: Dataset, items: Items, sides: list[tuple[int, ...]]) -> RuleSet:
        numbers = [  # a negative number counts from the end
            *range(len(self._checks)),
            *reversed(range(len(self._checks), len(self._checks) + len(self._any_of))),
        ]
        return RuleSet(
            dataset.attributes,
            _conditions(dataset, items, list(self._checks)),
            np.array([numbers[part] for side in sides for part in side], np.int32),
            starts_of([len(side) for side in sides]),
            tuple(
                tuple(tuple(numbers[part] for part in branch) for branch in branches)
                for branches in self._any_of
            ),
        )


def _conditions(dataset: Dataset, items: Items, checks: list[Check]) -> Conditions:
    """Write each check's items as intervals, joining those with no value between them."""
    column, _, _, low, high = items.conditions

    @cache
    def touches_next(item: int) -> bool:
        cells = dataset.values[column[item]]
        is_nominal = dataset.attributes[column[item]].kind == "nominal"
        return not (is_nominal or ((cells > high[item]) & (cells < low[item + 1])).any())

    firsts, lasts, n_intervals = [], [], []
    for _, _, own in checks:
        joined = [item for item in own if item + 1 in own and touches_next(item)]
        firsts += [item for item in own if item - 1 not in joined]
        lasts += [item for item in own if item not in joined]
        n_intervals.append(len(own) - len(joined))
    columns, negated = [check.column for check in checks], [check.negated for check in checks]
    return Conditions.of(columns, low[firsts], high[lasts], negated, n_intervals)
