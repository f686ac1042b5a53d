"""Alatasetal.

A genetic algorithm for positive and negative interval rules with any number of conditions on
either side. One fitness rewards support and confidence, and punishes length, width and the rows
that a parent covers with the same columns. The first population inverts parts of a few random
rules in every combination. Each generation breeds from its two best members, then by tournaments
and by mutation, which grows more likely as children come to equal the best. The last population,
tightened, is the result.

Kept from KEEL:

- Widths count in their own units and the penalty counts rows, so the results depend on units and
  on the size of the table. On a large table rare rules win, and there may be none to report.
- A drawn role is the antecedent two times in three, and never "unused": only inversion drops a
  condition. With three equal chances the rules are shorter and far more often trivial.
- The two best members give two different children, twice each, where the paper has four.
- Rules with a support below 0.001 are not reported.

Departures from KEEL:

- Reported measures are recounted from the tightened intervals; KEEL prints the earlier ones.
- Only rules that select the same rows are redundant. KEEL also deletes some that differ.
- A gene on labels always tests exactly one label.
- Every copy leaves the population, where KEEL spares one that follows its original; but a negated
  interval does not count as a copy of its positive mirror image.
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.draws import Column, draw_between, draw_interval, mutate_bounds
from qarmine.algorithms.operators.genomes.genome import (
    MIN_REPORTED_SUPPORT,
    bounds_key,
    copy_genes,
    count_rule,
    genomes_as_rules,
    repair,
)
from qarmine.algorithms.operators.genomes.roster import (
    Roster,
    new_roster,
    release,
    sort_fittest_first,
)
from qarmine.algorithms.operators.intervals.population import find_key
from qarmine.algorithms.operators.workspace import (
    Settings,
    Workspace,
    as_settings,
    new_workspace,
    pauses,
)
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, MaxEvaluations, Weight
from qarmine.algorithms.task import Task
from qarmine.core import bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.cover import add_to
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED, Gene, locate, set_bounds
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, coin, random
from qarmine.core.tighten import tighten
from qarmine.rules.ruleset import RuleSet

_MAX_POPULATION = 10_000
_ATTEMPTS_PER_CHILD = 100  # a generation tries no more, and then goes on with the children it has
_ROLE, _SIGN, _LOW, _HIGH = range(4)  # the fields of a gene


class Parameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    initial_chromosomes: Count = Field(
        default=12, ge=1, description="Random rules; the population has 2^r times as many."
    )
    dividing_points: Count = Field(
        default=3, ge=2, le=13, description="Segments to invert (r); at most one for each column."
    )
    tournament_size: Count = Field(default=10, ge=1, le=1000, description="Draws for a parent.")
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that an attempt at crossing succeeds."
    )
    min_mutation_probability: Fraction = Field(
        default=0.05, description="The chance of a mutant when no child equals the best parent."
    )
    max_mutation_probability: Fraction = Field(
        default=0.9, description="The chance of a mutant when every child does."
    )
    support_weight: Weight = Field(default=5.0, description="The reward for support.")
    confidence_weight: Weight = Field(default=20.0, description="The reward for confidence.")
    attributes_weight: Weight = Field(default=0.05, description="The penalty on each condition.")
    amplitude_weight: Weight = Field(default=0.02, description="The penalty on width.")
    covered_weight: Weight = Field(
        default=0.01, description="The penalty on each row that a parent covers likewise."
    )
    amplitude_factor: float = Field(default=2.0, ge=1, description="Divides widths in the fitness.")

    @model_validator(mode="after")
    def _can_breed(self) -> Self:
        if self.initial_chromosomes << self.dividing_points > _MAX_POPULATION:
            raise ValueError(
                f"initial_chromosomes × 2^dividing_points must be at most {_MAX_POPULATION}"
            )
        if not (self.crossover_probability or self.min_mutation_probability):
            raise ValueError("crossover_probability or min_mutation_probability must be above 0")
        return self


class Chromosomes(NamedTuple):
    genes: np.ndarray  # GENE, (slots, columns)
    covers: np.ndarray  # uint64, (slots, words)
    roster: Roster  # it lists the parents, then their children
    marks: np.ndarray  # uint64, (2 × columns, words): the parents' rows, by column and side
    wanted: int  # the size of a full population


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings = new_workspace(task), as_settings(params)
    n_columns, n_rows = task.dataset.values.shape
    n_segments = min(params.dividing_points, n_columns)
    wanted = params.initial_chromosomes << n_segments
    population = Chromosomes(
        np.zeros((2 * wanted, n_columns), GENE),
        bitmap.new_bitmaps(2 * wanted, n_rows),
        new_roster(2 * wanted),
        bitmap.new_bitmaps(2 * n_columns, n_rows),
        wanted,
    )

    def rules() -> RuleSet:
        genes = population.genes.take(population.roster.lineup[:size], axis=0)
        is_reported = _tighten_all(work, genes) / n_rows >= MIN_REPORTED_SUPPORT
        return genomes_as_rules(task, genes.compress(is_reported, axis=0))

    size = _populate(work, settings, population, n_segments)
    for pause in pauses(task, params.max_evaluations):
        size = _evolve(work, settings, population, size, pause)
        task.checkpoint(rules)
    return rules()


@kernel
def _populate(work: Workspace, settings: Settings, population: Chromosomes, n_segments: int) -> int:
    """Draw a few rules, and add each with every subset of its segments inverted."""
    rng, columns, roster, size = work.rng, work.index.columns, population.roster, 0
    original, (length, n_longer) = population.genes[-1], divmod(len(columns), n_segments)
    for _ in range(settings.initial_chromosomes):
        for column, domain in enumerate(columns):
            draw_interval(rng, domain, original[column], domain.high - domain.low)
            original[column].role, original[column].negated = _draw_side(rng), coin(rng)
        for subset in range(1 << n_segments):
            slot, genes, stop = roster.lineup[size], population.genes[size], 0
            copy_genes(genes, original)
            for segment in range(n_segments):
                start, stop = stop, stop + length + (segment >= n_segments - n_longer)
                for column in range(start, stop if subset >> segment & 1 else start):
                    for field in range(4):
                        _invert(rng, columns[column], genes[column], field)
            if find_key(roster.keys, size, _finish(work, population, slot)) < 0:
                _evaluate(work, settings, population, slot)
                size += 1
    sort_fittest_first(roster, roster.lineup[:size])
    work.meter[0] += size
    return size


@kernel
def _evolve(
    work: Workspace, settings: Settings, population: Chromosomes, size: int, pause: int
) -> int:
    roster, seen = population.roster, np.empty(2 * population.wanted, np.uint64)
    while True:
        release(roster, size)
        _breed_from_best(work, population, size)
        n_children = _breed(work, settings, population, size)
        work.meter[0] += n_children
        for child in range(n_children):
            roster.lineup[size + child] = roster.spare[child]

        _mark_rows(population, size)
        n_parents, size = _drop_copies(roster, size, size + n_children, seen)
        size = _admit_children(work, settings, population, n_parents, size)
        sort_fittest_first(roster, roster.lineup[:size])
        size = min(size, population.wanted)
        if work.meter[0] >= pause:
            return size


@inline
def _draw_side(rng: Rng) -> int:
    return ANTECEDENT if below(rng, 3) else CONSEQUENT


@routine
def _invert(rng: Rng, column: Column, gene: Gene, field: int) -> None:
    """Advance the role or the label, flip the sign, or move a bound outwards."""
    if field == _ROLE:
        gene.role = (gene.role + 1) % 3
    elif field == _SIGN:
        gene.negated = not gene.negated
    elif column.nominal:
        if field == _LOW:
            label = gene.low + 1 if gene.low < column.high else column.low
            set_bounds(gene, label, label)
    elif field == _LOW:
        low = draw_between(rng, column.whole, column.low, gene.low + column.whole)
        set_bounds(gene, low, gene.high)
    else:
        high = draw_between(rng, column.whole, gene.high, column.high + column.whole)
        set_bounds(gene, gene.low, high)


@inline
def _finish(work: Workspace, population: Chromosomes, slot: int) -> np.uint64:
    """Repair a new rule and set its key."""
    repair(work.rng, population.genes[slot], prefers_unused=True)
    population.roster.keys[slot] = bounds_key(work.index.columns, population.genes[slot])
    return population.roster.keys[slot]


@inline
def _evaluate(work: Workspace, settings: Settings, population: Chromosomes, slot: int) -> None:
    """Set a rule's cover and its fitness, which is below any other's if the cover is empty."""
    genes, length, width, total_range = population.genes[slot], 0, 0.0, 0.0
    x, xy = count_rule(work, genes)
    bitmap.clear(population.covers[slot])
    add_to(work.cover, xy, population.covers[slot])
    for column in range(len(genes)):
        gene, domain = genes[column], work.index.columns[column]
        span, inside, is_used = domain.high - domain.low, gene.high - gene.low, gene.role != UNUSED
        width += (span - inside if gene.negated else inside) * is_used
        length, total_range = length + is_used, total_range + span
    fitness = (
        settings.support_weight * xy / work.index.order.shape[1]
        + settings.confidence_weight * confidence(x, xy)
        - settings.attributes_weight * length
        - settings.amplitude_weight * width / settings.amplitude_factor
    )
    population.roster.fitness[slot] = fitness if xy else -(100 + len(genes) + total_range)


@inline
def _differs(first: Gene, second: Gene, field: int) -> bool:
    return (
        first.role != second.role,
        first.negated != second.negated,
        first.low != second.low,
        first.high != second.high,
    )[field]


@inline
def _blend(rng: Rng, column: Column, gene: Gene, other: Gene, field: int) -> None:
    """Draw the role or the sign anew, or move a bound halfway to the other gene's."""
    if field == _ROLE:
        gene.role = _draw_side(rng)
    elif field == _SIGN:
        gene.negated = coin(rng)
    elif field == _LOW:
        set_bounds(gene, _midpoint(column, gene.low, other.low), gene.high)
    else:
        set_bounds(gene, gene.low, _midpoint(column, gene.high, other.high))


