"""GENAR.

Mata, Alvarez and Riquelme (2001) use a genetic algorithm to find one rule in each round. A rule has
an interval on every column: the last column, or the target, is its consequent. Its fitness is its
support, in which the rows of earlier rules weigh less, so that later rounds turn to other rows.
Intervals cannot grow beyond a fixed share of their column's range.

Kept from KEEL, so that results can be compared with its own:

- There is no crossover probability.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- A round may choose the first member too, and a cut may fall just before the consequent. KEEL's
  draws leave both out. Neither shifts the results measurably.
- A column without any value is left out of the rules, as no row could satisfy it.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.parameters import Count, Fraction, MaxEvaluations
from qarmine.algorithms.task import Generations, Task
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import GENE
from qarmine.core.index import ALL_ROWS
from qarmine.core.measures import confidence
from qarmine.core.rng import below
from qarmine.evolution.columns import columns_with_values, max_width
from qarmine.evolution.decoding import MIN_REPORTED_SUPPORT, as_rules
from qarmine.evolution.draws import (
    HIGH_OUT,
    LOW_OUT,
    centre_on_row,
    draw_interval,
    draw_row,
    move_bound,
)
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import Workspace, keep_outcome
from qarmine.miners.keel.covering import (
    UNFIT,
    CoveringParameters,
    append_genes,
    are_twins,
    count_as_rule,
    count_itemset,
    end_round,
    fitter_child,
    make_evolve_kernel,
    prepare,
)


class Parameters(CoveringParameters):
    max_evaluations: MaxEvaluations = 50_000
    rules: Count = Field(
        default=30, ge=1, description="Rounds, of one rule each. They share the evaluations."
    )
    penalty_factor: Fraction = Field(
        default=0.7, description="The weight that a row loses once a rule covers it."
    )


def search(task: Task, params: Parameters) -> Generations:
    work, population = prepare(task, params, min_support=MIN_REPORTED_SUPPORT, min_confidence=0.0)
    columns = _columns(task)
    found: list[np.ndarray] = []
    each = params.max_evaluations // params.rules + 1
    for _ in task.budget.rounds(params.rules, params.population_size, each):
        size = _populate(work, population, columns)
        for _ in task.budget.turns():
            size = _evolve(work, population, size)
        best = _choose_best(work, population, size)
        found.append(end_round(work, population, best, first_consequent=len(columns) - 1))
        yield lambda: as_rules(task, np.concatenate(found, dtype=GENE))
        every_row_is_marked = (work.own == task.index.bitmaps[ALL_ROWS]).all()
        if params.penalty_factor and every_row_is_marked:
            break


def _columns(task: Task) -> np.ndarray:
    """List the columns that have any value, with the consequent's last."""
    columns = columns_with_values(task.index)
    if task.target is None:
        return columns
    return np.append(columns[columns != task.target], task.target)


@kernel
def _populate(work: Workspace, population: Population, columns: np.ndarray) -> int:
    """Centre each member on a random row."""
    for slot in range(work.settings.population_size):
        row = draw_row(work.rng, work.index)
        for position, gene in enumerate(population.genes[slot, : len(columns)]):
            gene.column = columns[position]
            centre_on_row(work.rng, work.index, gene, row, work.settings.amplitude_factor)
            keep_outcome(work, gene)
        population.order[slot] = slot
        population.members[slot].length = len(columns)
        _evaluate(work, population, population.order[slot])
    return work.settings.population_size


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    counts = count_itemset(work, population, slot)
    weight = counts.xy - work.settings.penalty_factor * counts.n_marked
    population.fitness[slot] = weight if weight > 0 else UNFIT
    work.meter[0].spent += 1


@inline
def _breed(
    work: Workspace, population: Population, mother: int, father: int, children: np.ndarray
) -> int:
    """Cut two members at one point, and give the slot of the fitter child."""
    length = population.members[mother].length
    cut = 1 + below(work.rng, length - 1)
    for child in children:
        population.members[child].length = 0
        append_genes(population, child, mother, 0, cut)
        append_genes(population, child, father, cut, length)
        _evaluate(work, population, child)
        mother, father = father, mother
    return fitter_child(population, children)


@inline
def _mutate(work: Workspace, population: Population, slot: int) -> None:
    """Move both bounds of one gene, each inwards or outwards, or draw another label."""
    gene = population.genes[slot, below(work.rng, population.members[slot].length)]
    column = work.index.columns[gene.column]
    widest = max_width(column, work.settings.amplitude_factor)
    widest = np.floor(widest) if column.whole else widest
    if column.nominal:
        draw_interval(work.rng, column, gene, widest)
        keep_outcome(work, gene)
    else:
        for outwards in (LOW_OUT, HIGH_OUT):  # the inward move is the number after each
            move_bound(work.rng, column, gene, outwards + below(work.rng, 2), widest)
    _evaluate(work, population, slot)


@kernel
def _choose_best(work: Workspace, population: Population, size: int) -> int:
    """Find the slot with the largest support × confidence × fitness."""
    chosen, best = population.order[0], 0.0
    for slot in population.order[:size]:
        xy = count_itemset(work, population, slot).xy
        fitness = population.fitness[slot]
        # Confidence takes another count, so skip a member that would not win even at 1.
        if xy and xy * fitness > best and not (best and are_twins(population, slot, chosen)):
            x, _ = count_as_rule(work, population, slot, population.members[slot].length - 1)
            merit = xy * confidence(x, xy) * fitness
            if merit > best:
                chosen, best = slot, merit
    return chosen


_evolve = make_evolve_kernel(_breed, _mutate)

ALGORITHM = Algorithm(
    "genar",
    search,
    Parameters,
    summary="a genetic algorithm that finds one rule at a time, with an interval on every column",
    citation="J. Mata, J. L. Alvarez and J. C. Riquelme, 5th International Conference on "
    "Artificial Neural Networks and Genetic Algorithms (2001) 264–267.",
    aims_at_target=True,
)
