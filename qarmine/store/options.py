"""The `stats:` section of an experiment, as it is checked and as it is recorded."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from qarmine.errors import InputError
from qarmine.measures import Measure
from qarmine.measures.further import OF_A_RULE, variants

MOST_OBJECTIVES = 6  # the time for a hypervolume grows exponentially with them


class StatsOptions(BaseModel):
    """The defaults of the options of `qarmine stats` that have the same names.

    `functions` is a Python file of the user's own measures, as seen from the results folder.
    """

    control: str | None = None
    alpha: float = Field(default=0.05, gt=0, lt=1)
    objectives: list[str] | None = None
    measures: list[str] = []
    rope: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}
    functions: str | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.functions is None:  # a file's measures are known only once it has run
            known = [key for key, measure in variants(top=1).items() if measure.better]
            if wrong := [name for name in (*self.measures, *self.rope) if name not in known]:
                raise InputError.unknown("measure to test", wrong[0], known)
            if self.objectives is not None:
                check_objectives(self.objectives)
        return self


def check_objectives(names: Sequence[str], own: Iterable[Measure] = ()) -> None:
    known = [m.key for m in (*OF_A_RULE.values(), *own) if m.better]
    for name in names:
        if name not in known:
            raise InputError.unknown("objective", name, known)
    if not 2 <= len(set(names)) == len(names) <= MOST_OBJECTIVES:
        raise InputError(
            f"the objectives are {', '.join(names) or 'none'}",
            remedy=f"name 2 to {MOST_OBJECTIVES} different measures",
        )
