"""Rules, or their fuzzy labels, laid out in one figure for a file."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from qarmine.errors import InputError
from qarmine.pages.fonts import USUAL, drawable, families_for
from qarmine.rules.formats.answers import caution, is_of_means, leading
from qarmine.rules.formats.wording import counts_in_words
from qarmine.rules.pictures import picture_format_of
from qarmine.rules.pictures.drawing import draw_bars, draw_labels, draw_scatter, rows_of, wrapped
from qarmine.rules.pictures.labels import MAX_LABELLED, labelled_columns, labels_of
from qarmine.rules.pictures.picture import picture_of
from qarmine.rules.pictures.rates import MAX_CHARTS
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import Rule, rule_text, side_text

MAX_PANELS = 12  # the rules in one picture
_LETTERS = 58  # the characters that fit in a line above one chart

# Lengths, in inches.
WIDTH = 3.7  # of one panel
_BAR_HEIGHT, _SCATTER_HEIGHT, _LABELS_HEIGHT = 0.2, 2.9, 2.0
_MARGINS = 0.9, 0.6, 0.1, 0.3  # for axes: at the left, the bottom, the right and the top
_LINE = 0.16  # of text
_GAP = 0.3  # between panels

_STYLE = {
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "qarmine",
}


class RulePanel(NamedTuple):
    """One chart, and the room around it."""

    draw: Callable[[Axes], None]
    height: float
    margins: tuple[float, ...] = (0, 0, 0, 0)


def _panels(scored: ScoredRules, number: int, rule: Rule) -> list[RulePanel]:
    shown = picture_of(scored, number)
    if shown.scatter:
        return [RulePanel(partial(draw_scatter, shown.scatter), _SCATTER_HEIGHT, _MARGINS)]
    outcome = f"Share with {side_text(rule.consequent)}"
    outcome = f"Mean {scored.rules.question.amount}" if is_of_means(scored) else outcome
    return [
        RulePanel(
            partial(draw_bars, shown, chart, outcome),
            _BAR_HEIGHT * (1 + sum(height for _, height in rows_of(chart, outcome))),
        )
        for chart in shown.charts or [shown.whole]
    ]


def picture(scored: ScoredRules, file: Path) -> bytes:
    """Draw the first `MAX_PANELS` rules, in the format of the file's suffix."""
    kind = picture_format_of(file)
    if not len(scored) or not scored.dataset.n_rows:
        raise InputError("there are no rules, or no rows, to draw", place=file)
    with _style():
        return _saved(draw(scored), kind)


def picture_of_labels(scored: ScoredRules, file: Path) -> bytes:
    """Draw the fuzzy labels of the first `MAX_LABELLED` columns."""
    kind, labels = picture_format_of(file), labels_of(scored)
    panels = [RulePanel(partial(draw_labels, own), _LABELS_HEIGHT, _MARGINS) for own in labels]
    if not panels:
        raise InputError(
            "there are no fuzzy labels to draw", place=file, remedy="use a fuzzy miner"
        )
    heading = scored.dataset.name
    if len(labelled_columns(scored)) > MAX_LABELLED:
        heading += f", the first {MAX_LABELLED} columns"
    with _style():
        return _saved(_set_out([_Strip([], "", [panel]) for panel in panels], heading), kind)


class _Strip(NamedTuple):
    """Panels side by side, under the lines of a bold title and a plain caption."""

    title: list[str]
    caption: str
    panels: list[RulePanel]

    @property
    def text_height(self) -> float:
        return _LINE * (len(self.title) + 1 + self.caption.count("\n"))


def draw(scored: ScoredRules) -> Figure:
    """Lay out the first `MAX_PANELS` rules in one figure."""
    blocks = []
    for number, rule in zip(range(MAX_PANELS), scored.rules, strict=False):
        panels = _panels(scored, number, rule)
        n_letters = _LETTERS * len(panels)
        title = wrapped(f"{number + 1}. {rule_text(rule)}", n_letters - 6).splitlines()
        answer, *_ = *leading(scored, number), counts_in_words(scored, number)
        caption = (wrapped(own, n_letters) for own in (answer, *caution(scored, number)))
        blocks.append(_Strip(title, "\n".join(caption), panels))
    return _set_out(blocks, _heading(scored))


def _set_out(blocks: list[_Strip], heading: str) -> Figure:
    """Set blocks in lines, like words: each is as wide as its panels."""
    lines: list[list[_Strip]] = [[]]
    for block in blocks:
        if _n_panels(lines[-1]) + len(block.panels) > MAX_CHARTS:
            lines.append([])
        lines[-1].append(block)
    tops = [max(block.text_height for block in line) for line in lines]
    bodies = [max(panel.height for block in line for panel in block.panels) for line in lines]
    width = (WIDTH + _GAP) * max(map(_n_panels, lines)) + _GAP
    height = sum(tops) + sum(bodies) + _GAP * (len(lines) + 2)
    figure = Figure((width, height))
    figure.text(_GAP / width, 1 - _GAP / height, drawable(heading), size=10, va="center")
    y = height - 2 * _GAP
    for line, top, body in zip(lines, tops, bodies, strict=True):
        x = _GAP
        for title, caption, panels in line:
            place = partial(figure.text, x / width, va="top", linespacing=1.3)
            place(y / height, "\n".join(title), weight="bold")
            place((y - _LINE * len(title)) / height, caption)
            for panel in panels:
                left, below, right, above = panel.margins
                corner = (x + left) / width, (y - top - panel.height + below) / height
                size = (WIDTH - left - right) / width, (panel.height - below - above) / height
                panel.draw(figure.add_axes((*corner, *size)))
                x += WIDTH + _GAP
        y -= top + body + _GAP
    return figure


def _n_panels(line: list[_Strip]) -> int:
    return sum(len(block.panels) for block in line)


def _heading(scored: ScoredRules) -> str:
    some = f", the first {MAX_PANELS} of {len(scored):,} rules" if len(scored) > MAX_PANELS else ""
    sample = f", in a sample of {scored.dataset.n_rows:,} rows" * scored.dataset.is_sample
    return scored.dataset.name + sample + some


@contextmanager
def _style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]):
        yield


def _saved(figure: Figure, kind: str) -> bytes:
    """Give a figure's bytes in a format, with fonts that have all its letters."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii() and (needed := families_for(text.get_text())) != [USUAL]:
            text.set_fontfamily(needed)
    contents = io.BytesIO()
    figure.savefig(
        contents, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None
    )
    return contents.getvalue()
