"""NIGAR, published as NICGAR.

Martín, Alcalá-Fdez, Rosete and Herrera (2016) look for a small and diverse set of positive and
negative interval rules. Their genetic algorithm groups similar rules into *niches*, and has one
fitness that combines support, lift, netconf and brevity. Whenever the population converges, the
best rule of each niche goes to an archive and the search restarts around the rows that the archive
does not cover. New rules that fall in an archived niche are penalised.

Kept from KEEL:

- A rule's intervals are shrunk to fit its rows, but it competes on its earlier measures. The
  results depend on this.
- The fitness takes netconf as 0 when the antecedent holds in almost no rows or almost all, which
  keeps one-row rules from winning on large data.
- A restart needs time to converge, so it happens only if the remaining budget is at least twice
  what the first convergence took.

Departures from KEEL:

- Reported measures are recounted, without that cut-off, so that they are true of the printed rule.
- A negated label can widen to several labels. KEEL prints only one, so its printed rule is not the
  one that it counted; we print all.
- Shuffles are unbiased, mutation may drop a condition, and crossover moves only the bounds of
  columns that a parent uses. These are simpler, and none shifts the results measurably.
"""

import math

import numpy as np
from pydantic import Field

from qarmine import kit
from qarmine.kit import Population, Workspace

VARIANT = kit.Variant(
    negations=True,
    seed_width=1.0,
    short_seeds=True,
    moves_bounds=True,
    min_certainty_factor=0.01,
    min_lift=1.01,
)
breed = kit.breeding(kit.cross, kit.mutate)

_LIFT, _BREVITY = 0, 2  # among the objectives
_PENALTY = 0.2  # the share of its fitness that a copy of an archived rule loses
_NETCONF_CUT_OFF = 0.001  # on p(1 − p), where p is the antecedent's share of the rows


class Parameters(kit.IntervalParameters):
    max_evaluations: kit.MaxEvaluations = 100_000
    amplitude_factor: kit.AmplitudeFactor = 3.0
    population_size: kit.PopulationSize = 100
    niche_threshold: kit.Fraction = Field(
        default=0.5, description="Rules closer than this share a niche (NichMin)."
    )
    quality_threshold: kit.Fraction = Field(
        default=0.85,
        description="The share of the archive's mean fitness that a new rule needs (EvMin).",
    )
    restart_threshold: kit.RestartThreshold = 5.0


def search(task: kit.Task, params: Parameters) -> kit.Generations:
    wanted, budget = params.population_size, task.budget
    work, population = kit.prepare(task, params, VARIANT, kit.slots_to_breed(wanted))
    no_slots = np.arange(0)
    archive, niches = kit.find_niches(work, population, no_slots, params.niche_threshold)
    n_restarts = 0
    reserve = 0  # the evaluations that a restart needs

    def rules() -> kit.RuleSet:
        best, _ = _update_archive(work, archive, population, size, params)
        return kit.as_rules(task, best.genes)

    def evolve(size: int, only_ranks: bool = False) -> tuple[int, bool]:
        return _evolve(work, population, size, wanted, niches, params.restart_threshold, only_ranks)

    def start(uncovered: np.ndarray | None = None) -> int:
        return evolve(kit.fill(task, work, population, wanted, uncovered), only_ranks=True)[0]

    size = start()
    try:
        while size >= kit.MIN_POPULATION:
            size, has_converged = evolve(size)
            if has_converged and n_restarts == 0:
                reserve = 2 * budget.spent
            if has_converged and budget.affords(reserve + 1):
                archive, niches = _update_archive(work, archive, population, size, params)
                size = start(kit.uncovered_rows(work, archive, len(archive.keys)))
                n_restarts += 1
            yield rules
        yield rules
    finally:  # the driver ends a search by closing it at a `yield`
        task.note(f"restarts: {n_restarts}")


