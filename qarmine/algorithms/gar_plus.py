"""GAR-plus.

A descendant of GAR that evolves rules instead of itemsets, over numbers and labels alike. Each
round breeds a fresh population and keeps one rule. With k of the table's m columns in a rule, its
fitness is

    ws × support + wc × confidence + wn × k / m − wa × amplitude − wr × recovery

Amplitude is the mean share of a column's range that the rule's intervals take. Recovery is the part
of its support that earlier rules have covered already, averaged over its columns. Nothing rewards
lift, so on skewed data the rules often predict what nearly every row has.

The paper could not be obtained. Martín's thesis gives the idea. The rounds, the terms of the
fitness and the operators with their rates follow an independent implementation, in the Python
package `rule-mining-algs`. Whatever the paper does for very large tables is not reproduced.

Our own choices:

- The five weights, the budget and the final filter.
- Without a target, the consequent's column evolves too, and a child may gain, lose or swap a
  column. Parents come from the survivors, which do not mutate. With each rule's columns fixed, as
  they are there, the search did no better than random draws on some tables.
- Below `min_support`, confidence counts in proportion, so that a rule on one row cannot win.
- A round keeps the fittest rule that it saw reach both thresholds, so that a fitter one that the
  filter would drop does not waste the round.
- Recovery marks cells. That implementation divides by all the marks in a row, so its penalty for
  repeating a rule fades as other rules cover the same rows.

## Against random search

Both had 50,000 evaluations. From each one's rules, ten were chosen one after the other by the
fitness above; the table gives their mean fitness, over seeds 11 to 15.

| Dataset | `gar-plus` | `random` |
|---|---|---|
| balance | 0.77 | 0.73 |
| house16h | 1.20 | 1.05 |
| ionosphere | 1.05 | 0.93 |
| segment | 1.15 | 0.91 |
| sonar | 1.02 | 0.73 |
| stock | 0.94 | 0.78 |
| vehicle | 1.05 | 0.93 |
| vowel | 0.99 | 0.99 |
| wdbc | 1.11 | 0.96 |
| wine | 0.96 | 0.92 |
"""

from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.draws import value_or_draw
from qarmine.algorithms.operators.intervals.population import (
    Population,
    as_rules,
    copy_rule,
    new_population,
)
from qarmine.algorithms.operators.intervals.space import NO_TARGET
from qarmine.algorithms.operators.workspace import Workspace, memo_slot, new_workspace
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
)
from qarmine.algorithms.task import Task
from qarmine.core import measures
from qarmine.core.bitmap import new_bitmaps, nth_row
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, add_to, count_in, is_listed, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, gene_key, set_bounds
from qarmine.core.index import Index
from qarmine.core.intrinsics import copy_record
from qarmine.core.rng import Rng, below, coin, random, two_below, uniform
from qarmine.core.sorting import sort_by
from qarmine.rules.ruleset import RuleSet

Weight = Annotated[float, Field(ge=0, le=1e6)]


class Parameters(BaseParameters):
    rules: Count = Field(default=10, ge=1, le=10_000, description="Rounds, of one rule each.")
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    selection_probability: Fraction = Field(default=0.15, description="The share that survives.")
    crossover_probability: Fraction = Field(
        default=0.5, description="The chance that two children swap a gene that both have."
    )
    mutation_probability: Fraction = Field(default=0.4, description="The chance for each gene.")
    regroup_probability: Fraction = Field(
        default=0.3, description="The chance that a child gains, loses or swaps a column."
    )
    attribute_probability: Fraction | None = Field(
        default=None,
        description="The chance that a new rule tests each further column; none means 2 / m, "
        "at most 0.5.",
    )
    support_weight: Weight = Field(default=0.5, description="ws.")
    confidence_weight: Weight = Field(default=1.0, description="wc.")
    attributes_weight: Weight = Field(default=0.1, description="wn.")
    amplitude_weight: Weight = Field(default=1.0, description="wa.")
    covered_weight: Weight = Field(default=0.5, description="wr.")
    min_support: Fraction = Field(default=0.1, description="The least support of a rule kept.")
    min_confidence: Fraction = Field(default=0.8, description="Its least confidence.")

    @model_validator(mode="after")
    def _budget_suffices(self) -> Self:
        if self.max_evaluations < (least := self.rules * self.population_size):
            raise ValueError(f"max_evaluations must be at least rules × population_size, {least}")
        return self


