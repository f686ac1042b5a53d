"""Plain NSGA-II.

NSGA-II (Deb et al., 2002) on interval rules. This is [QAR-CIP-NSGA-II](qar-cip-nsga2.md) without
its archive and its restarts, against which Martín's thesis judges those two additions. It returns
the first front of its last population, so at most `population_size` rules. Setting
QAR-CIP-NSGA-II's `restart_threshold` to 0 is a different experiment, because the archive remains.

KEEL does not ship this variant, so it is a reconstruction from the thesis's outline.
"""

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Generations, Task
from qarmine.evolution.pareto_archive import ParetoArchive
from qarmine.miners.thesis.breeding import breed, slots_to_breed
from qarmine.miners.thesis.crowding import CrowdingParameters, survive
from qarmine.miners.thesis.seeding import MIN_POPULATION, fill
from qarmine.miners.thesis.variant import Variant, archived_rules, prepare
from qarmine.rules.ruleset import RuleSet


def search(task: Task, params: CrowdingParameters) -> Generations:
    wanted, n_objectives = params.population_size, params.n_objectives
    variant = Variant(n_objectives=n_objectives)
    work, population = prepare(task, params, variant, slots_to_breed(wanted))

    def first_front() -> RuleSet:
        front = ParetoArchive(len(task.index.columns))
        population.members["offered"] = False  # an earlier snapshot's archive may have seen them
        front.offer(population, size)
        return archived_rules(task, front)

    size = fill(task, work, population, wanted)
    survive(population, size, size, wanted, n_objectives, task.rng)  # ranks the first population
    while size >= MIN_POPULATION:
        n_slots = breed(work, population, size, wanted, may_stop=True)
        size, _ = survive(population, size, n_slots, wanted, n_objectives, task.rng)
        yield first_front
    yield first_front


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
