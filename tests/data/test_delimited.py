import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qarmine import InputError, read_dataset
from qarmine.data import limits
from qarmine.data.arrow import text_cells
from qarmine.data.readers.cells.numbers import parse_numbers


@pytest.mark.parametrize(
    "text",
    [
        "x,y / 1.5,2 / 2.5,3",
        "x;y / 1,5;2 / 2,5;3",
        "x\ty / 1,5\t2 / 2,5\t3",
        "x|y / 1.5|2 / 2.5|3",
        "  x   y /  1.5  2 /  2.5  3 ",
        "x,\ty / 1.5,\t2 / 2.5,\t3",
        'x,y / "1,5",2 / "2,5",3',
        '"x", "y" / "1.5", "2" / "2.5", "3"',
        "x,y / 1.5,2, / 2.5,3,",
        "x,y / 1.5,2, / 2.5,3",
        "x,y,, / 1.5,2,, / 2.5,3,,",
        ",x,y / ,1.5,2 / ,2.5,3",
        "x,y\r\n1.5,2\r\n2.5,3\r\n",
        "x,y\r1.5,2\r2.5,3\r",
        "sep=; / x;y / 1,5;2 / 2,5;3",
        "Sales report, / , / x,y / 1.5,2 / , /    / 2.5,3 / , / ",
        "Informe, enero /  / x;y / 1,5;2 / 2,5;3",
        "# made by a, b / Date:,today / x,y / 1.5,2 / 2.5,3",
        "x,y / 1.5,2 / 2.5,3 /  / Source: our own",
    ],
)
def test_layouts_give_the_same_table(read, shown, text):
    assert shown(read(text)) == {"x": "1.5 2.5", "y": "2 3"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["año", "Größe", "é", "°C", "€", "“Ñu”"])
def test_encodings(read, shown, encoding, word):
    dataset = read(f"{word};y / {word};2", "datos/año 1.csv", encoding)
    assert (dataset.name, shown(dataset)) == ("año 1", {word: word, "y": "2"})


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        *((f"1|{gap}|3", "integer", "1 ? 3") for gap in ("?", "NA", "", "#N/A", "-", "nan")),
        ("1.0|2.0", "integer", "1 2"),
        ("+1|.5|1E-3", "real", "1 0.5 0.001"),
        ("1.234,5|7", "real", "1234.5 7"),
        ("1,234.5|7", "real", "1234.5 7"),
        ("1,234|1,234,567", "integer", "1234 1234567"),
        ("1\u00a0234,5|1'000", "real", "1234.5 1000"),
        ("0.123|1.234", "real", "0.123 1.234"),
        ("$1,200.50|($3.00)|−4", "real", "1200.5 -3 -4"),
        ("7%|12,5 %", "real", "0.07 0.125"),
        ("00501|12345", "nominal", "00501 12345"),
        ("9007199254740993|1", "nominal", "9007199254740993 1"),
        ("1|2|5+|5+|3", "nominal", "1 2 5+ 5+ 3"),
        ("yes|NA|None", "nominal", "yes ? None"),
        ("EU|NA", "nominal", "EU NA"),
        ("2024-02-01|", "date", "2024-02-01 ?"),
        ("01/02/2024|13/02/2024", "date", "2024-02-01 2024-02-13"),
        ("2/1/2024|2/13/2024", "date", "2024-02-01 2024-02-13"),
        ("01.02.2024|02.02.2024", "date", "2024-02-01 2024-02-02"),
        ("1-Feb-24|March 2nd, 2024", "date", "2024-02-01 2024-03-02"),
        (
            "2/13/2024 12:05 AM|2/13/2024 1:05 PM",
            "datetime",
            "2024-02-13T00:05:00 2024-02-13T13:05:00",
        ),
        (
            "2/13/2024 12:05 a.m.|2/13/2024 1:05\u202fPM|2/13/2024 2:05:09 p. m.",
            "datetime",
            "2024-02-13T00:05:00 2024-02-13T13:05:00 2024-02-13T14:05:09",
        ),
        ("2024-02-01T10:00:00.5+02:00", "datetime", "2024-02-01T10:00:00"),
    ],
)
def test_cells(read, shown, cells, kind, expected):
    dataset = read("x;y / " + " / ".join(f"{cell};a" for cell in cells.split("|")))
    assert (dataset.attributes[0].kind, shown(dataset)["x"]) == (kind, expected)


@pytest.mark.parametrize(
    ("text", "message", "remedy", "expected"),
    [
        ("x;y / 7;a / 1.234;b", "line 3.*1.234.*thousands", {"decimal": ","}, "7 1234"),
        ("x;y / 45.000;a / 52.300;b", "thousands", {"decimal": ","}, "45000 52300"),
        ("x;y / 1.234 €;a", "thousands", {"decimal": ","}, "1234"),
        ("x;y / 1.234;31.12.2024", "thousands", {"decimal": ","}, "1234"),
        ('x,y / "1,234",a', "line 2.*--decimal", {"decimal": "."}, "1234"),
        ("x,y / 01/02/2024,a", "line 2.*--date-order", {"date_order": "mdy"}, "2024-01-02"),
        ("x,y / 1,a /  / 2,b / 3o,c", "line 5.*'3o' is not a", {"missing": "3o"}, "1 2 ?"),
        ("x,y / 1,a / 2,b / 3o,c", "x=nominal", {"types": {"x": "nominal"}}, "1 2 3o"),
        ("x,y / 1,a / inf,b", "line 3.*not finite", {"missing": ["inf"]}, "1 ?"),
        ("x,y / 1,a / 1e999,b", "line 3.*not finite", {"missing": ["inf"]}, "1 ?"),
        ("x:y / 1:2", "--separator", {"separator": ":"}, "1"),
        ("x,7 / a,2 / b,3", "--header-line", {"header_line": 1}, "a b"),
    ],
)
def test_doubt_stops_with_a_remedy_that_works(read, shown, text, message, remedy, expected):
    with pytest.raises(InputError, match=message):
        read(text)
    assert shown(read(text, **remedy))["x"] == expected