@inline
def _midpoint(column: Column, one: float, other: float) -> float:
    return np.floor((one + other) / 2 + 0.5) if column.whole else (one + other) / 2


@inline
def _breed_from_best(work: Workspace, population: Chromosomes, size: int) -> None:
    """Make four children: two blend the two best members, and two invert half of that blend."""
    genes, roster, columns = population.genes, population.roster, work.index.columns
    best, second = genes[roster.lineup[0]], genes[roster.lineup[min(1, size - 1)]]
    blend, inverse, n_fields = genes[roster.spare[0]], genes[roster.spare[2]], 0
    copy_genes(blend, best)
    for column in range(len(best)):
        for field in range(4):
            if _differs(best[column], second[column], field):
                _blend(work.rng, columns[column], blend[column], second[column], field)
                n_fields += 1
    if n_fields < 2:
        copy_genes(blend, best)

    copy_genes(inverse, blend)
    n_to_invert = n_fields // 2
    for column in range(len(best)):
        for field in range(4):
            if n_to_invert and _differs(best[column], second[column], field):
                _invert(work.rng, columns[column], inverse[column], field)
                n_to_invert -= 1
    for child in (0, 2):
        roster.keys[roster.spare[child + 1]] = _finish(work, population, roster.spare[child])
        copy_genes(genes[roster.spare[child + 1]], genes[roster.spare[child]])


