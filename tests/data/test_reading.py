"""What rules remember of their table's reading, and how later files are read with it."""

import json
from dataclasses import fields

import openpyxl
import pandas as pd
import pytest

import qarmine
from qarmine import InputError
from qarmine.data.options import OPTIONS, ReadOptions
from qarmine.data.settled_options import as_json, from_json
from qarmine.rules.covering import mark_rows


@pytest.fixture
def write(tmp_path):
    def write(text, name="later.csv", encoding="utf-8"):
        (file := tmp_path / name).write_bytes(text.replace(" / ", "\n").encode(encoding))
        return file

    return write


@pytest.fixture
def remember(write):
    """Count a rule on a text, and give a function that marks a later text through its JSON."""

    def remember(text, rule, encoding_of_file="utf-8", **options):
        file = write(text, "mined.csv", encoding_of_file)
        saved = qarmine.score(file, rule, **options).export("json")

        def marks(later, encoding_of_file="utf-8", **options):
            rows = mark_rows(write(later, encoding=encoding_of_file), saved, options).rows
            return "".join(str(int(mark)) for mark in rows[0])

        return marks

    return remember


def test_every_option_is_remembered(write):
    assert OPTIONS.keys() <= {own.name for own in fields(ReadOptions) if own.compare}
    file = write("Title / id;d;x;s;n / ;;kg;; / 1;25/09/36;1,5;S;2 / 2;01/02/60;-9;M;1")
    options = {"drop": "id", "missing": -9, "order": {"s": "S,M"}, "count": "n", "data_line": 4}
    found = qarmine.score(file, "x >= 1 and s >= M -> d >= 1950-01-01", header_line=2, **options)
    reading = found[0].precedent
    assert from_json(json.loads(json.dumps(as_json(reading)))) == reading
    assert qarmine.score(file, found.export("json")).dataset.checksum == found.dataset.checksum
    assert qarmine.score(file, found, group="id").dataset.names[0] == "id"
    assert qarmine.score(write("d,x,s / 25/09/36,2,M"), found)[0].x == 1


def test_each_column_keeps_its_century(remember):
    mined = "born,due / 23/10/49,13/01/36 / 27/03/58,14/01/25"
    marks = remember(mined, "born <= 1950-01-01 and due >= 2030-01-01 -> due is filled")
    assert marks("born,due / 25/09/36,25/09/36") == "1"
    assert marks("born,due / 25/09/36,25/09/36 / 25/09/60,25/09/60") == "10"


def test_later_options_add_to_the_remembered_ones(remember):
    marks = remember("x,y / 1,a / -999,b / 3,a", "x <= 2 -> y = a", missing=-999)
    assert marks("x,y / -999,a / n.d.,a / 1,a", missing="n.d.") == "001"


@pytest.mark.parametrize(
    ("mined", "label", "expected"),
    [("1", "1", "1100"), ("1.0", "1.0", "1100"), ("1,a / 1.0", "1", "1000")],
)
def test_a_whole_number_is_one_label_however_it_is_written(remember, mined, label, expected):
    marks = remember(f"k,y / {mined},a / 5+,b", f'k = "{label}" -> y = a', types={"k": "nominal"})
    assert marks("k,y / 1,a / 1.0,a / 01,a / 1.5,a") == expected


@pytest.mark.parametrize(
    ("mined", "rule", "doubtful", "telling", "option"),
    [
        ("25/01/2024", "month(x) = 4", "03/04/2024", "12/25/2024", {"date_order": "mdy"}),
        ("25.01.2024", "month(x) = 4", "03.04.2024", "12.25.2024", {"date_order": "mdy"}),
        ("2,5", "x >= 1000", "1.234", "2.5", {"decimal": "."}),
    ],
)
def test_a_cell_never_gets_a_second_meaning(remember, mined, rule, doubtful, telling, option):
    marks = remember(f"x;y / {mined};a", f"{rule} -> y = a")
    assert (marks(f"x;y / {doubtful};a"), marks(f"x;y / {telling};a")) == ("1", "0")
    with pytest.raises(InputError, match=r"line 2, column 'x'.*give --d"):
        marks(both := f"x;y / {doubtful};a / {telling};a")
    assert marks(both, **option) == "00"


def test_another_layout_may_have_another_decimal_mark(remember):
    marks = remember("x,y / 2.5,a", "x <= 2 -> y = a")
    assert marks("Title /  / x;y / 1,234;a / 2,5;a") == "10"
    assert marks("x / 1 /  / 3") == "10"


