"""A figure, apart from its width and its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qarmine.stats.figures.sheet import Sheet
from qarmine.stats.lettering import Keys
from qarmine.wording import listed


@dataclass(frozen=True)
class Figure:
    """A figure that `draw` puts on a sheet of any width.

    `name` is the stem of its files, and `missing` are the algorithms that it has no values for.
    """

    name: str
    title: str
    note: str
    draw: Callable[[Sheet], None]
    missing: Sequence[str] = ()

    def drawn(self, width: float, keys: Keys) -> Sheet:
        sheet = Sheet(width, keys)
        self.draw(sheet)
        if self.missing:
            sheet.footnotes.append(f"Not shown, for want of values: {listed(self.missing)}.")
        return sheet
