"""NiaARM.

Fister et al. (2018, 2020) encode a rule as a vector of numbers from 0 to 1, which differential
evolution (rand/1/bin) then improves. Recent papers often take it as their baseline.

A vector has two bounds and a threshold for each numeric column, a label and a threshold for each
nominal one, a sort key for each column, and a cut. A column is in the rule if its first number
exceeds its threshold. The sort keys order the columns, and those before the cut form the
antecedent. The fitness is a weighted mean of measures, or −1 for a vector that leaves a side empty.
Every rule that was tried and covers a row is reported, the fittest first.

With the default weights the fittest rules have intervals that take in every row, and say nothing.
Give `amplitude_weight` or `interestingness_weight` for narrower ones. A random vector uses about
half the columns, so on a wide table the search may never meet a rule that covers a row.

Kept from the `niaarm` library, so that a vector has the same fitness in both:

- A number that leaves [0, 1] is put on the nearer end, and a cut of exactly 1 leaves two columns
  after it.
- Here `coverage` is the antecedent's support, and a label counts as an interval of no width.

Departures from the library:

- Bounds are reported as the outermost values inside them, and rules whose conditions select the
  same rows count once, as for every miner here. So there are fewer rules.
- At most `max_rules` are kept, which bounds the memory of a long run.
- A rule is judged on the rows in which its columns are filled, as for every miner here.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import goes_on, has_budget
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, MaxEvaluations, Weight
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import choose, copy_record, signed
from qarmine.compiling.references import by_reference
from qarmine.core.chromosome import Chromosome, count_consequent, cover_rule, list_by_role, rows_key
from qarmine.core.compile import inline, kernel, routine
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, UNUSED, Gene, new_genes, set_bounds
from qarmine.core.lists import copy_to
from qarmine.core.measures import confidence
from qarmine.core.portable import log
from qarmine.core.rng import below, draw_to_front, random
from qarmine.evolution.columns import ColumnRecord, columns_with_values, extremes, round_if_whole
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.workspace import Workspace, as_settings, count_rule, new_workspace
from qarmine.rules.ruleset import RuleSet

_NO_RULE = -1.0  # the fitness of a vector that leaves a side empty
_LONG = 32  # conditions; a longer rule seldom covers a row, which is quicker to see than its key
_FIRST_ROOM = 4096  # places in a new archive


class Parameters(BaseParameters):
    max_evaluations: MaxEvaluations = 50_000
    population_size: Count = Field(
        default=50, ge=4, le=10_000, description="Vectors in the population (Np)."
    )
    differential_weight: float = Field(
        default=0.5, gt=0, le=2, description="Scales the difference of two vectors (F)."
    )
    crossover_probability: Fraction = Field(
        default=0.9, description="The chance that a number comes from the mutant (CR)."
    )
    support_weight: Weight = Field(default=1.0, description="The weight of support.")
    confidence_weight: Weight = Field(default=1.0, description="The weight of confidence.")
    coverage_weight: Weight = Field(
        default=0.0, description="The weight of the antecedent's support."
    )
    rhs_support_weight: Weight = Field(
        default=0.0, description="The weight of the consequent's support."
    )
    interestingness_weight: Weight = Field(
        default=0.0,
        description="The weight of confidence × the converse rule's confidence × "
        "(1 − support / rows).",
    )
    comprehensibility_weight: Weight = Field(
        default=0.0, description="The weight of a long consequent."
    )
    amplitude_weight: Weight = Field(default=0.0, description="The weight of narrow intervals.")
    inclusion_weight: Weight = Field(
        default=0.0, description="The weight of the share of columns used."
    )
    max_rules: Count = Field(default=100_000, ge=1, le=10**7, description="The most rules kept.")

    @property
    def total_weight(self) -> float:
        """The sum of the measures' weights."""
        weights = self.model_dump(exclude={"differential_weight"})
        return math.fsum(value for name, value in weights.items() if name.endswith("_weight"))

    @model_validator(mode="after")
    def _has_a_measure(self) -> Self:
        if not self.total_weight:
            raise ValueError("the weight of at least one measure must be above 0")
        return self


@by_reference
class Vectors(NamedTuple):
    """The population. A vector has each column's own numbers, then the sort keys, then the cut."""

    members: np.ndarray  # float64, (members, dimension)
    trials: np.ndarray  # float64, (members, dimension): the challenger of each member
    fitness: np.ndarray  # float64, (members,); NaN before the first generation
    starts: np.ndarray  # int64, (columns + 1,): where each column's numbers and the sort keys begin
    genes: np.ndarray  # GENE, (columns,): the rule decoded last
    used: np.ndarray  # uint32, (columns,): as in a Chromosome


