import csv
import gzip
import io
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from qarmine.cli import main

RULE = "x >= 2 -> y = yes"
ROWS = [
    ["", "x", " odd  name", "y", "y"],
    ["007", "1.50", 'say "hi", twice', "NA", "=1+1"],
    ["8", "2.0", "two\nlines ", "yes", "1e3"],
    ["9", "", " año", "no", "12345678901234567890"],
    ["10", "3", "", "no", "TRUE"],
]


def apply(*arguments, **options):
    return CliRunner().invoke(
        main, ["apply", *map(str, arguments)], catch_exceptions=False, **options
    )


def as_text(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def with_column(cells):
    return [[*row, cell] for row, cell in zip(ROWS, cells, strict=True)]


@pytest.fixture
def data(tmp_path):
    (file := tmp_path / "data.csv").write_text(as_text(ROWS), "utf-8")
    return file


@pytest.mark.parametrize(
    ("separator", "encoding", "title"),
    [
        (",", "utf-8", ""),
        (";", "cp1252", "Sales\n\n"),
        ("\t", "utf-16", ""),
        (",", "utf-8-sig", ""),
    ],
)
def test_cells_and_names_stay_as_they_are(tmp_path, separator, encoding, title):
    file, output = tmp_path / "data.csv.gz", tmp_path / "marked.csv"
    file.write_bytes(gzip.compress((title + as_text(ROWS, separator)).encode(encoding)))
    result = apply(file, RULE, "--output", output)
    expected = as_text(with_column(["rule_1", 0, 1, 0, 1]), separator)
    assert output.read_bytes() == expected.encode("utf-8" if encoding == "utf-8" else "utf-8-sig")
    assert f"rule_1 marks 2 of 4: {RULE}" in result.stderr


def test_standard_streams_exceptions_and_a_prefix():
    result = apply("-", RULE, "--exceptions", "--prefix", "odd_", input=as_text(ROWS))
    assert result.stdout == as_text(with_column(["odd_1", 0, 0, 0, 1]))


def test_a_sheet_gets_numbers_only_where_nothing_is_lost(data, tmp_path):
    apply(data, RULE, "--output", output := tmp_path / "marked.xlsx")
    cells = list(openpyxl.load_workbook(output).active.iter_rows())
    assert [cell.value for cell in cells[1]] == ["007", 1.5, 'say "hi", twice', "NA", "=1+1", 0]
    assert (cells[1][4].data_type, cells[3][4].value) == ("s", ROWS[3][4])


def test_a_workbook_keeps_the_type_of_each_cell(tmp_path):
    rows = [
        ["x", "id", "day"],
        [1.234, "12", date(2024, 1, 2)],
        [2, 12, "soon\nenough"],
        [3, True, None],
    ]
    book = openpyxl.Workbook()
    for row in [["Title"], [], *rows[:2], [], *rows[2:]]:
        book.active.append(row)
    book.save(file := tmp_path / "data.xlsx")
    apply(file, RULE, "--output", output := tmp_path / "marked.xlsx")
    written = list(openpyxl.load_workbook(output).active.values)
    assert written[1][:2] + written[2] == (1.234, "12", 2, 12, "soon\nenough", 1)
    assert (written[1][2].date(), written[3][1]) == (date(2024, 1, 2), True)
    assert apply(file, RULE).stdout.splitlines()[1] == "1.234,12,2024-01-02,0"


def test_parquet_keeps_its_types_and_index(tmp_path):
    frame = pd.DataFrame(
        {"x": pd.array([1, 2], "float32"), "tags": [["a"], []], "k": pd.Categorical(["u", "v"])},
        index=[10, 5],
    )
    frame.to_parquet(file := tmp_path / "data.parquet")
    apply(file, RULE, "--output", output := tmp_path / "marked.parquet")
    marked = pd.read_parquet(output)
    assert marked.pop("rule_1").tolist() == [0, 1]
    pd.testing.assert_frame_equal(marked, pd.read_parquet(file))
    assert apply(file, RULE).stdout.splitlines()[1].startswith("1,['a'],u")


@pytest.mark.parametrize(
    ("name", "text", "options", "marked"),
    [
        ("a.jsonl", '{"tea": 1, "id": "a"}', [], "tea,id,rule_1\n1,a,1\n"),
        (
            "a.txt",
            "tea,jam\nham\n",
            ["--baskets"],
            'basket,items,rule_1\n1,"tea, jam",1\n2,ham,0\n',
        ),
        (
            "a.csv",
            "id,tea,jam\na,1,0\nb,0,1\nc,1,1\n",
            ["--baskets"],
            "id,tea,jam,rule_1\na,1,0,1\nb,0,1,0\nc,1,1,1\n",
        ),
        (
            "a.csv",
            "bill,item\n1,jam\n2,jam\n1,tea\n",
            ["--basket-column", "bill", "--item-column", "item"],
            "bill,item,rule_1\n1,jam,1\n2,jam,0\n1,tea,1\n",
        ),
        ("a.csv", "tea,n\n1,3\n0,0\n", ["--count", "n"], "tea,n,rule_1\n1,3,1\n0,0,0\n"),
    ],
)
def test_other_layouts(tmp_path, name, text, options, marked):
    (file := tmp_path / name).write_text(text)
    rule = (
        "tea -> jam"
        if options[:1] in (["--baskets"], ["--basket-column"])
        else "tea = 1 -> jam = 1"
    )
    assert apply(file, rule, *options).stdout == marked


@pytest.mark.parametrize(
    ("rule", "output", "message"),
    [
        ("xx >= 2 -> y = yes", "out.csv", "unknown column 'xx'; did you mean 'x'?"),
        ("y >= 2 -> x = 1", "out.csv", "takes no interval"),
        (RULE, "out.docx", "end it in .csv"),
        (RULE, "data.csv", "must not be replaced"),
    ],
)
def test_a_mistake_writes_nothing(data, rule, output, message):
    result = apply(data, rule, "--output", data.parent / output)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert (list(data.parent.iterdir()), data.read_text("utf-8")) == ([data], as_text(ROWS))


def test_a_column_is_never_overwritten(data):
    apply(data, RULE, "--output", marked := data.parent / "marked.csv")
    assert "give another --prefix" in apply(marked, RULE).stderr


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        (
            "007,tea,jam\n008,ham\n009,tea\n",
            'basket,items,rule_1\n007,"tea, jam",1\n008,ham,0\n009,tea,1\n',
        ),
        (
            "Sales\ncustomer;item1;item2\nAl;tea;jam\nBo;ham\nTotal;;\n",
            "customer;item1;item2;rule_1\nAl;tea;jam;1\nBo;ham;;0\nTotal;;;0\n",
        ),
    ],
)
def test_baskets_keep_their_keys_and_dropped_items(text, marked):
    assert apply("-", "tea -> jam", "--baskets", "--drop", "ham", input=text).stdout == marked


