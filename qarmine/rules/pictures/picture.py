"""The figures of a rule's picture, which a page and a plot both draw."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from qarmine.rules.formats.answers import caution, is_of_means, spelling_for
from qarmine.rules.pictures.rates import Bar, RateChart, charts_of, whole_chart
from qarmine.rules.pictures.scatter import Scatter, scatter_of
from qarmine.rules.referee import ScoredRules


@dataclass(frozen=True)
class RulePicture:
    """A rule as a `whole`, and in detail: by `charts` of its columns, or else as a `scatter`.

    All bars have one scale, and `spelt` writes their levels as the rule's sentence does.
    """

    whole: RateChart
    charts: list[RateChart]
    scatter: Scatter | None
    spelt: Callable[[float], str]
    is_of_means: bool

    def base(self, bar: Bar) -> str:
        """Say how many rows a bar rests on."""
        count = f"{round(bar.n_rows, 1):,.12g}"
        words = f"{count} row{'' if count == '1' else 's'}" if self.is_of_means else f"of {count}"
        return words if bar.n_rows else ""

    @property
    def baseline(self) -> Bar | None:
        """The rows that the rule is compared with. A change has no one such bar."""
        return None if self.whole.is_split or len(self.whole.bars) < 2 else self.whole.bars[1]

    @cached_property
    def ends(self) -> tuple[float, float]:
        levels = [0, *(bar.level for chart in (self.whole, *self.charts) for bar in chart.bars)]
        return min(levels), max(levels)

    def place(self, level: float) -> float:
        """Give a level's place on the scale, from 0 to 1."""
        return (level - self.ends[0]) / (self.ends[1] - self.ends[0] or 1)

    def span(self, level: float) -> tuple[float, float]:
        """Give the start and the length of a level's bar."""
        start, end = sorted(map(self.place, (0, level)))
        return start, end - start


def picture_of(scored: ScoredRules, number: int, *, in_detail: bool = True) -> RulePicture:
    rules, scatter, charts = scored.rules, None, []
    if in_detail and scored.counts[0, number]:
        if rules.question.is_plain and not rules.fuzzy and not caution(scored, number):
            scatter = scatter_of(scored, number)
        charts = [] if scatter else charts_of(scored, number)
    whole, spelt = whole_chart(scored, number), spelling_for(scored, number)
    return RulePicture(whole, charts, scatter, spelt, is_of_means(scored))
