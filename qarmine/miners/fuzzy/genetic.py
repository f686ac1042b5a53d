"""Genetic fuzzy Apriori.

A genetic algorithm learns the peak and the width of every label at once. It rewards the number of
frequent labels, and punishes labels that overlap much or leave parts of a column uncovered. Rules
are then mined as by [fuzzy-apriori](fuzzy-apriori.md).

Departures from KEEL:

- Sorting labels keeps each peak with its width; KEEL's sort swaps widths.
- Coverage is exact, also for a triangle that lies within another.
- A mutant does not mutate again in its generation, so a probability of 1 cannot loop forever.
- If the first population uses up the budget, its best is taken; KEEL drops every numeric column.
- Vertices are rounded to five digits of the column's range, and the rules are counted on those.
"""

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Generations, Task
from qarmine.miners.fuzzy.triangles import Parameters, evolve_labels


def search(task: Task, params: Parameters) -> Generations:
    return evolve_labels(task, params, by_column=False)


ALGORITHM = Algorithm(
    "genetic-fuzzy-apriori",
    search,
    Parameters,
    summary="fuzzy rules over labels whose peaks and widths a genetic algorithm has learned",
    citation="T.-P. Hong, C.-H. Chen, Y.-L. Wu and Y.-C. Lee, A GA-based fuzzy mining approach to "
    "achieve a trade-off between number of rules and suitability of membership functions, Soft "
    "Computing 10 (2006) 1091–1101.",
    aims_at_target=True,
    check_size=None,
    fuzzy=True,
)
