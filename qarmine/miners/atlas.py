"""Atlas.

Atlas looks for the rules that say most about each column. Like MAP-Elites, it keeps the best rule
of each kind in a map. It improves a rule by passes over sorted columns, where the thesis's miners
move a bound at random. It can be stopped at any time.

**Worth.** A rule has one consequent and up to three other conditions, each an interval, a label or
the negation of one. Its *bits* are n times the mutual information of its two sides. Its *cost* is
the bits that name each condition's column and bounds, and five more for each condition past the
second. Its *worth* is its bits less its cost; a tenth of its rise in confidence scales the bits, so
that of two forms of one finding the surer wins.

**The map** has a cell for each consequent column, band of support and length, and a *lead* for each
column: its worthiest rule whose converse is not a worthier lead. With a target, the first
antecedent's column takes the consequent's place. **The front** has a cell for each step of lift and
each length, which keeps the highest certainty factor × support.

**A pass** holds all conditions but one, and counts the rule at a few cuts of that one's column. The
cuts make `n_parts` equal parts from a random start, and lie ever closer near the present bounds if
the rule pays its cost. One bound is held while the other tries every cut, and then the reverse.
Each try is an evaluation. **A climb** passes over each condition in turn, until none moves or each
has had two turns. The map and the front are offered the result of every pass.

**A step** does one of three things, and then climbs:

1. It starts afresh, from a random consequent on the next column, and adds the best condition of
   `n_columns` random columns, and then another. Every column has a start before anything else.
2. It varies the worthier of two random cells of the map: it draws the consequent again, swaps it
   with another condition, or drops, replaces or adds a condition.
3. It varies a cell of the front, and climbs by certainty factor × support × (lift / goal)⁴, for a
   random goal above which lift adds nothing. These steps grow towards `front_share` of all.

**The answer** is the worthiest rule of each consequent column, then further rules that still pay
their cost when an earlier one is known, and then the front. Each condition of a longer antecedent
must pay for itself. If no rule saves eight bits more than it costs, none is given.

The costs guard against noise but are no test: on a table of a few dozen rows, rules can fit too
well. For tested rules, use the sieve. [The benchmarks](../benchmarks.md#atlas) have its comparison
with the thesis's miners, and an ablation.
"""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from qarmine import kit
from qarmine.kit import Population, Workspace

_EMPTY = -np.inf  # the fitness of a cell without a rule
_FOR_WORTH = 0.0  # a climb's aim. Any other is a lift, at which it seeks performance.
_CLIMBER = -1  # the slot of the rule that is being improved
_MAP, _FRONT = 0, 1
_MARGIN = 5.0  # the bits that each condition of an antecedent saves beyond its cost, ...
_EVIDENCE = 8.0  # ... and those that some rule must save, or else none is given
_MOST_FINDINGS = 100
_FRONT_DELAY = 200_000  # evaluations, after which the front has half its share of the climbs
_LONGEST_GENERATION = 20_000  # evaluations

Found = tuple[float, int, int, bool, tuple[int, int, int, int]]  # score, levels, negated, counts


class Parameters(kit.Parameters):
    max_evaluations: kit.MaxEvaluations | None = Field(  # type: ignore[assignment]
        None,
        description="How many candidates to score. By default three million, more on a very wide "
        "table, and fewer on a very long one.",
    )
    max_length: kit.Count = Field(4, ge=2, le=10, description="The most conditions in a rule.")
    n_bands: kit.Count = Field(8, ge=1, le=100, description="The map's bands of support.")
    n_steps: kit.Count = Field(80, ge=1, le=1000, description="The front's steps of lift.")
    n_parts: kit.Count = Field(8, ge=1, le=10**6, description="The parts of a column in a pass.")
    n_columns: kit.Count = Field(16, ge=1, description="The columns tried for a new condition.")
    zooms: bool = Field(True, description="Cut ever finer near the bounds of a worthy rule.")
    front_share: kit.Fraction = Field(0.4, description="The climbs that serve the front.")
    fresh_share: kit.Fraction = Field(0.3, description="The other climbs that start afresh.")
    penalty: float = Field(1.0, ge=0, le=1e6, description="Multiplies the cost of a rule.")


