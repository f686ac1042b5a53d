"""The versions of the libraries that an experiment rests on, as a requirements file."""

from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from qarmine.algorithms.plugins import PluginFile, distribution_of
from qarmine.algorithms.plugins.siblings import imported_modules


def requirements(recorded: dict[str, str], plugins: list[PluginFile], installed: list[str]) -> str:
    """Pin what qarmine and the plug-ins need, as it is installed here.

    qarmine is not on PyPI, where anybody could take its name, so it stands in a comment.
    """
    modules = {
        module.partition(".")[0]
        for plugin in plugins
        for name, source in plugin.files.items()
        for module in imported_modules(name, source)
    }
    providers = metadata.packages_distributions() if modules else {}
    imported = [name for module in modules for name in providers.get(module, ())]
    pins = _with_dependencies(["qarmine", *imported, *map(distribution_of, installed)])
    pins.pop("qarmine", None)
    notes = [f"# Run with qarmine {recorded['qarmine']} on Python {recorded['python']}."]
    notes += [
        f"# The runs were made with {name} {version}."
        for name, version in recorded.items()
        if pins.get(name, version) != version
    ]
    return "\n".join([*notes, *(f"{name}=={pins[name]}" for name in sorted(pins))]) + "\n"


def _with_dependencies(names: Iterable[str]) -> dict[str, str]:
    pins, waiting = dict[str, str](), list(names)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in pins:
            with suppress(metadata.PackageNotFoundError):
                pins[name] = metadata.version(name)
                needs = map(Requirement, metadata.requires(name) or ())
                waiting += [
                    n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})
                ]
    return pins
