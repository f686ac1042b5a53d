"""Fronts, best rules and examples are picked on the searched rows, from a bounded number."""

import made_up_results
import numpy as np
import pytest

from qarmine.api.comparing import compare
from qarmine.judging.findings import MOST_PICKED_FROM
from qarmine.measures import MEASURES

PLUG_IN = "0123456789ab"  # a revision


def ranked(*rules):
    """Make stored rules, each from its text and its merit on the searched and held-out rows."""
    texts, seen, unseen = map(np.array, zip(*rules, strict=True))
    made = {"text": texts.tolist(), "length": np.full(len(texts), 2)}
    for prefix, merit in (("", seen), ("test_", unseen)):
        counts = {"n": 100, "x": 50, "y": 50, "xy": 25 + (25 * merit).astype(int)}
        made |= {prefix + key: np.broadcast_to(own, len(texts)) for key, own in counts.items()}
        made |= {prefix + key: merit for key in (*MEASURES, "diversity")}
    return made


def test_no_rule_gains_by_luck_on_held_out_rows_or_by_coming_late(tmp_path, monkeypatch):
    best = "a <= 1 -> b <= 1", 0.6, 0.4
    crowd = [(f"c <= {k} -> d <= {k}", 0.1, 0.9) for k in range(MOST_PICKED_FROM)]
    handed_in = {
        "alone": ranked(best),
        "lucky": ranked(best, *crowd[:5]),
        "late": ranked(best, *crowd, ("e <= 1 -> f <= 1", 0.9, 0.9)),
        "circular": ranked(("b <= 2 -> b <= 1", 1.0, 1.0), best),
    }
    by_size = {len(rules["text"]): rules for rules in handed_in.values()}
    monkeypatch.setattr(made_up_results, "made_up_rules", lambda _, size, *rest: by_size[size])
    folder = made_up_results.write_results(
        tmp_path / "study",
        ["d"],
        [{"label": label, "revision": PLUG_IN} for label in handed_in],
        edit=lambda row: {"rules": len(handed_in[row["algorithm"]]["text"])},
        held_out=True,
    )
    compared = compare(folder, measures="test_hypervolume,top_test_netconf", top=1)
    assert compared["held_out"].test_hypervolume.tolist() == pytest.approx([1] * 4)
    assert compared["top"].top_test_netconf.tolist() == pytest.approx([0.4] * 4)
    examples = compared["example_rules"].groupby("algorithm").text.first()
    assert set(examples) == {best[0]}
