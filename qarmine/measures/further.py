"""The measures that `qarmine stats` computes from stored rules.

The arithmetic is in `formulas.py` and `stats/recomputed/`.
"""

from collections.abc import Iterable

from qarmine.measures import (
    COVERAGE,
    DIVERSITY,
    FROM_COUNTS,
    LENGTH,
    N_RULES,
    SECONDS,
    WHOLE_RUN,
    Measure,
)

_FISTER = "Fister and Fister, 2020, as NiaARM computes it"

MORE_FROM_COUNTS = (
    Measure(
        "leverage",
        "leverage",
        "Leverage",
        decimals=4,
        rope=0.0025,
        formula="xy / n − x·y / n²",
        range="−0.25 to 0.25",
        independent="0",
        undefined="0 if n = 0",
        source="Piatetsky-Shapiro, 1991",
    ),
    Measure(
        "jaccard",
        "Jaccard index",
        "Jaccard",
        formula="xy / (x + y − xy)",
        range="0 to 1",
        undefined="0 if x = y = 0",
        source="Jaccard, 1901",
    ),
    Measure(
        "cosine",
        "cosine",
        "Cosine",
        formula="xy / √(x·y)",
        range="0 to 1",
        undefined="0 if x = 0 or y = 0",
        source="Ochiai, 1957",
    ),
    Measure(
        "kulczynski",
        "Kulczynski measure",
        "Kulczynski",
        formula="(xy / x + xy / y) / 2",
        range="0 to 1",
        undefined="0 if x = 0 or y = 0",
        source="Kulczyński, 1927",
    ),
    Measure(
        "zhang",
        "Zhang's measure",
        "Zhang",
        formula="(n·xy − x·y) / max(xy · (n − x), x · (y − xy))",
        range="−1 to 1",
        independent="0",
        undefined="0 if the maximum is 0",
        source="Zhang, 2000",
    ),
    Measure(
        "odds_ratio",
        "odds ratio",
        "Odds ratio",
        decimals=2,
        unbounded=True,
        rope=0.05,
        formula="A / B, as in Yule's Q",
        range="0 to ∞",
        independent="1",
        undefined="1 if A = B = 0; otherwise ∞ if B = 0",
        source="Cornfield, 1951",
    ),
)
# These depend on a rule's conditions, and not on its counts.
OF_FORM = (
    Measure(
        "amplitude",
        "amplitude",
        "Amplitude",
        formula="1 − the mean, over the conditions, of an interval's share of its column's range",
        range="0 to 1",
        source=_FISTER,
    ),
    Measure(
        "inclusion",
        "inclusion",
        "Inclusion",
        formula="the rule's columns / the table's columns",
        range="0 to 1",
        source="Fister, Podgorelec and Fister, 2020",
    ),
    Measure(
        "comprehensibility",
        "comprehensibility",
        "Compreh.",
        formula="log(1 + the consequent's conditions) / log(1 + all the conditions)",
        range="0 to 1",
        source=_FISTER,
    ),
)
HYPERVOLUME = Measure(
    "hypervolume",
    "hypervolume",
    "HV",
    formula="The share of the scaled objective space that the run's rules dominate.",
    range="0 to 1",
    undefined="0 with no rules",
)
IGD_PLUS = Measure(
    "igd_plus",
    "IGD+",
    "IGD+",
    better="lower",
    formula="The mean distance by which the run's nearest rule falls short of a reference rule.",
    range="0 or more",
    undefined="empty with no rules",
)
INDICATORS = (HYPERVOLUME, IGD_PLUS)
NEVER_FIRE = Measure("never_fire", "rules that never fire", "Never fire", better=None, decimals=0)

DEFAULT_OBJECTIVES = ("lift", "netconf", "support")
OF_A_RULE = {m.key: m for m in (*FROM_COUNTS, LENGTH, *MORE_FROM_COUNTS, *OF_FORM)}
_SAME_ON_ANY_ROWS = {m.key for m in (N_RULES, LENGTH, *OF_FORM)}


def variants(own: Iterable[Measure] = (), top: int | None = None) -> dict[str, Measure]:
    """Every measure that can be asked for, also on held-out rows and over the `top` rules.

    `own` are a user's functions of the counts.
    """
    recomputed = [*OF_A_RULE.values(), *own, *INDICATORS]
    held_out = [m.on_held_out_rows() for m in recomputed if m.key not in _SAME_ON_ANY_ROWS]
    stored = [N_RULES, COVERAGE, COVERAGE.on_held_out_rows(), DIVERSITY, SECONDS]
    of_top = [m.on_top_rules(top) for m in (*recomputed, *held_out)] if top else []
    return {m.key: m for m in (*recomputed, *stored, *held_out, *of_top)} | WHOLE_RUN
