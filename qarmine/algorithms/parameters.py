"""The base of every algorithm's parameters, the kinds of value they share, and their checking."""

from collections.abc import Mapping
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, ClassVar, Self, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from qarmine.errors import InputError

_LARGEST = 1e15


def _not_a_percentage(value: Any) -> Any:
    try:
        percent = float(str(value).removesuffix("%"))
    except ValueError:
        return value
    if 1 < percent <= 100 or str(value).endswith("%"):
        fraction = f"{percent / 100:.2f}" if percent.is_integer() else f"{percent / 100:g}"
        raise ValueError(f"must be a fraction from 0 to 1; for {percent:g}% write {fraction}")
    return value


def _whole(value: Any) -> Any:
    """Let a whole number be typed as 5e4."""
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value
    if isinstance(value, int | float) and abs(value) > _LARGEST:
        raise ValueError(f"must be at most {_LARGEST:g}")
    return value


Fraction = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_a_percentage)]
Count = Annotated[int, BeforeValidator(_whole)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

MaxEvaluations = Annotated[Count, Field(ge=1, description="How many rules to evaluate.")]
PopulationSize = Annotated[Count, Field(ge=3, le=10_000, description="Rules in the population.")]
AmplitudeFactor = Annotated[
    float, Field(ge=1, description="An interval grows to at most its column's range over this (ρ).")
]


class BaseParameters(BaseModel):
    """Subclass this, giving each field a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    # Parameters that came after runs were stored. At their defaults they are no part of a run's ID.
    unrecorded_defaults: ClassVar[tuple[str, ...]] = ()

    def recorded(self) -> dict[str, Any]:
        """Give the values that identify a run."""
        fields = type(self).model_fields
        at_default = {n for n in self.unrecorded_defaults if getattr(self, n) == fields[n].default}
        return self.model_dump(mode="json", exclude=at_default)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Build the parameters from a user's values, or say in one line what is wrong."""
        for name, value in values.items():
            if name not in cls.model_fields:
                raise InputError.unknown("parameter", str(name), cls.model_fields)
            if isinstance(value, bool) and _is_number(cls.model_fields[name].annotation):
                raise InputError(f"must be a number, not {str(value).lower()}", place=name)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
            place = f"{first['loc'][0]} = {first['input']}" if first["loc"] else ""
            raise InputError(reason, place=place) from None


def _is_number(kind: Any) -> bool:
    """Say whether a type takes numbers, even as an optional one, and no Booleans."""
    parts = get_args(kind) if get_origin(kind) in (Union, UnionType, Annotated) else ()
    return kind in (int, float) or (bool not in parts and any(map(_is_number, parts)))
