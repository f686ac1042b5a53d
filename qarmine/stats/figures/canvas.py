"""A sheet as a matplotlib figure, and as PDF and PNG files."""

import io
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path as File
from typing import Any, NamedTuple, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from qarmine.processes import with_helpers
from qarmine.progress import step, tracked
from qarmine.stats.figures.sheet import FONT_SIZE, MARKERS, Lines, Markers, Sheet, Text, width_of
from qarmine.stats.lettering import font_file, is_usual, outline
from qarmine.threads import n_threads

_STYLE: Any = {  # whatever the user's matplotlibrc says
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "pdf.use14corefonts": False,
    "savefig.bbox": None,
    "savefig.facecolor": "white",
    "savefig.transparent": False,
}
_SHEETS_FOR_A_HELPER = 30  # fewer are drawn before it has started
_DPI = 200
_SHIFTS = {"start": 0, "middle": 0.5, "end": 1}


class Image(NamedTuple):
    pdf: bytes
    png: bytes


def footed(sheet: Sheet) -> Sheet:
    """Copy a sheet and write its footnotes on it, as a figure's file has no caption."""
    sheet = replace(sheet, texts=list(sheet.texts))
    if notes := " ".join([*sheet.footnotes, sheet.keys.legend(sheet.all_text)]).strip():
        sheet.height += 4 + sheet.paragraph(1, sheet.height + 3, notes, sheet.width - 2)
    return sheet


def on_canvas(sheet: Sheet, font: str | None) -> Canvas:
    """Make a matplotlib figure. Text is set in the file `font`, or drawn as outlines if None."""
    canvas = Canvas(figsize=(sheet.width / 72, sheet.height / 72), facecolor="white")
    canvas.add_artist(_Painter(sheet, font))
    return canvas


class _Painter(Artist):
    """Hands a sheet straight to the renderer, which is quicker than an artist for each shape."""

    def __init__(self, sheet: Sheet, font: str | None) -> None:
        super().__init__()
        self._sheet = sheet
        self._font = FontProperties(fname=font, size=FONT_SIZE) if font else None

    def draw(self, renderer: RendererBase) -> None:
        scale = cast(float, renderer.points_to_pixels(1.0))
        place = Affine2D().scale(scale, -scale).translate(0, scale * self._sheet.height)
        context = renderer.new_gc()
        context.set_joinstyle("round")
        for shape in self._sheet.shapes:
            pen = shape.pen
            context.set_foreground(pen.ink)
            context.set_linewidth(pen.width)
            context.set_dashes(0, pen.dash or None)
            renderer.draw_path(
                context, _path(shape), place, to_rgba(pen.fill) if pen.fill else None
            )
        context.set_linewidth(0)
        context.set_snap(False)
        for text in self._sheet.texts:
            x, y = place.transform(_start(text))
            angle = 90 if text.upward else 0
            context.set_foreground(text.ink)
            # Other scripts go as outlines: few PDF readers take the fonts that matplotlib embeds.
            if self._font and all(map(is_usual, text.text)):
                y = renderer.get_canvas_width_height()[1] - y if renderer.flipy() else y
                renderer.draw_text(context, x, y, text.text, self._font, angle)
            elif text.text.strip():
                turn = Affine2D().rotate_deg(angle).scale(scale).translate(x, y)
                renderer.draw_path(context, outline(text.text, FONT_SIZE), turn, to_rgba(text.ink))
        context.restore()


def _path(shape: Lines | Markers) -> Path:
    if isinstance(shape, Lines):
        ends = [Path.CLOSEPOLY] if shape.pen.fill else []
        points = [point for line in shape.lines for point in (*line, *line[: len(ends)])]
        codes = ([Path.MOVETO, *[Path.LINETO] * (len(line) - 1), *ends] for line in shape.lines)
        return Path(points, [code for own in codes for code in own])
    corners = MARKERS[shape.marker]
    unit = Path([*corners, corners[0]], closed=True) if corners else Path.unit_circle()
    places = np.array(shape.places)[:, None]
    vertices = (places[..., :2] + places[..., 2:] * unit.vertices).reshape(-1, 2)
    return Path(vertices, np.tile(unit.codes, len(places)))  # type: ignore[arg-type]


def _start(text: Text) -> tuple[float, float]:
    """Where a text's baseline begins."""
    shift = _SHIFTS[text.anchor] * width_of(text.text)
    return (text.x, text.y + shift) if text.upward else (text.x - shift, text.y)


def render(sheet: Sheet, font: str) -> Image:
    """Make a sheet's files. Only the PDF needs real text; the PNG is quicker with outlines."""
    pdf, png = io.BytesIO(), io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        on_canvas(sheet, font).savefig(pdf, format="pdf", metadata={"CreationDate": None})
        on_canvas(sheet, None).savefig(
            png, format="png", dpi=_DPI, pil_kwargs={"compress_level": 3}
        )
    return Image(pdf.getvalue(), png.getvalue())


@step("drawing")
def render_all(
    sheets: Sequence[Sheet], meanwhile: Callable[[], object] = lambda: None
) -> list[Image]:
    """Make the sheets' files, and call `meanwhile` once any helpers are at work."""
    sheets = list(map(footed, sheets))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work = partial(render, font=_small_font(sheets, File(scratch, "font.ttf")))
        n_helpers = min(n_threads() - 1, len(sheets) // _SHEETS_FOR_A_HELPER)
        images = iter(tracked(with_helpers(work, sheets, n_helpers), len(sheets)))
        first = list(islice(images, 1))
        meanwhile()
        return [*first, *images]


def _small_font(sheets: Sequence[Sheet], file: File) -> str:
    """Write a copy of the font with only these sheets' letters, and return its path.

    matplotlib cuts the font down again for each PDF, which from the whole font takes longer than
    the drawing.
    """
    from fontTools import subset

    options = subset.Options(layout_features=[], hinting=False)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "FFTM", "MATH", "kern"]
    cutter = subset.Subsetter(options)
    # matplotlib measures the height of any line by the letters "lp".
    cutter.populate(text="lp" + "".join(text.text for sheet in sheets for text in sheet.texts))
    with subset.load_font(font_file(), options) as font:
        cutter.subset(font)
        font.save(file)
    return str(file)
