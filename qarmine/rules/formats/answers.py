"""A rule's answer to a question in sentences, for the terminal and the page alike."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Attribute
from qarmine.profiling.contrast import Contrast, means_by
from qarmine.rules.answers.design import arms_of, columns_of, design_of, with_mix
from qarmine.rules.answers.figures import ARMS, Figures, figures_of
from qarmine.rules.answers.outcomes import outcomes_of
from qarmine.rules.answers.reversals import Reversal
from qarmine.rules.evidence import Z, evidence, wilson_interval
from qarmine.rules.evidence.changes import ALPHA, BROKEN, HOLDS, STRONGER, WEAKER
from qarmine.rules.formats.wording import in_words, percents_apart, row_noun
from qarmine.rules.referee import ScoredRules
from qarmine.rules.referee.weights import weights_of
from qarmine.rules.rule import answer_in
from qarmine.rules.syntax.target import parse_target
from qarmine.rules.words import name_text
from qarmine.wording import counted, listed

# How these sentences begin, so that a pasted table can be read back.
OPENINGS = (
    "on average, |in all, that is |among rows alike in |the other rows: |in these rows, |"
    "that is a change of |but among rows alike in |no rows alike in |no change can be |"
    "the outcome is (?:rarer here|not known)|it applies to no |"
    r"Only the [\d,]+ \w+ with |Weighted by |Rules compare rows |Overall, "
)


class Spelling:
    """Writes amounts as their column does, or else rates, to two digits of a `precision`."""

    def __init__(self, attribute: Attribute | None, precision: float) -> None:
        self._attribute, self._unit = attribute, attribute.unit if attribute else "{}%"
        self._factor = 100 if "%" in self._unit else 1
        precision = abs(precision) * self._factor
        digits = 1 - math.floor(math.log10(precision)) if 0 < precision < math.inf else 0
        is_money = self._unit != "{}" and self._factor == 1
        self._decimals = max(digits, 2 if is_money and digits > 0 else 0)

    def __call__(self, value: float, unit: str | None = None) -> str:
        if math.isnan(value):
            return "unknown"
        own, size = self._attribute, abs(value) * self._factor
        is_year = own is not None and own.low > 1000 and own.high < 2200 and self._unit == "{}"
        is_plain = size < 1e15 and self._decimals < 10
        digits = f"{size:{'' if is_year else ','}.{self._decimals}f}" if is_plain else f"{size:.4g}"
        if own is not None and own.decimal == ",":
            digits = digits.translate(str.maketrans(",.", ".,"))
        sign = "-" if value < 0 and digits.strip("0.,") else ""
        return sign + (unit or self._unit).format(digits)

    def gap(self, difference: float) -> str:
        """Write a difference with its sign. Rates differ by points."""
        text = self(difference, "{} points" if self._factor == 100 else None)
        return text if text[0] in "-u" else f"+{text}"


def spelling_of(scored: ScoredRules, precision: float) -> Spelling:
    dataset, amount = scored.dataset, scored.rules.question.amount
    return Spelling(dataset.attributes[dataset.position(amount)] if amount else None, precision)


def spelling_apart(scored: ScoredRules, first: float, second: float) -> Spelling:
    """Show two digits of the larger of two values, or more where those would hide their gap."""
    larger = max(abs(first), abs(second))
    return spelling_of(scored, min(larger, max(10 * abs(first - second), larger / 10)))


def spelling_to_error(scored: ScoredRules, figures: Figures) -> Spelling:
    return spelling_of(scored, 2 * Z * figures["standard_error"] or figures["difference"])


def is_of_means(scored: ScoredRules) -> bool:
    """Say whether the rules are told by the mean of an amount, and not by a rate."""
    return bool(scored.rules.question.amount and figures_of(scored))


def spelling_for(scored: ScoredRules, rule: int) -> Callable[[float], str]:
    """Give what writes a rule's rates or means, in its sentences and in its picture."""
    figures = figures_of(scored)[rule] if figures_of(scored) else {}
    if is_of_means(scored) or (figures and scored.rules.question.between):
        return spelling_to_error(scored, figures)
    own = {name: cells[0] for name, cells in evidence(scored, slice(rule, rule + 1)).items()}
    low, high = ((own | figures)[f"confidence_{end}"] for end in ("low", "high"))
    x, y, xy = scored.counts[:, rule].tolist()
    return percents_apart((low, high), (xy / (x or 1), y / (scored.n[rule] or 1)))