class Setting(NamedTuple):
    work: Workspace
    columns: np.ndarray  # int64: those that are neither constant nor empty
    target: int
    marked: np.ndarray  # bitmaps, (columns, words): the cells that the rules kept so far cover
    best: Population  # one slot: the round's fittest rule that reaches both thresholds
    weights: tuple[float, float, float, float, float]
    n_survivors: int
    crossover_probability: float
    mutation_probability: float
    regroup_probability: float
    min_support: float
    min_confidence: float


def search(task: Task, params: Parameters) -> RuleSet:
    setting = _new_setting(task, params)
    size = params.population_size
    parents, children = new_population(task, size + 1), new_population(task, size + 1)
    chance = params.attribute_probability
    if chance is None:
        chance = min(0.5, 2 / len(setting.columns))
    kept = [parents.genes[:0]]

    for turn in range(params.rules if task.target in (None, *setting.columns) else 0):
        _start(setting, parents, size, chance)
        while task.evaluations < (turn + 1) * params.max_evaluations // params.rules:
            _generation(setting, parents, children, size)
            parents, children = children, parents
        if _mark_best(setting):
            kept.append(setting.best.genes.copy())
            setting.work.memo["key"] = 0
        task.checkpoint(lambda: as_rules(task, np.concatenate(kept)))
    return as_rules(task, np.concatenate(kept))


def _new_setting(task: Task, params: Parameters) -> Setting:
    size, n_rows = params.population_size, task.dataset.n_rows
    return Setting(
        new_workspace(task),
        _varying(task),
        NO_TARGET if task.target is None else task.target,
        new_bitmaps(len(task.dataset.attributes), n_rows),
        new_population(task, 1),
        (
            params.support_weight,
            params.confidence_weight,
            params.attributes_weight,
            params.amplitude_weight,
            params.covered_weight,
        ),
        min(int(np.ceil(round(size * params.selection_probability, 9))), size - 1),
        params.crossover_probability,
        params.mutation_probability,
        params.regroup_probability,
        params.min_support,
        params.min_confidence,
    )


def _varying(task: Task) -> np.ndarray:
    """List the columns that are neither constant nor empty."""
    columns, ranks = task.index.columns, task.index.edges["rank"]
    has_levels = np.flatnonzero(columns["stop"] > columns["first"])
    return has_levels[ranks[columns["first"][has_levels] + 1] < task.dataset.n_rows]


@kernel
def _start(
    setting: Setting,
    population: Population,
    size: int,
    attribute_probability: float,
) -> None:
    """Begin a round: build each rule around a row, on a consequent and a few other columns."""
    rng, index, columns = setting.work.rng, setting.work.index, setting.columns
    setting.best.members[0].merit = -np.inf
    for slot in range(size):
        genes, used = population.genes[slot], population.used[slot]
        for gene in genes:
            gene.role = UNUSED
        is_free = setting.target == NO_TARGET
        consequent = columns[below(rng, len(columns))] if is_free else setting.target
        certain = used[0] = consequent
        while certain == consequent:
            certain = columns[below(rng, len(columns))]
        row, length = below(rng, index.order.shape[1]), 1
        for column in columns:
            if column == certain or (column != consequent and random(rng) < attribute_probability):
                used[length] = column
                length += 1
        for column in used[:length]:
            genes[column].role = CONSEQUENT if column == consequent else ANTECEDENT
            _centre_gene(rng, index, column, genes[column], row)
        population.members[slot].length = length
        _evaluate(setting, population, slot)


