"""GAR-plus.

Pachón Álvarez and Mata Vázquez (2012) extend [GAR](gar.md) to evolve rules instead of itemsets,
over numbers and labels alike. Each round breeds a fresh population and keeps one rule. With k of
the table's m columns in a rule, its fitness is

    ws × support + wc × confidence + wn × k / m − wa × amplitude − wr × recovery

Amplitude is the mean share of a column's range that the rule's intervals take. Recovery is the part
of its support that earlier rules have covered already, averaged over its columns. Nothing rewards
lift, so on skewed data the rules often predict what nearly every row has.

The paper could not be obtained. Martín's thesis gives the idea. The rounds, the terms of the
fitness and the operators with their rates follow an independent implementation, in the Python
package `rule-mining-algs`. Whatever the paper does for very large tables is not reproduced.

Our own choices:

- The five weights, the budget and the final filter, which no source gives.
- Without a target, the consequent's column evolves too, and a child may gain, lose or swap a
  column. Parents come from the survivors, which do not mutate. With each rule's columns fixed, as
  in that package, the search did no better than random draws on some tables.
- Below `min_support`, confidence counts in proportion, so that a rule on one row cannot win.
- A round keeps the fittest rule that it saw reach both thresholds, since a fitter rule below them
  would be dropped and the round wasted.
- Recovery counts the cells that earlier rules cover. That package divides by all the marks in a
  row, so its penalty for repeating a rule fades as other rules cover the same rows.

[Checks of the published miners](../published-miners.md) has GAR-plus against random search.
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, has_budget, may_evaluate
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
    Weight,
)
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record
from qarmine.core import measures
from qarmine.core.bitmap import new_bitmaps, nth_row
from qarmine.core.chromosome import cover_rule, rows_key
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import add_to, count_in, fill_bits
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED, Gene, set_bounds
from qarmine.core.index import Index
from qarmine.core.portable import share_of
from qarmine.core.rng import Rng, below, coin, random, two_below, uniform
from qarmine.evolution.columns import columns_with_values, extremes
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.draws import draw_row, value_or_draw
from qarmine.evolution.population import (
    Population,
    copy_rule,
    new_population,
    rule_at,
    sort_fittest_first,
)
from qarmine.evolution.workspace import (
    NO_TARGET,
    Workspace,
    as_settings,
    count_rule,
    forget_counts,
    keep_outcome,
    new_workspace,
)

# The first three are those of the implementation in `rule-mining-algs`.
_NEW_REACH_DIVISOR = 7  # a new interval extends up to range / this on either side
_MUTATION_DIVISOR = 17  # a mutation moves a bound by up to range / this
_RELABEL_ONE_IN = 4  # a mutating label is redrawn with a chance of 1 / this
_MOST_SPANNED_ROWS = 17


class Parameters(BaseParameters):
    rules: Count = Field(default=10, ge=1, le=10_000, description="Rounds, of one rule each.")
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(
        default=0.15, description="The share of the population that survives a generation."
    )
    crossover_probability: Fraction = Field(
        default=0.5, description="The chance that two children swap a gene that both have."
    )
    mutation_probability: Fraction = Field(
        default=0.4, description="The chance that each gene of a child mutates."
    )
    regroup_probability: Fraction = Field(
        default=0.3, description="The chance that a child gains, loses or swaps a column."
    )
    attribute_probability: Fraction | None = Field(
        default=None,
        description="The chance that a new rule tests each further column; none means 2 / m, "
        "at most 0.5.",
    )
    support_weight: Weight = Field(default=0.5, description="The reward for support (ws).")
    confidence_weight: Weight = Field(default=1.0, description="The reward for confidence (wc).")
    attributes_weight: Weight = Field(default=0.1, description="The reward for more columns (wn).")
    amplitude_weight: Weight = Field(default=1.0, description="The penalty on wide intervals (wa).")
    covered_weight: Weight = Field(
        default=0.5, description="The penalty on cells that earlier rules cover (wr)."
    )
    min_support: Fraction = Field(default=0.1, description="The least support of a rule kept.")
    min_confidence: Fraction = Field(
        default=0.8, description="The least confidence of a rule kept."
    )

    @model_validator(mode="after")
    def _budget_suffices(self) -> Self:
        if self.max_evaluations < (least := self.rules * self.population_size):
            raise ValueError(f"max_evaluations must be at least rules × population_size, {least}")
        return self


class EarlierRounds(NamedTuple):
    """What the rounds have found so far. Kernels read it as `work.own`."""

    columns: np.ndarray  # int64: those that are neither constant nor empty
    marked: np.ndarray  # bitmaps, (columns, words): the cells that the rules kept so far cover
    best: Population  # one slot: the round's fittest rule that reaches both thresholds


def search(task: Task, params: Parameters) -> Generations:
    size, n_columns = params.population_size, len(task.index.columns)
    n_survivors = min(share_of(size, params.selection_probability), size - 1)
    earlier = EarlierRounds(
        columns=_varying(task),
        marked=new_bitmaps(n_columns, task.dataset.n_rows),
        best=new_population(1, n_columns),
    )
    work = new_workspace(task, as_settings(params, n_survivors=n_survivors), own=earlier)
    # The extra slot takes the second child of the last crossing.
    parents, children = new_population(size + 1, n_columns), new_population(size + 1, n_columns)
    attribute_probability = params.attribute_probability
    if attribute_probability is None:
        attribute_probability = min(0.5, 2 / len(work.own.columns))
    kept = [parents.genes[:0]]

    for _ in task.budget.rounds(params.rules, size):
        _populate(work, parents, attribute_probability)
        for _ in task.budget.turns():
            is_swapped = _evolve(work, parents, children)
            if is_swapped:
                parents, children = children, parents
        if _mark_best(work):
            kept.append(work.own.best.genes.copy())
        yield lambda: as_rules(task, np.concatenate(kept, dtype=GENE))


def _varying(task: Task) -> np.ndarray:
    """List the columns that are neither constant nor empty."""
    columns = columns_with_values(task.index)
    second_levels = task.index.columns["first"][columns] + 1
    n_with_lowest_value = task.index.edges["rank"][second_levels]
    return columns[n_with_lowest_value < task.dataset.n_rows]


@kernel
def _populate(work: Workspace, population: Population, attribute_probability: float) -> None:
    """Begin a round: build each rule around a row, on a consequent and a few other columns."""
    rng, index, columns = work.rng, work.index, work.own.columns
    work.own.best.fitness[0] = -np.inf
    for slot in range(work.settings.population_size):
        genes, used = population.genes[slot], population.used[slot]
        for gene in genes:
            gene.role = UNUSED
        is_free = work.target == NO_TARGET
        consequent = columns[below(rng, len(columns))] if is_free else work.target
        used[0] = consequent
        certain = consequent  # becomes the one column that the antecedent is sure to have
        while certain == consequent:
            certain = columns[below(rng, len(columns))]
        row = draw_row(rng, index)
        length = 1
        for column in columns:
            if column == certain or (column != consequent and random(rng) < attribute_probability):
                used[length] = column
                length += 1
        for column in used[:length]:
            genes[column].role = CONSEQUENT if column == consequent else ANTECEDENT
            _centre_gene(rng, index, genes[column], row)
        keep_outcome(work, genes[consequent])
        population.members[slot].length = length
        _evaluate(work, population, slot)


@kernel
def _evolve(work: Workspace, parents: Population, children: Population) -> bool:
    """Run generations in two alternating populations. Say whether the last is in `children`."""
    is_swapped = False
    while has_budget(work.meter) and goes_on(work.meter):
        _generation(work, parents, children)
        parents, children = children, parents
        is_swapped = not is_swapped
    return is_swapped


@routine
def _generation(work: Workspace, parents: Population, children: Population) -> None:
    """Keep the fittest, and give each other place to the fitter of two children, mutated."""
    ranking = parents.order[: work.settings.population_size]
    for slot in range(len(ranking)):
        ranking[slot] = slot
    sort_fittest_first(parents, ranking)
    for slot in range(len(ranking)):
        if slot < work.settings.n_survivors:
            copy_rule(children, slot, parents, ranking[slot])
            continue
        if not may_evaluate(work.meter):
            break
        mother, father = two_below(work.rng, max(work.settings.n_survivors, 2))
        _cross(work, parents, ranking[mother], ranking[father], children, slot)
        if children.fitness[slot + 1] >= children.fitness[slot]:
            copy_rule(children, slot, children, slot + 1)
        has_new_columns = random(work.rng) < work.settings.regroup_probability
        if has_new_columns:
            _regroup(work, children, slot)
        if _mutate(work, children, slot) or has_new_columns:
            _evaluate(work, children, slot)


@kernel
def _mark_best(work: Workspace) -> bool:
    """Mark the cells that the round's rule covers, and say whether the round found a rule."""
    if work.own.best.fitness[0] == -np.inf:
        return False
    rule = rule_at(work.own.best, 0)
    _, xy = cover_rule(work.index, work.cover, rule, 0.0)
    for column in rule.used:
        add_to(work.cover, xy, work.own.marked[column])
    forget_counts(work)
    return True


