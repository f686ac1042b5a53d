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
from qarmine.compiling.intrinsics import copy_record, signed
from qarmine.core.bitmap import list_rows
from qarmine.core.chromosome import rows_key
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, fill_bits, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, locate, set_bounds
from qarmine.core.index import Index
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, draw_to_front, normal, random, two_below
from qarmine.evolution.columns import ColumnRecord, round_if_whole
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.dominance import Point, dominates, point
from qarmine.evolution.draws import centre_on_row, draw_row, draw_value
from qarmine.evolution.population import Population, copy_rule, new_population, sort_fittest_first
from qarmine.evolution.workspace import Settings, Workspace, as_settings, count_rule, new_workspace
from qarmine.miners.keel.genome import bounds_key, length_logarithms, list_genes
from qarmine.miners.keel.order import find_equal, free_other_slots, remove_at
from qarmine.rules.ruleset import RuleSet

_RANDOM_TRIES = 100  # failures in a row, after which the first rules are drawn around rows instead
_FRUITLESS_TRIES_PER_PLACE = 10  # a generation ends after so many trials in a row that add nobody
_PATIENCE = 16  # winners that equal a member, after which a generation admits losing trials too

# The first slots hold no members, but the mutant, the trial, and four rules that stand in for
# the parent and the three donors when there are too few.
_MUTANT, _TRIAL, _FIRST_STAND_IN = signed(0), signed(1), signed(2)
_N_STAND_INS = 4
_N_RESERVED = 2 + _N_STAND_INS

_SUPPORT, _CONFIDENCE, _COMPREHENSIBILITY, _NARROWNESS = range(4)  # the rows of the objectives

# How many times KEEL retries each draw before it accepts a bad one.
_BOUND_TRIES = 16  # for bounds inside the column's domain
_MUTANT_TRIES = 16  # for a mutant that covers a row
_TRIAL_TRIES = 21  # for a trial that covers a row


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
    n_slots = _N_RESERVED + 2 * (params.population_size + 1)  # a generation can end with one extra
    population = new_population(n_slots, n_columns, n_objectives=4)
    population.order[:] += _N_RESERVED
    highest_so_far = _running_maxima(task.index)

    def rules() -> RuleSet:
        members = population.order[:size].copy()
        best = members[: _prune(population, members)]
        return as_rules(task, population.genes.take(best, axis=0))

    size = _populate(work, population)
    while True:
        size = _evolve(work, population, highest_so_far, size)
        yield rules


@kernel
def _populate(work: Workspace, population: Population) -> int:
    """Draw different rules that cover some row; once that proves hard, centre them on rows."""
    order, columns, wanted = population.order, work.index.columns, work.settings.population_size
    size = n_failed = signed(0)
    while size < wanted and n_failed < _RANDOM_TRIES and may_evaluate(work.meter):
        slot = signed(order[size])
        genes = population.genes[slot]
        for column in range(len(genes)):
            one = draw_value(work.rng, columns[column])
            other = one if columns[column].nominal else draw_value(work.rng, columns[column])
            set_bounds(genes[column], min(one, other), max(one, other))
        _draw_roles(work.rng, genes)
        key = population.keys[slot] = bounds_key(columns, genes)
        if _evaluate(work, population, slot) and find_equal(population, order[:size], key) < 0:
            size += 1
            n_failed = 0
        else:
            n_failed += 1
    for position in range(size, wanted):
        _draw_around_row(work, population, signed(order[position]))
    return wanted


@kernel
def _evolve(work: Workspace, population: Population, highest_so_far: np.ndarray, size: int) -> int:
    """Run generations on `size` members, and return their new number."""
    order = population.order
    rows = np.empty(work.n_rows, np.uint32)  # room for `_adjust`
    midpoints = np.empty((population.genes.shape[1], len(order)))  # room for `_put_crowded_last`
    while goes_on(work.meter):
        size = _prune(population, order[:size])
        if size > work.settings.nondominated_limit:
            _put_crowded_last(population, size, midpoints)
            size = work.settings.nondominated_limit
        free_other_slots(population, size)
        n_children = _breed(work, population, size)
        if not may_evaluate(work.meter):  # the generation was cut short, so keep the parents
            break
        size = n_children
        for position in range(size):
            order[position] = population.spare[_N_RESERVED + position]
            _adjust(work, population.genes[order[position]], highest_so_far, rows)
    return size