@inline
def _breed(work: Workspace, settings: Settings, population: Chromosomes, size: int) -> int:
    """Add children to the first four, by crossings and sweeps of mutation, and count them all."""
    rng, roster, wanted = work.rng, population.roster, population.wanted
    best_key, n_children, n_like_best = roster.keys[roster.lineup[0]], 4, 0
    for child in roster.spare[:n_children]:
        n_like_best += roster.keys[child] == best_key
    least, most = settings.min_mutation_probability, settings.max_mutation_probability

    for _ in range(_ATTEMPTS_PER_CHILD * wanted):
        if n_children == wanted:
            break
        if coin(rng):
            if random(rng) < settings.crossover_probability:
                _cross(rng, settings, population, size, roster.spare[n_children])
                n_like_best += _finish(work, population, roster.spare[n_children]) == best_key
                n_children += 1
            continue
        chance = least + (most - least) * n_like_best / n_children
        for parent in roster.lineup[:size]:
            if random(rng) < chance and n_children < wanted:
                _mutate(work, population.genes[parent], population.genes[roster.spare[n_children]])
                n_like_best += _finish(work, population, roster.spare[n_children]) == best_key
                n_children += 1
                chance = least + (most - least) * n_like_best / n_children
    return n_children


@inline
def _tournament(rng: Rng, settings: Settings, roster: Roster, size: int) -> int:
    """Give the slot of the fittest of some draws: the members are sorted."""
    position = size
    for _ in range(settings.tournament_size):
        position = min(position, below(rng, size))
    return roster.lineup[position]


