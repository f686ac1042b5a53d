"""Experiments on baskets."""

import pytest

from qarmine.data import sparse
from qarmine.experiment.definition.spec import AlgorithmEntry
from qarmine.experiment.methods import resolve

BASKETS = ["salt,lime", "salt,lime,rum", "rum,ice", "ice", "mint,ice", "rum"] * 10 + ["cola"]
# What version 0.1.0 recorded for eclat at its defaults on these baskets, with seed 1.
RELEASED_RUN = "d75102e39aadb37362d8"


def test_runs_of_the_classic_miners_keep_their_released_id(lab):
    lab.write("shop.txt", "\n".join(BASKETS))
    lab.study("{path: shop.txt, baskets: true}", "eclat", seeds=1)
    assert lab.run().exit_code == 0
    assert lab.rows()[0]["run"] == RELEASED_RUN


def test_a_new_parameter_is_recorded_only_away_from_its_default(tmp_path):
    entry = AlgorithmEntry(name="eclat", sweep={"min_lift": [0, 2]})
    plain, lifted = (method.record for method in resolve(entry, tmp_path))
    assert (plain.label, lifted.label) == ("eclat[min_lift=0]", "eclat[min_lift=2]")
    assert lifted.parameters == plain.parameters | {"min_lift": 2}
    assert "min_lift" not in plain.parameters


@pytest.mark.parametrize("split", [", test: later.csv}", ", row_shares: [0.5]}"])
def test_a_line_for_each_item_with_rows_held_out(lab, monkeypatch, split):
    monkeypatch.setattr(sparse, "MAX_DENSE_CELLS", 0)
    lines = [f"{n},{item}" for n, basket in enumerate(BASKETS) for item in basket.split(",")]
    lab.write("shop.csv", "\n".join(["bill,item", *lines]))
    lab.write("later.csv", "bill,item\n1,salt\n1,lime\n2,gin\n")
    dataset = "{path: shop.csv, basket_column: bill, item_column: item, target: lime" + split
    lab.study(dataset, "sieve, eclat", seeds=1, more="" if "test" in split else "holdout: 0.3")
    assert lab.run().exit_code == 0
    assert {row["status"] for row in lab.rows()} == {"ok"}
    assert float(lab.rows()[0]["test_confidence"]) == 1
    assert lab.command("verify", lab.results, "-j1").exit_code == 0
