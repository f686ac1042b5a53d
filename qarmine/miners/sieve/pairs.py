"""The first screening: the best rules between every two columns, on their coarse bins."""

import numpy as np

from qarmine.compiling.intrinsics import choose
from qarmine.core.compile import inline, kernel, routine
from qarmine.miners.sieve.grid import Grid
from qarmine.miners.sieve.merit import EVIDENCE, STRENGTH, filled_discount, merit
from qarmine.profiling.cuts import MAX_COARSE_BINS
from qarmine.profiling.structure.relations import Relations
from qarmine.progress import advance, step
from qarmine.threads import in_threads

_SIZE = MAX_COARSE_BINS + 2  # a column's cuts, and one more after the bin of its blanks
_PAIRS_PER_CELL = 8  # so many pairs of cells are screened in the time that threads reckon for one
_PER_PAIR = 4  # the most rules from one column to another, with antecedents that do not overlap
_N_GOALS = 2  # strength and evidence

# A rule between two columns, whose bounds are coarse cuts. If it is `opposed`, the antecedent makes
# the consequent's bins less likely.
PAIR = np.dtype(
    [
        ("merit", "f8"),
        ("antecedent", "i4"),
        ("start", "i4"),
        ("stop", "i4"),
        ("consequent", "i4"),
        ("consequent_start", "i4"),
        ("consequent_stop", "i4"),
        ("opposed", "?"),
    ],
    align=True,
)


@step("screening")
def best_pairs(grid: Grid, relations: Relations, n_kept: int) -> list[np.ndarray]:
    """Screen all pairs of columns, and give the `n_kept` best rules for each goal, best first."""
    n_columns = len(grid.columns)
    kept = [np.empty(0, PAIR) for _ in range(_N_GOALS)]
    to_beat = np.zeros(_N_GOALS)  # the merit of the last rule kept, once there are enough

    def screen(column: int) -> list[np.ndarray]:
        # A thread may see an earlier `to_beat`, but what that lets through is dropped below.
        found = np.empty((_N_GOALS, 2 * _PER_PAIR * (column + 1)), PAIR)
        counts = _screen_column(grid, column, relations.barred_from(column), to_beat.copy(), found)
        return [rules[:count] for rules, count in zip(found, counts, strict=True)]

    n_cells = grid.bins.size * grid.columns["consequent"].sum() // _PAIRS_PER_CELL
    for column, found in enumerate(in_threads(screen, range(n_columns), n_cells), 1):
        for goal, rules in enumerate(found):
            if len(better := rules[rules["merit"] > to_beat[goal]]):
                both = np.concatenate((kept[goal], better), dtype=PAIR)
                kept[goal] = both.take(np.argsort(-both["merit"], kind="stable")[:n_kept])
                to_beat[goal] = kept[goal][-1]["merit"] if len(kept[goal]) == n_kept else 0
        advance((column / n_columns) ** 2)
    return kept


@kernel
def _screen_column(
    grid: Grid, first: int, barred: np.ndarray, to_beat: np.ndarray, found: np.ndarray
) -> np.ndarray:
    """Screen a column with each one before it, in both directions.

    Each goal's rules that are above `to_beat` are written to `found[goal]`. Returns their numbers.
    """
    counts = np.empty(_SIZE * _SIZE, np.uint32)
    excess = np.empty((2, _SIZE, _SIZE))
    below = np.empty((2, _SIZE), np.int64)
    merits = np.empty((_N_GOALS, _SIZE, _SIZE))
    n_found = np.zeros(_N_GOALS, np.int64)
    for second in range(first):
        a, b = grid.columns[first], grid.columns[second]
        if barred[second] or not ((a.antecedent & b.consequent) | (b.antecedent & a.consequent)):
            continue
        _tabulate(grid, first, second, counts, excess, below)
        for way, (antecedent, consequent) in enumerate(((first, second), (second, first))):
            if grid.columns[antecedent].antecedent and grid.columns[consequent].consequent:
                _judge_intervals(
                    grid, antecedent, consequent, excess[way], below[way], below[1 - way], merits
                )
                for goal in range(_N_GOALS):
                    room = found[goal, n_found[goal] :]
                    n_found[goal] += _record_best(
                        grid, antecedent, consequent, excess[way], merits[goal], to_beat[goal], room
                    )
    return n_found