def leading(scored: ScoredRules, rule: int) -> list[str]:
    """Give the sentences with which a rule answers the question, before its counts."""
    question = scored.rules.question
    if question.is_plain or not figures_of(scored) or not scored.counts[0, rule]:
        return []
    figures = figures_of(scored)[rule]
    spelt = spelling_to_error(scored, figures)
    if question.between:
        return list(_change(figures, spelt, "mean" if question.amount else "confidence"))
    sentences = []
    if question.amount:
        n_rows = counted(int(figures.get("rows", scored.counts[0, rule])), "row")
        mean, other, low, high = (spelt(figures[k]) for k in _MEANS)
        total = spelling_of(scored, figures["excess"] / 100)(abs(figures["excess"]))
        sentences += [
            f"on average, {name_text(question.amount)} is {mean} in these {n_rows}, "
            f"against {other} in the others",
            f"in all, that is {total} {'less' if figures['excess'] < 0 else 'more'} "
            f"than at the others' mean; 95% interval of the mean {low} to {high}",
        ]
    if question.control:
        alike = f"rows alike in {listed(map(name_text, question.control))}"
        sentences.append(
            f"no {alike} can be compared"
            if math.isnan(figures["adjusted_difference"])
            else f"among {alike}, the difference is {_adjusted(figures, spelt)}; "
            f"among all rows it is {spelt.gap(figures['difference'])}"
        )
    return sentences


_MEANS = ("mean", "other_mean", "mean_low", "mean_high")


def _change(figures: Figures, spelt: Spelling, kind: str) -> Iterator[str]:
    own, others = (
        [f"{spelt(figures[f'{arm}_{whose}{kind}'])} ({figures[arm]})" for arm in ARMS]
        for whose in ("", "other_")
    )
    first, second = (f"{figures[f'{arm}_x']:,.0f}" for arm in ARMS)
    yield f"in these rows, it goes from {own[0]} to {own[1]}, on {first} and {second} rows"
    yield f"the other rows: from {others[0]} to {others[1]}"
    if math.isnan(figures["adjusted_difference"]):
        yield "no change can be compared"
    else:
        yield f"that is a change of {_adjusted(figures, spelt)} beyond theirs, all else equal"


def _adjusted(figures: Figures, spelt: Spelling) -> str:
    size, low, high = (spelt.gap(figures[f"adjusted_{k}"]) for k in ("difference", "low", "high"))
    return f"{size} (95% interval {low.removesuffix(' points')} to {high.removesuffix(' points')})"


def caution(scored: ScoredRules, rule: int) -> list[str]:
    """Give a sentence on any column that turns a rule round or explains it away."""
    figures = figures_of(scored)[rule] if figures_of(scored) else {}
    found: Reversal | None = figures.get("reversal")
    if found is None or scored.rules.question.control:
        return []
    pairs = [(found.inside, found.outside), *(level[1:] for level in found.by_level)]
    texts = [" against ".join(map(spelling_apart(scored, *pair), pair)) for pair in pairs]
    each = "; ".join(
        f"{own[0]}: {text}" for own, text in zip(found.by_level, texts[1:], strict=True)
    )
    verdict = "it is the other way" if found.is_turned else "no clear difference is left"
    sentence = f"but among rows alike in {name_text(figures['reversed_by'])}, {verdict}: {texts[0]}"
    return [f"{sentence} ({each})" if len(found.by_level) > 1 else sentence]


def is_rarer(scored: ScoredRules, figures: Figures) -> bool:
    """Say whether a rule that is not shown to hold even has its outcome less often than overall."""
    is_open = figures.get("corrected_p", 1) >= ALPHA and not scored.rules.question.between
    return is_open and figures["confidence_high"] * figures["n"] < figures["y"]


def reason_for_verdict(scored: ScoredRules, figures: Figures) -> str:
    """Explain a verdict. It takes the place of what would be said of chance."""
    verdict, stands_out = figures["verdict"], figures.get("corrected_p", 1) < ALPHA
    if verdict == STRONGER:
        return "it stands out more clearly than it did"
    if verdict == WEAKER:
        return "it still stands out, but less than it did"
    if is_rarer(scored, figures):
        return "the outcome is now rarer here than overall"
    if verdict == BROKEN:
        is_left = stands_out or "corrected_p" not in figures
        return "it has lost most of its strength" if is_left else "what is left could be chance"
    if verdict == HOLDS:
        highest = wilson_interval(np.array(figures["then_xy"]), np.array(figures["then_x"]))[1]
        if "then_difference" not in figures and figures["confidence_low"] > highest:
            return "its rate has risen, though its lead over the other rows has not clearly grown"
        return "it stands out from chance, and has not clearly changed"
    if "corrected_p" in figures:
        return "no fall is shown, but on these rows it could be chance"
    return "no fall is shown, but it was found in some of these rows"