@kit.by_reference
class Atlas(NamedTuple):
    """The slots of `rules` are each column's lead, the map's cells, the front's and the climber."""

    rules: Population  # `fitness` is a rule's worth, but in the front its performance
    front_start: int
    filled: np.ndarray  # int64, (2, slots): the cells in use of the map, and of the front
    n_filled: np.ndarray  # int64, (2,)
    n_starts: np.ndarray  # int64, (1,)
    has_evidence: np.ndarray  # bool, (1,)
    columns: np.ndarray  # int64: those that vary, in an order that keeps changing
    turns: np.ndarray  # the same, in the order in which they get a fresh start
    costs: np.ndarray  # float64, (columns, 2): the bits of a condition with one bound, and two
    k_log_k: np.ndarray  # float64, (rows + 1,): in bits
    rest: kit.Pass


def search(task: kit.Task, params: Parameters) -> kit.Generations:
    domains, n_lengths = task.index.columns, params.max_length - 1
    columns = np.flatnonzero(domains["stop"] - domains["first"] + domains["flag"] > 1)
    front_start = len(domains) * (1 + params.n_bands * n_lengths)
    rules = kit.new_population(front_start + params.n_steps * n_lengths + 1, params.max_length)
    rules.fitness[:] = _EMPTY
    atlas = Atlas(
        rules=rules,
        front_start=front_start,
        filled=np.empty((2, len(rules.keys)), np.int64),
        n_filled=np.zeros(2, np.int64),
        n_starts=np.zeros(1, np.int64),
        has_evidence=np.zeros(1, bool),
        columns=columns,
        turns=columns.copy(),
        costs=np.zeros((len(domains), 2)),
        k_log_k=np.zeros(task.dataset.n_rows + 1),
        rest=kit.new_pass(task.index),
    )
    work = kit.new_workspace(task, kit.as_settings(params, zooms=int(params.zooms)))
    task.why_empty = "none saves clearly more bits than it takes to describe"
    while True:
        _explore(work, atlas)
        yield lambda: _ranked(task, work, atlas)


