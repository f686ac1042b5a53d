"""The algorithms by name. A new built-in one needs its file and a line here."""

from importlib import import_module
from pathlib import Path

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.plugins import PluginFile, installed_plugins, load_installed
from qarmine.errors import InputError, unknown

BUILT_IN = (
    "sieve",
    "qar-cip-nsga2",
    "nsga2",
    "mopnar",
    "nigar",
    "genar",
    "gar",
    "earmga",
    "alatasetal",
    "modenar",
    "moea-ghosh",
    "armmga",
    "apriori",
    "eclat",
    "fpgrowth",
    "random",
    "gar-plus",
    "quantminer",
    "ngep",
    "gaaa",
)
_ALIASES = {"nicgar": "nigar", "qarcipnsgaii": "qar-cip-nsga2", "nsgaii": "nsga2"}


def find_algorithm(name: str) -> Algorithm:
    """Load a built-in algorithm, an installed plug-in, or the plug-in in a .py file.

    In a built-in name, letter case and hyphens do not matter, so KEEL's spellings work too.
    """
    if name.endswith(".py"):
        return PluginFile.read(Path(name)).load()
    known = {_plain(built_in): built_in for built_in in BUILT_IN} | _ALIASES
    if _plain(name) in known:
        module = known[_plain(name)].replace("-", "_")
        return import_module(f"qarmine.algorithms.{module}").ALGORITHM
    if name in installed_plugins():
        return load_installed(name)
    raise InputError(unknown("algorithm", name, [*BUILT_IN, *installed_plugins()]))


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower().removesuffix("-a")))
