from dataclasses import replace
from datetime import datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

from qarmine import InputError, read_dataset, score
from qarmine.cli import main
from qarmine.data.bounds import read_bound


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        ("9:05|09:05:30||23:59", "time", "09:05 09:05:30 ? 23:59"),
        ("12:05 AM|12:05 pm|9:05\u202fPM|9pm|7 a.m.", "time", "00:05 12:05 21:05 21:00 07:00"),
        ("01:00|24:00|NA|10:00:01.75", "time", "01:00 24:00 ? 10:00:01"),
        ("12:10|23:10|45:10", "nominal", "12:10 23:10 45:10"),
        ("16:10|21:10|16:9", "nominal", "16:10 21:10 16:9"),
    ],
)
def test_times_of_day(read, shown, cells, kind, expected):
    dataset = read("x;y / " + " / ".join(f"{cell};a" for cell in cells.split("|")))
    assert (dataset.attributes[0].kind, shown(dataset)["x"]) == (kind, expected)


def test_times_are_the_same_from_every_source(tmp_path):
    frame = pd.DataFrame({"at": [time(9, 5), None, time(17, 0, 30)], "n": [1, 2, 3]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    dataset = read_dataset(frame)
    np.testing.assert_array_equal(dataset.values[0], [32_700, np.nan, 61_230])
    for source in (*tmp_path.iterdir(), dataset.to_pandas()):
        assert read_dataset(source).checksum == dataset.checksum


@pytest.mark.parametrize(
    ("cell", "typed", "expected"),
    [
        ("13%", "30%", 0.3),
        ("$2,000.50", "$1,200", 1200),
        ("2.000,50 €", "1.200 €", 1200),
        ("0,5", "1,200", 1.2),
        ("0,5", "1.234", 1.234),
        ("0.5", "2,5", 2.5),
        ("2024-01-01", "1970-01-02T12:00", 1.5),
        ("2024-01-01", "13/01/1970", 12),
        ("2024-01-01 10:00", "1970-01-02", 86_400),
        ("10:00", "1:01 pm", 46_860),
    ],
)
def test_a_bound_is_typed_as_the_file_writes_it(read, cell, typed, expected):
    dataset = read(f"x;y / {cell};a")
    attribute, value = dataset.attributes[0], dataset.values[0, 0]
    assert read_bound(attribute, typed) == expected
    assert read_bound(attribute, attribute.show(value)) == value


@pytest.mark.parametrize(
    ("cell", "typed", "message"),
    [
        ("1", "nan", "needs a number"),
        ("1", "many", "needs a number"),
        ("10:00", "25:00", "needs a time"),
        ("2024-01-01", "2024-13-01", "needs a date"),
        ("2024-01-01", "01/02/2024", "may be 2024-02-01 or 2024-01-02"),
        ("low", "lwo", "did you mean 'low'"),
    ],
)
def test_a_wrong_bound(read, cell, typed, message):
    with pytest.raises(InputError, match=message):
        read_bound(read(f"x;y / {cell};a").attributes[0], typed)


def test_labels_take_the_stated_order(read):
    text = "size,n / L,1 / S,2 / NA,3 / M,4"
    dataset = read(text, order={"size": "S, M, L"})
    assert (dataset.attributes[0].labels, dataset.attributes[0].ordered) == (("S", "M", "L"), True)
    np.testing.assert_array_equal(dataset.values[0], [2, 0, np.nan, 1])
    assert read_dataset(read(text), order={"size": ["S", "M", "L"]}).checksum == dataset.checksum
    assert read_dataset(dataset.to_pandas()).checksum == dataset.checksum
    assert read(text, order={"size": "L,M,S"}).checksum != read(text).checksum
    with pytest.raises(InputError, match="line 2, column 'size': 'L' has no place in --order"):
        read(text, order={"size": "S,M"})


def test_an_order_on_the_command_line(tmp_path):
    (path := tmp_path / "t.csv").write_text('pay,n\n"over 1,000",1\n<=9,2\n')
    result = CliRunner().invoke(main, ["inspect", str(path), "--order", 'pay="over 1,000",<=9'])
    assert "ordered" in result.output
    assert "over 1,000, <=9" in result.output


def test_pandas_orders_are_kept():
    ages = pd.Series([5, 15, 150, None])
    frame = pd.DataFrame(
        {
            "cut": pd.cut(ages, [0, 9, 100, 200]),
            "qcut": pd.qcut(ages, 2, labels=["young", "old"]),
            "plain": pd.Categorical(["b", "a", "b", "a"], ["b", "a"]),
        }
    )
    assert [(a.labels, a.ordered) for a in read_dataset(frame).attributes] == [
        (("(0, 9]", "(9, 100]", "(100, 200]"), True),
        (("young", "old"), True),
        (("b", "a"), False),
    ]


def test_parts_of_independent_rows_are_independent(read):
    dataset = replace(read("x,y / 1,2 / 1,2"), has_independent_rows=True)
    assert dataset.take_rows(np.array([0])).take_columns([1]).has_independent_rows
    assert read_dataset(dataset, types={"x": "nominal"}).has_independent_rows


WALL = ["2024-06-22T21:00:00", "2024-12-07T21:30:00"]  # Saturday evenings, in summer and winter


@pytest.mark.parametrize(
    "zones",
    [
        (" -0700", " -0800"),
        ("-07:00", "Z"),
        (" PDT", " PST"),
        (" America/Los_Angeles", "-08:00[America/Los_Angeles]"),
    ],
)
def test_written_times_are_those_of_the_clock_on_the_wall(read, shown, zones):
    rows = (f"{time}{zone},1" for time, zone in zip(WALL, zones, strict=True))
    assert shown(read(" / ".join(["at,n", *rows])))["at"].split() == WALL


def test_stored_times_are_those_of_the_clock_on_the_wall(read, shown, tmp_path):
    frame = pd.DataFrame({"at": pd.to_datetime(WALL).tz_localize("America/Los_Angeles")})
    frame.to_parquet(file := tmp_path / "t.parquet")
    offsets = [datetime.fromisoformat(at.isoformat()) for at in frame["at"]]
    mixed = pd.DataFrame({"at": pd.Series(offsets, dtype=object)})
    declared = "@relation r / @attribute at date \"yyyy-MM-dd'T'HH:mm:ssXXX\" / @data / "
    arff = read(declared + " / ".join(at.isoformat() for at in offsets), "t.arff")
    for source in (frame, mixed, pl.from_pandas(frame), pa.table(frame), file, arff):
        assert shown(read_dataset(source))["at"].split() == WALL
        assert score(source, "hour(at) = 21 -> weekday(at) = Sat")[0].xy == 2


def test_a_bound_has_the_offset_of_its_column_or_none(read):
    dataset = read("at,n / 2024-06-22 21:00 -0700,1 / 2024-06-22 23:00 -0700,1")
    assert score(dataset, 'at >= "2024-06-22T22:00-07:00" -> n = 1')[0].x == 1
    with pytest.raises(InputError, match="such as 2024-06-22T22:00:00"):
        score(dataset, 'at >= "2024-06-23T05:00Z" -> n = 1')
