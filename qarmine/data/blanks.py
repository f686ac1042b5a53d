"""What the blank cells of each column mean: an unknown value or, in a flag, an absent one."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qarmine.data.dataset import PRESENT, Attribute, Dataset
from qarmine.data.parts import MISSING, Derived


class Blanks(NamedTuple):
    """Boolean arrays with an entry for each column."""

    has_blanks: np.ndarray
    is_flag: np.ndarray  # one value and blanks, such as a tick box; or the item of a basket

    @property
    def is_partial(self) -> np.ndarray:
        """The columns with unknown values. A rule that tests one is judged on fewer rows."""
        return self.has_blanks & ~self.is_flag


_found: WeakKeyDictionary[Dataset, Blanks] = WeakKeyDictionary()


def blanks_of(dataset: Dataset) -> Blanks:
    """Find the columns with blanks, and the flags. The result is kept for each dataset."""
    if dataset.baskets is not None:
        return Blanks(dataset.baskets.counts < dataset.n_rows, np.ones(len(dataset.baskets), bool))
    if dataset not in _found:
        has_blanks = np.array([np.isnan(cells).any() for cells in dataset.values], bool)
        is_flag = np.zeros(len(has_blanks), bool)
        for column, attribute in enumerate(dataset.attributes):
            if isinstance(attribute, Derived):
                is_flag[column] = attribute.part != MISSING and is_flag[attribute.source]
            elif dataset.whole and (of_whole := dataset.whole.blanks.get(attribute)):
                has_blanks[column], is_flag[column] = of_whole
            else:
                is_flag[column] = is_item(attribute) or (
                    has_blanks[column] and _has_one_value(dataset.cells(column))
                )
        _found[dataset] = Blanks(has_blanks, is_flag)
    return _found[dataset]


def is_item(attribute: Attribute) -> bool:
    """Say whether a column is a basket's item: a flag even where all baskets have it, or none."""
    return attribute.labels == (PRESENT,)


def _has_one_value(cells: np.ndarray) -> bool:
    return bool(np.fmin.reduce(cells) == np.fmax.reduce(cells))
