"""The sieve's counting, model and tests against slow, obvious twins."""

import itertools
import math
from dataclasses import replace

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import fisher_exact

import qarmine
from qarmine.algorithms.task import Task
from qarmine.miners.sieve.outcome import rank_of, worth
from qarmine.miners.sieve.outcome.comparison import Comparison
from qarmine.miners.sieve.outcome.counts import Split
from qarmine.miners.sieve.outcome.model import BASIS, RESIDUAL, WEIGHT, Model
from qarmine.miners.sieve.outcome.p_values import log_p_of_means
from qarmine.miners.sieve.prepare.bins import TERM, gather_bins, new_terms, rows_of
from qarmine.miners.sieve.prepare.table import prepare_table
from qarmine.miners.sieve.refine.search import Setting
from qarmine.miners.sieve.screen.columns import screen_outcomes
from qarmine.miners.sieve.select.finding import Finding
from qarmine.miners.sieve.select.wording import as_rules, conditions_of
from qarmine.miners.sieve.significance import tester
from qarmine.miners.sieve.significance.costs import length_costs, term_cost
from qarmine.rules.referee import referee

TABLES = naive.awkward_tables()
SEEDS = st.integers(0, 1000)


def prepared(dataset):
    task = Task(replace(dataset, has_independent_rows=True), 1)
    table = prepare_table(task, ((), ()), None, keep_structure=True)
    return table, gather_bins(table.cuts, table.bins)


def random_term(rng, bins, column):
    start, stop = sorted(rng.choice(bins.n_labels[column] or bins.n_fine[column], 2, replace=False))
    return column, start, stop, rng.integers(2)


@given(SEEDS, st.sampled_from(["plain", "missing", "ties", "extremes"]))
def test_the_search_counts_what_the_referee_counts_of_the_printed_rule(seed, name):
    dataset, rng = TABLES[name], np.random.default_rng(seed)
    table, bins = prepared(dataset)
    columns = rng.permutation(np.flatnonzero(table.antecedents))[:3]
    terms = new_terms(bins, *(random_term(rng, bins, column) for column in columns))
    finding = Finding(lambda: conditions_of(table, bins, terms), 0.0)
    scored = referee(as_rules(dataset.attributes, [finding]), dataset)

    _, inside, others = Split.of(bins, table.bins, terms[:-1], columns[-1])
    holds = np.zeros(len(inside), bool)
    holds[table.bins[columns[-1], rows_of(bins, terms[-1:])]] = True
    known = inside + others[0]
    counted = [known.sum(), inside.sum(), known[holds].sum(), inside[holds].sum()]
    assert counted == [scored.n[0], *scored.counts[:, 0]]
    for position in range(len(terms) - 1):
        turned = terms[:-1].copy()
        turned["negated"][position] ^= 1
        cells = table.bins[columns[-1], rows_of(bins, turned)]
        assert (others[1 + position] == np.bincount(cells, minlength=len(inside)))[:-1].all()


@pytest.mark.parametrize("name", ["plain", "missing"])
def test_every_rule_passes_fishers_test_after_its_correction(name):
    found = qarmine.mine(TABLES[name])
    for rule in found:
        n, x, y, xy = rule.counts[:4]
        p = fisher_exact([[xy, x - xy], [y - xy, n - x - y + xy]], "greater").pvalue
        assert 10 * p < rule.corrected_p <= 0.05
    assert len(found) > 0


def score_test(model, holds):
    sums = model.residuals.rows[holds].sum(axis=0)
    return sums[RESIDUAL] ** 2 / (sums[WEIGHT] - sums[BASIS:] @ sums[BASIS:])


@given(SEEDS, st.booleans())
def test_a_rules_gain_is_the_score_test_of_a_regression_on_the_earlier_rules(seed, is_number):
    rng = np.random.default_rng(seed)
    rules = rng.random((3, 600)) < 0.3
    level = 0.1 + 0.25 * rules.sum(axis=0)
    y = level + rng.normal(size=600) if is_number else 1.0 * (rng.random(600) < level)
    design = np.vstack([np.ones(600), rules[:2]]).T
    if is_number:
        errors = y - design @ np.linalg.lstsq(design, y)[0]
        weights = np.full(600, errors.var())
    else:
        fit = minimize(lambda b: (np.logaddexp(0, design @ b) - y * (design @ b)).sum(), [0, 0, 0])
        chances = expit(design @ fit.x)
        errors, weights = y - chances, chances * (1 - chances)
    shared = design.T @ (weights * rules[2])
    variance = weights @ rules[2] - shared @ np.linalg.solve(design.T * weights @ design, shared)

    model = Model(np.append(y, np.nan), is_number)  # a blank outcome must change nothing
    for holds in rules[:2]:
        model.add(np.append(holds, True))
    found = score_test(model, np.append(rules[2], True))
    assert found == pytest.approx((errors @ rules[2]) ** 2 / variance, rel=0.01, abs=1e-3)