@pytest.mark.parametrize("separator", ";\t")
def test_a_point_is_decimal_unless_something_hints_at_thousands(read, shown, separator):
    dataset = read("x;y / 1.234;7 / 25.500;8 / NA;9".replace(";", separator))
    assert shown(dataset)["x"] == "1.234 25.5 ?"


def test_other_columns_settle_an_ambiguous_one(read, shown):
    dataset = read("x;y;a;b / 1.234;0,5;01/02/2024;13/02/2024")
    assert shown(dataset) == {"x": "1234", "y": "0.5", "a": "2024-02-01", "b": "2024-02-13"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y / ", "no rows"),
        ("x,y,z / 1,2,3 / 1,2 / 4,5,6", "line 3 has 2 cells"),
        ("x,y / 1,2 / 1,2,3 / 4,5", "line 3 has 3 cells"),
        ("x,y / 1,5,2 / 2,5,3", "line 2 has 3 cells"),
        ('x,y / 1,a / 2,"b / 3,c', "line 3.*quotation"),
        ("bread,milk / milk / bread,milk,eggs", "--baskets"),
        ("x,y / 2024-02-28,a / 2024-02-29,a / 2024-02-30,a", "line 4.*not a date"),
        ("x,y / p,q,a / r,s,b / t,u,c", "line 2 has 3 cells"),
        ("x,y / 1e308,a / -1e308,b", "line 2.*too large"),
        ("x,y\0 / 1,2", "not text"),
    ],
)
def test_damaged_files(read, text, message):
    with pytest.raises(InputError, match=f"t.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize("inner", ";|")
def test_a_separator_inside_every_value(read, inner):
    assert read("tags,n" + f" / a{inner}b,1" * 20).names == ["tags", "n"]


def test_a_frequent_marker_does_not_turn_numbers_into_labels(read):
    text = "x,y" + "".join(f" / {n},a / unknown,b / unknown,c" for n in range(50))
    with pytest.raises(InputError, match=r"line 3.*'unknown' is not a number"):
        read(text)
    assert read(text, missing=["unknown"]).attributes[0].kind == "integer"


def test_file_without_names(read, shown):
    assert shown(read("1,a / 2,b", header_line=0)) == {"column_1": "1 2", "column_2": "a b"}


def test_totals_are_skipped_with_a_note_unless_they_are_a_label(read):
    dataset = read("who,n / a,1 / b,2 / Total,3")
    assert dataset.n_rows == 2
    assert "Total" in dataset.notes[0]
    assert read("who,n / a,1 / Total,1 / b,2 / Total,2").n_rows == 4


def test_options_name_real_columns(read):
    assert read("id,x / 1o,2", drop=["id"]).names == ["x"]
    with pytest.raises(InputError, match="did you mean 'age'"):
        read("age,x / 1,2", drop=["Age"])
    with pytest.raises(InputError, match="unknown type 'txt'"):
        read("age,x / 1,2", types={"x": "txt"})


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="limit of 5"):
        read("x,y / 1,2 / 3,4 / 5,6 / ")


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,")
)
def test_floats_are_read_exactly(numbers, mark):
    cells = text_cells([repr(number).replace(".", mark) for number in [*numbers, 0.5]])
    assert parse_numbers(cells, None, None)[0].tolist() == [*numbers, 0.5]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_baskets(read, shown, separator):
    dataset = read(
        "milk,bread\nmilk\n\nbread,milk,eggs,eggs,".replace(",", separator), baskets=True
    )
    assert shown(dataset) == {
        "bread": "present ? present",
        "eggs": "? ? present",
        "milk": "present present present",
    }
    assert dataset.values.itemsize == 2


def test_a_file_wins_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine").write_text("x,y\n1,2\n")
    assert read_dataset("wine").names == ["x", "y"]


def test_reading_a_file_imports_neither_pandas_nor_numba(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x;y;z\n1.234,5 €;a;2024-01-01 10:00\n;;\n?;NA;\n", encoding="utf-8")
    code = (
        f"import qarmine, sys; qarmine.read_dataset({str(path)!r}); qarmine.read_dataset('wine');"
        "sys.exit('pandas' in sys.modules or 'numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("rows", "n_rows"),
    [
        ("a;1;1 / b;2;2 / Total;5;3", 3),
        ("a;1;1 / b;2;2 / Total;;", 3),
        ("Total;1;1", 1),
        ("a;1;1 / b;2;2 / Total;3", 2),
        ("a;1;1 / b;2;2 / Total;3;1.5 / Grand total;3;", 2),
        ("a;1.000,5;33,3% / b;2,25;66,6% / Summe;1.002,75;100,0%", 2),
        ("a;1;1 / b;2;2 / Total;5;3 /  / Source: us", 3),
    ],
)
def test_a_row_is_a_total_only_if_its_numbers_are_the_totals(read, rows, n_rows):
    assert read(f"who;x;y / {rows}").n_rows == n_rows
