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

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.dominance import dominates
from qarmine.algorithms.operators.draws import Column, centre_on_row, draw_value
from qarmine.algorithms.operators.genomes.genome import (
    bounds_key,
    copy_genes,
    count_role,
    count_rule,
    genomes_as_rules,
    length_logarithms,
    rows_key,
)
from qarmine.algorithms.operators.genomes.roster import (
    Roster,
    find_equal,
    new_roster,
    release,
    remove_at,
    sort_fittest_first,
)
from qarmine.algorithms.operators.intervals.space import AmplitudeFactor
from qarmine.algorithms.operators.workspace import (
    Settings,
    Workspace,
    as_settings,
    memo_slot,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
    Weight,
)
from qarmine.algorithms.task import Task
from qarmine.core.bitmap import list_rows
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, fill_bits, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED, Gene, locate, set_bounds
from qarmine.core.index import Index
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, draw_to_front, normal, random, two_below
from qarmine.rules.ruleset import RuleSet

_RANDOM_TRIES, _BOUND_TRIES, _MUTANT_TRIES, _TRIAL_TRIES = 100, 16, 16, 21
_PATIENCE = 16  # winners that equal a member, after which a generation admits losing trials too
_N_WORK_SLOTS = 6  # at the end, outside the roster
_MUTANT, _TRIAL, _STAND_INS = signed(-1), signed(-2), signed(-6)  # the last is the first of four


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


class Vectors(NamedTuple):
    genes: np.ndarray  # GENE, (slots, columns)
    objectives: np.ndarray  # float64, (slots, 4)
    roster: Roster
    logs: np.ndarray


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings = new_workspace(task), as_settings(params)
    n_slots, n_columns = 2 * params.population_size + 2, len(task.dataset.attributes)
    population = Vectors(
        np.zeros((n_slots + _N_WORK_SLOTS, n_columns), GENE),
        np.zeros((n_slots + _N_WORK_SLOTS, 4)),
        new_roster(n_slots),
        length_logarithms(n_columns),
    )
    highest_so_far = _running_maxima(task.index)

    def rules() -> RuleSet:
        members = population.roster.lineup[:size].copy()
        best = members[: _prune(population.objectives, members)]
        return genomes_as_rules(task, population.genes.take(best, axis=0))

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
        _draw_roles(work.rng, genes)
        key = roster.keys[size] = bounds_key(columns, genes)
        if _evaluate(work, population, size) and find_equal(roster, roster.lineup[:size], key) < 0:
            size, n_failed = size + 1, 0
        else:
            n_failed += 1
    for slot in range(size, settings.population_size):
        _anchor(work, settings, population, slot)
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
        size = _prune(population.objectives, roster.lineup[:size])
        if size > settings.nondominated_limit:
            _put_crowded_last(population, size, midpoints)
            size = settings.nondominated_limit
        release(roster, size)
        size = _breed(work, settings, population, size)
        for member in range(size):
            roster.lineup[member] = roster.spare[member]
            _adjust(work, population.genes[roster.lineup[member]], highest_so_far, rows)
        if work.meter[0] >= pause:
            return size


@inline
def _draw_roles(rng: Rng, genes: np.ndarray) -> None:
    for column in range(len(genes)):
        genes[column].role = below(rng, 3)
    first, second = two_below(rng, len(genes))
    genes[first].role, genes[second].role = ANTECEDENT, CONSEQUENT


@routine
def _anchor(work: Workspace, settings: Settings, population: Vectors, slot: int) -> None:
    """Put a new rule around a random row."""
    genes, row = population.genes[slot], below(work.rng, work.index.order.shape[1])
    for column in range(len(genes)):
        centre_on_row(work.rng, work.index, column, genes[column], row, settings.amplitude_factor)
    _draw_roles(work.rng, genes)
    _evaluate(work, population, slot)


@inline
def _evaluate(work: Workspace, population: Vectors, slot: int) -> bool:
    """Say whether a rule covers any row, and set its objectives."""
    genes, objectives = population.genes[slot], population.objectives[slot]
    key = rows_key(work.index, genes)
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.x, counts.xy = count_rule(work, genes)
    length, width = 0, 0.0
    for column in range(len(genes)):
        domain = work.index.columns[column]
        if genes[column].role != UNUSED:
            length += 1
            if domain.high > domain.low:
                width += (genes[column].high - genes[column].low) / (domain.high - domain.low)
    objectives[0] = counts.xy / work.index.order.shape[1]
    objectives[1] = confidence(counts.x, counts.xy)
    objectives[2] = population.logs[count_role(genes, ANTECEDENT)] / population.logs[length]
    objectives[3] = abs(1 - width / length)
    work.meter[0] += 1
    return counts.xy > 0


