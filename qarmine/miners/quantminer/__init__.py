"""QuantMiner.

Salleb-Aouissi, Vrain and Nortet (2007) fit intervals to *templates*. A template says which columns
stand on each side of a rule, and which labels the nominal ones take. For each template a genetic
algorithm looks for the intervals with the greatest *gain*, discounted for their width. Gain is the
rule's rows minus `min_confidence` × the antecedent's rows. A template gives at most one rule, a
consequent may have several conditions, and nothing removes redundancy between templates. Gain
ignores how common the consequent is, so even unrelated columns give a rule: read its lift.

Templates are visited from the smallest up, in random order within a size. Each takes about 17,750
evaluations, and ten numeric columns already make 810 of them. A note says how far the budget went;
`antecedent_columns` and `consequent_columns` spend it on the templates that you care about. An
experiment's `budget` is shared among the templates, with at least four times `population_size` for
each that is visited. On a wide table the default budget is shared among the smallest in the same
way, so that every pair of up to 140 columns is tried.

Kept from the authors' program, where it differs from their paper:

- An interval's discount is (1 − its share of the range) × (1 − its share of the values).
- The penalty for too little support grows with the support. It only orders rules that are dropped.
- A mutation moves a bound by at most 3% of the values, so never in a column of 33 values or fewer.

Departures from the program:

- There is a budget, since a wide table has too many templates to visit. It may cut the last
  template's search short.
- Missing values are left out of a column's sorted values, where the program takes them as zeros.
  Constant columns are left out of templates, as their discount would be 0 / 0.
- Draws are seeded, so that a run can be repeated, and arithmetic is in double precision.
- The program's unions of intervals, simulated annealing and clustering of rules are not included.

[Checks of the published miners](../published-miners.md) has QuantMiner on Iris.
"""

from collections.abc import Iterator
from functools import partial
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qarmine.algorithms.algorithm import Algorithm
from qarmine.algorithms.budget import LEAST_POPULATIONS, UNLIMITED, Budget
from qarmine.algorithms.constraints.sides import (
    AntecedentColumns,
    ConsequentColumns,
    allowed_columns,
)
from qarmine.algorithms.parameters import BaseParameters, Count, Fraction, PopulationSize
from qarmine.algorithms.task import Generations, Task
from qarmine.core.gene import ANTECEDENT, GENE
from qarmine.evolution.workspace import as_settings, new_workspace
from qarmine.miners.quantminer.fitting import fit
from qarmine.miners.quantminer.templates import Templates
from qarmine.rules.ruleset import Conditions, RuleSet
from qarmine.wording import counted

_DEFAULT_BUDGET = 20_000_000
_DEFAULT_ROW_VISITS = 500_000_000_000  # caps the default budget × the table's rows
_MOST_COUNTED = 100_000  # templates; any more are taken to be more than a budget can reach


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
    mutation_probability: Fraction = Field(
        default=0.4, description="The chance that a member mutates."
    )
    min_support: Fraction = Field(default=0.1, description="The least support of a rule.")
    min_confidence: Fraction = Field(
        default=0.6, description="The least confidence of a rule. Above it, gain is positive."
    )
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


def search(task: Task, params: Parameters) -> Generations:
    templates = Templates(
        task,
        allowed=allowed_columns(task, params.antecedent_columns, params.consequent_columns),
        n_numeric=range(params.min_numeric, params.max_numeric + 1),
        max_nominal=params.max_nominal,
        min_support=params.min_support,
    )
    n_children = int(params.population_size * params.crossover_probability)
    work = new_workspace(task, as_settings(params, n_children=n_children))
    budget = task.budget
    shares = _share_budget(budget, templates, params)
    found: list[np.ndarray] = []
    n_visited = 0

    for size in templates.sizes():
        n_templates, of_this_size = templates.of_size(size)
        for n_of_this_size, template in enumerate(of_this_size):
            if budget.has_used(1):
                task.note(
                    f"the budget of {budget} lasted for {counted(n_visited, 'template')}: "
                    f"{n_of_this_size:,} of the {n_templates:,} with {size} columns, and none "
                    f"larger; raise {'it' if budget.is_strict else 'max_evaluations'}, or name "
                    "antecedent_columns and consequent_columns"
                )
                yield _as_rules(task, found)
                return
            # Yielding before a template, not after it, lets the note above be written before the
            # driver ends the search.
            yield partial(_as_rules, task, found)
            next(shares, None)
            genes, x, xy = fit(budget, work, template, params.population_size, params.generations)
            n_visited += 1
            if xy and xy / work.n_rows >= params.min_support and xy / x >= params.min_confidence:
                found.append(genes)
    if n_visited:
        task.note(
            f"visited all {n_visited:,} templates" if n_visited > 1 else "visited the only template"
        )
    else:
        task.why_empty = _why_no_template(params)
    yield _as_rules(task, found)


def _why_no_template(params: Parameters) -> str:
    remedy = "raise max_numeric or max_nominal, or lower min_support"
    if params.min_numeric:
        remedy = f"lower min_numeric (for rules on labels set min_numeric=0), {remedy}"
    return f"no template fits these columns; {remedy}"


def _share_budget(budget: Budget, templates: Templates, params: Parameters) -> Iterator[None]:
    """Share an experiment's budget among the templates: each step begins the next one's share.

    Counting every template of a wide table would take long, so it ends once they are known to
    outnumber the shares. A `max_evaluations` is spent in order, and so is the default budget if it
    lasts for the smallest templates.
    """
    population = params.population_size
    most_shares = min(budget.total // (LEAST_POPULATIONS * population), _MOST_COUNTED)
    if not budget.is_strict:
        n_smallest = sum(templates.of_size(size)[0] for size in templates.sizes()[:1])
        lasts = budget.affords(n_smallest * population * params.generations)
        is_shared = not (lasts or params.max_evaluations)
        return budget.rounds(min(n_smallest, most_shares) * is_shared, population)
    n_templates = 0
    for size in templates.sizes():
        n_templates += templates.of_size(size)[0]
        if n_templates > most_shares:
            return budget.rounds(UNLIMITED, population)
    return budget.rounds(n_templates, population)


def _as_rules(task: Task, found: list[np.ndarray]) -> RuleSet:
    genes = np.concatenate([np.empty(0, GENE), *found])
    sizes = np.array([np.bincount(rule["role"])[ANTECEDENT:] for rule in found])  # of both sides
    conditions = Conditions.of(genes["column"], genes["low"], genes["high"])
    return RuleSet.without_sharing(task.dataset.attributes, conditions, sizes)


ALGORITHM = Algorithm(
    "quantminer",
    search,
    Parameters,
    summary="a genetic search for the best intervals of each rule template",
    citation="A. Salleb-Aouissi, C. Vrain and C. Nortet, IJCAI 2007, 1035–1040.",
    aims_at_target=True,
    revision="2",
    default_budget=lambda data: min(_DEFAULT_BUDGET, _DEFAULT_ROW_VISITS // data.n_rows),
)