@inline
def _breed(work: Workspace, population: Population, n_parents: int) -> int:
    """Put the next population in the first spare slots, and return its size."""
    wanted = work.settings.population_size
    most_fruitless = _FRUITLESS_TRIES_PER_PLACE * wanted
    size = n_clashes = n_fruitless = signed(0)
    while size < wanted and n_fruitless < most_fruitless and may_evaluate(work.meter):
        parent = _make_mutant(work, population, n_parents)
        _make_trial(work, population, parent)
        winner = _TRIAL if _trial_wins(work.settings, population, parent) else parent
        new_size = _admit(work.index, population, winner, size)
        n_clashes += new_size == size
        if n_clashes >= _PATIENCE and winner != _TRIAL:
            new_size = _admit(work.index, population, _TRIAL, new_size)
        n_fruitless = 0 if new_size > size else n_fruitless + 1
        size = new_size
    return size


@inline
def _admit(index: Index, population: Population, slot: int, size: int) -> int:
    """Copy a rule to the next population unless it is there already, and return the new size."""
    key = population.keys[slot] = bounds_key(index.columns, population.genes[slot])
    admitted = population.spare[_N_RESERVED:]
    if find_equal(population, admitted[:size], key) >= 0:
        return size
    copy_rule(population, admitted[size], population, slot)
    return size + 1


# MODENAR's rules: how they are drawn and evaluated.


@inline
def _draw_roles(rng: Rng, genes: np.ndarray) -> None:
    """Give every gene a random role, and make sure that each side has one."""
    for column in range(len(genes)):
        genes[column].role = below(rng, 3)
    first, second = two_below(rng, len(genes))
    genes[first].role, genes[second].role = ANTECEDENT, CONSEQUENT


@routine
def _draw_around_row(work: Workspace, population: Population, slot: int) -> None:
    """Fill a slot with a new, evaluated rule whose intervals are centred on a random row."""
    genes, row = population.genes[slot], draw_row(work.rng, work.index)
    for gene in genes:
        centre_on_row(work.rng, work.index, gene, row, work.settings.amplitude_factor)
    _draw_roles(work.rng, genes)
    _evaluate(work, population, slot)


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> bool:
    """Set a rule's objectives, and say whether it covers any row."""
    objectives, logs = population.objectives, work.own
    rule = list_genes(population, slot)
    length = len(rule.used)
    counts = count_rule(work, rule, rows_key(work.index, rule))
    width = 0.0
    for gene in rule.genes:
        domain = work.index.columns[gene.column]
        if gene.role != UNUSED and domain.high > domain.low:
            width += (gene.high - gene.low) / (domain.high - domain.low)
    objectives[_SUPPORT, slot] = counts.xy / work.n_rows
    objectives[_CONFIDENCE, slot] = confidence(counts.x, counts.xy)
    objectives[_COMPREHENSIBILITY, slot] = logs[length - rule.n_consequents] / logs[length]
    objectives[_NARROWNESS, slot] = abs(1 - width / length)
    work.meter[0].spent += 1
    return counts.xy > 0


# Choosing the parents: the non-dominated rules, and of those the least crowded.


@kernel
def _prune(population: Population, members: np.ndarray) -> int:
    """Delete the dominated members from a list of slots, and return its new length."""
    objectives, origin, size = population.objectives, population.origin, len(members)
    for position in range(size - 1, -1, -1):
        own = point(objectives, members[position], origin)
        for other in members[:size]:
            if dominates(point(objectives, other, origin), own):
                size = remove_at(members[:size], position)
                break
    return size


@routine
def _put_crowded_last(population: Population, size: int, midpoints: np.ndarray) -> None:
    """Sort the members by falling distance to their neighbours, between intervals' midpoints."""
    members = population.order[:size]
    for member, slot in enumerate(members):
        for column, gene in enumerate(population.genes[slot]):
            midpoints[column, member] = (gene.low + gene.high) / 2
    for member, slot in enumerate(members):
        population.fitness[slot] = _spacing(midpoints, member, population.scratch[0, :size])
    sort_fittest_first(population, members)


@inline
def _spacing(midpoints: np.ndarray, member: int, squares: np.ndarray) -> float:
    """Add the distances from a member to the two nearest others. `squares` is scratch."""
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


# Differential evolution: a mutant from three donors, then a trial that challenges a parent.


