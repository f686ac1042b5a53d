"""Users' names stay text in every format."""

import base64
import gzip
import json
import re
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest

from qarmine.stats import examples
from qarmine.stats.tables import latex, plain
from qarmine.stats.tables.table import Cell, Column, Table, mark_best, text_column

DATASETS = ["NA", "001", "../año 中", "[x]*", r"\input{y} ~^#|"]
ALGORITHMS = ["a_b & <c> 50%", "=1+1", "</script><i>α--β"]
TABLE = Table(
    "t",
    "Title",
    [text_column("name"), Column("value", "Value", decimals=2)],
    [["@a|b", Cell(-0.12345, spread=0.5, bold=True)], ["c", float("nan")], ["d", float("inf")]],
)


def test_csv_is_unrounded_unmarked_and_holds_no_formula():
    assert plain.to_csv(TABLE) == "name,value\n'@a|b,-0.12345\nc,\nd,inf\n"


def test_markdown_and_latex_mark_the_best():
    assert r"| @a\|b | **-0.12 ± 0.50** |" in plain.to_markdown(TABLE)
    assert r"@a$|$b & \textbf{$-$0.12 $\pm$ 0.50} \\" in latex.to_latex(TABLE)


def test_a_wide_table_is_split_for_the_terminal():
    table = Table("t", "T", [text_column("k"), *[Column("v", "Value")] * 9], [["key", *[1.0] * 9]])
    text = plain.to_terminal(table, 30)
    assert max(map(len, text.splitlines())) <= 30
    assert (text.count("key"), text.count("1.00")) == (3, 9)


def test_a_long_table_is_split_into_floats_and_loses_no_row():
    rows = [[f"group{n // 30}", f"row{n}"] for n in range(100)]
    text = latex.to_latex(Table("t", "T", [text_column("a"), text_column("b")], rows, n_keys=2))
    assert text.count(r"\begin{table}") == 4
    assert re.findall(r"row\d+", text) == [row[1] for row in rows]


@pytest.mark.parametrize(
    ("cells", "better", "bold"),
    [
        ([Cell(1), Cell(2), Cell(float("nan"))], "lower", [0]),
        ([Cell(0.1 + 0.2), Cell(0.3), Cell(0)], "higher", [0, 1]),
        ([Cell(1), Cell(1)], "higher", []),
        ([Cell(1), Cell(2, partial=True)], "higher", []),
        ([Cell(1), Cell(2)], None, []),
    ],
)
def test_what_is_marked_best(cells, better, bold):
    assert [i for i, cell in enumerate(mark_best(cells, better)) if cell.bold] == bold


def test_names_survive_in_csv_and_are_escaped_in_html(results, stats, rows):
    folder = results(DATASETS, ALGORITHMS)
    stats(folder)
    assert [row["dataset"] for row in rows(folder / "stats/by_measure/lift.csv")] == DATASETS
    assert len(list(folder.glob("stats/figures/boxplot_dataset_*.png"))) == len(DATASETS)
    page = (folder / "stats/report.html").read_text("utf-8")
    assert "a_b &amp; &lt;c&gt; 50%" in page
    assert not re.search(r"<[ci]>|& <|https?://", page)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(results, stats):
    folder = results(DATASETS, ALGORITHMS, edit=lambda row: {"conviction": "inf"})
    stats(folder, "--measures", "lift,seconds")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    done = subprocess.run(command, cwd=folder / "stats", capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert b"Overfull" not in done.stdout
    assert b"too large" not in done.stdout


def test_the_page_holds_each_runs_best_rules_and_links_to_the_rest(results, stats, monkeypatch):
    monkeypatch.setattr(examples, "_BATCH", 7)
    monkeypatch.setattr(examples, "_MOST_OF_A_RUN", 12)
    folder = results(1, ["a"])
    stats(folder)
    page = (folder / "stats/report.html").read_text("utf-8")
    packed = re.search(r'type="application/gzip">(.*?)<', page)[1]
    runs = json.loads(gzip.decompress(base64.b64decode(packed)))["runs"]
    assert [(run["place"], run["total"]) for run in runs] == [(["d0", "a", s], 40) for s in "12"]
    rules = pq.read_table(folder / "stats" / runs[0]["file"]).to_pylist()
    rules.sort(key=lambda rule: -rule["certainty_factor"] * rule["support"])
    assert [rule[0] for rule in runs[0]["rules"]] == [rule["text"] for rule in rules[:12]]
