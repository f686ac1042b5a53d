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

import math
from functools import cache, partial
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine import kit
from qarmine.kit import Population, Workspace

VARIANT = kit.Variant(negations=True, min_support=0.01, max_support=0.99)
_KNOWN_RANGES = {"performance": (-1.0, 1.0), "length": (0.0, 1.0)}  # others grow with the search
_MOST_SLOTS = 6000


class Parameters(kit.IntervalParameters):
    unrecorded_defaults = ("objectives",)

    objectives: kit.Objectives = kit.THESIS_OBJECTIVES
    weight_divisions: kit.Count = Field(
        default=13,
        ge=2,
        le=100,
        description="The steps of each objective's weight (H). Three objectives make "
        "(H + 1)(H + 2) / 2 slots.",
    )
    neighborhood_size: kit.Count = Field(
        default=10, ge=2, description="Neighbours of each slot (T)."
    )
    neighborhood_probability: kit.Fraction = Field(
        default=0.9,
        description="The chance that a child competes with its parent's neighbours, not with all.",
    )
    max_replacements: kit.Count = Field(
        default=2, ge=1, description="The most slots that a child takes."
    )
    restart_threshold: kit.RestartThreshold = 5.0

    @property
    def n_slots(self) -> int:
        return math.comb(self.weight_divisions + len(self.objectives) - 1, self.weight_divisions)

    @model_validator(mode="after")
    def _neighbours_exist(self) -> Self:
        if len(self.objectives) < 2:
            raise ValueError("objectives must be at least two; nsga2 takes a single one")
        if self.n_slots > _MOST_SLOTS:
            raise ValueError(f"these weights make {self.n_slots:,} slots; lower weight_divisions")
        if self.neighborhood_size >= self.n_slots:
            raise ValueError(
                f"neighborhood_size must be below the population of {self.n_slots}; lower it, or "
                "raise weight_divisions"
            )
        return self


@kit.by_reference
class Decomposition(NamedTuple):
    """A subproblem for each slot of the population: its weights, and the slots nearest to it."""

    weights: np.ndarray  # float64, (objectives, slots)
    ranges: np.ndarray  # float64, (objectives, 2): the worst and the best values so far
    neighbours: np.ndarray  # uint32, (slots, neighborhood_size)
    neighborhood_probability: float
    max_replacements: int
    restart_threshold: float
    every_slot: np.ndarray  # uint32, (slots,): 0, 1, 2, ...
    beaten: np.ndarray  # uint32, (slots + 1,): room to list the slots that a child could take
    gaps: np.ndarray  # float64, (objectives, 1): room for those of one rule


def search(task: kit.Task, params: Parameters) -> kit.Generations:
    n_slots = params.n_slots
    work, population = kit.prepare(task, params, VARIANT, n_slots + 2)  # the last two hold children
    weights, neighbours = _weights_and_neighbours(
        len(params.objectives), params.weight_divisions, params.neighborhood_size
    )
    ranges = [_KNOWN_RANGES.get(str(objective), (0.0, 0.0)) for objective in params.objectives]
    slots = Decomposition(
        weights=weights,
        ranges=np.array([*ranges, (0.0, 0.0)]),
        neighbours=neighbours,
        neighborhood_probability=params.neighborhood_probability,
        max_replacements=params.max_replacements,
        restart_threshold=params.restart_threshold,
        every_slot=np.arange(n_slots, dtype=np.uint32),
        beaten=np.zeros(n_slots + 1, np.uint32),
        gaps=np.zeros((len(weights), 1)),
    )
    archive = kit.ParetoArchive(population)
    rules = partial(kit.archived_rules, task, archive)

    size = kit.fill(task, work, population, n_slots)
    archive.offer(population, size)

    while size >= kit.MIN_POPULATION:
        if size < n_slots:  # every slot needs an occupant, so repeat the few rules
            population = kit.take(population, np.arange(n_slots + 2) % size)
            size = n_slots
        archive.make_room(n_slots)
        archive.size, has_converged = _evolve(work, population, slots, archive.store, archive.size)
        if has_converged:
            uncovered = kit.uncovered_rows(work, archive.store, archive.size)
            size = kit.fill(task, work, population, n_slots, uncovered)
            archive.offer(population, size)
        yield rules
    yield rules


@cache
def _weights_and_neighbours(
    n_objectives: int, divisions: int, n_neighbours: int
) -> tuple[np.ndarray, np.ndarray]:
    """Spread weights evenly over the objectives, and find each slot's nearest others."""
    marks = list(combinations_with_replacement(range(divisions + 1), n_objectives - 1))
    weights = np.diff(marks, prepend=0, append=divisions) / divisions
    nearest = [np.argsort(((weights - own) ** 2).sum(axis=1), kind="stable") for own in weights]
    neighbours = [others[1 : n_neighbours + 1] for others in nearest]
    padded = np.vstack([weights.T, np.zeros(len(weights))])  # a population has at least three
    return np.ascontiguousarray(padded), np.array(neighbours, np.uint32)


