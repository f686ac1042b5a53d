"""Genetic fuzzy Apriori, by divide and conquer.

Each numeric column has a population of its own, which rewards the support of its frequent labels
and not their number. The populations take turns and share one budget. Everything else, including
the departures from KEEL, is as in [genetic-fuzzy-apriori](genetic-fuzzy-apriori.md).
"""

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Generations, Task
from qarmine.miners.fuzzy.triangles import Parameters, evolve_labels


def search(task: Task, params: Parameters) -> Generations:
    return evolve_labels(task, params, by_column=True)


ALGORITHM = Algorithm(
    "genetic-fuzzy-apriori-dc",
    search,
    Parameters,
    summary="fuzzy rules over labels that a genetic algorithm has learned column by column",
    citation="T.-P. Hong, C.-H. Chen, Y.-C. Lee and Y.-L. Wu, Genetic-fuzzy data mining with "
    "divide-and-conquer strategy, IEEE Transactions on Evolutionary Computation 12(2).",
    aims_at_target=True,
    check_size=None,
    fuzzy=True,
)
