"""From the `algorithms` of an experiment to its methods: algorithms with parameters and labels."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import UNLIMITED
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.plugins import PluginFile
from qarmine.algorithms.plugins.functions import FUNCTION_SUFFIX
from qarmine.algorithms.plugins.own_functions import OwnFunction, with_functions
from qarmine.algorithms.registry import find_algorithm
from qarmine.errors import InputError
from qarmine.experiment.definition.spec import AlgorithmEntry, check_name
from qarmine.store.records import AlgorithmRecord, BudgetRecord


@dataclass(frozen=True, eq=False)
class Method:
    """An algorithm with its parameters and label, which a worker on any machine can load.

    `code` has the files of a plug-in, by the label, and those of functions among the parameters.
    """

    record: AlgorithmRecord
    code: dict[str, PluginFile]

    @property
    def is_built_in(self) -> bool:
        return self.record.is_built_in and not self.code

    @property
    def sweep(self) -> str:
        """The label of the sweep that it is a setting of, or nothing."""
        label, swept = self.record.label, self.record.swept
        return label.partition(f"[{swept[0]}=")[0] if swept else ""

    @cached_property
    def identity(self) -> str:
        return self.record.identity

    @cached_property
    def loaded(self) -> tuple[Algorithm, BaseParameters]:
        plugin = self.code.get(self.record.label)
        algorithm = plugin.load() if plugin else find_algorithm(self.record.name)
        if algorithm.revision != self.record.revision:
            raise InputError(
                f"this worker has revision {algorithm.revision} of {algorithm.name}, not "
                f"{self.record.revision}",
                remedy="install the same code everywhere",
            )
        own = {
            key: OwnFunction.within(file, key.partition("@")[0])
            for key, file in self.code.items()
            if file is not plugin
        }
        values = with_functions(self.record.parameters, own.get)
        return algorithm, _checked(algorithm, values, self.record.budget)

    def __reduce__(self) -> tuple[Any, ...]:
        """Send a path as text: one system cannot unpickle another's paths."""
        code = {key: (f.path.as_posix(), f.source, f.siblings) for key, f in self.code.items()}
        return _unpickled, (self.record, code)


def _unpickled(record: AlgorithmRecord, code: dict[str, tuple[Any, ...]]) -> Method:
    return Method(record, {key: PluginFile(Path(own[0]), *own[1:]) for key, own in code.items()})


def n_settings(entry: AlgorithmEntry) -> int:
    return math.prod(map(len, entry.sweep.values()))


def resolve(
    entry: AlgorithmEntry, base: Path, budget: BudgetRecord | None = None
) -> Iterator[Method]:
    """Check an entry, and yield a method for each combination of its swept values."""
    is_file = entry.name.endswith((".py", FUNCTION_SUFFIX))
    plugin = PluginFile.read(base / Path(entry.name).expanduser()) if is_file else None
    algorithm = plugin.load() if plugin else find_algorithm(entry.name)
    fixed = entry.model_extra or {}
    if both := sorted(fixed.keys() & entry.sweep.keys()):
        raise InputError(f"{both[0]} is both set and swept", remedy="keep one of the two")
    budget = budget if algorithm.searches else None
    if budget and "max_evaluations" in fixed | entry.sweep:
        problem = "the experiment's `budget` takes the place of max_evaluations"
        raise InputError(problem, remedy="keep one of the two")
    for values in product(*entry.sweep.values()):
        swept = dict(zip(entry.sweep, values, strict=True))
        given = with_functions(fixed | swept, partial(OwnFunction.of, folder=base))
        checked = _checked(algorithm, given, budget)
        parameters = checked.model_dump(mode="json")
        setting = ",".join(f"{name}={_shown(name, parameters[name])}" for name in swept)
        label = check_name(entry.label or algorithm.name) + (f"[{setting}]" if swept else "")
        recorded = checked.recorded()
        if budget:
            del recorded["max_evaluations"]
        record = AlgorithmRecord(
            label=label,
            name=algorithm.name,
            revision=algorithm.revision,
            reconstruction=algorithm.reconstruction,
            parameters=recorded,
            budget=budget,
            swept=list(swept),
            ranks_rules=algorithm.ranks_rules,
            uses_kit=algorithm.uses_kit,
            citation=algorithm.citation,
        )
        functions = given.get("objectives")
        functions = functions if isinstance(functions, list) else [functions]
        code = {str(own): own.file for own in functions if getattr(own, "file", None)}
        yield Method(record, code | ({label: plugin} if plugin else {}))


def _checked(
    algorithm: Algorithm, values: dict[str, Any], budget: BudgetRecord | None
) -> BaseParameters:
    """Check parameters. Under a budget, none is refused for exceeding `max_evaluations`."""
    if budget:
        with suppress(InputError):
            return algorithm.parameters.checked(values | {"max_evaluations": UNLIMITED})
    return algorithm.parameters.checked(values)


def _shown(name: str, value: Any) -> str:
    if name == "objectives" and isinstance(value, list):
        return "+".join(str(own).partition("@")[0] for own in value)
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
