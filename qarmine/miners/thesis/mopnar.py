"""MOPNAR.

Martín, Rosete, Alcalá-Fdez and Herrera (2014) find positive and negative interval rules by
decomposition, in the manner of MOEA/D. Each slot of the population weighs lift, certainty factor ×
support and brevity differently, and a child takes slots in which it scores no worse than the
occupant. An archive keeps the non-dominated rules, and when few children find a slot the population
is rebuilt around the rows that the archive does not cover. A rule needs a support above 0.01 and at
most 0.99, which keeps its lift below 100.

Kept from KEEL, because the results depend on it:

- A rule's intervals are shrunk to fit its rows, but it competes on its earlier measures.
- A local mate comes from the first `neighborhood_size` slots, not from the slot's neighbours.
- Certainty factor × support is scaled as if it could be negative, which halves its weight.

Departures from KEEL:

- Reported measures are recounted and not rounded, so that they are true of the printed rule.
- A negated label can widen to several labels. KEEL prints only one, so its printed rule is not the
  one that it counted; we print all.
- A child takes at most `max_replacements` slots, not one more; the archive holds no dominated rule
  and is not pruned; shuffles are unbiased; and mutation may drop a condition. These are simpler,
  and none shifts the results measurably.
"""

from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.rng import below, draw_to_front, random
from qarmine.evolution.dominance import ObjectiveValues, point
from qarmine.evolution.pareto_archive import ParetoArchive, offer_to
from qarmine.evolution.population import Population, copy_rule, find_key, take
from qarmine.evolution.workspace import CountsRecord, Workspace, recall
from qarmine.miners.thesis.evaluation import (
    fill_counts,
    find_cover,
    set_key,
    set_objectives,
    tighten_rule,
)
from qarmine.miners.thesis.seeding import MIN_POPULATION, fill, uncovered_rows
from qarmine.miners.thesis.variant import (
    LIFT,
    IntervalParameters,
    RestartThreshold,
    Variant,
    archived_rules,
    is_stagnant,
    prepare,
)
from qarmine.miners.thesis.variation import cross, mutate_and_repair

VARIANT = Variant(negations=True, min_support=0.01, max_support=0.99)


class Parameters(IntervalParameters):
    weight_divisions: Count = Field(
        default=13,
        ge=2,
        le=100,
        description="The steps of each objective's weight (H). They make (H + 1)(H + 2) / 2 slots.",
    )
    neighborhood_size: Count = Field(default=10, ge=2, description="Neighbours of each slot (T).")
    neighborhood_probability: Fraction = Field(
        default=0.9,
        description="The chance that a child competes with its parent's neighbours, not with all.",
    )
    max_replacements: Count = Field(default=2, ge=1, description="The most slots a child takes.")
    restart_threshold: RestartThreshold = 5.0

    @property
    def n_slots(self) -> int:
        return (self.weight_divisions + 1) * (self.weight_divisions + 2) // 2

    @model_validator(mode="after")
    def _neighbours_exist(self) -> Self:
        if self.neighborhood_size >= self.n_slots:
            raise ValueError(
                f"neighborhood_size must be below the population of {self.n_slots}; lower it, or "
                "raise weight_divisions"
            )
        return self


@by_reference
class Decomposition(NamedTuple):
    """A subproblem for each slot of the population: its weights, and the slots nearest to it."""

    weights: np.ndarray  # float64, (3, slots)
    neighbours: np.ndarray  # uint32, (slots, neighborhood_size)
    neighborhood_probability: float
    max_replacements: int
    restart_threshold: float
    every_slot: np.ndarray  # uint32, (slots,): 0, 1, 2, ...
    beaten: np.ndarray  # uint32, (slots + 1,): room to list the slots that a child could take


def search(task: Task, params: Parameters) -> Generations:
    n_slots = params.n_slots
    work, population = prepare(task, params, VARIANT, n_slots + 2)  # the last two hold children
    weights, neighbours = _weights_and_neighbours(params.weight_divisions, params.neighborhood_size)
    slots = Decomposition(
        weights=weights,
        neighbours=neighbours,
        neighborhood_probability=params.neighborhood_probability,
        max_replacements=params.max_replacements,
        restart_threshold=params.restart_threshold,
        every_slot=np.arange(n_slots, dtype=np.uint32),
        beaten=np.zeros(n_slots + 1, np.uint32),
    )
    archive = ParetoArchive(len(task.index.columns))
    rules = partial(archived_rules, task, archive)

    best_lift = 0.0
    size = fill(task, work, population, n_slots)
    archive.offer(population, size)

    while size >= MIN_POPULATION:
        if size < n_slots:  # every slot needs an occupant, so repeat the few rules
            population = take(population, np.arange(n_slots + 2) % size)
            size = n_slots
        archive.make_room(n_slots)
        archive.size, best_lift, has_converged = _evolve(
            work, population, slots, archive.store, archive.size, best_lift
        )
        if has_converged:
            uncovered = uncovered_rows(work, archive.store, archive.size)
            size = fill(task, work, population, n_slots, uncovered)
            archive.offer(population, size)
        yield rules
    yield rules


@cache
def _weights_and_neighbours(divisions: int, n_neighbours: int) -> tuple[np.ndarray, np.ndarray]:
    """Spread weights evenly over the three objectives, and find each slot's nearest others."""
    steps = [
        (a, b, divisions - a - b) for a in range(divisions + 1) for b in range(divisions + 1 - a)
    ]
    weights = np.array(steps) / divisions
    nearest = [np.argsort(((weights - own) ** 2).sum(axis=1), kind="stable") for own in weights]
    neighbours = [others[1 : n_neighbours + 1] for others in nearest]
    return np.ascontiguousarray(weights.T), np.array(neighbours, np.uint32)


