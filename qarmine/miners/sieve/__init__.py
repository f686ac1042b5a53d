"""Sieve.

qarmine's own miner, and the default of `qarmine mine`. It returns a few short rules that are not
due to chance, do not restate how the table is built, and differ from each other.
[Real tables](../real-tables.md) shows what it does with blanks, repeated rows and derived columns.

1. **Prepare.** Empty, constant and identifier columns are left out. The hour, weekday and month of
   a date, and whether a cell is blank, become conditions. Each number gets about 16 coarse cuts and
   up to 2,000 fine ones, at round values. The table's structure, and rows that depend on each
   other, are looked for.
2. **Screen.** Cumulative count tables give the best rules between every two columns on the coarse
   cuts. A second screening finds outcomes that depend on two or three columns together, though on
   none alone. These rough rules are the *drafts*.
3. **Refine.** Each bound of the best drafts moves to its best fine cut, labels join a set, and
   conditions are added while they pay. Every digit, second bound, label and condition has a cost.
4. **Test.** By Fisher's exact test, the consequent must be likelier under the antecedent. Each
   condition must raise its chance among the rows of the other conditions, and each tail of a band
   and each label of a set must do its part. Counts are first divided by the design effect: the
   number of dependent rows that count as one. The level is corrected for every rule that could have
   been reported, so the chance of reporting any false rule is at most `alpha`.
5. **Select.** Without a target, strong rules that cover new rows come first. Strength is netconf,
   discounted when the antecedent is very rare or nearly universal. A rule is left out if it covers
   much the same rows as an earlier one, is its mirror image or converse, or is much weaker than the
   first. Two columns get a second rule only when no other rule is left.

With a target, steps 3 to 5 take turns. A logistic model of the target is fitted to the rules so
far, and drafts are grown on its residuals. Of those that pass the test, the next rule is the one
that improves the model most, by a χ² of at least 8 and 1% of what is explained already. Two classes
share one model, and a rule names the rarer class unless it then reads worse. More classes, up to
the 64 commonest, each have a model, and each gets a rule before any gets a second. So do numbers
of up to six values. Any other number is modelled by its rank, and each rule gets the round bound on
it that the test favours.

Rules come in the order in which they were chosen, so a larger `top` only adds rules. On large
tables steps 2 and 3 use a seeded sample of the rows, and the rules are tested on all of them. Rules
describe association, not cause. [Baskets](../baskets.md#how-the-sieve-chooses) have a search of
their own.
"""

# A map of this package, by the steps above. `grid` defines the drafts and terms that all work on.
#
#   1. Prepare   table, with columns, cuts, roundness and structure/
#   2. Screen    drafts, with pairs and interactions
#   3. Refine    specialiser and refiner, whose compiled parts are refine, labels and judging;
#                matches counts the rows of a draft, and merit scores the counts
#   4. Test      candidates, whose compiled part is testing; shares has the correction
#   5. Select    selection and pool or, with a target, explanation and model; then wording
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.constraints.sides import (
    AntecedentColumns,
    ColumnName,
    ConsequentColumns,
    allowed_columns,
    check_group,
)
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction
from qarmine.algorithms.task import Task
from qarmine.core.rng import sample
from qarmine.data.limits import Size
from qarmine.errors import LimitError
from qarmine.miners.sieve.baskets import search_baskets
from qarmine.miners.sieve.candidates import Candidate
from qarmine.miners.sieve.explanation import explain
from qarmine.miners.sieve.grid import new_draft
from qarmine.miners.sieve.matches import MAX_TERMS, NO_TERMS, new_matches
from qarmine.miners.sieve.merit import EVIDENCE
from qarmine.miners.sieve.refine import refine
from qarmine.miners.sieve.selection import select
from qarmine.miners.sieve.specialiser import Specialiser
from qarmine.miners.sieve.table import Table, prepare_table
from qarmine.miners.sieve.wording import as_rules
from qarmine.rules.ruleset import RuleSet

MAX_PAIRS = 15_000_000  # of columns: 5,000 on either side, or any number with a target

# The rows that are searched, of a large table:
_ENOUGH_ROWS = 8_000  # or a quarter of the table, if that is more
_SCREENED_CELLS = 2_000_000_000  # the most pairs of columns × rows ...
_FEWEST_ROWS = 2_000  # ... unless that would leave fewer rows than this