@routine
def _tabulate(
    grid: Grid, first: int, second: int, counts: np.ndarray, excess: np.ndarray, below: np.ndarray
) -> None:
    """Set `excess[0, i, j]` to xy·n - x·y for the rows below cuts i and j of the two columns.

    That is additive, so four corners give it for any two intervals. `excess[1]` is the transpose,
    and `below` gets the rows below each cut of the two columns. Only filled rows are counted.
    """
    height, width = grid.columns[first].n_coarse + 1, grid.columns[second].n_coarse + 1
    for cell in range(height * width):
        counts[cell] = 0
    for row in range(grid.bins.shape[1]):
        down, across = grid.coarse_bins[first, row], grid.coarse_bins[second, row]
        counts[down * np.uint64(width) + across] += 1

    joint = excess[0]
    for j in range(width + 1):
        joint[0, j] = 0
    for i in range(height):
        joint[i + 1, 0] = in_row = 0
        for j in range(width):
            in_row += counts[i * width + j]
            joint[i + 1, j + 1] = joint[i, j + 1] + in_row
    n = joint[height - 1, width - 1]
    for j in range(width):
        below[1, j] = joint[height - 1, j]
    for i in range(height):
        below[0, i] = joint[i, width - 1]
        for j in range(width):
            excess[0, i, j] = excess[1, j, i] = joint[i, j] * n - below[0, i] * below[1, j]


@inline
def _judge_intervals(
    grid: Grid,
    antecedent: int,
    consequent: int,
    excess: np.ndarray,
    below_x: np.ndarray,
    below_y: np.ndarray,
    merits: np.ndarray,
) -> None:
    """Set `merits[goal, start, stop]` for each antecedent interval, with its best consequent."""
    n_coarse, is_nominal = grid.columns[antecedent].n_coarse, grid.columns[antecedent].n_labels > 0
    n = below_x[n_coarse]
    discount = filled_discount(n, grid.bins.shape[1])
    for start in range(_n_usable(grid, antecedent)):
        for stop in range(start + 1, n_coarse + 1):
            merits[STRENGTH, start, stop] = merits[EVIDENCE, start, stop] = 0
            is_condition = stop == start + 1 if is_nominal else stop - start < n_coarse
            if is_condition:
                largest, low, high = _best_consequent(grid, consequent, excess, start, stop)
                x = below_x[stop] - below_x[start]
                y = below_y[high] - below_y[low]
                merits[STRENGTH, start, stop] = merit(STRENGTH, n, x, y, abs(largest) * discount)
                merits[EVIDENCE, start, stop] = merit(EVIDENCE, n, x, y, abs(largest) * discount)


@inline
def _record_best(
    grid: Grid,
    antecedent: int,
    consequent: int,
    excess: np.ndarray,
    merits: np.ndarray,
    to_beat: float,
    found: np.ndarray,
) -> int:
    """Write the rules of the best few antecedents that do not overlap. Returns their number."""
    n_starts, n_coarse = _n_usable(grid, antecedent), grid.columns[antecedent].n_coarse
    for n_found in range(_PER_PAIR):
        rule = found[n_found]
        rule.antecedent, rule.consequent = antecedent, consequent
        rule.merit = to_beat
        for start in range(n_starts):
            for stop in range(start + 1, n_coarse + 1):
                if merits[start, stop] > rule.merit:
                    rule.merit, rule.start, rule.stop = merits[start, stop], start, stop
        if rule.merit == to_beat:
            return n_found
        largest, rule.consequent_start, rule.consequent_stop = _best_consequent(
            grid, consequent, excess, rule.start, rule.stop
        )
        rule.opposed = largest < 0
        for start in range(min(n_starts, rule.stop)):
            for stop in range(rule.start + 1, n_coarse + 1):
                merits[start, stop] = 0
    return _PER_PAIR


@inline
def _n_usable(grid: Grid, column: int) -> int:
    """Count the coarse bins that a condition may start at: not one that gathers rare labels."""
    facts = grid.columns[column]
    return facts.n_coarse - (facts.n_labels > 0 and facts.n_bins > facts.n_coarse)


@inline
def _best_consequent(
    grid: Grid, consequent: int, excess: np.ndarray, start: int, stop: int
) -> tuple[float, int, int]:
    """Find the consequent whose excess with an antecedent interval is largest, of either sign.

    Returns that excess, and the consequent's start and stop. On ordered bins, these are the lowest
    and the highest point of the cumulative excess.
    """
    lowest = highest = 0.0
    lowest_at = highest_at = 0
    if grid.columns[consequent].n_labels:
        for label in range(_n_usable(grid, consequent)):
            of_label = excess[stop, label + 1] - excess[start, label + 1]
            of_label -= excess[stop, label] - excess[start, label]
            if abs(of_label) > abs(highest):
                highest, highest_at = of_label, label
        return highest, highest_at, highest_at + 1
    for cut in range(1, grid.columns[consequent].n_coarse + 1):
        level = excess[stop, cut] - excess[start, cut]
        lowest_at = choose(level < lowest, cut, lowest_at)
        highest_at = choose(level > highest, cut, highest_at)
        lowest, highest = min(lowest, level), max(highest, level)
    if lowest_at < highest_at:
        return highest - lowest, lowest_at, highest_at
    return lowest - highest, highest_at, lowest_at
