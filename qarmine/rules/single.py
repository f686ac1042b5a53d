"""One rule of a collection."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from qarmine.measures import MEASURES
from qarmine.rules.covering import marked_frame
from qarmine.rules.rule import Rule
from qarmine.wording import amount

if TYPE_CHECKING:
    import pandas as pd

    from qarmine.data.read import DataLike


@dataclass(frozen=True, eq=False, repr=False)
class ScoredRule(Rule):
    """A rule with its counts and measures. It holds none of the data.

    Attributes
    ----------
    antecedent, consequent
        The conditions before and after the arrow.
    n, x, y, xy
        The rows that the rule is judged on, and of those the ones that satisfy its antecedent, its
        consequent, and both. They are sums of weights if there are such, or of fuzzy degrees.
    support, confidence, lift, conviction, certainty_factor, netconf, yules_q
        The measures.
    confidence_low, confidence_high, reverse_confidence, corrected_p
        The evidence. There is a p-value only from the sieve and from `score`.
    mean, other_mean, mean_low, mean_high, excess
        Of a rule on a number: its mean in the rule's rows and in the others, the first's 95%
        interval, and the total that the difference comes to.
    rows
        With weights, the number of rows that satisfy the antecedent.
    difference, adjusted_difference
        In rate or mean, from the other rows: as it stands, and with `control` or `between`.
    between
        For each of the two values, a dict of the rule's figures there.
    reversed_by
        The column, if any, within which the difference turns round or vanishes.
    verdict
        From `score` on later data: "stronger", "holds", "weaker", "no longer holds" or "unclear".

    Examples
    --------
    >>> import qarmine
    >>> rule = qarmine.score("wine", "proline > 1000 -> alcohol >= 13")[0]
    >>> rule.xy, rule.x, round(rule.lift, 2)
    (42, 43, 1.89)
    """

    _: KW_ONLY
    n: float
    x: float
    y: float
    xy: float
    support: float
    confidence: float
    lift: float
    conviction: float
    certainty_factor: float
    netconf: float
    yules_q: float
    confidence_low: float
    confidence_high: float
    reverse_confidence: float
    corrected_p: float | None = None
    mean: float | None = None
    other_mean: float | None = None
    mean_low: float | None = None
    mean_high: float | None = None
    excess: float | None = None
    rows: int | None = None
    difference: float | None = None
    adjusted_difference: float | None = None
    between: dict[str, dict[str, float]] | None = None
    reversed_by: str | None = None
    verdict: str | None = None

    @property
    def measures(self) -> dict[str, float]:
        """The seven measures, by name."""
        return {name: getattr(self, name) for name in MEASURES}

    def covers(self, data: DataLike, **reading: Any) -> pd.Series:
        """Mark the rows that satisfy the antecedent, like `RuleCollection.covers`."""
        return marked_frame(data, self, reading).iloc[:, 0].rename(str(self))

    def exceptions(self, data: DataLike, **reading: Any) -> pd.Series:
        """Mark the rows in which the antecedent holds and the consequent fails."""
        return marked_frame(data, self, reading, as_exceptions=True).iloc[:, 0].rename(str(self))

    def __repr__(self) -> str:
        return f"<{self}: {amount(self.xy)} of {amount(self.x)} rows, lift {self.lift:.2f}>"
