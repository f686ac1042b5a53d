"""The miners with counting of their own believe what the referee counts."""

import naive
import pytest
from pinned import mine

from qarmine.miners.classic import frame
from qarmine.miners.gep import gaaa, ngep
from qarmine.miners.keel import earmga

pytestmark = pytest.mark.parametrize("table", ["plain", "ties", "missing", "flags"])
TABLES = naive.awkward_tables()


def spy_on(monkeypatch, module, name):
    """List the arguments of a function's calls."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or function(*given))
    return calls


def test_earmga(monkeypatch, table):
    calls = spy_on(monkeypatch, earmga, "_as_rules")
    found = mine("earmga", TABLES[table])
    _, rules, size = calls[-1]
    believed = rules.population.members["xy"][rules.population.order[:size]]
    assert set(found.counts[2]) == set(believed) != set()


@pytest.mark.parametrize("module", [ngep, gaaa])
def test_gene_expression_programming(monkeypatch, module, table):
    calls = spy_on(monkeypatch, module, "contents")
    found = mine(module.ALGORITHM.name, TABLES[table], min_confidence=0.5)
    (archive,) = calls[-1]
    entries = archive.entries[1 : archive.n_entries.item()]
    believed = entries[~entries["beaten"]][["x", "xy"]].tolist()
    assert {(x, xy) for x, _, xy in found.counts.T.tolist()} == set(believed) != set()


@pytest.mark.parametrize("name", ["apriori", "eclat", "fpgrowth"])
def test_the_classic_miners(monkeypatch, name, table):
    calls = spy_on(monkeypatch, frame, "derive_rules")
    found = mine(name, TABLES[table], min_confidence=0)
    trie = calls[-1][0]
    assert set(found.counts[2]) == set(trie["count"][trie["length"] > 1]) != set()
