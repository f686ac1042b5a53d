"""What the tests left out and how far they reach, said once for all the measures."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from qarmine.stats.inference.comparison import FRIEDMAN_IS_ROUGH_UP_TO, Comparison
from qarmine.stats.inference.nonparametric import MOST_EXACT
from qarmine.stats.prose.caveats import Caveat
from qarmine.stats.prose.conclusions import NO_RULES, lost_control, whom_against
from qarmine.stats.study import grouped
from qarmine.wording import listed

_REPLACED = "The best ranked takes its place, which is exploratory."
_KEEP_MORE = "To keep more datasets, leave algorithms out with --algorithms."
_HOLD_OUT = "Give those a `test` file too, or give the experiment `folds` or a `holdout`."


def departures(comparisons: list[Comparison], gaps: Sequence[Caveat] = ()) -> Iterator[Caveat]:
    """Say where the tests are not those that were planned, with the `gaps` that cause it."""
    for fact in lost_control(comparisons):
        is_replaced = any(c.contrasts and c.exploratory for c in comparisons)
        yield Caveat(fact, _REPLACED if is_replaced else "")
    yield from gaps
    measures = grouped((own, c.measure.title) for c in comparisons for own in _omissions(c))
    for (reason, more), titles in measures.items():
        others = [c.measure.title for c in comparisons if c.measure.title not in titles]
        which = f"all but {listed(others)}" if len(others) < len(titles) else listed(titles)
        tests = f"the tests of {which}" if others else "the tests"
        yield Caveat(f"Left out of {tests}, {reason}.", more)


def _omissions(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """Yield what one measure's tests leave out and why, each with any advice."""
    if comparison.given.nothing_found or not comparison.k:
        return
    if comparison.dropped_algorithms:
        yield f"for having no value on any dataset: {listed(comparison.dropped_algorithms)}", ""
    dropped = comparison.given.select(comparison.dropped_datasets, comparison.algorithms)
    by_reason = defaultdict(list)
    for name, empty, missing in zip(dropped.datasets, dropped.empty, dropped.missing, strict=True):
        if name in dropped.unmeasured:
            reason = "as no rows were held out there", _HOLD_OUT
        elif empty.all():
            reason = "as no algorithm found a rule there", ""
        elif (empty | missing).all():
            reason = "as no algorithm has a value there", ""
        else:  # leaving out those without a value helps only if two remain
            advice = _KEEP_MORE if (~missing).sum() > 1 else ""
            reason = "as some algorithm has no value there", advice
        by_reason[reason].append(name)
    for (why, advice), names in by_reason.items():
        yield f"{why}: {listed(names)}", advice


def assumed_shares(comparisons: list[Comparison]) -> list[Caveat]:
    """Say what the tests over a table's folds take a fold to hold out."""
    shares = {c.scores.folds[p.dataset].test_share for c in comparisons for p in c.fold_pairs}
    percents = " or ".join(f"{share:.0%}" for share in sorted(shares))
    fact = f"A fold's value is taken to be on {percents} of the rows, held out; if not, give "
    return [Caveat(fact + "--test-share.")] if shares else []


def reach(comparisons: list[Comparison]) -> Iterator[Caveat]:
    """Say what the tests that were made can show, and what they cannot."""
    tested = [comparison for comparison in comparisons if comparison.pairs]
    if pairs := [pair for c in comparisons if not c.by_folds for pair in c.fold_pairs]:
        yield Caveat(
            f"Within a dataset, the folds show a winner in "
            f"{sum(pair.winner is not None for pair in pairs)} of {len(pairs)} comparisons.",
            "That says nothing of other datasets.",
            "folds",
        )
    decided = [c for c in comparisons if c.pairs or c.by_folds]
    if not decided:
        seeded = [c for c in comparisons if c.has_enough_seeds]
        if made := [test for c in seeded for test in c.seed_tests]:
            picked = " (exploratory)" if any(c.exploratory for c in seeded) else ""
            yield Caveat(
                f"Within a dataset, the seeds show a winner in "
                f"{sum(test.winner is not None for test in made)} of {len(made)} "
                f"comparisons{picked}.",
                f"They are with {whom_against(seeded)}, and say nothing of other datasets or "
                "other rows.",
                "per_dataset",
            )
        return
    if any(c.scores.empty.any() for c in tested):
        yield Caveat(NO_RULES)
    if any(c.omnibus and c.n <= FRIEDMAN_IS_ROUGH_UP_TO for c in tested):
        yield Caveat(
            f"Tests of mean ranks are approximate on {FRIEDMAN_IS_ROUGH_UP_TO} datasets or fewer."
        )
    if len(decided) > 1:
        yield Caveat(
            f"P-values are adjusted within each measure, not across the {len(decided)}.",
            "Choose the measure that matters before you read them.",
        )
    yield Caveat(
        "A difference that is not shown may still exist.",
        "Only the Bayesian test can speak for equivalence." if tested else "",
        "bayesian",
    )
    if any(c.omnibus_rejects and c.n >= c.datasets_needed for c in tested):
        yield Caveat(
            "Tests of mean ranks and pairwise Wilcoxon tests can disagree.",
            "Prefer Wilcoxon's: a gap in mean ranks depends on which other algorithms take part.",
        )
    if any(c.n > MOST_EXACT for c in tested):
        yield Caveat(f"Wilcoxon's p is a normal approximation beyond {MOST_EXACT} untied datasets.")
    if any(c.too_large_for_bayesian for c in tested):
        yield Caveat("The Bayesian test is left out, as there are too many datasets and pairs.")
