import io

import naive
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import qarmine
from qarmine import InputError
from qarmine.rules import covering

MINED = """\
code;region;paid;day;at;price;mark;size;left
01;EU;TRUE;25/01/2024;2024-01-01 03:00;1.234,5;x;2;yes
1;NA;FALSE;03/04/2024;2024-01-02 00:00;-999;;5+;no
2;US;true;26/02/2024;2024-01-06 12:00;2,5;x;1;no
B;EU;;04/03/2024;;0,5;;1;yes
"""
# Alone, each of these rows looks as if its columns were of other kinds, or written another way.
LATER = """\
code;region;paid;day;at;price;mark;size
1;NA;True;03/04/2024;2024-01-07;1.234;;2
01;eu;maybe;04/03/2024;2024-01-07 02:00;-999;x;
;;;;;;y;9
new;EU;false;13/03/2024;2024-01-08 09:00;7,5;;5+
"""
ANTECEDENTS = {
    "code = 01": [0, 1, 0, 0],
    "not code = B": [1, 1, 0, 1],
    "not region = EU": [1, 1, 0, 0],
    "paid = true": [1, 0, 0, 0],
    "day >= 2024-04-01": [1, 0, 0, 0],
    "hour(at) <= 3 and weekday(at) = Sun": [1, 1, 0, 0],
    "price >= 1000": [1, 0, 0, 0],
    "price <= 10": [0, 0, 0, 1],
    "price is missing": [0, 1, 1, 0],
    "not mark = x": [1, 0, 1, 1],
    "not size = 5+": [1, 0, 1, 0],
    "(price <= 10 or code = 01)": [0, 0, 0, 1],
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    (file := tmp_path_factory.mktemp("mined") / "mined.csv").write_text(MINED)
    return qarmine.score(
        file,
        [f"{own} -> left = yes" for own in ANTECEDENTS],
        missing=-999,
        types={"code": "nominal", "size": "nominal"},
    )


@pytest.mark.parametrize("through", ["objects", "json"])
def test_a_row_gets_the_same_result_alone_as_in_a_batch(found, tmp_path, through):
    rules = found if through == "objects" else found.export("json")
    header, *lines = LATER.splitlines()

    def marks(lines):
        (file := tmp_path / "later.csv").write_text("\n".join([header, *lines]))
        return covering.mark_rows(file, rules, {}).rows.astype(int)

    assert dict(zip(ANTECEDENTS, marks(lines).tolist(), strict=True)) == ANTECEDENTS
    for row, line in enumerate(lines):
        alone = dict(zip(ANTECEDENTS, marks([line])[:, 0].tolist(), strict=True))
        assert alone == {text: rows[row] for text, rows in ANTECEDENTS.items()}, line


def test_a_mark_that_the_file_and_the_rules_disagree_on_is_asked_for(found, tmp_path):
    (file := tmp_path / "later.csv").write_text("price,id\n1.234,a")
    with pytest.raises(InputError, match="give --decimal"):
        found[6].covers(file)


def test_a_dataframes_index_is_kept_and_its_rows_may_come_alone(found):
    frame = pd.read_csv(io.StringIO(LATER), sep=";", dtype=str, keep_default_na=False).set_axis(
        list("dcba")
    )
    frame["price"] = [1234, -999, np.nan, 7.5]
    covers = found.covers(frame)
    assert covers.to_numpy().T.tolist() == list(ANTECEDENTS.values())
    assert (list(covers.index), covers.columns[0], *set(covers.dtypes)) == (
        [*"dcba"],
        "rule_1",
        bool,
    )
    assert pd.concat(found.covers(frame.loc[[key]]) for key in frame.index).equals(covers)
    assert frame[found[0].covers(frame)].index.tolist() == ["c"]
    assert found.covers(frame[:0]).shape == (0, len(found))
    assert found[:0].covers(frame).shape == (4, 0)


def test_typed_rules_suit_columns_that_show_no_kind():
    frame = pd.DataFrame({"Plan": [None], "size": [3], "at": ["2024-01-01"], "junk": [[1]]})
    rules = ["plan = basic", "not size = XL", "hour(at) = 0", "plan is missing"]
    marks = covering.mark_rows(frame, [f"{rule} -> gone > 1" for rule in rules], {})
    assert marks.rows.ravel().tolist() == [False, True, True, True]


def test_exceptions_need_the_outcome_and_leave_out_its_blanks():
    frame = pd.DataFrame({"x": [1, 1, 1, 0], "y": ["a", "b", None, "b"]})
    found = qarmine.score(frame, "x = 1 -> y = a")
    assert found.covers(frame).rule_1.tolist() == [True, True, True, False]
    assert found[0].exceptions(frame).tolist() == [False, True, False, False]
    with pytest.raises(InputError, match="rule 1: DataFrame: unknown column 'y'"):
        found.exceptions(frame[["x"]])


def test_only_a_tested_column_can_be_at_fault():
    frame = pd.DataFrame({"x": [1, 2], "y": [3, 4]})
    found = qarmine.score(frame, "x <= 1 -> y > 3")
    assert found.covers(frame.assign(y="soon")).rule_1.tolist() == [True, False]
    with pytest.raises(InputError, match="row 2, column 'x': 'two' is not a number"):
        found.covers(frame.assign(x=["1", "two"]))


def test_too_many_marks_are_refused(found, monkeypatch):
    monkeypatch.setattr(covering, "MAX_MARKS", 10)
    with pytest.raises(InputError, match="take fewer rules"):
        found.covers(found.dataset)


def test_degrees_have_a_lower_limit(monkeypatch):
    monkeypatch.setattr(covering, "MAX_MARKS", 10)
    frame = pd.DataFrame({"x": [1, 2]})
    assert covering.mark_rows(frame, "x = 1 -> x = 1", {}).rows.shape == (1, 2)
    with pytest.raises(InputError, match="take fewer rules"):
        covering.mark_rows(frame, "x is low(0, 1, 2) -> x = 1", {})


def test_basket_rules_know_their_layout():
    lines = pd.DataFrame({"bill": [7, 8, 7, None, 9], "item": ["tea", "jam", "jam", "tea", "tea"]})
    found = qarmine.score(lines, "tea -> jam", basket_column="bill", item_column="item")
    assert found.covers(lines).rule_1.tolist() == [True, False, True, False, True]
    assert found.exceptions(lines).rule_1.tolist() == [False, False, False, False, True]
    assert found.covers([["jam"], ["tea", "ham"]]).rule_1.tolist() == [False, True]
    found = qarmine.score([["tea", "jam"], ["ham"]], "tea -> jam")
    one_hot = pd.DataFrame({"tea": [True, False], "ham": [True, False]})
    assert found.covers(one_hot).rule_1.tolist() == [True, False]
    assert found.covers(one_hot[1:]).rule_1.tolist() == [False]


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, pa.Table.from_pandas, pa.RecordBatch.from_pandas]
)
def test_polars_and_arrow_read_as_pandas_does(convert):
    frame = naive.awkward_tables()["flags"].to_pandas()
    frame = frame.assign(e=frame.d.astype(str), f=frame.a > 0, g=pd.date_range("2024", periods=150))
    expected, found = (
        qarmine.read_dataset(frame),
        qarmine.score(frame, "c = low and a < 0 -> f = true"),
    )
    read = qarmine.read_dataset(convert(frame))
    assert read.to_pandas().astype(str).equals(expected.to_pandas().astype(str))
    assert found.covers(convert(frame)).equals(found.covers(frame))


def test_polars_enums_and_lists_and_lazy_frames():
    sizes = pl.Series(["S", "L", None], dtype=pl.Enum(["S", "M", "L"]))
    frame = pl.DataFrame({"size": sizes, "items": [["a", "b"], ["b"], []]})
    assert qarmine.read_dataset(frame, drop="items").attributes[0].labels == ("S", "M", "L")
    assert qarmine.read_dataset(frame, item_column="items").names == ["a", "b"]
    with pytest.raises(InputError, match=r"collect\(\) it first"):
        qarmine.mine(frame.lazy())
