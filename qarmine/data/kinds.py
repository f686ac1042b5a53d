"""The kinds of column. They stand apart from Dataset so that help can list them without NumPy."""

from typing import Literal, get_args

Kind = Literal["real", "integer", "nominal", "date", "datetime", "time"]
KINDS: tuple[Kind, ...] = get_args(Kind)
LIST = "list"  # a type that users can give: labels, each of which lists some options