@inline
def _point(objectives: np.ndarray, slot: int) -> tuple[float, float, float, float]:
    return objectives[slot, 0], objectives[slot, 1], objectives[slot, 2], objectives[slot, 3]


@kernel
def _prune(objectives: np.ndarray, members: np.ndarray) -> int:
    """Delete the dominated members from a list of slots, and return its new length."""
    size = len(members)
    for position in range(size - 1, -1, -1):
        own = _point(objectives, members[position])
        for other in members[:size]:
            if dominates(_point(objectives, other), own):
                size = remove_at(members[:size], position)
                break
    return size


@routine
def _put_crowded_last(population: Vectors, size: int, midpoints: np.ndarray) -> None:
    roster, members = population.roster, population.roster.lineup[:size]
    for member, slot in enumerate(members):
        for column, gene in enumerate(population.genes[slot]):
            midpoints[column, member] = (gene.low + gene.high) / 2
    for member, slot in enumerate(members):
        roster.fitness[slot] = _spacing(midpoints, member, roster.scratch[0, :size])
    sort_fittest_first(roster, members)


@inline
def _spacing(midpoints: np.ndarray, member: int, squares: np.ndarray) -> float:
    """Add the distances from a member to the two nearest others."""
    for other in range(len(squares)):
        squares[other] = 0
    for column in range(len(midpoints)):
        own = midpoints[column, member]
        for other in range(len(squares)):
            gap = midpoints[column, other] - own
            squares[other] += gap * gap
    squares[member] = nearest = second = np.inf
    for square in squares:
        if square < second:
            nearest, second = min(nearest, square), max(nearest, square)
    return np.sqrt(nearest) + np.sqrt(second)


@inline
def _breed(work: Workspace, settings: Settings, population: Vectors, n_parents: int) -> int:
    """Put the next population in the first spare slots, and return its size."""
    size = n_clashes = n_fruitless = signed(0)
    while size < settings.population_size and n_fruitless < 10 * settings.population_size:
        parent = _make_mutant(work, settings, population, n_parents)
        _make_trial(work, settings, population, parent)
        winner = _TRIAL if _trial_wins(settings, population.objectives, parent) else parent
        new_size = _admit(work.index, population, winner, size)
        n_clashes += new_size == size
        if n_clashes >= _PATIENCE and winner != _TRIAL:
            new_size = _admit(work.index, population, _TRIAL, new_size)
        size, n_fruitless = new_size, 0 if new_size > size else n_fruitless + 1
    return size


@inline
def _make_mutant(work: Workspace, settings: Settings, population: Vectors, n_parents: int) -> int:
    """Give a parent's roles new bounds, until they cover some row. Returns that parent's slot."""
    lineup, genes, mutant = population.roster.lineup, population.genes, population.genes[_MUTANT]
    for n_failed in range(_MUTANT_TRIES + 1):
        is_last = n_failed == _MUTANT_TRIES
        draw_to_front(work.rng, lineup, n_parents, min(4, n_parents))
        for place in range(4):
            if place >= n_parents or (is_last and place == 0):
                _anchor(work, settings, population, _STAND_INS + place)
        parent = _STAND_INS if is_last else signed(lineup[0])
        a, b, c = (
            _donor(lineup, n_parents, 1),
            _donor(lineup, n_parents, 2),
            _donor(lineup, n_parents, 3),
        )

        work.meter[0] += 1
        size = EVERY_ROW
        for is_used in (True, False):  # only the genes in use can fail, so they go first
            for column in range(len(mutant)):
                gene, role = mutant[column], genes[parent, column].role
                if (role != UNUSED) == is_used and (size or is_last):
                    donors = genes[a, column], genes[b, column], genes[c, column]
                    _differ(work.rng, work.index.columns[column], gene, donors)
                    gene.role = role
                    if is_used:
                        size = narrow(work.index, work.cover, size, column, gene)
        if size:
            break
    for column in range(len(mutant)):
        _pull_halfway_back(work.index.columns[column], mutant[column])
    return parent


