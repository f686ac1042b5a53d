"""Every layout of baskets gives the same baskets, and a table that is baskets gets a note."""

import hashlib
import json
import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.data import sparse
from qarmine.data.readers.baskets import lists
from qarmine.errors import InputError, LimitError
from qarmine.profiling.description import describe

ITEMS = ["brie", "figs", "ham", "kale", "oats", "rye", "wine"]
_rng = random.Random(4)
BASKETS = [_rng.sample(ITEMS, _rng.choice([1, 2, 2, 3, 4])) for _ in range(40)]
COLUMNS = {"basket_column": "receipt", "item_column": "product"}
LINES = {"baskets": True}


def contents(dataset):
    held = ~np.isnan(np.asarray(dataset.values)).T
    return [{name for name, has in zip(dataset.names, row, strict=True) if has} for row in held]


def padded(fill=""):
    return [",".join(basket + [fill] * (4 - len(basket))) for basket in BASKETS]


def one_hot(no, yes):
    return [",".join(yes if item in basket else no for item in ITEMS) for basket in BASKETS]


def numbered(lines, form="{}", first=1):
    return [f"{form.format(number)},{line}" for number, line in enumerate(lines, first)]


BARE, NAMES = [",".join(basket) for basket in BASKETS], ",".join(ITEMS)
LONG = [f"R{number},{item}" for number, basket in enumerate(BASKETS) for item in basket]
LAYOUTS = {
    "bare": (BARE, LINES),
    "spaces": ([" ".join(basket) + " " for basket in BASKETS], LINES),
    "semicolons": ([" ; ".join(basket) for basket in BASKETS], LINES),
    "quoted cells": ([",".join(f'"{item}"' for item in basket) for basket in BASKETS], LINES),
    "quoted lines": ([f'"{line}"' for line in BARE], LINES),
    "padded": (padded(), LINES),
    "padded with NA": (padded("NA"), LINES),
    "padded under a header": (["Item 1,Item 2,Item 3,Item 4", *padded()], LINES),
    "padded by pandas": ([",0,1,2,3", *numbered(padded(), first=0)], LINES),
    "padded with a key": (["order_id,V1,V2,V3,V4", *numbered(padded("NaN"), "A{}x")], LINES),
    "padded, titled and dated": (
        ["Sales,,,,", "", "day,item2,item1,item3,item4", *numbered(padded(), "Mon")],
        LINES,
    ),
    "one-hot, titled": (["sep=,", "# made on Monday", NAMES, *one_hot("0", "1")], LINES),
    "a title": (["what they bought", *BARE], LINES | {"header_line": 1}),
    "a remark below": ([*BARE, "end of list"], LINES | {"last_line": len(BARE)}),
    "numbered": (numbered(BARE), LINES),
    "numbered with a stem": (numbered(BARE, "T{}", 100), LINES),
    "one-hot": ([NAMES, *one_hot("0", "1")], LINES),
    "one-hot by pandas": ([f",{NAMES}", *numbered(one_hot("False", "True"), first=0)], LINES),
    "one-hot with a key": ([f"Invoice No,{NAMES}", *numbered(one_hot("", "x"), "C{}")], LINES),
    "one-hot, named line": ([NAMES, *one_hot("0", "1")], LINES | {"header_line": 1}),
    "one-hot, dropped": (
        [f"town,{NAMES}", *numbered(one_hot("0", "1"), "Ely")],
        LINES | {"drop": "town"},
    ),
    "quantities": ([NAMES, *one_hot("0", "3")], LINES),
    "ARFF": (
        ["@relation r", *(f"@attribute {i} {{t}}" for i in ITEMS), "@data", *one_hot("?", "t")],
        LINES,
    ),
    "SPMF": (
        [
            "@CONVERTED_FROM_TEXT",
            *(f"@ITEM={number}={item}" for number, item in enumerate(ITEMS)),
            *(" ".join(str(ITEMS.index(item)) for item in basket) for basket in BASKETS),
        ],
        LINES,
    ),
    "long": (["receipt,product", *LONG], COLUMNS),
    "long, with prices": (["receipt,product,price", *(f"{x},1.5" for x in LONG * 2)], COLUMNS),
    "long, with a dropped column": (
        ["receipt,product,price", *(f"{x},1.5" for x in LONG)],
        COLUMNS | {"drop": "price"},
    ),
    "in a cell": (["receipt,product", *numbered(f'"{line}"' for line in BARE)], COLUMNS),
    "in a cell, no key": (
        ["day,product", *(f"Mon,{'|'.join(basket)}" for basket in BASKETS)],
        {"item_column": "product"},
    ),
    "in brackets": (["receipt,product", *numbered(f'"{basket}"' for basket in BASKETS)], COLUMNS),
}


