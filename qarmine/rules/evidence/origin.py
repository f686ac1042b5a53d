"""Detect whether rules are being scored on the rows that they were mined from.

A search picks the rules that look best, so on those rows only the miner's p-values are valid.
"""

import math

import numpy as np

from qarmine.rules.evidence import fisher_log_p
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.referee.rows import rule_rows
from qarmine.rules.rule import Counts
from qarmine.wording import counted

_MOST = 0.5  # the share of the rules that must have their old counts


def is_unchanged(scored: ScoredRules, brought: list[Counts]) -> np.ndarray:
    """Mark the rules whose four counts equal their stored ones."""
    earlier = np.array([counts[:4] for counts in brought]).T
    return np.logical_and.reduce(np.isclose(earlier, [scored.n, *scored.counts], 1e-12, 0))


def mined_rows(scored: ScoredRules, brought: list[Counts]) -> str:
    """Say which rows the rules were mined from, if this table is that one, or has grown from it.

    Only most rules need have their old counts there, since a few cells may have been edited.
    """
    if not any(counts.is_mined for counts in brought):
        return ""
    if is_unchanged(scored, brought).mean() >= _MOST:
        return "these rows"
    if scored.dataset.is_sample:
        return ""
    widest = max(range(len(brought)), key=lambda rule: brought[rule].n)
    judged, n = (
        np.flatnonzero(rule_rows(scored.rules, scored.dataset, widest)[0]),
        round(brought[widest].n),
    )
    if not 0 < n < len(judged):
        return ""
    rows = np.arange(scored.dataset.n_rows)
    parts = {"first": rows[: judged[n - 1] + 1], "last": rows[judged[-n] :]}

    def share_unchanged(end: str) -> float:
        recounted = referee(scored.rules, scored.dataset.take_rows(parts[end]), keep_repeats=True)
        return float(is_unchanged(recounted, brought).mean())

    share, end = max((share_unchanged(end), end) for end in parts)
    return f"the {end} {counted(len(parts[end]), 'row')}" if share >= _MOST else ""


def with_miners_test(
    scored: ScoredRules, brought: list[Counts], least_effects: np.ndarray | float
) -> ScoredRules | None:
    """Give the rules the p-values and design effects of their search, if those apply here.

    A larger design effect raises a p-value by as much as it does Fisher's.
    """
    if any(own.log10_p is None for own in brought) or not is_unchanged(scored, brought).all():
        return None
    effects = np.array([own.design_effect for own in brought], float)
    mined = scored.with_rules(design_effects=effects)
    effects = np.maximum(effects, least_effects)
    scored = scored.with_rules(design_effects=effects if effects.max() > 1 else None)
    log_p = np.array([own.log10_p for own in brought]) * math.log(10)
    return scored.with_rules(
        log_p=log_p + np.maximum(fisher_log_p(scored) - fisher_log_p(mined), 0)
    )