def _update_archive(
    work: Workspace, archive: Population, population: Population, size: int, params: Parameters
) -> tuple[Population, kit.Seeds]:
    """Add the population's good seeds to the archive, and keep one rule for each niche."""
    seeds, _ = kit.find_niches(work, population, np.arange(size), params.niche_threshold)
    mean_fitness = math.fsum(archive.fitness) / max(len(archive.keys), 1)
    is_good = seeds.fitness >= params.quality_threshold * mean_fitness
    is_known = (seeds.keys[:, None] == archive.keys).any(axis=1)
    candidates = np.flatnonzero(np.append(np.ones(len(archive.keys), bool), is_good & ~is_known))
    return kit.find_niches(work, kit.join(archive, seeds), candidates, params.niche_threshold)


@kit.kernel
def _evolve(
    work: Workspace,
    population: Population,
    size: int,
    wanted: int,
    niches: kit.Seeds,
    restart_threshold: float,
    only_ranks: bool,
) -> tuple[int, bool]:
    """Run generations, and give the population's size and whether it has converged.

    With `only_ranks`, a new population just gets its fitness. That is done here because a kernel
    of its own would compile `_survive` a second time.
    """
    if only_ranks:
        return _survive(work, population, 0, size, wanted, niches)[0], False
    may_stop = False  # unlike NSGA-II, NIGAR completes the generation that spends its budget
    while kit.goes_on(work.meter):
        n_slots = breed(work, population, size, wanted, may_stop)
        size, n_newcomers = _survive(work, population, size, n_slots, wanted, niches)
        if kit.is_stagnant(n_newcomers, wanted, restart_threshold):
            return size, True
    return size, False


@kit.routine
def _survive(
    work: Workspace,
    population: Population,
    n_parents: int,
    n_slots: int,
    size: int,
    niches: kit.Seeds,
) -> tuple[int, int]:
    """Give the children their fitness and keep the fittest `size` rules; parents win ties.

    Returns how many survive, and how many of those are children.
    """
    fitness = population.fitness
    ranking, survives = population.order, population.spare  # NIGAR has no other use for these
    to_beat = np.inf if n_parents >= size else -np.inf  # the worst parent, if no place is free
    for slot in range(n_parents):
        to_beat = min(to_beat, fitness[slot])
    n_ranked = 0
    for slot in range(n_slots):
        survives[slot] = False
        if slot >= n_parents:
            fitness[slot] = _fitness(work.n_rows, population, slot)
            if fitness[slot] <= to_beat:  # a penalty could only lower it, so none is computed
                continue
            seed, distance = kit.nearest_niche(work, niches, len(niches.fitness), population, slot)
            if seed >= 0 and fitness[slot] <= niches.fitness[seed]:
                fitness[slot] *= 1 - _PENALTY * (1 - distance)
        ranking[n_ranked] = slot
        n_ranked += 1

    kit.sort_fittest_first(population, ranking[:n_ranked])
    n_newcomers = 0
    for place in range(min(size, n_ranked)):
        survives[ranking[place]] = True
        n_newcomers += ranking[place] >= n_parents
    return kit.replace_losers(population, n_slots, survives), n_newcomers


@kit.inline
def _fitness(n_rows: int, population: Population, slot: int) -> float:
    """Give (1 − 2^(−10 × support)) × (1 − 1 / lift) + netconf + brevity / 2."""
    member = population.members[slot]
    n = kit.signed(member.n)
    share = member.x / n
    has_netconf = share * (1 - share) > _NETCONF_CUT_OFF
    netconf = kit.netconf(n, member.x, member.y, member.xy) * has_netconf
    lift = population.objectives[_LIFT, slot]
    interest = (1 - kit.exp2(-10 * member.xy / n_rows)) * (1 - 1 / lift)
    return interest + netconf + population.objectives[_BREVITY, slot] / 2


ALGORITHM = kit.Algorithm(
    "nigar",
    search,
    Parameters,
    summary="a genetic algorithm with niches, for a few diverse positive and negative rules",
    citation="D. Martín, J. Alcalá-Fdez, A. Rosete and F. Herrera, Information Sciences 355–356 "
    "(2016) 208–228.",
    aims_at_target=True,
    ranks_rules=True,
)
