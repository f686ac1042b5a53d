"""The algorithms by name. A new built-in one needs its file and a line here."""

from importlib import import_module

from qarmine.algorithms.algorithm import Algorithm
from qarmine.errors import InputError, unknown

BUILT_IN = (
    "qar-cip-nsga2",
    "nsga2",
    "mopnar",
    "nigar",
    "apriori",
    "eclat",
    "fpgrowth",
)
_ALIASES = {"nicgar": "nigar", "qarcipnsgaii": "qar-cip-nsga2", "nsgaii": "nsga2"}


def find_algorithm(name: str) -> Algorithm:
    """Load an algorithm. Letter case and hyphens do not matter, so KEEL's spellings work too."""
    known = {_plain(built_in): built_in for built_in in BUILT_IN} | _ALIASES
    if _plain(name) not in known:
        raise InputError(unknown("algorithm", name, BUILT_IN))
    module = known[_plain(name)].replace("-", "_")
    return import_module(f"qarmine.algorithms.{module}").ALGORITHM


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower().removesuffix("-a")))
