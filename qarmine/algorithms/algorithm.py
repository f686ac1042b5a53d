"""What there is to know about a miner."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Task
from qarmine.rules.rule import Rule
from qarmine.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Algorithm:
    """A miner. Each algorithm's file defines one, as `ALGORITHM`.

    Attributes
    ----------
    search
        Takes a Task and the parameters, and returns rules and nothing else.
    summary
        What it does, in one line.
    revision
        Raised whenever its results change, so that stored runs are known to be out of date.
    reconstruction
        Its sources left gaps, so it may differ from what its authors ran.
    aims_at_target
        It searches for `task.target` itself. The rules of other miners are filtered afterwards.
    ranks_rules
        It returns its best rules first. For other miners `top` goes by certainty factor × support.
    """

    name: str
    search: Callable[[Task, Any], RuleSet | Iterable[Rule]]
    parameters: type[BaseParameters] = BaseParameters
    summary: str = ""
    citation: str = ""
    revision: str = "1"
    reconstruction: bool = False
    aims_at_target: bool = False
    ranks_rules: bool = False
