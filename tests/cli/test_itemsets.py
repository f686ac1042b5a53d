"""`qarmine itemsets`."""

import json

import pytest
from click.testing import CliRunner

from qarmine.cli import main


@pytest.fixture
def run(tmp_path):
    path = tmp_path / "shop.txt"
    path.write_text("@a,b,c\n@a,b,c\n@a,b\nc\n")
    command = ["itemsets", str(path), "--baskets", "--set", "min_support=0.5"]
    return lambda *options: CliRunner().invoke(main, [*command, *options])


def test_the_table_has_a_line_for_each_itemset(run):
    assert len(run().stdout.splitlines()) == 1 + 7
    assert len(run("--set", "itemsets=closed", "-a", "FP-growth").stdout.splitlines()) == 1 + 3


def test_csv_holds_no_formula(run):
    header, row = run("--set", "itemsets=maximal", "--format", "csv").stdout.splitlines()
    assert header == "text,length,count,support"
    assert row.startswith('"""@a""')
    assert row.endswith(",3,2,0.5")


def test_json(run):
    document = json.loads(run("--set", "itemsets=closed", "--format", "json").stdout)
    found = [([i["attribute"] for i in z["items"]], z["count"]) for z in document["itemsets"]]
    assert found == [(["c"], 3), (["@a", "b"], 3), (["@a", "b", "c"], 2)]
    assert document["n"] == 4


def test_an_empty_result_gives_its_reason(run):
    result = run("--set", "min_support=0.99", "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["itemsets"]) == (0, [])
    assert "no item reaches min_support = 0.99" in result.stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--set", "min_support=10"], 2, "write 0.10"),
        (["--set", "algorithm=eclat"], 2, "unknown parameter"),
        (["--set", "closed"], 2, "NAME=VALUE"),
        (["-a", "mopnar"], 2, "choose from apriori, eclat, fpgrowth"),
        (["--set", "max_itemsets=6"], 1, "more than 6 frequent itemsets"),
    ],
)
def test_refusals(run, options, status, message):
    result = run(*options)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
