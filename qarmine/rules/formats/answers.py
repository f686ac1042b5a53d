"""A rule's answer to a question in sentences, for the terminal and the page alike."""

import math
from collections.abc import Iterator

import numpy as np

from qarmine.data.dataset import Attribute
from qarmine.profiling.contrast import Contrast, means_by
from qarmine.rules.answers.design import arms_of, columns_of, design_of, with_mix
from qarmine.rules.answers.figures import ARMS, Figures, figures_of
from qarmine.rules.answers.outcomes import outcomes_of
from qarmine.rules.answers.reversals import Reversal
from qarmine.rules.evidence import Z
from qarmine.rules.formats.wording import in_words, row_noun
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


def leading(scored: ScoredRules, rule: int) -> list[str]:
    """Give the sentences with which a rule answers the question, before its counts."""
    question = scored.rules.question
    if question.is_plain or not figures_of(scored) or not scored.counts[0, rule]:
        return []
    figures = figures_of(scored)[rule]
    spelt = spelling_of(scored, 2 * Z * figures["standard_error"] or figures["difference"])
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
    texts = [" against ".join(map(spelling_of(scored, _precision(*pair)), pair)) for pair in pairs]
    each = "; ".join(
        f"{own[0]}: {text}" for own, text in zip(found.by_level, texts[1:], strict=True)
    )
    verdict = "it is the other way" if found.is_turned else "no clear difference is left"
    sentence = f"but among rows alike in {name_text(figures['reversed_by'])}, {verdict}: {texts[0]}"
    return [f"{sentence} ({each})" if len(found.by_level) > 1 else sentence]


def _precision(first: float, second: float) -> float:
    """Show two digits of the larger of two values, or more where those would hide their gap."""
    larger = max(abs(first), abs(second))
    return min(larger, max(10 * abs(first - second), larger / 10))


def earlier(scored: ScoredRules, figures: Figures) -> str:
    """Say what a rule's figures were on the table that it came from."""
    if "then_difference" not in figures:
        n, x, y, xy = (figures[f"then_{name}"] for name in ("n", "x", "y", "xy"))
        return in_words(n, x, y, xy, row_noun(scored))
    then, now = figures["then_difference"], answer_in(figures)[0]
    spelt = spelling_of(scored, _precision(then, now))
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
        lines.append(_shift(scored))
    return [" ".join(line.split()) for line in lines]


def _shift(scored: ScoredRules) -> str:
    """Say how the whole outcome changed, and how much of that the other columns' mix explains."""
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
    ends = [f"{spelt(mean)} ({name})" for mean, name in zip(means, arms.names, strict=True)]
    subject = f"the mean of {asked.text}" if question.amount else asked.text
    line = (
        f"Overall{' in the sample' * dataset.is_sample}, {subject} goes from {ends[0]} to {ends[1]}"
    )
    if not abs(means[1] - means[0] - shift.size) > margin:
        return f"{line}, a change of {spelt.gap(means[1] - means[0])}."
    alike = listed(map(name_text, [*question.control, *(dataset.names[c] for c in columns)]), 3)
    verdict = "so only the mix changed" if abs(shift.size) < margin else "and the rest is the mix"
    return f"{line}. Among rows alike in {alike} the change is {spelt.gap(shift.size)}, {verdict}."
