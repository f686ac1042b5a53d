"""Atlas: its passes beside a plain count, and what it promises of its rules."""

import naive
import numpy as np
import pytest

import qarmine
from qarmine import kit
from qarmine.data.catalogue.planted import planted_table
from qarmine.miners import atlas

TABLES = naive.awkward_tables()


@kit.kernel
def run_pass(work, rest, rules, free, column, zooms):
    kit.hold_rest(work, rest, rules, 0, free)
    domain = work.index.columns[column]
    middle = (domain.first + domain.stop) // 2
    bounds = (kit.signed(middle if zooms else domain.first), kit.signed(domain.stop))
    n_cuts = kit.count_cuts(work, rest, column, 5, bounds, zooms)
    return [(rest.cuts[cut, 0], kit.richer_part(rest, free, 0, cut)) for cut in range(1, n_cuts)]


@pytest.mark.parametrize("free", [0, 1, 2])
@pytest.mark.parametrize("table", ["plain", "ties", "missing", "flags", "long"])
def test_a_pass_counts_as_a_plain_scan_would(table, free):
    draw = np.random.default_rng(free)
    long = naive.table(**{name: draw.normal(size=30_000).round(4) for name in "abc"})
    dataset = TABLES.get(table, long)
    task = kit.Task(dataset, 1)
    work, rest, index = kit.new_workspace(task, None), kit.new_pass(task.index), task.index
    rules = kit.new_population(1, 3)
    rules.members["length"] = 2
    for zooms in [False, True] * 4:
        columns = draw.permutation(np.flatnonzero(~np.isnan(dataset.values).all(axis=1)))[:3]
        cells = np.array([dataset.values[c] for c in columns], float)
        bounds = np.nanquantile(cells, [0.3, 1], axis=1)
        genes = rules.genes[0]
        genes["column"], genes["low"], genes["high"], genes["located"] = columns, *bounds, False
        tested = slice(max(2, free + 1))
        known = (~np.isnan(cells) | index.columns["flag"][columns, None])[tested].all(axis=0)
        for level, (is_outside, counts) in run_pass(work, rest, rules, free, columns[free], zooms):
            holds = (cells >= bounds[0, :, None]) & (cells <= bounds[1, :, None])
            holds[free] = (cells[free] <= index.levels[level - 1]) != is_outside
            x, y = known & holds[tested][1:].all(axis=0), known & holds[0]
            assert counts == (known.sum(), x.sum(), y.sum(), (x & y).sum())


@pytest.mark.parametrize("table", ["plain", "ties", "missing", "flags"])
def test_it_believes_what_the_referee_counts(table, monkeypatch):
    chosen, choose = [], atlas._choose

    def spy(work, own, worthy):
        chosen[:] = own.rules.members[slots := choose(work, own, worthy)][["n", "x", "y", "xy"]]
        return slots

    monkeypatch.setattr(atlas, "_choose", spy)
    found = qarmine.mine(TABLES[table], "atlas", max_evaluations=50_000, penalty=0.2)
    counted = set(zip(found.n.tolist(), *found.counts.tolist(), strict=True))
    assert counted == {own.item() for own in chosen} != set()


def test_it_finds_the_best_bounds_of_two_columns():
    draw = np.random.default_rng(1)
    a, noise = draw.normal(size=(2, 300))
    found = qarmine.mine(naive.table(a=a, b=(a + noise > 0.5) * 1), "atlas", target="b = 1")

    def bits(x):
        cells = np.bincount(2 * x + (a + noise > 0.5), minlength=4).reshape(2, 2) + 1e-9
        return (cells * np.log(cells / cells.sum(0) / cells.sum(1)[:, None])).sum()

    assert found.counts[0, 0] == max((a >= bound for bound in a), key=bits).sum()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_planted_rules_come_first(seed):
    table, truths = planted_table("p", rows=2000, columns=12, rules=3, noise=0.3, seed=seed)
    first = qarmine.mine(table, "atlas", top=3)

    def sides(rules):
        return {
            (r.consequent[0].attribute, *sorted(c.attribute for c in r.antecedent)) for r in rules
        }

    assert sides(first) == sides(qarmine.score(table, truths))


def test_noise_gives_no_rule_and_the_reason():
    draw = np.random.default_rng(1)
    found = qarmine.mine(naive.table(**{c: draw.normal(size=500) for c in "abcdefgh"}), "atlas")
    assert len(found) == 0
    assert "more bits than it takes to describe" in found.notes[-1]


def test_the_first_rules_have_different_consequents_and_none_is_a_converse():
    forms = [
        ({c.attribute for c in rule.antecedent}, rule.consequent[0].attribute)
        for rule in qarmine.mine("vehicle", "atlas", top=10, max_evaluations=300_000)
    ]
    assert len({then for _, then in forms}) == 10
    assert not any(a in after and b in before for before, a in forms for after, b in forms)


def test_it_has_more_information_than_the_thesis_miners(tmp_path):
    names = ["atlas", "mopnar", "nigar", "qar-cip-nsga2"]
    study = {"datasets": "vehicle", "algorithms": names, "seeds": 1, "holdout": 0.3}
    qarmine.run(study | {"budget": {"evaluations": 50_000}}, output=tmp_path, jobs=1)
    ours, *theirs = qarmine.load(tmp_path).test_information
    assert ours > 1.2 * max(theirs)
