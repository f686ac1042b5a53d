"""An experiment's budget, in evaluations or in seconds, binds every searching miner alike."""

import itertools

import naive
import numpy as np
import pinned
import pytest

import qarmine
from qarmine.algorithms.budget import Budget
from qarmine.algorithms.clock import Replay
from qarmine.algorithms.driver import run_algorithm
from qarmine.algorithms.plugins.functions import as_algorithm
from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.algorithms.task import Allowance

SEARCHING = [name for name in BUILT_IN if find_algorithm(name).searches]
WINE = qarmine.read_dataset("wine")


def mine(name, allowance, dataset=WINE, **values):
    algorithm, values = find_algorithm(name), pinned.few_rules(name) | values
    return run_algorithm(dataset, algorithm, algorithm.parameters(**values), 1, allowance=allowance)


@pytest.fixture
def tick(monkeypatch):
    """Make each look at the clock take so many seconds, and nothing else any."""

    def every(seconds):
        times = itertools.count(step=seconds)
        clock = type("Time", (), {"perf_counter": staticmethod(lambda: next(times))})
        monkeypatch.setattr("qarmine.compiling.stopwatch.time", clock)

    return every


def test_only_the_sieve_and_the_exhaustive_miners_are_unbound():
    exhaustive = {"apriori", "eclat", "fpgrowth", "fuzzy-apriori"}
    assert set(BUILT_IN) - set(SEARCHING) == {"sieve", *exhaustive}


@pytest.mark.parametrize("name", SEARCHING)
def test_evaluations_are_spent_and_hardly_exceeded(name):
    for dataset in (WINE, *naive.awkward_tables().values()):
        found = mine(name, Allowance(3000), dataset)
        assert found.evaluations <= 3150
        assert found.evaluations >= 2700 or found.stop == "converged"
        assert found.stop == "budget" or dataset is not WINE


@pytest.mark.parametrize("name", SEARCHING)
def test_a_budget_smaller_than_a_population_ends_cleanly(name):
    found = mine(name, Allowance(1))
    assert found.evaluations <= 200
    some = found[:50]
    true_counts = np.reshape([naive.counts(rule, WINE) for rule in some], (-1, 3))
    assert pytest.approx(true_counts) == some.counts.T


@pytest.mark.parametrize("name", ["qar-cip-nsga2", "mopnar", "nigar", "moea-ghosh"])
def test_a_snapshot_is_taken_as_its_generation_ends(name):
    algorithm = find_algorithm(name)
    found = run_algorithm(WINE, algorithm, algorithm.parameters(), 1, snapshots=[1500, 3100])
    assert [
        0 <= at - due < 500 for (at, _), due in zip(found.snapshots, [1500, 3100], strict=True)
    ] == [True] * 2


def test_a_budget_raises_a_default_too():
    assert mine("mopnar", Allowance(60_000)).evaluations in range(60_000, 60_003)


@pytest.mark.parametrize(
    ("total", "shares"), [(1300, [433, 433, 434]), (4000, [800] * 5), (9, [9])]
)
def test_rounds_share_a_budget_and_are_fewer_if_they_must(total, shares):
    budget, given = Budget(WINE, total, is_strict=True), []
    for _ in budget.rounds(5, population=100, each=50_000):
        given.append(budget.meter["limit"].item() - budget.spent)
        budget.meter["spent"] += given[-1]
    assert given == shares


def test_templates_share_a_budget():
    assert "lasted for 18 templates" in mine("quantminer", Allowance(20_000)).notes[0]
    few = mine("quantminer", Allowance(20_000), WINE.take_columns([0, 1, 2]))
    assert (few.notes[0], few.stop) == ("visited all 12 templates", "budget")


def test_a_miner_that_ends_by_itself_says_so():
    found = mine("quantminer", Allowance(seconds=1000), WINE.take_columns([0, 1]))
    assert found.stop == "converged"
    assert "converged: the search ended by itself within its budget of 1000 s" in found.notes


def test_a_miner_that_breeds_nothing_does_not_run_for_ever():
    assert mine("earmga", Allowance(3000), crossover_probability=0).stop == "converged"


@pytest.mark.parametrize("name", SEARCHING)
def test_a_timed_run_stops_on_time_and_is_repeated_without_a_clock(name, tick):
    mine(name, Allowance(300))  # loading code looks at the clock too
    tick(0.004)
    first = mine(name, Allowance(seconds=0.3))
    assert (first.stop, 0.3 <= first.search_seconds <= 0.33) == ("budget", True)
    tick(50)
    again = mine(name, Allowance(seconds=0.3, replay=Replay.of(first.clock, first.evaluations)))
    assert (again.digest, again.evaluations) == (first.digest, first.evaluations)
    assert (again.clock, again.notes) == (first.clock, first.notes)


@pytest.mark.parametrize(("n_between", "seconds"), [(1, 1.0), (10_000, 1.1)])
def test_a_plugin_that_ignores_the_time_is_stopped(n_between, seconds, tick):
    def search(problem):
        for number in itertools.count():
            problem.spend(1)
            if number % n_between == 0:
                problem.checkpoint([])

    tick(0.001)
    algorithm = as_algorithm(search)
    found = run_algorithm(
        WINE, algorithm, algorithm.parameters(), 1, allowance=Allowance(seconds=1)
    )
    assert (found.stop, found.search_seconds) == ("budget", pytest.approx(seconds, abs=0.01))


def test_a_replay_ends_whatever_its_clock_says():
    assert mine("mopnar", Allowance(seconds=1, replay=Replay.of("lost", 1000))).evaluations < 9000


@pytest.mark.parametrize("name", ["mopnar", "atlas"])
def test_true_is_no_budget(name):
    with pytest.raises(qarmine.InputError, match="must be a number, not true"):
        qarmine.mine("wine", name, max_evaluations=True)
