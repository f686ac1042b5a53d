"""Users' names stay text in every format."""

import re
import shutil
import subprocess

import pytest

from qarmine.stats.lettering import Keys
from qarmine.stats.tables import latex, plain
from qarmine.stats.tables.table import Cell, Column, Table, mark_best, text_column
from qarmine.stats.widths import Widths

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
    assert r"@a$|$b & \textbf{$-$0.12 $\pm$ 0.50} \\" in in_latex(TABLE)[0]


def test_a_script_that_latex_lacks_gets_a_key():
    keys, table = Keys(), Table("t", "T", [text_column("name")], [["año Москва"]])
    text, _ = latex.to_latex(table, Widths(240, (468,)), keys)
    assert "año {[}K1]" in text
    assert "keys.csv" in text
    assert keys.by_text == {"Москва": "[K1]"}


def test_a_wide_table_is_split_for_the_terminal():
    table = Table("t", "T", [text_column("k"), *[Column("v", "Value")] * 9], [["key", *[1.0] * 9]])
    text = plain.to_terminal(table, 30)
    assert max(map(len, text.splitlines())) <= 30
    assert (text.count("key"), text.count("1.00")) == (3, 9)


def in_latex(table, page=468):
    return latex.to_latex(table, Widths(240, (page,)), Keys())


@pytest.mark.parametrize(("group_size", "n_values"), [(30, 0), (12, 0), (1000, 30)])
def test_a_long_table_fills_its_floats_and_loses_no_row(group_size, n_values):
    columns = [text_column("a"), text_column("b"), *[Column("", "v", decimals=3)] * n_values]
    rows = [[f"group{n // group_size}", f"row{n}", *[0.5] * n_values] for n in range(130)]
    text, _ = in_latex(Table("t", "T", columns, rows, n_keys=2))
    names = re.findall(r"row\d+", text)
    assert names == [row[1] for row in rows] * (len(names) // len(rows)) != []
    *full, _ = text.split(r"\begin{table*}")[1:]
    assert all(36 <= part.count("row") <= 47 for part in full)


@pytest.mark.parametrize(("n_rows", "n_parts"), [(2, 1), (12, 3)])
def test_a_wide_table_is_transposed_or_split_for_a_column_and_loses_no_cell(n_rows, n_parts):
    columns = [text_column("name"), *(Column("", f"m{n}", decimals=0) for n in range(15))]
    rows = [[f"algorithm{n}", *range(10_000 + 15 * n, 10_015 + 15 * n)] for n in range(n_rows)]
    _, text = in_latex(Table("t", "T", columns, rows))
    assert text.count(r"\begin{tabular}") == n_parts
    assert sorted(map(int, re.findall(r"10\d{3}", text))) == [n for row in rows for n in row[1:]]


def test_chosen_columns_are_printed_and_the_csv_keeps_all(results, stats, rows):
    folder = results(2, ["a", "b"])
    stats(folder, "--columns", "netconf,rules", "--measures", "lift")
    assert "| Algorithm | Rules | Netconf |\n" in (folder / "stats/means.md").read_text("utf-8")
    assert "lift" in rows(folder / "stats/means.csv")[0]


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
@pytest.mark.parametrize(
    ("template", "options", "place"),
    [
        ("article", "", ""),
        ("article", "twocolumn", ""),
        ("IEEEtran", "", ""),
        ("IEEEtran", "", "column/"),
    ],
)
def test_latex_fits_its_template_without_shrinking(results, stats, template, options, place):
    if subprocess.run(["kpsewhich", f"{template}.cls"], capture_output=True).returncode:
        pytest.skip(f"needs {template}")
    long = {"label": "W" * 40, "citation": "A {B} & 中", "parameters": {"text": "word " * 900}}
    algorithms = [*ALGORITHMS, long, {"label": "mopnar", "name": "mopnar"}]
    folder = results(DATASETS, algorithms, held_out=True, edit=lambda row: {"conviction": "inf"})
    stats(folder, "--measures", "lift,seconds")
    names = re.findall(r"input\{(.*?)\}", (folder / "stats/tables.tex").read_text("utf-8"))
    (folder / "stats/paper.tex").write_text(
        rf"\documentclass[{options}]{{{template}}}\usepackage{{booktabs,graphicx}}"
        r"\begin{document}"
        r"\renewcommand\resizebox[3]{#3}\input{methods.tex}"
        + "".join(rf"\input{{{place}{name}}}\clearpage" for name in names)
        + r"\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder / "stats", capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(rb"Overfull.*|Float too large.*", done.stdout)


def test_the_methods_say_what_was_done_and_every_citation_has_its_entry(results, stats):
    budget = {"budget": {"evaluations": 3000}, "parameters": {}}
    algorithms = [
        {"label": "mopnar", "name": "mopnar", **budget},
        {"label": "mine", "citation": "A. Author, 2030", **budget},
        {"label": "sieve", "name": "sieve", "parameters": {}},
    ]
    folder = results(3, algorithms, (1, 2, 3), control="mine", alpha=0.01)
    stats(folder, "--measures", "netconf,hypervolume")
    text, bibtex = ((folder / f"stats/methods.{s}").read_text("utf-8") for s in ("md", "bib"))
    for fact in ("3 seeds (1 to 3)", "3,000 evaluations", "No budget binds sieve", "α = 0.01"):
        assert fact in text
    assert "with the control, mine, under Holm's" in text
    assert set(re.findall(r"@([\w-]+)", text)) == set(re.findall(r"@\w+\{(.*?),", bibtex))
    assert all(key in bibtex for key in ("{mopnar,", "A. Author, 2030", "{zitzler1999,"))
