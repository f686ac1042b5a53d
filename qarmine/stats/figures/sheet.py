"""A surface to draw on, in points from its top left corner, and the look of what is drawn.

It buys time: one layout serves SVG, PDF and PNG, several times quicker than matplotlib's axes.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from qarmine.stats.lettering import Keys, advance, wrapped
from qarmine.wording import shortened

FONT_SIZE = 8  # points
LINE = 10  # points from one baseline to the next
INK, GREY, FAINT, PAPER = "#1a1a1a", "#666666", "#e3e3e3", "#ffffff"
BLUE, PALE_BLUE = "#0072b2", "#bcdcf0"

# Okabe and Ito's colours, less their yellow. Markers and dashes carry the same information.
_COLOURS = (BLUE, "#d55e00", INK, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_DASHES = ((), (4, 1.5), (1, 1.5), (5, 1.5, 1, 1.5))
MARKERS: dict[str, list[tuple[float, float]]] = {  # outlines of radius 1
    "circle": [],  # has no corners
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "up": [(0, -1.25), (1.15, 0.85), (-1.15, 0.85)],
    "diamond": [(0, -1.3), (1.1, 0), (0, 1.3), (-1.1, 0)],
    "down": [(0, 1.25), (1.15, -0.85), (-1.15, -0.85)],
    "bow": [(-1.1, -1), (1.1, 1), (1.1, -1), (-1.1, 1)],
    "right": [(1.25, 0), (-0.85, 1.15), (-0.85, -1.15)],
    "hourglass": [(-1, -1.1), (1, 1.1), (-1, 1.1), (1, -1.1)],
    "left": [(-1.25, 0), (0.85, 1.15), (0.85, -1.15)],
}

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


class Pen(NamedTuple):
    """How lines or markers are drawn. With a `fill`, lines are closed."""

    ink: str = INK
    width: float = 0.6
    dash: tuple[float, ...] = ()
    fill: str | None = None


class Lines(NamedTuple):
    lines: Sequence[Sequence[Point]]
    pen: Pen


class Markers(NamedTuple):
    """A marker at each x and y, with its radius."""

    places: Sequence[tuple[float, float, float]]
    marker: str
    pen: Pen


class Text(NamedTuple):
    """A line of text with its baseline at `y`. An `upward` one is turned about its anchor."""

    x: float
    y: float
    text: str
    anchor: Anchor
    ink: str
    upward: bool


class Look(NamedTuple):
    """How one series is told from the others."""

    line: Pen
    marker: str
    mark: Pen


def look(position: int) -> Look:
    """The look of the series at a position in a legend.

    No two of the first 36 have the same marker and dash, so they differ in grey too.
    """
    colour, dash = _COLOURS[position % len(_COLOURS)], _DASHES[position % len(_DASHES)]
    fill = PAPER if (position + position // len(MARKERS) * 2) % 4 in (1, 2) else colour
    marker = list(MARKERS)[position % len(MARKERS)]
    return Look(Pen(colour, 0.9, dash), marker, Pen(colour, 0.7, fill=fill))


@lru_cache(2**14)
def width_of(text: str) -> float:
    return FONT_SIZE * sum(map(advance, text))


@dataclass
class Sheet:
    """The shapes and texts of a figure at one width.

    Whoever draws on it keeps `height` at how far down it is filled. The `footnotes` go under it in
    a file, and in its caption on the page.
    """

    width: float
    keys: Keys
    height: float = 0
    shapes: list[Lines | Markers] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)

    def lines(self, lines: Iterable[Sequence[Point]], pen: Pen) -> None:
        if lines := [line for line in lines if len(line) > 1]:
            self.shapes.append(Lines(lines, pen))

    def marks(self, places: Iterable[tuple[float, float, float]], marker: str, pen: Pen) -> None:
        if places := list(places):
            self.shapes.append(Markers(places, marker, pen))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: Anchor = "start",
        ink: str = INK,
        *,
        upward: bool = False,
    ) -> None:
        """Write a line whose middle is at `y`, or at `x` if it runs upward."""
        drop = 0.35 * FONT_SIZE
        x, y = (x + drop, y) if upward else (x, y + drop)
        self.texts.append(Text(x, y, self.keys.printable(text), anchor, ink, upward))

    def paragraph(
        self, x: float, top: float, text: str, room: float, anchor: Anchor = "start"
    ) -> float:
        """Write a text in as many lines as it takes, and return their height."""
        lines = wrapped(self.keys.printable(text), room, width_of)
        for number, line in enumerate(lines):
            self.text(x, top + LINE * (number + 0.5), line.rstrip(), anchor)
        return LINE * len(lines)

    def fitted(self, names: Sequence[str], room: float) -> list[str]:
        """Cut names to a width. Any that would then look alike are numbered, and given in full."""
        texts = list(map(self.keys.printable, names))
        labels = [shortened(text, room, width_of) for text in texts]
        counts = Counter(labels)
        alike = [place for place, label in enumerate(labels) if counts[label] > 1]
        for number, place in enumerate(alike, start=1):
            key = f"({number}) "
            labels[place] = key + shortened(texts[place], room - width_of(key), width_of)
            self.footnotes.append(f"{key}{names[place]}.")
        return labels

    @property
    def all_text(self) -> str:
        """All its texts and footnotes as one, in which to look for the keys that it uses."""
        return " ".join(
            [*(text.text for text in self.texts), *map(self.keys.printable, self.footnotes)]
        )
