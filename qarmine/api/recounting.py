"""What the statistics borrow from the referee, for rules whose stored columns do not suffice.

The imports are late, since most reports need none of this, and it loads numba.
"""

import numpy as np

from qarmine.stats.recomputed.columns import Columns, Recounter


def _measures(n: np.ndarray, counts: np.ndarray, n_rows: int) -> Columns:
    from qarmine.core.measures import measure_all

    return measure_all(n, counts, n_rows)


RECOUNTER = Recounter(_measures)
