"""All the tests of one measure, and the verdict of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from qarmine.stats.inference import bayesian, nonparametric, over_folds, over_seeds
from qarmine.stats.inference.nonparametric import Omnibus, Wilcoxon
from qarmine.stats.inference.over_folds import FoldPair
from qarmine.stats.inference.over_seeds import SeedTest
from qarmine.stats.inference.scores import Scores

FRIEDMAN_IS_ROUGH_UP_TO = 10  # datasets
_MOST_EXACT_DATASETS = 4
_MOST_ORDERS = 20_000  # that the exact Friedman test goes through
_MOST_BAYESIAN = 200_000  # pairs × datasets
NOT_SHOWN = "no difference shown"
ALL_TIED = "no difference: all tied"


@dataclass(frozen=True)
class Pair:
    """Two algorithms by Wilcoxon's test.

    `holm` is its p-value, adjusted over `n_adjusted` pairs. There is a `winner` when that allows
    one.
    """

    first: str
    second: str
    test: Wilcoxon
    holm: float
    n_adjusted: int
    median_difference: float
    winner: str | None


@dataclass(frozen=True)
class Contrast:
    """An algorithm against the control, by mean ranks. A positive `z` favours the control."""

    algorithm: str
    z: float
    p: float
    holm: float
    finner: float
    holm_threshold: float
    finner_threshold: float
    winner: str | None


class Comparison:
    """The tests of one measure, each made when it is first needed.

    `scores` is the part of `given` that can be tested: as in the literature, `n` datasets and `k`
    algorithms, with no missing cell.
    """

    def __init__(self, given: Scores, alpha: float, control: str | None = None) -> None:
        self.given = given
        self.alpha = alpha
        self.declared_control = control
        self.scores = given.complete()
        self.measure = given.measure
        self.algorithms = self.scores.algorithms
        self.n, self.k = self.scores.values.shape

    @property
    def dropped_datasets(self) -> list[str]:
        kept = set(self.scores.datasets)
        return [name for name in self.given.datasets if name not in kept]

    @property
    def dropped_algorithms(self) -> list[str]:
        return [name for name in self.given.algorithms if name not in self.algorithms]

    @cached_property
    def ranks(self) -> np.ndarray:
        """The algorithms' ranks on each dataset. One without rules is last."""
        return nonparametric.dataset_ranks(
            np.where(self.scores.empty, -np.inf, self.scores.merits())
        )

    @cached_property
    def merits(self) -> np.ndarray:
        """The values for tests that weigh a difference by its size: logarithms, if unbounded."""
        return self.scores.merits(logarithmic=self.measure.unbounded)

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Each algorithm's mean rank, best first. Empty when there is nothing to rank."""
        if self.n < 1 or self.k < 2:
            return {}
        means = zip(self.algorithms, self.ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(means, key=lambda item: item[1]))

    @property
    def leaders(self) -> list[str]:
        best = min(self.mean_ranks.values(), default=None)
        return [name for name, rank in self.mean_ranks.items() if rank == best]

    @property
    def all_tied(self) -> bool:
        return bool((self.ranks == (self.k + 1) / 2).all())

    @cached_property
    def omnibus(self) -> Omnibus | None:
        """Friedman's test of whether any algorithms differ. It takes three of them."""
        return nonparametric.friedman(self.ranks) if self.n >= 2 and self.k >= 3 else None

    @cached_property
    def exact_p(self) -> float:
        """Friedman's exact p on the smallest tables, where F rejects too often, and else NaN."""
        is_small = (
            self.n <= _MOST_EXACT_DATASETS
            and math.factorial(self.k) ** (self.n - 1) <= _MOST_ORDERS
        )
        return nonparametric.exact_friedman_p(self.ranks) if is_small else math.nan

    @property
    def omnibus_rejects(self) -> bool:
        if self.omnibus is None or self.exact_p > self.alpha:
            return False
        return self.omnibus.iman_davenport_p <= self.alpha

    @property
    def kendall_w(self) -> float:
        """How far the datasets agree on a ranking, from 0 to 1."""
        return self.omnibus.chi2 / (self.n * (self.k - 1)) if self.omnibus else math.nan

    @property
    def exploratory(self) -> bool:
        """Whether the control is chosen from the results, and not before them."""
        return self.declared_control not in self.algorithms

    @property
    def control(self) -> str:
        """The declared control or, if it takes no part, the best ranked algorithm."""
        if self.declared_control in self.algorithms:
            return self.declared_control
        return next(iter(self.mean_ranks))

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Every other algorithm against the control, by ascending p."""
        if self.omnibus is None:
            return []
        error = nonparametric.rank_error(self.n, self.k)
        base = self.mean_ranks[self.control]
        z = {name: (rank - base) / error for name, rank in self.mean_ranks.items()}
        others = sorted((name for name in z if name != self.control), key=lambda a: -abs(z[a]))
        p = [nonparametric.normal_p(z[name]) for name in others]
        holm, finner = nonparametric.holm(p), nonparametric.finner(p)
        ahead = {name: self.control if z[name] > 0 else name for name in others}
        return [
            Contrast(
                name,
                z=z[name],
                p=p[j],
                holm=holm[j],
                finner=finner[j],
                holm_threshold=self.alpha / (len(others) - j),
                finner_threshold=1 - (1 - self.alpha) ** ((j + 1) / len(others)),
                winner=ahead[name] if self.omnibus_rejects and holm[j] <= self.alpha else None,
            )
            for j, name in enumerate(others)
        ]

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair of algorithms, with Holm's adjustment over all the pairs."""
        return self._tested(list(combinations(range(self.k), 2)))

    @cached_property
    def control_pairs(self) -> list[Pair]:
        """The declared control against each other algorithm, adjusted over just those pairs."""
        if self.exploratory:
            return []
        own = self.algorithms.index(self.control)
        return self._tested([(own, other) for other in range(self.k) if other != own])

    def _tested(self, columns: Sequence[tuple[int, int]]) -> list[Pair]:
        """Test the pairs of algorithms in these columns, and adjust over them."""
        if self.n < 2:
            return []
        tests = [nonparametric.wilcoxon(self.merits[:, i], self.merits[:, j]) for i, j in columns]
        adjusted = nonparametric.holm([test.p for test in tests])
        pairs = []
        for (i, j), test, holm in zip(columns, tests, adjusted, strict=True):
            first, second = self.algorithms[i], self.algorithms[j]
            ahead = first if test.r_plus > test.r_minus else second
            winner = ahead if holm <= self.alpha else None
            median = self._median_difference(i, j)
            pairs.append(Pair(first, second, test, holm, len(columns), median, winner))
        return pairs

    @cached_property
    def seed_tests(self) -> list[SeedTest]:
        """The control against each rival within each dataset, also those left out of `scores`."""
        if not self.mean_ranks:
            return []
        return list(over_seeds.against_control(self.given, self.control, self.alpha))

    @cached_property
    def fold_pairs(self) -> list[FoldPair]:
        """All pairs over each dataset's folds, if the datasets are too few to test across."""
        if self.n >= self._needed_for(1):
            return []
        return list(over_folds.within_datasets(self.scores, self.alpha))

    @property
    def by_folds(self) -> bool:
        """Whether the folds of a single dataset decide."""
        return self.n == 1 and bool(self.fold_pairs)

    @property
    def by_ranks(self) -> bool:
        """Whether mean ranks decide, as the datasets are too few for Wilcoxon's test."""
        return self.omnibus is not None and self.n < self.datasets_needed

    @property
    def deciding_test(self) -> str:
        """The name of the table with the verdict's tests, or nothing. No result bears on which."""
        if self.by_ranks:
            return "posthoc"
        if self.by_folds:
            return "folds"
        return "wilcoxon" if self.pairs else ""

    @cached_property
    def wins(self) -> dict[str, list[str]]:
        """Whom each algorithm is shown to beat, by the deciding test."""
        if self.by_ranks:
            outcomes = [(x.winner, self.control, x.algorithm) for x in self.contrasts]
        else:
            pairs = self.fold_pairs if self.by_folds else self.pairs
            outcomes = [(pair.winner, pair.first, pair.second) for pair in pairs]
        wins: dict[str, list[str]] = {name: [] for name in self.algorithms}
        for winner, first, second in outcomes:
            if winner:
                wins[winner].append(second if winner == first else first)
        return wins

    @property
    def has_enough_seeds(self) -> bool:
        """Whether any dataset has seeds enough to show a difference."""
        return not all(test.too_few_seeds for test in self.seed_tests)

    @property
    def too_large_for_bayesian(self) -> bool:
        return self.n > bayesian.MOST_DATASETS or self.n * len(self.pairs) > _MOST_BAYESIAN

    def chances(self, pair: Pair) -> bayesian.Chances:
        """Make the Bayesian signed-rank test of a pair."""
        first, second = (
            self.merits[:, self.algorithms.index(a)] for a in (pair.first, pair.second)
        )
        rope = self.measure.rope
        rope = np.log1p(rope) if self.measure.unbounded else rope / self.scores.unit
        return bayesian.signed_rank(nonparametric.subtracted(first, second), rope)

    def _median_difference(self, first: int, second: int) -> float:
        """The median of first minus second, in the measure's own units, where both are finite."""
        both = self.scores.values[:, [first, second]]
        both = both[np.isfinite(both).all(axis=1)]
        differences = nonparametric.rounded((both[:, 0] - both[:, 1]) / self.scores.unit)
        return float(np.median(differences)) * self.scores.unit if len(differences) else np.nan

    @property
    def datasets_needed(self) -> int:
        """The fewest untied datasets on which any pair could be shown to differ."""
        return self._needed_for(self.k * (self.k - 1) // 2)

    def _needed_for(self, n_pairs: int) -> int:
        """The fewest datasets on which winning all of them survives Holm's adjustment."""
        n = 1
        while 2.0 ** (1 - n) * n_pairs > self.alpha:
            n += 1
        return n

    def pair_verdict(self, pair: Pair) -> str:
        n_untied = pair.test.wins + pair.test.losses
        if pair.winner is not None:
            return f"{pair.winner} is better"
        if n_untied == 0:
            return ALL_TIED
        if self.n < self._needed_for(pair.n_adjusted):
            return "too few datasets"
        return "too few datasets untied" if n_untied < self._needed_for(1) else NOT_SHOWN

    def omnibus_verdict(self) -> str:
        if self.all_tied:
            return ALL_TIED
        verdict = "they differ" if self.omnibus_rejects else NOT_SHOWN
        return f"{verdict} (approximate)" if self.n <= FRIEDMAN_IS_ROUGH_UP_TO else verdict

    def contrast_verdict(self, contrast: Contrast) -> str:
        if not self.omnibus_rejects:
            return "no claim: omnibus test not significant"
        winner = contrast.winner
        return self.qualified(NOT_SHOWN if winner is None else f"{winner} is better")

    def seed_verdict(self, test: SeedTest) -> str:
        if test.winner is not None:
            return self.qualified(f"{test.winner} is better")
        if test.too_few_seeds:
            return "too few seeds"
        return ALL_TIED if test.all_tied else NOT_SHOWN

    def qualified(self, verdict: str) -> str:
        """Label a verdict on the control as exploratory, if it is."""
        return f"{verdict} (exploratory)" if self.exploratory else verdict
