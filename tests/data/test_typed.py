import numpy as np
import pandas as pd
import pytest

from qarmine import InputError, read_dataset


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "x": [1.234, np.nan, 2.345],
            "n": [1, 2, 3],
            "plan": ["b", None, "a"],
            "day": pd.to_datetime(["2024-02-01", None, "2024-02-03"]),
            "at": pd.to_datetime(["2024-02-01 10:00:01"] * 3),
        },
        index=[5, 3, 9],
    )


def test_every_format_gives_the_same_dataset(frame, tmp_path, shown):
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    dataset = read_dataset(frame)
    assert shown(dataset)["day"] == "2024-02-01 ? 2024-02-03"
    assert [a.kind for a in dataset.attributes] == [
        "real",
        "integer",
        "nominal",
        "date",
        "datetime",
    ]
    assert {read_dataset(path).checksum for path in tmp_path.iterdir()} == {dataset.checksum}
    assert read_dataset(dataset.to_pandas()).checksum == dataset.checksum


def test_pandas_types(shown):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["low", "high"], ["low", "mid", "high"]),
            "flag": [True, False],
            "mixed": [1, "?"],
            "wait": pd.to_timedelta([1.5, None], unit="s"),
            "small": np.array([0.5, 2], np.float32),
            "long": [2**53 + 1, 2**53],
            0: pd.array([1, None], "Int64"),
        }
    )
    dataset = read_dataset(frame)
    assert dataset.attributes[0].labels == ("low", "mid", "high")
    assert list(shown(dataset).values()) == [
        *("low high", "true false", "1 ?", "1.5 ?", "0.5 2"),
        *("9007199254740993 9007199254740992", "1 ?"),
    ]


def test_cells_that_cannot_be_mined():
    with pytest.raises(InputError, match=r"row 2, column 'x'.*not finite"):
        read_dataset(pd.DataFrame({"x": [1, np.inf]}))
    nested = pd.DataFrame({"x": [[1], [2]], "y": [1, 2]})
    with pytest.raises(InputError, match="--drop x"):
        read_dataset(nested)
    assert read_dataset(nested, drop="x").names == ["y"]


def test_a_sheet_is_chosen_by_name(frame, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        frame.to_excel(book, sheet_name="all", index=False)
        frame[:1].to_excel(book, sheet_name="first", index=False)
    with pytest.raises(InputError, match="--sheet"):
        read_dataset(path)
    assert read_dataset(path, sheet="first").n_rows == 1


@pytest.mark.parametrize("file", ["t.xlsx", "t.parquet"])
def test_damaged_files(read, file):
    with pytest.raises(InputError, match=f"{file}: not a readable"):
        read("x,y / 1,2", file)
