"""Fuzzy Apriori.

Each numeric column gets triangular labels of equal width, whose peaks run from its least value to
its greatest. A value belongs to a label by a degree from 0 to 1, and a row to an itemset by the
least of its degrees. Support is the mean degree. Each item of a frequent itemset is tried as the
consequent of the others, and the confident rules are kept. [Fuzzy rules](../fuzzy.md) explains the
output.

Departures from KEEL, here and in the three miners that learn their labels:

- A blank has no degree, and its row is left out of the rule's confidence. KEEL reads it as a
  number.
- Vertices do not snap to 0 or to the maximum, since that distorts tiny ranges.
- A constant column has one label, where KEEL divides by zero. Dates and times are left out.
- Itemsets are found depth first, which gives the same ones.
- Too many itemsets or rules end the run with a message.
"""

import numpy as np

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.task import Task
from qarmine.miners.fuzzy.rules import FuzzyParameters, find_rules
from qarmine.miners.fuzzy.scales import Scales
from qarmine.rules.fuzzy import uniform_triangles
from qarmine.rules.ruleset import RuleSet

_N_DIGITS = 12  # enough to change no count, and to print 0.3 for 0.30000000000000004


def search(task: Task, params: FuzzyParameters) -> RuleSet:
    scales = Scales(task, params.labels, params.partitions)
    triangles = np.tile(uniform_triangles(params.partitions), (len(scales.columns), 1, 1))
    return find_rules(task, params, scales, triangles, _N_DIGITS)


ALGORITHM = Algorithm(
    "fuzzy-apriori",
    search,
    FuzzyParameters,
    summary="all frequent, confident rules over uniform fuzzy labels",
    citation="T.-P. Hong, C.-S. Kuo and S.-C. Chi, Trade-off between computation time and number "
    "of rules for fuzzy mining from quantitative data (2001) 587–604.",
    aims_at_target=True,
    check_size=None,
    fuzzy=True,
)
