"""Hands in the rules that another program found in the files of `qarmine datasets split`.

A run is not redone when its file of rules changes, so give new files another `ending`.
"""

import csv
from pathlib import Path

import qarmine


class Parameters(qarmine.Parameters):
    folder: str = "splits"
    ending: str = "rules.txt"  # in place of train.csv; any format that `qarmine score` reads


def search(problem, params):
    with Path(params.folder, "splits.csv").open(encoding="utf-8", newline="") as lines:
        searched = {row["name"]: row["searched"] for row in csv.DictReader(lines)}
    name = searched[problem.dataset.name].removesuffix("train.csv") + params.ending
    return list(qarmine.score(problem.dataset, Path(params.folder, name)))