class Parameters(BaseParameters):
    top: Count = Field(default=10, ge=1, le=1000, description="The most rules to report.")
    max_length: Count = Field(
        default=4, ge=2, le=MAX_TERMS, description="The most conditions in a rule, on both sides."
    )
    alpha: Fraction = Field(
        default=0.05, gt=0, description="The chance allowed of reporting any false rule."
    )
    antecedent_columns: AntecedentColumns = ()
    consequent_columns: ConsequentColumns = ()
    group: ColumnName = Field(
        default=None, description="Rows that share this column's value are one unit."
    )
    keep_structure: bool = Field(
        default=False, description="Allow rules that restate how the table is built."
    )


def search(task: Task, params: Parameters) -> RuleSet:
    dataset, sides = task.dataset, (params.antecedent_columns, params.consequent_columns)
    allowed = allowed_columns(task, *sides)
    check_group(dataset, params.group, task.target)
    if (baskets := dataset.baskets) is not None:
        return search_baskets(task, baskets, allowed, params.top, params.max_length, params.alpha)
    size = Size(dataset.name, dataset.n_rows, len(dataset.names), task.target is not None)
    _check_size(size, params)

    table = prepare_table(task, sides, params.group, params.keep_structure)
    chosen = list(islice(_find_rules(task, params, table), params.top))
    rules = as_rules(dataset.attributes, table.columns, table.cuts, chosen)

    effects = np.array([rule.effects[0] for rule in chosen])
    if note := table.dependence.describe(effects):
        task.note(note)
    return replace(rules, structure=table.structure, design_effects=effects if note else None)


def _find_rules(task: Task, params: Parameters, table: Table) -> Iterator[Candidate]:
    """Yield the tested rules in the order in which they are chosen."""
    outcomes = np.flatnonzero(table.grid.columns["consequent"])
    n_pairs = sum(len(table.free_columns(np.array([outcome]))) for outcome in outcomes)
    but_for = ", beyond the table's structure" if table.structure else ""
    if n_pairs == 0:
        task.why_empty = f"too few usable columns are left{but_for}"
        return iter(())
    task.why_empty = f"nothing in this data stands out from what chance would give{but_for}"

    has_target = len(outcomes) == 1
    rows = _rows_to_search(task, n_pairs, has_target)
    specialiser = Specialiser(table, rows, params.max_length, params.alpha, has_target)
    if has_target:
        return explain(specialiser, outcomes[0], is_condition=task.has_outcome)
    return select(specialiser)


def _rows_to_search(task: Task, n_pairs: int, has_target: bool) -> np.ndarray | slice:
    """Sample a large table. A target may be a rare outcome, so it keeps as many rows as it can."""
    n_rows = task.dataset.n_rows
    wanted = n_rows if has_target else max(_ENOUGH_ROWS, n_rows // 4)
    size = min(wanted, max(_FEWEST_ROWS, _SCREENED_CELLS // n_pairs))
    return sample(task.rng, n_rows, size) if size < n_rows else slice(None)


def _check_size(size: Size, params: Parameters) -> None:
    n_antecedents = len(params.antecedent_columns) or size.n_columns
    n_consequents = 1 if size.has_target else len(params.consequent_columns) or size.n_columns
    n_counted_twice = min(n_antecedents, n_consequents) ** 2 // 2
    if n_antecedents * n_consequents - n_counted_twice > MAX_PAIRS:
        raise LimitError(
            f"{size.source}: {size.n_columns:,} columns make more than the "
            f"{MAX_PAIRS:,} pairs that sieve screens; choose a target or drop columns"
        )


def _rehearse(task: Task) -> None:
    """Refine, test and grow one draft, so that the kernels of steps 3 and 4 are compiled."""
    table = prepare_table(task, ((), ()), None, keep_structure=True)
    lower_halves = ((c, 0, table.cuts[c].n_bins // 2, False) for c in (0, 1))
    specialiser = Specialiser(table, slice(None), MAX_TERMS, alpha=0.05, has_target=False)
    draft = new_draft(table.grid, *lower_halves)
    refine(table.grid, new_matches(table.grid), draft.copy(), EVIDENCE, NO_TERMS, NO_TERMS)
    specialiser.tester.tested(draft, EVIDENCE)
    list(specialiser.grow([(draft, EVIDENCE)]))


ALGORITHM = Algorithm(
    "sieve",
    search,
    Parameters,
    summary="a few short, different and statistically tested rules, with no thresholds to set",
    revision="2",
    aims_at_target=True,
    ranks_rules=True,
    vets_columns=True,
    check_size=_check_size,
    rehearse=_rehearse,
)
