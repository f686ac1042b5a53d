"""The grid that opens a report: on each measure, who leads, and whom it is shown to beat."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan

from qarmine.measures import HELD_OUT_PREFIX, N_RULES, TOP_PREFIX, Measure
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.nonparametric import DECIMALS
from qarmine.stats.prose.conclusions import nothing_tested, why_untested
from qarmine.stats.study import mean
from qarmine.stats.tables.table import (
    PARTIAL,
    Cell,
    Column,
    Table,
    Value,
    csv_table,
    measure_column,
    shown,
    text_column,
)
from qarmine.wording import capitalised, counted, listed

_BY_RANKS = "°"  # marks the rows that mean ranks decide, if Wilcoxon's test decides others
MARKED = "!"  # follows a leader whose means deserve no trust
_ROOM_FOR_TIES = 36  # letters
_UNDEFINED = Cell(nan)

# An algorithm's overall mean, by its label, a measure's key and the measure whose row shows it.
MeanOf = Callable[[str, str, Measure], Cell]


@dataclass(frozen=True)
class Lead:
    """One measure's row of the verdict.

    `seen`, `held_out` and `n_rules` are the first leader's means. A `mark` is the cause for which
    they deserve no trust. A leader that `is_picked` from a sweep has only exploratory wins.
    """

    comparison: Comparison
    seen: Cell = _UNDEFINED
    held_out: Cell = _UNDEFINED
    n_rules: Cell = _UNDEFINED
    mark: str = ""
    is_picked: bool = False

    @property
    def measure(self) -> Measure:
        return self.comparison.measure

    @cached_property
    def leaders(self) -> list[str]:
        """Those with the best mean rank, by their wins and then their means. None if all tie."""
        comparison = self.comparison
        if not comparison.mean_ranks or comparison.all_tied:
            return []
        n_wins = {name: len(beaten) for name, beaten in comparison.wins.items()}
        merits = map(mean, comparison.scores.merits().T.tolist())
        means = dict(zip(comparison.algorithms, merits, strict=True))
        return sorted(comparison.leaders, key=lambda a: (-n_wins[a], -round(means[a], DECIMALS)))

    @cached_property
    def beaten(self) -> list[str]:
        """Whom the first leader is shown to beat, by rank."""
        beaten = self.comparison.wins[self.leaders[0]] if self.leaders else []
        return [name for name in self.comparison.mean_ranks if name in beaten]

    def leader_text(self, room: int) -> str:
        """Name the leader, and those tied with it if so many letters allow."""
        if not self.leaders:
            return "all tied" if self.comparison.mean_ranks else "–"
        first, *others = self.leaders
        if not others:
            return first
        return _first_that_fits([f"{first} (tied with {listed(others)})", f"{first} (tied)"], room)

    @property
    def sign(self) -> str:
        """What follows the leader's name."""
        return f" {MARKED}" if self.mark else ""

    def beaten_text(self, room: int) -> str:
        """Name whom the leader is shown to beat, as fully as so many letters allow."""
        comparison, beaten = self.comparison, self.beaten
        if not comparison.deciding_test:
            return "not tested"
        if not beaten:
            return "none"
        unbeaten = [a for a in comparison.mean_ranks if a not in (*beaten, self.leaders[0])]
        texts = [", ".join(beaten) if unbeaten or len(beaten) < 3 else f"all {len(beaten)} others"]
        if unbeaten and len(beaten) > max(2, len(unbeaten)):
            texts.append(f"all but {', '.join(unbeaten)}")
        share = f"{len(beaten)} of {comparison.k - 1}"
        texts += (f"{share}: {', '.join(beaten[:n])}, …" for n in range(len(beaten) - 1, 0, -1))
        return _first_that_fits([*texts, share], room)

    def control_text(self) -> str:
        """Count the declared control's wins and losses."""
        comparison = self.comparison
        if comparison.exploratory or not comparison.pairs:
            return "–"
        n_lost = sum(comparison.control in beaten for beaten in comparison.wins.values())
        return f"{len(comparison.wins[comparison.control])}–{n_lost}"


_CSV_COLUMNS: dict[str, Callable[[Lead], Value]] = {
    "measure": lambda lead: lead.measure.key,
    "leader": lambda lead: "".join(lead.leaders[:1]),
    "rank": lambda lead: min(lead.comparison.mean_ranks.values(), default=nan),
    "seen": lambda lead: lead.seen,
    "held_out": lambda lead: lead.held_out,
    "beats": lambda lead: "; ".join(lead.beaten),
    "tied_with": lambda lead: "; ".join(lead.leaders[1:]),
    "test": lambda lead: lead.comparison.deciding_test,
    "datasets": lambda lead: lead.comparison.n,
    "rules": lambda lead: lead.n_rules,
    "mark": lambda lead: lead.mark,
    "from_sweep": lambda lead: "yes" if lead.is_picked else "no",
}


def _first_that_fits(texts: Sequence[str], room: int) -> str:
    """The first text of at most `room` letters, or else the last."""
    return next((text for text in texts if len(text) <= room), texts[-1])


def lead_on(
    comparison: Comparison,
    mean_of: MeanOf,
    mark_of: Callable[[str, Measure], str] = lambda label, measure: "",
    picked: Collection[str] = (),
) -> Lead:
    """Make a measure's row. `picked` are the settings of sweeps."""
    lead = Lead(comparison)
    if not comparison.mean_ranks:
        return lead
    leader = (lead.leaders or comparison.leaders)[0]  # if all tie, any of them will do
    top, key = TOP_PREFIX if lead.measure.of_top else "", lead.measure.plain_key
    seen, held_out, n_rules = (
        mean_of(leader, top + own, lead.measure)
        for own in (key, HELD_OUT_PREFIX + key, N_RULES.key)
    )
    if not lead.leaders:
        return Lead(comparison, seen, held_out)
    return Lead(
        comparison, seen, held_out, n_rules, mark_of(leader, lead.measure), leader in picked
    )