@kernel
def _evolve(
    work: Workspace,
    population: Population,
    slots: Decomposition,
    archive: Population,
    n_archived: int,
    best_lift: float,
) -> tuple[int, float, bool]:
    """Run generations while the archive has room.

    Returns the archive's size, the best lift so far, and whether the population has converged.
    """
    n_slots = len(slots.neighbours)
    while n_archived + n_slots <= len(archive.keys) and goes_on(work.meter):
        n_successes, best_lift = _generation(work, population, slots, best_lift)
        n_archived = offer_to(archive, n_archived, population, n_slots)
        if is_stagnant(n_successes, n_slots, slots.restart_threshold):
            return n_archived, best_lift, True
    return n_archived, best_lift, False


@inline
def _generation(
    work: Workspace, population: Population, slots: Decomposition, best_lift: float
) -> tuple[int, float]:
    """Mate each slot's rule once. Returns how many children found a slot, and the best lift."""
    n_slots = len(slots.neighbours)
    every_slot, beaten = slots.every_slot, slots.beaten
    scores = population.fitness[:n_slots]  # here, the lower is the better
    n_successes = 0
    for slot in range(n_slots):
        best_lift = max(best_lift, population.objectives[LIFT, slot])
    _score_occupants(population, slots, best_lift, scores)

    for slot in range(n_slots):
        if not may_evaluate(work.meter):
            break
        is_local = random(work.rng) < slots.neighborhood_probability
        rivals = slots.neighbours[slot] if is_local else every_slot
        mate = below(work.rng, len(rivals))  # not `rivals[...]`: see "Kept from KEEL"
        cross(work, population, slot, mate, n_slots)
        for child in range(n_slots, n_slots + 2):
            mutate_and_repair(work, population, child)
            if not _is_new(work, population, n_slots, child):
                continue
            counts = recall(work, population.keys[child])
            if counts.is_new:
                fill_counts(counts, work, population, child)
            if not set_objectives(work, population, child, counts):
                continue
            lift = population.objectives[LIFT, child]
            if lift > best_lift:  # a new best changes every score, so rule out copies first
                if not _tightens_to_new(work, population, n_slots, child, counts):
                    continue
                best_lift = lift
                _score_occupants(population, slots, best_lift, scores)

            gaps = _gaps(population, child, best_lift)
            n_beaten = _list_beaten(slots, scores, rivals, gaps, beaten)
            if n_beaten and _tightens_to_new(work, population, n_slots, child, counts):
                n_taken = min(n_beaten, slots.max_replacements)
                draw_to_front(work.rng, beaten, n_beaten, n_taken)
                for taken in beaten[:n_taken]:
                    copy_rule(population, taken, population, child)
                    scores[taken] = _score(slots, taken, gaps)
                n_successes += 1
    return n_successes, best_lift


@routine
def _is_new(work: Workspace, population: Population, n_slots: int, child: int) -> bool:
    """Set a child's key, and say whether no occupant has it."""
    return find_key(population.keys, n_slots, set_key(work, population, child)) < 0


@inline
def _tightens_to_new(
    work: Workspace, population: Population, n_slots: int, child: int, counts: CountsRecord
) -> bool:
    """Tighten a child, and say whether it still differs from every occupant."""
    if not counts.is_new:  # the counts came from the memo, so the cover is another rule's
        find_cover(work, population, child)
    tighten_rule(work, population, child)
    return _is_new(work, population, n_slots, child)


@inline
def _gaps(population: Population, rule: int, best_lift: float) -> ObjectiveValues:
    """Measure how far a rule falls short of the ideal in each objective."""
    lift, performance, brevity = point(population.objectives, rule)
    return (best_lift - lift) / best_lift, (1 - performance) / 2, 1 - brevity


@inline
def _score(slots: Decomposition, slot: int, gaps: ObjectiveValues) -> float:
    """Give the largest weighted gap (Tchebycheff's score). Lower is better."""
    weights = point(slots.weights, slot)
    return max(weights[0] * gaps[0], weights[1] * gaps[1], weights[2] * gaps[2])


@routine
def _score_occupants(
    population: Population, slots: Decomposition, best_lift: float, scores: np.ndarray
) -> None:
    for slot in range(len(scores)):
        scores[slot] = _score(slots, slot, _gaps(population, slot, best_lift))


@inline
def _list_beaten(
    slots: Decomposition,
    scores: np.ndarray,
    rivals: np.ndarray,
    gaps: ObjectiveValues,
    beaten: np.ndarray,
) -> int:
    """List in `beaten` the rival slots in which a child scores no worse, and count them."""
    n_beaten = 0
    for i in range(len(rivals)):
        beaten[np.uint64(n_beaten)] = rivals[i]
        n_beaten += _score(slots, rivals[i], gaps) <= scores[rivals[i]]
    return n_beaten


ALGORITHM = Algorithm(
    "mopnar",
    search,
    Parameters,
    summary="decomposition (MOEA/D) with an archive and restarts, for positive and negative rules",
    citation="D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, IEEE Transactions on "
    "Evolutionary Computation 18(1) (2014) 54–69.",
    aims_at_target=True,
)