def test_baskets_in_parquet_keep_their_table(tmp_path):
    frame = pd.DataFrame({"order": [7, 8, 9], "goods": [["tea"], ["jam"], ["jam", "tea"]]})
    frame.to_parquet(file := tmp_path / "data.parquet")
    apply(file, "tea -> jam", "--baskets", "-o", output := tmp_path / "marked.parquet")
    assert pd.read_parquet(output)[["order", "rule_1"]].values.tolist() == [[7, 1], [8, 0], [9, 1]]


def test_a_firm_called_total_is_a_row():
    result = apply("-", RULE, input="firm,x\nAlba,1\nBoreal,2\nTotal,5\n")
    assert result.stdout.endswith("Total,5,1\n")


def test_a_workbook_keeps_its_errors_and_whole_numbers(tmp_path):
    book = openpyxl.Workbook()
    noon = datetime(2024, 1, 2, 12)
    for row in (["x", "e", "at", "b"], [1, "#N/A", date(2024, 1, 2), True], [2, 5, noon, False]):
        book.active.append(row)
    book.save(file := tmp_path / "data.xlsx")
    assert apply(file, "e >= 2 -> y = 1").stdout.splitlines()[1] == "1,#N/A,2024-01-02,TRUE,0"
    apply(file, RULE, "-o", sheet := tmp_path / "marked.xlsx")
    cell = openpyxl.load_workbook(sheet, data_only=True).active["B2"]
    assert (cell.value, cell.data_type) == ("#N/A", "e")
    apply(file, RULE, "-o", stored := tmp_path / "marked.parquet")
    frame = pd.read_parquet(stored)
    assert (frame.x.dtype, frame.e.tolist(), frame["at"][1]) == ("int64", ["#N/A", "5"], noon)


@pytest.mark.parametrize(
    ("text", "line"), [("x;z\n1;2,5\n", "1;2,5;0,25"), ('x,z\n1,"2,5"\n', '1,"2,5","0,25"')]
)
def test_degrees_get_the_files_decimal_mark(text, line):
    assert apply("-", "x is mid(0, 4, 8) -> z = 1", input=text).stdout.splitlines()[1] == line


def test_what_a_sheet_cannot_hold_is_written_as_text(tmp_path):
    columns = {
        "x": pa.array([0.1], pa.float32()),
        "first": [datetime(1900, 1, 1)],
        "last": [datetime.max],
        "clock": [time.max],
        "back": [timedelta(hours=-1)],
        "exact": [Decimal("0.12345678901234567890")],
    }
    parquet.write_table(pa.table(columns), file := tmp_path / "data.parquet")
    apply(file, RULE, "-o", output := tmp_path / "marked.xlsx")
    _, row = openpyxl.load_workbook(output).active.values
    assert row == (0.1, *(str(cells[0]) for cells in list(columns.values())[1:]), 0)


def test_long_keys_and_durations_are_written_as_they_are_read(tmp_path):
    frame = pd.DataFrame({"x": [123456789012.0, 0.5], "wait": pd.to_timedelta([90, 1], unit="s")})
    frame.to_parquet(file := tmp_path / "data.parquet")
    assert apply(file, RULE).stdout == "x,wait,rule_1\n123456789012,90,1\n0.5,1,0\n"


def test_json_keeps_its_strings_and_booleans(tmp_path):
    (file := tmp_path / "data.jsonl").write_text('{"x": 2, "id": "12", "b": true, "s": " a"}')
    apply(file, RULE, "-o", output := tmp_path / "marked.parquet")
    assert list(parquet.read_table(output).to_pylist()[0].values()) == [2, "12", True, " a", 1]


def test_repeated_names_give_a_parquet_file_that_reads(data, tmp_path):
    apply(data, RULE, "-o", output := tmp_path / "marked.parquet")
    assert pd.read_parquet(output).shape == (4, 6)
