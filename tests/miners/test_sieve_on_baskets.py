"""The sieve on baskets finds what was planted, and nothing in shuffled baskets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.miners.sieve.prepare.baskets import BasketIndex


def shop(seed=0, n=6000):
    """Baskets of very different sizes, with independent items of very different sales."""
    rng, weights = np.random.default_rng(seed), 1 / np.arange(1, 301)
    sizes = 1 + rng.negative_binomial(1, 0.15, n)
    items = rng.choice(300, sizes.sum(), p=weights / weights.sum())
    return [[f"p{item}" for item in part] for part in np.split(items, np.cumsum(sizes)[:-1])]


@pytest.fixture(scope="module")
def planted():
    baskets, rng = shop(), np.random.default_rng(1)
    for basket in baskets[:25]:
        basket += ["nori", "wasabi"]
    for basket in baskets[25:29]:
        basket += ["wasabi"]
    for basket in baskets:
        drawn = rng.random(6)
        basket += ["gin"] * int(drawn[0] < 0.2) + ["tonic"] * int(drawn[1] < 0.2)
        has_both = "gin" in basket and "tonic" in basket
        basket += ["lime"] * int(drawn[2] < (0.8 if has_both else 0.05))
        basket += ["chips"] * int(drawn[3] < 0.3)
        basket += ["dip"] * int(drawn[4] < (0.6 if "chips" in basket else 0.1))
    return qarmine.read_dataset(baskets)


def texts(found):
    return list(map(str, found))


def test_a_rare_pair_comes_first_and_each_finding_once(planted):
    found = qarmine.mine(planted)
    assert texts(found)[:2] == ["nori -> wasabi", "gin and tonic -> lime"]
    assert texts(found)[2:] in (["dip -> chips"], ["chips -> dip"])
    assert found.rules.structure == ()
    assert "25 of 25 baskets (100%)" in found.export("table")


@pytest.mark.parametrize("form", ["table", "text", "csv", "json"])
def test_the_printed_rules_read_back(planted, form, tmp_path):
    found = qarmine.mine(planted)
    (tmp_path / "rules").write_text(found.export(form))
    assert qarmine.score(planted, tmp_path / "rules").digest == found.digest


@pytest.mark.parametrize("seed", range(5))
def test_the_size_of_baskets_gives_no_rule(seed):
    found = qarmine.mine(shop(seed, 20_000))
    assert len(found) == 0
    assert "chance" in found.notes[0]


def test_the_options_are_honoured(planted):
    assert texts(qarmine.mine(planted, top=2)) == texts(qarmine.mine(planted, top=50))[:2]
    assert qarmine.mine(planted, max_length=2).rules.side_lengths.max() == 1
    assert "nori -> wasabi" not in texts(qarmine.mine(planted, alpha=1e-90))
    for target in ("lime", "lime = present"):
        assert texts(qarmine.mine(planted, target=target)) == ["gin and tonic -> lime"]
    assert texts(qarmine.mine(planted, antecedent_columns=["wasabi"])) == ["wasabi -> nori"]
    assert texts(qarmine.mine(planted, consequent_columns=["nori"])) == ["wasabi -> nori"]
    with pytest.raises(qarmine.InputError, match="name an item"):
        qarmine.mine(planted, target="lime != present")


def test_a_best_seller_does_not_take_every_rule():
    baskets = shop()
    for number, basket in enumerate(baskets[:1200]):
        basket += [f"phone{number % 6}", "case"]
    for number, basket in enumerate(baskets[1200:1400]):
        basket += ["fish"] * (number % 8 > 0) + ["lemon"] * (number % 8 != 1)
    assert {"fish", "lemon"} <= set(" ".join(texts(qarmine.mine(baskets, top=3))).split())


def test_equal_baskets_are_separate_customers():
    found = qarmine.mine([["a", "b"]] * 30 + [["c"]] * 30 + [["d"]] * 30)
    assert texts(found) == ["a -> b"]
    assert found.rules.design_effects is None


@given(
    st.lists(st.sets(st.integers(0, 4)), max_size=12),
    st.sets(st.integers(0, 4), min_size=1),
    st.sampled_from([0, 1500]),
)
def test_the_baskets_of_an_itemset(baskets, itemset, n_empty):
    baskets = [*baskets, set(range(5))] + [set()] * n_empty
    rows = BasketIndex(qarmine.read_dataset(baskets).baskets).rows_with(tuple(sorted(itemset)))
    assert rows.tolist() == [row for row, basket in enumerate(baskets) if itemset <= basket]
