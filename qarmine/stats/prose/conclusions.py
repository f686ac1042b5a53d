"""Plain sentences on what was tested and what may be concluded."""

from collections.abc import Iterable, Iterator
from math import isnan

from qarmine.stats.inference.comparison import Comparison
from qarmine.wording import listed, number

_MOST_WINNERS_NAMED = 4
_NOT_SHOWN = "no difference is shown"
NO_RULES = (
    "An algorithm without rules on a dataset ranks last there, and loses as if its value were "
    "just short of the worst."
)


def lost_control(comparisons: list[Comparison]) -> Iterator[str]:
    """Yield a sentence if the declared control could not take part."""
    lost = [c for c in comparisons if c.declared_control and c.exploratory]
    lost = [c for c in lost if not c.given.missing.all()]
    if not lost:
        return
    control = lost[0].declared_control
    reason = "has no result" if control in lost[0].given.algorithms else "was left out"
    titles = listed(c.measure.title for c in lost)
    where = "" if len(lost) == len(comparisons) else f" on {titles}"
    yield f"The planned comparison was not made{where}: the control, {control}, {reason}."


def control_notes(comparisons: list[Comparison], tested: list[Comparison]) -> Iterator[str]:
    """Yield what a table of tests against the control must say. It has rows for the `tested`."""
    if any(c.exploratory for c in tested):
        yield "A control that was picked for its rank makes the verdicts exploratory."
    yield from lost_control(comparisons)


def whom_against(comparisons: list[Comparison]) -> str:
    """Name the control of these comparisons, and say so where the results chose it."""
    picked = "the best ranked algorithm, which was chosen from the results and so is exploratory"
    declared = [c.control for c in comparisons if not c.exploratory]
    if not declared:
        return picked
    others = [c.measure.title for c in comparisons if c.exploratory]
    return f"the control, {declared[0]}" + (f" (on {listed(others)}, {picked})" if others else "")


def why_untested(comparison: Comparison) -> str | None:
    """The reason that no test across datasets was made, or None if one was."""
    if comparison.given.nothing_found:
        return "no algorithm found a rule"
    if comparison.k == 0:
        return "no algorithm has a value"
    if comparison.k < 2:
        return "fewer than two algorithms have a value"
    if comparison.n == 0:
        return "no dataset has a value for every algorithm"
    if comparison.n == 1:
        return f"one dataset, {comparison.scores.datasets[0]}, is too few"
    return None


def nothing_tested(comparisons: Iterable[Comparison]) -> str:
    """The words that a reason from `why_untested` follows."""
    if any(c.has_enough_seeds or c.fold_pairs for c in comparisons):
        return "Nothing is tested across datasets:"
    return "Nothing is tested:"


def conclude(comparison: Comparison) -> Iterator[str]:
    """Say what one measure shows. What holds for all measures is left to the caveats."""
    if comparison.by_folds:
        yield _over_folds(comparison)
    elif reason := why_untested(comparison):
        yield f"{nothing_tested([comparison])} {reason}."
    elif comparison.all_tied:
        yield f"No difference: the algorithms tie on {_datasets(comparison)}."
    elif comparison.k == 2:
        yield from _two_algorithms(comparison)
    else:
        yield _omnibus(comparison)
        yield _leaders(comparison)
        if comparison.omnibus_rejects:
            yield _against_control(comparison)
        if comparison.n >= comparison.datasets_needed:
            yield from _all_pairs(comparison)


def _over_folds(comparison: Comparison) -> str:
    wins = [
        f"{pair.winner} is better than {pair.second if pair.winner == pair.first else pair.first} "
        f"(p = {number(pair.holm)})"
        for pair in comparison.fold_pairs
        if pair.winner
    ]
    least = number(min(pair.holm for pair in comparison.fold_pairs))
    none = f"{_NOT_SHOWN} (p {'=' if comparison.k == 2 else '≥'} {least})"
    return f"On this one dataset, by the corrected t-test over its folds, {listed(wins) or none}."


