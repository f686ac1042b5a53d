"""QuantMiner.

A *template* says which columns stand on each side of a rule, and which labels the nominal ones
take. For each template a genetic algorithm looks for the intervals with the greatest gain,
xy − `min_confidence` × x, discounted for their width. A template gives at most one rule, a
consequent may have several conditions, and nothing removes redundancy between templates.
Gain ignores how common the consequent is, so even unrelated columns give a rule: read its lift.

Templates are visited from the smallest up, in random order within a size. Each takes about 17,750
evaluations, and ten numeric columns already make 810 of them. A note says how far the budget went;
`antecedent_columns` and `consequent_columns` spend it on the templates that you care about. To
compare at a budget such as 50,000, lower `population_size` and `generations` too.

Kept from the authors' program, where it differs from their paper:

- An interval's discount is (1 − its share of the range) × (1 − its share of the values).
- The penalty for too little support grows with the support. It only orders rules that are dropped.
- A mutation moves a bound by at most 3% of the values, so never in a column of 33 values or fewer.

Departures from the program:

- The budget is ours, and it may cut the last template's search short.
- Missing values are left out of a column's sorted values, and constant columns out of templates.
- Draws are seeded and arithmetic is in double precision.
- Its unions of intervals, simulated annealing and clustering of rules are not included.

## Iris

The paper gives a rule from each species to all four measurements. Ours are means over 20 seeds,
with `antecedent_columns=class`, `min_numeric=4` and `max_numeric=4`. The paper's last rule would
have no gain at a `min_confidence` of 0.6, so a lower one is the fairer comparison.

| Support, confidence | Paper | `min_confidence=0.5` | Default, 0.6 |
|---|---|---|---|
| setosa | 23%, 70% | 26%, 77% | 28%, 84% |
| versicolor | 21%, 64% | 22%, 66% | 25%, 74% |
| virginica | 20%, 60% | 21%, 64% | 24%, 72% |
"""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.operators.columns import count_known, extremes
from qarmine.algorithms.operators.sides import AntecedentColumns, ConsequentColumns, allowed_columns
from qarmine.algorithms.operators.templates import Template, Templates
from qarmine.algorithms.operators.workspace import Workspace, memo_slot, new_workspace
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, PopulationSize
from qarmine.algorithms.task import Task
from qarmine.core.compile import inline, kernel
from qarmine.core.cover import EVERY_ROW, narrow
from qarmine.core.gene import ANTECEDENT, CONSEQUENT, GENE, Gene, count_rows, gene_key
from qarmine.core.index import Index
from qarmine.core.intrinsics import copy_record
from qarmine.core.rng import Rng, below, coin, random, two_below
from qarmine.core.sorting import sort_by
from qarmine.rules.ruleset import Conditions, RuleSet

_DEFAULT_BUDGET, _DEFAULT_ROW_VISITS = 20_000_000, 500_000_000_000


class Parameters(BaseParameters):
    max_evaluations: Count | None = Field(
        default=None,
        ge=1,
        description="How many rules to evaluate over all templates; none means 20 million, or "
        "5e11 / rows if that is less.",
    )
    population_size: PopulationSize = 250
    generations: Count = Field(default=100, ge=1, description="Generations for each template.")
    crossover_probability: Fraction = Field(
        default=0.5, description="The share of the population that children replace."
    )
    mutation_probability: Fraction = Field(default=0.4, description="The chance that one mutates.")
    min_support: Fraction = Field(default=0.1, description="Used in the fitness and as a filter.")
    min_confidence: Fraction = Field(default=0.6, description="Likewise.")
    min_numeric: Count = Field(default=1, ge=0, description="The fewest intervals in a rule.")
    max_numeric: Count = Field(default=3, ge=0, description="The most intervals in a rule.")
    max_nominal: Count = Field(default=3, ge=0, description="The most labels in a rule.")
    antecedent_columns: AntecedentColumns = ()
    consequent_columns: ConsequentColumns = ()

    @model_validator(mode="after")
    def _limits_agree(self) -> Self:
        if self.min_numeric > self.max_numeric:
            raise ValueError(f"max_numeric must be at least min_numeric, {self.min_numeric}")
        return self


class Context(NamedTuple):
    work: Workspace
    n_children: int
    mutation_probability: float
    min_support: float
    min_confidence: float


