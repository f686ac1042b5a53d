"""GAR.

Mata, Alvarez and Riquelme (2002) use a genetic algorithm to find one frequent itemset of intervals
in each round. The fitness rewards support and length, and punishes wide intervals and the rows of
earlier itemsets. Each interval of an itemset is then tried as the consequent of the others, and the
rules that reach the minimum support and confidence are reported.

Kept from KEEL, so that results can be compared with its own:

- `max_evaluations` is spent on every itemset, so a default run makes five million evaluations, a
  hundred times as many as the other methods. An experiment's `budget` is shared among them instead.
- One half of the penalty on width adds widths in their own units, so columns of large numbers
  dominate it.
- A new interval on whole numbers spans at least two values.

Departures from KEEL:

- There is no crossover probability, because it has no effect in KEEL.
- The columns of a new itemset are drawn without bias, and support breaks no ties in fitness. Both
  are simpler.
"""

import numpy as np
from pydantic import Field

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import Budget, may_evaluate
from qarmine.algorithms.parameters import Count, Fraction
from qarmine.algorithms.task import Generations, Task
from qarmine.compiling.intrinsics import copy_record
from qarmine.core.chromosome import Chromosome, cover_rule
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.gene import GENE
from qarmine.core.rng import Rng, below, coin
from qarmine.evolution.columns import max_width
from qarmine.evolution.decoding import as_rules
from qarmine.evolution.draws import draw_interval, mutate_bounds
from qarmine.evolution.population import Population
from qarmine.evolution.workspace import MAX_REJECTIONS, Workspace
from qarmine.miners.keel.covering import (
    UNFIT,
    CoveringParameters,
    append_genes,
    count_itemset,
    end_round,
    fitter_child,
    make_evolve_kernel,
    prepare,
)
from qarmine.miners.keel.sketch import MAYBE, Sketch, new_sketch, sift


class Parameters(CoveringParameters):
    max_evaluations: Count = Field(
        default=50_000, ge=1, description="How many candidates to evaluate for each itemset."
    )
    itemsets: Count = Field(default=100, ge=1, description="Rounds, of one itemset each.")
    covered_weight: Fraction = Field(
        default=0.4, description="The penalty on rows that an earlier itemset covers."
    )
    amplitude_weight: Fraction = Field(default=0.7, description="The penalty on wide intervals.")
    attributes_weight: Fraction = Field(default=0.5, description="The reward for more intervals.")
    min_support: Fraction = Field(default=0.1, description="The least support of a rule.")
    min_confidence: Fraction = Field(default=0.8, description="The least confidence of a rule.")


def search(task: Task, params: Parameters) -> Generations:
    work, population = prepare(task, params)
    sketch = new_sketch(task.dataset)
    found: list[np.ndarray] = []
    rounds = task.budget.rounds(params.itemsets, params.population_size, params.max_evaluations)
    for _ in rounds:
        size = _populate(task.budget, work, population, sketch)
        if size == 0:
            if not (found and task.budget.is_cut_off):
                task.note("random intervals on this data cover no rows, so the search stopped")
            break
        for _ in task.budget.turns():
            size = _evolve(work, population, size)
        members = population.order[:size]
        best = int(members[population.fitness[members].argmax()])
        found.append(end_round(work, population, best))
        yield lambda: as_rules(task, np.concatenate(found, dtype=GENE))


def _populate(budget: Budget, work: Workspace, population: Population, sketch: Sketch) -> int:
    """Draw itemsets until enough of them cover a row, even beyond the round's budget.

    On a wide table that takes long, so the kernel returns now and then to let Ctrl-C in.
    """
    size = 0
    gives_up_at = budget.spent + MAX_REJECTIONS
    while size < work.settings["population_size"] and budget.spent < gives_up_at:
        size_before = size
        pause = min(budget.spent + budget.stride, gives_up_at)
        size = _add_members(work, population, sketch, size, pause)
        if size > size_before:
            gives_up_at = budget.spent + MAX_REJECTIONS
        if budget.is_cut_off:
            break
    return size


@kernel
def _add_members(
    work: Workspace, population: Population, sketch: Sketch, size: int, pause: int
) -> int:
    """Add random itemsets until the meter reaches `pause`, and return the population's new size."""
    columns, swaps = np.empty((2, population.genes.shape[1]), np.uint32)
    for column in range(len(columns)):
        columns[column] = column
    while size < work.settings.population_size and work.meter[0].spent < pause:
        if not may_evaluate(work.meter):
            break
        if _draw_itemset(work, population, size, sketch, columns, swaps):
            population.order[size] = size
            _evaluate(work, population, population.order[size])
            size += population.fitness[size] > UNFIT
        else:
            work.meter[0].spent += 1
    return size


