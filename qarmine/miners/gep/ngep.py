"""NGEP.

Huang, Yang, Li and Pan (2009) use gene expression programming to breed antecedents with AND, OR and
NOT over *items*: labels, and bins of numeric columns. A rule's fitness is

    100 × (ws × (support − min_support) ⊗ wc × (confidence − min_confidence))

The *or-multiply* ⊗ adds the two margins if both are positive and is otherwise 0, so a surplus in
one cannot hide a deficit in the other. The population is divided into *niches*, and in each
generation:

1. Every niche breeds by roulette, recombination, mutation and transposition.
2. The best children displace the worst parents, and the worse of two similar members is replaced by
   a random one.
3. The niches' best members meet in a Cartesian product.
4. Niches with isomorphic best members fuse, and each niche's size follows its mean fitness.

That outline, the fitness and the thresholds are the paper's. Its tables and figures were not
available and it leaves several terms undefined, so the encoding, the other defaults and these
definitions are ours:

- Two rules are *isomorphic* if they have the same consequent and their antecedents select the same
  rows, and *similar* by the Jaccard index of those rows.
- The *Cartesian product* tries each niche's best antecedents with the other niches' consequents.
- The result holds, for each consequent, the rules that no other beats in both support and
  confidence; of isomorphic ones, the shortest.
- The curves are `population_diversity` (the paper's mean Hamming distance), `online_performance`
  (the mean of all fitness values so far) and `offline_performance` (the mean over generations of
  the best fitness to date).

Departures from the paper:

- A niche breeds for one consequent, and starts afresh on the next when it has stalled or selects
  exactly that consequent's rows. Otherwise the fitness draws every niche to the commonest ones.
- Most children come from a *graft*, which joins one test or another member to a parent's tree, or
  removes one part. Changing a symbol tends to change the meaning of all those after it.
- Among members without fitness, the roulette favours those that correlate with the consequent.
  Otherwise nothing would guide a niche until a rule passed both thresholds.
- A rule scores 0 unless its lift is above 1, which also rules out tautologies.
- Margins are added as they are. The paper adds their mantissas, which ranks 0.09 above 0.5.
- Items in less than a tenth of `min_support`, or 0.1% of the rows, are left out, as they could add
  little to a rule.

Printed expressions are simplified: parts that change no row are dropped, NOT stands only before a
condition, tests of one column are merged, and shared parts are factored out. A part that only
leaves out the rows where its column is blank is dropped too, and the rest must qualify on its own.

[Checks of the published miners](../published-miners.md) has NGEP on planted rules.
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, may_evaluate
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.references import by_reference
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.rng import draw_to_front
from qarmine.evolution.items import Items
from qarmine.miners.gep.archive import ItemArchive, contents, new_archive, with_room
from qarmine.miners.gep.encoding import (
    FIRST_ITEM,
    SPARE,
    Reader,
    find_judged,
    find_rows,
    new_reader,
    prune,
    read,
)
from qarmine.miners.gep.niches import (
    MEMBER,
    NICHE,
    GenePool,
    Niche,
    absorb,
    are_similar,
    breed,
    drop_similar,
    resize,
    survive,
)
from qarmine.miners.gep.or_multiply import (
    OrMultiplyParameters,
    Scorer,
    diversity,
    end_generation,
    find_items,
    new_scorer,
    record_curves,
    score,
)
from qarmine.miners.gep.rules import as_rules
from qarmine.rules.ruleset import RuleSet


class Parameters(OrMultiplyParameters):
    niches: Count = Field(
        default=5, ge=2, le=100, description="How many niches breed side by side."
    )
    min_niche_size: Count = Field(default=10, ge=2, description="The fewest members of a niche.")
    max_niche_size: Count = Field(default=40, ge=2, description="The most members of a niche.")
    head_length: Count = Field(
        default=7,
        ge=1,
        le=30,
        description="The symbols of a genome that may be AND, OR or NOT (h). An antecedent has at "
        "most h + 1 conditions.",
    )
    mutation_probability: Fraction = Field(
        default=0.125, description="The chance that each symbol of a child is drawn anew."
    )
    crossover_probability: Fraction = Field(
        default=0.7, description="The chance that two children swap some symbols."
    )
    transposition_probability: Fraction = Field(
        default=0.1,
        description="The chance that a child copies a few symbols into its head, and again to "
        "its root.",
    )
    graft_probability: Fraction = Field(
        default=0.8, description="The share of children made by one graft, without those operators."
    )
    elite_fraction: Fraction = Field(
        default=0.05, description="The share of children that displace the worst parents."
    )
    kernel_size: Count = Field(
        default=2, ge=1, description="The members of each niche in the Cartesian product."
    )
    similarity_threshold: Fraction = Field(
        default=0.9, gt=0, description="The Jaccard index from which two members are similar."
    )
    patience: Count = Field(
        default=20, ge=1, description="Generations without progress before a niche moves on."
    )

    @model_validator(mode="after")
    def _sizes_agree(self) -> Self:
        if not self.min_niche_size <= self.population_size / self.niches <= self.max_niche_size:
            raise ValueError(
                f"population_size / niches is {self.population_size / self.niches:g}, and must lie "
                f"between min_niche_size ({self.min_niche_size}) and max_niche_size "
                f"({self.max_niche_size})"
            )
        if self.kernel_size > self.min_niche_size:
            raise ValueError(f"kernel_size must be at most min_niche_size, {self.min_niche_size}")
        return self


@by_reference
class Niching(NamedTuple):
    """The niches, and the consequents that they take in turn."""

    niches: np.ndarray  # NICHE, (niches,)
    columns: np.ndarray  # int64, (items,): the column of each item
    consequents: np.ndarray  # int64: items
    n_assigned: np.ndarray  # int64, (1,): how often a niche has been given a consequent
    tally: np.ndarray  # int64, (symbols,): room for `diversity` to count in
    all_members: np.ndarray  # uint32, (population_size,): room to list the members for it


def search(task: Task, params: Parameters) -> Generations:
    items, consequents = find_items(task, params)
    if len(consequents) == 0:
        return
    pool = _new_pool(task, params, items)
    niching = _new_niching(params, items, consequents)
    archive = new_archive(len(items.counts), pool.genomes.shape[1])
    longest_generation = params.population_size * (2 + 2 * params.niches)  # in evaluations

    def rules() -> RuleSet:
        genomes, their_consequents = contents(archive)
        prune(pool.reader, genomes)
        if len(pool.reader.judged):
            genomes, their_consequents = _still_unbeaten(pool, genomes, their_consequents)
        return as_rules(task.dataset, items, pool.reader, genomes, their_consequents)

    while True:
        archive = with_room(archive, task.budget.step + longest_generation)
        _evolve(pool, niching, archive)
        record_curves(task, pool.scorer)
        yield rules


def _still_unbeaten(
    pool: GenePool, genomes: np.ndarray, consequents: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Score pruned rules again, and keep those that still qualify. This spends no budget.

    A rule that has lost its only test of a column with blanks is now judged on more rows.
    """
    scorer = pool.scorer._replace(meter=pool.scorer.meter.copy(), totals=pool.scorer.totals.copy())
    archive = with_room(new_archive(pool.reader.n_items, genomes.shape[1]), len(genomes))
    _offer_all(scorer, pool.reader, archive, genomes, consequents)
    return contents(archive)


