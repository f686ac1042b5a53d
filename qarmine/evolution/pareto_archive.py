"""The Pareto archive, or external population: every non-dominated rule that a search has held."""

import numpy as np

from qarmine.core.compile import kernel
from qarmine.evolution.dominance import dominates, point
from qarmine.evolution.population import Population, copy_rule, find_key, new_population, take


class ParetoArchive:
    """The first `size` rules of `store`, without a limit. Rules of equal objectives all stay."""

    def __init__(self, like: Population) -> None:
        self.store = new_population(256, like.genes.shape[1], len(like.objectives))
        self.size = 0

    def offer(self, population: Population, size: int) -> None:
        """Admit those of the first `size` rules that no member dominates or equals."""
        self.make_room(size)
        self.size = offer_to(self.store, self.size, population, size)

    def make_room(self, n_more: int) -> None:
        n_slots = len(self.store.keys)
        if self.size + n_more > n_slots:
            self.store = take(self.store, np.arange(2 * (self.size + n_more)) % n_slots)


@kernel
def offer_to(archive: Population, size: int, population: Population, n_offered: int) -> int:
    """Do the work of `ParetoArchive.offer` on a store with room enough, and return its new size."""
    origin = population.origin
    for slot in range(n_offered):
        if population.members[slot].offered:
            continue
        population.members[slot].offered = True
        candidate, n_better, n_worse = point(population.objectives, slot, origin), 0, 0
        for member in range(size):
            n_better += dominates(point(archive.objectives, member, origin), candidate)
            n_worse += dominates(candidate, point(archive.objectives, member, origin))
        if n_better:
            continue
        member = size
        while n_worse:
            member -= 1
            if dominates(candidate, point(archive.objectives, member, origin)):
                size, n_worse = size - 1, n_worse - 1
                copy_rule(archive, member, archive, size)
        if find_key(archive.keys, size, population.keys[slot]) < 0:
            copy_rule(archive, size, population, slot)
            size += 1
    return size
