"""MOEA-Ghosh.

A Pareto genetic algorithm for rules with any number of conditions on either side. A condition has
one bound, or tests one label for equality or difference. It maximises interestingness, confidence
and comprehensibility. Parents are drawn with a chance that falls with their front, and an archive,
which never breeds, keeps every non-dominated rule.

Kept from KEEL:

- Interestingness is confidence × the consequent's coverage × (1 − support / rows). The last factor
  is nearly 1, so rules that hold in every row go unpunished.
- Only the children of a crossing mutate.
- A rule of no support is reported if no supported rule is as comprehensible.

Departures from KEEL:

- The first population has no extra member and may hold copies, the last one reaches the archive,
  and the size of the last front does not change anyone's chance.
- A rule is not reported if one of its conditions alone selects no row.
- There is no amplitude factor, which has no effect in KEEL.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.columns import Column
from qarmine.algorithms.operators.decoding import as_rules
from qarmine.algorithms.operators.dominance import count_dominators, next_front
from qarmine.algorithms.operators.draws import draw_uncovered_row, draw_value, value_or_draw
from qarmine.algorithms.operators.genomes.genome import (
    count_role,
    count_rule,
    length_logarithms,
    narrow_by_side,
    repair,
    rows_key,
)
from qarmine.algorithms.operators.pareto_archive import ParetoArchive, offer_to
from qarmine.algorithms.operators.population import Population, copy_rule, find_key, new_population
from qarmine.algorithms.operators.workspace import (
    MAX_GENERATIONS,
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
)
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import EVERY_ROW, remove_from
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, Gene, set_bounds
from qarmine.core.index import ALL_ROWS
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, coin, random
from qarmine.rules.ruleset import RuleSet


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

    keys: np.ndarray
    objectives: np.ndarray
    n_dominators: np.ndarray
    listed: np.ndarray
    depths: np.ndarray


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings, size = new_workspace(task), as_settings(params), params.population_size
    parents, children = new_population(task, size), new_population(task, size)
    archive, logs = ParetoArchive(task), length_logarithms(len(task.dataset.attributes))

    def rules() -> RuleSet:
        return as_rules(task, archive.store.genes[: archive.size])

    _populate(work, settings, logs, parents)
    archive.offer(parents, size)
    for pause in pauses(task, params.max_evaluations):
        archive.make_room(2 * size)
        archive.size, n_generations = _evolve(
            work, settings, logs, parents, children, archive.store, archive.size, pause
        )
        if n_generations % 2:
            parents, children = children, parents
        task.checkpoint(rules)
    return rules()


@kernel
def _populate(work: Workspace, settings: Settings, logs: np.ndarray, members: Population) -> None:
    """Take each member's values from a row that the members before it do not cover."""
    index, uncovered = work.index, work.index.bitmaps[ALL_ROWS].copy()
    for slot in range(settings.population_size):
        row, genes = draw_uncovered_row(work.rng, index, uncovered), members.genes[slot]
        for column in range(len(genes)):
            value = value_or_draw(work.rng, index, column, row)
            _draw_gene(work.rng, index.columns[column], genes[column], value)
        _evaluate(work, settings, logs, members, slot)
        remove_from(work.cover, count_rule(work, genes)[1], uncovered)


@kernel
def _evolve(
    work: Workspace,
    settings: Settings,
    logs: np.ndarray,
    parents: Population,
    children: Population,
    archive: Population,
    n_archived: int,
    pause: int,
) -> tuple[int, int]:
    """Run generations, in which the two populations take turns, while the archive has room.

    Returns the size of the archive and the number of generations.
    """
    size, n_generations = settings.population_size, 0
    weights, counters = np.empty(size, np.int64), np.empty((3, size + 1), np.int64)
    keys, objectives = np.empty(size, np.uint64), np.empty((3, size))
    fronts = Fronts(keys, objectives, counters[0], counters[1], counters[2])
    while n_generations < MAX_GENERATIONS and n_archived + size <= len(archive.keys):
        n_fronts = _weigh(parents, weights, fronts)
        for first in range(0, size, 2):
            mother = _draw_parent(work.rng, weights, n_fronts)
            father = _draw_parent(work.rng, weights, n_fronts)
            _breed(work, settings, logs, parents, (mother, father), children, first)
        n_archived = offer_to(archive, n_archived, children, size)
        parents, children, n_generations = children, parents, n_generations + 1
        if work.meter[0] >= pause:
            break
    return n_archived, n_generations


