"""QAR-CIP-NSGA-II.

Martín, Rosete, Alcalá-Fdez and Herrera (2014) run NSGA-II over positive interval rules with one
consequent. It maximises interestingness (lift), performance (certainty factor × support) and
comprehensibility (1 / antecedent length). An archive keeps every non-dominated rule that survives a
generation, and when the population stops changing it is rebuilt around the rows that the archive
does not cover.

Kept from KEEL, because the results depend on it:

- A rule's intervals are shrunk to fit its rows, but it competes on its earlier measures.
- When only part of a front survives, its children do not count as change. So a restart is certain
  once the first front outgrows the population.

Departures from KEEL:

- Reported measures are recounted and not rounded, so that they are true of the printed rule.
- Shuffles are unbiased, the archive holds no dominated rule, the first population has no extra
  member, and mutation may drop a condition. These are simpler, and none shifts the results
  measurably.
"""

from functools import partial

from qarmine import kit
from qarmine.kit import Population, Workspace

breed = kit.breeding(kit.cross, kit.mutate)


class Parameters(kit.CrowdingParameters):
    restart_threshold: kit.RestartThreshold = 5.0


def search(task: kit.Task, params: Parameters) -> kit.Generations:
    wanted = params.population_size
    work, population = kit.prepare(task, params, kit.Variant(), kit.slots_to_breed(wanted))
    archive = kit.ParetoArchive(population)
    rules = partial(kit.archived_rules, task, archive)

    size = kit.fill(task, work, population, wanted)
    kit.survive(work, population, size, size, wanted)  # ranks the first population
    archive.offer(population, size)

    while size >= kit.MIN_POPULATION:
        archive.make_room(wanted)
        size, archive.size, has_converged = _evolve(
            work, population, size, wanted, archive.store, archive.size, params.restart_threshold
        )
        if has_converged:
            uncovered = kit.uncovered_rows(work, archive.store, archive.size)
            size = kit.fill(task, work, population, wanted, uncovered, rows_seed_once=True)
            population.fitness[:] = 0  # the next parents are drawn uniformly
            archive.offer(population, size)
        yield rules
    yield rules


@kit.kernel
def _evolve(
    work: Workspace,
    population: Population,
    size: int,
    wanted: int,
    archive: Population,
    n_archived: int,
    restart_threshold: float,
) -> tuple[int, int, bool]:
    """Run generations while the archive has room.

    Returns the sizes of the population and the archive, and whether the population has converged.
    """
    may_stop = True
    while n_archived + wanted <= len(archive.keys) and kit.goes_on(work.meter):
        n_slots = breed(work, population, size, wanted, may_stop)
        size, n_newcomers = kit.survive(work, population, size, n_slots, wanted)
        n_archived = kit.offer_to(archive, n_archived, population, size)
        if kit.is_stagnant(n_newcomers, wanted, restart_threshold):
            return size, n_archived, True
    return size, n_archived, False


ALGORITHM = kit.Algorithm(
    "qar-cip-nsga2",
    search,
    Parameters,
    summary="NSGA-II with an archive and restarts, for positive interval rules",
    citation="D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, Information Sciences 258 "
    "(2014) 1–28.",
    aims_at_target=True,
)