# Drawing, crossing and mutating GAR-plus's rules.


@inline
def _centre_gene(rng: Rng, index: Index, gene: Gene, row: int) -> None:
    """Give a gene the row's label, or an interval of random width around its value."""
    centre = value_or_draw(rng, index, gene.column, row)
    lowest, highest = extremes(index, gene.column)
    farthest = (highest - lowest) / _NEW_REACH_DIVISOR
    reach = 0.0 if index.columns[gene.column].nominal else uniform(rng, 0, farthest)
    set_bounds(gene, max(centre - reach, lowest), min(centre + reach, highest))


@inline
def _cross(
    work: Workspace, parents: Population, mother: int, father: int, children: Population, child: int
) -> None:
    """Put two evaluated children in slots `child` and `child + 1`, on their parents' columns."""
    copy_rule(children, child, parents, mother)
    copy_rule(children, child + 1, parents, father)
    has_swapped = False
    for position in range(parents.members[mother].length):
        column = parents.used[mother, position]
        is_shared = parents.genes[father, column].role != UNUSED
        if is_shared and random(work.rng) < work.settings.crossover_probability:
            copy_record(children.genes[child, column], parents.genes[father, column])
            copy_record(children.genes[child + 1, column], parents.genes[mother, column])
            children.genes[child, column].role = parents.genes[mother, column].role
            children.genes[child + 1, column].role = parents.genes[father, column].role
            has_swapped = True
    if has_swapped:
        _evaluate(work, children, child)
        _evaluate(work, children, child + 1)
    else:
        work.meter[0].spent += 2  # they equal their parents, whose fitness they keep


