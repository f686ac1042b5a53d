"""The genetic search for the best intervals of one template."""

from typing import Any, NamedTuple

import numpy as np

from qarmine.algorithms.budget import Budget, goes_on, has_budget, may_evaluate
from qarmine.compiling.references import by_reference
from qarmine.core.chromosome import Chromosome, rows_key
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, Gene, copy_genes, count_rows, new_genes
from qarmine.core.index import Index
from qarmine.core.lists import sort_by
from qarmine.core.rng import Rng, below, coin, random, two_below
from qarmine.evolution.columns import count_known, extremes
from qarmine.evolution.workspace import Workspace, count_rule
from qarmine.miners.quantminer.templates import Template

_MUTATION_RANGE = 0.05  # of a column's values, from a bound's farthest move out to its farthest in
_OUTWARDS, _INWARDS = 0.4, 0.6  # the shares of that range on each side
_BEST = np.dtype([("fitness", "f8"), ("x", "i8"), ("xy", "i8")])


@by_reference
class Fitting(NamedTuple):
    """The search for one template's intervals.

    A member holds each interval as a span: its first and last place in the column's sorted values.
    """

    rule: Chromosome  # the one being evaluated
    numeric: np.ndarray  # int64, (intervals,): which of its genes are intervals
    best_genes: np.ndarray  # GENE: those of the fittest rule so far
    best: Any  # a record of _BEST: that rule's figures
    spans: np.ndarray  # int64, (members, intervals, 2)
    fitness: np.ndarray  # float64, (members,)
    ranking: np.ndarray  # int64, (members,): from worst to best


def fit(
    budget: Budget, work: Workspace, template: Template, population_size: int, n_generations: int
) -> tuple[np.ndarray, int, int]:
    """Search for a template's best intervals, and give that rule's genes, x and xy.

    A template of labels alone is simply counted.
    """
    columns, levels = zip(*template.antecedent, *template.consequent, strict=True)
    numeric = [i for i, level in enumerate(levels) if level is None]
    size, n_left = (population_size, n_generations) if numeric else (1, 0)
    genes, best_genes = new_genes(2, np.array(columns))
    consequent_first = np.arange(len(columns) - 1, -1, -1).astype(np.uint32)
    fitting = Fitting(
        rule=Chromosome(genes, consequent_first, len(template.consequent)),
        numeric=np.array(numeric, np.int64),
        best_genes=best_genes,
        best=np.array([(-np.inf, 0, 0)], _BEST)[0],
        spans=np.empty((size, len(numeric), 2), np.int64),
        fitness=np.empty(size),
        ranking=np.arange(size),
    )
    _populate(work, fitting, np.array([level or 0 for level in levels]))
    for _ in budget.turns():
        n_left = _evolve(work, fitting, n_left)
        if n_left == 0:
            break
    _, x, xy = fitting.best.item()
    return best_genes, x, xy


@kernel
def _populate(work: Workspace, fitting: Fitting, levels: np.ndarray) -> None:
    """Set the labels, and draw spans that shrink from the whole column to the minimum support."""
    for i, gene in enumerate(fitting.rule.genes):
        gene.role = ANTECEDENT if i < len(levels) - fitting.rule.n_consequents else CONSEQUENT
        _set_levels(work.index, gene, levels[i], levels[i])
    size = len(fitting.fitness)
    for member in range(size):
        for i in range(len(fitting.numeric)):
            n_values = _n_values(work, fitting, i)
            n_fewest = int(work.settings.min_support * n_values)
            n_left_out = member * (n_values - n_fewest) // (size - 1)
            first = below(work.rng, n_left_out)
            last = first + n_values - n_left_out - 1
            _set_span(fitting.spans[member, i], first, last, n_values)
        _evaluate(work, fitting, member)
        if not may_evaluate(work.meter):
            break


