"""How good a set of rules is as a Pareto front: hypervolume and IGD+, by moocore."""

from collections.abc import Iterable, Sequence
from math import nan

import numpy as np

from qarmine.measures import Measure

MARGIN = 0.1  # how far the reference point lies beyond the worst values


def front_of(objectives: Sequence[Measure], rules: np.ndarray) -> np.ndarray:
    """The rows of a (rules, objectives) array that no other dominates; of equal ones, the first."""
    import moocore

    firsts = np.sort(np.unique(rules, axis=0, return_index=True)[1])
    firsts = firsts[~np.isnan(rules[firsts]).any(axis=1)]
    if len(firsts) < 2:
        return firsts
    is_higher = [measure.better != "lower" for measure in objectives]
    return firsts[moocore.is_nondominated(np.nan_to_num(rules[firsts]), maximise=is_higher)]


class ObjectiveSpace:
    """The objectives on one dataset, scaled by the fronts of all the runs there.

    Rules come as arrays of shape (rules, objectives), in the measures' own units. An unbounded
    measure enters as log(1 + value). On each objective, the best value in any run's front is then
    put at 0 and the worst at 1, so that every run with a rule has a hypervolume. The reference set
    is the rules that no rule of any run dominates.
    """

    def __init__(self, objectives: Sequence[Measure], sets: Iterable[np.ndarray]) -> None:
        import moocore  # takes a quarter of a second, and few reports need it

        self._moocore = moocore
        self.objectives = objectives
        self._signs = np.array([1 if m.better == "lower" else -1 for m in objectives])
        self._logged = np.array([m.unbounded for m in objectives])
        fronts = [self._front(self._costs(rules)) for rules in sets]
        everything = np.vstack([np.empty((0, len(objectives))), *fronts])
        finite = np.where(np.isfinite(everything), everything, nan)
        self._best = np.nan_to_num(np.fmin.reduce(finite, initial=nan))
        self._worst = np.nan_to_num(np.fmax.reduce(finite, initial=nan))
        self._span = np.where(self._worst > self._best, self._worst - self._best, 1.0)
        self._reference = self._scaled(everything)
        self.size = len(self._reference)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The values that are scaled to 0 and to 1, in the measures' own units."""
        ends = self._signs * np.array([self._best, self._worst])
        ends[:, self._logged] = np.expm1(ends[:, self._logged])
        return ends[0] + 0.0, ends[1] + 0.0  # adding 0 turns −0 into 0

    def hypervolume(self, rules: np.ndarray) -> float:
        """The share of the space, up to the reference point, that these rules dominate."""
        points = self._scaled(self._costs(rules))
        edge = np.full(len(self.objectives), 1 + MARGIN)
        return float(self._moocore.hypervolume(points, edge) / edge.prod()) if len(points) else 0.0

    def igd_plus(self, rules: np.ndarray) -> float:
        """How far these rules fall short of the reference set. It is NaN if there are none."""
        points = self._scaled(self._costs(rules))
        return self._moocore.igd_plus(points, self._reference) if len(points) and self.size else nan

    def _scaled(self, costs: np.ndarray) -> np.ndarray:
        """Scale, and keep the front. An infinite value counts as the furthest finite one."""
        finite = np.nan_to_num(costs, posinf=self._worst, neginf=self._best)
        return self._front(np.maximum(0, (finite - self._best) / self._span))

    def _costs(self, rules: np.ndarray) -> np.ndarray:
        """Turn the values so that lower is better, and leave out rules that lack one."""
        values = rules[~np.isnan(rules).any(axis=1)]
        values[:, self._logged] = np.log1p(values[:, self._logged])
        return self._signs * values

    def _front(self, costs: np.ndarray) -> np.ndarray:
        if len(costs) < 2:
            return costs
        return costs[self._moocore.is_nondominated(np.nan_to_num(costs))]
