"""Every value of the reference material's `expected.json`."""

import csv
import json
from functools import reduce

import numpy as np
import pytest

from qarmine.measures import Measure
from qarmine.stats.inference import nonparametric
from qarmine.stats.inference.comparison import Comparison
from qarmine.stats.inference.scores import Scores

CASES = ("demsar2006_table6_ranks", "demsar2006_table6", "garcia_herrera2008", "garcia2010")


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "statistics/expected.json").read_text("utf-8"))


def compare(shared, case):
    header, *rows = csv.reader((shared / "statistics" / case["file"]).read_text().splitlines())
    values = np.array([row[1:] for row in rows], dtype=float)
    measure = Measure("score", "score", "Score", case["better"])
    scores = Scores(measure, [row[0] for row in rows], header[1:], values, np.isnan(values))
    return Comparison(scores, 0.05, case.get("control"))


def signed_ranks(test):
    return vars(test) | {"p_exact": test.p, "rank_biserial": test.rank_biserial}


def omnibus(test):
    return vars(test) | {"chi2_p": test.p, "p_exact": test.iman_davenport_p}


def assert_matches(found, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_matches(found[key], value)
        else:
            assert found[key] == pytest.approx(np.array(value, float), rel=1e-9, abs=0), key


def assert_as_published(found, published):
    for path, figure in published.items():
        value = reduce(dict.get, path.split("/"), found)
        assert value == pytest.approx(figure["value"], abs=figure["tolerance"]), path


@pytest.mark.parametrize("name", CASES)
def test_several_algorithms(shared, expected, name):
    case = expected["cases"][name]
    c = compare(shared, case)
    chi2_critical, f_critical = nonparametric.critical_values(c.n, c.k, c.alpha)
    found = {
        "average_ranks": c.mean_ranks,
        "uncorrected": omnibus(nonparametric.friedman(c.ranks, correct_ties=False)),
        "tie_corrected": omnibus(c.omnibus),
        "chi2_critical": chi2_critical,
        "f_critical": f_critical,
        "kendall_w": c.kendall_w,
        "se": nonparametric.rank_error(c.n, c.k),
        "versus_control": {contrast.algorithm: vars(contrast) for contrast in c.contrasts},
        "pairwise_wilcoxon": {
            f"{pair.first} vs {pair.second}": signed_ranks(pair.test) | {"holm": pair.holm}
            for pair in c.pairs
        },
    }
    assert_matches(found, case["recomputed"])
    assert_as_published(found, case["published"])


def test_two_algorithms(shared, expected):
    case = expected["cases"]["demsar2006_table2"]
    plain, tuned = compare(shared, case).scores.merits().T
    found = signed_ranks(nonparametric.wilcoxon(tuned, plain))
    assert_matches(found, {k: v for k, v in case["recomputed"].items() if k != "other_conventions"})
    assert_as_published(found, case["published"])


def test_edge_cases(expected):
    for case in expected["edge_cases"].values():
        if "a" in case:
            pair = np.array([case["a"], case["b"]], dtype=float)
            found = signed_ranks(nonparametric.wilcoxon(*pair))
        elif "p" in case:
            p = case["p"]
            found = {"holm": nonparametric.holm(p), "finner": nonparametric.finner(p)}
        else:
            ranks = nonparametric.dataset_ranks(np.array(case["rows"], dtype=float))
            found = omnibus(nonparametric.friedman(ranks))
        assert_matches(found, case["recomputed"])
