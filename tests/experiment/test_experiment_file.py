from pathlib import Path

import pandas as pd
import pytest

import qarmine
from qarmine.experiment.definition.spec import read_experiment
from qarmine.experiment.plan import make_plan

BASE = "datasets: wine\nalgorithms: mopnar\n"
CLEAN = "name: año\ndatasets:\n  - wine\n  - balance\nalgorithms:\n  - mopnar\nseeds: 2\n"


def plan_of(file):
    return make_plan(read_experiment(file), file)


def test_values_mean_what_was_typed(lab):
    lab.write("t.csv", "no,1.10,a,b\n1,2,3,4\n2,3,4,6\n")
    datasets = "{path: t.csv, name: 007, drop: [no, 1.10]}"
    plan = plan_of(lab.study(datasets, "{name: mopnar, max_evaluations: 5e4}", "[010]"))
    (job,) = plan
    assert job.key == ("007", "mopnar", 10)
    assert job.data.searched.names == ["a", "b"]
    assert job.method.record.parameters["max_evaluations"] == 50_000


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", " \t\n\n").encode(),
        f"---\n{CLEAN}holdout:\nstats:\n...\n".encode(),
    ],
)
def test_files_saved_in_ordinary_ways_read_alike(lab, saved):
    Path("other.yaml").write_bytes(saved)
    other, clean = read_experiment(Path("other.yaml")), read_experiment(lab.write("c.yaml", CLEAN))
    assert other.model_dump() == clean.model_dump()


def test_sweeps_and_anchors_give_labelled_methods(lab):
    algorithms = (
        "&short {name: NICGAR, max_evaluations: 900, sweep: {niche_threshold: [0.30, 1]}}, "
        "{<<: *short, label: long, max_evaluations: 2000}"
    )
    records = [method.record for method in plan_of(lab.study(algorithms=algorithms)).methods]
    assert [(r.label, r.parameters["max_evaluations"]) for r in records] == [
        ("nigar[niche_threshold=0.3]", 900),
        ("nigar[niche_threshold=1]", 900),
        ("long[niche_threshold=0.3]", 2000),
        ("long[niche_threshold=1]", 2000),
    ]


def test_the_control_may_be_spelled_like_its_algorithm(lab):
    plan = plan_of(lab.study(algorithms="MOPNAR", more="stats: {control: MOPNAR}"))
    assert plan.manifest(lab.results).stats.control == "mopnar"


def test_patterns_are_relative_to_the_file(lab):
    for name in "ba":
        lab.write(f"deep [1]/data/{name}.csv", "x,y\n1,2\n2,3\n")
    file = lab.write("deep [1]/s.yaml", "datasets:\n- data\\*.csv\nalgorithms: mopnar")
    assert [data.record.name for data in plan_of(file).datasets] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "expected keys with values"),
        ("datasets: wine", "algorithms: is missing"),
        ("datasets: []\nalgorithms: gar", "datasets: must not be empty"),
        (BASE + "seeds: 1\nseeds: 2", "line 4: the key 'seeds' repeats that of line 3"),
        (BASE + "Seeds: 2", "unknown key 'Seeds'; did you mean 'seeds'?"),
        (BASE + "seeds: 1-5", "seeds: must be a number of seeds or a list"),
        (BASE + "seeds: [1, 01]", "seeds: 1 is listed twice"),
        (BASE + "seeds: 99999999999", "limit of 250,000 runs"),
        (BASE + "holdout: 30", "holdout: must be a fraction from 0 to 1; for 30% write 0.30"),
        (BASE + "timeout: 10m", "timeout: must be a valid number, not '10m'"),
        (BASE + "stats: {control: mopnr}", "stats.control: unknown label 'mopnr'; did you mean"),
        (BASE + "stats:\n\talpha: 0.1", "line 4: YAML allows no tab"),
        (BASE + "name: ../up", "cannot name a folder"),
        (BASE + "name: reference", "holds the reference results"),
        ("datasets:\n- *.csv\nalgorithms: mopnar", "needs quotes"),
        ("datasets: '*.csv'\nalgorithms: mopnar", "datasets[0]: no file matches"),
        ("datasets: [wine, whine]\nalgorithms: mopnar", "datasets[1]: whine: no such file"),
        ("datasets: [wine, wine]\nalgorithms: mopnar", "2 are called 'wine'"),
        ("datasets: {path: wine, target: x}\nalgorithms: mopnar", "unknown column 'x'"),
        ("datasets: wine\nalgorithms: [nigar, nicgar]", "give each its own `label`"),
        ("datasets: wine\nalgorithms: [nigar, mopnr]", "algorithms[1]: unknown algorithm 'mopnr'"),
        ("datasets: wine\nalgorithms: {name: nigar, label: =1+1}", "spreadsheet's formula"),
        ("datasets: wine\nalgorithms: {name: nigar, pop_size: 9}", "mean 'population_size'?"),
        ("datasets: wine\nalgorithms: {name: random, min_support: 10}", "write 0.10"),
    ],
)
def test_a_mistake_gets_one_line_and_nothing_starts(lab, text, complaint):
    lab.write("study.yaml", text)
    result = lab.run()
    assert result.exit_code == 2
    assert complaint in result.stderr
    assert result.stderr.count("\n") == 1
    assert not Path("results").exists()


def test_a_huge_sweep_is_refused_before_it_is_expanded(lab):
    values = list(range(3, 2003))
    sweep = f"{{n_rules: {values}, max_evaluations: {values}, min_support: {values}}}"
    lab.study(algorithms=f"{{name: random, sweep: {sweep}}}")
    assert "1 × 8,000,000,000 × 2 exceeds the limit" in lab.run().stderr


def test_the_starter_is_valid_and_never_overwritten(lab):
    assert lab.command("init", "my study").exit_code == 0
    assert plan_of(Path("my study/experiment.yaml")).experiment.name == "my study"
    assert lab.command("init", "my study").exit_code == 2
    refused = lab.command("run", "my study/experiment.yaml", "--output", "my study")
    assert "would overwrite it" in refused.stderr


def test_a_dataset_may_be_some_rows_of_a_table(tmp_path):
    dataset = {"path": "wine", "where": "cultivar in {1, 2}"}
    qarmine.run({"datasets": [dataset], "algorithms": ["sieve"], "seeds": [1]}, output=tmp_path)
    (file,) = (tmp_path / "runs").glob("*.parquet")
    assert set(pd.read_parquet(file).n) == {130}