@kernel
def _offer_all(
    scorer: Scorer,
    reader: Reader,
    archive: ItemArchive,
    genomes: np.ndarray,
    consequents: np.ndarray,
) -> None:
    for i, genome in enumerate(genomes):
        length = read(reader, genome)
        rows = reader.bitmaps[find_rows(reader, length, SPARE)]
        score(scorer, archive, genome, length, rows, reader.judged, consequents[i])


def _new_niching(params: Parameters, items: Items, consequents: np.ndarray) -> Niching:
    niches = np.zeros(params.niches, NICHE)
    niches["number"] = np.arange(params.niches)
    return Niching(
        niches=niches,
        columns=items.conditions.column,
        consequents=consequents,
        n_assigned=np.zeros(1, np.int64),
        tally=np.zeros(FIRST_ITEM + len(items.counts), np.int64),
        all_members=np.zeros(params.population_size, np.uint32),
    )


def _new_pool(task: Task, params: Parameters, items: Items) -> GenePool:
    slots_per_niche = 2 * min(params.max_niche_size, params.population_size)
    n_slots, n_genes = params.niches * slots_per_niche, 2 * params.head_length + 1
    return GenePool(
        rng=task.rng,
        scorer=new_scorer(task, params, items),
        reader=new_reader(items, task.dataset, n_genes, n_slots),
        genomes=np.zeros((n_slots, n_genes), np.int32),
        members=np.zeros(n_slots, MEMBER),
        orders=np.arange(n_slots, dtype=np.uint32).reshape(params.niches, -1),
        sort_keys=np.zeros(n_slots),
        scratch=np.zeros((3, slots_per_niche + 1)),
    )


@kernel
def _evolve(pool: GenePool, niching: Niching, archive: ItemArchive) -> None:
    """Run generations. The very first has no members to breed from, and only fills the niches."""
    while goes_on(pool.scorer.meter):
        if niching.n_assigned[0]:
            for niche in niching.niches:
                if not may_evaluate(pool.scorer.meter):
                    return
                breed(pool, archive, niche)
                survive(pool, niche)
                drop_similar(pool, niche, pool.scorer.settings.similarity_threshold)
            if not may_evaluate(pool.scorer.meter):
                return
            _cartesian_product(pool, niching, archive)
            _fuse(pool, niching, archive)

        for niche in niching.niches:
            if niche.size == 0 or _is_finished(pool, niche):
                _assign_next_consequent(pool, niching, niche)
        _share_places(pool, niching)
        for niche in niching.niches:
            if not may_evaluate(pool.scorer.meter):
                return
            resize(pool, archive, niche, niche.n_places)
        end_generation(pool.scorer, _diversity(pool, niching))


