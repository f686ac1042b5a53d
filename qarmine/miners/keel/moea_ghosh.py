"""MOEA-Ghosh.

Ghosh and Nath (2004) use a Pareto genetic algorithm for rules with any number of conditions on
either side. A condition has one bound, or tests one label for equality or difference. The search
maximises interestingness, confidence and comprehensibility. Parents are drawn with a chance that
falls with their front, and an archive, which never breeds, keeps every non-dominated rule.

Kept from KEEL, so that results can be compared with its own:

- Interestingness is confidence × the converse rule's confidence × (1 − support / rows). The last
  factor is nearly 1, so rules that hold in every row go unpunished.
- Only the children of a crossing mutate.
- A rule with zero support is reported if no rule with support is as comprehensible.

Departures from KEEL:

- The first population has no extra member and may hold copies, the last one reaches the archive,
  and the size of the last front does not change anyone's chance. These are simpler.
- A rule is not reported if one of its conditions alone selects no row, because bounds are printed
  as values of their column.
- There is no amplitude factor, because it has no effect in KEEL.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on
from qarmine.algorithms.parameters import (
    BaseParameters,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
)
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record
from qarmine.core.chromosome import count_consequent, cover_rule, rows_key
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import remove_from
from qarmine.core.gene import Gene, set_bounds
from qarmine.core.index import ALL_ROWS
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, coin, random
from qarmine.evolution.columns import ColumnRecord
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.dominance import count_dominators, next_front
from qarmine.evolution.draws import draw_uncovered_row, draw_value, value_or_draw
from qarmine.evolution.pareto_archive import ParetoArchive, offer_to
from qarmine.evolution.population import Population, copy_rule, find_key, new_population, rule_at
from qarmine.evolution.workspace import Workspace, as_settings, count_rule, new_workspace
from qarmine.miners.keel.genome import length_logarithms, list_genes, repair

_INTERESTINGNESS, _CONFIDENCE, _COMPREHENSIBILITY = range(3)  # the rows of the objectives


class Parameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    population_size: PopulationSize = 100
    n_objectives: Count = Field(
        default=3,
        ge=1,
        le=3,
        description="How many of interestingness, confidence and comprehensibility are used, "
        "in order.",
    )
    crossover_points: Count = Field(
        default=2, ge=0, description="Cuts in a crossing; at most one for each column."
    )
    crossover_probability: Fraction = Field(
        default=0.8, description="The chance that a pair of parents is crossed."
    )
    mutation_probability: Fraction = Field(
        default=0.02, description="The chance that a child has one gene drawn anew."
    )


class Fronts(NamedTuple):
    """Room for sorting the different rules of a population into fronts."""

    keys: np.ndarray  # uint64, (members,): those of the different rules, which the rest follow
    objectives: np.ndarray  # float64, (3, members)
    n_dominators: np.ndarray  # int64, (members,)
    listed: np.ndarray  # int64, (members + 1,): the rules of one front
    depths: np.ndarray  # int64, (members,): each rule's front, from 0


def search(task: Task, params: Parameters) -> Generations:
    size, n_columns = params.population_size, len(task.dataset.attributes)
    work = new_workspace(task, as_settings(params), own=length_logarithms(n_columns))
    parents = new_population(size, n_columns, n_objectives=3)
    children = new_population(size, n_columns, n_objectives=3)
    archive = ParetoArchive(parents)
    _populate(work, parents)
    archive.offer(parents, size)
    while True:
        archive.make_room(2 * size)
        archive.size, is_swapped = _evolve(work, parents, children, archive.store, archive.size)
        if is_swapped:
            parents, children = children, parents
        yield lambda: as_rules(task, archive.store.genes[: archive.size])


@kernel
def _populate(work: Workspace, population: Population) -> None:
    """Take each member's values from a row that the members before it do not cover."""
    index, uncovered = work.index, work.index.bitmaps[ALL_ROWS].copy()
    for slot in range(work.settings.population_size):
        row, genes = draw_uncovered_row(work.rng, index, uncovered), population.genes[slot]
        for column in range(len(genes)):
            value = value_or_draw(work.rng, index, column, row)
            _draw_gene(work.rng, index.columns[column], genes[column], value)
        _evaluate(work, population, slot)
        _, xy = cover_rule(index, work.cover, rule_at(population, slot), 0.0)
        remove_from(work.cover, xy, uncovered)


@kernel
def _evolve(
    work: Workspace, parents: Population, children: Population, archive: Population, n_archived: int
) -> tuple[int, bool]:
    """Run generations, in which the two populations take turns, while the archive has room.

    Returns the size of the archive, and whether the populations end up swapped.
    """
    size = work.settings.population_size
    weights = np.empty(size, np.int64)
    fronts = Fronts(
        keys=np.empty(size, np.uint64),
        objectives=np.empty((3, size)),
        n_dominators=np.empty(size, np.int64),
        listed=np.empty(size + 1, np.int64),
        depths=np.empty(size, np.int64),
    )
    is_swapped = False
    while n_archived + size <= len(archive.keys) and goes_on(work.meter):
        n_fronts = _weigh_by_front(parents, weights, fronts)
        for first in range(0, size, 2):
            mother = _draw_parent(work.rng, weights, n_fronts)
            father = _draw_parent(work.rng, weights, n_fronts)
            _breed(work, parents, (mother, father), children, first)
        n_archived = offer_to(archive, n_archived, children, size)
        parents, children = children, parents
        is_swapped = not is_swapped
    return n_archived, is_swapped