def _datasets(comparison: Comparison) -> str:
    n, n_given = comparison.n, len(comparison.given.datasets)
    return f"all {n} datasets" if n == n_given else f"{n} of the {n_given} datasets"


def _others(comparison: Comparison, names: list[str]) -> str:
    return f"all {len(names)} others" if len(names) == comparison.k - 1 else listed(names)


def _two_algorithms(comparison: Comparison) -> Iterator[str]:
    pair, test = comparison.pairs[0], comparison.pairs[0].test
    yield (
        f"Over {_datasets(comparison)}, {pair.first} beats {pair.second} on {test.wins}, ties on "
        f"{test.ties} and loses on {test.losses}."
    )
    evidence = f"Wilcoxon p = {number(test.p)}"
    if pair.winner is not None:
        effect = number(abs(test.rank_biserial), 2)
        yield f"So {pair.winner} is better ({evidence}, rank-biserial correlation {effect})."
    elif test.wins + test.losses < comparison.datasets_needed:
        yield (
            f"There are too few datasets to show a difference: the test needs "
            f"{comparison.datasets_needed} without a tie ({evidence})."
        )
    else:
        yield f"No difference is shown ({evidence})."


def _leaders(comparison: Comparison) -> str:
    leaders = comparison.leaders
    verb = "has" if len(leaders) == 1 else "share"
    best = comparison.mean_ranks[leaders[0]]
    return f"Of the {comparison.k}, {listed(leaders)} {verb} the best mean rank ({best:.2f})."


def _omnibus(comparison: Comparison) -> str:
    assert comparison.omnibus is not None
    finding = "the algorithms are not all alike" if comparison.omnibus_rejects else _NOT_SHOWN
    evidence = f"Iman-Davenport p = {number(comparison.omnibus.iman_davenport_p)}"
    if not isnan(comparison.exact_p):
        evidence += f", exact p = {number(comparison.exact_p)}"
    return f"Over {_datasets(comparison)} and all the algorithms together, {finding} ({evidence})."


def _against_control(comparison: Comparison) -> str:
    beaten = [x.algorithm for x in comparison.contrasts if x.winner == comparison.control]
    ahead = [x.algorithm for x in comparison.contrasts if x.winner == x.algorithm]
    undecided = [x.algorithm for x in comparison.contrasts if x.winner is None]
    clauses = []
    if beaten:
        clauses.append(f"ranks better than {_others(comparison, beaten)}")
    if ahead:
        clauses.append(f"ranks worse than {_others(comparison, ahead)}")
    if not clauses:
        clauses.append("is not shown to differ in rank from any other")
    elif undecided:
        rest = "the rest" if len(undecided) > 2 else listed(undecided)
        clauses.append(f"is not shown to differ in rank from {rest}")
    finding = f"{comparison.control} {'; it '.join(clauses)} (Holm)."
    if comparison.exploratory:
        return f"Exploratory, as the control was picked for its rank: {finding}"
    return f"The control {finding}"


def _all_pairs(comparison: Comparison) -> Iterator[str]:
    beaten = {a: comparison.wins[a] for a in comparison.mean_ranks if comparison.wins[a]}
    opening = "Pairwise Wilcoxon tests with Holm's adjustment separate"
    share = f"{sum(map(len, beaten.values())) or 'none'} of the {len(comparison.pairs)} pairs"
    if 0 < len(beaten) <= _MOST_WINNERS_NAMED:
        wins = (f"{a} is better than {_others(comparison, own)}" for a, own in beaten.items())
        yield f"{opening} {share}: {'; '.join(wins)}."
    elif beaten:
        top = max(beaten, key=lambda a: len(beaten[a]))
        losers = _others(comparison, beaten[top])
        yield f"{opening} {share}; among them, {top} is better than {losers}."
    else:
        yield f"{opening} {share}."
