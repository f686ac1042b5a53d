"""The miners without the compiler, where every count that a search believes can be checked."""

import json
import os
import subprocess
import sys

import interpreted
import pinned
import pytest

from qarmine.algorithms.registry import BUILT_IN

COUNT_ON_THEIR_OWN = {"sieve", "atlas", "earmga", "ngep", "gaaa", "apriori", "eclat", "fpgrowth"}


@pytest.fixture(scope="module", params=interpreted.TABLES)
def table(request):
    return request.param


@pytest.fixture(scope="module")
def outcomes(table):
    done = subprocess.run(
        [sys.executable, interpreted.__file__, table, *BUILT_IN],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", BUILT_IN)
def test_plain_python_gives_the_same_rules_from_true_counts(outcomes, table, name):
    digest, n_counts_checked = outcomes[name]
    assert digest == interpreted.mine(name, table).digest
    assert n_counts_checked > 0 or name in COUNT_ON_THEIR_OWN or pinned.is_fuzzy(name)
