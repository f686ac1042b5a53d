"""A sheet as SVG within a page. Its neutral colours come from the page's style sheet."""

from html import escape

from qarmine.pages import RIGHT_TO_LEFT
from qarmine.stats.figures.sheet import (
    FAINT,
    FONT_SIZE,
    GREY,
    INK,
    MARKERS,
    PALE_BLUE,
    PAPER,
    Lines,
    Markers,
    Pen,
    Sheet,
    Text,
)

_PIXELS_PER_POINT = 1.7  # so that labels are about as large as the page's text
_THEMED = {INK: "ink", GREY: "faint", FAINT: "grid", PAPER: "paper", PALE_BLUE: "pale"}


def to_svg(sheet: Sheet, title: str, kind: str) -> str:
    """Write an <svg> element of the class `kind`, with a `title` for screen readers."""
    size = (
        f'width="{sheet.width * _PIXELS_PER_POINT:.0f}" '
        f'viewBox="0 0 {sheet.width:.0f} {sheet.height:.0f}"'
    )
    return "".join(
        [
            f'<svg class="{kind}" role="img" aria-label="{escape(title)}" {size}',
            f' font-size="{FONT_SIZE}">',
            *(f'<path style="{_style(shape.pen)}" d="{_path(shape)}"/>' for shape in sheet.shapes),
            *map(_text, sheet.texts),
            "</svg>",
        ]
    )


def _colour(colour: str | None) -> str:
    return f"var(--{_THEMED[colour]})" if colour in _THEMED else colour or "none"


def _style(pen: Pen) -> str:
    dash = f";stroke-dasharray:{','.join(map(str, pen.dash))}" if pen.dash else ""
    return f"stroke:{_colour(pen.ink)};stroke-width:{pen.width};fill:{_colour(pen.fill)}{dash}"


def _path(shape: Lines | Markers) -> str:
    if isinstance(shape, Lines):
        lines = shape.lines
        end = "z" if shape.pen.fill else ""
    elif corners := MARKERS[shape.marker]:
        lines = [[(x + r * dx, y + r * dy) for dx, dy in corners] for x, y, r in shape.places]
        end = "z"
    else:
        return "".join(
            f"M{x:.1f} {y - r:.1f}a{r:.1f} {r:.1f} 0 1 0 .01 0z" for x, y, r in shape.places
        )
    return "".join("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in line) + end for line in lines)


def _text(text: Text) -> str:
    place = f"{text.x:.1f} {text.y:.1f}"
    turn = " rotate(-90)" if text.upward else ""
    where = f'transform="translate({place}){turn}"'
    style = f"text-anchor:{text.anchor};fill:{_colour(text.ink)}"
    isolated = RIGHT_TO_LEFT.sub(r"<tspan>\g<0></tspan>", escape(text.text))
    return f'<text {where} style="{style}">{isolated}</text>'
