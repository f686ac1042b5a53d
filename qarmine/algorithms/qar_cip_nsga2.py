"""QAR-CIP-NSGA-II.

NSGA-II over positive interval rules with one consequent. It maximises interestingness (lift),
performance (certainty factor × support) and comprehensibility (1 / antecedent length). An archive
keeps every non-dominated rule that survives a generation, and when the population stops changing
it is rebuilt around the rows that the archive does not cover.

Kept from KEEL, because the results depend on it:

- A rule competes on the measures that it had before its intervals were tightened.
- Children that enter from the split front do not count as change, so a restart is certain once
  the first front outgrows the population.

Departures from KEEL:

- Reported measures are recounted from the final intervals, and not rounded.
- Shuffles are unbiased, the archive holds no dominated rule, the first population has no extra
  member, and mutation may drop a condition. None of these shifts the results measurably.
"""

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.intervals.breeding import breed, slots_to_breed
from qarmine.algorithms.operators.intervals.crowding import CrowdingParameters, survive
from qarmine.algorithms.operators.intervals.seeding import MIN_POPULATION, fill, uncovered_rows
from qarmine.algorithms.operators.intervals.space import RestartThreshold, Style, new_space
from qarmine.algorithms.operators.pareto_archive import ParetoArchive
from qarmine.algorithms.operators.population import new_population
from qarmine.algorithms.task import Task
from qarmine.rules.ruleset import RuleSet


class Parameters(CrowdingParameters):
    restart_threshold: RestartThreshold = 5.0


def search(task: Task, params: Parameters) -> RuleSet:
    wanted, budget = params.population_size, params.max_evaluations
    n_objectives = params.n_objectives
    space = new_space(task, params, Style(n_objectives=n_objectives))
    population, archive = new_population(task, slots_to_breed(wanted)), ParetoArchive(task)

    size = fill(task, space, population, wanted)
    survive(population, size, size, wanted, n_objectives, task.rng)  # ranks the first population
    archive.offer(population, size)

    while size >= MIN_POPULATION:
        n_slots = breed(space, population, size, wanted, budget)
        size, n_newcomers = survive(population, size, n_slots, wanted, n_objectives, task.rng)
        archive.offer(population, size)

        if 100 * n_newcomers < wanted * params.restart_threshold:
            uncovered = uncovered_rows(space, archive.store, archive.size)
            size = fill(task, space, population, wanted, uncovered, rows_seed_once=True)
            population.members["merit"] = 0  # the next parents are drawn uniformly
            archive.offer(population, size)

        task.checkpoint(archive.rules)
        if task.evaluations >= budget:
            break
    return archive.rules()


ALGORITHM = Algorithm(
    "qar-cip-nsga2",
    search,
    Parameters,
    summary="NSGA-II with an archive and restarts, for positive interval rules",
    citation="D. Martín, A. Rosete, J. Alcalá-Fdez and F. Herrera, Information Sciences 258 "
    "(2014) 1–28.",
    aims_at_target=True,
)
