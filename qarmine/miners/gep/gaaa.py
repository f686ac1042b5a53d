"""GAAA.

Shen and Qin (2006) let a genetic algorithm hand over to an ant colony. A rule has a gene for each
column, holding one of its items or nothing, and one for the consequent. The best rules of the
genetic stage lay the first pheromone trails. From then on ants build rules gene by gene, and only
the best ant of each iteration adds to the trails.

Their paper could not be obtained, so this is a baseline in its spirit. [NGEP](ngep.md)'s paper says
that GAAA joins the two methods, and was given NGEP's fitness for their comparison. The order
of the stages, the 30 generations and the lone depositing ant come from a summary of the hybrid of
the same name for the travelling salesman problem. The encoding, the operators, the pheromone
formulas and every other default are ours. Items, archive and curves are NGEP's, so that the two can
be compared; only population diversity has another scale, as genomes differ in length.

GAAA's antecedents are conjunctions, and every rule planted in the `asd` data has an OR. It can find
only their parts there, so losing to NGEP reflects our encoding and does not confirm the published
comparison.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.references import by_reference
from qarmine.core.bitmap import Bitmap, add_all_rows, intersect, new_bitmap
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.lists import copy_to
from qarmine.core.portable import share_of
from qarmine.core.rng import Rng, below, random
from qarmine.evolution.items import Items
from qarmine.miners.gep.archive import ItemArchive, contents, new_archive, with_room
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
from qarmine.miners.gep.wheel import next_hit, spin
from qarmine.rules.ruleset import RuleSet, starts_of

_UNUSED = -1
_PATIENCE = 20  # iterations without a new rule, after which every trail is reset


class Parameters(OrMultiplyParameters):
    genetic_generations: Count = Field(
        default=30,
        ge=0,
        description="Generations before the ants take over, unless half the budget is spent first.",
    )
    crossover_probability: Fraction = Field(
        default=0.8, description="The chance that two parents are crossed."
    )
    mutation_probability: Fraction = Field(
        default=0.05, description="The chance that each gene of a child is drawn anew."
    )
    seed_fraction: Fraction = Field(
        default=0.1, gt=0, description="The share of the population that lays the first trails."
    )
    evaporation: Fraction = Field(
        default=0.2, gt=0, lt=1, description="The share of a trail that an iteration removes (ρ)."
    )
    min_pheromone: Fraction = Field(
        default=0.02, gt=0, lt=1, description="The floor of a trail; its ceiling is 1."
    )


@by_reference
class Choices(NamedTuple):
    """What each gene may hold. A genome lists choices by number, the consequent's last."""

    starts: np.ndarray  # int64, (genes + 1,): gene g has choices starts[g] to starts[g + 1] - 1
    items: np.ndarray  # int64, (choices,): a column's gene has _UNUSED first
    priors: np.ndarray  # float64, (choices,): the chance of each in a random rule
    genes: np.ndarray  # int64, (items,): the gene of each item's column


@by_reference
class Colony(NamedTuple):
    """The population: the members of the genetic stage, and then the ants."""

    rng: Rng
    scorer: Scorer
    choices: Choices
    genomes: np.ndarray  # int32, (members, genes)
    fitness: np.ndarray  # float64, (members,)
    wheel: np.ndarray  # float64, (choices + 1,): running totals of trail × prior
    rows: Bitmap  # room for an antecedent's rows
    judged: Bitmap  # room for the rows that it is judged on; no words if those are always all
    tally: np.ndarray  # int64, (choices,): room for `diversity`
    all_members: np.ndarray  # int64, (members,): 0, 1, 2, ...


def search(task: Task, params: Parameters) -> Generations:
    items, consequents = find_items(task, params)
    if len(consequents) == 0:
        return
    size = params.population_size
    colony = _new_colony(task, params, items, consequents)
    archive = new_archive(len(items.counts), colony.genomes.shape[1])

    def rules() -> RuleSet:
        return _as_rules(task, items, colony.choices, archive)

    for generation in range(1 + params.genetic_generations):
        archive = with_room(archive, size)
        if generation == 0:
            _populate(colony, archive)
        else:
            _breed(colony, archive)
        record_curves(task, colony.scorer)
        yield rules
        if task.budget.has_used(0.5):
            break

    trails = _first_trails(colony, params.seed_fraction)
    n_stale = 0
    while True:
        archive = with_room(archive, task.budget.step + size)
        n_stale = _run_ants(colony, archive, trails, n_stale)
        record_curves(task, colony.scorer)
        yield rules


