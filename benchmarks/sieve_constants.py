"""Switch off the sieve's constants one at a time, to see what each is good for.

Those that only bound the work are left alone. Each trial has a process and a cache of its own,
since compiled code holds its constants.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from harness import print_header, print_row
from unseen_rows import halves

import qarmine

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import planted
import shapes

DATASETS = ("asd", "balance", "ionosphere", "segment", "sonar", "vehicle", "vowel", "wdbc", "wine")
# The value that switches each off. A star marks those that kernels use.
OFF = {
    "sieve.outcome._BALANCED": 0.5,
    "sieve.outcome._EXTREMES": 40,
    "sieve.outcome.worth.FURTHER_CONDITION*": 0.0,
    "sieve.outcome.worth.SECOND_BOUND*": 0.0,
    "sieve.outcome.worth.FURTHER_LABEL*": 0.0,
    "sieve.outcome.worth._PAID*": 0.0,
    "sieve.outcome.worth._ALL_BUT_OLD*": 2.0,
    "sieve.outcome.worth._NARROWEST*": 0.0,
    "sieve.refine.growth._UNREFINED*": 1.0,
    "sieve.refine.search._LEAST_SHARE": 0.0,
    "sieve.refine.search._TURNED": 1.0,
    "sieve.refine.search.MOST_ROWS": 1.0,
    "sieve.refine.terms._TAIL*": 0.0,
    "sieve.refine.terms._TEST_SLACK*": 0.0,
    "sieve.select.selector._SAME": 1.0,
    "sieve.select.selector._WEAK": 0.0,
    "sieve.significance.costs.PLACES": 1,
    "sieve.significance.costs._SHORTER": 1,
    "sieve.significance.costs._TREND*": 1e-99,
    "sieve.significance.tester._GUESS": 0.0,
    "dependence.columns._TAIL": 10**9,
    "dependence.duplicates._LEAST_SHARE": 0.0,
    "dependence.effect._AMPLE": 1e9,
    "dependence.statistics._DEGREE": 1,
    "dependence.statistics.TO_COUNT": 0.0,
}


def switch_off(constant: str) -> None:
    """Set a constant in its own module, and in those that imported it."""
    qarmine.mine("balance", "apriori")  # imports the profiling, and compiles none of the sieve
    __import__("qarmine.miners.sieve")
    module, _, name = constant.removesuffix("*").rpartition(".")
    (home,) = (own for key, own in sys.modules.items() if key.endswith(f".{module}"))
    usual = getattr(home, name)
    for key, own in list(sys.modules.items()):
        if key.startswith("qarmine.") and vars(own).get(name) is usual:
            setattr(own, name, OFF[constant])


def with_target(seen: qarmine.Dataset, unseen: qarmine.Dataset, column: int) -> dict[str, float]:
    """Give the share of a target's variance that its rules explain on unseen rows."""
    found = qarmine.mine(seen, target=seen.names[column]).shown()
    X, y = [], []
    for half in (seen, unseen):
        cells, labels = half.values[column][:, None], half.attributes[column].labels
        X.append(np.column_stack([np.ones(half.n_rows), found.covers(half)]))
        y.append(cells == np.arange(len(labels)) if labels else cells)
    errors = y[1] - X[1] @ np.linalg.lstsq(X[0], 1.0 * y[0])[0]
    r_square = max(1 - (errors**2).mean() / y[1].var(axis=0).mean(), 0)
    return {"R²": r_square, "Conditions": float(found["length"].sum() - len(found))}


def scores() -> dict[str, float]:
    qarmine.mine("wine")  # compiles
    start, rows = time.process_time(), []
    for name in DATASETS:
        seen, unseen = halves(qarmine.read_dataset(name))
        rows += [with_target(seen, unseen, column) for column in (-1, -2, -3, 3)]
        summary = qarmine.score(unseen, qarmine.mine(seen), independent=True).summary
        rows.append({"Netconf": summary["netconf"], "Coverage": summary["coverage"] / 100})
    for seed in range(1000, 1006):
        for shape in planted.SHAPES:
            dataset, truth = planted.planted_table(shape, 500, seed)
            found = [qarmine.mine(dataset, target=target) for target in ("y", None)]
            rows += [{"Planted": planted.recovered_share(own, dataset, truth)} for own in found]
        for draw, target in shapes.SHAPES.values():
            for effect in (0, 1):
                found = qarmine.mine(draw(np.random.default_rng(seed), effect), target=target)
                used = {c.attribute for rule in found for c in (*rule.antecedent, *rule.consequent)}
                rows.append({"Wrong": float(used != ({"x", "y"} if effect else set()))})
    return pd.DataFrame(rows).mean().to_dict() | {"Seconds": time.process_time() - start}


def trial(constant: str, cache: str) -> dict[str, float]:
    command, environment = [sys.executable, __file__, "--one", constant], {"NUMBA_CACHE_DIR": cache}
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--one", hidden=True)
def main(names: tuple[str, ...], one: str | None) -> None:
    if one is not None:
        if one:
            switch_off(one)
        print(json.dumps(scores()))
        return
    with tempfile.TemporaryDirectory() as folder:
        usual = trial("", folder)
        print_header("Switched off", *usual)
        print_row("none", *(f"{value:.3f}" for value in usual.values()))
        for constant in (own for own in OFF if not names or any(name in own for name in names)):
            found = trial(
                constant, f"{folder}/{list(OFF).index(constant)}" if "*" in constant else folder
            )
            changes = (found[name] - usual[name] for name in usual)
            print_row(
                f"`{constant.removesuffix('*')}`",
                *(f"{own:+.3f}" if own else "" for own in changes),
            )


if __name__ == "__main__":
    main()
