"""The built-in NiaARM against the library: the same vectors mean the same rules and fitness."""

import niaarm
import numpy as np
import pytest

import qarmine
from qarmine.algorithms.task import Task
from qarmine.miners.niaarm import Parameters, _evolve, _fittest, _prepare, _with_room

METRICS = niaarm.NiaARM.available_metrics


def test_a_population_has_the_fitness_that_the_library_gives_it():
    wine = qarmine.read_dataset("wine").to_pandas()[["alcohol", "magnesium", "hue", "cultivar"]]
    wine = wine.astype({"magnesium": int})
    weights = {metric: 1 + number for number, metric in enumerate(METRICS)}
    params = Parameters(population_size=40, **{f"{m}_weight": w for m, w in weights.items()})
    work, vectors, archive = _prepare(Task(qarmine.read_dataset(wine), 1, budget=1000), params)
    archive, table = _with_room(archive, params), niaarm.Dataset(wine)
    theirs = niaarm.NiaARM(table.dimension, table.features, table.transactions, weights)
    for _ in range(8):  # from random vectors to ones with numbers at the ends
        _evolve(work, vectors, archive)
        with np.errstate(invalid="ignore"):
            expected = np.array([theirs.evaluate(vector) for vector in vectors.members])
        is_defined = ~np.isnan(expected)
        assert is_defined.mean() > 0.5
        assert vectors.fitness[is_defined] == pytest.approx(expected[is_defined])
    assert (vectors.members[:, -1] == 1).any()
    assert archive.fitness[_fittest(archive, 1)] == vectors.fitness.max()


def test_the_fittest_rules_come_first_and_outlast_a_full_archive():
    every, few = (
        qarmine.mine("wine", "niaarm", max_evaluations=20_000, max_rules=n) for n in (10**6, 30)
    )
    measures = every.measures()
    assert (np.diff(measures["support"] + measures["confidence"]) <= 1e-12).all()
    assert list(map(str, few)) == list(map(str, every))[:30]


def test_some_measure_must_have_weight():
    with pytest.raises(qarmine.InputError, match="at least one measure"):
        qarmine.mine("wine", "niaarm", support_weight=0, confidence_weight=0)
