"""What GAR and FP-growth do only on wide tables changes no rule."""

import naive
import pytest

import qarmine
from qarmine.miners.classic import fpgrowth
from qarmine.miners.keel import sketch

TABLES = naive.awkward_tables() | {"wine": qarmine.read_dataset("wine")}


@pytest.mark.parametrize("table", TABLES)
def test_gar_draws_the_same_itemsets_from_a_sketch(table, monkeypatch):
    def outcome():
        found = qarmine.mine(
            TABLES[table], "gar", max_evaluations=600, itemsets=5, min_confidence=0
        )
        return found.digest, found.evaluations

    from_index = outcome()
    monkeypatch.setattr(sketch, "_FEWEST_COLUMNS", 0)
    assert outcome() == from_index


def test_fpgrowth_counts_long_rows_in_bitmaps_and_says_so(monkeypatch):
    in_trees = qarmine.mine("wine", "fpgrowth", independent=True)
    monkeypatch.setattr(fpgrowth, "_LONGEST_PATH", 5)
    found = qarmine.mine("wine", "fpgrowth")
    assert (found.digest, in_trees.notes) == (in_trees.digest, [])
    assert "counted as by eclat" in found.notes[0]