@kernel
def _generation(setting: Setting, parents: Population, children: Population, size: int) -> None:
    """Keep the fittest, and give each other place to the fitter of two children, mutated."""
    ranking, members = np.arange(size), children.members
    unfitness = np.empty(size)
    for slot in range(size):
        unfitness[slot] = -parents.members[slot].merit
    sort_by(ranking, unfitness, np.empty((3, size)))

    for slot in range(size):
        if slot < setting.n_survivors:
            copy_rule(children, slot, parents, ranking[slot])
            continue
        mother, father = two_below(setting.work.rng, max(setting.n_survivors, 2))
        _cross(setting, parents, ranking[mother], ranking[father], children, slot)
        if members[slot + 1].merit >= members[slot].merit:
            copy_rule(children, slot, children, slot + 1)
        has_new_columns = random(setting.work.rng) < setting.regroup_probability
        if has_new_columns:
            _regroup(setting, children, slot)
        if _mutate(setting, children, slot) or has_new_columns:
            _evaluate(setting, children, slot)


@kernel
def _mark_best(setting: Setting) -> bool:
    """Mark the cells of the round's rule, if it found one."""
    if setting.best.members[0].merit == -np.inf:
        return False
    _, xy = _find_cover(setting, setting.best, 0)
    for column in setting.best.used[0, : setting.best.members[0].length]:
        add_to(setting.work.cover, xy, setting.marked[column])
    return True


@inline
def _cross(
    setting: Setting,
    parents: Population,
    mother: int,
    father: int,
    children: Population,
    child: int,
) -> None:
    """Put two evaluated children in slots `child` and `child + 1`, on their parents' columns."""
    copy_rule(children, child, parents, mother)
    copy_rule(children, child + 1, parents, father)
    has_swapped = False
    for position in range(parents.members[mother].length):
        column = parents.used[mother, position]
        is_shared = parents.genes[father, column].role != UNUSED
        if is_shared and random(setting.work.rng) < setting.crossover_probability:
            copy_record(children.genes[child, column], parents.genes[father, column])
            copy_record(children.genes[child + 1, column], parents.genes[mother, column])
            children.genes[child, column].role = parents.genes[mother, column].role
            children.genes[child + 1, column].role = parents.genes[father, column].role
            has_swapped = True
    if has_swapped:
        _evaluate(setting, children, child)
        _evaluate(setting, children, child + 1)
    else:
        setting.work.meter[0] += 2  # they are their parents again


@inline
def _mutate(setting: Setting, population: Population, slot: int) -> bool:
    """Shift the bounds of some intervals and redraw some labels. Says whether anything changed."""
    rng, index, has_changed = setting.work.rng, setting.work.index, False
    for position in range(population.members[slot].length):
        if random(rng) >= setting.mutation_probability:
            continue
        column = population.used[slot, position]
        gene = population.genes[slot, column]
        if not index.columns[column].nominal:
            lowest, highest = _extremes(index, column)
            reach = (highest - lowest) / 17
            first = min(max(gene.low + uniform(rng, -reach, reach), lowest), highest)
            second = min(max(gene.high + uniform(rng, -reach, reach), lowest), highest)
            set_bounds(gene, min(first, second), max(first, second))
            has_changed = True
        elif below(rng, 4) == 0:
            label = value_or_draw(rng, index, column, below(rng, index.order.shape[1]))
            set_bounds(gene, label, label)
            has_changed = True
    return has_changed


@routine
def _regroup(setting: Setting, population: Population, slot: int) -> None:
    """Add a column, drop one, or do both. A dropped consequent gives way to the newest column."""
    rng, member = setting.work.rng, population.members[slot]
    genes, used = population.genes[slot], population.used[slot]
    column = setting.columns[below(rng, len(setting.columns))]
    if genes[column].role == UNUSED and member.xy and below(rng, 4):
        _, xy = _find_cover(setting, population, slot)
        _span_rows(setting.work, xy, column, genes[column])
        genes[column].role, used[member.length] = ANTECEDENT, column
        member.length += 1
        if coin(rng):
            return
    if member.length > 2:
        first = int(setting.target != NO_TARGET)
        member.length -= 1
        dropped = first + below(rng, member.length + 1 - first)
        genes[used[dropped]].role, used[dropped] = UNUSED, used[member.length]
        genes[used[0]].role = CONSEQUENT


