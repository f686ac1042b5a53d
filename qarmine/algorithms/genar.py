"""GENAR.

A genetic algorithm that finds one rule in each round. A rule has an interval on every column: the
last column, or the target, is its consequent. Its fitness is its support, in which the rows of
earlier rules weigh less, so that later rounds turn to other rows. Intervals cannot grow beyond a
fixed share of their column's range.

Kept from KEEL:

- There is no crossover probability.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- A round may choose the first member too, and a cut may fall just before the consequent. Neither
  shifts the results measurably.
- A column without any value is left out of the rules.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.columns import columns_with_values, max_width
from qarmine.algorithms.operators.decoding import MIN_REPORTED_SUPPORT, as_rules
from qarmine.algorithms.operators.draws import (
    HIGH_OUT,
    LOW_OUT,
    centre_on_row,
    draw_interval,
    draw_row,
    move_bound,
)
from qarmine.algorithms.operators.genomes.covering import (
    CROSSINGS_PER_PLACE,
    UNFIT,
    CoveringParameters,
    Itemsets,
    admit,
    append_genes,
    are_twins,
    as_genomes,
    count_itemset,
    cover_without,
    draw_mutants,
    draw_parents,
    fitter_child,
    mark_rows,
    new_itemsets,
    select,
)
from qarmine.algorithms.operators.workspace import (
    MAX_GENERATIONS,
    Settings,
    Workspace,
    as_settings,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import Count, Fraction, MaxEvaluations
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel
from qarmine.core.index import ALL_ROWS
from qarmine.core.intrinsics import signed
from qarmine.core.measures import confidence
from qarmine.core.rng import below
from qarmine.rules.ruleset import RuleSet


class Parameters(CoveringParameters):
    max_evaluations: MaxEvaluations = 50_000
    rules: Count = Field(default=30, ge=1, description="Rounds, which share the evaluations.")
    penalty_factor: Fraction = Field(
        default=0.7, description="The weight that a row loses once a rule covers it."
    )


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings, columns = new_workspace(task), as_settings(params), _columns(task)
    population, last = new_itemsets(task, params.population_size), np.array([len(columns) - 1])
    found = [population.genes[:0]]

    def rules() -> RuleSet:
        return as_rules(task, np.concatenate(found))

    for _ in range(params.rules):
        budget = task.evaluations + params.max_evaluations // params.rules + 1
        size = _populate(work, population, settings, columns)
        for pause in pauses(task, budget, n_checkpoints=1):
            size = _evolve(work, population, settings, size, pause)

        chosen = _choose(work, population, size)
        if mark_rows(work, population, chosen) / task.dataset.n_rows >= MIN_REPORTED_SUPPORT:
            found.append(as_genomes(population, chosen, last))
        task.checkpoint(rules)
        if params.penalty_factor and (population.marked == task.index.bitmaps[ALL_ROWS]).all():
            break
    return rules()


def _columns(task: Task) -> np.ndarray:
    """List the columns that have any value, with the consequent's last."""
    columns = columns_with_values(task.index)
    if task.target is None:
        return columns
    return np.append(columns[columns != task.target], task.target)


@kernel
def _populate(
    work: Workspace, population: Itemsets, settings: Settings, columns: np.ndarray
) -> int:
    """Centre each member on a random row."""
    for slot in range(settings.population_size):
        row = draw_row(work.rng, work.index)
        for position, column in enumerate(columns):
            gene = population.genes[slot, position]
            centre_on_row(work.rng, work.index, column, gene, row, settings.amplitude_factor)
            population.columns[slot, position] = column
        population.roster.lineup[slot], population.lengths[slot] = slot, len(columns)
        _evaluate(work, population, settings, population.roster.lineup[slot])
    return settings.population_size


@kernel
def _evolve(
    work: Workspace, population: Itemsets, settings: Settings, size: int, pause: int
) -> int:
    rng, roster = work.rng, population.roster
    for _ in range(MAX_GENERATIONS):
        size, n_taken = select(roster, size, settings), signed(0)
        for _ in range(CROSSINGS_PER_PLACE * settings.population_size):
            if size == settings.population_size:
                break
            child = _breed(work, population, settings, size, n_taken)
            size, n_taken = admit(roster, child, size, n_taken)
        for slot in roster.spare[n_taken : draw_mutants(rng, population, settings, size, n_taken)]:
            _mutate(work, population, settings, slot)
        if work.meter[0] >= pause:
            break
    return size


@inline
def _evaluate(work: Workspace, population: Itemsets, settings: Settings, slot: int) -> None:
    n_rows, n_marked = count_itemset(work, population, slot)
    weight = n_rows - settings.penalty_factor * n_marked
    population.roster.fitness[slot] = weight if weight > 0 else UNFIT
    work.meter[0] += 1


@inline
def _breed(
    work: Workspace, population: Itemsets, settings: Settings, size: int, n_taken: int
) -> int:
    """Cut two random members at one point, and give the slot of the fitter child."""
    roster = population.roster
    mother, father = draw_parents(work, roster, size)
    if are_twins(roster, mother, father):
        work.meter[0] += 2
        return mother
    length = population.lengths[mother]
    cut = 1 + below(work.rng, length - 1)
    for child in roster.spare[n_taken : n_taken + 2]:
        population.lengths[child] = 0
        append_genes(population, child, mother, 0, cut)
        append_genes(population, child, father, cut, length)
        _evaluate(work, population, settings, child)
        mother, father = father, mother
    return fitter_child(roster, n_taken)


@inline
def _mutate(work: Workspace, population: Itemsets, settings: Settings, slot: int) -> None:
    """Move both bounds of one gene, each inwards or outwards, or draw another label."""
    position = below(work.rng, population.lengths[slot])
    gene = population.genes[slot, position]
    column = work.index.columns[population.columns[slot, position]]
    widest = max_width(column, settings.amplitude_factor)
    widest = np.floor(widest) if column.whole else widest
    if column.nominal:
        draw_interval(work.rng, column, gene, widest)
    else:
        for outwards in (LOW_OUT, HIGH_OUT):
            move_bound(work.rng, column, gene, outwards + below(work.rng, 2), widest)
    _evaluate(work, population, settings, slot)


@kernel
def _choose(work: Workspace, population: Itemsets, size: int) -> int:
    """Find the slot with the largest support × confidence × fitness."""
    roster = population.roster
    chosen, best = roster.lineup[0], 0.0
    for slot in roster.lineup[:size]:
        xy, fitness = count_itemset(work, population, slot)[0], roster.fitness[slot]
        if xy and xy * fitness > best and not (best and are_twins(roster, slot, chosen)):
            x = cover_without(work, population, slot, population.lengths[slot] - 1)
            merit = xy * confidence(x, xy) * fitness
            if merit > best:
                chosen, best = slot, merit
    return chosen


ALGORITHM = Algorithm(
    "genar",
    search,
    Parameters,
    summary="a genetic algorithm that finds one rule at a time, with an interval on every column",
    citation="J. Mata, J. L. Alvarez and J. C. Riquelme, 5th International Conference on "
    "Artificial Neural Networks and Genetic Algorithms (2001) 264–267.",
    aims_at_target=True,
)
