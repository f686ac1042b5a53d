"""From terms on bins to the plainest conditions that select the same rows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qarmine.data.dataset import Attribute
from qarmine.miners.sieve.candidates import Candidate
from qarmine.miners.sieve.grid import Term
from qarmine.profiling.cuts import Cuts
from qarmine.profiling.features import Feature
from qarmine.profiling.roundness import round_bound
from qarmine.rules.ruleset import Conditions, RuleSet

_SHORT_SET = 3  # so many labels read better than the negation of the others


class _Wording(NamedTuple):
    """A condition: the closed intervals that it lists. A label is an interval of one code."""

    lows: list[float]
    highs: list[float]
    negated: bool = False


def as_rules(
    attributes: tuple[Attribute, ...],
    columns: list[Feature],
    cuts: list[Cuts],
    chosen: list[Candidate],
) -> RuleSet:
    """Write candidates as rules on a table's attributes, and on the parts of them that they use."""
    listed = list(attributes)
    tested, wordings = [], []  # for each condition, its position in `listed` and its intervals
    for rule in chosen:
        for term in (*sorted(rule.terms[1:], key=lambda term: term["column"]), rule.terms[0]):
            column = columns[term["column"]]
            if column.part and column.attribute not in listed:
                listed.append(column.attribute)
            tested.append(listed.index(column.attribute) if column.part else column.source)
            wordings.append(_word(term, column, cuts[term["column"]]))
    conditions = Conditions.of(
        tested,
        [low for wording in wordings for low in wording.lows],
        [high for wording in wordings for high in wording.highs],
        [wording.negated for wording in wordings],
        [len(wording.lows) for wording in wordings],
    )
    sizes = np.array([(len(rule.terms) - 1, 1) for rule in chosen])
    rules = RuleSet.without_sharing(tuple(listed), conditions, sizes)
    return replace(rules, log_corrections=np.array([rule.log_correction for rule in chosen]))


def _word(term: Term, column: Feature, cuts: Cuts) -> _Wording:
    """Write a term in its column's own values, without "not" where that is possible."""
    holds = np.zeros(cuts.n_bins, bool)
    start, stop, negated = int(term["start"]), int(term["stop"]), bool(term["negated"])
    holds[term["labels"][:stop] if cuts.n_labels else slice(start, stop)] = True
    holds ^= negated
    if column.is_flag:
        value = [float(np.nanmax(column.cells))]
        return _Wording(value, value, not holds[1])
    if column.attribute.kind == "nominal" or cuts.n_labels:
        return _on_labels(holds, cuts, column.attribute)
    if negated and (start == 0 or stop == cuts.n_bins):
        start, stop, negated = (stop, cuts.n_bins, False) if start == 0 else (0, start, False)
    low, high = _bounds(start, stop, cuts, column.attribute)
    return _Wording([low], [high], negated)


def _on_labels(holds: np.ndarray, cuts: Cuts, attribute: Attribute) -> _Wording:
    """Name the labels that hold, unless the others make a much shorter list."""
    if attribute.ordered and not cuts.n_labels and holds[0] != holds[-1]:  # it reads as >= or <=
        inner = int(cuts.smallest[np.flatnonzero(holds != holds[0])[0]])
        codes = range(inner) if holds[0] else range(inner, len(attribute.labels))
        return _Wording(list(codes), list(codes))
    has_unnamed = 0 < cuts.n_labels < cuts.n_bins and holds[-1]  # the bin of rare labels
    negated = has_unnamed or holds.sum() > max(_SHORT_SET, len(holds) - holds.sum() + 1)
    named = np.sort(cuts.smallest[holds != negated]).tolist()
    return _Wording(named, named, bool(negated))


def _bounds(start: int, stop: int, cuts: Cuts, attribute: Attribute) -> tuple[float, float]:
    """Give the roundest bounds of a range of bins, or its one value where that reads well."""
    low, high = float(cuts.smallest[start]), float(cuts.largest[stop - 1])
    if low == high and (attribute.kind != "real" or cuts.n_bins == 2 or cuts.sizes[start] > 1):
        return low, high
    if not attribute.is_temporal:
        low = round_bound(low, cuts.largest[start - 1]) if start else low
        high = round_bound(high, cuts.smallest[stop]) if stop < cuts.n_bins else high
    return low if start else -math.inf, high if stop < cuts.n_bins else math.inf


def are_negations(terms: np.ndarray, columns: list[Feature], cuts: list[Cuts]) -> list[bool]:
    """Say of each term whether it is written with "not"."""
    found = []
    for position, (c, start, stop, negated, _) in enumerate(terms.tolist()):
        if columns[c].is_flag or cuts[c].n_labels:
            found.append(_word(terms[position], columns[c], cuts[c]).negated)
        else:
            found.append(bool(negated and start > 0 and stop < cuts[c].n_bins))
    return found