@by_reference
class Archive(NamedTuple):
    """The rules seen, in the first `size[0]` places. Some repeat."""

    genes: np.ndarray  # GENE, (places, columns)
    keys: np.ndarray  # uint64, (places,)
    fitness: np.ndarray  # float64, (places,)
    size: np.ndarray  # int64, (1,)


def search(task: Task, params: Parameters) -> Generations:
    work, vectors, archive = _prepare(task, params)

    def rules() -> RuleSet:
        return as_rules(task, archive.genes.take(_fittest(archive, params.max_rules), axis=0))

    while True:
        if archive.size[0] + params.population_size > len(archive.keys):
            archive = _with_room(archive, params)
        _evolve(work, vectors, archive)
        yield rules


def _prepare(task: Task, params: Parameters) -> tuple[Workspace, Vectors, Archive]:
    work = new_workspace(task, as_settings(params, total_weight=params.total_weight))
    columns, size = columns_with_values(task.index), params.population_size
    n_numbers = np.where(task.index.columns["nominal"][columns], 2, 3)
    starts = np.append(0, np.cumsum(n_numbers))
    dimension = starts[-1] + len(columns) + 1
    vectors = Vectors(
        members=np.zeros((size, dimension)),
        trials=np.zeros((size, dimension)),
        fitness=np.full(size, np.nan),
        starts=starts,
        genes=new_genes(1, columns)[0],
        used=np.zeros(len(columns), np.uint32),
    )
    return work, vectors, _new_archive(0, len(columns))


def _new_archive(n_places: int, n_columns: int) -> Archive:
    return Archive(
        genes=np.empty((n_places, n_columns), GENE),
        keys=np.empty(n_places, np.uint64),
        fitness=np.empty(n_places),
        size=np.zeros(1, np.int64),
    )


def _fittest(archive: Archive, n_rules: int) -> np.ndarray:
    """List the places of the best different rules, from the fittest."""
    ranking = np.argsort(-archive.fitness[: archive.size[0]], kind="stable")
    _, first_of_each = np.unique(archive.keys[ranking], return_index=True)
    return ranking[np.sort(first_of_each)[:n_rules]]


def _with_room(archive: Archive, params: Parameters) -> Archive:
    """Copy the best different rules to a new archive, with room for at least a generation more."""
    kept = _fittest(archive, params.max_rules)
    n_places = max(2 * len(kept), _FIRST_ROOM) + params.population_size
    new = _new_archive(n_places, archive.genes.shape[1])
    # With any other mode, NumPy would copy the genes through a buffer.
    archive.genes.take(kept, axis=0, out=new.genes[: len(kept)], mode="clip")
    new.keys[: len(kept)] = archive.keys[kept]
    new.fitness[: len(kept)] = archive.fitness[kept]
    new.size[0] = len(kept)
    return new


@kernel
def _evolve(work: Workspace, vectors: Vectors, archive: Archive) -> None:
    """Run generations while the archive has room. The first only draws the members."""
    members, trials, fitness = vectors.members, vectors.trials, vectors.fitness
    others = np.empty(len(members) - 1, np.int64)
    while archive.size[0] + len(members) <= len(archive.keys) and goes_on(work.meter):
        for member in range(len(members)):
            _make_trial(work, vectors, member, others)
        for member in range(len(members)):
            if not has_budget(work.meter):
                break
            tried = _evaluate(work, vectors, trials[member], archive)
            if not tried <= fitness[member]:  # also true while the member's fitness is NaN
                fitness[member] = tried
                copy_to(members[member], trials[member])


@inline
def _make_trial(work: Workspace, vectors: Vectors, member: int, others: np.ndarray) -> None:
    """Mix a member with a mutant of three others. In the first generation, draw a random vector."""
    rng, members, trial = work.rng, vectors.members, vectors.trials[member]
    if np.isnan(vectors.fitness[member]):
        for place in range(len(trial)):
            trial[place] = random(rng)
        return
    for place in range(len(others)):
        others[place] = place + (place >= member)
    draw_to_front(rng, others, len(others), 3)
    base, plus, minus = members[others[0]], members[others[1]], members[others[2]]
    certain = below(rng, len(trial))  # one number always comes from the mutant
    own = members[member]
    weight, chance = work.settings.differential_weight, work.settings.crossover_probability
    for place in range(len(trial)):
        mutant = min(max(base[place] + weight * (plus[place] - minus[place]), 0.0), 1.0)
        trial[place] = choose((random(rng) < chance) | (place == certain), mutant, own[place])