@routine
def _weigh(members: Population, weights: np.ndarray, fronts: Fronts) -> int:
    """Give the last front the weight 1, the one before it 2, and so on. Returns the largest."""
    n_distinct = 0
    for member, key in enumerate(members.keys):  # most members are copies, and are ranked once
        if find_key(fronts.keys, n_distinct, key) < 0:
            for objective in range(3):
                fronts.objectives[objective, n_distinct] = members.objectives[objective, member]
            fronts.keys[n_distinct], n_distinct = key, n_distinct + 1

    n_dominators, n_fronts, n_ranked = fronts.n_dominators[:n_distinct], 0, 0
    count_dominators(fronts.objectives, n_dominators)
    while n_ranked < n_distinct:
        size = next_front(fronts.objectives, n_dominators, fronts.listed)
        for rule in fronts.listed[:size]:
            fronts.depths[rule] = n_fronts
        n_fronts, n_ranked = n_fronts + 1, n_ranked + size
    for member, key in enumerate(members.keys):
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
    settings: Settings,
    logs: np.ndarray,
    parents: Population,
    pair: tuple[int, int],
    children: Population,
    first: int,
) -> None:
    """Put a pair of parents, or their children, in two slots. An odd last slot gets a parent."""
    rng, n_slots = work.rng, min(2, settings.population_size - first)
    for i in range(n_slots):
        copy_rule(children, first + i, parents, pair[i])
    if n_slots < 2 or random(rng) >= settings.crossover_probability:
        return

    genes, n_cuts, is_swapped = children.genes, settings.crossover_points, False
    for column in range(genes.shape[1]):
        if n_cuts and below(rng, genes.shape[1] - column) < n_cuts:
            n_cuts, is_swapped = n_cuts - 1, not is_swapped
        if is_swapped:
            copy_record(genes[first, column], parents.genes[pair[1], column])
            copy_record(genes[first + 1, column], parents.genes[pair[0], column])
    for child in range(first, first + 2):
        if random(rng) < settings.mutation_probability:
            column = below(rng, genes.shape[1])
            domain = work.index.columns[column]
            _draw_gene(rng, domain, genes[child, column], draw_value(rng, domain))
        _evaluate(work, settings, logs, children, child)


@inline
def _draw_gene(rng: Rng, column: Column, gene: Gene, value: float) -> None:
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
def _evaluate(
    work: Workspace, settings: Settings, logs: np.ndarray, members: Population, slot: int
) -> None:
    """Repair a rule and set its objectives, unless it is still the rule that the slot held."""
    genes, n = members.genes[slot], work.index.order.shape[1]
    work.meter[0] += 1
    key = rows_key(work.index, genes)
    if key and key == members.keys[slot]:
        return
    if repair(work.rng, genes, prefers_unused=False):
        key = rows_key(work.index, genes)
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        counts.key = key
        counts.x, counts.xy = count_rule(work, genes)
        counts.y = counts.xy and narrow_by_side(work, EVERY_ROW, genes, signed(CONSEQUENT))

    certainty, n_consequents = confidence(counts.x, counts.xy), count_role(genes, CONSEQUENT)
    brevity = logs[n_consequents] / logs[n_consequents + count_role(genes, ANTECEDENT)]
    interest = certainty * confidence(counts.y, counts.xy) * (1 - counts.xy / n / n)
    members.objectives[0, slot] = interest
    members.objectives[1, slot] = certainty * (settings.n_objectives > 1)
    members.objectives[2, slot] = brevity * (settings.n_objectives > 2)
    members.keys[slot], members.members[slot].offered = key, False


ALGORITHM = Algorithm(
    "moea-ghosh",
    search,
    Parameters,
    summary="a Pareto genetic algorithm with an archive, for rules of one-sided conditions",
    citation="A. Ghosh and B. Nath, Information Sciences 163 (2004) 123–133.",
)
