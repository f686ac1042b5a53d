"""Lets the statistics, which know only tables of results, have stored runs recounted."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from qarmine.stats.recomputed.whole_runs import Recount
from qarmine.store.folder import ResultsFolder

if TYPE_CHECKING:
    from qarmine.experiment.reproducing.stored import StoredData


def recounter(data_dir: Path | None) -> Recount:
    @lru_cache(1)
    def data_of(folder: ResultsFolder) -> "StoredData":
        from qarmine.experiment.reproducing.stored import StoredData  # loads numba and the readers

        return StoredData(folder, data_dir)

    return lambda folder, dataset, texts: data_of(folder).whole_run(dataset, texts)
