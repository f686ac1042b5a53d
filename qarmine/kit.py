"""The parts that a compiled miner is made of. Unlike the rest of qarmine's insides, these last.

The thesis's miners and atlas import nothing else, so a copy of one is a plug-in. The manual's page
on writing a miner has the parts by their jobs, and `help` explains each.
"""

# ruff: noqa: F401
from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, has_budget, may_evaluate
from qarmine.algorithms.parameters import (
    AmplitudeFactor,
    Count,
    Fraction,
    MaxEvaluations,
    PopulationSize,
)
from qarmine.algorithms.problem import Parameters
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import signed
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, UNUSED, Gene, set_bounds
from qarmine.core.measures import certainty_factor, lift, netconf
from qarmine.core.portable import exp2, log
from qarmine.core.rng import below, coin, draw_to_front, normal, random
from qarmine.data.dataset import Dataset
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.dominance import point
from qarmine.evolution.intervals.breeding import breeding, replace_losers, slots_to_breed
from qarmine.evolution.intervals.crowding import CrowdingParameters, survive
from qarmine.evolution.intervals.evaluation import evaluate, is_new, recall, tighten_rule
from qarmine.evolution.intervals.niches import Seeds, find_niches, nearest_niche
from qarmine.evolution.intervals.objectives import THESIS_OBJECTIVES, Objectives
from qarmine.evolution.intervals.seeding import MIN_POPULATION, fill, uncovered_rows
from qarmine.evolution.intervals.variant import (
    IntervalParameters,
    RestartThreshold,
    Variant,
    archived_rules,
    is_stagnant,
    prepare,
)
from qarmine.evolution.intervals.variation import cross, mutate, repair
from qarmine.evolution.pareto_archive import ParetoArchive, offer_to
from qarmine.evolution.passes import (
    Pass,
    count_cuts,
    counts_within,
    hold_rest,
    new_pass,
    richer_part,
    set_levels,
)
from qarmine.evolution.population import (
    Population,
    copy_rule,
    join,
    new_population,
    sort_fittest_first,
    take,
)
from qarmine.evolution.workspace import Workspace, as_settings, new_workspace
from qarmine.rules.ruleset import RuleSet