@inline
def _cross(rng: Rng, settings: Settings, population: Chromosomes, size: int, child: int) -> None:
    genes, roster = population.genes, population.roster
    mother, father = (
        _tournament(rng, settings, roster, size),
        _tournament(rng, settings, roster, size),
    )
    if roster.keys[mother] == roster.keys[father]:
        father = mother
    for column in range(genes.shape[1]):
        copy_record(genes[child, column], genes[mother if coin(rng) else father, column])


@inline
def _mutate(work: Workspace, parent: np.ndarray, child: np.ndarray) -> None:
    column = below(work.rng, len(parent))
    domain, gene = work.index.columns[column], child[column]
    copy_genes(child, parent)
    mutate_bounds(work.rng, domain, gene, domain.high - domain.low)
    gene.role, gene.negated = _draw_side(work.rng), coin(work.rng)


@inline
def _mark_rows(population: Chromosomes, size: int) -> None:
    for marks in population.marks:
        bitmap.clear(marks)
    for parent in population.roster.lineup[:size]:
        for column, gene in enumerate(population.genes[parent]):
            if gene.role != UNUSED:
                bitmap.add_rows(
                    population.marks[2 * column + gene.role - 1], population.covers[parent]
                )


@inline
def _n_marked(work: Workspace, population: Chromosomes, slot: int) -> int:
    """Count a rule's rows that are marked for each of its columns, on the side that it has it."""
    rows, n_rows = population.covers[slot], 0
    for column, gene in enumerate(population.genes[slot]):
        if gene.role != UNUSED:
            marks = population.marks[2 * column + gene.role - 1]
            n_rows, rows = bitmap.intersect(work.cover.bits, rows, marks), work.cover.bits
            if n_rows == 0:
                break
    return n_rows


@inline
def _drop_copies(roster: Roster, n_parents: int, size: int, seen: np.ndarray) -> tuple[int, int]:
    """Keep the first of equal members. Returns how many parents are left, and how many in all."""
    n_kept = n_parents_kept = signed(0)
    for position, slot in enumerate(roster.lineup[:size]):
        if find_key(seen, n_kept, roster.keys[slot]) < 0:
            roster.lineup[n_kept], seen[n_kept] = slot, roster.keys[slot]
            n_kept, n_parents_kept = n_kept + 1, n_parents_kept + (position < n_parents)
    return n_parents_kept, n_kept


@inline
def _admit_children(
    work: Workspace, settings: Settings, population: Chromosomes, n_parents: int, end: int
) -> int:
    """Evaluate and penalise the children, keep those that may survive, and count the members."""
    lineup, fitness, size = population.roster.lineup, population.roster.fitness, n_parents
    bar = fitness[lineup[n_parents - 1]] if n_parents == population.wanted else -np.inf
    for child in lineup[n_parents:end]:
        _evaluate(work, settings, population, child)
        if fitness[child] > bar:
            fitness[child] -= settings.covered_weight * _n_marked(work, population, child)
            lineup[size] = child
            size += fitness[child] > bar
    return size


@kernel
def _tighten_all(work: Workspace, genes: np.ndarray) -> np.ndarray:
    """Fit the numeric genes of each rule to its rows, and count those."""
    sizes = np.empty(len(genes), np.int64)
    for rule in range(len(genes)):
        size = sizes[rule] = count_rule(work, genes[rule])[1]
        for column, gene in enumerate(genes[rule]):
            if size and gene.role != UNUSED and not work.index.columns[column].nominal:
                locate(work.index, column, gene)
                tighten(work.index, work.cover, size, column, gene)
    return sizes


ALGORITHM = Algorithm(
    "alatasetal",
    search,
    Parameters,
    summary="a genetic algorithm with adaptive mutation, for positive and negative rules",
    citation="B. Alatas and E. Akin, Soft Computing 10 (2006) 230–237.",
)