@kit.kernel
def _evolve(
    work: Workspace,
    population: Population,
    slots: Decomposition,
    archive: Population,
    n_archived: int,
) -> tuple[int, bool]:
    """Run generations while the archive has room. Returns its size, and whether they converged."""
    n_slots = len(slots.neighbours)
    while n_archived + n_slots <= len(archive.keys) and kit.goes_on(work.meter):
        n_successes = _generation(work, population, slots)
        n_archived = kit.offer_to(archive, n_archived, population, n_slots)
        if kit.is_stagnant(n_successes, n_slots, slots.restart_threshold):
            return n_archived, True
    return n_archived, False


@kit.inline
def _generation(work: Workspace, population: Population, slots: Decomposition) -> int:
    """Mate each slot's rule once. Returns how many children found a slot."""
    n_slots = len(slots.neighbours)
    scores = population.fitness[:n_slots]  # here, the lower is the better
    n_successes = 0
    for slot in range(n_slots):
        _widen_ranges(population, slots, slot)
    _score_occupants(population, slots, scores)

    for slot in range(n_slots):
        if not kit.may_evaluate(work.meter):
            break
        is_local = kit.random(work.rng) < slots.neighborhood_probability
        rivals = slots.neighbours[slot] if is_local else slots.every_slot
        mate = kit.below(work.rng, len(rivals))  # not `rivals[...]`: see "Kept from KEEL"
        kit.cross(work, population, slot, mate, n_slots)
        for child in range(n_slots, n_slots + 2):
            kit.mutate(work, population, child)
            kit.repair(work, population, child)
            if not kit.is_new(work, population, n_slots, child):
                continue
            if not kit.recall(work, population, child):
                continue
            values = kit.point(population.objectives, child, population.origin)
            if _sets_record(slots, values):  # that changes every score, so rule out copies first
                if not _tightens_to_new(work, population, n_slots, child):
                    continue
                _widen_ranges(population, slots, child)
                _score_occupants(population, slots, scores)

            gaps = _gaps(population, slots, child)
            n_beaten = _list_beaten(slots, scores, rivals, gaps)
            if n_beaten and _tightens_to_new(work, population, n_slots, child):
                n_taken = min(n_beaten, slots.max_replacements)
                kit.draw_to_front(work.rng, slots.beaten, n_beaten, n_taken)
                for taken in slots.beaten[:n_taken]:
                    kit.copy_rule(population, taken, population, child)
                    scores[taken] = _score(slots, taken, gaps)
                n_successes += 1
    return n_successes


@kit.inline
def _tightens_to_new(work: Workspace, population: Population, n_slots: int, child: int) -> bool:
    """Tighten a child, and say whether it still differs from every occupant."""
    kit.tighten_rule(work, population, child)
    return kit.is_new(work, population, n_slots, child)


@kit.inline
def _sets_record(slots: Decomposition, values: tuple[float, ...]) -> bool:
    is_record = False
    for objective, value in enumerate(values):
        is_record |= value > slots.ranges[objective, 1]
    return is_record


@kit.inline
def _widen_ranges(population: Population, slots: Decomposition, rule: int) -> None:
    for objective, value in enumerate(kit.point(population.objectives, rule, population.origin)):
        worst, best = slots.ranges[objective, 0], slots.ranges[objective, 1]
        slots.ranges[objective, 0], slots.ranges[objective, 1] = min(worst, value), max(best, value)


@kit.inline
def _gaps(population: Population, slots: Decomposition, rule: int) -> tuple[float, ...]:
    """Measure how far a rule falls short of the best in each objective, as a share of its range."""
    for objective, value in enumerate(kit.point(population.objectives, rule, population.origin)):
        worst, best = slots.ranges[objective, 0], slots.ranges[objective, 1]
        slots.gaps[objective, 0] = (best - value) / (best - worst) if best > worst else 0.0
    return kit.point(slots.gaps, 0, population.origin)


@kit.inline
def _score(slots: Decomposition, slot: int, gaps: tuple[float, ...]) -> float:
    """Give the largest weighted gap (Tchebycheff's score). Lower is better."""
    weights, largest = kit.point(slots.weights, slot, gaps), 0.0
    for objective in range(len(gaps)):
        largest = max(largest, weights[objective] * gaps[objective])
    return largest


@kit.routine
def _score_occupants(population: Population, slots: Decomposition, scores: np.ndarray) -> None:
    for slot in range(len(scores)):
        scores[slot] = _score(slots, slot, _gaps(population, slots, slot))


@kit.inline
def _list_beaten(
    slots: Decomposition, scores: np.ndarray, rivals: np.ndarray, gaps: tuple[float, ...]
) -> int:
    """List in `slots.beaten` the rival slots in which a child scores no worse, and count them."""
    n_beaten = 0
    for i in range(len(rivals)):
        slots.beaten[np.uint64(n_beaten)] = rivals[i]
        n_beaten += _score(slots, rivals[i], gaps) <= scores[rivals[i]]
    return n_beaten


ALGORITHM = kit.Algorithm(
    "mopnar",
    search,
    Parameters,
    summary="decomposition (MOEA/D) with an archive and restarts, for positive and negative rules",
    citation="D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, IEEE Transactions on "
    "Evolutionary Computation 18(1) (2014) 54–69.",
    aims_at_target=True,
)
