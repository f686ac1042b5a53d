import json

import naive
import numpy as np
import pytest
from scipy.stats import fisher_exact

import qarmine

RULE = "x = 1 -> y = 1"


def table(hits, rows, other_hits, other_rows):
    """Shuffle the rows, so that their order is no series."""
    x = np.repeat([1, 0], [rows, other_rows])
    y = np.repeat([1, 0, 1, 0], [hits, rows - hits, other_hits, other_rows - other_hits])
    order = np.random.default_rng(0).permutation(len(x))
    return naive.table(x=x[order].tolist(), y=y[order].tolist())


THEN = table(180, 200, 160, 800)


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        ((175, 200, 170, 800), "holds"),
        ((184, 200, 150, 800), "holds"),
        ((200, 200, 100, 800), "stronger"),
        ((140, 200, 160, 800), "weaker"),
        ((80, 200, 160, 800), "no longer holds"),
        ((40, 200, 160, 800), "no longer holds"),
        ((180, 200, 720, 800), "no longer holds"),
        ((1, 2, 160, 800), "unclear"),
        ((0, 0, 160, 800), "unclear"),
    ],
)
def test_verdicts(now, verdict):
    later = qarmine.score(table(*now), qarmine.score(THEN, RULE))
    assert later[0].verdict == verdict
    assert "before, 180 of 200 rows (90%), against 34% overall" in str(later)
    assert ("NO LONGER HOLDS" in str(later)) == (verdict == "no longer holds")
    assert len(qarmine.score(THEN, str(later))) == 1


def test_the_fall_is_tested_by_fisher_and_corrected():
    later = qarmine.score(table(160, 200, 80, 800), qarmine.score(THEN, [RULE] * 3))
    p = fisher_exact([[180, 20], [160, 40]], alternative="greater").pvalue
    assert later["fall_p"] == pytest.approx(2 * 3 * p)


def test_json_brings_its_counts(tmp_path):
    qarmine.score(THEN, [RULE] * 21).save(file := tmp_path / "rules.json")
    later = qarmine.score(table(40, 200, 160, 800), file)
    assert later.to_pandas().loc[20, ["then_x", "then_xy"]].tolist() == [200, 180]
    assert json.loads(later[:1].export("json"))["rules"][0]["verdict"] == "no longer holds"
    assert "21 no longer hold" in str(later)
    assert len(qarmine.score(THEN, str(later))) == 21


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_an_export_that_forgets_its_reading_gives_no_verdict(tmp_path, suffix):
    frame = table(180, 200, 160, 800).to_pandas()
    frame.loc[(frame["x"] == 1) & (frame.index % 2 == 0), "y"] = -9
    qarmine.score(frame, RULE, missing=-9).save(file := tmp_path / f"rules.{suffix}")
    again = qarmine.score(frame, file)
    assert (again[0].n, again[0].verdict) == (1000, None)
    assert any("a JSON export does" in note for note in again.notes)


def test_the_same_table_and_typed_rules_have_nothing_to_compare():
    assert qarmine.score(THEN, qarmine.score(THEN, RULE))[0].verdict is None
    assert "verdict" not in qarmine.score(THEN, RULE).to_pandas()


def test_later_data_is_read_as_the_earlier_was():
    earlier = qarmine.score(naive.table(x=[1, -9], y=[1, 0]), "x <= 1 -> y = 1", missing=-9)
    frame = naive.table(x=[-9, -9, 0], y=[1, 1, 1]).to_pandas()
    assert qarmine.score(frame, earlier.export("json"))[0].x == 1
    with pytest.raises(qarmine.InputError, match="not as qarmine writes it"):
        qarmine.score(frame, earlier.export("json").replace('"integer"', '"whole"'))
