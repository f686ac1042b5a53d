"""A report as one HTML file that needs no other."""

import base64
import gzip
import json
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

from qarmine.pages import RIGHT_TO_LEFT, render
from qarmine.stats.figures.figure import Figure
from qarmine.stats.figures.sheet import Sheet
from qarmine.stats.figures.svg import to_svg
from qarmine.stats.prose.conclusions import conclude
from qarmine.stats.report import Report
from qarmine.stats.tables.table import Table, is_bold
from qarmine.store.filenames import slug
from qarmine.wording import capitalised

_MOST_EMBEDDED = 4_000_000  # bytes of all the files that can be downloaded from the page
_LARGEST_EMBEDDED = 300_000  # bytes of one
_MOST_ROWS = 3_000  # of a table on the page
_ROOM_FOR_NAMES = 56  # letters in the verdict, so that each measure takes one line


def to_html(
    report: Report, sheets: Mapping[str, Sheet], files: Mapping[str, bytes], folder: Path
) -> str:
    """Make the page for `folder`, where the `sheets` and `files` lie at the paths they have."""
    sections = [s for s in report.sections if any(map(_is_filled, [*s.shown, *s.folded]))]
    return render(
        "qarmine.stats.render",
        "report.html",
        filters={"packed": _packed, "capitalised": capitalised, "svg": to_svg, "slug": slug},
        tests={
            "bold": is_bold,
            "table": lambda item: isinstance(item, Table),
            "filled": _is_filled,
        },
        report=report,
        verdict=report.verdict.table(_ROOM_FOR_NAMES),
        sections=sections,
        anchors={table.name for table in report.tables if table.rows},
        sheets=sheets,
        files=files,
        embedded=_embedded(files),
        rules=report.examples and report.examples.for_browser(folder),
        most_rows=_MOST_ROWS,
        conclude=conclude,
        right_to_left=RIGHT_TO_LEFT.pattern,
    )


def _embedded(files: Mapping[str, bytes]) -> dict[str, str]:
    """Turn as many files into data URLs as keep the page small: CSV first, then the smallest."""
    small = (name for name in files if len(files[name]) <= _LARGEST_EMBEDDED)
    names = sorted(small, key=lambda name: (not name.endswith(".csv"), len(files[name])))
    totals = accumulate(len(files[name]) for name in names)
    return {
        name: f"data:application/octet-stream;base64,{base64.b64encode(files[name]).decode()}"
        for name, total in zip(names, totals, strict=True)
        if total <= _MOST_EMBEDDED
    }


def _packed(data: Any) -> str:
    """Give data as gzipped JSON in Base64, which rules.js unpacks."""
    packed = gzip.compress(json.dumps(data, allow_nan=False).encode(), compresslevel=4, mtime=0)
    return base64.b64encode(packed).decode()


def _is_filled(item: Table | Figure) -> bool:
    return not isinstance(item, Table) or bool(item.rows)
