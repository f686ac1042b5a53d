"""Rules for reading: a few with their numbers in words, many with a line each."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from qarmine.rules.answers.figures import evidence_and_answers, figures_of
from qarmine.rules.answers.totals import n_matching, totals_of
from qarmine.rules.evidence.changes import ALPHA, BROKEN, HOLDS, STRONGER, UNCLEAR, WEAKER, tally
from qarmine.rules.formats.answers import (
    OPENINGS,
    caution,
    earlier,
    is_rarer,
    leading,
    overview,
    reason_for_verdict,
    spelling_for,
    spelling_of,
)
from qarmine.rules.formats.batches import RuleTexts
from qarmine.rules.formats.lines import as_text, each_distinct, lines
from qarmine.rules.formats.wording import (
    counts_in_words,
    p_text,
    percent,
    percent_text,
    rounded_percent,
    row_noun,
)
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import INDEPENDENT_ROWS, NEW_ROWS, RuleSide, rule_text
from qarmine.rules.ruleset import Structure
from qarmine.wording import counted, shortened

MAX_EXPLAINED = 20  # more rules get a line each
MAX_FACTS = 6  # lines of structure
_LEGEND = "low, high: the 95% interval; finds: the share of the rows with the outcome"
_CHANCE_LEGEND = "; p: how often chance would do as well"
_GIVEN = {  # by what a p-value assumes
    "": "given all the rules tried",
    NEW_ROWS: "if these rows played no part in finding it",
    INDEPENDENT_ROWS: "but only if the rows are independent",
}
_UNCONFIRMED = "Unconfirmed"
_TRUE_HERE = "These rules are true of this table, but are not shown to hold beyond it."
_VERDICTS = {
    STRONGER: "STRONGER",
    HOLDS: "still holds",
    WEAKER: "WEAKER",
    BROKEN: "NO LONGER HOLDS",
    UNCLEAR: "unclear now",
}
_FIGURES = {"mean": "mean", "others": "other_mean", "adjusted": "adjusted_difference"}
_STRUCTURE = "Structure, on which no rule was spent:"

# What this format prints besides rules, so that its output can be read back.
COMMENTARY = re.compile(
    r"\s*(?:[\d,.<>%]+ of [\d,.]+ (?:row|basket)s?\b.* overall(?:; .* left out)?"
    r"|95% interval [\d.<>]+% to .*|(?:too strong for|could be) chance[, ].*\(p = .*"
    rf"|(?:{'|'.join(_VERDICTS.values())})[:;] .*before, .*|Against the earlier table: .*"
    rf"|(?:{OPENINGS}).*"
    rf"|{re.escape(_LEGEND)}.*"
    r"|[\d,]+ rules? (?:covers?|appl(?:y|ies) to) [\d,]+ of .*"
    rf"|{_UNCONFIRMED}, as .*|{_TRUE_HERE}"
    rf"|{_STRUCTURE}|· .*|and [\d,]+ more; --format json lists all"
    r"|(?:row|basket)s +of +confidence .*\| rule)\s*"
)
LEADING_NUMBERS = r"[\d.]+ +[\d.]+ +[<>]?[\d.]+% [^|]*\| "


def write(scored: ScoredRules) -> Iterator[bytes]:
    if sentences := overview(scored):
        yield "\n".join([*sentences, "\n" if len(scored) or scored.unconfirmed else ""]).encode()
    if len(scored):
        yield from _explained(scored) if len(scored) <= MAX_EXPLAINED else _compact(scored)
        yield (coverage_line(scored) + "\n" + _tally(scored)).encode()
    if others := scored.unconfirmed:
        heading = f"{_UNCONFIRMED}, as {others.rules.doubt}.\n{_TRUE_HERE}\n\n"
        yield (("\n" if len(scored) else "") + heading).encode()
        is_short = len(others) <= MAX_EXPLAINED
        yield b"".join(_explained(others, len(scored)) if is_short else _compact(others)).rstrip()
        yield b"\n"
    if scored.structure:
        yield (("\n" if len(scored) or others else "") + _structure(scored.structure)).encode()


def unconfirmed_note(scored: ScoredRules, where: str) -> str:
    """Tell of the unconfirmed rules, for an output that does not show them."""
    others = scored.unconfirmed
    return f"unconfirmed rules ({len(others):,}, as {others.rules.doubt}) {where}"


def _explained(scored: ScoredRules, n_before: int = 0) -> Iterator[bytes]:
    """Write each rule with its numbers in words below it."""
    columns = scored.count_columns(slice(None)) | evidence_and_answers(scored)
    width = len(str(n_before + len(scored)))
    for i, rule in enumerate(scored.rules):
        numbers = {name: values[i].item() for name, values in columns.items()}
        block = [f"{n_before + i + 1:>{width}}. {rule_text(rule)}"]
        if numbers["x"]:
            block += *leading(scored, i), *_on_counts(scored, i, numbers)
            block += *_on_trust(scored, numbers), *caution(scored, i)
        else:
            block.append(_without_rows(scored, rule.antecedent, numbers))
        indented = f"\n{' ' * (width + 2)}".join(" ".join(own.splitlines()) for own in block)
        yield f"{indented}\n\n".encode()


def _without_rows(scored: ScoredRules, antecedent: RuleSide, numbers: dict[str, Any]) -> str:
    row, (n_rows,) = row_noun(scored), n_matching(scored, [antecedent])
    before = f"; before, {earlier(scored, numbers)}" if "verdict" in numbers else ""
    if n_rows and numbers["n"] < scored.dataset.n_all:
        return f"the outcome is not known in the {counted(n_rows, row)} that it applies to{before}"
    return f"it applies to no {row}{' of any weight' * bool(n_rows)}{before}"


def _on_trust(scored: ScoredRules, numbers: dict[str, Any]) -> list[str]:
    """Give one judgement: against the earlier table if there is one, or else against chance."""
    if "verdict" in numbers:
        verdict, reason = _VERDICTS[numbers["verdict"]], reason_for_verdict(scored, numbers)
        return [f"{verdict}: {reason}; before, {earlier(scored, numbers)}"]
    if is_rarer(scored, numbers):
        return ["the outcome is rarer here than overall, which goes against the rule"]
    if "corrected_p" not in numbers:
        return []
    chance = "too strong for" if numbers["corrected_p"] < ALPHA else "could be"
    given = _GIVEN[numbers.get("p_assumes", "") if numbers["corrected_p"] < ALPHA else ""]
    return [f"{chance} chance, {given} (p = {p_text(numbers['log10_corrected_p'])})"]


def _on_counts(scored: ScoredRules, rule: int, numbers: dict[str, Any]) -> list[str]:
    """Word a rule's counts. They say little of a change, and of an amount only its spread."""
    question, y = scored.rules.question, scored.counts[1, rule].item()
    if question.between or question.amount:
        return [] if question.between else [counts_in_words(scored, rule)]
    spelt = spelling_for(scored, rule)
    interval = f"{spelt(numbers['confidence_low'])} to {spelt(numbers['confidence_high'])}"
    rows = "rows" if question.weight else counted(y, row_noun(scored))
    found = f"; finds {percent(numbers['reverse_confidence'])} of the {rows} with this outcome"
    return [counts_in_words(scored, rule, spelt), f"95% interval {interval}{found if y else ''}"]


