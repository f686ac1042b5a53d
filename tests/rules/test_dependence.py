"""The kernels of design effects against their definitions, and the effects against simulation."""

import numpy as np
import pandas as pd
import pytest
import shapes
from hypothesis import given
from hypothesis import strategies as st

import qarmine
from qarmine.profiling.dependence.groups import Groups
from qarmine.profiling.dependence.side import Side
from qarmine.profiling.dependence.spectrum import Series, spectrum


@given(
    st.lists(st.integers(-9, 9), min_size=2, max_size=70).filter(lambda cells: len(set(cells)) > 1)
)
def test_each_span_has_the_variance_that_merging_its_blocks_loses(cells):
    cells = np.array(cells, float)

    def within(span):
        return sum(
            len(block) * block.var() for block in np.split(cells, range(span, len(cells), span))
        )

    found = spectrum(cells, None)
    expected = np.diff([within(2**level) for level in range(len(found.shares) + 1)])
    assert found.shares == pytest.approx(expected / (len(cells) * cells.var()), abs=1e-9)
    assert found.sizes.sum() == len(cells) - 1


GROUPS = np.repeat(np.arange(300), np.arange(300) % 9 + 1).astype(np.int32)
N = len(GROUPS)
DESIGNS = {
    "copies": (Groups("", GROUPS), lambda rng: rng.normal(size=300)[GROUPS]),
    "alike": (Groups("", GROUPS), lambda rng: rng.normal(size=300)[GROUPS] + rng.normal(size=N)),
    "no groups": (Groups("", GROUPS), lambda rng: rng.normal(size=N)),
    "runs": (Series("", np.arange(N)), lambda rng: rng.normal(size=300)[GROUPS]),
    "drift": (Series("", np.arange(N)), lambda rng: shapes.drift(rng, N, 0.9)),
    "no series": (Series("", np.arange(N)), lambda rng: rng.normal(size=N)),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_the_effect_is_the_factor_by_which_chance_varies_more(design):
    (source, draw), rng = DESIGNS[design], np.random.default_rng(0)
    pairs = [(draw(rng) > 0, draw(rng) > 0.5) for _ in range(600)]
    true_effect = N * np.mean([np.corrcoef(*pair)[0, 1] ** 2 for pair in pairs])
    effects = [
        source.design_effect(np.ones(N, bool), *(Side(holds, None, set()) for holds in pair))
        for pair in pairs[:100]
    ]
    assert np.mean(effects) == pytest.approx(true_effect, rel=0.2)


def test_score_allows_for_few_groups_that_have_a_number_each():
    rng = np.random.default_rng(0)
    clinic = rng.integers(25, size=600)
    size, level = rng.normal(size=(2, 25))[:, clinic]
    frame = pd.DataFrame({"clinic": [f"c{number}" for number in clinic], "size": size})
    scored = qarmine.score(frame.assign(y=level + rng.normal(size=600)), "size > 0 -> y > 0")
    assert scored.design_effects[0] > 5
