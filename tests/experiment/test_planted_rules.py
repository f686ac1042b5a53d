"""Tables with planted rules, and the share of them that a run recovers."""

import numpy as np
import pytest

import qarmine
from qarmine.data.catalogue.planted import planted_table

ORACLE = """\
    import qarmine
    from qarmine.data.catalogue.planted import planted_table

    class Parameters(qarmine.Parameters):
        edit: str = "all"

    def search(problem, params):
        _, texts = planted_table("", rows=500, columns=12, rules=3, noise=0.2, seed=1)
        sides = [text.split(" -> ") for text in texts]
        edits = {
            "all": sides,
            "one": sides[:1],
            "turned": [(b, a) for a, b in sides],
            "swapped": [(a, sides[k - 1][1]) for k, (a, _) in enumerate(sides)],
            "wider": [(a.split(" and ")[0], b) for a, b in sides],
        }
        return list(qarmine.score(problem.dataset, map(" -> ".join, edits[params.edit])))
    """


@pytest.mark.parametrize(("columns", "rules", "noise"), [(12, 3, 0), (12, 3, 0.3), (9, 6, 0.1)])
@pytest.mark.parametrize("seed", [1, 2])
def test_the_rules_hold_as_they_were_planted(columns, rules, noise, seed):
    table, texts = planted_table(
        "t", rows=3000, columns=columns, rules=rules, noise=noise, seed=seed
    )
    found = qarmine.score(table, texts, independent=True)
    assert (len(found), table.values.shape) == (rules, (columns, 3000))
    assert ((found["x"] >= 150) & (found["x"] <= 600)).all()
    assert found["confidence"] == pytest.approx(1 - 0.8 * noise, abs=0.05 * bool(noise))
    assert (found["y"] - found["xy"]) / (3000 - found["x"]) == pytest.approx(0.2, abs=0.03)
    conditions = [condition for rule in found for condition in rule.antecedent]
    assert {(c.negated, bool(c.values)) for c in conditions} == set(np.ndindex(2, 2))


def test_recovery_goes_by_the_rows_and_the_consequents_column(lab):
    lab.write("oracle.py", ORACLE)
    expected = {"all": 3, "one": 1, "turned": 0, "swapped": 0, "wider": 1}
    miners = (f"{{name: oracle.py, label: {edit}, edit: {edit}}}" for edit in expected)
    lab.study("{planted: {rows: 500}}", ", ".join(miners), seeds=1, more="holdout: 0.3")
    assert lab.run().exit_code == 0
    recovered = {row["algorithm"]: 3 * float(row["recovery"]) for row in lab.rows()}
    assert recovered == expected
    assert "recovery" in qarmine.compare(lab.results).verdict.measure.tolist()
    assert lab.command("pack", lab.results).exit_code == 0
    assert qarmine.verify(lab.results, sample=1, jobs=1).same.all()


def test_lists_give_a_table_each_and_these_are_separate_datasets(lab):
    lab.study("{planted: {rows: 100, noise: [0, 0.3], seed: [1, 2]}}, wine", seeds=1)
    assert lab.run().exit_code == 0
    assert [row["recovery"] != "" for row in lab.rows()] == [True] * 4 + [False]
    assert "on 5 datasets" in str(qarmine.compare(lab.results))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{planted: {columns: 4}}", "4 columns are too few for 3 rules; give at least 6"),
        ("{planted: {noise: 20}}", "datasets[0].planted.noise"),
        ("{planted: {row: 20}}", "did you mean 'rows'"),
        ("{planted: {}, drop: [x1]}", "takes no `drop`"),
        ("{planted: {seed: [1, 2]}, name: both}", "cannot share a name"),
    ],
)
def test_a_wrong_table_is_refused(lab, entry, message):
    lab.study(entry)
    result = lab.run()
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
