"""The sieve's counting and its model against slow, obvious twins."""

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import fisher_exact

import qarmine
from qarmine.algorithms.task import Task
from qarmine.miners.sieve.matches import ALL_TERMS, ANTECEDENT, CONSEQUENT, passing
from qarmine.miners.sieve.model import _RIDGE, Model
from qarmine.miners.sieve.selection import select
from qarmine.miners.sieve.specialiser import Specialiser
from qarmine.miners.sieve.table import prepare_table
from qarmine.miners.sieve.wording import as_rules
from qarmine.profiling.structure.sample import correlations
from qarmine.rules.referee import referee

TABLES = naive.awkward_tables()


@pytest.mark.parametrize("name", ["plain", "missing", "ties", "extremes"])
def test_the_search_believes_what_the_referee_counts(name):
    dataset = TABLES[name]
    table = prepare_table(Task(dataset, 1), ((), ()), None, keep_structure=True)
    chosen = list(select(Specialiser(table, slice(None), 4, 0.05, has_target=False)))
    scored = referee(as_rules(dataset.attributes, table.columns, table.cuts, chosen), dataset)
    sides = 0, ANTECEDENT, CONSEQUENT, ALL_TERMS
    believed = [[passing(rule.failures, side).sum() for side in sides] for rule in chosen]
    assert believed == np.vstack([scored.n, scored.counts]).T.tolist() != []


@pytest.mark.parametrize("name", ["plain", "missing"])
def test_every_rule_passes_fishers_test_after_its_correction(name):
    found = qarmine.mine(TABLES[name])
    for n, (x, y, xy), correction in zip(
        found.n, found.counts.T, found.rules.log_corrections, strict=True
    ):
        p = fisher_exact([[xy, x - xy], [y - xy, n - x - y + xy]], "greater").pvalue
        assert p * np.exp(correction) <= 0.05
    assert len(found) > 0


@pytest.mark.parametrize("seed", range(5))
def test_a_rules_gain_is_the_fall_in_a_logistic_fits_deviance(seed):
    rng = np.random.default_rng(seed)
    rules = rng.random((3, 400)) < 0.3
    outcome = (rng.random(400) < 0.1 + 0.25 * rules.sum(axis=0)).astype(float)

    def deviance(n_rules):
        def loss(weights):
            odds = weights[0] + weights[1:] @ rules[:n_rules]
            return (
                2 * (np.logaddexp(0, odds) - outcome * odds).sum()
                + _RIDGE * weights[1:] @ weights[1:]
            )

        return minimize(loss, np.zeros(1 + n_rules)).fun

    model = Model(np.append(outcome, np.nan))
    for number, holds in enumerate(np.append(rules, np.ones((3, 1), bool), axis=1)):
        assert model.gain(holds, 1) == pytest.approx(
            deviance(number) - deviance(number + 1), abs=0.01
        )
        assert model.gain(holds, -1) == 0
        model.add(holds)


@given(st.integers(0, 1000), st.sampled_from([0, 0.3]))
def test_correlations_are_those_of_the_rows_filled_in_both(seed, share_blank):
    rng = np.random.default_rng(seed)
    cells, is_filled = rng.normal(size=(3, 100)).cumsum(axis=0), rng.random((3, 100)) >= share_blank
    found = correlations(cells * is_filled, np.arange(2), np.arange(3), is_filled)
    for i, j in np.ndindex(2, 3):
        both = is_filled[i] & is_filled[j]
        assert found[i, j] == pytest.approx(np.corrcoef(cells[[i, j]][:, both])[0, 1])