@kernel
def _evolve(work: Workspace, fitting: Fitting, n_left: int) -> int:
    """Run some of the `n_left` generations, and return how many are still left.

    In each, children overwrite the worst members; then any member may mutate, the best included.
    """
    ranking, scratch = fitting.ranking, np.empty((3, len(fitting.ranking)))
    while n_left and has_budget(work.meter) and goes_on(work.meter):
        sort_by(ranking, fitting.fitness, scratch)
        for place, member in enumerate(ranking):
            if not may_evaluate(work.meter):
                break
            is_child = place < work.settings.n_children
            if is_child:
                _cross(work, fitting, member)
            is_mutant = random(work.rng) < work.settings.mutation_probability
            if is_mutant:
                _mutate(work, fitting, member)
            if is_child or is_mutant:
                _evaluate(work, fitting, member)
        n_left -= 1
    return n_left


@inline
def _draw_parent(rng: Rng, ranking: np.ndarray) -> int:
    """Draw a member with a chance in proportion to its rank, from 1 for the worst.

    It takes the larger of two different numbers from 0 to n: exactly r such pairs give r.
    """
    first, second = two_below(rng, len(ranking) + 1)
    return ranking[max(first, second) - 1]


@inline
def _cross(work: Workspace, fitting: Fitting, child: int) -> None:
    """Take each interval from one parent or, three times as often, a bound from each."""
    rng, spans = work.rng, fitting.spans
    mother, father = _draw_parent(rng, fitting.ranking), _draw_parent(rng, fitting.ranking)
    for i in range(spans.shape[1]):
        eighth = below(rng, 8)
        gives_first = mother if eighth % 2 else father
        gives_last = gives_first if eighth < 2 else mother + father - gives_first
        first, last = spans[gives_first, i, 0], spans[gives_last, i, 1]
        spans[child, i, 0], spans[child, i, 1] = min(first, last), max(first, last)


@inline
def _mutate(work: Workspace, fitting: Fitting, member: int) -> None:
    """Move both bounds of about half the intervals, more often inwards."""
    for i in range(len(fitting.numeric)):
        if coin(work.rng):
            span, n_values = fitting.spans[member, i], _n_values(work, fitting, i)
            first = span[0] + int(_MUTATION_RANGE * n_values * (random(work.rng) - _OUTWARDS))
            last = span[1] + int(_MUTATION_RANGE * n_values * (random(work.rng) - _INWARDS))
            _set_span(span, first, last, n_values)


@inline
def _n_values(work: Workspace, fitting: Fitting, interval: int) -> int:
    return count_known(work.index, fitting.rule.genes[fitting.numeric[interval]].column)


@inline
def _set_span(span: np.ndarray, first: int, last: int, n_values: int) -> None:
    """Store two places in order, and within a column of `n_values`."""
    span[0] = max(0, min(first, last, n_values - 1))
    span[1] = min(max(first, last, 0), n_values - 1)


@inline
def _set_levels(index: Index, gene: Gene, lowest: int, highest: int) -> None:
    gene.first, gene.stop, gene.located = lowest, highest + 1, True
    gene.low, gene.high = index.levels[lowest], index.levels[highest]


@inline
def _evaluate(work: Workspace, fitting: Fitting, member: int) -> None:
    """Set a member's fitness, and keep its rule if none so far was fitter."""
    index, genes, n_rows = work.index, fitting.rule.genes, work.n_rows
    discount = 1.0
    for i in range(len(fitting.numeric)):
        gene = genes[fitting.numeric[i]]
        column = gene.column
        order, levels = index.order[column], index.row_levels[column]
        span = fitting.spans[member, i]
        _set_levels(index, gene, levels[order[span[0]]], levels[order[span[1]]])
        lowest, highest = extremes(index, column)
        width = (gene.high - gene.low) / (highest - lowest)
        share = count_rows(index, gene) / count_known(index, column)
        discount *= (1 - width) * (1 - share)

    counts = count_rule(work, fitting.rule, rows_key(index, fitting.rule))
    xy = counts.xy
    gain = xy - work.settings.min_confidence * counts.x
    fitness = gain * discount if gain > 0 else gain
    if xy / n_rows < work.settings.min_support:
        fitness -= n_rows + xy - work.settings.min_support * n_rows
    fitting.fitness[member] = fitness
    work.meter[0].spent += 1
    if fitness >= fitting.best.fitness:
        fitting.best.fitness, fitting.best.x, fitting.best.xy = fitness, counts.x, xy
        copy_genes(fitting.best_genes, genes)
