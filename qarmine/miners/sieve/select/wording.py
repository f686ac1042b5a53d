"""From terms on bins to the plainest conditions that select the same rows."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np

from qarmine.data.dataset import Attribute
from qarmine.miners.sieve.prepare.bins import Bins, bins_of
from qarmine.miners.sieve.prepare.table import Prepared
from qarmine.miners.sieve.select.finding import Finding, Worded
from qarmine.profiling.cuts import Cuts
from qarmine.profiling.features import Feature
from qarmine.profiling.roundness import round_bound
from qarmine.rules.ruleset import Conditions, RuleSet

_SHORT_SET = 3  # so many labels read better than the negation of the others

_Intervals = tuple[list[float], list[float], bool]  # the lows, the highs, and whether negated


def as_rules(attributes: tuple[Attribute, ...], findings: list[Finding]) -> RuleSet:
    """Write findings as rules on a table's attributes, and on the parts of them that they use."""
    of_rules = [finding.conditions() for finding in findings]
    worded = [condition for conditions in of_rules for condition in conditions]
    parts = list(dict.fromkeys(own.part for own in worded if own.part))
    conditions = Conditions.of(
        [len(attributes) + parts.index(own.part) if own.part else own.source for own in worded],
        [low for own in worded for low in own.lows],
        [high for own in worded for high in own.highs],
        [own.negated for own in worded],
        [len(own.lows) for own in worded],
    )
    sizes = np.array([(len(conditions) - 1, 1) for conditions in of_rules], np.int64)
    rules = RuleSet.without_sharing((*attributes, *parts), conditions, sizes)
    return replace(rules, log_p=np.array([own.log_p for own in findings]))


def conditions_of(table: Prepared, bins: Bins, terms: np.ndarray) -> list[Worded]:
    """Write terms in their columns' own values."""
    worded = []
    for column, holds in zip(terms["column"].tolist(), bins_of(bins, terms), strict=True):
        feature, cuts = table.features[column], table.cuts[column]
        part = feature.attribute if feature.part else None
        worded.append(Worded(feature.source, part, *_word(holds[: cuts.n_bins], feature, cuts)))
    return worded


def _word(holds: np.ndarray, feature: Feature, cuts: Cuts) -> _Intervals:
    """Write the condition that holds in the bins marked, without "not" where that is possible."""
    if feature.is_flag:
        value = [float(np.nanmax(feature.cells))]
        return value, value, not holds[1]
    if feature.attribute.kind == "nominal" or cuts.n_labels:
        return _on_labels(holds, cuts, feature.attribute)
    negated = bool(holds[0] and holds[-1])
    inside = np.flatnonzero(holds != negated)
    low, high = _bounds(int(inside[0]), int(inside[-1]) + 1, cuts, feature.attribute)
    if feature.attribute.kind == "real" and holds[0] != holds[-1] and low != high:
        # The other side of the cut may have the rounder bound: x > 20, and not x >= 20.1.
        outside = np.flatnonzero(~holds)
        other = _bounds(int(outside[0]), int(outside[-1]) + 1, cuts, feature.attribute)
        if other[0] != other[1] and _n_digits(*other) < _n_digits(low, high):
            return [other[0]], [other[1]], True
    return [low], [high], negated


def _n_digits(low: float, high: float) -> int:
    """Count the significant digits in the one bound of a half-line."""
    return len(Decimal(repr(low if high == math.inf else high)).normalize().as_tuple().digits)


def _on_labels(holds: np.ndarray, cuts: Cuts, attribute: Attribute) -> _Intervals:
    """Name the labels that hold, unless the others make a much shorter list."""
    if attribute.ordered and not cuts.n_labels and holds[0] != holds[-1]:  # it reads as >= or <=
        inner = int(cuts.smallest[np.flatnonzero(holds != holds[0])[0]])
        codes = range(inner) if holds[0] else range(inner, len(attribute.labels))
        return list(codes), list(codes), False
    has_unnamed = 0 < cuts.n_labels < cuts.n_bins and holds[-1]  # the bin of rare labels
    negated = has_unnamed or holds.sum() > max(_SHORT_SET, len(holds) - holds.sum() + 1)
    named = np.sort(cuts.smallest[holds != negated]).tolist()
    return named, named, bool(negated)


def _bounds(start: int, stop: int, cuts: Cuts, attribute: Attribute) -> tuple[float, float]:
    """Give the roundest bounds of a range of bins, or its one value where that reads well."""
    low, high = float(cuts.smallest[start]), float(cuts.largest[stop - 1])
    if low == high and (attribute.kind != "real" or cuts.n_bins == 2 or cuts.sizes[start] > 1):
        return low, high
    if not attribute.is_temporal:
        low = round_bound(low, cuts.largest[start - 1]) if start else low
        high = round_bound(high, cuts.smallest[stop]) if stop < cuts.n_bins else high
    return low if start else -math.inf, high if stop < cuts.n_bins else math.inf
