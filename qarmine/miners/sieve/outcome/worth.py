"""The sieve's one objective: a rule's *worth* is its gain, less a price for its length.

The *gain* is the χ² by which the rule improves the model of its outcome. The price has two parts.
One is twice the rule's *cost*: the nats that it takes to name its columns, bounds and labels. That
keeps chance from paying for a condition or a digit. The other is a share of the gain for each part
that a reader must take in, which keeps rules short on tables so large that chance is no limit.
"""

import math

from qarmine.core.compile import inline, routine
from qarmine.core.portable import log
from qarmine.miners.sieve.outcome.model import BASIS, TINY, Residuals
from qarmine.miners.sieve.prepare.bins import Bins, Term

FURTHER_CONDITION, SECOND_BOUND, FURTHER_LABEL = 0.1, 0.05, 0.02  # shares of the gain
MOST_DEVIANCE = 1.4  # as a multiple of Pearson's χ²: what a perfect rule has on even odds
_PAID = 3.0  # of a rule's cost: about that of one round bound, which it pays for in its test
_ALL_BUT_OLD = 0.92  # the share of a rule that earlier ones may span
_NARROWEST = 0.005  # the share of the rows below which a rule counts as no sharper


@inline
def worth_of(gain: float, share: float, cost: float) -> float:
    return gain * (1 - share) - 2 * cost


@inline
def rule_cost(of_terms: float) -> float:
    """Give the cost that is held against a whole rule. Even the plainest must gain something."""
    return max(of_terms - _PAID, _PAID / 2)


@inline
def share_of(bins: Bins, term: Term) -> float:
    """Give the share of a rule's gain that a term's second bound or further labels cost."""
    if bins.n_labels[term.column]:
        return FURTHER_LABEL * (term.stop - 1 + term.negated)
    return SECOND_BOUND * (term.start > 0 and term.stop < bins.n_fine[term.column])


@routine
def gain_of(residuals: Residuals, excess: float, variance: float, weight: float) -> float:
    """Give the χ² of rows with this sum of residuals, its variance, and this sum of weights.

    Pearson's χ² overrates a few rows of a rare outcome, and underrates a rule without exceptions.
    So the first rule on a yes or no gets its deviance, which the same sums give exactly.
    """
    gain, rate = excess * excess / variance, residuals.rate
    if 0 < rate < 1 and residuals.rows.shape[1] == BASIS + 1:
        n, inside = residuals.total_weight / (rate * (1 - rate)), weight / (rate * (1 - rate))
        deviance = _deviance(inside, rate, excess) + _deviance(n - inside, rate, -excess)
        gain = min(deviance, MOST_DEVIANCE * gain)
    # A rule that is much like earlier ones passes its test through them, so it pays here instead.
    old = 1 - variance / (weight * (1 - weight / residuals.total_weight) + TINY)
    gain = gain * (old < _ALL_BUT_OLD) - 2 * _PAID * old * old / math.sqrt(1 - old + TINY)
    return gain * math.sqrt(sharpness(residuals, weight))


@routine
def _deviance(n: float, rate: float, excess: float) -> float:
    """Give the deviance of n rows that have `excess` more of an outcome than its rate gives."""
    yes, no = max(n * rate + excess, TINY), max(n * (1 - rate) - excess, TINY)
    return 2 * (yes * log(yes / (n * rate)) + no * log(no / (n * (1 - rate))))


@inline
def sharpness(residuals: Residuals, weight: float) -> float:
    """Give the variance of the outcome over that of a rule's antecedent, or 1 with a target.

    χ² is the same for a rule and its converse. Without a target the gain is multiplied by the root
    of this, which turns φ² into φ × netconf: it favours the direction that leaves fewer exceptions.
    """
    if not residuals.is_sharp:
        return 1.0
    share = weight / residuals.total_weight
    return residuals.rate * (1 - residuals.rate) / (share * (1 - share) + _NARROWEST)
