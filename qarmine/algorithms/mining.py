"""One search for an analyst, as `mine` does it. An experiment gives miners the table as it is."""

from dataclasses import replace
from typing import Any

import numpy as np

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.constraints.sides import check_group
from qarmine.algorithms.driver import Mined, check_minable, is_minable, run_algorithm
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Task
from qarmine.data.dataset import Attribute, Dataset
from qarmine.data.limits import Size, limited_by
from qarmine.data.parts import Part, list_parts
from qarmine.data.read import DataLike
from qarmine.errors import InputError
from qarmine.profiling.dependence.samples import with_whole_groups
from qarmine.profiling.suspects import IDENTIFIER, Suspect, find_suspects
from qarmine.rules.encode import encode
from qarmine.rules.evidence.design_effects import FEWEST_RULES, as_independent, with_design_effects
from qarmine.rules.question import Question
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.syntax.reading import read_rows
from qarmine.rules.syntax.target import parse_target

_MOST_SUSPECTS = 5
_ON_ROWS = ("group", "independent")  # every miner can be given these


def checked_parameters(
    algorithm: Algorithm, values: dict[str, Any], top: int | None
) -> BaseParameters:
    """Check a user's parameters. `top` and those on rows go only to a miner that takes them."""
    own = algorithm.parameters.model_fields
    if top is not None and top < 1:
        raise InputError("must be at least 1", place=f"top = {top}")
    values = {name: value for name, value in values.items() if name in own or name not in _ON_ROWS}
    if top is not None and "top" in own:
        values["top"] = top
    try:
        return algorithm.parameters.checked(values)
    except InputError as error:
        raise error.at(algorithm.name) from None


def read_for(
    algorithm: Algorithm,
    parameters: BaseParameters,
    question: Question,
    data: DataLike,
    **reading: Any,
) -> Dataset:
    """Read a table, but stop as soon as it shows itself to be too large for the algorithm."""
    if question.options and not algorithm.takes_questions:
        remedy = "leave the option out, or use the algorithm sieve"
        raise InputError(f"{algorithm.name} cannot honour {question.options[0]}", remedy=remedy)

    def check(size: Size) -> None:
        if algorithm.check_size:
            algorithm.check_size(size._replace(has_target=bool(question.target)), parameters)

    with limited_by(check):
        dataset = read_rows(data, reading, allows_blocks=algorithm.takes_samples)
    return with_whole_groups(dataset, getattr(parameters, "group", None))


def mine_dataset(
    dataset: Dataset,
    algorithm: Algorithm,
    parameters: BaseParameters,
    seed: int,
    *,
    question: Question,
    top: int | None,
    group: str | None,
    independent: bool,
) -> Mined:
    """Search without the identifiers, and allow for dependent rows in the rules' intervals."""
    judged, target = as_independent(dataset, group) if independent else dataset, question.target
    if algorithm.vets_columns:
        return run_algorithm(
            dataset, algorithm, parameters, seed, target=target, question=question, top=top
        )
    check_minable(dataset)
    aim = None if target is None else parse_target(target, dataset).column
    key = check_group(dataset, group, aim)
    suspects = find_suspects(dataset)
    wanted = {aim, key, *map(dataset.position, _named_columns(dataset, parameters))}
    identifiers = [s.column for s in suspects if s.reason == IDENTIFIER and s.column not in wanted]
    left_out = {*identifiers, key} - {None}

    kept = [column for column in range(len(dataset.attributes)) if column not in left_out]
    lists = [
        column for column in kept if dataset.attributes[column].separator and column not in wanted
    ]
    options = [part for column in lists for part in list_parts(dataset, column)]
    kept = [column for column in kept if column not in lists]
    searched = _with_options(dataset.take_columns(kept), options) if left_out or lists else dataset
    kept += range(len(dataset.attributes), len(dataset.attributes) + len(options))
    if not is_minable(searched):
        searched, algorithm = dataset, replace(algorithm, search=_find_nothing)
    found = run_algorithm(
        searched, algorithm, parameters, seed, target=target, top=top, may_cut=True
    )
    if searched is not dataset:
        attributes = (*dataset.attributes, *(attribute for attribute, _ in options))
        found = replace(found, rules=found.rules.widened(attributes, kept), dataset=dataset)

    # Measuring a classic miner's thousands of rules would take far longer than finding them.
    rules, dependence = with_design_effects(found.rules, judged, suspects, group, FEWEST_RULES)
    notes = [
        *(f"left out {dataset.names[column]!r}, which {IDENTIFIER}" for column in identifiers),
        *found.notes,
        _note_on(dataset, [s for s in suspects if s.reason != IDENTIFIER and s.column != key]),
        dependence,
    ]
    return replace(found, rules=rules, notes=list(filter(None, notes)))


def _with_options(dataset: Dataset, options: list[Part]) -> Dataset:
    """Add the options of lists as plain columns, which any miner can search."""
    if not options:
        return dataset
    added = [Attribute(own.name, own.kind, own.low, own.high, own.labels) for own, _ in options]
    values = np.vstack([dataset.values, *(cells for _, cells in options)])
    return replace(dataset, attributes=(*dataset.attributes, *added), values=values)


def _named_columns(dataset: Dataset, parameters: BaseParameters) -> set[str]:
    """List the columns that the user has asked for: on a side, or by calling them numbers."""
    sides = (getattr(parameters, f"{side}_columns", ()) for side in ("antecedent", "consequent"))
    numbers = {name for name, kind in dataset.reading.types.items() if kind in ("integer", "real")}
    return numbers.union(*sides).intersection(dataset.names)


def _find_nothing(task: Task, _: BaseParameters) -> RuleSet:
    task.why_empty = "too few usable columns are left"
    return encode([], task.dataset.attributes)


def _note_on(dataset: Dataset, suspects: list[Suspect]) -> str:
    """Name the constant columns and the copies. They stay, so that results match other tools'."""
    named = [f"{dataset.names[column]!r} {why}" for column, why, _ in suspects[:_MOST_SUSPECTS]]
    if len(suspects) > _MOST_SUSPECTS:
        named.append(f"`qarmine inspect` shows {len(suspects) - _MOST_SUSPECTS:,} more")
    return f"{'; '.join(named)}: rules on such columns say little, so drop them" if named else ""
