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

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.gar_plus.fitness import Context, evaluate, find_cover
from qarmine.algorithms.gar_plus.variation import centre_gene, cross, mutate, regroup
from qarmine.algorithms.operators.columns import NO_TARGET, columns_with_values, target_column
from qarmine.algorithms.operators.decoding import as_rules
from qarmine.algorithms.operators.draws import draw_row
from qarmine.algorithms.operators.population import Population, copy_rule, new_population
from qarmine.algorithms.operators.workspace import as_settings, new_workspace, pauses
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
    Weight,
)
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import new_bitmaps
from qarmine.core.compile import kernel
from qarmine.core.cover import add_to
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED
from qarmine.core.rng import below, random, two_below
from qarmine.core.sorting import sort_by
from qarmine.rules.ruleset import RuleSet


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


def search(task: Task, params: Parameters) -> RuleSet:
    context = _new_context(task, params)
    size = params.population_size
    parents, children = new_population(task, size + 1), new_population(task, size + 1)
    chance = params.attribute_probability
    if chance is None:
        chance = min(0.5, 2 / len(context.columns))
    kept = [parents.genes[:0]]

    for turn in range(params.rules if task.target in (None, *context.columns) else 0):
        _start(context, parents, size, chance)
        budget = (turn + 1) * params.max_evaluations // params.rules
        for pause in pauses(task, budget, n_checkpoints=1):
            if _evolve(context, parents, children, size, pause):
                parents, children = children, parents
        if _mark_best(context):
            kept.append(context.best.genes.copy())
            context.work.memo["key"] = 0
        task.checkpoint(lambda: as_rules(task, np.concatenate(kept)))
    return as_rules(task, np.concatenate(kept))


def _new_context(task: Task, params: Parameters) -> Context:
    size, n_rows = params.population_size, task.dataset.n_rows
    return Context(
        new_workspace(task),
        _varying(task),
        target_column(task),
        new_bitmaps(len(task.dataset.attributes), n_rows),
        new_population(task, 1),
        min(int(np.ceil(round(size * params.selection_probability, 9))), size - 1),
        as_settings(params),
    )


def _varying(task: Task) -> np.ndarray:
    """List the columns that are neither constant nor empty."""
    columns = columns_with_values(task.index)
    n_lowest = task.index.edges["rank"][task.index.columns["first"][columns] + 1]
    return columns[n_lowest < task.dataset.n_rows]


@kernel
def _start(
    context: Context, population: Population, size: int, attribute_probability: float
) -> None:
    """Begin a round: build each rule around a row, on a consequent and a few other columns."""
    rng, index, columns = context.work.rng, context.work.index, context.columns
    context.best.members[0].merit = -np.inf
    for slot in range(size):
        genes, used = population.genes[slot], population.used[slot]
        for gene in genes:
            gene.role = UNUSED
        is_free = context.target == NO_TARGET
        consequent = columns[below(rng, len(columns))] if is_free else context.target
        certain = used[0] = consequent
        while certain == consequent:
            certain = columns[below(rng, len(columns))]
        row, length = draw_row(rng, index), 1
        for column in columns:
            if column == certain or (column != consequent and random(rng) < attribute_probability):
                used[length] = column
                length += 1
        for column in used[:length]:
            genes[column].role = CONSEQUENT if column == consequent else ANTECEDENT
            centre_gene(rng, index, column, genes[column], row)
        population.members[slot].length = length
        evaluate(context, population, slot)


@kernel
def _evolve(
    context: Context, parents: Population, children: Population, size: int, pause: int
) -> bool:
    """Run generations, in which the populations take turns. Says whether they end up swapped."""
    is_swapped = False
    while context.work.meter[0] < pause:
        _generation(context, parents, children, size)
        parents, children, is_swapped = children, parents, not is_swapped
    return is_swapped


@kernel
def _generation(context: Context, parents: Population, children: Population, size: int) -> None:
    """Keep the fittest, and give each other place to the fitter of two children, mutated."""
    ranking, members = np.arange(size), children.members
    unfitness = np.empty(size)
    for slot in range(size):
        unfitness[slot] = -parents.members[slot].merit
    sort_by(ranking, unfitness, np.empty((3, size)))

    for slot in range(size):
        if slot < context.n_survivors:
            copy_rule(children, slot, parents, ranking[slot])
            continue
        mother, father = two_below(context.work.rng, max(context.n_survivors, 2))
        cross(context, parents, ranking[mother], ranking[father], children, slot)
        if members[slot + 1].merit >= members[slot].merit:
            copy_rule(children, slot, children, slot + 1)
        has_new_columns = random(context.work.rng) < context.settings.regroup_probability
        if has_new_columns:
            regroup(context, children, slot)
        if mutate(context, children, slot) or has_new_columns:
            evaluate(context, children, slot)


@kernel
def _mark_best(context: Context) -> bool:
    """Mark the cells of the round's rule, if it found one."""
    if context.best.members[0].merit == -np.inf:
        return False
    _, xy = find_cover(context, context.best, 0)
    for column in context.best.used[0, : context.best.members[0].length]:
        add_to(context.work.cover, xy, context.marked[column])
    return True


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
