"""Evaluating a member of a population: its cover, its objectives, and its tightened form."""

import numpy as np

from qarmine.compiling.intrinsics import call_at, signed
from qarmine.core import measures
from qarmine.core.chromosome import count_consequent, cover_rule, rows_key
from qarmine.core.compile import inline, routine, shared
from qarmine.evolution.intervals.objectives import NO_OBJECTIVE
from qarmine.evolution.intervals.tighten import tighten
from qarmine.evolution.population import Population, find_key, rule_at
from qarmine.evolution.workspace import CountsRecord, Workspace, memo_entry

_ROUNDING_MARGIN = 1 - 1e-12  # so that rounding never gives up on a rule with enough support


@inline
def find_cover(work: Workspace, population: Population, slot: int) -> tuple[int, int]:
    """Put a rule's rows in `work.cover`, and return the counts x and xy.

    It gives up as soon as too few rows are left for the minimum support, with an xy of 0.
    """
    too_few = work.settings.min_support * work.n_rows * _ROUNDING_MARGIN
    return cover_rule(work.index, work.cover, rule_at(population, slot), too_few)


@inline
def evaluate(work: Workspace, population: Population, slot: int) -> bool:
    """Count a rule, store its counts and objectives, and say whether it is acceptable."""
    fill_counts(population.members[slot], work, population, slot)
    population.members[slot].has_cover = True
    return set_objectives(work, population, slot, population.members[slot])


@inline
def recall(work: Workspace, population: Population, slot: int) -> bool:
    """Like `evaluate`, after `is_new`. A rule that the search met lately is not counted again."""
    counts = memo_entry(work, population.keys[slot])
    population.members[slot].has_cover = counts.is_new
    if counts.is_new:
        fill_counts(counts, work, population, slot)
    return set_objectives(work, population, slot, counts)


@shared
def fill_counts(counts: CountsRecord, work: Workspace, population: Population, slot: int) -> None:
    """Set n, x, y and xy in `counts`, and leave the rule's rows in `work.cover`.

    If the rule has too few rows for the minimum support, xy is 0 and n and y are not set.
    """
    counts.x, counts.xy = find_cover(work, population, slot)
    if counts.xy:
        counts.n, counts.y = count_consequent(work.index, work.cover, rule_at(population, slot))
        if counts.n < work.n_rows:  # counting among the filled rows overwrote the cover
            find_cover(work, population, slot)


@inline
def set_objectives(
    work: Workspace, population: Population, slot: int, counts: CountsRecord
) -> bool:
    """Store a rule's counts and objectives, and say whether it is acceptable."""
    n, x, y, xy = signed(counts.n), signed(counts.x), signed(counts.y), signed(counts.xy)
    if xy == 0:
        return False
    variant, member = work.settings, population.members[slot]
    support, lift = xy / work.n_rows, measures.lift(n, x, y, xy)
    certainty = measures.certainty_factor(n, x, y, xy)

    member.n, member.x, member.y, member.xy = n, x, y, xy
    member.offered = False
    at_hand = lift, certainty * support, 1 / (member.length - 1), support, xy / x, certainty, 0.0
    is_defined = True
    for objective, code in enumerate(variant.objectives):
        if code <= NO_OBJECTIVE:
            value = at_hand[code]
        else:
            value = call_at(code, n, x, y, xy)
            is_defined &= value > -np.inf
            value = value if value < np.inf else float(n * n)  # above any finite odds ratio
        population.objectives[objective, slot] = value
    return (
        is_defined
        & (certainty > 0)
        & (certainty >= variant.min_certainty_factor)
        & (lift >= variant.min_lift)
        & (support > variant.min_support)
        & (support <= variant.max_support)
    )


@shared
def tighten_rule(work: Workspace, population: Population, slot: int) -> None:
    """Fit the rule just evaluated to its rows.

    Its objectives stay those of the wider rule, as in the authors' code; refreshing them changes
    what the methods find. Reported measures are recounted in any case.
    """
    member = population.members[slot]
    if not member.has_cover:
        find_cover(work, population, slot)
    for position in range(member.length):
        column = population.used[slot, position]
        tighten(work.index, work.cover, member.xy, population.genes[slot, column])


@inline
def set_key(work: Workspace, population: Population, slot: int) -> np.uint64:
    """Hash a member by the rows of its conditions, then store and return that key."""
    key = population.keys[slot] = rows_key(work.index, rule_at(population, slot))
    return key


@routine
def is_new(work: Workspace, population: Population, size: int, slot: int) -> bool:
    """Set a rule's key, and say whether none of the first `size` rules has it."""
    return find_key(population.keys, size, set_key(work, population, slot)) < 0
