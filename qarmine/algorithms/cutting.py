"""What `mine` does when a miner that lists every rule finds too many at its defaults."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from qarmine.algorithms.task import Task
from qarmine.errors import LimitError
from qarmine.rules.ruleset import RuleSet

MOST_GIVEN = 1000  # rules of a cut list, without `top`
_MOST_RANKED = 500_000  # rules or itemsets, so that each try is quick
_LIMITS = {"max_rules", "max_itemsets"}
# From loose to tight. Support goes first, as no rule's certainty factor × support exceeds it.
_TIGHTER: dict[str, list[float]] = {
    "min_support": [p / 100 for p in range(11, 101)],
    "max_length": [6, 5, 4, 3, 2],
}


def within_limit(
    find: Callable[[Task, Any], Any], task: Task, params: Any, most: float = math.inf
) -> Any:
    """Call `find`. Past its limit, tighten a setting that the user left alone, if the task may.

    That takes several tries. With `most`, they stop at fewer rules or itemsets than usual.
    """
    try:
        return find(task, params)
    except LimitError as error:
        own, given = set(type(params).model_fields), params.model_fields_set
        limits, is_users_choice = own & _LIMITS, given & {*_LIMITS, "min_support"}
        if is_users_choice or not (task.may_cut and limits and own >= set(_TIGHTER)):
            raise
        capped = params.model_copy(update=dict.fromkeys(limits, min(most, _MOST_RANKED)))
        for name in _TIGHTER:
            value, rules = (None, None) if name in given else _loosest(find, task, capped, name)
            if rules:
                task.was_cut = True
                task.note(
                    f"cut the list, as {str(error).partition(';')[0]}: these are the best with "
                    f"{name} = {value:g}, by certainty factor × support"
                )
                return rules
        task.may_cut = False  # so that no caller tries it all again
        raise


def _loosest(find: Callable, task: Task, params: Any, name: str) -> tuple[float, RuleSet | None]:
    """Give the first of a setting's values that keeps within the limits, and its rules."""
    found: list[tuple[float, RuleSet | None]] = [(0, None)]

    def fits(value: float) -> bool:
        try:
            found[0] = value, find(task, params.model_copy(update={name: value}))
        except LimitError:
            return False
        return True

    bisect_left(_TIGHTER[name], True, key=fits)
    return found[0]
