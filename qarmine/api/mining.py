"""Finding rules and itemsets from Python."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.driver import Mined
from qarmine.algorithms.mining import checked_parameters, mine_dataset, read_for
from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.registry import find_algorithm
from qarmine.algorithms.warming.helpers import helpers_for
from qarmine.api.reading import read_dataset
from qarmine.data.options import OPTIONS
from qarmine.data.read import DataLike
from qarmine.rules.question import Question

if TYPE_CHECKING:
    from qarmine.miners.classic.itemsets import Itemsets

DEFAULT_ALGORITHM = "sieve"


def mine(
    data: DataLike,
    algorithm: str | Algorithm | Callable[..., Any] = DEFAULT_ALGORITHM,
    *,
    seed: int = 1,
    target: str | None = None,
    weight: str | None = None,
    control: str | Iterable[str] | None = None,
    between: str | None = None,
    top: int | None = None,
    group: str | None = None,
    independent: bool = False,
    **parameters: Any,
) -> Mined:
    """Find association rules.

    Parameters
    ----------
    data
        Anything that `read_dataset` reads, such as a path or a DataFrame.
    algorithm
        One of the names that `qarmine algorithms` lists, or a plug-in's `search` function.
    seed
        The same seed gives the same rules, on any machine.
    target
        The column that every consequent must test, or a condition such as "churn = Yes" that
        every consequent must be. Rules on a number are about its mean.
    weight
        A column of sampling weights. Rates and means are then weighted.
    control
        A column, or a list of them. Rules compare only rows that are alike in these.
    between
        A column of two values, such as two periods, or a condition. Rules then tell where the
        target changed otherwise than in the other rows.
    top
        Keep only the best so many rules: the algorithm's first, if it ranks them, or else those
        with the highest certainty factor × support.
    group
        A column whose equal values make rows one unit. Most such keys are found without it.
    independent
        Take every row for a unit of its own, whatever the data shows. Then no rule is unconfirmed.
    **parameters
        The algorithm's own parameters, and the options of `read_dataset`, such as `baskets`.

    Examples
    --------
    >>> found = mine("wine", "nigar", target="cultivar", top=3, max_evaluations=20_000)
    >>> len(found), {rule.consequent[0].attribute for rule in found}
    (3, {'cultivar'})
    """
    chosen = find_algorithm(algorithm) if isinstance(algorithm, str) else algorithm
    if not isinstance(chosen, Algorithm):
        from qarmine.algorithms.plugins.functions import as_algorithm

        chosen = as_algorithm(chosen)
    reading = _take_reading_options(parameters, chosen.parameters)
    parameters |= {} if group is None else {"group": group}
    parameters |= {"independent": True} if independent else {}
    checked = checked_parameters(chosen, parameters, top)
    question = Question.of(target=target, weight=weight, control=control, between=between)
    dataset = read_for(chosen, checked, question, data, **reading)
    with helpers_for([chosen.name]):
        return mine_dataset(
            dataset,
            chosen,
            checked,
            seed,
            question=question,
            top=top,
            group=group,
            independent=independent,
        )


def itemsets(data: DataLike, algorithm: str = "eclat", **parameters: Any) -> Itemsets:
    """Find the sets of items that many rows share.

    Parameters
    ----------
    data
        Anything that `read_dataset` reads, such as a path or a DataFrame.
    algorithm
        "apriori", "eclat" or "fpgrowth". All give the same result.
    **parameters
        Those of the algorithm that do not concern rules, such as `min_support`, and the options of
        `read_dataset`.

    Examples
    --------
    >>> found = itemsets("wine", min_support=0.4, itemsets="maximal")
    >>> conditions, count = next(iter(found))
    >>> len(found), len(conditions), count
    (11, 1, 101)
    """
    from qarmine.miners.classic.itemsets import ItemsetParameters, mine_itemsets

    reading = _take_reading_options(parameters, ItemsetParameters)
    name, checked = find_algorithm(algorithm).name, ItemsetParameters.checked(parameters)
    return mine_itemsets(read_dataset(data, **reading), name, checked)


def _take_reading_options(keywords: dict[str, Any], own: type[BaseParameters]) -> dict[str, Any]:
    """Take the reading options out of the keywords, but for any that is a miner's parameter too."""
    names = [name for name in (*OPTIONS, "data_dir", "name") if name not in own.model_fields]
    return {name: keywords.pop(name) for name in names if name in keywords}
