import naive
import pytest

import qarmine
from qarmine import InputError

PEOPLE = naive.table(
    age=[20, 30, 40, 50, None],
    **{"Net Pay": [1.0, 2.5, None, 4.0, 5.0], "R&D": ["<30", "a", "b", "a&b", "a"]},
    plan=["basic", "basic", "gold", None, "gold plus"],
)


def read(text, dataset=PEOPLE):
    return qarmine.score(dataset, text).export("text").splitlines()


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("AGE<=30=>Plan=BASIC", "age <= 30"),
        ("  3) age ≤ 30 → plan == 'basic'  # young", "age <= 30"),
        ("Rule 1: IF age < 30 THEN plan = “basic”", "age < 30"),
        ("- net pay>2 && age!=40 --> plan = basic", '"Net Pay" > 2 and not age = 40'),
        ("20 <= age <= 30 -> plan = basic", "age in [20, 30]"),
        ("30 >= age > 20 -> plan = basic", "age <= 30 and age > 20"),
        ("age not between 20 and 30 -> plan = basic", "not age in [20, 30]"),
        ("age in (20, 40] -> plan = basic", "age > 20 and age <= 40"),
        ("age ∈ (-∞, 2e1] U [40, inf) -> plan = basic", "age in [-inf, 20] U [40, inf]"),
        ("age in (−5, inf) -> plan = basic", "age > -5"),
        ("age in {20, 30} -> plan = basic", "age in [20, 20] U [30, 30]"),
        ("plan in (gold, gold plus) -> plan = basic", 'plan in {gold, "gold plus"}'),
        ("age>1 or age<0 and R&D=a -> plan = basic", "(age > 1 or age < 0 and R&D = a)"),
        ("not (age > 1, plan = gold) -> plan = basic", "(age <= 1 or not plan = gold)"),
    ],
)
def test_typed_rules(typed, printed):
    assert read(f"# my rules\n\n{typed}\n") == [f"{printed} -> plan = basic"]


def test_json_on_one_line_and_an_empty_export_are_no_file_names():
    one_line = qarmine.score(PEOPLE, "age >= 30 -> plan = basic").export("json").replace("\n", "")
    assert (read(one_line), read("")) == (["age >= 30 -> plan = basic"], [])


def test_strict_bounds_exclude_the_bound_and_missing_cells():
    scored = qarmine.score(PEOPLE, "age > 30 -> Net Pay < 4")
    assert scored.counts[:, 0].tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nage > 1 and agee < 5 -> age > 2", "line 2, column 13: .*did you mean 'age'"),
        ("age > 1\n", "line 1, column 8: expected .*'->', found the end of the line"),
        ("age > 1", "line 1, column 8: expected .*'->'"),
        ("age > old -> age > 2", "column 1: column 'age' needs a number, not 'old'"),
        ("age >= inf -> age > 2", "needs a number"),
        ("age > 1, 5 -> age > 2", "column 12: expected"),
        ("plan > 1 -> age > 2", "holds labels"),
        ('age > 1 -> plan = "gold', "column 19: .*close them"),
        ("age > 1 -> age > 2 -> age > 3", "column 20"),
        ("(" * 5000 + "age > 1 -> age > 2", "nested more than 50"),
        ("not " * 5000 + "age > 1 -> age > 2", "nested more than 50"),
        ("[" * 100_000 + "\n", "nested more than 50"),
        ('{"rules": [\n{', "line 2, column 2: not valid JSON"),
        ('{"rules": [{"if": 1}]}\n', 'each with an "antecedent"'),
        ('[{"antecedent": [{"attribute": "age", "intervals": [1, 2]}]}]\n', "rule 1: a condition"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n<PMML>&b;</PMML>', "DOCTYPE"),
        ("<PMML>\n<Header>", "not well-formed XML: .*line 2"),
        ("<values>\n</values>", "line 1: expected <rules>"),
        ('<rules>\n<rule id="0">\n<antecedents>', "line 3: expected <attribute.*found the end"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_label_that_the_data_lacks_selects_nothing():
    scored = qarmine.score(PEOPLE, "plan = silver -> plan != silver")
    assert scored.counts[:, 0].tolist() == [0, 4, 0]
    assert scored.notes == ["no row has the label 'silver' in column 'plan'"]
    assert "it applies to no row" in str(scored)


def keel_file(name, value):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<association_rules>\n<rule id="0">\n'
        f'<antecedents>\n<attribute name="{name}" value="\n{value}" /></antecedents>\n'
        '<consequents>\n<attribute name="plan" value="basic"/>\n</consequents>\n'
        "</rule>\n</association_rules>\n"
    )


@pytest.mark.parametrize(
    ("name", "value", "printed"),
    [
        ("age", "[1.0E-4, 35.0]", "age in [0.0001, 35]"),
        ("age", "NOT [20.0, 35.0]", "not age in [20, 35]"),
        ("age", "[-1.0, 0.0][30.0, 40.0]", "age in [-1, 0] U [30, 40]"),
        ("age", "MAJOR 30.0", "age >= 30"),
        ("age", "MINOR 30.0", "age <= 30"),
        ("R&D", "EQUAL <30", 'R&D = "<30"'),
        ("R&D", "UNEQUAL a&b", "not R&D = a&b"),
        ("R&amp;D", "NOT a", "not R&D = a"),
        ("R&D", "<30ab", 'R&D in {"<30", a, b}'),
        ("plan", "goldgold plus", 'plan in {gold, "gold plus"}'),
    ],
)
def test_keel_values(name, value, printed):
    assert read(keel_file(name, value)) == [f"{printed} -> plan = basic"]


def test_keel_values_that_cannot_be_counted():
    with pytest.raises(InputError, match=r"line 6: .*fuzzy"):
        read(keel_file("age", "LABEL_0"))
    with pytest.raises(InputError, match="may be the labels"):
        read(keel_file("plan", "123"), naive.table(plan=["1", "2", "12", "3", "basic"]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_csv_file_saved_by_a_spreadsheet(tmp_path, encoding):
    file = tmp_path / "rules.csv"
    file.write_text('id;Text\r\n1;"""Net Pay"" > 2 -> age in [1, 2]"\r\n;\r\n', encoding)
    assert read(file) == ['"Net Pay" > 2 -> age in [1, 2]']


def test_parquet_and_python_objects(tmp_path):
    found = qarmine.mine("wine", top=3)
    found.to_pandas().to_parquet(tmp_path / "run.parquet")
    for rules in (tmp_path / "run.parquet", found, list(found)):
        assert qarmine.score("wine", rules).digest == found.digest
    (tmp_path / "run.parquet").write_text("damaged")
    with pytest.raises(InputError, match=r"run\.parquet: cannot be read as Parquet"):
        qarmine.score("wine", tmp_path / "run.parquet")


def test_baskets_take_bare_items_and_may_lack_one(tmp_path):
    (tmp_path / "shop.txt").write_text("bread,milk\nmilk\nbread,milk,eggs\n")
    baskets = qarmine.read_dataset(tmp_path / "shop.txt", baskets=True)
    scored = qarmine.score(baskets, ["Bread, eggs -> milk", "tea = present -> milk"])
    assert scored.counts.T.tolist() == [[1, 3, 1], [0, 3, 0]]
    assert scored.notes == ["no basket has the item 'tea'"]
