"""Why a leader's means deserve no trust: its rules carry little information, or most of them do."""

from collections import Counter
from functools import cache
from math import inf, isnan, nan

import numpy as np

from qarmine.judging.findings import ALL_OR_NO_ROWS, MOST_READ, REPEAT
from qarmine.judging.information import bits_saved
from qarmine.measures import (
    DIVERSITY,
    HELD_OUT_PREFIX,
    INFORMATION,
    N_RULES,
    TINY,
    WHOLE_RUN,
    Measure,
)
from qarmine.stats.answer import Answer
from qarmine.stats.recomputed.columns import stored_rules
from qarmine.stats.study import Run, mean

_WEAK_RULES = "weak rules"

_LITTLE = 1 / 3  # of the best algorithm's information
_WEAK = 0.01  # of its own run's information, which a rule saves
_NEARLY_ALL = 0.9  # of the rows

# These only choose the word for the cause.
_FEW = 5  # rules
_ALIKE = 0.4  # the diversity of rules that are variants of one another


class Marks:
    """Gives the cause for which a leader is marked, or "" if it is not."""

    def __init__(self, answer: Answer) -> None:
        self._bits, self._study = answer.bits, answer.study
        self._enough = _LITTLE * max([0, *answer.bits.values()])
        self._usual_fault = cache(self._find_usual_fault)

    def of(self, label: str, measure: Measure) -> str:
        if self._bits.get(label, inf) <= self._enough:
            return self._usual_fault(label) or self._why_so_little(label)
        # A few good rules may lead a crowd that is there for the means.
        return "" if measure.key in WHOLE_RUN else self._usual_fault(label)

    def _why_so_little(self, label: str) -> str:
        runs = [run for run in self._study.runs() if run.algorithm == label and run.has_rules]
        n_rules, diversity = (
            mean(run.values.get(m.key, nan) for run in runs) for m in (N_RULES, DIVERSITY)
        )
        if isnan(n_rules):
            return "no rules"
        if n_rules < _FEW:
            return "one rule" if round(n_rules) == 1 else "few rules"
        return REPEAT if diversity < _ALIKE else _WEAK_RULES

    def _find_usual_fault(self, label: str) -> str:
        """The commonest fault in the first run on each dataset, if most rules have one."""
        study, shares = self._study, Counter[str]()
        runs = [run for d in study.independent for run in study.with_stored_rules(d, label)[:1]]
        for run in runs:
            faults = self._faults(run)
            shares.update({f: n / len(faults) for f, n in Counter(faults).items() if f})
        return shares.most_common(1)[0][0] if shares.total() > len(runs) / 2 else ""

    def _faults(self, run: Run) -> list[str]:
        """The fault of each rule, or "", in a sample. All enter the means, so it spans them all."""
        rules = stored_rules(self._study, run)
        size = len(rules)
        positions = np.linspace(0, size - 1, min(size, MOST_READ)).astype(int)
        sample, record = rules.shortlist(positions), rules.dataset
        n, _, _, xy = sample.counts
        tested = rules.counts(HELD_OUT_PREFIX if record.test_rows else "")[:, positions]
        seen = bits_saved(sample.counts, sample.counts) / record.rows
        unseen = bits_saved(sample.counts, tested) / (record.test_rows or record.rows)
        least = _WEAK * run.values.get(INFORMATION.key, 0)

        def cause(place: int, fault: str) -> str:
            if xy[place] <= TINY:
                return "tiny rules"
            if not fault and xy[place] >= _NEARLY_ALL * n[place]:
                return ALL_OR_NO_ROWS
            if fault or unseen[place] >= least:
                return fault
            return _WEAK_RULES if seen[place] < least else "overfitted"

        return [cause(place, fault) for place, _, fault in sample.faults()]
