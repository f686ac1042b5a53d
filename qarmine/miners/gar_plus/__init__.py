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

from typing import Self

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
from qarmine.core.bitmap import new_bitmaps
from qarmine.core.chromosome import cover_rule
from qarmine.core.compile import kernel, routine
from qarmine.core.cover import add_to
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED
from qarmine.core.portable import share_of
from qarmine.core.rng import below, random, two_below
from qarmine.evolution.columns import columns_with_values
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.draws import draw_row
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
    forget_counts,
    keep_outcome,
    new_workspace,
)
from qarmine.miners.gar_plus.fitness import EarlierRounds, evaluate
from qarmine.miners.gar_plus.variation import centre_gene, cross, mutate, regroup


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


def search(task: Task, params: Parameters) -> Generations:
    work = _prepare(task, params)
    size, n_columns = params.population_size, len(task.index.columns)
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


def _prepare(task: Task, params: Parameters) -> Workspace:
    n_columns, n_rows = task.dataset.values.shape
    size = params.population_size
    n_survivors = min(share_of(size, params.selection_probability), size - 1)
    settings = as_settings(params, n_survivors=n_survivors)
    progress = EarlierRounds(
        columns=_varying(task),
        marked=new_bitmaps(n_columns, n_rows),
        best=new_population(1, n_columns),
    )
    return new_workspace(task, settings, own=progress)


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
            centre_gene(rng, index, genes[column], row)
        keep_outcome(work, genes[consequent])
        population.members[slot].length = length
        evaluate(work, population, slot)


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
        cross(work, parents, ranking[mother], ranking[father], children, slot)
        if children.fitness[slot + 1] >= children.fitness[slot]:
            copy_rule(children, slot, children, slot + 1)
        has_new_columns = random(work.rng) < work.settings.regroup_probability
        if has_new_columns:
            regroup(work, children, slot)
        if mutate(work, children, slot) or has_new_columns:
            evaluate(work, children, slot)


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