@given(SEEDS)
def test_the_chosen_bound_is_the_one_of_most_worth(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(30, size=500)
    y = (x >= rng.integers(8, 22)) + rng.normal(size=500) / 2
    table, bins = prepared(naive.table(x=x.tolist(), y=y.tolist()))
    own = tester.Tester(table, bins, Comparison(table, bins), 1, 0.05)
    setting = Setting(table, bins, own, 1, np.zeros(500, bool))
    model = Model(y, is_number=True)
    ((_, chosen),) = setting.grow(model, table.antecedents, 0, 1, 1)

    def worth_of(term):
        share = worth.SECOND_BOUND * (term["start"][0] > 0)
        return score_test(model, rows_of(bins, term)) * (1 - share) - 2 * term_cost(bins, term[0])

    best = max(worth_of(new_terms(bins, (0, 0, cut, 1))) for cut in range(1, bins.n_fine[0]))
    assert worth_of(chosen) >= best - 1e-6
    assert y[rows_of(bins, chosen)].mean() > y.mean()


@given(SEEDS)
def test_screening_gives_the_chi_square_of_the_best_coarse_range(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 300))
    table, bins = prepared(naive.table(x=x.tolist(), y=(np.abs(x - 0.5) + noise).tolist()))
    outcome, n_bins = rank_of(table, 1), bins.n_coarse[0]
    ranks = outcome.values[bins.fine[1]]
    best = max(
        300 * np.corrcoef((bins.coarse[0] >= start) & (bins.coarse[0] < stop), ranks)[0, 1] ** 2
        - 2 * math.log(n_bins) * (start > 0)
        for start, stop in itertools.combinations(range(n_bins), 2)
    )
    assert screen_outcomes(table, bins, [outcome])[0] == pytest.approx(best, rel=0.01)


NULLS = {
    "heavy tails": lambda rng, n, _: rng.standard_t(2, n),
    "skewed": lambda rng, n, _: rng.lognormal(0, 2, n),
    "skewed down": lambda rng, n, _: -rng.lognormal(0, 2, n),
    "wider inside": lambda rng, n, is_inside: rng.normal(size=n) * (10 if is_inside else 1),
    "narrower inside": lambda rng, n, is_inside: rng.normal(size=n) * (0.1 if is_inside else 1),
}


@pytest.mark.parametrize("n_inside", [15, 150])
@pytest.mark.parametrize("null", NULLS)
def test_tails_and_spreads_do_not_fool_the_test_of_means(null, n_inside):
    rng, is_inside = np.random.default_rng(0), np.arange(300) < n_inside

    def log_p(shift):
        inside, outside = NULLS[null](rng, n_inside, True), NULLS[null](rng, 300 - n_inside, False)
        values = np.append(inside, outside)
        values = (values + shift * values.std() * is_inside - values.min()) / np.ptp(values)
        return log_p_of_means(1 * is_inside, 1 * ~is_inside, values, 1.0)

    assert np.mean([log_p(0) < math.log(0.01) for _ in range(2000)]) < 0.016
    assert np.mean([log_p(5) < math.log(0.01) for _ in range(50)]) > 0.9


@pytest.mark.parametrize("cells", [list("ab"), list("abc"), list("abcdefg"), range(5), range(60)])
def test_the_shares_of_a_columns_conditions_sum_to_one_at_most(cells):
    _, bins = prepared(naive.table(x=list(cells) * 3, y=sorted(cells) * 2 + sorted(cells)[::-1]))
    n_bins = bins.n_fine[0]
    if bins.n_labels[0]:
        sizes = range(1, n_bins // 2 + 1)
        terms = [(0, 0, size, 0, 0) for size in sizes for _ in range(math.comb(n_bins, size))]
    else:  # a half-line and the other half-line are one split
        terms = [(0, start, stop, 0, 0) for stop in range(1, n_bins) for start in range(stop)]
    total = sum(2 * math.exp(-term_cost(bins, term)) for term in np.array(terms, TERM))
    assert 0.7 < total <= 1 + 1e-6


@given(st.lists(st.booleans(), min_size=6, max_size=6), st.sets(st.integers(0, 5), min_size=1))
def test_the_shares_of_all_choices_of_columns_sum_to_one_at_most(before, after):
    antecedents = np.flatnonzero(before).tolist()
    choices = {
        frozenset({*columns, result}) if size == 1 else (columns, result): size
        for size in (1, 2, 3)
        for result in after
        for columns in itertools.combinations([c for c in antecedents if c != result], size)
    }
    costs = length_costs(np.array(before), np.isin(range(6), list(after)), 3)
    total = sum(math.exp(-costs[size - 1]) for size in choices.values())
    assert total <= 1 + 1e-9
    assert total > 0.99 or len(antecedents) < 4
