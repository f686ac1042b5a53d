"""How far a rule can be trusted: an interval for its confidence, its converse, and its p-value."""

import math

import numpy as np

from qarmine.core.compile import kernel
from qarmine.core.fisher import log_fisher_p
from qarmine.core.measures import deflated
from qarmine.rules.referee import ScoredRules

Z = 1.959963984540054  # 95% of a normal distribution lies within so many standard deviations


def evidence(scored: ScoredRules, part: slice = slice(None)) -> dict[str, np.ndarray]:
    """Compute confidence_low, confidence_high and reverse_confidence for a part of the rules.

    Rules that were tested also get corrected_p and, since that may be too small for a float,
    log10_corrected_p. Rules that come with a design effect get that too; it widens the interval.
    A p-value that allows for no search, or for no dependent rows, says so in p_assumes.
    """
    x, y, xy = np.ascontiguousarray(scored.counts[:, part])
    effects = np.array(scored.design_effects[part], float)
    low, high = wilson_interval(xy / effects, x / effects)
    columns = {
        "confidence_low": low,
        "confidence_high": high,
        "reverse_confidence": xy / np.where(y, y, 1),
    }
    if is_tested := scored.rules.log_p is not None:
        log_p = np.minimum(np.asarray(scored.rules.log_p)[part], 0)
        columns |= {"corrected_p": np.exp(log_p), "log10_corrected_p": log_p / math.log(10)}
    if scored.rules.design_effects is not None:
        columns["design_effect"] = effects
    if is_tested and scored.rules.p_assumes is not None:
        columns["p_assumes"] = scored.p_assumes[part]
    return columns


def wilson_interval(hits: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give Wilson's 95% interval for each proportion. With no trials it is 0 to 1."""
    centre, total = hits + Z**2 / 2, trials + Z**2
    margin = Z * np.sqrt(hits * (trials - hits) / np.where(trials, trials, 1) + Z**2 / 4)
    return (
        np.where(hits == 0, 0.0, (centre - margin) / total),
        np.where(hits == trials, 1.0, (centre + margin) / total),
    )


def fisher_log_p(scored: ScoredRules, part: slice = slice(None)) -> np.ndarray:
    """Test some rules by their counts, allowing for their design effects."""
    n, counts = np.array(scored.n[part]), np.array(scored.counts[:, part])
    return log_p_values(n, counts, np.array(scored.design_effects[part], float))


@kernel
def log_p_values(n: np.ndarray, counts: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Give the log of each rule's one-sided p-value by Fisher's test, with no correction."""
    log_p = np.empty(counts.shape[1])
    for rule in range(len(log_p)):
        x, y, xy = counts[0, rule], counts[1, rule], counts[2, rule]
        log_p[rule] = log_fisher_p(*deflated(n[rule], x, y, xy, effects[rule]))
    return log_p