@inline
def _donor(lineup: np.ndarray, n_parents: int, place: int) -> int:
    return signed(lineup[place]) if place < n_parents else _STAND_INS + place


@inline
def _differ(rng: Rng, column: Column, gene: Gene, donors: tuple[Gene, Gene, Gene]) -> None:
    """Set each bound to a + G × (b − c) for a normal G, trying to stay inside the domain."""
    a, b, c = donors
    if column.nominal:
        label = draw_value(rng, column)
        set_bounds(gene, label, label)
        return
    low, high = column.low, column.high
    for _ in range(_BOUND_TRIES):
        last_low, last_high = low, high
        one = a.low + _step(rng, column, b.low - c.low)
        other = a.high + _step(rng, column, b.high - c.high)
        low, high = min(one, other), max(one, other)
        if (low >= column.low) & (high <= column.high):
            break
    else:
        low = (last_low + column.low) / 2 if last_low < column.low else low
        high = (last_high + column.high) / 2 if last_high > column.high else high
    set_bounds(gene, low, high)


@inline
def _step(rng: Rng, column: Column, difference: float) -> float:
    step = normal(rng) * difference
    return np.floor(step + 0.5) if column.whole else step


@inline
def _pull_halfway_back(column: Column, gene: Gene) -> None:
    low, high = min(gene.low, gene.high), max(gene.low, gene.high)
    low, high = max(low, (low + column.low) / 2), min(high, (high + column.high) / 2)
    if (low != gene.low) | (high != gene.high):
        set_bounds(gene, low, high)


@inline
def _make_trial(work: Workspace, settings: Settings, population: Vectors, parent: int) -> None:
    """Mix the mutant's genes with its parent's, until they cover some row."""
    genes, rate = population.genes, settings.crossover_probability
    later_rate = rate + (1 - rate) / (genes.shape[1] - 1)
    for _ in range(_TRIAL_TRIES):
        for column in range(genes.shape[1]):
            source = _MUTANT if random(work.rng) < (later_rate if column else rate) else parent
            copy_record(genes[_TRIAL, column], genes[source, column])
        if _evaluate(work, population, _TRIAL):
            return
    _anchor(work, settings, population, _TRIAL)


@inline
def _trial_wins(settings: Settings, objectives: np.ndarray, parent: int) -> bool:
    trial, old = _point(objectives, _TRIAL), _point(objectives, parent)
    return dominates(trial, old) or _weighted(settings, trial) > _weighted(settings, old)


@inline
def _weighted(settings: Settings, point: tuple[float, float, float, float]) -> float:
    return (
        settings.support_weight * point[0]
        + settings.confidence_weight * point[1]
        + settings.comprehensibility_weight * point[2]
        + settings.amplitude_weight * point[3]
    )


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


@kernel
def _running_maxima(index: Index) -> np.ndarray:
    """Find each column's highest level from row 1 up to each row."""
    maxima = np.empty_like(index.row_levels)
    for column, domain in enumerate(index.columns):
        highest = maxima[column, 0] = domain.first
        for row in range(1, maxima.shape[1]):
            level = index.row_levels[column, row]
            highest = maxima[column, row] = max(highest, level) if level < domain.stop else highest
    return maxima


@inline
def _adjust(
    work: Workspace, genes: np.ndarray, highest_so_far: np.ndarray, rows: np.ndarray
) -> None:
    """Refit every gene, used or not, as KEEL does: it reads row i for the i-th covered row."""
    index, size = work.index, EVERY_ROW
    for column in range(len(genes)):
        size = narrow(index, work.cover, size, column, genes[column])
        if size == 0:
            return
    fill_bits(work.cover, size)
    list_rows(work.cover.bits, rows)

    for column in range(len(genes)):
        gene, levels, missing = genes[column], index.row_levels[column], index.columns[column].stop
        locate(index, column, gene)
        low = levels[rows[0]]
        high = max(low, highest_so_far[column, size - 1])
        for i in range(1, size):
            if low <= gene.first:  # no covered value is lower
                break
            if levels[rows[i]] < low and levels[i] != missing:
                low = levels[i]
        gene.low, gene.high = index.levels[low], index.levels[high]
        gene.first, gene.stop = low, high + 1


ALGORITHM = Algorithm(
    "modenar",
    search,
    Parameters,
    summary="multi-objective differential evolution of the bounds of interval rules",
    citation="B. Alatas, E. Akin and A. Karci, Applied Soft Computing 8 (2008) 646–656.",
)
