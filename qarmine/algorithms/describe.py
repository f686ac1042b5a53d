"""An algorithm's page, written from its code, for the manual and for `qarmine algorithms`."""

import inspect
from typing import get_args

from pydantic.fields import FieldInfo

from qarmine.algorithms.algorithm import Algorithm


def describe(algorithm: Algorithm) -> str:
    """Write Markdown: the docstring of the algorithm's file, its citation and its parameters."""
    docstring = inspect.getdoc(inspect.getmodule(algorithm.search)) or algorithm.name
    title, _, idea = docstring.partition("\n")
    parts = [f"# {title.removesuffix('.')}", f"`{algorithm.name}`: {algorithm.summary}."]
    if algorithm.reconstruction:
        parts.append("**This is a reconstruction:** it may differ from what its authors ran.")
    parts += [idea.strip(), algorithm.citation and f"Source: {algorithm.citation}"]
    if fields := algorithm.parameters.model_fields:
        rows = [
            f"| `{name}` | {_default(field)} | {_allowed(field)} | {field.description or ''} |"
            for name, field in fields.items()
        ]
        header = ["| Name | Default | Allowed | Meaning |", "|---|---|---|---|"]
        parts += ["## Parameters", "\n".join(header + rows)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _default(field: FieldInfo) -> str:
    if field.default in (None, (), []):
        return "none"
    if isinstance(field.default, tuple):
        return ", ".join(map(str, field.default))
    return str(field.default).lower() if isinstance(field.default, bool) else str(field.default)


def _allowed(field: FieldInfo) -> str:
    if choices := [own for own in get_args(field.annotation) if isinstance(own, str)]:
        return ", ".join(choices)
    # A field may tighten its type's limit, as `gt=0` does a Fraction's. Then that one is shown.
    ends = ({"ge": "≥", "gt": ">"}, {"le": "≤", "lt": "<"})
    limits = (
        [
            f"{sign} {getattr(constraint, key):,.10g}"
            for key, sign in signs.items()
            for constraint in field.metadata
            if getattr(constraint, key, None) is not None
        ]
        for signs in ends
    )
    return ", ".join(found[-1] for found in limits if found)