@dataclass(frozen=True)
class Verdict:
    """A `Lead` for each tested measure. `value_heading` heads the column of the leaders' means."""

    leads: Sequence[Lead]
    alpha: float
    value_heading: str

    @property
    def comparisons(self) -> list[Comparison]:
        return [lead.comparison for lead in self.leads]

    @property
    def control(self) -> str | None:
        """The declared control, if it was tested against several others."""
        return next((c.control for c in self.comparisons if c.omnibus and not c.exploratory), None)

    def table(
        self, room: int = sys.maxsize, *, is_terse: bool = False, with_causes: bool = True
    ) -> Table:
        """The grid, with `room` letters for those who are beaten. A terse one has short names.

        Without a column of the marks' causes, the note gives them.
        """
        has_held_out = any(not isnan(lead.held_out.value) for lead in self.leads)
        has_rules = any(not isnan(lead.n_rules.value) for lead in self.leads)
        control = text_column("control", "Control" if is_terse else "Control won–lost")
        marks = {lead.leaders[0]: lead.mark for lead in self.leads if lead.mark}
        columns = [
            text_column("measure"),
            text_column("leader"),
            Column("rules", "Rules", decimals=0).printed_if(has_rules),
            text_column("mark", "Beware").printed_if(bool(marks) and with_causes),
            Column("seen", self.value_heading),
            Column("held_out", "Held-out").printed_if(has_held_out),
            text_column("beats", "Shown to beat" if with_causes else "Beats", prose=True),
            control.printed_if(self.control is not None),
        ]
        rows = [self._row(lead, room, is_terse) for lead in self.leads]
        note = " ".join(self._notes())
        if marks:
            causes = "" if with_causes else ": " + ", ".join(f"{a} ({m})" for a, m in marks.items())
            note = f"{MARKED} Its rules, or most of them, carry little information{causes}. {note}"
        values = [[value(lead) for value in _CSV_COLUMNS.values()] for lead in self.leads]
        tidy = csv_table("verdict", list(_CSV_COLUMNS), values)
        return Table("verdict", "Who leads on what", columns, rows, note, tidy=tidy)

    @cached_property
    def _ranks_mark(self) -> str:
        is_mixed = len({c.by_ranks for c in self.comparisons if c.deciding_test}) > 1
        return _BY_RANKS if is_mixed else ""

    def _row(self, lead: Lead, room: int, is_terse: bool) -> list[Value]:
        measure = lead.measure
        name = measure.heading if is_terse else capitalised(measure.title)
        return [
            f"{name} ↓" if measure.better == "lower" else name,
            lead.leader_text(_ROOM_FOR_TIES) + lead.sign,
            lead.n_rules.value,
            lead.mark,
            shown(lead.seen, measure_column(measure)),
            shown(lead.held_out, measure_column(measure)),
            lead.beaten_text(room) + (self._ranks_mark if lead.comparison.by_ranks else ""),
            lead.control_text(),
        ]

    def _notes(self) -> Iterator[str]:
        comparisons = self.comparisons
        if any(c.mean_ranks for c in comparisons):
            has_lower = any(c.measure.better == "lower" for c in comparisons)
            has_partial = any(lead.seen.partial or lead.held_out.partial for lead in self.leads)
            lower = " (↓ lower is better)" if has_lower else ""
            fewer = f" ({PARTIAL} over fewer datasets)" if has_partial else ""
            yield f"The leader has the best mean rank{lower}; the values are its means{fewer}."
        if any(c.given.unmeasured for c in comparisons):
            yield "Both means of a held-out measure are over the datasets that have held-out rows."
        if paired := [c for c in comparisons if c.deciding_test == "wilcoxon"]:
            holm = " with Holm's adjustment" if paired[0].k > 2 else ""
            yield f"Wins are by Wilcoxon's test{holm}, at α = {self.alpha:g}."
            if few := [c for c in paired if c.n < c.datasets_needed]:
                yield f"There are too few datasets for that: it needs {few[0].datasets_needed}."
        if ranked := [c for c in comparisons if c.by_ranks]:
            first = ranked[0]
            against = "the leader (exploratory)" if first.exploratory else f"{first.control} only"
            yield (
                f"{self._ranks_mark} There are too few datasets for Wilcoxon tests of "
                f"{counted(first.k, 'algorithm')}, which need {first.datasets_needed}, so wins are "
                f"by Friedman's test and then Holm's against {against}, at α = {self.alpha:g}."
            ).lstrip()
            if not first.exploratory:
                yield f"So another leader can be shown to beat {first.control}, and no other."
        if folded := [c for c in comparisons if c.by_folds]:
            holm = " and Holm's adjustment" if folded[0].k > 2 else ""
            yield (
                f"On a single dataset, wins are by the corrected t-test over its folds{holm}, at "
                f"α = {self.alpha:g}, and say nothing of other datasets."
            )
            if any(c.n == 1 and not c.given.folds for c in comparisons):
                yield "That test takes only measures on held-out rows."
        if any(lead.is_picked for lead in self.leads):
            yield "The wins of a setting that was picked from a sweep here are exploratory."
        if self.control:
            yield f"The last column counts the wins and losses of the control, {self.control}."
        untested = (why_untested(c) for c in comparisons if not (folded and c.n == 1 and c.k > 1))
        if reasons := list(dict.fromkeys(filter(None, untested))):
            is_partly = paired or ranked or folded
            opening = "Not tested where" if is_partly else nothing_tested(comparisons)
            yield f"{opening} {listed(reasons)}."
