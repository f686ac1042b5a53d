"""A results folder as pandas DataFrames."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qarmine.errors import InputError
from qarmine.store.folder import ResultsFolder
from qarmine.store.runfile import is_sound
from qarmine.store.table import read_header

if TYPE_CHECKING:
    import pandas as pd

RUN_COLUMNS = ("dataset", "algorithm", "fold", "seed")
FOLDER = "folder"
_RUN_AGAIN = "`qarmine run` writes it again"
_TEXTS = ("dataset", "algorithm", "digest", "stop", "clock", "machine", "run", "message")


def runs_frame(folder: ResultsFolder) -> pd.DataFrame:
    """Read runs.csv, and note which folder it came from.

    It goes in a column, which survives `concat`, and in `attrs`, which survive selecting columns.
    """
    import pandas as pd

    folder.read_manifest()
    file, header = folder.runs_table_file, read_header(folder.runs_table_file)
    blanks = {name: ["", "nan"] for name in header if name not in _TEXTS}
    try:
        frame = pd.read_csv(
            file, dtype=dict.fromkeys(_TEXTS, str), keep_default_na=False, na_values=blanks
        )
    except ValueError as error:
        problem = f"cannot be read: {error}".strip()
        raise InputError(problem, place=file, remedy=_RUN_AGAIN) from None
    frame[FOLDER] = frame.attrs[FOLDER] = str(folder.path.absolute())
    return frame


def rules_frame(folder: ResultsFolder) -> pd.DataFrame:
    """Read the rules of every finished run, after the columns that name the run."""
    import pandas as pd

    runs = runs_frame(folder).query("status == 'ok'")
    names, frames = [name for name in RUN_COLUMNS if name in runs], []
    for run, *cells in runs[["run", *names]].itertuples(index=False):
        if not is_sound(file := folder.run_file(run)):
            raise InputError("is missing or damaged", place=file, remedy=_RUN_AGAIN)
        rules = folder.read_rules(run).to_pandas()
        frames.append(rules.assign(**dict(zip(names, cells, strict=True)))[[*names, *rules]])
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=names)
