"""MODENAR.

Multi-objective differential evolution for interval rules with any number of conditions on either
side. It maximises support, confidence, comprehensibility and narrowness. Each generation drops
dominated rules and thins the rest. It then builds trials by adding the scaled difference of two
members' bounds to a third's; a trial takes its parent's place if it dominates it or has the
larger weighted sum of objectives. The columns of a rule and their sides never change.

Kept from KEEL, because the results depend on it:

- After each generation, intervals are meant to shrink to the values that they cover, but take
  values from the first rows of the file instead, and the objectives are not updated. The results
  therefore depend on the order of the rows, and may include rules of no support.

Departures from KEEL:

- Each weight applies to the objective that it names. KEEL reads them one place early, so the
  defaults here are those that it really uses, not those that it lists (0.8, 0.2, 0.1, 0.4).
- A label can widen to several labels; all of them are printed, where KEEL prints one.
- Pruning drops every dominated rule, thinning drops the most crowded, a new bound keeps its sign,
  and the last column can be one of the two that a new rule is sure to use. None of these shifts
  the results measurably.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.modenar.adjustment import adjust, running_maxima
from qarmine.algorithms.modenar.thinning import prune, put_crowded_last
from qarmine.algorithms.modenar.trials import make_mutant, make_trial, trial_wins
from qarmine.algorithms.modenar.vectors import (
    N_WORK_SLOTS,
    TRIAL,
    Vectors,
    anchor,
    draw_roles,
    evaluate,
)
from qarmine.algorithms.operators.decoding import as_rules
from qarmine.algorithms.operators.draws import draw_value
from qarmine.algorithms.operators.genomes.genome import bounds_key, copy_genes, length_logarithms
from qarmine.algorithms.operators.genomes.roster import find_equal, new_roster, release
from qarmine.algorithms.operators.workspace import (
    Settings,
    Workspace,
    as_settings,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import (
    AmplitudeFactor,
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
    Weight,
)
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel
from qarmine.core.gene import GENE, set_bounds
from qarmine.core.index import Index
from qarmine.core.intrinsics import signed
from qarmine.rules.ruleset import RuleSet

_RANDOM_TRIES = 100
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


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings = new_workspace(task), as_settings(params)
    n_slots, n_columns = 2 * params.population_size + 2, len(task.dataset.attributes)
    population = Vectors(
        np.zeros((n_slots + N_WORK_SLOTS, n_columns), GENE),
        np.zeros((n_slots + N_WORK_SLOTS, 4)),
        new_roster(n_slots),
        length_logarithms(n_columns),
    )
    highest_so_far = running_maxima(task.index)

    def rules() -> RuleSet:
        members = population.roster.lineup[:size].copy()
        best = members[: prune(population.objectives, members)]
        return as_rules(task, population.genes.take(best, axis=0))

    size = _populate(work, settings, population)
    for pause in pauses(task, params.max_evaluations):
        size = _evolve(work, settings, population, highest_so_far, size, pause)
        task.checkpoint(rules)
    return rules()


@kernel
def _populate(work: Workspace, settings: Settings, population: Vectors) -> int:
    """Draw different rules that cover some row; once that proves hard, centre them on rows."""
    roster, columns, size, n_failed = population.roster, work.index.columns, signed(0), 0
    while size < settings.population_size and n_failed < _RANDOM_TRIES:
        genes = population.genes[size]
        for column in range(len(genes)):
            one = draw_value(work.rng, columns[column])
            other = one if columns[column].nominal else draw_value(work.rng, columns[column])
            set_bounds(genes[column], min(one, other), max(one, other))
        draw_roles(work.rng, genes)
        key = roster.keys[size] = bounds_key(columns, genes)
        if evaluate(work, population, size) and find_equal(roster, roster.lineup[:size], key) < 0:
            size, n_failed = size + 1, 0
        else:
            n_failed += 1
    for slot in range(size, settings.population_size):
        anchor(work, settings, population, slot)
    return settings.population_size


@kernel
def _evolve(
    work: Workspace,
    settings: Settings,
    population: Vectors,
    highest_so_far: np.ndarray,
    size: int,
    pause: int,
) -> int:
    roster, rows = population.roster, np.empty(work.index.order.shape[1], np.uint32)
    midpoints = np.empty((population.genes.shape[1], len(roster.lineup)))
    while True:
        size = prune(population.objectives, roster.lineup[:size])
        if size > settings.nondominated_limit:
            put_crowded_last(population, size, midpoints)
            size = settings.nondominated_limit
        release(roster, size)
        size = _breed(work, settings, population, size)
        for member in range(size):
            roster.lineup[member] = roster.spare[member]
            adjust(work, population.genes[roster.lineup[member]], highest_so_far, rows)
        if work.meter[0] >= pause:
            return size


@inline
def _breed(work: Workspace, settings: Settings, population: Vectors, n_parents: int) -> int:
    """Put the next population in the first spare slots, and return its size."""
    size = n_clashes = n_fruitless = signed(0)
    while size < settings.population_size and n_fruitless < 10 * settings.population_size:
        parent = make_mutant(work, settings, population, n_parents)
        make_trial(work, settings, population, parent)
        winner = TRIAL if trial_wins(settings, population.objectives, parent) else parent
        new_size = _admit(work.index, population, winner, size)
        n_clashes += new_size == size
        if n_clashes >= _PATIENCE and winner != TRIAL:
            new_size = _admit(work.index, population, TRIAL, new_size)
        size, n_fruitless = new_size, 0 if new_size > size else n_fruitless + 1
    return size


@inline
def _admit(index: Index, population: Vectors, slot: int, size: int) -> int:
    """Copy a rule to the next population unless it is there already, and return the new size."""
    roster, key = population.roster, bounds_key(index.columns, population.genes[slot])
    if find_equal(roster, roster.spare[:size], key) >= 0:
        return size
    new = roster.spare[size]
    roster.keys[new] = key
    copy_genes(population.genes[new], population.genes[slot])
    for objective in range(4):
        population.objectives[new, objective] = population.objectives[slot, objective]
    return size + 1


ALGORITHM = Algorithm(
    "modenar",
    search,
    Parameters,
    summary="multi-objective differential evolution of the bounds of interval rules",
    citation="B. Alatas, E. Akin and A. Karci, Applied Soft Computing 8 (2008) 646–656.",
)
