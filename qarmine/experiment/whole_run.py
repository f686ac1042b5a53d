"""The measures of a whole run: its information, and how many planted rules it recovers."""

import numpy as np

from qarmine.algorithms.constraints.targets import find_target
from qarmine.data.blanks import blanks_of
from qarmine.data.dataset import Dataset
from qarmine.judging.findings import (
    LEAST_OVERLAP,
    MOST_PICKED_FROM,
    MOST_READ,
    Shortlist,
    form_of,
    strongest,
)
from qarmine.judging.information import by_saving, information
from qarmine.judging.outcome import Outcomes, joint_information
from qarmine.measures import HELD_OUT_INFORMATION, INFORMATION, RECOVERY
from qarmine.rules.encode import encode
from qarmine.rules.formats.sources import RulesLike, RuleSource
from qarmine.rules.referee import ScoredRules, referee
from qarmine.rules.referee.rows import antecedent_rows, condition_rows
from qarmine.rules.rule import Rule
from qarmine.rules.ruleset import RuleSet
from qarmine.rules.syntax.binding import Binder
from qarmine.store.records import DatasetRecord


def reading_order(scored: ScoredRules, *, is_ranked: bool) -> np.ndarray:
    """The positions of the rules that are read at all, the first first."""
    if is_ranked or not len(scored):
        return np.arange(min(len(scored), MOST_PICKED_FROM))
    parts = [(m["certainty_factor"], m["support"]) for m in map(scored.measures, scored.parts())]
    return strongest(*np.hstack(parts))[:MOST_PICKED_FROM]


def shortlist(scored: ScoredRules, positions: np.ndarray) -> Shortlist:
    rules = scored.rules

    def text(place: int) -> str:
        given, then = ([rules.item_objects[i] for i in s] for s in rules.sides(positions[place]))
        return str(Rule(given, then))

    return Shortlist(_counts(scored, positions), text)


def _counts(scored: ScoredRules, positions: np.ndarray) -> np.ndarray:
    return np.vstack([scored.n[positions], scored.counts[:, positions]]).astype(float)


def whole_run(
    scored: ScoredRules, tested: ScoredRules | None, order: np.ndarray, record: DatasetRecord
) -> dict[str, float]:
    """Measure the rules, which `tested` has on any held-out rows, as they are read in `order`."""
    first, parts = order[:MOST_READ], [scored] if tested is None else [scored, tested]
    if scored.rules.fuzzy:  # sums of least degrees show a link between any two vague labels
        crisp = scored.rules.take(first).crisp()
        parts = [referee(crisp, part.dataset, keep_repeats=True) for part in parts]
        first = np.arange(len(first))
    rules, read, searched = parts[0].rules, shortlist(parts[0], first), scored.dataset
    if record.target is None:
        bits = information(read, *((_counts(part, first), part.dataset.n_rows) for part in parts))
    else:
        best = rules.take(first[[place for place, _ in by_saving(read)]])
        tables = [part.dataset for part in parts]
        classes = zip(tables, _classes(record.target, tables), strict=True)
        bits = joint_information(*(Outcomes(antecedent_rows(best, t), own) for t, own in classes))
    values = dict(zip((INFORMATION.key, HELD_OUT_INFORMATION.key), bits, strict=False))
    if record.planted:
        values[RECOVERY.key] = _recovery(record.planted, rules.take(first), read, searched)
    return values


def _classes(target: str, tables: list[Dataset]) -> list[np.ndarray]:
    """Give each row's outcome, or NaN, as the first table defines it. A number's is its half."""
    aim, _ = find_target(tables[0], target)
    is_flag = blanks_of(tables[0]).is_flag[aim.column]
    if aim.condition is not None:
        rows = (condition_rows(aim.condition, table, aim.attributes) for table in tables)
        return [np.where(is_judged[0] | is_flag, holds[0], np.nan) for holds, is_judged in rows]
    cells = [np.asarray(table.values[aim.column], float) for table in tables]
    if is_flag:
        return [np.isnan(own).astype(float) for own in cells]
    if tables[0].attributes[aim.column].kind == "nominal":
        return cells
    middle = np.nanmedian(cells[0])
    is_upper = np.greater if middle < np.nanmax(cells[0]) else np.greater_equal
    return [np.where(np.isnan(own), np.nan, is_upper(own, middle)) for own in cells]


def _recovery(planted: list[str], rules: RuleSet, read: Shortlist, table: Dataset) -> float:
    """The share of the planted rules whose consequent's column and rows some finding has."""
    truths = antecedent_rows(parsed(planted, table), table)
    rows, n_recovered = antecedent_rows(rules, table), 0
    findings = [(place, form.then) for place, form, fault in read.faults() if not fault]
    for text, truth in zip(planted, truths, strict=True):
        wanted = form_of(text).then
        found = rows[[place for place, then in findings if wanted <= then]]
        overlaps = (found & truth).sum(axis=1) / (found | truth).sum(axis=1)
        n_recovered += bool((overlaps >= LEAST_OVERLAP).any())
    return n_recovered / len(planted)


def parsed(rules: RulesLike, table: Dataset) -> RuleSet:
    """Read printed rules, or a run's file, on the table that they were found in."""
    return encode(RuleSource(rules).bound(Binder(table)), table.attributes).settled(table)
