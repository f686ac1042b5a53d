"""Splits leave for a rival that runs elsewhere, and its rules come back to be judged alike."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import qarmine

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_a_rival_searches_the_same_rows_and_is_judged_like_the_others(lab):
    shutil.copy(EXAMPLES / "customers.csv", "Our customers.csv")
    lab.study("Our customers.csv, wine", f"{lab.quick}, elsewhere.py", seeds=1, more="folds: 2")
    assert lab.command("datasets", "split", "study.yaml").exit_code == 0
    index = pd.read_csv("splits/splits.csv")
    assert (len(index), index.searched[3]) == (4, "wine-2-train.csv")
    for searched in index.searched:
        found = qarmine.mine(Path("splits", searched), "random", max_evaluations=300)
        found.save(Path("splits", searched.replace("train.csv", "rules.txt")))

    shutil.copy(EXAMPLES / "elsewhere.py", ".")
    assert lab.run().exit_code == 0
    runs = qarmine.load(lab.results).query("algorithm == 'elsewhere'")
    for run, files in zip(runs.itertuples(), index.itertuples(), strict=True):
        stored = pd.read_parquet(lab.results / "runs" / f"{run.run}.parquet")
        for prefix, file in (("", files.searched), ("test_", files.held_out)):
            again = qarmine.score(Path("splits", file), stored.text.tolist())
            assert again["xy"].tolist() == stored[prefix + "xy"].tolist()


def test_baskets_are_written_a_line_each(lab):
    lab.write("b.txt", 'milk,"tonic, lime"\nbread\nmilk,bread\neggs,milk\n')
    lab.study("{path: b.txt, baskets: true, separator: ','}", more="holdout: 0.5")
    lab.command("datasets", "split", "study.yaml", "-o", "out")
    lines = [line for file in Path("out").glob("b-*") for line in file.read_text().splitlines()]
    assert (len(lines), sum('"tonic, lime"' in line for line in lines)) == (4, 1)


def test_the_data_is_never_written_over(lab):
    lab.write("t-train.csv", text := "x,y\n1,2\n3,4\n5,6\n")
    lab.study("{path: t-train.csv, name: t}")
    assert lab.command("datasets", "split", "study.yaml", "-o", ".").exit_code == 2
    assert Path("t-train.csv").read_text() == text


@pytest.mark.parametrize(("more", "key"), [("", (2,)), ("folds: 2", (1, 2))])
def test_stored_rules_are_loaded_as_objects(lab, more, key):
    lab.study(more=more)
    lab.run()
    loaded, run = qarmine.load(lab.results, objects=True), lab.rows()[1]
    found = loaded["wine", "random", *key]
    assert len(loaded) == len(lab.rows())
    assert (found.digest, found.summary["lift"]) == (
        run["digest"],
        pytest.approx(float(run["lift"])),
    )
    assert found.sort("lift")[0].covers("wine").any()
