"""How each column of `runs.csv` is named, printed and tested."""

from dataclasses import dataclass, replace
from typing import Literal

from qarmine.store.records import HELD_OUT

Direction = Literal["higher", "lower"]


@dataclass(frozen=True)
class Measure:
    """A quantity that algorithms are described or compared by.

    One without a `better` direction is only described. `decimals` of None prints three
    significant digits. Wilcoxon's test is given the logarithm of an `unbounded` measure.
    """

    key: str
    title: str
    heading: str
    better: Direction | None = "higher"
    decimals: int | None = 3
    unbounded: bool = False
    needs_rules: bool = True

    @property
    def held_out(self) -> bool:
        return self.key in HELD_OUT


def _on_held_out_rows(measure: Measure) -> Measure:
    return replace(
        measure,
        key=f"test_{measure.key}",
        title=f"held-out {measure.title}",
        heading=f"Held-out {measure.heading}",
    )


_SEARCHED = (
    Measure("rules", "number of rules", "Rules", None, 1, needs_rules=False),
    Measure("support", "support", "Supp."),
    Measure("confidence", "confidence", "Conf."),
    Measure("lift", "lift", "Lift", decimals=2, unbounded=True),
    Measure("conviction", "conviction", "Conv.", None, 2),
    Measure("certainty_factor", "certainty factor", "CF"),
    Measure("netconf", "netconf", "Netconf"),
    Measure("yules_q", "Yule's Q", "Yule's Q"),
    Measure("length", "rule length", "Length", "lower", 2),
    Measure("coverage", "coverage", "Cov. %", decimals=1, needs_rules=False),
    Measure("diversity", "diversity", "Divers."),
    Measure("seconds", "run time", "Seconds", "lower", None, unbounded=True, needs_rules=False),
    Measure("tiny_share", "share of rules that cover two rows or fewer", "≤ 2 rows", None),
    Measure("finite_conviction", "conviction where finite", "Finite conv.", None, 2),
    Measure("infinite_conviction_share", "share of infinite conviction", "Share ∞ conv.", None),
)
_HELD_OUT = tuple(_on_held_out_rows(m) for m in _SEARCHED if f"test_{m.key}" in HELD_OUT)
CATALOGUE = {measure.key: measure for measure in (*_SEARCHED, *_HELD_OUT)}

_BY_INTEREST = (
    *("certainty_factor", "netconf", "yules_q", "lift", "confidence", "support"),
    *("coverage", "diversity", "length", "seconds"),
)
TESTED = (*(f"test_{key}" for key in _BY_INTEREST if f"test_{key}" in HELD_OUT), *_BY_INTEREST)
