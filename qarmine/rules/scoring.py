"""Recounting rules from anywhere on any data."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from qarmine.data.dataset import Dataset
from qarmine.data.read import DataLike
from qarmine.errors import InputError
from qarmine.profiling.dependence.samples import with_whole_groups
from qarmine.profiling.suspects import find_suspects
from qarmine.progress import step
from qarmine.rules.answers.design import checked, notes_on
from qarmine.rules.answers.figures import Answers
from qarmine.rules.collection import RuleCollection
from qarmine.rules.encode import encode
from qarmine.rules.evidence import fisher_log_p
from qarmine.rules.evidence.design_effects import as_independent, with_design_effects
from qarmine.rules.evidence.origin import is_unchanged, mined_rows, with_miners_test
from qarmine.rules.formats.sources import RulesLike, RuleSource
from qarmine.rules.question import Question
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.rule import NEW_ROWS, Counts, Rule, conditions_of, side_text
from qarmine.rules.ruleset import RuleSet, is_about_blanks
from qarmine.rules.syntax.binding import Binder
from qarmine.rules.syntax.reading import read_rows

_ONLY_OTHERS = "to test them against chance, score them on other rows only"
_NOT_COMPARED = (
    "these rules do not say how their own table was read, so they are not compared with it; "
    "a JSON export does"
)
_ASKED_OTHERWISE = "the rules answered another question before, so they are not compared with that"


@step("scoring")
def score(
    data: DataLike,
    rules: RulesLike,
    *,
    target: str | None = None,
    weight: str | None = None,
    control: str | Iterable[str] | None = None,
    between: str | None = None,
    group: str | None = None,
    independent: bool = False,
    labels: str | PathLike[str] | None = None,
    **reading: Any,
) -> RuleCollection:
    """Count rules on a table, keeping their order and any repeats.

    The p-values are corrected for the number of rules, and assume that these rows played no part
    in finding them. Rules whose counts show that they were mined here keep their miner's p-values,
    or get none. Tests and intervals allow for duplicates, groups of rows and series. Rules from
    `mine` or from JSON that were counted on another table get a verdict on whether they still hold.

    Parameters
    ----------
    data
        Anything that `read_dataset` reads.
    rules
        A file in any format that `qarmine score` reads, rules in the printed syntax, the result
        of `mine`, or a list of `Rule`s or texts.
    target, weight, control, between
        As for `mine`. By default, rules from `mine` or from JSON are asked what they were then.
    group
        A column whose equal values make rows one unit. Most such keys are found without it.
    independent
        Take every row for a unit of its own, whatever the data shows.
    labels
        For KEEL's fuzzy rules, the file of their triangles, if it is not found beside them.
    **reading
        The options of `read_dataset`, such as `baskets`.

    Examples
    --------
    >>> print(score("wine", "proline > 1000 -> alcohol >= 13").export("text"), end="")
    proline > 1000 -> alcohol >= 13
    """
    source = RuleSource(rules, labels)
    asked = Question.of(target=target, weight=weight, control=control, between=between)
    earlier = None if isinstance(data, Dataset) else source.reading
    dataset = read_rows(data, reading, earlier, [group, *asked.texts], allows_blocks=True)
    dataset = dataset if isinstance(data, Dataset) else with_whole_groups(dataset, group)
    binder = Binder(dataset)
    bound = source.bound(binder)
    dataset = binder.fitted(dataset)
    if independent:
        dataset = as_independent(dataset, group)
    encoded = encode(bound, dataset.attributes)
    question, notes = _question_for(bound, dataset, asked, source.question)
    if question.options and encoded.fuzzy:
        raise InputError(f"fuzzy rules cannot take {question.options[0]}", remedy="leave it out")
    scored = referee(replace(encoded, question=question), dataset, keep_repeats=True)
    scored, on_tests = _tested(
        scored, [rule.counts for rule in bound if rule.counts], group, source
    )
    notes = [*binder.notes, *_notes_on_blanks(scored.rules, bound), *notes, *filter(None, on_tests)]
    return RuleCollection(**vars(scored), notes=notes, inputs=(*dataset.files, *source.files))


def _question_for(
    rules: list[Rule], dataset: Dataset, asked: Question, earlier: Question
) -> tuple[Question, list[str]]:
    """Ask what the user does, and what was asked before as far as this table allows."""
    if asked.between and not (asked.target or earlier.target) and rules:
        asked = replace(asked, target=side_text(rules[0].consequent))
    try:
        question, notes = checked(asked.after(earlier), dataset), []
    except InputError as error:
        if asked.between and not asked.target:
            asked = replace(asked, target=earlier.target)
        question = checked(asked, dataset)
        notes = [f"the rules' own question cannot be asked here: {error.problem}"]
        notes *= not earlier.is_plain
    return question, notes + notes_on(question, dataset)


def _tested(
    scored: ScoredRules, brought: list[Counts], group: str | None, source: RuleSource
) -> tuple[ScoredRules, list[str]]:
    """Add the design effects, the test that is fair on these rows, and any earlier counts."""
    dataset, question, answers = scored.dataset, scored.rules.question, Answers(scored)
    rules, dependence = with_design_effects(
        scored.rules, dataset, find_suspects(dataset), group, outcome_of=answers.standing_for
    )
    scored = replace(scored, rules=rules)
    if rules.fuzzy:  # Fisher's test does not apply to sums of degrees
        return scored, [dependence]
    notes, mined, is_as_before = [dependence], "", question.compares_like(source.question)
    if len(brought) == len(scored) > 0:
        as_before = _weighted_as(scored, source.question)
        mined = mined_rows(as_before, brought)
        has_changed = not is_unchanged(as_before, brought).all()
        if has_changed and source.reading is not None and is_as_before:
            scored = scored.with_rules(earlier=np.array([own.numbers for own in brought], float))
        elif has_changed:
            notes.append(_NOT_COMPARED if source.reading is None else _ASKED_OTHERWISE)
    if not mined:
        log_p = fisher_log_p(scored) if question.is_plain else answers.log_p(scored.design_effects)
        log_p += math.log(max(len(scored), 1))
        return scored.with_rules(log_p=log_p, p_assumes=np.full(len(scored), NEW_ROWS)), notes
    own = with_miners_test(scored, brought, 1.0 if group is None else scored.design_effects)
    if not (own and is_as_before):
        return scored, [*notes, f"the rules were mined from {mined}; {_ONLY_OTHERS}"]
    return own, [*notes, "the rules were mined from these rows, so the test is their miner's"]


def _weighted_as(scored: ScoredRules, earlier: Question) -> ScoredRules:
    """Count the rules with the weights that they had before, if this table has those."""
    if earlier.weight not in {None, *scored.dataset.names} - {scored.rules.question.weight}:
        return scored
    return referee(replace(scored.rules, question=earlier), scored.dataset, keep_repeats=True)


def _notes_on_blanks(rule_set: RuleSet, rules: list[Rule]) -> Iterator[str]:
    """Yield a note for each `is missing` that can never hold within its rule.

    `x > 5 or x is missing` looks as if it took in the blanks, but `x > 5` leaves them out.
    """
    if not any(map(is_about_blanks, rule_set.attributes)):
        return
    for number, rule in enumerate(rules, 1):
        conditions = list(conditions_of([*rule.antecedent, *rule.consequent]))
        by_value = {c.attribute for c in conditions if c.needs_value}
        as_blank = {c.attribute for c in conditions if c.missing and not c.negated}
        for name in sorted(by_value & as_blank):
            yield (
                f"'is missing' selects no row in rule {number}, which also tests the value of "
                f"{name!r} and so leaves out its blanks; give them a rule of their own"
            )
