"""MODENAR.

Alatas, Akin and Karci (2008) use multi-objective differential evolution for interval rules with any
number of conditions on either side. It maximises support, confidence, comprehensibility and
narrowness. Each generation drops dominated rules and thins the rest. It then builds trials by
adding the scaled difference of two members' bounds to a third's; a trial takes its parent's place
if it dominates it or has the larger weighted sum of objectives. The columns of a rule and their
sides never change.

Kept from KEEL, because the results depend on it:

- After each generation, intervals are meant to shrink to the values that they cover, but take
  values from the first rows of the file instead, and the objectives are not updated. The results
  therefore depend on the order of the rows, and may include rules of no support.

Departures from KEEL:

- Each weight applies to the objective that it names. KEEL's are off by one, so the defaults here
  are those that it really uses, not those that it lists (0.8, 0.2, 0.1, 0.4).
- A label can widen to several labels. KEEL prints only one, so its printed rule is not the one that
  it counted; we print all.
- Pruning drops every dominated rule, thinning drops the most crowded, a new bound keeps its sign,
  and the last column can be one of the two that a new rule is sure to use. These are simpler, and
  none shifts the results measurably.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import (
    AmplitudeFactor,
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
    Weight,
)
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import set_bounds
from qarmine.core.index import Index
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.draws import draw_value
from qarmine.evolution.population import Population, copy_rule, new_population
from qarmine.evolution.workspace import Workspace, as_settings, new_workspace
from qarmine.miners.keel.genome import bounds_key, length_logarithms
from qarmine.miners.keel.modenar.adjustment import adjust, running_maxima
from qarmine.miners.keel.modenar.thinning import prune, put_crowded_last
from qarmine.miners.keel.modenar.trials import make_mutant, make_trial, trial_wins
from qarmine.miners.keel.modenar.vectors import (
    N_RESERVED,
    TRIAL,
    draw_around_row,
    draw_roles,
    evaluate,
)
from qarmine.miners.keel.order import find_equal, free_other_slots
from qarmine.rules.ruleset import RuleSet

_RANDOM_TRIES = 100  # failures in a row, after which the first rules are drawn around rows instead
_FRUITLESS_TRIES_PER_PLACE = 10  # a generation ends after so many trials in a row that add nobody
_PATIENCE = 16  # winners that equal a member, after which a generation admits losing trials too


class Parameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    crossover_probability: Fraction = Field(
        default=0.3, description="The chance that a trial takes a gene from the mutant (CR)."
    )
    nondominated_limit: Count = Field(default=60, ge=2, description="The most parents kept.")
    amplitude_factor: AmplitudeFactor = Field(
        default=2.0, description="An interval around a row spans its column's range over this."
    )
    support_weight: Weight = Field(default=2.0, description="The weight of support.")
    confidence_weight: Weight = Field(default=0.8, description="The weight of confidence.")
    comprehensibility_weight: Weight = Field(
        default=0.2, description="The weight of a short consequent."
    )
    amplitude_weight: Weight = Field(default=0.1, description="The weight of narrow intervals.")


def search(task: Task, params: Parameters) -> Generations:
    n_columns = len(task.dataset.attributes)
    work = new_workspace(task, as_settings(params), own=length_logarithms(n_columns))
    n_slots = N_RESERVED + 2 * (params.population_size + 1)  # a generation can end with one extra
    population = new_population(n_slots, n_columns, n_objectives=4)
    population.order[:] += N_RESERVED
    highest_so_far = running_maxima(task.index)

    def rules() -> RuleSet:
        members = population.order[:size].copy()
        best = members[: prune(population.objectives, members)]
        return as_rules(task, population.genes.take(best, axis=0))

    size = _populate(work, population)
    while True:
        size = _evolve(work, population, highest_so_far, size)
        yield rules


@kernel
def _populate(work: Workspace, population: Population) -> int:
    """Draw different rules that cover some row; once that proves hard, centre them on rows."""
    order, columns = population.order, work.index.columns
    size = n_failed = signed(0)
    while (
        size < work.settings.population_size
        and n_failed < _RANDOM_TRIES
        and may_evaluate(work.meter)
    ):
        slot = signed(order[size])
        genes = population.genes[slot]
        for column in range(len(genes)):
            one = draw_value(work.rng, columns[column])
            other = one if columns[column].nominal else draw_value(work.rng, columns[column])
            set_bounds(genes[column], min(one, other), max(one, other))
        draw_roles(work.rng, genes)
        key = population.keys[slot] = bounds_key(columns, genes)
        if evaluate(work, population, slot) and find_equal(population, order[:size], key) < 0:
            size += 1
            n_failed = 0
        else:
            n_failed += 1
    for position in range(size, work.settings.population_size):
        draw_around_row(work, population, signed(order[position]))
    return work.settings.population_size


@kernel
def _evolve(work: Workspace, population: Population, highest_so_far: np.ndarray, size: int) -> int:
    """Run generations on `size` members, and return their new number."""
    order = population.order
    rows = np.empty(work.n_rows, np.uint32)  # room for `adjust`
    midpoints = np.empty((population.genes.shape[1], len(order)))  # room for `put_crowded_last`
    while goes_on(work.meter):
        size = prune(population.objectives, order[:size])
        if size > work.settings.nondominated_limit:
            put_crowded_last(population, size, midpoints)
            size = work.settings.nondominated_limit
        free_other_slots(population, size)
        n_children = _breed(work, population, size)
        if not may_evaluate(work.meter):  # the generation was cut short, so keep the parents
            break
        size = n_children
        for position in range(size):
            order[position] = population.spare[N_RESERVED + position]
            adjust(work, population.genes[order[position]], highest_so_far, rows)
    return size


@inline
def _breed(work: Workspace, population: Population, n_parents: int) -> int:
    """Put the next population in the first spare slots, and return its size."""
    wanted = work.settings.population_size
    most_fruitless = _FRUITLESS_TRIES_PER_PLACE * wanted
    size = n_clashes = n_fruitless = signed(0)
    while size < wanted and n_fruitless < most_fruitless and may_evaluate(work.meter):
        parent = make_mutant(work, population, n_parents)
        make_trial(work, population, parent)
        winner = TRIAL if trial_wins(work.settings, population.objectives, parent) else parent
        new_size = _admit(work.index, population, winner, size)
        n_clashes += new_size == size
        if n_clashes >= _PATIENCE and winner != TRIAL:
            new_size = _admit(work.index, population, TRIAL, new_size)
        n_fruitless = 0 if new_size > size else n_fruitless + 1
        size = new_size
    return size


@inline
def _admit(index: Index, population: Population, slot: int, size: int) -> int:
    """Copy a rule to the next population unless it is there already, and return the new size."""
    key = population.keys[slot] = bounds_key(index.columns, population.genes[slot])
    admitted = population.spare[N_RESERVED:]
    if find_equal(population, admitted[:size], key) >= 0:
        return size
    copy_rule(population, admitted[size], population, slot)
    return size + 1


ALGORITHM = Algorithm(
    "modenar",
    search,
    Parameters,
    summary="multi-objective differential evolution of the bounds of interval rules",
    citation="B. Alatas, E. Akin and A. Karci, Applied Soft Computing 8 (2008) 646–656.",
)
