"""A small miner: for random pairs of columns, does the upper half of one predict the other's?"""

import random

import numpy as np

import qarmine
from qarmine import Condition, Rule


class Parameters(qarmine.Parameters):
    max_evaluations: int = 200
    min_confidence: float = 0.8


def search(problem, params):
    upper_halves = [
        Condition(attribute.name, [(np.nanmedian(values), None)])
        for attribute, values in zip(
            problem.dataset.attributes, problem.dataset.values, strict=True
        )
        if attribute.kind != "nominal"
    ]
    draws, rules = random.Random(problem.seed), []
    while problem.remaining:
        first, second = draws.sample(upper_halves, 2)
        rule = Rule([first], [second])
        if problem.evaluate(rule)["confidence"] >= params.min_confidence:
            rules.append(rule)
    return rules
