"""The catalogue of measures: what each is called, what it means, and how it is printed and tested.

The columns of exports and of runs.csv, the statistics' tables, help and docs/measures.md all draw
on it. The arithmetic is in `core/measures.py` and `rules/`. `further.py` lists the measures that no
run stores. `qarmine --help` imports both, so they must stay light.
"""

from dataclasses import dataclass, replace
from typing import Literal

Direction = Literal["higher", "lower"]

HELD_OUT_PREFIX = "test_"
TOP_PREFIX = "top_"
TINY = 2  # a rule that covers no more rows than this is tiny


@dataclass(frozen=True)
class Measure:
    """A quantity that rules or algorithms are described or compared by.

    Attributes
    ----------
    key, title, heading
        Its name in files and options, in a sentence, and above a narrow column.
    better
        None for a measure that is only described, never tested.
    decimals
        None prints three significant digits.
    unbounded
        Whether it has no upper end, so that tests of differences are given its logarithm.
    rope
        The region of practical equivalence: the difference up to which the Bayesian test calls two
        values equivalent. For an unbounded measure it is a share of the smaller value.
    formula, range, independent, undefined, source
        For the manual, in its symbols: the definition, the values that it can take, its value
        when the two sides are independent and when the formula has none, and where it is from.
    """

    key: str
    title: str
    heading: str
    better: Direction | None = "higher"
    decimals: int | None = 3
    unbounded: bool = False
    rope: float = 0.01
    formula: str = ""
    range: str = ""
    independent: str = ""
    undefined: str = ""
    source: str = ""

    @property
    def held_out(self) -> bool:
        return self.key.removeprefix(TOP_PREFIX).startswith(HELD_OUT_PREFIX)

    @property
    def of_top(self) -> bool:
        return self.key.startswith(TOP_PREFIX)

    @property
    def plain_key(self) -> str:
        """The key of the same measure over all of a run's rules, on the searched rows."""
        return self.key.removeprefix(TOP_PREFIX).removeprefix(HELD_OUT_PREFIX)

    def on_held_out_rows(self) -> "Measure":
        return replace(
            self,
            key=HELD_OUT_PREFIX + self.key,
            title=f"held-out {self.title}",
            heading=f"Held-out {self.heading}",
        )

    def on_top_rules(self, k: int) -> "Measure":
        return replace(
            self,
            key=TOP_PREFIX + self.key,
            title=f"top-{k} {self.title}",
            heading=f"Top-{k} {self.heading}",
        )


_AGRAWAL = "Agrawal, Imieliński and Swami, 1993"
_BRIN = "Brin, Motwani, Ullman and Tsur, 1997"
_WITH_NO_RULES = "empty with no rules"

# Computed from a rule's four counts, in the order of the rows that `core/measures.py` fills.
FROM_COUNTS = (
    Measure(
        "support",
        "support",
        "Supp.",
        formula="xy / N",
        range="0 to 1",
        independent="x·y / (n·N)",
        undefined="0 if N = 0",
        source=_AGRAWAL,
    ),
    Measure(
        "confidence",
        "confidence",
        "Conf.",
        formula="xy / x",
        range="0 to 1",
        independent="b",
        undefined="0 if x = 0",
        source=_AGRAWAL,
    ),
    Measure(
        "lift",
        "lift",
        "Lift",
        decimals=2,
        unbounded=True,
        rope=0.05,
        formula="c / b",
        range="0 to n",
        independent="1",
        undefined="1 if x = 0 or y = 0",
        source=_BRIN,
    ),
    Measure(
        "conviction",
        "conviction",
        "Conv.",
        better=None,
        decimals=2,
        formula="(1 − b) / (1 − c)",
        range="0 to ∞",
        independent="1",
        undefined="1 if x = 0 or y = n; otherwise ∞ if c = 1",
        source=_BRIN,
    ),
    Measure(
        "certainty_factor",
        "certainty factor",
        "CF",
        formula="(c − b) / (1 − b) if c > b, otherwise (c − b) / b",
        range="−1 to 1",
        independent="0",
        undefined="0 if x = 0, y = 0 or y = n",
        source="Shortliffe and Buchanan, 1975; for rules, Berzal, Blanco, Sánchez and Vila, 2002",
    ),
    Measure(
        "netconf",
        "netconf",
        "Netconf",
        formula="c − (y − xy) / (n − x)",
        range="−1 to 1",
        independent="0",
        undefined="0 if x = 0 or x = n",
        source="Ahn and Kim, 2004",
    ),
    Measure(
        "yules_q",
        "Yule's Q",
        "Yule's Q",
        formula="(A − B) / (A + B), with A = xy · (n − x − y + xy) and B = (x − xy)(y − xy)",
        range="−1 to 1",
        independent="0",
        undefined="0 if A + B = 0",
        source="Yule, 1900",
    ),
)
LENGTH = Measure(
    "length",
    "rule length",
    "Length",
    better="lower",
    decimals=2,
    rope=0.1,
    formula="the conditions on both sides, those inside an OR included",
    range="2 or more",
)