@routine
def _cartesian_product(pool: GenePool, niching: Niching, archive: ItemArchive) -> None:
    """Try the best antecedents of each niche with the consequents of the others."""
    n_best = pool.scorer.settings.kernel_size
    for niche in niching.niches:
        for slot in pool.orders[niche.number, : min(niche.size, n_best)]:
            member, genome = pool.members[slot], pool.genomes[slot]
            length, judged = member.length, pool.reader.judged
            if len(judged):
                find_judged(pool.reader, read(pool.reader, genome))
            for other in niching.niches:
                is_another = other.consequent != niche.consequent
                if is_another and not _tests_column(genome[:length], other):
                    rows = pool.reader.bitmaps[member.rows]
                    score(pool.scorer, archive, genome, length, rows, judged, other.consequent)


@inline
def _tests_column(symbols: np.ndarray, niche: Niche) -> bool:
    """Say whether an expression tests the column of a niche's consequent."""
    found = False
    for i in range(len(symbols)):
        found |= 0 <= symbols[i] - FIRST_ITEM - niche.first_barred < niche.n_barred
    return found


@routine
def _fuse(pool: GenePool, niching: Niching, archive: ItemArchive) -> None:
    """Merge the niches whose best members are isomorphic into the first of them."""
    orders = pool.orders
    for i, niche in enumerate(niching.niches):
        for other in niching.niches[i + 1 :]:
            are_rivals = niche.size and other.size and niche.consequent == other.consequent
            best, others_best = orders[niche.number, 0], orders[other.number, 0]
            if are_rivals and are_similar(pool, best, others_best, 1.0):
                absorb(pool, archive, niche, other, pool.scorer.settings.max_niche_size)


@inline
def _is_finished(pool: GenePool, niche: Niche) -> bool:
    """Note a niche's progress, and say whether it has stalled or selects its consequent exactly."""
    best = pool.members[pool.orders[niche.number, 0]]
    niche.n_stale = 0 if best.weight > niche.best_weight else niche.n_stale + 1
    niche.best_weight = max(niche.best_weight, best.weight)
    return best.is_exact == 1 or niche.n_stale >= pool.scorer.settings.patience


@routine
def _assign_next_consequent(pool: GenePool, niching: Niching, niche: Niche) -> None:
    """Empty a niche and give it the next consequent. They are taken in turn, in shuffled order."""
    consequents, columns = niching.consequents, niching.columns
    turn = niching.n_assigned[0] % len(consequents)
    draw_to_front(pool.rng, consequents[turn:], len(consequents) - turn, 1)
    niching.n_assigned[0] += 1
    first = last = niche.consequent = consequents[turn]
    while first > 0 and columns[first - 1] == columns[first]:
        first -= 1
    while last + 1 < len(columns) and columns[last + 1] == columns[last]:
        last += 1
    niche.first_barred, niche.n_barred = first, last + 1 - first
    niche.size = niche.n_stale = 0
    niche.best_weight = 0


@routine
def _share_places(pool: GenePool, niching: Niching) -> None:
    """Give each niche its minimum, and the other places in proportion to mean fitness + 1."""
    fewest, most = pool.scorer.settings.min_niche_size, pool.scorer.settings.max_niche_size
    for niche in niching.niches:
        total = 0.0
        for slot in pool.orders[niche.number, : niche.size]:
            total += pool.members[slot].fitness
        niche.n_places = fewest
        niche.claim = total / max(niche.size, 1) + 1
    for _ in range(len(niching.all_members) - len(niching.niches) * fewest):
        chosen, strongest = 0, 0.0
        for niche in niching.niches:
            claim = niche.claim / (niche.n_places + 1) * (niche.n_places < most)
            if claim > strongest:
                chosen, strongest = niche.number, claim
        niching.niches[chosen].n_places += 1


@routine
def _diversity(pool: GenePool, niching: Niching) -> float:
    n_listed = 0
    for niche in niching.niches:
        for slot in pool.orders[niche.number, : niche.size]:
            niching.all_members[n_listed] = slot
            n_listed += 1
    return diversity(pool.genomes, niching.all_members, niching.tally)


ALGORITHM = Algorithm(
    "ngep",
    search,
    Parameters,
    summary="gene expression programming in niches, for antecedents with AND, OR and NOT",
    citation="Huang Gang, Yang Jie, Li Dehua and Pan Ying, “Research on GEP-based algorithm and "
    "niche technology in association rule mining” (in Chinese), 2009, article "
    "1001-3695(2009)01-0056-03.",
    reconstruction=True,
    aims_at_target=True,
    check_size=None,
)
