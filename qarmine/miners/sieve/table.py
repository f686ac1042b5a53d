"""Step 1: all that the sieve learns of a table before it searches."""

from dataclasses import dataclass, replace

import numpy as np

from qarmine.algorithms.task import Task
from qarmine.data.blanks import is_item
from qarmine.miners.sieve.columns import Sides, named_columns, usable_columns
from qarmine.miners.sieve.grid import MAX_LABELS, Grid, Term, build_grid
from qarmine.miners.sieve.matches import ANTECEDENT, CONSEQUENT, passing
from qarmine.profiling.cuts import Cuts, cut_column
from qarmine.profiling.dependence import Dependence, find_dependence
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.facts import Structure
from qarmine.profiling.features import Feature, parts_of
from qarmine.profiling.structure import find_structure
from qarmine.profiling.structure.relations import Relations
from qarmine.progress import step
from qarmine.threads import in_threads

_MANY_GROUPS = 30  # without a target, a key with so many labels is left out
_BALANCED = 0.45  # from this share on, neither of two classes is the rarer


@dataclass(frozen=True, eq=False)
class Table:
    """The searched columns, their bins, their structure, and how the rows depend on each other."""

    columns: list[Feature]
    cuts: list[Cuts]
    grid: Grid
    relations: Relations
    dependence: Dependence
    structure: tuple[Structure, ...]

    def is_number(self, column: int) -> bool:
        """Say whether a column has more than two values, and these in order."""
        return self.cuts[column].n_labels == 0 and self.cuts[column].n_bins > 2

    def is_long(self, term: Term) -> bool:
        """Say whether a term has two bounds, or holds on several labels."""
        cuts = self.cuts[term["column"]]
        if cuts.n_labels:
            return bool(term["stop"] > 1 or term["negated"])
        return bool(term["start"] > 0 and term["stop"] < cuts.n_bins)

    def is_set(self, term: Term) -> bool:
        """Say whether a term holds on several labels, few enough to be listed."""
        n_labels, n_listed = self.cuts[term["column"]].n_labels, int(term["stop"])
        n_holding = n_labels - n_listed if term["negated"] else n_listed
        return n_labels > 0 and 1 < n_holding <= MAX_LABELS

    def rarer_bin(self, column: int) -> int:
        """Of two classes, give the rarer; if they are about even, the later, such as yes or 1."""
        sizes = self.cuts[column].sizes
        return int(sizes[0] >= _BALANCED * sizes.sum())

    def without_repeated_values(self, grid: Grid) -> Grid:
        """Blank the values that only repeat another column's, so that no search rests on them."""
        if not self.relations.repeated_values:
            return grid
        columns, bins, coarse_bins = grid.columns.copy(), grid.bins.copy(), grid.coarse_bins.copy()
        for column, repeated_bin in self.relations.repeated_values:
            rows = bins[column] == repeated_bin
            bins[column, rows] = columns["n_bins"][column]
            coarse_bins[column, rows] = columns["n_coarse"][column]
            columns["complete"][column] = False
        return grid._replace(columns=columns, bins=bins, coarse_bins=coarse_bins)

    def free_columns(self, used: np.ndarray) -> np.ndarray:
        """List the columns that may join a rule on the `used` ones, its consequent's first."""
        is_free = self.grid.columns["antecedent"] & ~self.relations.barred_from(used[0])
        for column in used[1:]:
            is_free &= self.relations.families != self.relations.families[column]
        return np.flatnonzero(is_free)

    def design_effects(self, used: np.ndarray, failures: np.ndarray) -> np.ndarray:
        """Give the design effect of a rule's test, then of each condition's among the others.

        `used` has the column of each term, and `failures` is as in `Matches`, on all rows.
        """

        def side(terms: int) -> Side:
            columns = [column for position, column in enumerate(used) if terms >> position & 1]
            is_graded = len(columns) == 1 and self.is_number(columns[0])
            grades = self.grid.bins[columns[0]] if is_graded else None
            sources = {self.columns[c].source for c in columns if not self.columns[c].part}
            return Side(failures & terms == 0, grades, sources)

        outcome = side(CONSEQUENT)

        def effect_of(terms: int) -> float:
            rows = passing(failures, ANTECEDENT ^ terms)
            return self.dependence.design_effect(rows, side(terms), outcome)

        of_rule = effect_of(ANTECEDENT)
        if len(used) == 2:
            return np.array([of_rule, of_rule])
        return np.array([of_rule, *(effect_of(1 << position) for position in range(1, len(used)))])


@step("preparing")
def prepare_table(task: Task, sides: Sides, group: str | None, keep_structure: bool) -> Table:
    """Choose the columns to search, cut them into bins, and find what follows from what."""
    dataset, named = task.dataset, named_columns(task, sides)
    columns, copies = usable_columns(task, sides, keep_structure)
    dependence = find_dependence(dataset, [column.source for column in columns], group)
    keys = _keys_to_leave_out(task, dependence, named, group)
    columns = [c for c in columns if (c.antecedent or c.consequent) and c.source not in keys]
    columns += parts_of(dataset, columns)
    if task.whole_target is not None:
        # The target is a condition. The column that it tests joins, in no rule, so that the copies
        # of that column are found too.
        columns = [
            replace(c, title="the outcome") if c.source == task.target else c for c in columns
        ]
        columns.append(Feature(*task.whole_target, antecedent=False, consequent=False))

    bins = np.empty((len(columns), dataset.n_rows), np.uint16)
    cuts = list(in_threads(lambda c: cut_column(columns[c], bins[c]), range(len(bins)), bins.size))
    grid = build_grid(cuts, bins)
    relations = Relations(columns, task.target)
    if not (keep_structure or all(map(is_item, dataset.attributes))):
        find_structure(relations, cuts, bins, dependence)
        relations.allow(
            [c for c, column in enumerate(columns) if column.source in named and not column.part]
        )
    for c, column in enumerate(columns):
        is_kept = c not in relations.left_out and cuts[c].n_bins > 1
        grid.columns["antecedent"][c] = column.antecedent and is_kept
        grid.columns["consequent"][c] = column.consequent and is_kept
    return Table(columns, cuts, grid, relations, dependence, (*copies, *relations.findings))


def _keys_to_leave_out(
    task: Task, dependence: Dependence, named: set[int | None], group: str | None
) -> set[int]:
    """Find the columns that only identify groups of rows, and tell the user of them."""
    dataset, keys = task.dataset, dependence.units - named
    if task.target is None:  # a list of groups that stand out is news only about a chosen outcome
        keys |= {
            c for c in dependence.keys - named if len(dataset.attributes[c].labels) >= _MANY_GROUPS
        }
    for name in (dataset.names[key] for key in sorted(keys)):
        if name != group:
            task.note(f"left out {name!r}, which identifies groups of rows")
    return keys
