"""Whether rules that were counted on one table still hold on a later one."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qarmine.rules.evidence import fisher_log_p, log_p_values
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import answer_in

VERDICTS = STRONGER, HOLDS, WEAKER, BROKEN, UNCLEAR = (
    "stronger",
    "holds",
    "weaker",
    "no longer holds",
    "unclear",
)
FALLEN = (WEAKER, BROKEN)
ALPHA = 0.05  # a p-value below this is too strong for chance
_NOTICEABLE = 0.1  # the share of its lead that a rule must lose or gain to count as changed
_COUNTS = ("n", "x", "y", "xy")
_erfc = np.vectorize(math.erfc, otypes=[float])


class _Move(NamedTuple):
    """Rules on two tables. A *lead* is by how much a rule's rows differ from the others."""

    before: np.ndarray  # the lead
    loss: np.ndarray
    gain: np.ndarray
    fall_p: np.ndarray
    rise_p: np.ndarray
    is_halved: np.ndarray
    p: np.ndarray  # of the rule on the later table


def changes(
    scored: ScoredRules, part: slice, figures: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Give the earlier counts, the p-values of a fall and a rise, and a verdict, if there are such.

    Rules whose `figures` have a difference are judged by that, and others by their counts.
    """
    if scored.rules.earlier is None:
        return {}
    *then, effects, size, error = scored.rules.earlier[part].T
    kind = float if scored.rules.question.weight else int
    columns = {f"then_{k}": own.astype(kind) for k, own in zip(_COUNTS, then, strict=True)}
    before = _Rates(*(then / effects))
    columns["then_confidence"] = before.confidence
    if "difference" in figures:
        move, columns["then_difference"] = _of_differences(size, error, *answer_in(figures)), size
    else:
        move = _of_rates(before, scored, part)

    n_tests = max(len(scored), 1)
    fall_p, rise_p = (np.minimum(n_tests * own, 1) for own in (move.fall_p, move.rise_p))
    least, stands_out = _NOTICEABLE * move.before, n_tests * move.p < ALPHA
    has_fallen = (fall_p < ALPHA) & (move.loss >= least) & (move.before > 0)
    has_risen = (rise_p < ALPHA) & (move.gain >= least) & stands_out
    is_tested = scored.rules.log_p is not None  # false if these include the mined rows
    is_broken = has_fallen & (move.is_halved | ~stands_out)
    cases = [is_broken, has_fallen, has_risen, stands_out & is_tested]
    verdicts = np.select(cases, [BROKEN, WEAKER, STRONGER, HOLDS], UNCLEAR)
    return columns | {"fall_p": fall_p, "rise_p": rise_p, "verdict": verdicts}


def _of_rates(before: "_Rates", scored: ScoredRules, part: slice) -> _Move:
    """The lead is the netconf. A rule falls with that or its confidence, and rises with both."""
    after = _Rates(
        *np.vstack([scored.n[part], scored.counts[:, part]]) / scored.design_effects[part]
    )
    losses = before.confidence - after.confidence, before.lead - after.lead
    return _Move(
        before=before.lead,
        loss=np.maximum(*losses),
        gain=np.where(losses[0] < 0, -losses[1], -np.inf),
        fall_p=2 * np.minimum(*_falls(before, after)),  # two tests
        rise_p=_falls(after, before)[1],
        is_halved=(2 * after.lead < before.lead) & (2 * after.log_odds < before.log_odds),
        p=np.exp(fisher_log_p(scored, part)),
    )


def _of_differences(
    before: np.ndarray, error_before: np.ndarray, after: np.ndarray, error_after: np.ndarray
) -> _Move:
    before, after = np.abs(before), after * np.sign(before)
    with np.errstate(all="ignore"):
        z, z_after = (before - after) / np.hypot(error_before, error_after), after / error_after
    p_values = _tail(z), _tail(-z)
    return _Move(
        before, before - after, after - before, *p_values, 2 * after < before, _tail(z_after)
    )


def _tail(z: np.ndarray) -> np.ndarray:
    """Give the chance that a normal deviate is at least so high, or 1 if that is unknown."""
    return _erfc(np.nan_to_num(z, nan=-np.inf) / math.sqrt(2)) / 2


def tally(verdicts: np.ndarray) -> str:
    """Count the verdicts in words.

    >>> tally(np.array([HOLDS, BROKEN, HOLDS]))
    '2 hold, 1 no longer holds'
    """
    counts = {name: int((verdicts == name).sum()) for name in VERDICTS}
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
    return np.exp(log_p), np.where((x > 0) & (later_x > 0), _tail(z), 1)
