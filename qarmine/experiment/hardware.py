"""What a run was timed on, for a paper's methods."""

import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def machine() -> str:
    """Name this computer's processor and system, and nothing that tells whose it is."""
    processor = ""
    with suppress(OSError):  # on Linux, `platform` knows only the architecture
        if found := re.search(
            r"model name\s*:(.*)", Path("/proc/cpuinfo").read_text("ascii", "replace")
        ):
            processor = found[1]
    processor = " ".join((processor or platform.processor() or platform.machine()).split())
    return f"{processor} under {platform.system()}"