class Fitting(NamedTuple):
    """The search for one template's intervals."""

    columns: np.ndarray  # int64, (conditions,): the antecedent's first
    numeric: np.ndarray  # int64, (intervals,): which of the conditions are intervals
    genes: np.ndarray  # GENE, (2, conditions): the rule being evaluated, and the best so far
    best: np.ndarray  # float64, (3,): that rule's fitness, x and xy
    spans: np.ndarray  # int64, (members, intervals, 2): first and last place in the sorted column
    fitness: np.ndarray  # float64, (members,)
    ranking: np.ndarray  # int64, (members,): from worst to best


def search(task: Task, params: Parameters) -> RuleSet:
    n_rows = task.dataset.n_rows
    budget = params.max_evaluations or min(_DEFAULT_BUDGET, _DEFAULT_ROW_VISITS // n_rows)
    templates = Templates(
        task,
        allowed_columns(task, params.antecedent_columns, params.consequent_columns),
        range(params.min_numeric, params.max_numeric + 1),
        params.max_nominal,
        params.min_support,
    )
    context = _new_context(task, params)
    found: list[tuple[np.ndarray, np.ndarray]] = []

    n_visited = 0
    for size in templates.sizes():
        n_smaller = n_visited
        n_templates, of_this_size = templates.of_size(size)
        for template in of_this_size:
            if task.evaluations >= budget:
                task.note(
                    f"the budget of {budget:,} evaluations lasted for {n_visited:,} templates: "
                    f"{n_visited - n_smaller:,} of the {n_templates:,} with {size} columns, and "
                    "none larger; raise max_evaluations, or name antecedent_columns and "
                    "consequent_columns"
                )
                return _as_rules(task, found)
            fitting = _fit(task, params, context, template, budget)
            _, x, xy = fitting.best.tolist()
            if xy and xy / n_rows >= params.min_support and xy / x >= params.min_confidence:
                found.append((fitting.columns, fitting.genes[1]))
            n_visited += 1
            task.checkpoint(lambda: _as_rules(task, found))
    task.note(
        f"visited all {n_visited:,} templates"
        if n_visited
        else "no template fits these columns; for rules on labels alone set min_numeric=0"
    )
    return _as_rules(task, found)


def _new_context(task: Task, params: Parameters) -> Context:
    return Context(
        new_workspace(task),
        int(params.population_size * params.crossover_probability),
        params.mutation_probability,
        params.min_support,
        params.min_confidence,
    )


def _fit(
    task: Task, params: Parameters, context: Context, template: Template, budget: int
) -> Fitting:
    """Search for a template's best intervals. One of labels alone is simply counted."""
    slots = template.antecedent + template.consequent
    numeric = [i for i, (_, level) in enumerate(slots) if level is None]
    size = params.population_size if numeric else 1
    fitting = Fitting(
        np.array([column for column, _ in slots]),
        np.array(numeric, np.int64),
        np.zeros((2, len(slots)), GENE),
        np.full(3, -np.inf),
        np.empty((size, len(numeric), 2), np.int64),
        np.empty(size),
        np.arange(size),
    )
    levels = np.array([level or 0 for _, level in slots])
    _start(context, fitting, levels, len(template.antecedent))
    for _ in range(params.generations if numeric else 0):
        if task.evaluations >= budget:
            break
        _generation(context, fitting)
    return fitting


def _as_rules(task: Task, found: list[tuple[np.ndarray, np.ndarray]]) -> RuleSet:
    columns = np.concatenate([np.empty(0, np.int64), *(own for own, _ in found)])
    genes = np.concatenate([np.empty(0, GENE), *(own for _, own in found)])
    sizes = np.array([np.bincount(own["role"])[ANTECEDENT:] for _, own in found])
    conditions = Conditions.of(columns, genes["low"], genes["high"])
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)


@kernel
def _start(context: Context, fitting: Fitting, levels: np.ndarray, n_antecedent: int) -> None:
    """Set the labels, and draw spans that shrink from the whole column to the minimum support."""
    for i, gene in enumerate(fitting.genes[0]):
        gene.role = ANTECEDENT if i < n_antecedent else CONSEQUENT
        _set_levels(context.work.index, gene, levels[i], levels[i])
    size = len(fitting.fitness)
    for member in range(size):
        for i in range(len(fitting.numeric)):
            n_values = _n_values(context, fitting, i)
            n_spare = member * (n_values - int(context.min_support * n_values)) // (size - 1)
            first = below(context.work.rng, n_spare)
            _set_span(fitting.spans[member, i], first, first + n_values - n_spare - 1, n_values)
        _evaluate(context, fitting, member)