@inline
def _draw_itemset(
    work: Workspace,
    population: Population,
    slot: int,
    sketch: Sketch,
    columns: np.ndarray,
    swaps: np.ndarray,
) -> bool:
    """Draw intervals on two or more columns, and say whether they have a row in common.

    The genes are kept in column order, and drawing ends as soon as no row is left. `columns` lists
    0, 1, 2, ... and is shuffled for the draw. `swaps` notes where, so that it can be put back in
    order, which on a wide table is quicker than listing the columns anew.
    """
    genes = population.genes[slot]
    size, length = EVERY_ROW, 0  # with a sketch, `size` only tells 0 rows from some
    population.members[slot].length = 2 + below(work.rng, len(columns) - 1)
    while size and length < population.members[slot].length:
        drawn = swaps[length] = length + below(work.rng, len(columns) - length)
        column, columns[drawn] = columns[drawn], columns[length]
        position = length
        while position and genes[position - 1].column > column:
            copy_record(genes[position], genes[position - 1])
            position -= 1
        genes[position].column = column
        domain = work.index.columns[column]
        widest = max_width(domain, work.settings.amplitude_factor)
        draw_interval(work.rng, domain, genes[position], widest)
        length += 1
        if not len(sketch.states):
            size = narrow(work.index, work.cover, size, genes[position])
            continue
        size = sift(sketch, genes[position], length == 1)
        if size == MAYBE:
            so_far = Chromosome(genes, population.used[slot, :length], 1)
            size = cover_rule(work.index, work.cover, so_far, 0.0)[1]
    for drawn in swaps[:length]:
        columns[drawn] = drawn
    return size > 0


@inline
def _evaluate(work: Workspace, population: Population, slot: int) -> None:
    """Set the fitness. An itemset is unfit with one gene, no row, or a constant numeric column."""
    length = population.members[slot].length
    n_columns, n_rows = work.index.order.shape
    population.fitness[slot] = UNFIT
    if length < 2:
        return
    work.meter[0].spent += 1
    counts = count_itemset(work, population, slot)
    total_width = total_range = largest_share = 0.0
    for gene in population.genes[slot, :length]:
        column = work.index.columns[gene.column]
        total_range += column.high - column.low
        if not column.nominal:
            if column.high == column.low:
                return
            total_width += gene.high - gene.low
            largest_share = max(largest_share, (gene.high - gene.low) / (column.high - column.low))
    if counts.xy and total_range:
        amplitude = (total_width / total_range + largest_share) * work.settings.amplitude_factor / 2
        population.fitness[slot] = (
            (counts.xy - work.settings.covered_weight * counts.n_marked) / n_rows
            - work.settings.amplitude_weight * amplitude
            + work.settings.attributes_weight * length / n_columns
        )


@inline
def _breed(
    work: Workspace, population: Population, mother: int, father: int, children: np.ndarray
) -> int:
    """Cross two members, and give the slot of the fitter child."""
    if _differ_in_one_gene(population, mother, father):  # each child is then one of them
        work.meter[0].spent += 2
        first = mother if coin(work.rng) else father
        second = mother if coin(work.rng) else father
        return first if population.fitness[first] > population.fitness[second] else second
    _cross(work.rng, population, mother, father, children)
    for child in children:
        _evaluate(work, population, child)
    return fitter_child(population, children)


@inline
def _differ_in_one_gene(population: Population, mother: int, father: int) -> bool:
    """Say whether two members have the same columns, and the same bounds on all but one."""
    length = population.members[mother].length
    # Another length or column counts as two differences, which rules the pair out without a branch.
    n_different = 2 * (population.members[father].length != length)
    for position in range(length):
        hers, his = population.genes[mother, position], population.genes[father, position]
        n_different += (hers.low != his.low) | (hers.high != his.high)
        n_different += 2 * (hers.column != his.column)
    return n_different == 1


@inline
def _cross(
    rng: Rng, population: Population, mother: int, father: int, children: np.ndarray
) -> None:
    """Where both parents have a gene, each child takes either. Any other gene goes to one child."""
    genes, members = population.genes, population.members
    past_last = genes.shape[1]  # stands for the next column of a parent that has no more
    members[children[0]].length = members[children[1]].length = 0
    i = j = 0  # the parents' genes are in column order, and are merged
    while i < members[mother].length or j < members[father].length:
        hers = genes[mother, i].column if i < members[mother].length else past_last
        his = genes[father, j].column if j < members[father].length else past_last
        if hers == his:
            for child in children:
                parent, position = (mother, i) if coin(rng) else (father, j)
                append_genes(population, child, parent, position, position + 1)
        else:
            parent, position = (mother, i) if hers < his else (father, j)
            append_genes(population, children[below(rng, 2)], parent, position, position + 1)
        i, j = i + (hers <= his), j + (his <= hers)


@inline
def _mutate(work: Workspace, population: Population, slot: int) -> None:
    gene = population.genes[slot, below(work.rng, population.members[slot].length)]
    column = work.index.columns[gene.column]
    mutate_bounds(work.rng, column, gene, max_width(column, work.settings.amplitude_factor))
    _evaluate(work, population, slot)


_evolve = make_evolve_kernel(_breed, _mutate)

ALGORITHM = Algorithm(
    "gar",
    search,
    Parameters,
    summary="a genetic algorithm that finds frequent itemsets of intervals, then their rules",
    citation="J. Mata, J. L. Alvarez and J. C. Riquelme, PAKDD, Lecture Notes in Computer Science "
    "2336 (2002) 40–51.",
)
