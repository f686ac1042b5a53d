"""Which rows a hold-out or folds keep together, and what the user is told of it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine.experiment.definition.spec import read_experiment
from qarmine.experiment.plan import make_plan

SPLITS = ["folds: 4", "holdout: 0.3"]


def noise(n_rows, seed=0):
    cells = np.random.default_rng(seed).normal(size=(n_rows, 3)).round(3)
    return pd.DataFrame(cells, columns=[*"abc"])


def copies(n_rows=80, times=5):
    return pd.concat([noise(n_rows)] * times).sample(frac=1, random_state=0)


def sites(n_sites=80, size=8):
    numbers = np.random.default_rng(1).permutation(np.arange(n_sites * size) % n_sites)
    frame = noise(n_sites).iloc[numbers].reset_index(drop=True) + 0.3 * noise(len(numbers), 2)
    return frame.assign(site=[f"s{number}" for number in numbers])


def planned(lab, frame, split="folds: 4", options=""):
    frame.to_csv("t.csv", index=False)
    file = lab.study(f"{{path: t.csv, {options}}}", seeds=1, more=split)
    return make_plan(read_experiment(file), file).datasets


def n_on_both_sides(parts, column):
    sides = (
        [rows.to_pandas()[column].dropna() for rows in (p.searched, p.held_out)] for p in parts
    )
    return sum(len(set(searched) & set(held)) for searched, held in sides)


def notes(parts):
    return " ".join(note for part in parts for note in part.searched.notes)


def test_repeated_noise_scores_nothing_on_held_out_rows(lab):
    frame = noise(120).assign(y=np.random.default_rng(3).choice(["no", "yes"], 120))
    pd.concat([frame] * 8).sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    datasets = "{path: t.csv, target: y}, {path: t.csv, name: off, target: y, group: none}"
    lab.study(datasets, "{name: nigar, max_evaluations: 20000}", 2, "folds: 4")
    said = lab.run().stderr
    netconf = qarmine.load(lab.results).groupby("dataset").test_netconf.mean()
    assert abs(netconf["t"]) < 0.15
    assert netconf["off"] > 0.3
    assert said.count("t: duplicate rows stay on one side of each split; `group: none` turns") == 1
    assert "off: held-out measures may be too good: duplicate rows are split up" in said
    assert qarmine.verify(lab.results, sample=3, jobs=1).same.all()


@pytest.mark.parametrize("split", SPLITS)
def test_duplicates_stay_together_even_under_different_identifiers(lab, split):
    frame = copies().assign(row_id=range(400))
    parts = planned(lab, frame, split)
    assert n_on_both_sides(parts, "a") <= n_on_both_sides(planned(lab, noise(80), split), "a") + 2
    assert all(90 <= part.held_out.n_rows <= 125 for part in parts)
    assert n_on_both_sides(planned(lab, frame, split, "group: none"), "a") > 50


@pytest.mark.parametrize("split", SPLITS)
def test_a_unit_stays_together_and_in_the_table(lab, split):
    parts = planned(lab, sites(), split)
    assert n_on_both_sides(parts, "site") == 0
    assert "site" in parts[0].searched.names
    assert parts[0].record.group is None
    assert "groups in 'site' stay on one side" in notes(parts)


def test_duplicates_without_a_key_stay_together_beside_the_units(lab):
    frame = pd.concat([sites(), copies(30, 2) + 10.0005])
    parts = planned(lab, frame)
    assert parts[0].record.together == "duplicate rows and groups in 'site'"
    assert n_on_both_sides(parts, "site") == 0
    for part in parts:
        held = part.held_out.to_pandas()
        assert set(held[held.site.isna()].groupby([*"abc"]).size()) <= {2}


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (noise(300), ""),
        (pd.DataFrame(np.random.default_rng(0).integers(0, 4, (900, 4)), columns=[*"abcd"]), ""),
        (sites(), "target: site,"),
        (copies().assign(n=2), "count: n,"),
    ],
    ids=["distinct rows", "few labels", "a key that is the target", "a table of frequencies"],
)
def test_other_tables_are_split_row_by_row(lab, frame, options):
    parts, by_rows = (planned(lab, frame, options=options + own) for own in ("", "group: none"))
    assert [part.record.identity for part in parts] == [part.record.identity for part in by_rows]
    assert "side" not in notes(parts)
    assert "too good" not in notes(parts)


def test_baskets_are_split_row_by_row_and_take_group_none(lab):
    lab.write("b.txt", "".join(f"a{n % 30} b{n % 30} c\n" for n in range(300)))
    entry = "path: b.txt, baskets: true"
    file = lab.study(f"{{{entry}}}, {{{entry}, name: off, group: none}}", more="holdout: 0.3")
    default, off = make_plan(read_experiment(file), file).datasets
    assert default.record.identity == off.record.identity


def test_a_column_called_none_is_still_a_column(lab):
    frame = sites().rename(columns={"site": "none"})
    parts = planned(lab, frame, options="group: none")
    assert (parts[0].record.group, n_on_both_sides(parts, "none")) == ("none", 0)
    assert '`group: ""` splits row by row' in notes(parts)
    assert n_on_both_sides(planned(lab, frame, options='group: ""'), "none") > 50


def test_a_row_that_fills_much_of_the_table_does_not_upset_the_sizes(lab):
    parts = planned(lab, pd.concat([copies(), 0 * noise(400) + 9]))
    assert {part.held_out.n_rows for part in parts} == {200}
    assert "400 rows are too many alike" in notes(parts)


def test_groups_that_are_fewer_than_the_folds_are_split_up(lab):
    parts = planned(lab, copies(30), "folds: 40")
    assert len(parts) == 40
    assert "fewer than the folds" in notes(parts)


def test_a_series_and_a_doubtful_key_get_a_warning_and_a_sorted_file_none(lab):
    assert "look like a series" in notes(planned(lab, noise(400).cumsum().round(3)))
    assert "the same 'site' are alike" in notes(planned(lab, sites(40, 15)))
    classes = np.repeat([0, 1, 2], 100)
    assert not notes(planned(lab, noise(300).add(5 * classes, axis=0).assign(kind=classes)))


def test_the_report_says_what_was_done(lab):
    copies().to_csv("twice.csv", index=False)
    noise(400).cumsum().round(3).to_csv("walk.csv", index=False)
    lab.study("twice.csv, walk.csv", seeds=1, more="holdout: 0.3")
    lab.run()
    compared = qarmine.compare(Path(lab.results))
    assert "Each split kept on one side the duplicate rows in twice." in compared.methods
    assert "too good on walk: the rows look like a series" in " ".join(compared.caveats)
    assert compared["datasets"].together.tolist() == ["duplicate rows", ""]