@inline
def _make_mutant(work: Workspace, population: Population, n_parents: int) -> int:
    """Fill the slot _MUTANT with a random parent's roles and new bounds; give that parent's slot.

    The bounds come from three donors, which are drawn again until the mutant covers a row. On the
    last try the parent is a new rule, and the mutant stays whatever it covers.
    """
    order, genes, mutant = population.order, population.genes, population.genes[_MUTANT]
    for n_failed in range(_MUTANT_TRIES + 1):
        is_last = n_failed == _MUTANT_TRIES or not may_evaluate(work.meter)
        draw_to_front(work.rng, order, n_parents, min(_N_STAND_INS, n_parents))
        for place in range(_N_STAND_INS):  # the parent, then the donors
            if place >= n_parents or (is_last and place == 0):
                _draw_around_row(work, population, _FIRST_STAND_IN + place)
        parent = _FIRST_STAND_IN if is_last else signed(order[0])
        base = _donor(order, n_parents, 1)
        plus = _donor(order, n_parents, 2)
        minus = _donor(order, n_parents, 3)

        work.meter[0].spent += 1
        size = EVERY_ROW
        for is_used in (True, False):  # only the genes in use can fail, so they go first
            for column in range(len(mutant)):
                gene, role = mutant[column], genes[parent, column].role
                if (role != UNUSED) == is_used and (size or is_last):
                    donors = genes[base, column], genes[plus, column], genes[minus, column]
                    _add_difference(work.rng, work.index.columns[column], gene, donors)
                    gene.role = role
                    if is_used:
                        size = narrow(work.index, work.cover, size, gene)
        if size or is_last:
            break
    for column in range(len(mutant)):
        _pull_halfway_back(work.index.columns[column], mutant[column])
    return parent


@inline
def _donor(order: np.ndarray, n_parents: int, place: int) -> int:
    return signed(order[place]) if place < n_parents else _FIRST_STAND_IN + place


@inline
def _add_difference(
    rng: Rng, column: ColumnRecord, gene: Gene, donors: tuple[Gene, Gene, Gene]
) -> None:
    """Set each bound to base + G × (plus − minus) for a normal G, if possible inside the domain."""
    base, plus, minus = donors
    if column.nominal:
        label = draw_value(rng, column)
        set_bounds(gene, label, label)
        return
    low, high = column.low, column.high
    for _ in range(_BOUND_TRIES):
        last_low, last_high = low, high
        one = base.low + round_if_whole(column, normal(rng) * (plus.low - minus.low))
        other = base.high + round_if_whole(column, normal(rng) * (plus.high - minus.high))
        low, high = min(one, other), max(one, other)
        if (low >= column.low) & (high <= column.high):
            break
    else:  # KEEL then repairs the bounds of the try before the last
        low = (last_low + column.low) / 2 if last_low < column.low else low
        high = (last_high + column.high) / 2 if last_high > column.high else high
    set_bounds(gene, low, high)


@inline
def _pull_halfway_back(column: ColumnRecord, gene: Gene) -> None:
    """Move a bound that lies outside the domain halfway to its edge."""
    low, high = min(gene.low, gene.high), max(gene.low, gene.high)
    low, high = max(low, (low + column.low) / 2), min(high, (high + column.high) / 2)
    if (low != gene.low) | (high != gene.high):
        set_bounds(gene, low, high)


@inline
def _make_trial(work: Workspace, population: Population, parent: int) -> None:
    """Fill the slot _TRIAL with a mix of the mutant and its parent that covers some row."""
    genes, rate = population.genes, work.settings.crossover_probability
    later_rate = rate + (1 - rate) / (genes.shape[1] - 1)  # KEEL's, for all columns but the first
    for _ in range(_TRIAL_TRIES):
        for column in range(genes.shape[1]):
            source = _MUTANT if random(work.rng) < (later_rate if column else rate) else parent
            copy_record(genes[_TRIAL, column], genes[source, column])
        if _evaluate(work, population, _TRIAL):
            return
    _draw_around_row(work, population, _TRIAL)


@inline
def _trial_wins(settings: Settings, population: Population, parent: int) -> bool:
    trial = point(population.objectives, _TRIAL, population.origin)
    old = point(population.objectives, parent, population.origin)
    return dominates(trial, old) or _weighted(settings, trial) > _weighted(settings, old)


@inline
def _weighted(settings: Settings, objectives: Point) -> float:
    support, confidence, comprehensibility, narrowness = objectives
    return (
        settings.support_weight * support
        + settings.confidence_weight * confidence
        + settings.comprehensibility_weight * comprehensibility
        + settings.amplitude_weight * narrowness
    )


# KEEL's refitting of intervals after each generation, which reads the wrong rows.


@kernel
def _running_maxima(index: Index) -> np.ndarray:
    """For each column and row r, find the highest level in rows 1 to r: shape (columns, rows).

    `_adjust` can then look its upper bounds up.
    """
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
    """Refit every gene, used or not, to the rows that satisfy all of them, with KEEL's mistake.

    KEEL reads row i of the file where it should read the i-th of those rows. Only the first value,
    and the test for a new lower bound, come from the right row.
    """
    index, size = work.index, EVERY_ROW
    for gene in genes:
        size = narrow(index, work.cover, size, gene)
        if size == 0:
            return
    fill_bits(work.cover, size)
    list_rows(work.cover.bits, rows)

    for column in range(len(genes)):
        gene, levels = genes[column], index.row_levels[column]
        missing = index.columns[column].stop  # the level of a blank cell
        locate(index, gene)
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
