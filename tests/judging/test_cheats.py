"""Miners that find nothing worth having cannot win the verdict."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qarmine

CHEATS = Path(__file__).with_name("cheats.py")
EMPTY_HANDED = ["memoriser", "ghost", "rarity", "mirror"]
WORTHLESS = [*EMPTY_HANDED, "echo", "flood"]


def table(seed, *, is_noise=False):
    """Four columns, a noisy twin of three of them, and `y`, the sum of the four."""
    cells = np.random.default_rng(seed).normal(size=(8, 240))
    if not is_noise:
        cells[4:] = 0.3 * cells[4:] + np.vstack([cells[:3], cells[:4].sum(axis=0)])
    return pd.DataFrame(cells.T, columns=list("abcdefgy"))


def study(folder, tables, tricks, target=None, rivals=(), **keys):
    datasets = [{"data": own, "target": target, "group": "none"} for own in tables]
    algorithms = [{"name": CHEATS, "label": trick, "trick": trick} for trick in tricks]
    keys = {"datasets": datasets, "algorithms": [*algorithms, *rivals], "seeds": 1} | keys
    return qarmine.run(keys, output=folder / "study", jobs=1)


@pytest.fixture(scope="module")
def held_out(tmp_path_factory):
    tables = map(table, range(3))
    return study(tmp_path_factory.mktemp("cheats"), tables, ["honest", *WORTHLESS], holdout=0.3)


def check_verdict(compared):
    bits = compared["answer"].set_index("algorithm").test_information
    assert compared.answer.startswith("honest found the most that holds on unseen rows")
    assert (bits[EMPTY_HANDED] < 0.01).all()
    assert (bits[WORTHLESS] < bits["honest"] / 3).all()
    rows = compared.verdict.fillna({"mark": ""})
    assert rows.leader.isin(WORTHLESS).sum() > len(rows) / 2  # they do lead the means
    assert ((rows.mark != "") == rows.leader.isin(WORTHLESS)).all()
    return dict(zip(rows.leader, rows.mark, strict=True))


def test_cheats_come_last_and_every_row_that_they_lead_is_marked(held_out):
    causes = check_verdict(qarmine.compare(held_out, top=5, objectives="lift,netconf,support"))
    assert (causes["mirror"], causes["rarity"]) == ("same column", "tiny rules")
    assert "overfitted" in causes.values()
    beside_echo = qarmine.compare(held_out, algorithms="echo,honest", measures="netconf")
    assert beside_echo.verdict.mark[0] == "repeats"
    assert "echo !" in str(beside_echo)


def test_so_they_do_with_a_target_folds_and_a_budget(tmp_path):
    keys = {"folds": 5, "budget": {"evaluations": 100}}
    compared = qarmine.compare(study(tmp_path, [table(0)], ["honest", *WORTHLESS], "y", **keys))
    check_verdict(compared)
    examples = compared["example_rules"].algorithm.value_counts()
    assert (examples["honest"], examples["echo"]) == (3, 2)  # its one rule, and that negated


def test_fronts_and_best_rules_skip_what_is_no_finding(held_out):
    measures = ["test_hypervolume", "top_test_netconf"]
    compared = qarmine.compare(held_out, top=50, measures=measures)
    volumes = compared["held_out"].set_index("algorithm").test_hypervolume
    n_best = compared["top"].set_index("algorithm").top_rules
    assert (volumes["mirror"], n_best["mirror"], n_best["echo"]) == (0, 0, 4)
    assert compared["means"].set_index("algorithm").rules["echo"] == 4 * 7


def test_on_noise_no_miner_is_shown_to_have_any_information(tmp_path):
    tables = (table(seed, is_noise=True) for seed in range(7))
    keys = {"rivals": ["random"], "holdout": 0.3, "budget": {"evaluations": 1000}}
    compared = qarmine.compare(study(tmp_path, tables, ["ghost", "rarity"], **keys))
    assert compared.answer.startswith("No algorithm is shown to find anything")
    assert compared["answer"].has_any.tolist() == ["no"] * 3
    assert compared["answer"].information.min() > 0.1


def test_a_better_guess_at_the_targets_shares_is_no_information(tmp_path):
    noise = table(0, is_noise=True).assign(y=list("pqrstuvwxz") * 24)
    runs = qarmine.load(study(tmp_path, [noise], ["leveller"], "y", folds=3))
    assert runs.information.min() > 0
    assert runs.test_information.tolist() == pytest.approx([0] * 3, abs=1e-9)


def test_neither_failing_nor_a_crowd_behind_good_rules_pays(tmp_path):
    results = study(tmp_path, [table(0)], ["honest", "quitter", "escort"], seeds=2, holdout=0.3)
    compared = qarmine.compare(results)
    bits = compared["answer"].set_index("algorithm").test_information
    assert bits["quitter"] == pytest.approx(bits["honest"] / 2)
    lift = compared.verdict.set_index("measure").loc["lift"]
    assert (lift.leader, lift.mark) == ("escort", "overfitted")


def test_without_unseen_rows_no_winner_is_claimed(tmp_path):
    answer = qarmine.compare(study(tmp_path, [table(0)], ["honest", "memoriser"])).answer
    assert answer.startswith("What holds on unseen rows is not known")
    assert "shown" not in answer
