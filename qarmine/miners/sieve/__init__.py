"""Sieve.

qarmine's own miner, and the default of `qarmine mine`. It returns a few short rules that are not
due to chance, do not restate how the table is built, and each add something to the others.
[Real tables](../real-tables.md) shows what it does with blanks, repeated rows and derived columns.

Each rule explains an *outcome*. That is a yes or no, one class of a column, a number, or an item of
baskets. With a target, the target gives the outcomes. Without one, every column does.

1. **Prepare.** Empty, constant and identifier columns are left out. The hour, weekday and month of
   a date, and whether a cell is blank, become conditions. Each number is cut into bins at round
   values. The table's structure, and rows that depend on each other, are looked for.
2. **Screen.** A quick pass shows which columns bear on which outcomes. A second finds outcomes that
   depend on two or three columns together, though on none alone.
3. **Refine.** A model of the outcome is fitted to its rules so far: a logistic one for a yes or no,
   and a linear one for a number. New rules are grown on what that model leaves unexplained. A
   rule's *worth* is the χ² that it adds to the model, less a price for each condition, second
   bound, label and digit.
4. **Test.** The outcome must differ between the antecedent's rows and the others, and each
   condition must matter among the rows of the other conditions. A yes or no gets Fisher's exact
   test. A number's mean must pass both Welch's test and a permutation test, so that neither unequal
   spreads nor a few huge values fool it. The level is corrected for every rule that could have been
   reported, so the chance of reporting any false rule is at most `alpha`. A rule of one bound has a
   second way, which helps on small tables: its whole column shows a trend, and the bound stands
   out among that column's others. A rule is *confirmed* if it also passes after allowing for
   [dependent rows](../dependent-rows.md).
5. **Select.** The rule of most worth that passes is taken, and steps 3 to 5 repeat. Confirmed
   rules go first, and every class of a target gets a rule before any gets a second.

A rule on a number ends in the round bound that parts its rows best from the others. Without a
target, the sieve favours the direction that leaves fewer exceptions, spreads its rules over the
columns, and passes over a rule that is much like an earlier one, far weaker than the first, or
explained away by another column. Its unconfirmed rules then have one plain condition on each side.

The order of the columns changes no rule, nor does that of independent rows. A larger `top` only
adds rules. On large tables steps 2 and 3 use a sample of the rows, and the rules are
tested on all of them. Rules describe association, not cause. On
[baskets](../baskets.md#how-the-sieve-chooses), steps 2 to 4 work on sparse counts.
"""

from collections import Counter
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
from qarmine.data.limits import Size
from qarmine.errors import LimitError
from qarmine.miners.sieve.baskets import item_searches
from qarmine.miners.sieve.outcome.comparison import Comparison
from qarmine.miners.sieve.outcome.model import Model
from qarmine.miners.sieve.prepare.bins import MAX_TERMS, gather_bins
from qarmine.miners.sieve.prepare.columns import Sides
from qarmine.miners.sieve.prepare.table import Prepared, prepare_table
from qarmine.miners.sieve.refine.search import Setting
from qarmine.miners.sieve.select.finding import Finding
from qarmine.miners.sieve.select.selector import select
from qarmine.miners.sieve.select.wording import as_rules
from qarmine.miners.sieve.significance.tester import Tester
from qarmine.miners.sieve.tables import table_searches
from qarmine.rules.evidence.design_effects import as_independent, in_whole
from qarmine.rules.rule import INDEPENDENT_ROWS
from qarmine.rules.ruleset import RuleSet
from qarmine.wording import listed

MAX_PAIRS = 15_000_000  # of columns: 5,000 on either side, or any number with a target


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
    independent: bool = Field(
        default=False, description="Take every row for a unit of its own, whatever the data shows."
    )
    keep_structure: bool = Field(
        default=False, description="Allow rules that restate how the table is built."
    )


def search(task: Task, params: Parameters) -> RuleSet:
    check_group(task.dataset, params.group, task.target)
    sides = params.antecedent_columns, params.consequent_columns
    if (baskets := task.dataset.baskets) is None:
        rules = _search_table(task, params, sides)
    else:
        allowed = allowed_columns(task, *sides)
        searches = item_searches(baskets, allowed, params.max_length - 1, params.alpha)
        findings = select(searches, task.dataset.n_rows, has_target=task.target is not None)
        task.why_empty = "no items are bought together more often than chance would give"
        rules = as_rules(task.dataset.attributes, list(islice(findings, params.top)))
        rules = replace(rules, structure=())
    task.why_no_more = "any other could be chance, or would add too little to these"
    return rules


def _search_table(task: Task, params: Parameters, sides: Sides) -> RuleSet:
    dataset, has_target = task.dataset, task.target is not None
    _check_size(Size(dataset.name, dataset.n_rows, len(dataset.names), has_target), params)
    if params.independent:
        task.dataset = as_independent(dataset, params.group)
    table = prepare_table(task, sides, params.group, keep_structure=params.keep_structure)
    findings = list(islice(_findings(task, params, table), params.top))
    confirmed = [finding for finding in findings if finding.is_confirmed]
    unconfirmed = [finding for finding in findings if not finding.is_confirmed]
    rules = as_rules(dataset.attributes, confirmed)
    rules = replace(rules, structure=table.structure, groups=table.dependence.groups)
    effects = np.array([finding.design_effect for finding in confirmed])
    if confirmed and (note := table.dependence.describe(effects)):
        task.note(note)
        rules = replace(rules, design_effects=in_whole(effects, dataset))
    if not unconfirmed:
        return rules
    others = replace(
        as_rules(dataset.attributes, unconfirmed),
        p_assumes=np.full(len(unconfirmed), INDEPENDENT_ROWS),
        doubt=", and ".join(dict(Counter(own.doubt for own in unconfirmed).most_common(2))),
    )
    return replace(rules, unconfirmed=others)


def _findings(task: Task, params: Parameters, table: Prepared) -> Iterator[Finding]:
    but_for = ", beyond the table's structure" if table.structure else ""
    if not any(table.causes_of(c).any() for c in np.flatnonzero(table.consequents).tolist()):
        task.why_empty = f"too few usable columns are left{but_for}"
        return iter(())
    task.why_empty = f"nothing in this data stands out from what chance would give{but_for}"
    if task.question.between:
        task.why_empty = "no rows changed otherwise than the rest, beyond what chance would give"
    elif task.question.control:
        task.why_empty += f", among rows alike in {listed(map(repr, task.question.control))}"
    searches, n_rows, has_target = table_searches(task, table, params.max_length - 1, params.alpha)
    return select(searches, n_rows, has_target=has_target)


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
    """Grow one rule, so that a helper compiles step 3 while the command compiles the first two."""
    table = prepare_table(task, ((), ()), None, keep_structure=True)
    bins, model = gather_bins(table.cuts, table.bins), Model(table.bins[0] / 1, is_number=True)
    tester, is_free = Tester(table, bins, Comparison(table, bins), 1, 1.0), table.antecedents
    setting = Setting(table, bins, tester, 1, is_free)
    setting.grow(model, is_free, setting.best_columns(model, is_free, 1)[0], 1, 1)


ALGORITHM = Algorithm(
    "sieve",
    search,
    Parameters,
    summary="a few short, different and statistically tested rules, with no thresholds to set",
    revision="3",
    aims_at_target=True,
    ranks_rules=True,
    vets_columns=True,
    takes_questions=True,
    takes_samples=True,
    check_size=_check_size,
    rehearse=_rehearse,
)