def _new_choices(items: Items, consequents: np.ndarray) -> Choices:
    """List each column's choices, then the consequent's. A random rule uses about two columns."""
    _, firsts, genes, n_items = np.unique(
        items.conditions.column, return_index=True, return_inverse=True, return_counts=True
    )
    chance_of_use = min(0.5, 2 / len(firsts))
    columns_items = np.insert(np.arange(len(genes)), firsts, _UNUSED)
    columns_priors = np.insert(chance_of_use / n_items[genes], firsts, 1 - chance_of_use)
    return Choices(
        starts=starts_of([*(n_items + 1), len(consequents)]),
        items=np.append(columns_items, consequents),
        priors=np.append(columns_priors, np.ones(len(consequents))),
        genes=genes,
    )


def _new_colony(task: Task, params: Parameters, items: Items, consequents: np.ndarray) -> Colony:
    choices = _new_choices(items, consequents)
    n_genes = len(choices.starts) - 1
    scorer = new_scorer(task, params, items)
    return Colony(
        rng=task.rng,
        scorer=scorer,
        choices=choices,
        genomes=np.zeros((params.population_size, n_genes), np.int32),
        fitness=np.zeros(params.population_size),
        wheel=np.zeros(len(choices.items) + 1),
        rows=new_bitmap(task.dataset.n_rows),
        judged=np.zeros(scorer.known.shape[1], np.uint64),
        tally=np.zeros(len(choices.items), np.int64),
        all_members=np.arange(params.population_size),
    )


def _first_trails(colony: Colony, seed_fraction: float) -> np.ndarray:
    """Give each choice ½, and up to ½ more for the share of the best rules that make it."""
    n_best = max(1, share_of(len(colony.fitness), seed_fraction))
    best = colony.genomes[np.argsort(-colony.fitness, kind="stable")[:n_best]]
    return 0.5 + 0.5 * np.bincount(best.ravel(), minlength=len(colony.tally)) / n_best


def _as_rules(task: Task, items: Items, choices: Choices, archive: ItemArchive) -> RuleSet:
    genomes, consequents = contents(archive)
    chosen = choices.items[genomes]
    chosen[np.arange(len(chosen)), choices.genes[consequents]] = _UNUSED  # as in `_evaluate`
    is_used = chosen != _UNUSED
    sizes = np.stack([is_used.sum(axis=1) - 1, np.ones(len(chosen), int)], axis=1)
    return RuleSet(
        task.dataset.attributes,
        items.conditions,
        chosen[is_used].astype(np.int32),
        starts_of(sizes.ravel()),
    )


@kernel
def _populate(colony: Colony, archive: ItemArchive) -> None:
    _send_ants(colony, archive, np.ones(len(colony.tally)))  # even trails give random rules
    _end_generation(colony)


@kernel
def _breed(colony: Colony, archive: ItemArchive) -> None:
    """Keep the best rule and replace the others with children."""
    rng, genomes, fitness = colony.rng, colony.genomes, colony.fitness
    settings = colony.scorer.settings
    size, n_genes = genomes.shape
    parents = genomes.copy()
    wheel = np.zeros(size + 1)
    for member in range(size):
        wheel[member + 1] = wheel[member] + fitness[member] + 1
    best = fitness.argmax()
    copy_to(genomes[0], parents[best])
    fitness[0] = fitness[best]

    for first in range(1, size, 2):
        mother, father = spin(rng, wheel, 0, size), spin(rng, wheel, 0, size)
        is_crossed = random(rng) < settings.crossover_probability
        cut = 1 + below(rng, n_genes - 1) if is_crossed else n_genes
        for child in range(first, min(first + 2, size)):
            for gene in range(n_genes):
                genomes[child, gene] = parents[mother if gene < cut else father, gene]
            gene = next_hit(rng, settings.mutation_probability, 0, n_genes)
            while gene < n_genes:
                genomes[child, gene] = _choose(colony, gene)
                gene = next_hit(rng, settings.mutation_probability, gene + 1, n_genes)
            _evaluate(colony, archive, child)
            mother, father = father, mother
    _end_generation(colony)


