"""Information about a target: the log-loss that a logistic regression on some rules saves."""

from typing import NamedTuple

import numpy as np

from qarmine.core.regression import fit_classes, log_rates, patterns_of
from qarmine.judging.information import MOST_CHOSEN

_MOST_CLASSES = 50  # the fit's time grows with their cube


class Outcomes(NamedTuple):
    """Some rows: where each rule's antecedent `holds`, (rules, rows), and their classes or NaN."""

    holds: np.ndarray
    classes: np.ndarray


def joint_information(searched: Outcomes, *others: Outcomes) -> list[float]:
    """Fit the first ten rules that part the searched rows differently, and measure each part.

    The bits are averaged over the rows that have a class. A row saves none unless its class is
    among the commonest of the searched rows. As in `bits_saved`, the saving is beside the mean of
    the predictions: beside the searched rows' shares, a better guess at the shares would count.
    """
    is_known, parts = ~np.isnan(searched.classes), (searched, *others)
    firsts: dict[bytes, int] = {}
    for place, rows in enumerate(searched.holds[:, is_known]):
        firsts.setdefault(np.packbits(rows ^ rows[:1]).tobytes(), place)
    chosen = list(firsts.values())[:MOST_CHOSEN]
    classes, sizes = np.unique(searched.classes[is_known], return_counts=True)
    classes = np.sort(classes[np.argsort(-sizes, kind="stable")[:_MOST_CLASSES]])
    if not chosen or len(classes) < 2:
        return [0.0] * len(parts)

    def tabulated(part: Outcomes) -> tuple[np.ndarray, np.ndarray]:
        is_kept = np.isin(part.classes, classes)
        features, groups = patterns_of(part.holds[chosen][:, is_kept])
        counts = np.zeros((len(features), len(classes)))
        np.add.at(counts, (groups, np.searchsorted(classes, part.classes[is_kept])), 1)
        return features, counts

    weights = fit_classes(*tabulated(searched))

    def bits(part: Outcomes) -> float:
        features, counts = tabulated(part)
        if not counts.any():
            return 0.0
        logs = log_rates(features @ weights)
        usual = np.average(np.exp(logs), axis=0, weights=counts.sum(axis=1))
        nats = (counts * (logs - np.log(usual))).sum()
        return float(nats / np.log(2) / np.count_nonzero(~np.isnan(part.classes)))

    return list(map(bits, parts))
