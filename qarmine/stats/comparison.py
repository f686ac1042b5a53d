"""All the tests of one measure, and the verdict of each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from qarmine.stats import nonparametric
from qarmine.stats.nonparametric import Omnibus, Wilcoxon
from qarmine.stats.scores import Scores

FRIEDMAN_IS_ROUGH_UP_TO = 10  # datasets
NOT_SHOWN = "no difference shown"
ALL_TIED = "no difference: all tied"


@dataclass(frozen=True)
class Pair:
    """Two algorithms by Wilcoxon's test. There is a `winner` when Holm's p allows one."""

    first: str
    second: str
    test: Wilcoxon
    holm: float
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
    """The algorithms of `given`, compared on the datasets that all of them have a value for."""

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
        return nonparametric.dataset_ranks(self.scores.merits())

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """Each algorithm's mean rank, best first. Empty when there is nothing to rank."""
        if self.n < 1 or self.k < 2:
            return {}
        means = zip(self.algorithms, self.ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(means, key=lambda item: item[1]))

    @property
    def all_tied(self) -> bool:
        return bool((self.ranks == (self.k + 1) / 2).all())

    @cached_property
    def omnibus(self) -> Omnibus | None:
        return nonparametric.friedman(self.ranks) if self.n >= 2 and self.k >= 3 else None

    @property
    def omnibus_rejects(self) -> bool:
        return self.omnibus is not None and self.omnibus.iman_davenport_p <= self.alpha

    @property
    def kendall_w(self) -> float:
        """How far the datasets agree on a ranking, from 0 to 1."""
        return nonparametric.friedman(self.ranks).chi2 / (self.n * (self.k - 1))

    @property
    def exploratory(self) -> bool:
        """Whether the control is chosen from the results, and not before them."""
        return self.declared_control not in self.algorithms

    @property
    def control(self) -> str:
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
        holm, finner, m = nonparametric.holm(p), nonparametric.finner(p), len(others)
        contrasts = []
        for j, name in enumerate(others):
            ahead = self.control if z[name] > 0 else name
            winner = ahead if self.omnibus_rejects and holm[j] <= self.alpha else None
            thresholds = self.alpha / (m - j), 1 - (1 - self.alpha) ** ((j + 1) / m)
            contrasts.append(Contrast(name, z[name], p[j], holm[j], finner[j], *thresholds, winner))
        return contrasts

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every pair of algorithms, with Holm's adjustment over all the pairs."""
        if self.n < 2:
            return []
        merits = self.scores.merits(logarithmic=self.measure.unbounded).T
        columns = list(combinations(range(self.k), 2))
        tests = [nonparametric.wilcoxon(merits[i], merits[j]) for i, j in columns]
        adjusted = nonparametric.holm([test.p for test in tests])
        pairs = []
        for (i, j), test, holm in zip(columns, tests, adjusted, strict=True):
            first, second = self.algorithms[i], self.algorithms[j]
            ahead = first if test.r_plus > test.r_minus else second
            winner = ahead if holm <= self.alpha else None
            pairs.append(Pair(first, second, test, holm, self._median_difference(i, j), winner))
        return pairs

    def _median_difference(self, first: int, second: int) -> float:
        """In the measure's own units, over the datasets where both values are finite."""
        both = self.scores.values[:, [first, second]]
        both = both[np.isfinite(both).all(axis=1)]
        differences = nonparametric.rounded(both[:, 0] - both[:, 1])
        return float(np.median(differences)) if len(differences) else np.nan

    @property
    def datasets_needed(self) -> int:
        """The fewest untied datasets on which any pair could be shown to differ."""
        n_pairs, n = self.k * (self.k - 1) // 2, 1
        while 2.0 ** (1 - n) * n_pairs > self.alpha:
            n += 1
        return n

    def pair_verdict(self, pair: Pair) -> str:
        n_untied = pair.test.wins + pair.test.losses
        if pair.winner is not None:
            return f"{pair.winner} is better"
        if n_untied == 0:
            return ALL_TIED
        if self.n < self.datasets_needed:
            return "too few datasets"
        return "too few datasets untied" if 2.0 ** (1 - n_untied) > self.alpha else NOT_SHOWN

    def omnibus_verdict(self) -> str:
        if self.all_tied:
            return ALL_TIED
        verdict = "they differ" if self.omnibus_rejects else NOT_SHOWN
        return f"{verdict} (approximate)" if self.n <= FRIEDMAN_IS_ROUGH_UP_TO else verdict

    def contrast_verdict(self, contrast: Contrast) -> str:
        if not self.omnibus_rejects:
            return "no claim: omnibus test not significant"
        verdict = NOT_SHOWN if contrast.winner is None else f"{contrast.winner} is better"
        return f"{verdict} (exploratory)" if self.exploratory else verdict
