"""GAR.

A genetic algorithm that finds one frequent itemset of intervals in each round. The fitness rewards
support and length, and punishes wide intervals and the rows of earlier itemsets. Each interval of
an itemset is then tried as the consequent of the others, and the rules that reach the minimum
support and confidence are reported.

Kept from KEEL:

- `max_evaluations` is spent on every itemset, so a default run makes five million evaluations, a
  hundred times as many as the other methods.
- One half of the penalty on width adds widths in their own units, so columns of large numbers
  dominate it.
- A new interval on whole numbers spans at least two values.

Departures from KEEL:

- There is no crossover probability, which has no effect in KEEL.
- The columns of a new itemset are drawn without bias, and support breaks no ties in fitness.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.columns import max_width
from qarmine.algorithms.operators.decoding import as_rules
from qarmine.algorithms.operators.draws import draw_interval, mutate_bounds
from qarmine.algorithms.operators.genomes.covering import (
    CROSSINGS_PER_PLACE,
    UNFIT,
    CoveringParameters,
    Itemsets,
    admit,
    append_genes,
    are_twins,
    as_genomes,
    count_itemset,
    cover_without,
    draw_mutants,
    draw_parents,
    fitter_child,
    mark_rows,
    new_itemsets,
    select,
)
from qarmine.algorithms.operators.workspace import (
    MAX_GENERATIONS,
    MAX_REJECTIONS,
    Settings,
    Workspace,
    as_settings,
    new_workspace,
    pauses,
    stride,
)
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.intrinsics import copy_record, signed
from qarmine.core.measures import confidence
from qarmine.core.rng import Rng, below, coin
from qarmine.rules.ruleset import RuleSet


class Parameters(CoveringParameters):
    max_evaluations: Count = Field(
        default=50_000, ge=1, description="How many candidates to evaluate for each itemset."
    )
    itemsets: Count = Field(default=100, ge=1, description="Rounds, each of which finds one.")
    covered_weight: Fraction = Field(
        default=0.4, description="The penalty on rows that an earlier itemset covers."
    )
    amplitude_weight: Fraction = Field(default=0.7, description="The penalty on wide intervals.")
    attributes_weight: Fraction = Field(default=0.5, description="The reward for more intervals.")
    min_support: Fraction = Field(default=0.1, description="The least support of a rule.")
    min_confidence: Fraction = Field(default=0.8, description="The least confidence of a rule.")


def search(task: Task, params: Parameters) -> RuleSet:
    work, settings = new_workspace(task), as_settings(params)
    population = new_itemsets(task, params.population_size)
    roster, found = population.roster, [population.genes[:0]]

    def rules() -> RuleSet:
        return as_rules(task, np.concatenate(found))

    for _ in range(params.itemsets):
        budget = task.evaluations + params.max_evaluations
        size = _populate(task, work, population, settings)
        if size == 0:
            task.note("random intervals on this data cover no rows, so the search stopped")
            break
        for pause in pauses(task, budget, n_checkpoints=1):
            size = _evolve(work, population, settings, size, pause)

        best = int(roster.lineup[roster.fitness[roster.lineup[:size]].argmax()])
        n_rows = mark_rows(work, population, best)
        if n_rows and n_rows / task.dataset.n_rows >= params.min_support:
            is_confident = _confidences(work, population, best, n_rows) >= params.min_confidence
            found.append(as_genomes(population, best, np.flatnonzero(is_confident)))
        task.checkpoint(rules)
    return rules()


def _populate(task: Task, work: Workspace, population: Itemsets, settings: Settings) -> int:
    """Draw itemsets until enough of them cover a row, whatever the budget."""
    size, gives_up_at = 0, task.evaluations + MAX_REJECTIONS
    while size < settings["population_size"] and task.evaluations < gives_up_at:
        before, pause = size, min(task.evaluations + stride(task), gives_up_at)
        size = _add_members(work, population, settings, size, pause)
        if size > before:
            gives_up_at = task.evaluations + MAX_REJECTIONS
    return size


@kernel
def _add_members(
    work: Workspace, population: Itemsets, settings: Settings, size: int, pause: int
) -> int:
    columns = np.empty(population.genes.shape[1], np.uint32)
    while size < settings.population_size and work.meter[0] < pause:
        if _draw_itemset(work, population, settings, size, columns):
            population.roster.lineup[size] = size
            _evaluate(work, population, settings, population.roster.lineup[size])
            size += population.roster.fitness[size] > UNFIT
        else:
            work.meter[0] += 1
    return size


@inline
def _draw_itemset(
    work: Workspace, population: Itemsets, settings: Settings, slot: int, unused: np.ndarray
) -> bool:
    """Draw intervals on two or more columns, in column order; give up once no row is left."""
    genes, columns, size = population.genes[slot], population.columns[slot], EVERY_ROW
    for column in range(len(unused)):
        unused[column] = column
    population.lengths[slot] = 2 + below(work.rng, len(unused) - 1)
    for length in range(population.lengths[slot]):
        drawn = length + below(work.rng, len(unused) - length)
        column, unused[drawn] = unused[drawn], unused[length]
        position = length
        while position and columns[position - 1] > column:
            copy_record(genes[position], genes[position - 1])
            columns[position] = columns[position - 1]
            position -= 1
        columns[position], domain = column, work.index.columns[column]
        widest = max_width(domain, settings.amplitude_factor)
        draw_interval(work.rng, domain, genes[position], widest)
        size = narrow(work.index, work.cover, size, column, genes[position])
        if size == 0:
            return False
    return True


@kernel
def _evolve(
    work: Workspace, population: Itemsets, settings: Settings, size: int, pause: int
) -> int:
    rng, roster = work.rng, population.roster
    for _ in range(MAX_GENERATIONS):
        size, n_taken = select(roster, size, settings), signed(0)
        for _ in range(CROSSINGS_PER_PLACE * settings.population_size):
            if size == settings.population_size:
                break
            child = _breed(work, population, settings, size, n_taken)
            size, n_taken = admit(roster, child, size, n_taken)
        for slot in roster.spare[n_taken : draw_mutants(rng, population, settings, size, n_taken)]:
            _mutate(work, population, settings, slot)
        if work.meter[0] >= pause:
            break
    return size


@inline
def _evaluate(work: Workspace, population: Itemsets, settings: Settings, slot: int) -> None:
    """Set the fitness. An itemset is unfit if it is too short, empty, or on a constant number."""
    length, (n_columns, n_rows) = population.lengths[slot], work.index.order.shape
    population.roster.fitness[slot] = UNFIT
    if length < 2:
        return
    work.meter[0] += 1
    n_covered, n_marked = count_itemset(work, population, slot)
    total_width = total_range = largest_share = 0.0
    for position in range(length):
        gene = population.genes[slot, position]
        column = work.index.columns[population.columns[slot, position]]
        total_range += column.high - column.low
        if not column.nominal:
            if column.high == column.low:
                return
            total_width += gene.high - gene.low
            largest_share = max(largest_share, (gene.high - gene.low) / (column.high - column.low))
    if n_covered and total_range:
        amplitude = (total_width / total_range + largest_share) * settings.amplitude_factor / 2
        population.roster.fitness[slot] = (
            (n_covered - settings.covered_weight * n_marked) / n_rows
            - settings.amplitude_weight * amplitude
            + settings.attributes_weight * length / n_columns
        )


@inline
def _breed(
    work: Workspace, population: Itemsets, settings: Settings, size: int, n_taken: int
) -> int:
    """Cross two random members, and give the slot of the fitter child."""
    rng, roster = work.rng, population.roster
    mother, father = draw_parents(work, roster, size)
    if are_twins(roster, mother, father):
        work.meter[0] += 2
        return mother
    if _differ_in_one_gene(population, mother, father):  # each child is then one of them
        work.meter[0] += 2
        first, second = mother if coin(rng) else father, mother if coin(rng) else father
        return first if roster.fitness[first] > roster.fitness[second] else second
    _cross(rng, population, mother, father, n_taken)
    for child in roster.spare[n_taken : n_taken + 2]:
        _evaluate(work, population, settings, child)
    return fitter_child(roster, n_taken)


@inline
def _differ_in_one_gene(population: Itemsets, mother: int, father: int) -> bool:
    genes, columns, length = population.genes, population.columns, population.lengths[mother]
    n_different = 2 * (population.lengths[father] != length)
    for position in range(length):
        hers, his = genes[mother, position], genes[father, position]
        n_different += (hers.low != his.low) | (hers.high != his.high)
        n_different += 2 * (columns[mother, position] != columns[father, position])
    return n_different == 1


@inline
def _cross(rng: Rng, population: Itemsets, mother: int, father: int, at: int) -> None:
    """Write two children to the spare slots from `at` on.

    Where both parents have a gene, each child takes either. Any other gene goes to one child.
    """
    children, lengths = population.roster.spare[at : at + 2], population.lengths
    lengths[children[0]] = lengths[children[1]] = i = j = 0
    past_last = population.genes.shape[1]
    while i < lengths[mother] or j < lengths[father]:
        hers = population.columns[mother, i] if i < lengths[mother] else past_last
        his = population.columns[father, j] if j < lengths[father] else past_last
        if hers == his:
            for child in children:
                parent, position = (mother, i) if coin(rng) else (father, j)
                append_genes(population, child, parent, position, position + 1)
        else:
            parent, position = (mother, i) if hers < his else (father, j)
            append_genes(population, children[below(rng, 2)], parent, position, position + 1)
        i, j = i + (hers <= his), j + (his <= hers)


@inline
def _mutate(work: Workspace, population: Itemsets, settings: Settings, slot: int) -> None:
    position = below(work.rng, population.lengths[slot])
    column = work.index.columns[population.columns[slot, position]]
    widest = max_width(column, settings.amplitude_factor)
    mutate_bounds(work.rng, column, population.genes[slot, position], widest)
    _evaluate(work, population, settings, slot)


@kernel
def _confidences(work: Workspace, population: Itemsets, slot: int, n_rows: int) -> np.ndarray:
    """Give the confidence with which the other genes of an itemset imply each one."""
    confidences = np.empty(population.lengths[slot])
    for position in range(len(confidences)):
        confidences[position] = confidence(cover_without(work, population, slot, position), n_rows)
    return confidences


ALGORITHM = Algorithm(
    "gar",
    search,
    Parameters,
    summary="a genetic algorithm that finds frequent itemsets of intervals, then their rules",
    citation="J. Mata, J. L. Alvarez and J. C. Riquelme, PAKDD, Lecture Notes in Computer Science "
    "2336 (2002) 40–51.",
)