@kernel
def _run_ants(colony: Colony, archive: ItemArchive, trails: np.ndarray, n_stale: int) -> int:
    """Run iterations of the ant stage. `n_stale` counts those since the archive last changed."""
    while goes_on(colony.scorer.meter):
        n_entries = archive.n_entries[0]
        _send_ants(colony, archive, trails)
        _deposit(colony, trails)
        n_stale = n_stale + 1 if archive.n_entries[0] == n_entries else 0
        if n_stale == _PATIENCE:
            trails[:] = 1
            n_stale = 0
        _end_generation(colony)
    return n_stale


@routine
def _send_ants(colony: Colony, archive: ItemArchive, trails: np.ndarray) -> None:
    """Build every rule anew, choosing in proportion to trail × prior."""
    wheel = colony.wheel
    size, n_genes = colony.genomes.shape
    for choice in range(len(trails)):
        wheel[choice + 1] = wheel[choice] + trails[choice] * colony.choices.priors[choice]
    for ant in range(size):
        for gene in range(n_genes):
            colony.genomes[ant, gene] = _choose(colony, gene)
        _evaluate(colony, archive, ant)


@inline
def _deposit(colony: Colony, trails: np.ndarray) -> None:
    """Let every trail evaporate, then strengthen those of the best ant, if it has any fitness."""
    best, settings = colony.fitness.argmax(), colony.scorer.settings
    for choice in range(len(trails)):
        trails[choice] *= 1 - settings.evaporation
    for choice in colony.genomes[best]:
        trails[choice] += settings.evaporation * (colony.fitness[best] > 0)
    for choice in range(len(trails)):
        trails[choice] = min(max(trails[choice], settings.min_pheromone), 1.0)


@routine
def _end_generation(colony: Colony) -> None:
    end_generation(colony.scorer, diversity(colony.genomes, colony.all_members, colony.tally))


@inline
def _choose(colony: Colony, gene: int) -> int:
    """Draw one of a gene's choices by the current wheel."""
    starts = colony.choices.starts
    return spin(colony.rng, colony.wheel, starts[gene], starts[gene + 1])


@routine
def _evaluate(colony: Colony, archive: ItemArchive, member: int) -> None:
    """Score a rule, ignoring the gene of its consequent's column. An empty one gains an item."""
    choices, genome, bitmaps = colony.choices, colony.genomes[member], colony.scorer.bitmaps
    n_columns = len(genome) - 1
    consequent = choices.items[genome[n_columns]]
    ignored = choices.genes[consequent]
    rows, length = colony.rows, 0
    for gene in range(n_columns):
        item = choices.items[np.uint64(genome[gene])]
        if (item != _UNUSED) & (gene != ignored):
            if length:
                intersect(colony.rows, rows, bitmaps[item])
            rows = colony.rows if length else bitmaps[item]  # a first item needs no copy
            length += 1
    if length == 0:
        gene = below(colony.rng, n_columns - 1)
        gene += gene >= ignored
        first = choices.starts[gene] + 1  # past _UNUSED
        genome[gene] = first + below(colony.rng, choices.starts[gene + 1] - first)
        rows, length = bitmaps[choices.items[genome[gene]]], 1
    scorer, judged = colony.scorer, colony.judged
    if len(judged):
        _find_judged(colony, genome, ignored)
    colony.fitness[member] = score(scorer, archive, genome, length, rows, judged, consequent)[0]


@routine
def _find_judged(colony: Colony, genome: np.ndarray, ignored: int) -> None:
    """Put in `colony.judged` the rows in which every column of an antecedent is known."""
    add_all_rows(colony.judged, colony.scorer.n_rows)
    for gene in range(len(genome) - 1):
        item = colony.choices.items[genome[gene]]
        if item != _UNUSED and gene != ignored:
            intersect(colony.judged, colony.judged, colony.scorer.known[item])


ALGORITHM = Algorithm(
    "gaaa",
    search,
    Parameters,
    summary="a genetic algorithm followed by an ant colony, for conjunctions of items",
    citation="Shen Guoqiang and Qin Zheng, Journal of Chinese Computer Systems 27(2) (2006) "
    "291–294.",
    reconstruction=True,
    aims_at_target=True,
    check_size=None,
)