def earlier(scored: ScoredRules, figures: Figures) -> str:
    """Say what a rule's figures were on the table that it came from."""
    if "then_difference" not in figures:
        n, x, y, xy = (figures[f"then_{name}"] for name in ("n", "x", "y", "xy"))
        return in_words(n, x, y, xy, row_noun(scored))
    then, now = figures["then_difference"], answer_in(figures)[0]
    spelt = spelling_apart(scored, then, now)
    return (
        f"the difference from the other rows was {spelt.gap(then)}, and it is now {spelt.gap(now)}"
    )


def overview(scored: ScoredRules) -> list[str]:
    """Say which rows the rules are about and how those are compared, and what changed in all."""
    question, dataset, lines = scored.rules.question, scored.dataset, []
    if where := dataset.reading.where:
        rows = counted(dataset.n_all, row_noun(scored))
        lines.append(f"Only the {rows} with {' and '.join(where)}.")
    if question.weight:
        weights = weights_of(dataset, question.weight)
        worth = counted(
            round(weights.mean() * weights.sum() / (weights @ weights) * dataset.n_all), "equal row"
        )
        worth = f"about {worth}" if dataset.is_sample else worth
        lines.append(f"Weighted by {name_text(question.weight)}, the table is worth {worth}.")
    if question.control:
        names = listed(map(name_text, question.control))
        lines.append(f"Rules compare rows that are alike in {names}. That proves no cause.")
    if question.between:
        lines.append(_shift_in_words(scored))
    return [" ".join(line.split()) for line in lines]


def arm_names(scored: ScoredRules) -> list[str]:
    """Name the two groups of rows that are compared, such as "year 2024"."""
    arms = arms_of(between := str(scored.rules.question.between), scored.dataset)
    column = "" if arms.names[1] == between else f"{scored.dataset.names[arms.column]} "
    return [column + name for name in arms.names]


class Shift(NamedTuple):
    """In words: how the whole outcome changed, and how it did among rows `alike` in some columns.

    There are no such columns if they make no difference.
    """

    outcome: str
    levels: list[str]
    change: str
    alike: list[str]
    alike_change: str
    is_all_mix: bool


def shift_of(scored: ScoredRules) -> Shift:
    question, dataset = scored.rules.question, scored.dataset
    arms, design = arms_of(str(question.between), dataset), design_of(question, dataset)

    def by_arm(values: np.ndarray) -> tuple[float, float]:
        return means_by(~arms.is_second, values, design.weights * ~np.isnan(values))

    asked = max(outcomes_of(question, dataset), key=lambda own: np.ptp(by_arm(own.values)))
    means, column = by_arm(asked.values), parse_target(str(question.target), dataset).column
    with np.errstate(all="ignore"):
        barred = [column, *columns_of(question, dataset)]
        design, columns = with_mix(design, dataset, asked.values, barred)
    shift = Contrast(design, asked.values).of_arms()
    margin = Z * shift.standard_error
    spelt = spelling_of(scored, 2 * margin)
    change, alike = means[1] - means[0], [*question.control, *(dataset.names[c] for c in columns)]
    return Shift(
        asked.text,
        list(map(spelt, means)),
        spelt.gap(change),
        alike if abs(change - shift.size) > margin else [],
        spelt.gap(shift.size),
        abs(shift.size) < margin,
    )


def _shift_in_words(scored: ScoredRules) -> str:
    question, dataset, shift = scored.rules.question, scored.dataset, shift_of(scored)
    names = arms_of(str(question.between), dataset).names
    first, second = map("{} ({})".format, shift.levels, names)
    subject = f"the mean of {shift.outcome}" if question.amount else shift.outcome
    line = f"Overall{' in the sample' * dataset.is_sample}, {subject} goes from {first} to {second}"
    if not shift.alike:
        return f"{line}, a change of {shift.change}."
    alike = listed(map(name_text, shift.alike), 3)
    verdict = "so only the mix changed" if shift.is_all_mix else "and the rest is the mix"
    return f"{line}. Among rows alike in {alike} the change is {shift.alike_change}, {verdict}."