def test_whole_numbers_may_come_in_thousands_where_the_file_shows_it(remember):
    marks = remember("n,x / 1120,0.5", "n >= 1000 -> x = 1")
    assert marks("n;x / 1.120;0,5") == "1"
    with pytest.raises(InputError, match="give --decimal"):
        marks("n;x / 1.120;1")


def test_the_encoding_and_the_quotation_marks_are_remembered(remember):
    marks = remember("k,y / 'ż',1 / 'b',2", "k = ż -> y = 1", "cp1250", encoding="cp1250")
    assert marks("k,y / 'ż',1", "cp1250") == marks('k,y / "ż",1') == "1"


def test_the_sheet_is_remembered(tmp_path):
    book = openpyxl.Workbook()
    for sheet, x in ((book.active, 1), (book.create_sheet("B"), 2)):
        sheet.append(["x", "y"]), sheet.append([x, "a"])
    book.save(file := tmp_path / "t.xlsx")
    assert qarmine.score(file, "x = 2 -> y = a", sheet="B")[0].covers(file).tolist() == [True]


def test_the_separator_of_items_is_remembered(remember):
    marks = remember("corn,jam / corn flakes / tea", "corn -> jam", baskets=True, separator=",")
    assert (marks("corn flakes"), marks("Corn"), marks("tea;corn / jam;tea")) == ("0", "0", "10")
    with pytest.raises(InputError, match="give --separator ';' or --separator ','"):
        marks("corn;flakes")


def test_whether_a_cell_is_a_list_is_remembered(remember):
    columns = {"basket_column": "n", "item_column": "item"}
    marks = remember("n,item / 1,tonic / 1,gin", "tonic -> gin", **columns)
    assert (marks('n,item / 1,"tonic, lime"'), marks("N;ITEM / 1;tonic")) == ("0", "1")
    with pytest.raises(InputError, match="give --item-separator ','"):
        marks(lists := 'n,item / 1,"tonic, lime" / 2,"gin, lime"')
    assert marks(lists, item_separator=",") == "10"
    marks = remember('n,item / 1,"tonic, gin"', "tonic -> gin", **columns)
    assert marks('n,item / 1,"tonic, lime" / 1,ice') == "11"


@pytest.mark.parametrize(
    "columns",
    [
        {"order_id": [5, 6, 7], "1": [2, 0, 1], "jam": [1, 1, 0]},
        {"order_id": [2, 1, 3], "a": ["1", "x", "1"], "b": ["jam", None, None]},
    ],
)
def test_a_row_of_a_frame_of_baskets_may_come_alone(columns):
    frame = pd.DataFrame(columns)
    rule = qarmine.score(frame, '"1" -> jam', baskets=True)[0]
    assert [rule.covers(frame[at : at + 1]).item() for at in range(3)] == [True, False, True]


def test_the_first_form_of_the_json_is_still_read(write):
    conditions = [
        {"attribute": "k", "values": ["NA", "1.0"], "flag": False},
        {"attribute": "x", "intervals": [[1000, None]], "flag": False},
        {"attribute": "at", "part": "hour", "intervals": [[16, 16]], "flag": False},
    ]
    kinds = {"k": "nominal", "x": "real", "at": "datetime"}
    reading = {"kinds": kinds, "literals": {"k": ["NA"]}, "missing": ["9999"], "decimal": ","}
    rules = {"rules": [{"antecedent": conditions, "consequent": conditions}], "reading": reading}
    rows = (f"{cells};2024-06-19 09:00 -0700" for cells in ("NA;1.234", "1.0;2.000", "NA;9999"))
    marks = mark_rows(write(" / ".join(["k;x;at", *rows])), json.dumps(rules), {})
    assert marks.rows.tolist() == [[True, True, False]]


@pytest.mark.parametrize(
    "reading",
    [[1], {"x": 1}, {"missing": "a"}, {"header_line": "1"}, {"columns": {"x": {"kind": "big"}}}],
)
def test_a_damaged_reading_is_refused(write, reading):
    with pytest.raises(InputError, match="mend or remove it"):
        mark_rows(write("x,y / 1,2"), json.dumps({"rules": [], "reading": reading}), {})


def test_options_on_a_dataset_keep_its_units_zones_and_lists(read):
    rows = ["0,50 €;2024-01-01 10:00+02:00;a|b;0", "1,50 €;2024-01-02 10:00+02:00;c;1"]
    first = read(" / ".join(["price;at;ticked;n", *rows]), types={"ticked": "list"})
    price, at, ticked, _ = qarmine.read_dataset(first, missing="0").attributes
    assert (price.unit, price.decimal, at.offsets, ticked.separator) == ("{} €", ",", (7200,), "|")
