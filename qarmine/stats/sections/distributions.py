"""How the measures of single rules are distributed, as boxplots."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from qarmine.data.arrow import floats
from qarmine.measures import CATALOGUE
from qarmine.stats.figures.boxplots import Box, box_of, draw_boxplots
from qarmine.stats.figures.figure import Figure
from qarmine.stats.study import Study
from qarmine.store.filenames import slug
from qarmine.wording import capitalised

_SEARCHED = ("certainty_factor", "netconf", "diversity")
_HELD_OUT = ("test_certainty_factor", "test_netconf")
_NOTE = (
    "The rules of all seeds together. A box spans the quartiles, with a thick line at the median; "
    "whiskers reach the last rule within 1.5 box lengths, and dots are the rules beyond."
)


def boxplots(study: Study) -> Iterator[Figure]:
    """All algorithms on each dataset, then each algorithm across the datasets."""
    boxes = {(d, a): _boxes(study, d, a) for d in study.independent for a in study.labels}

    def figures(name: str, subject: str, rows: dict[str, tuple[str, str]]) -> Iterator[Figure]:
        for prefix, keys in (("boxplot", _SEARCHED), ("boxplot_held_out", _HELD_OUT)):
            panels = {
                capitalised(CATALOGUE[key].title): [boxes[place][key] for place in rows.values()]
                for key in keys
            }
            if any(isinstance(box, Box) for panel in panels.values() for box in panel):
                title = f"{subject}, on held-out rows" if keys == _HELD_OUT else subject
                draw = partial(draw_boxplots, list(rows), panels)
                yield Figure(f"{prefix}_{name}", title, _NOTE, draw)

    for dataset in study.independent:
        rows = {label: (dataset, label) for label in study.labels}
        yield from figures(f"dataset_{slug(dataset)}", f"Rules found in {dataset}", rows)
    for label in study.labels:
        rows = {dataset: (dataset, label) for dataset in study.independent}
        yield from figures(f"algorithm_{slug(label)}", f"Rules found by {label}", rows)


def _boxes(study: Study, dataset: str, algorithm: str) -> dict[str, Box | str]:
    """Each measure's box, or the reason that there is none."""
    runs = study.with_stored_rules(dataset, algorithm)
    if not runs:
        return dict.fromkeys(_SEARCHED + _HELD_OUT, _why_no_rules(study, dataset, algorithm))
    if len({run.rule_set for run in runs}) == 1:  # every seed found the same
        runs = runs[:1]
    tables = [run.folder.read_rules(run.id, _SEARCHED + _HELD_OUT) for run in runs]

    def box(key: str) -> Box | str:
        if key in _HELD_OUT and dataset not in study.with_test_rows:
            return "no held-out rows"
        values = [floats(table[key]) for table in tables if key in table.column_names]
        return box_of(np.concatenate([[], *values])) or "undefined"

    return {key: box(key) for key in _SEARCHED + _HELD_OUT}


def _why_no_rules(study: Study, dataset: str, algorithm: str) -> str:
    if study.found_no_rules(dataset, algorithm):
        return "no rules"
    return "rules not stored" if study.finished(dataset, algorithm) else "no result"