# How far one rule can be trusted. `rules/evidence/` computes them.
EVIDENCE = (
    Measure(
        "confidence_low",
        "lower end of the confidence's 95% interval",
        "Low",
        better=None,
        formula="The lower end of the confidence's 95% interval: (xy + z²/2 − z·√(xy·(x − xy)/x"
        " + z²/4)) / (x + z²), with z = 1.96",
        range="0 to 1",
        undefined="0 if x = 0",
        source="Wilson, 1927",
    ),
    Measure(
        "confidence_high",
        "upper end of the confidence's 95% interval",
        "High",
        better=None,
        formula="The upper end: (xy + z²/2 + z·√(xy·(x − xy)/x + z²/4)) / (x + z²), with z = 1.96",
        range="0 to 1",
        undefined="1 if x = 0",
        source="Wilson, 1927",
    ),
    Measure(
        "reverse_confidence",
        "reverse confidence",
        "Reverse",
        better=None,
        formula="xy / y, the confidence of Y → X",
        range="0 to 1",
        undefined="0 if y = 0",
    ),
    Measure(
        "corrected_p",
        "corrected p-value",
        "Corrected p",
        better=None,
        formula="min(1, m·p), where p is the chance that independent sets of x and y rows share"
        " xy rows or more (Fisher's exact test, one-sided)",
        range="0 to 1",
        undefined="absent if m is unknown",
    ),
    Measure(
        "log10_corrected_p",
        "logarithm of the corrected p-value",
        "log10 p",
        better=None,
        formula="log₁₀ of `corrected_p`, which may itself be too small for a float",
        range="0 or less",
        undefined="absent if m is unknown",
    ),
    Measure(
        "design_effect",
        "design effect",
        "Effect",
        better=None,
        formula="How many rows count as one, where they are not independent. The interval and the"
        " p-value are computed from the four counts divided by it",
        range="1 or more",
        undefined="absent if it was not estimated",
        source="Kish, 1965",
    ),
)

N_RULES = Measure(
    "rules",
    "number of rules",
    "Rules",
    better=None,
    decimals=1,
    formula="The number of rules. A miner's rule is left out if each of its conditions "
    "selects the same rows, on the same column and side, as in an earlier rule.",
    range="0 or more",
)
COVERAGE = Measure(
    "coverage",
    "coverage",
    "Cov. %",
    decimals=1,
    rope=1,
    formula="The percentage of all rows that satisfy both sides of some rule.",
    range="0 to 100",
    undefined="0 with no rules",
)
DIVERSITY = Measure(
    "diversity",
    "diversity",
    "Divers.",
    formula="The mean distance between two rules of the set.",
    range="0 to 1",
    undefined="empty with fewer than two rules",
)
# These qualify the means of a set of rules, and are never tested.
SET_DETAILS = (
    Measure(
        "finite_conviction",
        "conviction where finite",
        "Finite conv.",
        better=None,
        decimals=2,
        formula="The mean of the finite convictions.",
        range="0 or more",
        undefined="empty if there are none",
    ),
    Measure(
        "infinite_conviction_share",
        "share of infinite conviction",
        "Share ∞ conv.",
        better=None,
        formula="The share of rules whose conviction is infinite.",
        range="0 to 1",
        undefined=_WITH_NO_RULES,
    ),
    Measure(
        "tiny_share",
        "share of rules that cover two rows or fewer",
        f"≤ {TINY} rows",
        better=None,
        formula=f"The share of rules with xy ≤ {TINY}.",
        range="0 to 1",
        undefined=_WITH_NO_RULES,
    ),
    Measure(
        "diversity_sample",
        "size of the sample for diversity",
        "Sample",
        better=None,
        decimals=0,
        formula="The number of rules that diversity was estimated from.",
        undefined="empty when diversity is exact",
    ),
)

# These judge a whole run. The arithmetic is in `judging/`.
INFORMATION = Measure(
    "information",
    "information",
    "Info.",
    formula="The bits a row that the run's ten best findings save.",
    range="up to about 10; negative if the rules mislead",
)
HELD_OUT_INFORMATION = INFORMATION.on_held_out_rows()
RECOVERY = Measure(
    "recovery",
    "recovery",
    "Recovery",
    formula="The share of a planted table's rules that the run found.",
    range="0 to 1",
)
WHOLE_RUN = {m.key: m for m in (HELD_OUT_INFORMATION, INFORMATION, RECOVERY)}

SECONDS = Measure(
    "seconds",
    "run time",
    "Seconds",
    better="lower",
    decimals=None,
    unbounded=True,
    rope=0.05,
)
EFFORT = (
    SECONDS,
    Measure("evaluations", "evaluations", "Evals.", better=None, decimals=0),
    Measure(
        "tautologies",
        "rules dropped as true by form",
        "Dropped",
        better=None,
        decimals=0,
    ),
)

# The measures' names, in the order of their columns.
MEASURES = tuple(measure.key for measure in FROM_COUNTS)
SUMMARY = (N_RULES.key, *MEASURES, LENGTH.key, COVERAGE.key, DIVERSITY.key)
DETAILS = tuple(measure.key for measure in SET_DETAILS)

_ON_SEARCHED_ROWS = (N_RULES, *FROM_COUNTS, LENGTH, COVERAGE, DIVERSITY, *SET_DETAILS, *EFFORT)
_ON_HELD_OUT_ROWS = {m.key: m.on_held_out_rows() for m in (*FROM_COUNTS, COVERAGE)}

# A column of held-out rows, and the measure that it repeats there.
HELD_OUT = {measure.key: key for key, measure in _ON_HELD_OUT_ROWS.items()}

# Every measure of a run, by its column in runs.csv.
CATALOGUE = {m.key: m for m in (*_ON_SEARCHED_ROWS, *_ON_HELD_OUT_ROWS.values())} | WHOLE_RUN

# What algorithms are tested on, in the order of a report.
BY_INTEREST = (
    *("certainty_factor", "netconf", "yules_q", "lift", "confidence", "support"),
    *("coverage", "diversity", "length", "seconds"),
)
TESTED = (
    *WHOLE_RUN,
    *(_ON_HELD_OUT_ROWS[key].key for key in BY_INTEREST if key in _ON_HELD_OUT_ROWS),
    *BY_INTEREST,
)
