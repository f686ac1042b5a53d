"""The operators of QAR-CIP-NSGA-II, MOPNAR and NIGAR, and what each method promises."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine import kit
from qarmine.core.compile import kernel
from qarmine.core.rng import new_rng
from qarmine.errors import InputError
from qarmine.evolution.intervals import crowding
from qarmine.evolution.pareto_archive import ParetoArchive
from qarmine.evolution.population import new_population

METHODS = ("qar-cip-nsga2", "nsga2", "mopnar", "nigar")
WORK, _ = kit.prepare(
    kit.Task(qarmine.read_dataset("wine"), 1), kit.IntervalParameters(), kit.Variant(), 1
)

points = st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=40)
crowding_distances = kernel(crowding.crowding_distances.py_func)


def population_at(objectives):
    population = new_population(len(objectives), 2, 3)
    population.objectives[:], population.keys[:] = np.transpose(objectives), range(len(objectives))
    return population


def fronts(objectives):
    left = dict(enumerate(objectives))
    while left:
        front = {
            i
            for i, own in left.items()
            if not any(
                other != own and all(np.greater_equal(other, own)) for other in left.values()
            )
        }
        yield front
        left = {i: own for i, own in left.items() if i not in front}


@given(points, st.integers(1, 40))
def test_whole_fronts_survive_and_only_their_children_count_as_new(objectives, size):
    population, n_parents = population_at(objectives), len(objectives) // 2
    n_kept, n_new = crowding.survive(WORK, population, n_parents, len(objectives), size)

    whole, split = set(), set()
    for front in fronts(objectives):
        if len(whole | front) > size:
            split = front
            break
        whole |= front
    kept = set(population.keys[:n_kept].tolist())
    assert len(kept) == n_kept == min(size, len(objectives))
    assert whole <= kept <= whole | split
    assert n_new == sum(i >= n_parents for i in whole)


def test_crowding_distance_is_the_mean_gap_between_neighbours():
    objectives = np.array([[0, 1, 4, 10], [10, 8, 2, 0], [0, 0, 0, 0]], float)
    distances = np.empty(4)
    crowding_distances(objectives, 2, np.arange(4), distances, new_rng(1), np.empty((3, 4)))
    assert distances.tolist() == pytest.approx([np.inf, 0.6, 0.85, np.inf])


@given(points)
def test_the_archive_holds_the_first_front_once(objectives):
    archive = ParetoArchive(population_at(objectives))
    for _ in range(2):
        archive.offer(population_at(objectives), len(objectives))
    assert sorted(archive.store.keys[: archive.size]) == sorted(next(fronts(objectives)))


@pytest.mark.parametrize("name", METHODS)
def test_rules_have_one_consequent_and_a_positive_certainty_factor(name):
    found = qarmine.mine("wine", name)
    assert all(len(rule.consequent) == 1 for rule in found)
    assert (found.measures()["certainty_factor"] > 0).all()
    has_negations = any(item.negated for rule in found for item in rule.antecedent)
    assert has_negations == (name in ("mopnar", "nigar"))
    assert 0 <= found.evaluations - found.parameters.max_evaluations < 2000


def test_mopnar_keeps_its_support_limits():
    support = qarmine.mine("segment", "mopnar").measures()["support"]
    assert 0.01 < support.min() < 0.02
    assert support.max() <= 0.99


def test_the_archive_outgrows_the_population_and_the_ablation_does_not():
    n_rules = [len(qarmine.mine("sonar", name, population_size=20)) for name in METHODS[:2]]
    assert n_rules[0] > 20 >= n_rules[1]


def test_a_lower_niche_threshold_keeps_more_rules():
    n_rules = [len(qarmine.mine("vehicle", "nigar", niche_threshold=t)) for t in (0.1, 0.9)]
    assert n_rules[0] > n_rules[1]


@pytest.mark.parametrize("name", METHODS)
def test_a_table_too_small_for_a_population_ends_with_a_note(name):
    found = qarmine.mine(naive.table(x=[1, 2, 3], y=[1, 2, 4]), name)
    assert len(found) > 0
    assert "too few acceptable rules" in found.notes[0]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"pop_size": 5}, "unknown parameter 'pop_size'; did you mean 'population_size'"),
        ({"mutation_probability": 10}, "for 10% write 0.10"),
        ({"population_size": 2}, "population_size = 2: must be greater than or equal to 3"),
        ({"max_evaluations": True}, "must be a number"),
    ],
)
def test_a_wrong_parameter_gets_its_remedy(parameters, message):
    with pytest.raises(InputError, match=message):
        qarmine.mine("wine", "nigar", **parameters)


def test_one_varying_column_is_refused():
    with pytest.raises(InputError, match="two columns that are not constant"):
        qarmine.mine(naive.table(x=[1, 2, 3], k=[5, 5, 5]), "mopnar")