@kernel
def _generation(context: Context, fitting: Fitting) -> None:
    """Overwrite the worst members with children; then anybody may mutate, the best included."""
    ranking = fitting.ranking
    sort_by(ranking, fitting.fitness, np.empty((3, len(ranking))))
    for place, member in enumerate(ranking):
        is_child = place < context.n_children
        if is_child:
            _cross(context, fitting, member)
        is_mutant = random(context.work.rng) < context.mutation_probability
        if is_mutant:
            _mutate(context, fitting, member)
        if is_child or is_mutant:
            _evaluate(context, fitting, member)


@inline
def _draw_parent(rng: Rng, ranking: np.ndarray) -> int:
    """Give place r the weight r + 1, which is how often r + 1 is the larger of two numbers."""
    first, second = two_below(rng, len(ranking) + 1)
    return ranking[max(first, second) - 1]


@inline
def _cross(context: Context, fitting: Fitting, child: int) -> None:
    """Take each interval from one parent or, three times as often, a bound from each."""
    rng, spans = context.work.rng, fitting.spans
    mother, father = _draw_parent(rng, fitting.ranking), _draw_parent(rng, fitting.ranking)
    for i in range(spans.shape[1]):
        eighth = below(rng, 8)
        gives_first = mother if eighth % 2 else father
        gives_last = gives_first if eighth < 2 else mother + father - gives_first
        first, last = spans[gives_first, i, 0], spans[gives_last, i, 1]
        spans[child, i, 0], spans[child, i, 1] = min(first, last), max(first, last)


@inline
def _mutate(context: Context, fitting: Fitting, member: int) -> None:
    """Move both bounds of about half the intervals, more often inwards."""
    for i in range(len(fitting.numeric)):
        if coin(context.work.rng):
            span, n_values = fitting.spans[member, i], _n_values(context, fitting, i)
            first = span[0] + int(0.05 * n_values * (random(context.work.rng) - 0.4))
            last = span[1] + int(0.05 * n_values * (random(context.work.rng) - 0.6))
            _set_span(span, first, last, n_values)


@inline
def _n_values(context: Context, fitting: Fitting, interval: int) -> int:
    return count_known(context.work.index, fitting.columns[fitting.numeric[interval]])


@inline
def _set_span(span: np.ndarray, first: int, last: int, n_values: int) -> None:
    span[0] = max(0, min(first, last, n_values - 1))
    span[1] = min(max(first, last, 0), n_values - 1)


@inline
def _set_levels(index: Index, gene: Gene, lowest: int, highest: int) -> None:
    gene.first, gene.stop, gene.located = lowest, highest + 1, True
    gene.low, gene.high = index.levels[lowest], index.levels[highest]


@inline
def _evaluate(context: Context, fitting: Fitting, member: int) -> None:
    index, genes, discount = context.work.index, fitting.genes[0], 1.0
    for i in range(len(fitting.numeric)):
        column, gene = fitting.columns[fitting.numeric[i]], genes[fitting.numeric[i]]
        order, levels = index.order[column], index.row_levels[column]
        span = fitting.spans[member, i]
        _set_levels(index, gene, levels[order[span[0]]], levels[order[span[1]]])
        lowest, highest = extremes(index, column)
        width = (gene.high - gene.low) / (highest - lowest)
        share = count_rows(index, column, gene) / count_known(index, column)
        discount *= (1 - width) * (1 - share)

    x, xy = _count(context.work, fitting.columns, genes)
    n_rows, gain = index.order.shape[1], xy - context.min_confidence * x
    fitness = gain * discount if gain > 0 else gain
    if xy / n_rows < context.min_support:
        fitness -= n_rows + xy - context.min_support * n_rows
    fitting.fitness[member] = fitness
    context.work.meter[0] += 1
    if fitness >= fitting.best[0]:
        fitting.best[0], fitting.best[1], fitting.best[2] = fitness, x, xy
        for i in range(len(genes)):
            copy_record(fitting.genes[1, i], genes[i])


@inline
def _count(work: Workspace, columns: np.ndarray, genes: np.ndarray) -> tuple[int, int]:
    key = np.uint64(0)
    for i in range(len(genes)):
        key += gene_key(work.index, columns[i], genes[i])
    counts = work.memo[memo_slot(key)]
    if counts.key != key:
        size = EVERY_ROW
        for i in range(len(genes)):
            size = narrow(work.index, work.cover, size, columns[i], genes[i])
            if genes[i].role == ANTECEDENT:
                counts.x = size
        counts.key, counts.xy = key, size
    return counts.x, counts.xy


ALGORITHM = Algorithm(
    "quantminer",
    search,
    Parameters,
    summary="a genetic search for the best intervals of each rule template",
    citation="A. Salleb-Aouissi, C. Vrain and C. Nortet, IJCAI 2007, 1035–1040.",
    aims_at_target=True,
)
