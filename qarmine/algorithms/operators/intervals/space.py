"""The search space of the thesis's methods, and the few settings in which they differ."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.operators.columns import target_column
from qarmine.algorithms.parameters import AmplitudeFactor, BaseParameters, Fraction, MaxEvaluations
from qarmine.algorithms.task import Task
from qarmine.core.cover import Cover, new_cover
from qarmine.core.index import Index
from qarmine.core.rng import Rng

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
    max_evaluations: MaxEvaluations = 50_000
    mutation_probability: Fraction = Field(
        default=0.1, description="The chance that a child has one gene mutated."
    )
    amplitude_factor: AmplitudeFactor = 2.0


class Style(NamedTuple):
    """How a method builds and accepts rules. Every rule needs a positive certainty factor."""

    negations: bool = False
    seed_width: float = 0.5  # a new interval's width, as a share of the widest allowed
    short_seeds: bool = False  # new rules have at most five antecedent conditions
    moves_bounds: bool = False  # crossover also moves each bound, by up to half the parents' gap
    min_support: float = 0.0  # exclusive
    max_support: float = 1.0
    min_certainty_factor: float = 0.0
    min_lift: float = 0.0
    n_objectives: int = 3


class Space(NamedTuple):
    index: Index  # type: ignore[assignment]  # hides tuple.index
    cover: Cover  # the rows of the rule evaluated last
    rng: Rng
    meter: np.ndarray
    style: Style
    mutation_probability: float
    amplitude_factor: float
    target: int


def new_space(task: Task, params: IntervalParameters, style: Style) -> Space:
    return Space(
        task.index,
        new_cover(task.dataset.n_rows),
        task.rng,
        task.meter,
        style,
        params.mutation_probability,
        params.amplitude_factor,
        target_column(task),
    )
