"""`qarmine stats TABLE.csv`."""

from itertools import product

import pandas as pd
import pytest

from qarmine.api.comparing import compare

CLEAN = """\
dataset,A,B
NA,0.3,0.2
001,0.5,0.6
año,0.8,0.7
d,0.9,0.7
e,0.7,0.4
f,0.6,0.2
"""
SAVED_OTHERWISE = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title": f"Accuracy,,\n,,\n{CLEAN}\n\n".encode("utf-8-sig"),
    "mean row": f"{CLEAN}Average,0.63,0.47\n".encode(),
    "remarks": CLEAN.replace("\n", ",checked\n").encode(),
    "no corner": CLEAN.removeprefix("dataset").encode(),
    "row index": "\n".join(f"{n or ''},{row}" for n, row in enumerate(CLEAN.split())).encode(),
}


@pytest.fixture
def table(tmp_path):
    def write(content):
        file = tmp_path / "accuracy.csv"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_gives_one_result_however_it_is_saved(table, stats, rows, tmp_path, way):
    stats(table(SAVED_OTHERWISE[way]))
    (pair,) = rows(tmp_path / "accuracy-stats/wilcoxon.csv")
    assert (pair["r_plus"], pair["r_minus"], pair["p"]) == ("19.0", "2.0", "0.125")
    assert (tmp_path / "accuracy-stats/scores.csv").read_text("utf-8") == CLEAN


def test_lower_can_be_better(table, stats, rows, tmp_path):
    file = table("dataset,A,B,C\n" + "".join(f"d{n},1,2,3\n" for n in range(5)))
    assert "A has the best mean rank" in stats(file, "--better", "lower", "-o", tmp_path / "o").said
    (omnibus,) = rows(tmp_path / "o/friedman.csv")
    assert (omnibus["chi2"], omnibus["iman_davenport"]) == ("10.0", "inf")
    assert float(omnibus["p"]) == pytest.approx(0.00674, abs=5e-6)


def test_missing_cells_drop_their_dataset_and_infinite_ones_count(table, stats, rows, tmp_path):
    said = stats(table("dataset,A,B\nx,inf,Inf\ny,1,-inf\nz,,2\nw,3,NA\n")).said
    assert "some algorithm has no value there: z and w." in said
    (pair,) = rows(tmp_path / "accuracy-stats/wilcoxon.csv")
    assert (pair["wins"], pair["ties"], pair["median_difference"]) == ("1", "1", "")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dataset,A,B\nx,1,2\ny,3,fast\n", "line 3, column 'B': 'fast' is not a number"),
        ("dataset,A,B\nx,1,2\nx,3,4\n", "dataset 'x' has 2 rows"),
        ("dataset,A,B\nx,1,2\n,3,4\n", "line 3: the dataset has no name"),
        ("A,B,C\n1,2,3\n4,5,6\n", "the first column, 'A', holds numbers"),
        ("dataset,method,seed,v\nx,A,1,1\nx,B,1,2\nx,A,1,3\n", "line 4: dataset x, algorithm A"),
        ("dataset,A\nx,1\ny,2\n", "there are not two algorithms"),
        ("dataset;A;B\nx;1,234;2,345\n", "line 2, column 'A': the mark in '1,234'"),
        ("x,1,2\ny,3,4\n", "holds numbers where names are expected"),
        ("", "the file is empty"),
    ],
)
def test_a_wrong_table_gets_its_cause_and_no_foreign_option(table, stats, content, message):
    error = stats(table(content), status=2).error
    assert message in error
    assert "--" not in error.partition("accuracy.csv")[2]


def long_frame():
    runs = product(["x", "y", "z"], ["A", "B"], range(4), range(2))
    frame = pd.DataFrame(runs, columns=["dataset", "algorithm", "seed", "fold"])
    return frame.assign(value=frame.seed + frame.fold / 2 + 10 * (frame.algorithm == "B"))


LONG = {
    "plain": lambda f: f,
    "any order": lambda f: f[["value", "fold", "algorithm", "seed", "dataset"]],
    "other headings": lambda f: f.set_axis(["my data", "who", "Run", "CV fold", "F1"], axis=1),
    "an index": lambda f: f.set_index(["dataset", "algorithm"]),
    "a column of measures": lambda f: f.assign(metric="accuracy"),
    "a column for each algorithm": lambda f: f.pivot_table(
        "value", ["dataset", "seed", "fold"], "algorithm"
    ),
}


@pytest.mark.parametrize("way", LONG)
def test_a_long_table_is_averaged_and_tested_over_its_seeds(table, way):
    frame = LONG[way](long_frame())
    for source in (frame, table(frame.to_csv())):
        compared = compare(source, control="A")
        assert compared["scores"].to_numpy().tolist() == [[d, 1.75, 11.75] for d in "xyz"]
        assert compared["per_dataset"].p.tolist() == pytest.approx([2 / 70] * 3)
        assert compared["wins_ties_losses"][["wins", "ties", "losses"]].sum().tolist() == [0, 0, 3]


def test_folds_alone_are_not_seeds():
    compared = compare(long_frame().query("seed == 0").drop(columns="seed"))
    assert set(compared["per_dataset"].verdict) == {"too few seeds"}


def test_each_column_of_values_is_a_measure_with_its_direction():
    compared = compare(long_frame().assign(seconds=lambda frame: frame.value + 1))
    assert compared.verdict.set_index("measure").leader.to_dict() == {"value": "B", "seconds": "A"}


def test_a_measure_that_qarmine_only_describes_has_no_direction_of_its_own():
    frame = long_frame().assign(rules=lambda frame: frame.value)
    assert "Higher values of value and rules are taken" in " ".join(compare(frame).caveats)
    assert compare(frame, better="lower").verdict.leader.tolist() == ["A", "A"]


@pytest.mark.parametrize(
    "header", ["sample,1,2,3", "dataset,0.1,0.2,0.5", "which,1,2,3", ",10,20,30"]
)
def test_algorithms_may_be_named_by_numbers(table, header):
    compared = compare(table(header + "".join(f"\nS-{n},0.9{n},0.8,0.7" for n in range(4))))
    assert compared["ranks"].algorithm.tolist() == header.split(",")[1:]


def test_rows_named_like_folds_are_one_dataset(table):
    compared = compare(table("name,A,B\niris-10-1tra,1,2\niris-10-2tra,2,3\n"))
    assert compared["scores"].to_numpy().tolist() == [["iris-10", 1.5, 2.5]]
    assert "are taken for folds" in str(compared)


def test_a_comparison_in_python_has_figures_and_saves_what_the_command_does(table, stats, tmp_path):
    compared = compare(table(CLEAN))
    assert compared.figures["critical_difference_score"].get_figwidth() > 2
    stats(tmp_path / "accuracy.csv")
    page = compared.save(tmp_path / "saved")
    assert page.read_bytes() == (tmp_path / "accuracy-stats/report.html").read_bytes()


def test_a_slip_in_a_name_is_pointed_out(table):
    text = long_frame().assign(before=None).to_csv(index=False).replace("\nx,", "\nX,", 1)
    said = " ".join(compare(table(text)).caveats)
    assert "spelled nearly alike: 'X' and 'x'." in said
    assert "up to 8 rows, but 1 for X, A." in said
