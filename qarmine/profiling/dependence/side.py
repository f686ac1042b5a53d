"""One side of a rule, as a design effect sees it."""

from typing import NamedTuple

import numpy as np


class Side(NamedTuple):
    """One side of a rule, in every row of the table."""

    holds: np.ndarray  # bool
    grades: np.ndarray | None  # uint16: if it is one condition on a number, that number's rank
    columns: set[int]  # the table's columns that it tests
