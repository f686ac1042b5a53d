"""Where compiled code is kept. This does not import numba, so it can be asked at once."""

import os
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """Give a folder in the user's cache, or under `NUMBA_CACHE_DIR` if that is set."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("qarmine")) / "compiled"


def cache_problem() -> str | None:
    """Make the cache's folder, and say why if nothing can be written to it."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache_folder()).close()
    except OSError as error:
        return str(error.strerror)
    return None
