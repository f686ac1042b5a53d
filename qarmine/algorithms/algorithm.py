"""What there is to know about a miner."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qarmine.algorithms.parameters import BaseParameters
from qarmine.algorithms.task import Generations, Task
from qarmine.core.index import check_index_size
from qarmine.data.dataset import Dataset
from qarmine.data.limits import Size
from qarmine.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Algorithm:
    """A miner. Each algorithm's file defines one, as `ALGORITHM`.

    Attributes
    ----------
    search
        Takes a Task and the parameters. It yields its current rules after each generation, and the
        driver decides when it stops; or it has no generations, and returns its rules.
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
    vets_columns
        It leaves out identifiers, and allows for dependent rows. `mine` does both for the others.
    takes_questions
        It honours the weights, controls and arms of `task.question`. Other miners refuse those.
    takes_samples
        It searches a sample of a table that is too long to hold. Other miners get all rows.
    fuzzy
        Its rules are fuzzy, so a format that cannot hold them is refused before the search.
    default_budget
        Gives the evaluations for a table, if `max_evaluations` may be None.
    check_size
        Takes a table's `Size` and the parameters, and refuses one that is too large before it is
        read. By default that is one too large for the row index.
    rehearse
        Calls the kernels that a search reaches last, so that a helper can compile them meanwhile.
    files
        A plug-in's source files.
    uses_kit
        It is a plug-in that defines its own `ALGORITHM`, so `ranks_rules` is its own word.
    """

    name: str
    search: Callable[[Task, Any], Generations | RuleSet]
    parameters: type[BaseParameters] = BaseParameters
    summary: str = ""
    citation: str = ""
    revision: str = "1"
    reconstruction: bool = False
    aims_at_target: bool = False
    ranks_rules: bool = False
    vets_columns: bool = False
    takes_questions: bool = False
    takes_samples: bool = False
    fuzzy: bool = False
    default_budget: Callable[[Dataset], int | None] = lambda dataset: None
    check_size: Callable[[Size, Any], None] | None = lambda size, _: check_index_size(size)
    rehearse: Callable[[Task], None] | None = None
    files: tuple[Path, ...] = ()
    uses_kit: bool = False

    @property
    def searches(self) -> bool:
        """Whether a budget binds it. The others run to their end."""
        return "max_evaluations" in self.parameters.model_fields
