"""Rules as one sheet of a workbook, which sorts and filters."""

from collections.abc import Iterator

from qarmine.data.writers.sheets import Style, check_sheet, workbook
from qarmine.measures.answers import ANSWERS
from qarmine.rules.formats.batches import rule_table
from qarmine.rules.referee import ScoredRules

_SHARE, _COUNT, _DEGREES, _AMOUNT = "0.0%", "#,##0", "#,##0.0", "#,##0.00#"
_LOOKS = {
    "rank": Style(8, _COUNT, "The order in which the rules were given."),
    "text": Style(70, None, "When all before the arrow holds, what follows it tends to."),
    "length": Style(10, _COUNT, "The conditions in the rule."),
    "n": Style(10, _COUNT, "The rows that the rule is judged on."),
    "x": Style(10, _COUNT, "The rows that the rule applies to."),
    "y": Style(10, _COUNT, "The rows with the outcome."),
    "xy": Style(10, _COUNT, "The rows that the rule applies to and that have the outcome."),
    "support": Style(12, _SHARE, "xy as a share of all rows."),
    "confidence": Style(14, _SHARE, "How often the outcome follows where the rule applies."),
    "lift": Style(9, "0.00", "So many times as often as in all rows."),
    "confidence_low": Style(18, _SHARE, "The low end of the confidence's 95% interval."),
    "confidence_high": Style(18, _SHARE, "The high end of the confidence's 95% interval."),
    "reverse_confidence": Style(
        22, _SHARE, "The share of rows with the outcome that the rule finds."
    ),
    "corrected_p": Style(15, "0.0E+00", "Below 0.05, the rule is too strong for chance."),
    "p_assumes": Style(
        13, None, "What the p-value takes for granted. New rows played no part in the search."
    ),
    "then_confidence": Style(19, _SHARE, "The confidence on the table that the rule came from."),
    "fall_p": Style(11, "0.0E+00", "Below 0.05, the rule has fallen by more than chance would."),
    "rise_p": Style(11, "0.0E+00", "Below 0.05, the rule has risen by more than chance would."),
    "verdict": Style(17),
}


def write(scored: ScoredRules) -> Iterator[bytes]:
    check_sheet(len(scored), 1, "rules")
    table = rule_table(scored)
    columns = {"rank": list(range(1, len(scored) + 1))} | table.to_pydict()
    looks = [_look(name, are_sums=scored.counts.dtype == float) for name in columns]
    yield workbook("rules", list(columns), list(columns.values()), looks)


def _look(name: str, *, are_sums: bool) -> Style:
    """Give a column's width, its format for numbers and the comment on its name."""
    if are_sums and name in ("x", "y", "xy"):
        return _LOOKS[name]._replace(numbers=_DEGREES)
    numbers = _COUNT if name.endswith(("rows", "_n", "_x", "_y", "_xy")) else _AMOUNT
    return _LOOKS.get(name) or Style(max(len(name) + 5, 13), numbers, ANSWERS.get(name, ""))