def _tally(scored: ScoredRules) -> str:
    if scored.rules.earlier is None:
        return ""
    return f"Against the earlier table: {tally(evidence_and_answers(scored)['verdict'])}.\n"


def _compact(scored: ScoredRules) -> Iterator[bytes]:
    """Write a line for each rule. Its text comes last, so that the numbers line up."""
    texts = RuleTexts(scored.rules)
    n_digits = len(str(scored.dataset.n_all)) + (len(".0") if scored.counts.dtype == float else 0)
    for part in scored.parts():
        columns = shown_columns(scored, part)
        widths = [max(len(name), n_digits, len(">99.9%")) + 1 for name in columns]
        if part.start == 0:
            yield ("".join(map(str.rjust, columns, widths)) + " | rule\n").encode()
        cells = (
            pc.utf8_lpad(column, width)
            for column, width in zip(columns.values(), widths, strict=True)
        )
        yield lines(*cells, " | ", texts.of(part), "\n")
    legend = _LEGEND if scored.rules.log_p is None else _LEGEND + _CHANCE_LEGEND
    assumed = [_GIVEN[own] for own in (NEW_ROWS, INDEPENDENT_ROWS) if own in scored.p_assumes]
    yield f"\n{', '.join([legend, *assumed])}\n".encode()