@pytest.fixture
def from_lines(tmp_path):
    def read_lines(lines, ending="\n", **options):
        (tmp_path / "shop.csv").write_bytes(ending.join(lines).encode())
        return qarmine.read_dataset(tmp_path / "shop.csv", **options)

    return read_lines


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_baskets(from_lines, layout, ending):
    lines, options = LAYOUTS[layout]
    assert contents(from_lines(lines, ending, **options)) == list(map(set, BASKETS))


@pytest.mark.parametrize(
    "layout",
    ["padded", "padded under a header", "one-hot", "one-hot by pandas", "long", "in a cell"],
)
def test_baskets_read_as_a_table_get_a_note_with_the_options(from_lines, layout):
    lines, options = LAYOUTS[layout]
    wanted = "--baskets" if options is LINES else "--basket-column receipt --item-column product"
    assert from_lines(lines).notes[-1].endswith(wanted)


@pytest.mark.parametrize("name", ["numbers.dat", "numbers.txt"])
def test_lists_of_numbers_name_the_option(tmp_path, name):
    (tmp_path / name).write_text("4 7 9\n4 9 11\n7 8 9\n")
    with pytest.raises(InputError, match="--baskets"):
        qarmine.read_dataset(tmp_path / name)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"data_line": 3}, "give --header-line 2"), ({"drop": "fig"}, "unknown item 'fig'")],
)
def test_options_that_do_not_fit_the_baskets(from_lines, options, message):
    with pytest.raises(InputError, match=message):
        from_lines(BARE, baskets=True, **options)


def test_ordinary_tables_get_no_note(from_lines):
    answers = [",".join(_rng.choices(["low", "mid", "high"], k=4)) for _ in range(50)]
    assert from_lines(["a,b,c,d", *answers]).notes == ()
    assert from_lines(["shop,size", *(f"s{i // 10},{'SML'[i % 3]}" for i in range(90))]).notes == ()


@pytest.mark.parametrize(
    "lines",
    [
        ["1 2 3", "2 3", "3 4"],
        ["1 2 3", "4 5", "6 7", "4 7"],
        ["i1 i2 i3", "i4 i5", "i6 i7"],
        ["a b", "x y", "y t"],
        ["NA EU", "EU NA", "NA SA"],
        ["milk 7", "3 4", "5 6"],
    ],
)
def test_lines_that_only_resemble_a_layout_are_baskets(from_lines, lines):
    assert contents(from_lines(lines, baskets=True)) == [set(line.split()) for line in lines]


def test_line_numbers_among_numbers_are_no_items(from_lines):
    codes = [[str(1 + ITEMS.index(item)) for item in basket] for basket in BASKETS]
    dataset = from_lines(numbered(map(",".join, codes)), baskets=True)
    assert contents(dataset) == list(map(set, codes))


def test_a_name_with_a_comma_is_one_item_on_its_own_line(from_lines):
    dataset = from_lines(["receipt,product", '1,"tea, green"', "2,jam", "1,jam", ",ham"], **COLUMNS)
    assert contents(dataset) == [{"tea, green", "jam"}, {"jam"}]
    assert dataset.notes == ("rows with no 'receipt' are left out: 1",)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (["", " , "], LINES, "no baskets"),
        ([], LINES, "no baskets"),
        (["receipt,product", "1,a"], {"basket_column": "receipt"}, "--item-column"),
        (["receipt,product", "1,a"], {"item_column": "products"}, "did you mean 'product'"),
        ([NAMES, *one_hot("0", "1"), "0,0,0,oops,0,0,1"], LINES, "row 41, column 'kale'"),
        ([NAMES, ",".join(["kg"] * 7), *one_hot("0", "1")], LINES, "row 1, column 'brie'"),
        (BARE, LINES | {"types": {"ham": "real"}}, "no types"),
    ],
)
def test_bad_baskets_are_refused(from_lines, lines, options, message):
    with pytest.raises(InputError, match=message):
        from_lines(lines, **options)


