import naive
import numpy as np
import pytest

import qarmine
from qarmine.errors import InputError


def ten_best(found):
    """Choose ten rules one after the other by GAR-plus's default fitness, and list their values."""
    dataset, measures, rules = found.dataset, found.measures(), []
    ranges, marked = np.ptp(dataset.values, axis=1), np.zeros(dataset.values.shape, bool)
    for rule, support, confidence in zip(
        found, measures["support"], measures["confidence"], strict=True
    ):
        conditions = [*rule.antecedent, *rule.consequent]
        columns = [dataset.position(condition.attribute) for condition in conditions]
        widths = [
            (high - low) / ranges[column]
            for column, condition in zip(columns, conditions, strict=True)
            for low, high in condition.intervals
            if ranges[column]
        ]
        merit = 0.5 * support + confidence * min(1, support / 0.1) - np.mean(widths or 0)
        cells = np.ix_(columns, list(naive.rows_of_side(conditions, dataset)))
        rules.append((merit + 0.1 * len(columns) / len(ranges), cells))

    chosen = []
    while rules and len(chosen) < 10:
        values = [merit - 0.5 * marked[at].mean(0).sum() / dataset.n_rows for merit, at in rules]
        marked[rules.pop(np.argmax(values))[1]] = True
        chosen.append(max(values))
    return chosen


@pytest.mark.parametrize("data", ["wine", "vehicle", "sonar"])
def test_it_beats_random_search_on_its_own_fitness(data):
    own, blind = qarmine.mine(data, "gar-plus"), qarmine.mine(data, "random")
    assert own.evaluations - blind.evaluations < 300  # it finishes its last generation
    assert np.mean(ten_best(own)) > np.mean(ten_best(blind))


def test_each_round_keeps_a_rule_that_reaches_the_thresholds():
    found = qarmine.mine("wine", "gar-plus", rules=4, min_support=0.25, min_confidence=0.9)
    assert len(found) == 4
    assert found.measures()["support"].min() >= 0.25
    assert found.measures()["confidence"].min() >= 0.9


def test_recovery_sends_later_rounds_to_other_rows():
    dataset = naive.table(x=list("aaaaabbbcc") * 10, y=list("uuuuuvvvww") * 10)

    def labels(weight):
        found = qarmine.mine(dataset, "gar-plus", target="y", rules=3, covered_weight=weight)
        return [rule.consequent[0].values[0] for rule in found]

    assert labels(0.5) == ["u", "v", "w"]
    assert labels(0) == ["u"]


def test_each_round_needs_a_population():
    with pytest.raises(InputError, match="at least rules × population_size, 1000"):
        qarmine.mine("wine", "gar-plus", max_evaluations=999)