@inline
def _mutate(work: Workspace, population: Population, slot: int) -> bool:
    """Shift the bounds of some intervals and redraw some labels. Says whether anything changed."""
    rng, index = work.rng, work.index
    has_changed = False
    for position in range(population.members[slot].length):
        if random(rng) >= work.settings.mutation_probability:
            continue
        column = population.used[slot, position]
        gene = population.genes[slot, column]
        if not index.columns[column].nominal:
            lowest, highest = extremes(index, column)
            reach = (highest - lowest) / _MUTATION_DIVISOR
            first = min(max(gene.low + uniform(rng, -reach, reach), lowest), highest)
            second = min(max(gene.high + uniform(rng, -reach, reach), lowest), highest)
            set_bounds(gene, min(first, second), max(first, second))
            has_changed = True
        elif below(rng, _RELABEL_ONE_IN) == 0:
            label = value_or_draw(rng, index, column, draw_row(rng, index))
            set_bounds(gene, label, label)
            keep_outcome(work, gene)
            has_changed = True
    return has_changed


@routine
def _regroup(work: Workspace, population: Population, slot: int) -> None:
    """Add a column, drop one, or do both. A dropped consequent gives way to the newest column."""
    rng, member = work.rng, population.members[slot]
    genes, used = population.genes[slot], population.used[slot]
    column = work.own.columns[below(rng, len(work.own.columns))]
    if genes[column].role == UNUSED and member.xy and below(rng, 4) > 0:  # three times in four
        _, xy = cover_rule(work.index, work.cover, rule_at(population, slot), 0.0)
        _span_rows(work, xy, genes[column])
        genes[column].role, used[member.length] = ANTECEDENT, column
        member.length += 1
        if coin(rng):
            return
    if member.length > 2:
        first = int(work.target != NO_TARGET)  # a target is at position 0, and must stay
        member.length -= 1
        dropped = first + below(rng, member.length + 1 - first)
        genes[used[dropped]].role, used[dropped] = UNUSED, used[member.length]
        genes[used[0]].role = CONSEQUENT