def test_text_is_cut_alike_in_pieces(from_lines, monkeypatch):
    monkeypatch.setattr(lists, "_PIECE_BYTES", 20)
    assert contents(from_lines(["", *BARE, "", ","], baskets=True)) == list(map(set, BASKETS))


FLAGS = pd.DataFrame([{item: item in basket for item in ITEMS} for basket in BASKETS])
NESTED = pd.DataFrame({"receipt": range(40), "product": BASKETS})


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (BASKETS, {}),
        (tuple(map(set, BASKETS)), {}),
        (pd.Series(BASKETS), LINES),
        (pd.DataFrame([basket + [None] * (4 - len(basket)) for basket in BASKETS]), LINES),
        (FLAGS, LINES),
        (FLAGS.astype(float).where(FLAGS), LINES),
        (FLAGS.astype(pd.SparseDtype(bool, False)), {}),
        (FLAGS.astype(int).astype(pd.SparseDtype(int, 0)), LINES),
        (NESTED, LINES),
        (NESTED, COLUMNS),
        (NESTED.explode("product"), COLUMNS),
    ],
)
def test_python_objects(data, options, tmp_path):
    assert contents(qarmine.read_dataset(data, **options)) == list(map(set, BASKETS))
    assert qarmine.itemsets(data, min_support=0.01, **options).dataset.n_rows == 40
    n_wines = sum("wine" in basket for basket in BASKETS)
    assert qarmine.score(data, "wine -> brie", **options).counts[0, 0] == n_wines


def test_parquet_may_hold_lists(tmp_path):
    NESTED.to_parquet(tmp_path / "shop.parquet")
    dataset = qarmine.read_dataset(tmp_path / "shop.parquet", **COLUMNS)
    assert contents(dataset) == list(map(set, BASKETS))


@given(st.lists(st.sets(st.sampled_from(ITEMS)), max_size=9), st.randoms())
def test_sparse_cells_act_as_the_dense_table(baskets, rng):
    dataset = qarmine.read_dataset([*baskets, ITEMS])
    dense = np.array([[0 if item in b else np.nan for b in [*baskets, ITEMS]] for item in ITEMS])
    rows, columns = rng.choices(range(dataset.n_rows), k=5), rng.sample(range(7), 3)
    part = pickle.loads(pickle.dumps(dataset.take_rows(np.array(rows)).take_columns(columns)))
    assert np.array_equal(list(part.values), dense[columns][:, rows], equal_nan=True)
    assert np.array_equal(dataset.values.T, dense.T, equal_nan=True)

    header = json.dumps([(item, "nominal", 0.0, 0.0, ["present"]) for item in ITEMS]).encode()
    released = hashlib.sha256(header + np.nan_to_num(dense, nan=np.inf).astype("<f8").tobytes())
    assert dataset.checksum == released.hexdigest()[:16]


def test_no_command_needs_the_dense_table(monkeypatch):
    monkeypatch.setattr(sparse, "MAX_DENSE_CELLS", 0)
    dataset = qarmine.read_dataset(BASKETS + [["salt", "lime"]] * 20)
    assert describe(dataset).startswith("baskets: 60 baskets of 9 items")
    for name in ("sieve", "apriori", "eclat", "fpgrowth"):
        assert "salt -> lime" in map(str, qarmine.mine(dataset, name, target="lime"))
    rules = ["not salt -> lime", "(salt or cod) -> lime", "salt is missing -> not lime"]
    assert qarmine.score(dataset, rules).counts.T.tolist() == [[40, 20, 0], [20] * 3, [40] * 3]
    with pytest.raises(LimitError, match="a cell for each of 9 items in each of 60 baskets"):
        qarmine.mine(dataset, "random")


def test_a_dropped_column_of_padded_rows_gives_no_items(read):
    dataset = read("item1,item2,item3 / tea,jam, / milk,tea,egg", baskets=True, drop="item1")
    assert dataset.names == ["egg", "jam", "tea"]
    assert dataset.baskets.counts.tolist() == [1, 1, 1]
