import numpy as np
import pandas as pd
from click.testing import CliRunner

from qarmine import read_dataset
from qarmine.cli import main
from qarmine.profiling.suspects import find_suspects


def suspects(data):
    dataset = read_dataset(pd.DataFrame(data) if isinstance(data, dict) else data)
    return {dataset.names[column]: reason for column, reason, _ in find_suspects(dataset)}


def test_constant_identifier_and_copied_columns():
    rng = np.random.default_rng(1)
    celsius, plan = rng.normal(15, 8, 200).round(1), rng.integers(3, size=200)
    assert suspects(
        {
            "k": 7,
            "none": np.nan,
            "n": np.arange(200),
            "customerID": rng.permutation(200) * 37,
            "email": [f"{n}@example.org" for n in range(200)],
            "celsius": celsius,
            "fahrenheit": (celsius * 1.8 + 32).round(1),
            "cold": -celsius * 1e-9,
            "plan": np.array(["b", "c", "a"])[plan],
            "plan_code": plan,
        }
    ) == {
        "k": "is constant",
        "none": "is empty",
        **dict.fromkeys(["n", "customerID", "email"], "is an identifier"),
        **dict.fromkeys(["fahrenheit", "cold"], "is a copy of celsius"),
        "plan_code": "is a copy of plan",
    }


def test_honest_columns_are_left_alone():
    rng = np.random.default_rng(2)
    x, flag = rng.normal(size=5000), rng.integers(2, size=5000)
    assert not suspects(
        {
            "x": x,
            "close": x + rng.normal(0, 0.001, 5000),
            "is_high": x > 0,
            "income": np.sort(rng.choice(10**7, 5000, replace=False)),
            "year": np.arange(5000),
            "flag": flag,
            "nearly": np.append(flag[:-1], 1 - flag[-1]),
            "ticked": np.where(x > 1, "x", None),
        }
    )


def test_few_distinct_rows_prove_nothing():
    assert not suspects({"x": [1, 2, 3, 4], "y": [1, 2, 3, 4]})
    assert not suspects({"a": [1, 1, 0, 0] * 50, "b": [0, 1, 1, 0] * 50, "y": [1, 1, 0, 0] * 50})


def test_a_copy_is_found_among_many_columns():
    columns = dict(enumerate(np.random.default_rng(3).normal(170, 10, (400, 100)).round(1)))
    assert suspects({**columns, "inches": (columns[7] / 2.54).round(1)}) == {
        "inches": "is a copy of 7"
    }


def test_inspect(tmp_path):
    (path := tmp_path / "t.csv").write_text("k,x,zip\n1,0.5,10\n1,,9\n1,2,9\n")
    result = CliRunner().invoke(main, ["inspect", str(path), "--type", "zip=nominal"])
    assert result.stdout.splitlines() == [
        "t: 3 rows × 3 columns",
        "",
        "column  type     missing  distinct  values    remark",
        "k       integer        0         1  1         constant",
        "x       real           1         2  0.5 to 2",
        "zip     nominal        0         2  9, 10",
    ]


def test_a_serial_number_with_gaps_is_an_identifier_in_any_order():
    rng = np.random.default_rng(4)
    serial = np.cumsum(rng.geometric(0.05, 900))
    assert suspects({"seq": serial}) == {"seq": "is an identifier"}
    assert suspects({"seq": rng.permutation(serial)}) == {"seq": "is an identifier"}


def test_years_ranks_and_sorted_measurements_are_no_serial_numbers():
    rng = np.random.default_rng(5)
    for cells in (
        np.arange(1900, 2020),
        np.sort(rng.choice(np.arange(1700, 2020), 200, replace=False)),
        rng.permutation(300) + 1,
        np.sort(rng.integers(20_000, size=900)),
    ):
        assert not suspects({"x": cells})


def test_a_number_that_a_label_fixes_is_no_copy_of_it():
    product = np.random.default_rng(6).integers(4, size=200)
    prices = np.array([2.5, 4, 9, 30])
    assert not suspects({"product": np.array(list("abcd"))[product], "price": prices[product]})