@routine
def _weigh_by_front(population: Population, weights: np.ndarray, fronts: Fronts) -> int:
    """Give the last front the weight 1, the one before it 2, and so on. Returns the largest."""
    n_distinct = 0
    for member, key in enumerate(population.keys):  # most members are copies, and are ranked once
        if find_key(fronts.keys, n_distinct, key) < 0:
            for objective in range(3):
                fronts.objectives[objective, n_distinct] = population.objectives[objective, member]
            fronts.keys[n_distinct] = key
            n_distinct += 1

    n_dominators = fronts.n_dominators[:n_distinct]
    n_fronts = n_ranked = 0
    count_dominators(fronts.objectives, population.origin, n_dominators)
    while n_ranked < n_distinct:
        size = next_front(fronts.objectives, population.origin, n_dominators, fronts.listed)
        for rule in fronts.listed[:size]:
            fronts.depths[rule] = n_fronts
        n_fronts += 1
        n_ranked += size
    for member, key in enumerate(population.keys):
        weights[member] = n_fronts - fronts.depths[find_key(fronts.keys, n_distinct, key)]
    return n_fronts


@inline
def _draw_parent(rng: Rng, weights: np.ndarray, largest: int) -> int:
    """Draw a member with a chance in proportion to its weight."""
    while True:
        member = below(rng, len(weights))
        if below(rng, largest) < weights[member]:
            return member


@inline
def _breed(
    work: Workspace,
    parents: Population,
    pair: tuple[int, int],
    children: Population,
    first: int,
) -> None:
    """Put a pair of parents, or their children, in two slots. An odd last slot gets a parent."""
    rng = work.rng
    n_slots = min(2, work.settings.population_size - first)
    for i in range(n_slots):
        copy_rule(children, first + i, parents, pair[i])
    if n_slots < 2 or random(rng) >= work.settings.crossover_probability:
        return

    genes = children.genes
    n_cuts, is_swapped = work.settings.crossover_points, False
    for column in range(genes.shape[1]):
        if n_cuts and below(rng, genes.shape[1] - column) < n_cuts:  # all places are as likely
            n_cuts, is_swapped = n_cuts - 1, not is_swapped
        if is_swapped:
            copy_record(genes[first, column], parents.genes[pair[1], column])
            copy_record(genes[first + 1, column], parents.genes[pair[0], column])
    for child in range(first, first + 2):
        if random(rng) < work.settings.mutation_probability:
            column = below(rng, genes.shape[1])
            domain = work.index.columns[column]
            _draw_gene(rng, domain, genes[child, column], draw_value(rng, domain))
        _evaluate(work, children, child)


@inline
def _draw_gene(rng: Rng, column: ColumnRecord, gene: Gene, value: float) -> None:
    """Draw a role, and one of the two comparisons with a value."""
    gene.role = below(rng, 3)
    if column.nominal:
        gene.negated = coin(rng)
        set_bounds(gene, value, value)
    elif coin(rng):
        set_bounds(gene, column.low, value)
    else:
        set_bounds(gene, value, column.high)


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Repair a rule and set its objectives, unless it is still the rule that the slot held."""
    work.meter[0].spent += 1
    logs, n = work.own, work.n_rows
    rule = list_genes(population, slot)
    needs_repair = rule.n_consequents in (0, len(rule.used))
    if needs_repair:
        repair(work.rng, rule.genes, prefers_unused=False)
        rule = list_genes(population, slot)
    key = rows_key(work.index, rule)
    if key == population.keys[slot] and not needs_repair:
        return
    counts = count_rule(work, rule, key)
    if counts.is_new:
        counts.y = count_consequent(work.index, work.cover, rule)[1] if counts.xy else 0

    objectives, n_objectives = population.objectives, work.settings.n_objectives
    forwards, backwards = confidence(counts.x, counts.xy), confidence(counts.y, counts.xy)
    comprehensibility = logs[rule.n_consequents] / logs[len(rule.used)]
    objectives[_INTERESTINGNESS, slot] = forwards * backwards * (1 - counts.xy / n / n)
    objectives[_CONFIDENCE, slot] = forwards * (n_objectives > 1)
    objectives[_COMPREHENSIBILITY, slot] = comprehensibility * (n_objectives > 2)
    population.keys[slot] = key
    population.members[slot].offered = False


ALGORITHM = Algorithm(
    "moea-ghosh",
    search,
    Parameters,
    summary="a Pareto genetic algorithm with an archive, for rules of one-sided conditions",
    citation="A. Ghosh and B. Nath, Information Sciences 163 (2004) 123–133.",
)