@inline
def _span_rows(work: Workspace, size: int, column: int, gene: Gene) -> None:
    """Give a gene the span of 2 to 17 random rows of the cover, or the label of the last."""
    cover, low, high = work.cover, np.inf, -np.inf
    for _ in range(2 + below(work.rng, 16)):
        drawn = below(work.rng, size)
        row = cover.rows[drawn] if is_listed(cover, size) else nth_row(cover.bits, drawn)
        value = value_or_draw(work.rng, work.index, column, row)
        low, high = min(low, value), max(high, value)
    if work.index.columns[column].nominal:
        low = high = value
    set_bounds(gene, low, high)


@inline
def _centre_gene(rng: Rng, index: Index, column: int, gene: Gene, row: int) -> None:
    centre = value_or_draw(rng, index, column, row)
    lowest, highest = _extremes(index, column)
    reach = 0.0 if index.columns[column].nominal else uniform(rng, 0, (highest - lowest) / 7)
    set_bounds(gene, max(centre - reach, lowest), min(centre + reach, highest))


@inline
def _extremes(index: Index, column: int) -> tuple[float, float]:
    return index.levels[index.columns[column].first], index.levels[index.columns[column].stop - 1]


@routine
def _find_cover(setting: Setting, population: Population, slot: int) -> tuple[int, int]:
    """Put a rule's rows in `setting.work.cover`, and return the counts x and xy."""
    x = xy = EVERY_ROW
    for position in range(population.members[slot].length - 1, -1, -1):
        column = population.used[slot, position]
        x, xy = (
            xy,
            narrow(
                setting.work.index, setting.work.cover, xy, column, population.genes[slot, column]
            ),
        )
    return x, xy


@inline
def _evaluate(setting: Setting, population: Population, slot: int) -> None:
    index, member = setting.work.index, population.members[slot]
    key, widths, n_intervals = np.uint64(0), 0.0, 0
    for position in range(member.length):
        column = population.used[slot, position]
        gene, (lowest, highest) = population.genes[slot, column], _extremes(index, column)
        key += gene_key(index, column, gene)
        if not index.columns[column].nominal and highest > lowest:
            width = index.levels[max(gene.first + 1, gene.stop) - 1] - index.levels[gene.first]
            widths += width / (highest - lowest)
            n_intervals += 1

    counts = setting.work.memo[memo_slot(key)]
    if counts.key != key:
        counts.x, counts.xy = _find_cover(setting, population, slot)
        counts.key, counts.n_marked = key, 0
        for position in range(member.length):
            marked = setting.marked[population.used[slot, position]]
            counts.n_marked += count_in(setting.work.cover, counts.xy, marked)

    n_columns, n_rows = index.order.shape
    support, confidence = counts.xy / n_rows, measures.confidence(counts.x, counts.xy)
    is_frequent = support >= setting.min_support
    ws, wc, wn, wa, wr = setting.weights
    member.merit = (
        ws * support
        + wc * (confidence if is_frequent else confidence * support / setting.min_support)
        + wn * member.length / n_columns
        - wa * widths / max(n_intervals, 1)
        - wr * counts.n_marked / (member.length * n_rows)
    )
    member.xy = counts.xy
    setting.work.meter[0] += 1
    is_strong = is_frequent & (confidence >= setting.min_confidence) & (counts.xy > 0)
    if is_strong & (member.merit > setting.best.members[0].merit):
        copy_rule(setting.best, 0, population, slot)


ALGORITHM = Algorithm(
    "gar-plus",
    search,
    Parameters,
    summary="a genetic search for one rule a round, steered away from the rows already covered",
    citation="V. Pachón Álvarez and J. Mata Vázquez, Expert Systems with Applications 39(1) (2012) "
    "585–593.",
    reconstruction=True,
    aims_at_target=True,
)
