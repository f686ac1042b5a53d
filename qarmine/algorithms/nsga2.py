"""Plain NSGA-II.

QAR-CIP-NSGA-II without its archive and its restarts: the ablation by which the thesis judges those
two additions. It returns the first front of its last population, so at most `population_size`
rules. Setting QAR-CIP-NSGA-II's `restart_threshold` to 0 is a different experiment, because the
archive remains.

KEEL does not ship this variant, so it is a reconstruction from the thesis's outline.
"""

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.intervals.breeding import breed, slots_to_breed
from qarmine.algorithms.operators.intervals.crowding import CrowdingParameters, survive
from qarmine.algorithms.operators.intervals.seeding import MIN_POPULATION, fill
from qarmine.algorithms.operators.intervals.space import Style, new_space
from qarmine.algorithms.operators.pareto_archive import ParetoArchive
from qarmine.algorithms.operators.population import new_population
from qarmine.algorithms.task import Task
from qarmine.rules.ruleset import RuleSet


def search(task: Task, params: CrowdingParameters) -> RuleSet:
    wanted, budget = params.population_size, params.max_evaluations
    n_objectives = params.n_objectives
    space = new_space(task, params, Style(n_objectives=n_objectives))
    population = new_population(task, slots_to_breed(wanted))

    def first_front() -> RuleSet:
        front = ParetoArchive(task)
        population.members["offered"] = False
        front.offer(population, size)
        return front.rules()

    size = fill(task, space, population, wanted)
    survive(population, size, size, wanted, n_objectives, task.rng)  # ranks the first population
    while size >= MIN_POPULATION and task.evaluations < budget:
        n_slots = breed(space, population, size, wanted, budget)
        size, _ = survive(population, size, n_slots, wanted, n_objectives, task.rng)
        task.checkpoint(first_front)
    return first_front()


ALGORITHM = Algorithm(
    "nsga2",
    search,
    CrowdingParameters,
    summary="QAR-CIP-NSGA-II without its archive and restarts",
    citation="K. Deb, A. Pratap, S. Agarwal and T. Meyarivan, IEEE Transactions on Evolutionary "
    "Computation 6(2) (2002) 182–197, as used in D. Martín's thesis (Granada, 2014).",
    reconstruction=True,
    aims_at_target=True,
)
