"""The answer that opens a report: who found the most that holds, and whether that is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qarmine.measures import HELD_OUT_INFORMATION, INFORMATION, N_RULES, RECOVERY, Measure
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.scores import Folds, Scores
from qarmine.stats.prose.conclusions import why_untested
from qarmine.stats.study import Study, mean
from qarmine.stats.tables.means import over_datasets
from qarmine.stats.tables.table import Column, Table, Value, measure_column, text_column
from qarmine.stats.verdict import Lead
from qarmine.wording import listed, number

_MOST_NAMED = 12
_FEW_BITS = 0.1
_NOTHING = ""  # the label of a miner that finds nothing, which no algorithm can have


def judged_by(study: Study) -> Measure:
    return HELD_OUT_INFORMATION if study.held_out(study.independent) else INFORMATION


@dataclass(frozen=True)
class Answer:
    """The `comparison` of a study's algorithms by information, on unseen rows if it has any."""

    study: Study
    comparison: Comparison

    @cached_property
    def _lead(self) -> Lead:
        return Lead(self.comparison)

    @cached_property
    def bits(self) -> dict[str, float]:
        """Each algorithm's mean over the tested datasets, from the best mean rank down."""
        scores = self.comparison.scores
        means = dict(zip(scores.algorithms, map(mean, scores.values.T.tolist()), strict=True))
        order = (*self._lead.leaders, *self.comparison.mean_ranks, *means)
        return {label: means[label] for label in order if scores.datasets}

    @cached_property
    def has_any(self) -> dict[str, bool]:
        """Whether each algorithm is shown to beat finding nothing, if that can be tested.

        The test is one-sided, with Bonferroni's adjustment over the algorithms.
        """
        comparison = self.comparison
        alpha = comparison.alpha * min(1, 2 / max(comparison.k, 1))
        tests = {a: Comparison(self._beside_nothing(a), alpha) for a in self.bits}
        return {
            label: bool(test.wins.get(label))
            for label, test in tests.items()
            if test.measure.held_out and (test.by_folds or test.n >= test.datasets_needed)
        }

    def _beside_nothing(self, label: str) -> Scores:
        own = self.comparison.scores.select(self.comparison.scores.datasets, [label])
        folds = {
            name: Folds({label: values[label], _NOTHING: np.zeros_like(values[label])}, share)
            for name, (values, share) in own.folds.items()
        }
        both = np.hstack([own.values, np.zeros_like(own.values)])
        no_rules = np.zeros(both.shape, bool)
        return Scores(own.measure, own.datasets, [label, _NOTHING], both, no_rules, folds=folds)

    @cached_property
    def text(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        comparison, bits = self.comparison, self.bits
        if not bits or (comparison.k == 1 and self.study.unjudged):
            reason = next(iter(self.study.unjudged.values()), None) or why_untested(comparison)
            yield f"Who found the most cannot be told: {reason}."
            return
        leader = next(iter(bits))
        amount = f"{self._shown(leader)} bits a row"
        if not comparison.measure.held_out:
            yield "What holds on unseen rows is not known: that takes `folds` or a `holdout`."
            yield f"On the searched rows, which can be memorised, {leader} leads: {amount}."
            return
        if not (any(self.has_any.values()) if self.has_any else max(bits.values()) > 0):
            yield "No algorithm is shown to find anything that holds on unseen rows."
            if bits[leader] > 0:
                yield f"{leader} comes closest, with {amount}."
            return
        if comparison.k == 1:
            yield f"What {leader} found saves {amount} on unseen rows."
        elif comparison.all_tied:
            yield f"All the algorithms found as much that holds on unseen rows: {amount}."
        else:
            tied = self._lead.leaders[1:]
            tie = f", tied in rank with {listed(tied, _MOST_NAMED)}" if tied else ""
            how = ", by mean rank" if bits[leader] < max(bits.values()) else ""
            yield f"{leader} found the most that holds on unseen rows{how}: {amount}{tie}."
        if comparison.k > 1 and not comparison.all_tied:
            yield from self._what_is_shown(leader)
        if not self.has_any.get(leader, True):
            yield "It is not shown to do better than finding nothing."
        if leader in self.study.picked:
            yield "That is exploratory, as its setting was picked from a sweep on these datasets."

    def _shown(self, label: str) -> str:
        """Print an algorithm's bits. A rare outcome has only thousandths of a bit to save."""
        return number(self.bits[label], 2 if max(self.bits.values()) >= _FEW_BITS else 4)

    def _what_is_shown(self, leader: str) -> Iterator[str]:
        comparison, beaten = self.comparison, self._lead.beaten
        others = [a for a in self.bits if a != leader and a not in beaten]
        if not comparison.deciding_test:
            yield f"That is not tested: {why_untested(comparison)}."
            return
        it = "On this one dataset it" if comparison.by_folds else "It"
        needs = f"Wilcoxon's test needs {comparison.datasets_needed} datasets."
        if not beaten:
            yield f"{it} is not shown to beat any other."
            yield from [needs] * (1 < comparison.n < comparison.datasets_needed)
            return
        if not others:
            whom = listed(beaten) if len(beaten) < 3 else f"all {len(beaten)} others"
        elif len(beaten) > len(others):
            whom = f"all but {listed(others, _MOST_NAMED)}"
        else:
            whom = f"only {listed(beaten, _MOST_NAMED)}"
        yield f"{it} is shown to beat {whom}."
        if comparison.by_ranks:
            yield f"{comparison.qualified('That is by mean ranks')}, as {needs}"
        if not self.has_any:
            yield "The datasets are too few to test it against finding nothing."

    @property
    def order(self) -> str:
        """The algorithms in one line, if there are several."""
        named = [f"{label} {self._shown(label)}" for label in self.bits]
        return f"By mean rank, with their bits: {', '.join(named)}." if len(named) > 1 else ""

    def table(self) -> Table:
        study, comparison = self.study, self.comparison
        measures = [comparison.measure]
        measures += [replace(INFORMATION, heading="Seen Info.")] * comparison.measure.held_out
        measures += [RECOVERY] * any(record.planted for record in study.datasets) + [N_RULES]
        datasets, answers = comparison.scores.datasets, {True: "yes", False: "no", None: "–"}
        rivals = self.bits.keys() - self._lead.leaders[:1] if comparison.deciding_test else ()
        rows: list[list[Value]] = [
            [
                label,
                comparison.mean_ranks.get(label, 1.0),
                *(over_datasets(study, datasets, label, m.key) for m in measures),
                answers[self.has_any.get(label)],
                answers[label in self._lead.beaten if label in rivals else None],
            ]
            for label in self.bits
        ]
        columns = [
            text_column("algorithm"),
            Column("rank", "Mean rank", decimals=2),
            *map(measure_column, measures),
            text_column("has_any", "Shown to have any").printed_if(bool(self.has_any)),
            text_column("beaten", "Beaten by the leader").printed_if(bool(rivals)),
        ]
        note = f"Information is the bits a row that a run's ten best findings save. {self.text}"
        return Table("answer", "Who found the most", columns, rows, note)