@routine
def _evaluate(work: Workspace, vectors: Vectors, vector: np.ndarray, archive: Archive) -> float:
    """Give a vector's fitness, and archive its rule if that covers a row."""
    work.meter[0].spent += 1
    width = _decode(work, vectors, vector)
    length, n_consequents = list_by_role(vectors.genes, vectors.used)
    if n_consequents == 0 or n_consequents == length:
        return _NO_RULE
    rule = Chromosome(vectors.genes, vectors.used[:length], n_consequents)
    if length > _LONG and not work.settings.rhs_support_weight:
        x, xy = cover_rule(work.index, work.cover, rule, 0.0)
        if not xy:
            return _fitness(work, rule, x, 0, 0, width)
    counts = count_rule(work, rule, rows_key(work.index, rule))
    if counts.is_new and (work.settings.rhs_support_weight or work.settings.interestingness_weight):
        counts.y = count_consequent(work.index, work.cover, rule)[1]
    fitness = _fitness(work, rule, signed(counts.x), signed(counts.y), signed(counts.xy), width)
    # A rule on the same rows as before can be fitter only through its amplitude.
    if counts.xy and (counts.is_new or work.settings.amplitude_weight):
        place = archive.size[0]
        archive.size[0] += 1
        archive.keys[place], archive.fitness[place] = counts.key, fitness
        for position in range(len(rule.genes)):
            copy_record(archive.genes[place, position], rule.genes[position])
    return fitness


@inline
def _decode(work: Workspace, vectors: Vectors, vector: np.ndarray) -> float:
    """Write a vector's rule to `vectors.genes`, and sum its intervals' shares of their ranges."""
    n_columns, starts = len(vectors.genes), vectors.starts
    sort_keys = vector[starts[n_columns] : -1]
    cut = int(vector[-1] * n_columns)
    cut = n_columns - 2 if cut == n_columns else max(cut, 1)
    last_key, n_ties = _last_before_cut(sort_keys, cut)
    width = 0.0
    for position, gene in enumerate(vectors.genes):
        numbers = vector[starts[position] : starts[position + 1]]
        first, second, threshold = numbers[0], numbers[-2], numbers[-1]  # a label is both bounds
        gene.role, key = UNUSED, sort_keys[position]
        n_ties -= key == last_key
        if first > threshold:
            is_before = (key < last_key) | ((key == last_key) & (n_ties >= 0))
            gene.role = ANTECEDENT if is_before else CONSEQUENT
            width += _set_interval(work, gene, first, second)
    return width


@inline
def _last_before_cut(sort_keys: np.ndarray, cut: int) -> tuple[float, int]:
    """Give the greatest key before the cut, and how many columns with that key come before it.

    Each key that is tried narrows the range of the answer, so few need to be.
    """
    low, high, n_ties = -1.0, 2.0, 0
    for key in sort_keys:
        if (low < key) & (key < high):
            n_less = 0
            for other in range(len(sort_keys)):
                n_less += sort_keys[other] < key
            if n_less < cut:
                low, n_ties = key, cut - n_less
            else:
                high = key
    return low, n_ties


@inline
def _set_interval(work: Workspace, gene: Gene, one: float, other: float) -> float:
    """Scale two numbers from [0, 1] to a gene's bounds, and give its share of the range."""
    column: ColumnRecord = work.index.columns[gene.column]
    least, most = (column.low, column.high) if column.nominal else extremes(work.index, gene.column)
    low = round_if_whole(column, _between(least, most, min(one, other)))
    high = round_if_whole(column, _between(least, most, max(one, other)))
    set_bounds(gene, low, high)
    if column.nominal:
        return 0.0
    # The ends are halved, because a whole range can overflow.
    return (high / 2 - low / 2) / (most / 2 - least / 2) if most > least else 1.0


@inline
def _between(least: float, most: float, share: float) -> float:
    return min(max(least * (1 - share) + most * share, least), most)


@inline
def _fitness(work: Workspace, rule: Chromosome, x: int, y: int, xy: int, width: float) -> float:
    weights, length = work.settings, len(rule.used)
    support, conf = xy / work.n_rows, confidence(x, xy)
    interest = conf * confidence(y, xy) * (1 - support / work.n_rows)
    total = (
        weights.support_weight * support
        + weights.confidence_weight * conf
        + weights.coverage_weight * x / work.n_rows
        + weights.rhs_support_weight * y / work.n_rows
        + weights.interestingness_weight * interest
        + weights.amplitude_weight * (1 - width / length)
        + weights.inclusion_weight * length / len(work.index.columns)
    )
    if weights.comprehensibility_weight:
        total += (
            weights.comprehensibility_weight * log(1.0 + rule.n_consequents) / log(1.0 + length)
        )
    return total / weights.total_weight


ALGORITHM = Algorithm(
    "niaarm",
    search,
    Parameters,
    summary="differential evolution over NiaARM's vectors, with a weighted sum of measures",
    citation="I. Fister Jr., A. Iglesias, A. Gálvez, J. Del Ser, E. Osaba and I. Fister, "
    "IDEAL 2018, 79–88; I. Fister Jr., V. Podgorelec and I. Fister, ICO 2020.",
    ranks_rules=True,
)
