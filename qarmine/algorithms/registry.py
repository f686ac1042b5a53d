"""The algorithms by name. A new built-in one needs its file and a line here."""

from importlib import import_module
from pathlib import Path

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.plugins import PluginFile, installed_plugins, load_installed
from qarmine.errors import InputError

BUILT_IN = {  # each one's module in qarmine.miners, which defines ALGORITHM
    "sieve": "sieve",
    "atlas": "atlas",
    "qar-cip-nsga2": "thesis.qar_cip_nsga2",
    "nsga2": "thesis.nsga2",
    "mopnar": "thesis.mopnar",
    "nigar": "thesis.nigar",
    "genar": "keel.genar",
    "gar": "keel.gar",
    "earmga": "keel.earmga",
    "alatasetal": "keel.alatasetal",
    "modenar": "keel.modenar",
    "moea-ghosh": "keel.moea_ghosh",
    "armmga": "keel.armmga",
    "apriori": "classic.apriori",
    "eclat": "classic.eclat",
    "fpgrowth": "classic.fpgrowth",
    "random": "baseline",
    "gar-plus": "gar_plus",
    "quantminer": "quantminer",
    "ngep": "gep.ngep",
    "gaaa": "gep.gaaa",
    "niaarm": "niaarm",
    "fuzzy-apriori": "fuzzy.apriori",
    "alcalaetal": "fuzzy.alcalaetal",
    "genetic-fuzzy-apriori": "fuzzy.genetic",
    "genetic-fuzzy-apriori-dc": "fuzzy.genetic_dc",
}
_ALIASES = {"nicgar": "nigar", "qarcipnsgaii": "qar-cip-nsga2", "nsgaii": "nsga2"}


def find_algorithm(name: str) -> Algorithm:
    """Load a built-in algorithm, an installed plug-in, or the plug-in in a .py file.

    In a built-in name, letter case and hyphens do not matter, so KEEL's spellings work too.
    """
    if name.endswith(".py"):
        return PluginFile.read(Path(name)).load()
    known = {_plain(built_in): built_in for built_in in BUILT_IN} | _ALIASES
    if _plain(name) in known:
        return import_module(f"qarmine.miners.{BUILT_IN[known[_plain(name)]]}").ALGORITHM
    if name in installed_plugins():
        return load_installed(name)
    raise InputError.unknown("algorithm", name, [*BUILT_IN, *installed_plugins()])


def _plain(name: str) -> str:
    """Drop letter case, punctuation, and the "-A" that ends KEEL's names."""
    return "".join(filter(str.isalnum, name.lower().removesuffix("-a")))