@inline
def _span_rows(work: Workspace, size: int, gene: Gene) -> None:
    """Give a gene the span of a few random rows of the cover, or the label of the last of them."""
    column = gene.column
    low, high = np.inf, -np.inf
    fill_bits(work.cover, size)
    for _ in range(2 + below(work.rng, _MOST_SPANNED_ROWS - 1)):
        row = nth_row(work.cover.bits, below(work.rng, size))
        value = value_or_draw(work.rng, work.index, column, row)
        low, high = min(low, value), max(high, value)
    if work.index.columns[column].nominal:
        low = high = value
    set_bounds(gene, low, high)


# GAR-plus's fitness, which also keeps the best rule of a round.


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Set a rule's fitness and xy, and keep the rule if it is the best of the round so far."""
    index, settings, rule = work.index, work.settings, rule_at(population, slot)
    length = len(rule.used)
    counts = count_rule(work, rule, rows_key(index, rule))
    if counts.is_new:
        counts.n_marked = 0
        for column in rule.used:
            counts.n_marked += count_in(work.cover, counts.xy, work.own.marked[column])

    widths, n_intervals = 0.0, 0
    for column in rule.used:
        gene = rule.genes[column]
        lowest, highest = extremes(index, column)
        if not index.columns[column].nominal and highest > lowest:
            # The width that will be printed: between the outermost values inside the bounds.
            width = index.levels[max(gene.first + 1, gene.stop) - 1] - index.levels[gene.first]
            widths += width / (highest - lowest)
            n_intervals += 1

    support, confidence = counts.xy / work.n_rows, measures.confidence(counts.x, counts.xy)
    is_frequent = support >= settings.min_support
    credited = confidence if is_frequent else confidence * support / settings.min_support
    population.fitness[slot] = (
        settings.support_weight * support
        + settings.confidence_weight * credited
        + settings.attributes_weight * length / len(rule.genes)
        - settings.amplitude_weight * widths / max(n_intervals, 1)
        - settings.covered_weight * counts.n_marked / (length * work.n_rows)
    )
    population.members[slot].xy = counts.xy
    work.meter[0].spent += 1
    is_strong = is_frequent & (confidence >= settings.min_confidence) & (counts.xy > 0)
    if is_strong & (population.fitness[slot] > work.own.best.fitness[0]):
        copy_rule(work.own.best, 0, population, slot)


ALGORITHM = Algorithm(
    "gar-plus",
    search,
    Parameters,
    summary="a genetic search for one rule a round, steered away from the rows already covered",
    citation="V. Pachón Álvarez and J. Mata Vázquez, Expert Systems with Applications 39(1) (2012) "
    "585–593.",
    revision="2",
    reconstruction=True,
    aims_at_target=True,
)