@kit.kernel
def _explore(work: Workspace, atlas: Atlas) -> None:
    meter = work.meter[0]
    if meter.spent == 0:
        _tabulate(work, atlas)
    while kit.goes_on(work.meter):
        end = meter.spent + min(1 + meter.spent // 8, _LONGEST_GENERATION)
        while meter.spent < end and kit.has_budget(work.meter):
            _step(work, atlas)


@kit.inline
def _tabulate(work: Workspace, atlas: Atlas) -> None:
    bit = kit.log(2.0)
    for k in range(2, len(atlas.k_log_k)):
        atlas.k_log_k[k] = k * kit.log(float(k)) / bit
    for column in atlas.columns:
        domain = work.index.columns[column]
        levels = kit.log(float(domain.stop - domain.first + domain.flag)) / bit
        bound = levels if domain.nominal else min(levels, kit.log(levels + 1) / bit + 0.5)
        one = kit.log(float(len(atlas.columns))) / bit + bound
        atlas.costs[column, 0] = work.settings.penalty * one
        atlas.costs[column, 1] = work.settings.penalty * (one + 0.7 * levels * (not domain.nominal))


@kit.inline
def _step(work: Workspace, atlas: Atlas) -> None:
    """Start a rule afresh, or vary one of the map or the front, and let it climb."""
    rng, rules, settings, meter = work.rng, atlas.rules, work.settings, work.meter[0]
    meter.spent += 1
    front_share = settings.front_share * meter.spent / (meter.spent + _FRONT_DELAY)
    is_young = atlas.n_starts[0] < len(atlas.turns) or atlas.n_filled[_MAP] == 0
    if not is_young and atlas.has_evidence[0] and kit.random(rng) < front_share:
        step = (1 + kit.below(rng, settings.n_steps)) / settings.n_steps
        _vary(work, atlas, _draw_cell(work, atlas, _FRONT), 1 / (step * step))
    elif is_young or kit.random(rng) < settings.fresh_share:
        _start_afresh(work, atlas)
    else:
        one, other = _draw_cell(work, atlas, _MAP), _draw_cell(work, atlas, _MAP)
        _vary(work, atlas, one if rules.fitness[one] > rules.fitness[other] else other, _FOR_WORTH)


@kit.inline
def _draw_cell(work: Workspace, atlas: Atlas, part: int) -> int:
    return atlas.filled[part, kit.below(work.rng, atlas.n_filled[part])]


@kit.routine
def _start_afresh(work: Workspace, atlas: Atlas) -> None:
    """Give the next column a rule of two conditions, and then of three."""
    genes, member = atlas.rules.genes[_CLIMBER], atlas.rules.members[_CLIMBER]
    turn = atlas.n_starts[0] % len(atlas.turns)
    if turn == 0:
        kit.draw_to_front(work.rng, atlas.turns, len(atlas.turns), len(atlas.turns))
    atlas.n_starts[0] += 1
    member.length = 1
    if work.target < 0:
        _draw_consequent(work, genes[0], atlas.turns[turn])
        _fit_best(work, atlas, 1, atlas.columns, _FOR_WORTH)
    else:
        _draw_consequent(work, genes[0], work.target)
        _fit_best(work, atlas, 1, atlas.turns[turn : turn + 1], _FOR_WORTH)
    if member.length > 1:
        _climb(work, atlas, _FOR_WORTH)
    if 1 < member.length < len(genes):
        _fit_best(work, atlas, 2, atlas.columns, _FOR_WORTH)
        _climb(work, atlas, _FOR_WORTH)


@kit.routine
def _vary(work: Workspace, atlas: Atlas, cell: int, aim: float) -> None:
    """Copy a cell's rule, change it in one way, and let it climb."""
    kit.copy_rule(atlas.rules, _CLIMBER, atlas.rules, cell)
    genes, member = atlas.rules.genes[_CLIMBER], atlas.rules.members[_CLIMBER]
    move, position = kit.below(work.rng, 6), 1 + kit.below(work.rng, member.length - 1)
    if move == 0:
        _draw_consequent(work, genes[0], genes[0].column)
    elif move == 1 and work.target < 0:
        _swap(genes[0], genes[position])
    elif move == 2 and member.length > 2:
        member.length -= 1
        _swap(genes[position], genes[member.length])
    else:
        if move == 3 and work.target < 0:
            position = 0
        elif move > 3 and member.length < len(genes):
            position = member.length
        _fit_best(work, atlas, position, atlas.columns, aim)
    _climb(work, atlas, aim)


@kit.routine
def _draw_consequent(work: Workspace, gene: kit.Gene, column: int) -> None:
    """Take a random row's label, or its value with all below, all above, or those up to another."""
    index, rng, domain = work.index, work.rng, work.index.columns[column]
    n_filled, order = index.edges[domain.stop].rank, index.order[column]
    one = other = kit.signed(index.row_levels[column, order[kit.below(rng, n_filled)]])
    if not domain.nominal:
        drawn = kit.signed(index.row_levels[column, order[kit.below(rng, n_filled)]])
        other = (kit.signed(domain.first), domain.stop - 1, drawn)[kit.below(rng, 3)]
    if work.has_outcome:  # the last of the column's two labels
        one = other = domain.stop - 1
    elif abs(one - other) == domain.stop - domain.first - 1:  # which would take in every value
        other = one
    negated = not work.has_outcome and kit.below(rng, 4) == 0
    kit.set_levels(index, gene, column, min(one, other), max(one, other) + 1, negated)


@kit.inline
def _swap(a: kit.Gene, b: kit.Gene) -> None:
    a.low, a.high, b.low, b.high = b.low, b.high, a.low, a.high
    a.first, a.stop, b.first, b.stop = b.first, b.stop, a.first, a.stop
    a.column, a.negated, b.column, b.negated = b.column, b.negated, a.column, a.negated


@kit.routine
def _fit_best(work: Workspace, atlas: Atlas, free: int, columns: np.ndarray, aim: float) -> None:
    """Pass over some of the columns that the rule lacks, and put the best condition at `free`."""
    n_drawn = min(len(columns), work.settings.n_columns)
    kit.draw_to_front(work.rng, columns, len(columns), n_drawn)
    kit.hold_rest(work, atlas.rest, atlas.rules, _CLIMBER, free)
    best, chosen = (_EMPTY, 0, 0, False, (0, 0, 0, 0)), 0
    for column in columns[:n_drawn]:
        if not _tests(atlas.rules, _CLIMBER, 0, column) and kit.has_budget(work.meter):
            domain = work.index.columns[column]
            found = _pass(work, atlas, free, column, (domain.first, domain.stop), False, aim)
            if found[0] > best[0]:
                best, chosen = found, column
    _keep(work, atlas, free, chosen, best)


@kit.routine
def _climb(work: Workspace, atlas: Atlas, aim: float) -> None:
    """Fit each condition in turn, the consequent last, until none moves or each has had two."""
    genes, member = atlas.rules.genes[_CLIMBER], atlas.rules.members[_CLIMBER]
    n_settled = 0
    for turn in range(2 * member.length):
        free = member.length - 1 - turn % member.length
        gene = genes[free]
        bounds, negated = (gene.first, gene.stop), gene.negated
        if (free or not work.has_outcome) and kit.has_budget(work.meter):
            is_worthy = _bits(atlas, _counts(atlas, _CLIMBER)) > _cost(work, atlas, _CLIMBER)
            zooms = work.settings.zooms > 0 and (is_worthy or aim != _FOR_WORTH)
            kit.hold_rest(work, atlas.rest, atlas.rules, _CLIMBER, free)
            found = _pass(work, atlas, free, gene.column, bounds, zooms, aim)
            _keep(work, atlas, free, gene.column, found)
        is_same = bounds == (gene.first, gene.stop) and negated == gene.negated
        n_settled = n_settled + 1 if is_same else 1
        if n_settled == member.length:
            return


@kit.routine
def _pass(
    work: Workspace,
    atlas: Atlas,
    free: int,
    column: int,
    bounds: tuple[int, int],
    zooms: bool,
    aim: float,
) -> Found:
    """Find a column's best condition: hold one bound and move the other, then the other way."""
    rest, domain = atlas.rest, work.index.columns[column]
    last = kit.count_cuts(work, rest, column, work.settings.n_parts, bounds, zooms) - 1
    best, start, stop, negated, anchor = _EMPTY, 0, 0, False, 0
    if bounds[0] > domain.first and bounds[1] < domain.stop:
        kept = bounds[kit.below(work.rng, 2)]
        while rest.cuts[anchor, 0] < kept:
            anchor += 1
    for _ in range(1 if domain.nominal or last < 3 else 2):
        held = anchor
        n_candidates = last if domain.nominal or domain.flag or held else last - 1
        work.meter[0].spent += n_candidates
        for cut in range(1, n_candidates + 1):
            a, b = (cut - 1, cut) if domain.nominal else (min(held, cut), max(held, cut))
            is_outside, counts = kit.richer_part(rest, free, a, b)
            n, x, y, xy = counts
            if xy * n > x * y:
                if aim == _FOR_WORTH:
                    score = _bits(atlas, counts) - atlas.costs[column, int(a > 0 and b < last)]
                else:
                    share = min(1.0, kit.lift(n, x, y, xy) / aim)
                    score = kit.certainty_factor(n, x, y, xy) * xy * share * share * share * share
                if score > best:
                    best, start, stop, negated, anchor = score, a, b, is_outside, cut
        if anchor in (held, last):
            break
    counts = kit.richer_part(rest, free, start, stop)[1]
    return best, rest.cuts[start, 0], rest.cuts[stop, 0], negated, counts


@kit.routine
def _keep(work: Workspace, atlas: Atlas, free: int, column: int, found: Found) -> None:
    """Give the climber what a pass found, and offer it to the map, the front and the leads."""
    score, first, stop, negated, (n, x, y, xy) = found
    if score == _EMPTY:
        return
    rules, settings = atlas.rules, work.settings
    genes, member = rules.genes[_CLIMBER], rules.members[_CLIMBER]
    kit.set_levels(work.index, genes[free], column, first, stop, negated)
    member.length = max(member.length, free + 1)
    member.n, member.x, member.y, member.xy = n, x, y, xy
    bits, cost = _bits(atlas, (n, x, y, xy)), _cost(work, atlas, _CLIMBER)
    worth = bits * (1 + (xy / x - y / n) / 10) - cost
    atlas.has_evidence[0] |= bits > cost + _EVIDENCE

    n_lengths, length = len(genes) - 1, member.length - 2
    home = genes[0].column if work.target < 0 else genes[1].column
    band = home * settings.n_bands + settings.n_bands * xy // n
    _offer(atlas, _MAP, len(work.index.columns) + band * n_lengths + length, worth)
    if bits > cost / 2:
        step = int(settings.n_steps / math.sqrt(kit.lift(n, x, y, xy)))
        cell = atlas.front_start + min(step, settings.n_steps - 1) * n_lengths + length
        _offer(atlas, _FRONT, cell, kit.certainty_factor(n, x, y, xy) * xy)
    if worth > rules.fitness[home]:
        _offer_as_lead(rules, home, worth)


@kit.inline
def _offer(atlas: Atlas, part: int, cell: int, fitness: float) -> None:
    if atlas.rules.fitness[cell] == _EMPTY:
        atlas.filled[part, atlas.n_filled[part]] = cell
        atlas.n_filled[part] += 1
    if fitness > atlas.rules.fitness[cell]:
        kit.copy_rule(atlas.rules, cell, atlas.rules, _CLIMBER)
        atlas.rules.fitness[cell] = fitness


@kit.inline
def _offer_as_lead(rules: Population, home: int, worth: float) -> None:
    """Of two leads that are each other's converse, only the worthier stays."""
    antecedent = rules.genes[_CLIMBER, 1 : rules.members[_CLIMBER].length]
    for gene in antecedent:
        if rules.fitness[gene.column] > worth and _is_converse(rules, gene.column, _CLIMBER):
            return
    for gene in antecedent:
        if _is_converse(rules, gene.column, _CLIMBER):
            rules.fitness[gene.column] = _EMPTY
    kit.copy_rule(rules, home, rules, _CLIMBER)
    rules.fitness[home] = worth


@kit.inline
def _is_converse(rules: Population, one: int, other: int) -> bool:
    then, other_then = rules.genes[one, 0].column, rules.genes[other, 0].column
    return _tests(rules, one, 1, other_then) and _tests(rules, other, 1, then)


@kit.inline
def _tests(rules: Population, slot: int, start: int, column: int) -> bool:
    """Say whether a rule's genes from `start` on test a column."""
    is_tested = False
    for position in range(start, rules.members[slot].length):
        is_tested |= rules.genes[slot, position].column == column
    return is_tested


@kit.inline
def _counts(atlas: Atlas, slot: int) -> tuple[int, int, int, int]:
    member = atlas.rules.members[slot]
    return kit.signed(member.n), member.x, member.y, member.xy


@kit.inline
def _bits(atlas: Atlas, counts: tuple[int, int, int, int]) -> float:
    """Give n times the mutual information of a rule's two sides."""
    (n, x, y, xy), f, at = counts, atlas.k_log_k, np.uint64
    cells = f[at(xy)] + f[at(x - xy)] + f[at(y - xy)] + f[at(n - x - y + xy)]
    return cells + f[at(n)] - f[at(x)] - f[at(n - x)] - f[at(y)] - f[at(n - y)]


@kit.inline
def _cost(work: Workspace, atlas: Atlas, slot: int) -> float:
    cost = _MARGIN * (atlas.rules.members[slot].length - 2)
    for gene in atlas.rules.genes[slot, : atlas.rules.members[slot].length]:
        cost += _cost_of(work, atlas, gene)
    return cost


@kit.inline
def _cost_of(work: Workspace, atlas: Atlas, gene: kit.Gene) -> float:
    domain = work.index.columns[gene.column]
    return atlas.costs[gene.column, int(gene.first > domain.first and gene.stop < domain.stop)]


def _ranked(task: kit.Task, work: Workspace, atlas: Atlas) -> kit.RuleSet:
    rules = atlas.rules
    by_worth = np.argsort(-rules.fitness[: atlas.front_start], kind="stable")
    slots = _choose(work, atlas, by_worth[rules.fitness[by_worth] > _MARGIN])
    genes = rules.genes[slots]
    is_used = np.arange(genes.shape[1]) < rules.members["length"][slots, None]
    genes["role"] = np.where(is_used, kit.ANTECEDENT, kit.UNUSED)
    genes["role"][:, 0] = kit.CONSEQUENT
    return kit.as_rules(task, genes)


@kit.kernel
def _choose(work: Workspace, atlas: Atlas, worthy: np.ndarray) -> np.ndarray:
    """List a finding for each consequent column, then further findings, and then the front."""
    rules, rest, n_lengths = atlas.rules, atlas.rest, atlas.rules.genes.shape[1] - 1
    chosen, size = np.empty(_MOST_FINDINGS + len(rules.keys), np.int64), 0
    covers = np.empty((_MOST_FINDINGS, len(rest.rows)), np.uint64)  # of their antecedents
    for is_first_round in (True, False):
        for slot in worthy:
            then, is_new = rules.genes[slot, 0].column, size < _MOST_FINDINGS
            for earlier in chosen[:size]:
                is_taken = is_first_round and rules.genes[earlier, 0].column == then
                is_new = is_new and not (is_taken or _is_converse(rules, slot, earlier))
            if is_new and atlas.has_evidence[0] and _is_lean(work, atlas, slot):
                kit.hold_rest(work, rest, rules, slot, rules.members[slot].length)
                for place in range(size):
                    if is_new and rules.genes[chosen[place], 0].column == then:
                        is_new = _adds_to(work, atlas, slot, covers[place])
                if is_new:
                    for word in range(len(rest.rows)):
                        covers[size, word] = rest.rows[word]
                    chosen[size], size = slot, size + 1

    best = np.zeros(n_lengths)  # the performance at this lift or more, and each length or less
    findings = chosen[:size]
    for cell in range(atlas.front_start, (len(rules.keys) - 1) * (size > 0)):
        length = (cell - atlas.front_start) % n_lengths
        if rules.fitness[cell] > best[length] and _is_sound(work, atlas, cell, findings):
            chosen[size], size = cell, size + 1
            for longer in range(length, n_lengths):
                best[longer] = max(best[longer], rules.fitness[cell])
    return chosen[:size]


@kit.inline
def _is_sound(work: Workspace, atlas: Atlas, slot: int, findings: np.ndarray) -> bool:
    """Say whether a rule is lean, and either pays its cost or has the columns of a finding."""
    is_backed = _bits(atlas, _counts(atlas, slot)) > _cost(work, atlas, slot) + _MARGIN
    for finding in findings:
        is_alike = atlas.rules.members[finding].length == atlas.rules.members[slot].length
        for gene in atlas.rules.genes[slot, : atlas.rules.members[slot].length]:
            is_alike &= _tests(atlas.rules, finding, 0, gene.column)
        is_backed |= is_alike
    return is_backed and _is_lean(work, atlas, slot)


@kit.routine
def _is_lean(work: Workspace, atlas: Atlas, slot: int) -> bool:
    """Say whether each condition of a longer antecedent saves clearly more than it costs."""
    bits, length = _bits(atlas, _counts(atlas, slot)), atlas.rules.members[slot].length
    for free in range(1, length if length > 2 else 0):
        kit.hold_rest(work, atlas.rest, atlas.rules, slot, free)
        without = _bits(atlas, kit.counts_within(atlas.rest, atlas.rest.known))
        if bits - without <= _MARGIN + _cost_of(work, atlas, atlas.rules.genes[slot, free]):
            return False
    return True


@kit.inline
def _adds_to(work: Workspace, atlas: Atlas, slot: int, cover: np.ndarray) -> bool:
    """Say whether the rule that is held still saves bits once an earlier antecedent is known."""
    (n, x, y, xy), inside = _counts(atlas, slot), kit.counts_within(atlas.rest, cover)
    outside = n - inside[0], x - inside[1], y - inside[2], xy - inside[3]
    needed = max(_cost(work, atlas, slot), _bits(atlas, (n, x, y, xy)) / 4)
    return _bits(atlas, inside) + _bits(atlas, outside) > needed


def _default_budget(dataset: kit.Dataset) -> int:
    n_columns, n_rows = dataset.values.shape
    return min(max(3_000_000, 50 * n_columns**2), 300_000_000_000 // n_rows)


ALGORITHM = kit.Algorithm(
    "atlas",
    search,
    Parameters,
    summary="a map of the most informative rules, improved by passes over sorted columns",
    aims_at_target=True,
    ranks_rules=True,
    default_budget=_default_budget,
)
