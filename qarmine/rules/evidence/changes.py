"""Whether rules that were counted on one table still hold on a later one."""

import math

import numpy as np

from qarmine.rules.evidence import log_p_values
from qarmine.rules.referee import ScoredRules

HOLDS, WEAKER, BROKEN, UNCLEAR = "holds", "weaker", "no longer holds", "unclear"
ALPHA = 0.05  # a p-value below this is too strong for chance
_NOTICEABLE = 0.1  # the share of its lead that a rule must lose to count as weaker
_erfc = np.vectorize(math.erfc, otypes=[float])


def changes(scored: ScoredRules, part: slice = slice(None)) -> dict[str, np.ndarray]:
    """Give the earlier counts, the p-value of a fall and a verdict; nothing without such counts.

    A rule's *lead* is its netconf: its confidence minus the outcome's rate in the other rows.
    """
    if scored.rules.earlier is None:
        return {}
    earlier = scored.rules.earlier[part].T
    then, then_effects = earlier[:4], earlier[4]
    n, counts = np.array(scored.n[part]), np.array(scored.counts[:, part])
    effects = np.array(scored.design_effects[part], float)
    before, after = _Rates(*(then / then_effects)), _Rates(n / effects, *(counts / effects))

    p = np.minimum(2 * len(scored) * np.minimum(*_falls(before, after)), 1)  # two tests a rule
    loss = np.maximum(before.confidence - after.confidence, before.lead - after.lead)
    has_fallen = (p < ALPHA) & (loss >= _NOTICEABLE * before.lead) & (before.lead > 0)
    log_p = log_p_values(n, counts, effects)
    stands_out = log_p + math.log(max(len(scored), 1)) < math.log(ALPHA)
    is_halved = (2 * after.lead < before.lead) & (2 * after.log_odds < before.log_odds)
    is_tested = scored.rules.log_corrections is not None  # false if these include the mined rows
    verdicts = np.select(
        [has_fallen & (is_halved | ~stands_out), has_fallen, stands_out & is_tested],
        [BROKEN, WEAKER, HOLDS],
        UNCLEAR,
    )
    columns = dict(zip(("then_n", "then_x", "then_y", "then_xy"), then.astype(int), strict=True))
    return columns | {"then_confidence": before.confidence, "fall_p": p, "verdict": verdicts}


def tally(verdicts: np.ndarray) -> str:
    """Count the verdicts in words.

    >>> tally(np.array([HOLDS, BROKEN, HOLDS]))
    '2 hold, 1 no longer holds'
    """
    counts = {name: int((verdicts == name).sum()) for name in (HOLDS, WEAKER, BROKEN, UNCLEAR)}
    return ", ".join(
        f"{count:,} {name if count == 1 else name.replace('holds', 'hold')}"
        for name, count in counts.items()
        if count
    )


class _Rates:
    """The outcome's rate among the antecedent's rows, and among the others."""

    def __init__(self, n: np.ndarray, x: np.ndarray, y: np.ndarray, xy: np.ndarray) -> None:
        self.x, self.xy = x, xy
        rows, hits = np.array([x, n - x]), np.array([xy, y - xy])
        self.confidence, others = hits / np.where(rows, rows, 1)
        self.lead = self.confidence - others
        smooth = (hits + 1) / (rows + 2)  # Agresti and Caffo's, which is never 0 or 1
        self.smooth_lead = smooth[0] - smooth[1]
        self.variance = (smooth * (1 - smooth) / (rows + 2)).sum(axis=0)
        self.log_odds = np.subtract(*np.log(smooth / (1 - smooth)))


def _falls(before: _Rates, after: _Rates) -> tuple[np.ndarray, np.ndarray]:
    """Give the p-values of a fall in confidence, by Fisher's test, and of one in the lead."""
    x, xy, later_x, later_xy = np.rint([before.x, before.xy, after.x, after.xy]).astype(np.int64)
    log_p = log_p_values(x + later_x, np.array([x, xy + later_xy, xy]), np.ones(len(x)))
    z = (before.smooth_lead - after.smooth_lead) / np.sqrt(before.variance + after.variance)
    return np.exp(log_p), np.where(later_x > 0, _erfc(z / math.sqrt(2)) / 2, 1)
