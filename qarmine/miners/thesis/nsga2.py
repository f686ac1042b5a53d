"""Plain NSGA-II.

NSGA-II (Deb et al., 2002) on interval rules. This is [QAR-CIP-NSGA-II](qar-cip-nsga2.md) without
its archive and its restarts, against which Martín's thesis judges those two additions. It returns
the first front of its last population, so at most `population_size` rules. Setting
QAR-CIP-NSGA-II's `restart_threshold` to 0 is a different experiment, because the archive remains.

KEEL does not ship this variant, so it is a reconstruction from the thesis's outline.
"""

from qarmine import kit

breed = kit.breeding(kit.cross, kit.mutate)


def search(task: kit.Task, params: kit.CrowdingParameters) -> kit.Generations:
    wanted = params.population_size
    work, population = kit.prepare(task, params, kit.Variant(), kit.slots_to_breed(wanted))

    def first_front() -> kit.RuleSet:
        front = kit.ParetoArchive(population)
        population.members["offered"] = False  # an earlier snapshot's archive may have seen them
        front.offer(population, size)
        return kit.archived_rules(task, front)

    size = kit.fill(task, work, population, wanted)
    kit.survive(work, population, size, size, wanted)  # ranks the first population
    while size >= kit.MIN_POPULATION:
        n_slots = breed(work, population, size, wanted, may_stop=True)
        size, _ = kit.survive(work, population, size, n_slots, wanted)
        yield first_front
    yield first_front


ALGORITHM = kit.Algorithm(
    "nsga2",
    search,
    kit.CrowdingParameters,
    summary="QAR-CIP-NSGA-II without its archive and restarts",
    citation="K. Deb, A. Pratap, S. Agarwal and T. Meyarivan, IEEE Transactions on Evolutionary "
    "Computation 6(2) (2002) 182–197, as used in D. Martín's thesis (Granada, 2014).",
    reconstruction=True,
    aims_at_target=True,
)
