"""Compiling ahead of time: the miners, and what commands do around them."""

from collections.abc import Sequence
from dataclasses import replace

from qarmine.algorithms.registry import BUILT_IN, find_algorithm
from qarmine.algorithms.warming import plain_table, warm
from qarmine.algorithms.warming.helpers import helpers_for
from qarmine.api.mining import itemsets, mine
from qarmine.compiling.cache_folder import cache_folder, cache_problem
from qarmine.errors import InputError
from qarmine.experiment.shapes import shapes_of
from qarmine.experiment.splits.splitting import folds, hold_out
from qarmine.progress import step, tracked
from qarmine.rules.scoring import score

_N_ROWS = 300


def compile_algorithms(wanted: Sequence[str]) -> None:
    """Fill the cache for these built-in algorithms, or for all if none is named."""
    names = [find_algorithm(name).name for name in wanted or BUILT_IN]
    if foreign := [name for name in names if name not in BUILT_IN]:
        raise InputError(f"{foreign[0]} is a plug-in", remedy="name built-in algorithms")
    if problem := cache_problem():
        remedy = "set NUMBA_CACHE_DIR to a folder that you may write to"
        raise InputError(problem, place=cache_folder(), remedy=remedy)
    with helpers_for(names, is_thorough=True), step("compiling"):
        for name in tracked(names, len(names)):
            warm(name)
            if BUILT_IN[name].startswith("classic."):
                _warm_classic(name)
        _warm_experiments()


def _warm_classic(name: str) -> None:
    """Run the kernels that only thousands of rules need, and those for closed itemsets."""
    mine(plain_table(_N_ROWS), name, min_support=0, min_confidence=0)
    list(itemsets(plain_table(_N_ROWS), name, itemsets="closed"))


def _warm_experiments() -> None:
    """Run the kernels that an experiment uses before and after a search."""
    scored = score(plain_table(_N_ROWS), "a >= 0 -> label = high")
    shapes_of(scored.rules, scored.dataset)
    hold_out(replace(scored.dataset, values=scored.dataset.values.repeat(2, axis=1)), 0.5)
    list(folds(scored.dataset, 2, None))
