"""The file in which KEEL's fuzzy miners give the triangles that their rules only name."""

import re
from contextlib import suppress
from pathlib import Path

from qarmine.rules.fuzzy import label_names
from qarmine.rules.rule import Condition

LABELS_FILE = re.compile(r"(?:<\?xml[^>]*>\s*)?<data_base\b")

_COLUMN = re.compile(r'<attribute\s+name\s*=\s*"([^"]*)"(.*?)</attribute>', re.DOTALL)
_LABEL = re.compile(
    r"<value\s+" + r"\s*".join(rf'{key}\s*=\s*"([^"]*)"' for key in ("labelname", "x1", "x2", "x3"))
)
_MOST_NEIGHBOURS = 200  # a folder of more files is not searched


def read_labels(text: str) -> dict[tuple[str, str], Condition]:
    """Give the conditions by column and by KEEL's name, such as LABEL_0, which is `low` to us."""
    conditions = {}
    for column, values in _COLUMN.findall(text):
        labels = _LABEL.findall(values)
        name = column.strip()
        for (keel_label, *triangle), label in zip(labels, label_names(len(labels)), strict=False):
            conditions[name, keel_label] = Condition(name, label=label, triangle=triangle)
    return conditions


def labels_beside(rules: Path) -> Path | None:
    """Find the labels of some rules: in KEEL's next output, or else the only such file there."""
    next_name = re.sub(r"\d+$", lambda number: str(int(number[0]) + 1), rules.stem)
    for file in (rules.with_suffix(".tst"), rules.with_stem(next_name)):
        if _has_labels(file):
            return file
    neighbours = sorted(rules.parent.iterdir())
    found = list(filter(_has_labels, neighbours)) if len(neighbours) <= _MOST_NEIGHBOURS else []
    return found[0] if len(found) == 1 else None


def _has_labels(file: Path) -> bool:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return b"<data_base" in stream.read(200)
    return False
