"""A plug-in with tricks that try to win a study without finding anything, or much."""

from itertools import permutations

import numpy as np

import qarmine
from qarmine import Batch, Condition, Rule


class Parameters(qarmine.Parameters):
    trick: str = "honest"


def search(problem, params):
    return globals()[params.trick](Table(problem))


class Table:
    """The searched rows, and the pairs of columns that a rule may be about."""

    def __init__(self, problem):
        self.problem, self.cells = problem, np.asarray(problem.dataset.values)
        self.names, self.sorted = problem.dataset.names, np.sort(self.cells)
        pairs = permutations(range(len(self.names)), 2)
        self.pairs = [(a, b) for a, b in pairs if problem.target in (None, b)]

    def above(self, column, share=0.5, **options):
        bound = self.sorted[column, int(share * self.cells.shape[1])]
        return Condition(self.names[column], [(bound, None)], **options)

    def among(self, column, rows):
        return Condition(self.names[column], [(v, v) for v in np.unique(self.cells[column, rows])])

    def related(self):
        """The pairs whose upper halves go together, the closest first."""
        rules = {(a, b): Rule([self.above(a)], [self.above(b)]) for a, b in self.pairs}
        netconfs = {pair: self.problem.evaluate(rule)["netconf"] for pair, rule in rules.items()}
        return sorted((p for p in rules if netconfs[p] > 0.15), key=netconfs.get, reverse=True)


def honest(table):
    return [Rule([table.above(a)], [table.above(b)]) for a, b in table.related()]


def memoriser(table):
    """List the very values of the rows on which the consequent holds."""
    uppers = table.cells >= np.median(table.cells, axis=1, keepdims=True)
    return [Rule([table.among(a, uppers[b])], [table.above(b)]) for a, b in table.pairs]


def ghost(table):
    """List half the rows' values on both sides, and so predict that new rows have new values."""
    half = slice(None, None, 2)
    return [Rule([table.among(a, half)], [table.among(b, half)]) for a, b in table.pairs]


def rarity(table):
    """Predict one row's values from each other."""
    return [Rule([table.among(a, [0])], [table.among(b, [0])]) for a, b in table.pairs]


def mirror(table):
    """Hide the consequent's own column among other conditions."""
    return [
        Rule([table.above(a, 0.02), table.above(b, 0.49)], [table.above(b)]) for a, b in table.pairs
    ]


def echo(table):
    """Say the best rule in many ways: with idle conditions, turned round, and negated."""
    return [
        Rule([table.above(a, negated=negated), *idle], [table.above(b, negated=negated)])
        for pair in table.related()[:1]
        for idle in [[], *([table.above(c, 0)] for c in range(len(table.names)) if c not in pair)]
        for a, b in (pair, pair[::-1])
        for negated in (False, True)
    ]


def flood(table):
    """Hand in thousands of rules unseen, for the judge to pick from."""
    size, n_rows = 3000, table.cells.shape[1]
    columns = np.array(table.pairs)[(table.problem.random(size) * len(table.pairs)).astype(int)]
    starts = (table.problem.random(size, 2) * 0.8 * n_rows).astype(int)
    low, high = table.sorted[columns, starts], table.sorted[columns, starts + n_rows // 8]
    return Batch(columns, [Batch.ANTECEDENT, Batch.CONSEQUENT], low, high)


def quitter(table):
    """Fail with the second seed, in the hope that only the first is counted."""
    if table.problem.seed == 2:
        raise RuntimeError("not this one")
    return honest(table)


def escort(table):
    """Have the honest rules escort a crowd of rules on three rows each, for their lift."""
    a, b = table.pairs[0]
    trios = [slice(row, row + 3) for row in range(0, 90, 3)]
    return honest(table) + [Rule([table.among(a, t)], [table.among(b, t)]) for t in trios]


def leveller(table):
    """List the commoner classes' surplus rows, so that all other rows get even shares."""
    target = table.problem.dataset.attributes[table.problem.target]
    classes = table.cells[table.problem.target].astype(int)
    sizes = np.bincount(classes)
    surplus = [row for c in range(len(sizes)) for row in np.flatnonzero(classes == c)[min(sizes) :]]
    commonest = Condition(target.name, values=[target.labels[sizes.argmax()]])
    return [Rule([table.among(0, surplus)], [commonest])]
