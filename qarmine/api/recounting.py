"""What the statistics borrow from the referee, for rules whose stored columns do not suffice.

The imports are late, since most reports need none of this, and it loads numba.
"""

from functools import lru_cache

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.errors import InputError
from qarmine.stats.recomputed.columns import Columns, Recounter
from qarmine.store.folder import ResultsFolder
from qarmine.store.records import DatasetRecord


def _measures(n: np.ndarray, counts: np.ndarray, n_rows: int) -> Columns:
    from qarmine.core.measures import measure_all

    return measure_all(n, counts, n_rows)


def _shapes(folder: ResultsFolder, record: DatasetRecord, run: str) -> Columns:
    """Read a run's rules back from their text, against the rows that it searched."""
    from qarmine.experiment.shapes import shapes_of
    from qarmine.rules.encode import encode
    from qarmine.rules.syntax.binding import Binder
    from qarmine.rules.syntax.parser import Parser

    binder = Binder(_searched(folder, record.name))
    rules = list(map(Parser(binder).rule, folder.read_rules(run, ["text"])["text"].to_pylist()))
    return shapes_of(encode(rules, binder.attributes))


@lru_cache(1)
def _searched(folder: ResultsFolder, name: str) -> Dataset:
    """Read again the rows that a dataset's runs searched, without those that were held out."""
    from qarmine.experiment.splits.splitting import fitted, hold_out
    from qarmine.store.sources import reread

    manifest = folder.read_manifest()
    if not (parts := reread(folder, manifest, name)):
        raise InputError(
            f"the data of {name!r} is gone or has changed, and these runs are too old to have "
            "stored the form of their rules",
            place=folder.path,
            remedy="put it back, or leave out amplitude, inclusion and comprehensibility",
        )
    has_test_file = len(parts) > 1
    share = None if has_test_file else manifest.holdout
    return fitted(hold_out(parts[0], share)[0] if share else parts[0])


RECOUNTER = Recounter(_measures, _shapes)
