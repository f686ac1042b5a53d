"""What a Pareto method maximises: measures by name, or a user's functions of the four counts."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from qarmine.algorithms.plugins.own_functions import OwnFunction
from qarmine.compiling.callbacks import address_of
from qarmine.core import measures
from qarmine.errors import InputError, unknown
from qarmine.measures.formulas import FORMULAS

Objective = str | OwnFunction

# `set_objectives` computes these itself, and a code is a position here. Performance is certainty
# factor × support, and length counts as 1 / the antecedent's length. Other codes are addresses.
_AT_HAND = ("lift", "performance", "length", "support", "confidence", "certainty_factor")
NO_OBJECTIVE = len(_AT_HAND)
THESIS_OBJECTIVES = _AT_HAND[:3]
_MOST = 6
_FORMULAS: dict[str, Callable[..., Any]] = FORMULAS | {
    name: getattr(measures, name) for name in ("conviction", "netconf", "yules_q")
}


def _checked(given: Any) -> tuple[Objective, ...]:
    listed = [part.strip() for part in given.split(",")] if isinstance(given, str) else given
    objectives = tuple(map(_objective, listed if isinstance(listed, list | tuple) else [listed]))
    if not 0 < len(set(objectives)) == len(objectives) <= _MOST:
        raise ValueError(f"must be one to {_MOST} different measures")
    return objectives


def _objective(given: Any) -> Objective:
    if own := OwnFunction.of(given):
        return own
    if given not in (*_AT_HAND, *_FORMULAS):
        problem = unknown("measure", str(given), [*_AT_HAND, *_FORMULAS, "FILE.py:FUNCTION"])
        raise InputError(problem)
    return given


Objectives = Annotated[
    tuple[Any, ...],
    PlainValidator(_checked),
    PlainSerializer(lambda objectives: list(map(str, objectives))),
    Field(description="What is [maximised](../writing-a-miner.md#other-objectives)."),
]


def as_codes(objectives: tuple[Objective, ...]) -> tuple[int, ...]:
    """Give at least three codes, so that all methods with up to three share their machine code."""
    codes = (_code_by_name(own) if isinstance(own, str) else own.address for own in objectives)
    return *codes, *[NO_OBJECTIVE] * (3 - len(objectives))


@cache
def _code_by_name(name: str) -> int:
    return _AT_HAND.index(name) if name in _AT_HAND else address_of(_FORMULAS[name])