def shown_columns(scored: ScoredRules, part: slice) -> dict[str, pa.Array]:
    """Give the numbers of a part of the rules as text, by heading.

    A heading is padded where its cells are wider than the usual ones.
    """
    x, y, xy = scored.counts[:, part]
    numbers = scored.measures(part) | evidence_and_answers(scored, part)
    low, high = numbers["confidence_low"], numbers["confidence_high"]
    is_fine = rounded_percent(low) == rounded_percent(high)
    columns = {
        f"{row_noun(scored)}s": as_text(xy.round(1)),
        "of": as_text(x.round(1)),
        "confidence": _percents(numbers["confidence"], is_fine),
        "low": _percents(low, is_fine),
        "high": _percents(high, is_fine),
        "overall": _percents(y / np.where(scored.n[part], scored.n[part], 1), is_fine),
        "finds": _percents(numbers["reverse_confidence"]),
        "lift": each_distinct(numbers["lift"].round(2), _lift_text),
    }
    for heading, name in _FIGURES.items():
        if name in numbers and not scored.rules.question.is_plain:
            spelt = spelling_of(scored, float(np.median(np.nan_to_num(numbers["standard_error"]))))
            columns[heading.rjust(12)] = each_distinct(
                numbers[name], spelt if "mean" in name else spelt.gap
            )
    if scored.leaves_rows_out:
        columns[" left out"] = as_text(scored.dataset.n_all - scored.n_judged[part])
    if "corrected_p" in numbers:
        columns["p".rjust(9)] = each_distinct(numbers["log10_corrected_p"], p_text)
    if "verdict" in numbers:
        columns["before"] = _percents(numbers["then_confidence"])
        columns["verdict".rjust(len(BROKEN))] = as_text(numbers["verdict"])
    if "reversed_by" in numbers and any(numbers["reversed_by"]):
        columns["reversed by".rjust(16)] = each_distinct(numbers["reversed_by"], _short_name)
    return columns


def _percents(fractions: np.ndarray, is_fine: np.ndarray | bool = False) -> pa.Array:
    return each_distinct(rounded_percent(fractions, is_fine), percent_text)


def _short_name(name: str) -> str:
    return shortened(re.sub(r"[\s|]+", " ", name), 16)


def _lift_text(lift: float) -> str:
    return f"{lift:.2f}" if lift < 1000 else f"{lift:.0f}"


def _structure(facts: tuple[Structure, ...]) -> str:
    shown = facts if len(facts) <= MAX_FACTS else facts[: MAX_FACTS - 1]
    listed = [f"· {' '.join(fact.text.split())}" for fact in shown]
    if n_more := len(facts) - len(shown):
        listed.append(f"and {n_more:,} more; --format json lists all")
    return "\n  ".join([_STRUCTURE, *listed]) + "\n"


def coverage_line(scored: ScoredRules) -> str:
    """Count the rows that satisfy a rule. A mean or a change is about all that one applies to."""
    n_rows, n_covered, verbs = scored.dataset.n_all, scored.n_covered, ("covers", "cover")
    if (scored.rules.question.amount or scored.rules.question.between) and figures_of(scored):
        n_covered = totals_of(scored).n_applied
        verbs = "applies to", "apply to"
    return (
        f"{counted(len(scored), 'rule')} {verbs[len(scored) != 1]} {n_covered:,} of "
        f"{counted(n_rows, row_noun(scored))} ({percent(n_covered / max(n_rows, 1))})."
    )
