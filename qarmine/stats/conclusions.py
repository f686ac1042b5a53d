"""Plain sentences on what was tested and what may be concluded."""

from collections import defaultdict
from collections.abc import Iterator

from qarmine.stats.comparison import FRIEDMAN_IS_ROUGH_UP_TO, Comparison
from qarmine.stats.nonparametric import MOST_EXACT
from qarmine.stats.wording import listed, number

_MOST_WINNERS_NAMED = 4


def method(comparisons: list[Comparison]) -> list[str]:
    """Say what the tests are and how far they reach. Nothing, when no test was made."""
    tested = [comparison for comparison in comparisons if comparison.pairs]
    if not tested:
        return []
    sentences = [
        f"Tests are two-sided at α = {tested[0].alpha:g}, on one value for each dataset and "
        "algorithm; values that agree to nine decimals tie.",
        "A difference that is not shown may still exist: no test here shows equivalence.",
    ]
    if any(comparison.omnibus_rejects for comparison in tested):
        sentences.append(
            "Tests of mean ranks and pairwise Wilcoxon tests can disagree. Prefer Wilcoxon's: a "
            "gap in mean ranks depends on which other algorithms take part."
        )
    if len(tested) > 1:
        sentences.append(
            f"P-values are adjusted within each measure, not across the {len(tested)} measures, "
            "so choose the measure that matters before you read them."
        )
    if any(comparison.n > MOST_EXACT for comparison in tested):
        sentences.append(
            f"Wilcoxon's p is a normal approximation beyond {MOST_EXACT} untied datasets."
        )
    return sentences


def conclude(c: Comparison) -> Iterator[str]:
    """Say what one measure shows."""
    if c.k < 2:
        yield "Nothing is tested: fewer than two algorithms have a value."
    elif c.n == 0:
        yield "Nothing is tested: no dataset has a value for every algorithm."
    elif c.n == 1:
        yield f"Nothing is tested: one dataset, {c.scores.datasets[0]}, is too few."
    elif c.all_tied:
        yield f"No difference: the algorithms tie on {_datasets(c)}."
    elif c.k == 2:
        yield from _two_algorithms(c)
    else:
        yield _leaders(c)
        yield _omnibus(c)
        if c.omnibus_rejects:
            yield _against_control(c)
        yield from _all_pairs(c)


def _datasets(c: Comparison) -> str:
    n_given = len(c.given.datasets)
    return f"all {c.n} datasets" if c.n == n_given else f"{c.n} of the {n_given} datasets"


def _others(c: Comparison, names: list[str]) -> str:
    return f"all {len(names)} others" if len(names) == c.k - 1 else listed(names)


def _two_algorithms(c: Comparison) -> Iterator[str]:
    pair, test = c.pairs[0], c.pairs[0].test
    yield (
        f"Over {_datasets(c)}, {pair.first} beats {pair.second} on {test.wins}, ties on "
        f"{test.ties} and loses on {test.losses}."
    )
    evidence = f"Wilcoxon p = {number(test.p)}"
    if pair.winner is not None:
        effect = number(abs(test.rank_biserial), 2)
        yield f"So {pair.winner} is better ({evidence}, rank-biserial correlation {effect})."
    elif test.wins + test.losses < c.datasets_needed:
        yield (
            f"There are too few datasets to show a difference: the test needs "
            f"{c.datasets_needed} without a tie ({evidence})."
        )
    else:
        yield f"No difference is shown ({evidence})."


def _leaders(c: Comparison) -> str:
    best = min(c.mean_ranks.values())
    leaders = [name for name, rank in c.mean_ranks.items() if rank == best]
    verb = "has" if len(leaders) == 1 else "share"
    return f"Over {_datasets(c)}, {listed(leaders)} {verb} the best mean rank ({best:.2f})."


def _omnibus(c: Comparison) -> str:
    assert c.omnibus is not None
    evidence = f"Iman-Davenport p = {number(c.omnibus.iman_davenport_p)}"
    is_rough = c.n <= FRIEDMAN_IS_ROUGH_UP_TO
    if is_rough:
        evidence += ", approximate with so few datasets"
    if c.omnibus_rejects:
        return f"The ranks {'suggest' if is_rough else 'show'} an overall difference ({evidence})."
    return f"No overall difference in ranks is shown ({evidence})."


def _against_control(c: Comparison) -> str:
    beaten = [x.algorithm for x in c.contrasts if x.winner == c.control]
    ahead = [x.algorithm for x in c.contrasts if x.winner == x.algorithm]
    undecided = [x.algorithm for x in c.contrasts if x.winner is None]
    clauses = []
    if beaten:
        clauses.append(f"ranks better than {_others(c, beaten)}")
    if ahead:
        clauses.append(f"ranks worse than {_others(c, ahead)}")
    if not clauses:
        clauses.append("is not shown to differ in rank from any other")
    elif undecided:
        rest = "the rest" if len(undecided) > 2 else listed(undecided)
        clauses.append(f"is not shown to differ in rank from {rest}")
    finding = f"{c.control} {'; it '.join(clauses)} (Holm)."
    if c.exploratory:
        return f"Exploratory, as the control was picked for its rank: {finding}"
    return f"The control {finding}"


def _all_pairs(c: Comparison) -> Iterator[str]:
    if c.n < c.datasets_needed:
        yield (
            f"There are too few datasets for pairwise Wilcoxon tests with Holm's adjustment: "
            f"{c.k} algorithms need {c.datasets_needed}."
        )
        return
    beaten = defaultdict(list)
    for pair in c.pairs:
        if pair.winner is not None:
            beaten[pair.winner].append(pair.second if pair.winner == pair.first else pair.first)
    opening = "Pairwise Wilcoxon tests with Holm's adjustment separate"
    share = f"{sum(map(len, beaten.values())) or 'none'} of the {len(c.pairs)} pairs"
    if 0 < len(beaten) <= _MOST_WINNERS_NAMED:
        wins = (f"{a} is better than {_others(c, beaten[a])}" for a in c.mean_ranks if a in beaten)
        yield f"{opening} {share}: {'; '.join(wins)}."
    elif beaten:
        top = max((a for a in c.mean_ranks if a in beaten), key=lambda a: len(beaten[a]))
        yield f"{opening} {share}; among them, {top} is better than {_others(c, beaten[top])}."
    else:
        yield f"{opening} {share}."


def omissions(comparisons: list[Comparison]) -> Iterator[str]:
    """Name what the tests leave out, once for all the measures that leave out the same."""
    measures = defaultdict(list)
    for c in comparisons:
        if c.dropped_algorithms and c.k:
            reason = f"for having no value on any dataset: {listed(c.dropped_algorithms)}"
            measures[reason].append(c.measure.title)
        if c.dropped_datasets:
            reason = f"as some algorithm has no value there: {listed(c.dropped_datasets)}"
            measures[reason].append(c.measure.title)
    for reason, titles in measures.items():
        which = "" if len(titles) == len(comparisons) else f" of {listed(titles)}"
        yield f"Left out of the tests{which}, {reason}."
