"""Made-up surveys whose true rates, means and differences are known."""

from functools import cache

import numpy as np
import pandas as pd

import qarmine

# The options of each design, and whether the rule's own column varies only between sites.
DESIGNS = {
    "plain": ({}, False),
    "weights": ({"weight": "w"}, False),
    "groups, a rule on rows": ({"group": "site"}, False),
    "groups, a rule on groups": ({"group": "site"}, True),
    "groups that are not named": ({}, True),
    "weights and groups": ({"weight": "w", "group": "site"}, True),
}
# The rule, the options and the name of the interval of each figure.
FIGURES = {
    "rate": ("x = a -> yes = 1", {}, "confidence"),
    "mean": ("x = a -> cost > 9", {"target": "cost"}, "mean"),
    "adjusted": ("x = a -> yes = 1", {"control": "age"}, "adjusted"),
    "change": ("x = a -> cost > 9", {"target": "cost", "between": "wave"}, "adjusted"),
}


def survey(rng, design, n_sites=80, size=15):
    """Heavier rows have higher outcomes, so that leaving out the weights misleads."""
    (options, is_by_site), n = DESIGNS[design], n_sites * size
    site = rng.permutation(n) // size
    is_grouped = "groups" in design
    level = rng.normal(size=n_sites)[site] if is_grouped else rng.normal(size=n)
    age, wave = rng.integers(20, 70, n), rng.integers(2, size=n)
    is_a = rng.random(n_sites)[site] < 0.4 if is_by_site else rng.random(n) < age / 110
    heavy = rng.normal(size=n) * ("weight" in options)
    chance = 0.1 + 0.15 * is_a + age / 400 + 0.1 * np.tanh(level) + 0.08 * np.tanh(heavy) + 0.05
    cost = rng.gamma(2, 4, n) + 2 * level + heavy + age / 10 + is_a * (2 + wave)
    columns = {"x": np.where(is_a, "a", "b"), "age": age, "wave": wave, "cost": cost.round(2)}
    table = pd.DataFrame(columns | {"yes": 1 * (rng.random(n) < chance)})
    table = table.assign(site=[f"s{own}" for own in site]) if is_grouped else table
    return table.assign(w=np.exp(0.8 * heavy).round(3)) if "weight" in options else table


@cache
def truth(design, figure):
    if figure in ("adjusted", "change"):
        return {"adjusted": 0.15, "change": 1.0}[figure]
    everyone = survey(np.random.default_rng(0), design, n_sites=500_000, size=1).query("x == 'a'")
    return np.average(everyone["cost" if figure == "mean" else "yes"], weights=everyone.get("w"))


def coverage(design, figure, seeds):
    """Give the share of some surveys in which a figure's interval holds the truth."""
    rule, options, name = FIGURES[figure]
    n_covered = 0
    for seed in seeds:
        table = survey(np.random.default_rng(seed), design)
        scored = qarmine.score(table, rule, **options, **DESIGNS[design][0])
        n_covered += scored[f"{name}_low"][0] <= truth(design, figure) <= scored[f"{name}_high"][0]
    return n_covered / len(seeds)


def honest_table(rng):
    """Draw a table in which x raises y within every column, though several go with both."""
    n, n_others = int(rng.choice([150, 400, 1500, 6000])), int(rng.integers(3, 15))
    others = rng.normal(size=(n_others, n))
    is_x = rng.normal(scale=0.2, size=n_others) @ others + rng.normal(size=n) > rng.uniform(-1, 1)
    level = rng.uniform(0.6, 1.5) * is_x + rng.normal(scale=0.3, size=n_others) @ others
    columns = {
        f"c{i}": own.round(2)
        if i % 2
        else np.char.add("k", np.digitize(own, np.linspace(-1, 1, i + 1)).astype(str))
        for i, own in enumerate(others)
    }
    return pd.DataFrame(columns).assign(x=1 * is_x, y=1 * (level + rng.logistic(size=n) > 0.7))


def share_reversed(seeds):
    tables = (honest_table(np.random.default_rng(seed)) for seed in seeds)
    return np.mean([bool(qarmine.score(own, "x = 1 -> y = 1")[0].reversed_by) for own in tables])
