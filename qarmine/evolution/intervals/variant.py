"""What the thesis's methods have in common, and the `Variant` in which they differ."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.parameters import AmplitudeFactor, BaseParameters, Fraction, MaxEvaluations
from qarmine.algorithms.task import Task
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.intervals.objectives import THESIS_OBJECTIVES, as_codes
from qarmine.evolution.pareto_archive import ParetoArchive
from qarmine.evolution.population import Population, new_population
from qarmine.evolution.workspace import Workspace, new_workspace
from qarmine.rules.ruleset import RuleSet

RestartThreshold = Annotated[
    float,
    Field(
        ge=0,
        le=100,
        description="Restart when less than this percentage of the population is new (α); "
        "0 never restarts.",
    ),
]


class IntervalParameters(BaseParameters):
    """The parameters that the thesis's operators read."""

    max_evaluations: MaxEvaluations = 50_000
    mutation_probability: Fraction = Field(
        default=0.1, description="The chance that a child has one gene mutated."
    )
    amplitude_factor: AmplitudeFactor = 2.0


@by_reference
class Variant(NamedTuple):
    """How a method builds and accepts rules. Kernels read it as `work.settings`.

    Besides these limits, every rule needs a positive certainty factor.
    """

    negations: bool = False
    seed_width: float = 0.5  # a new interval's width, as a share of the widest allowed
    short_seeds: bool = False  # new rules have at most five antecedent conditions
    moves_bounds: bool = False  # crossover also moves each bound, by up to half the parents' gap
    min_support: float = 0.0  # exclusive
    max_support: float = 1.0
    min_certainty_factor: float = 0.0
    min_lift: float = 0.0
    # `prepare` sets the rest from the user's parameters.
    objectives: tuple[int, ...] = ()  # their codes
    n_objectives: int = 3
    mutation_probability: float = 0.0
    amplitude_factor: float = 0.0


def prepare(
    task: Task, params: IntervalParameters, variant: Variant, n_slots: int, own: Any = None
) -> tuple[Workspace, Population]:
    """Make a method's workspace, and an empty population with a gene for every column.

    `own` is for the miner's kernels, as `work.own`: a number, an array or a named tuple of them.
    """
    objectives = getattr(params, "objectives", THESIS_OBJECTIVES)
    if objectives == THESIS_OBJECTIVES:
        objectives = objectives[: getattr(params, "n_objectives", 3)]
    settings = variant._replace(
        objectives=as_codes(objectives),
        n_objectives=len(objectives),
        mutation_probability=params.mutation_probability,
        amplitude_factor=params.amplitude_factor,
    )
    population = new_population(n_slots, len(task.index.columns), len(settings.objectives))
    return new_workspace(task, settings, own), population


@inline
def is_stagnant(n_newcomers: int, size: int, restart_threshold: float) -> bool:
    """Say whether less than a percentage of a population is new, which calls for a restart."""
    return 100 * n_newcomers < size * restart_threshold


def archived_rules(task: Task, archive: ParetoArchive) -> RuleSet:
    """List an archive's rules, shortest first, then by their falling second objective."""
    size, store = archive.size, archive.store
    order = np.lexsort((-store.objectives[1, :size], store.members["length"][:size]))
    return as_rules(task, store.genes.take(order, axis=0))
