"""Fitting a table into a width without shrinking it: wrap its text, split it, or transpose it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from qarmine.stats.lettering import wrapped
from qarmine.stats.typeset import width_of

GAP = 6  # points between columns
_MOST_LINES = 24  # of a cell, beyond which its middle is cut
_COST_OF_A_BLOCK = 5  # lines: its rules, and the trouble of reading a table in parts
_KEYS_SHARE = 0.62  # of the width, the most that the key columns take
_MOST_TRANSPOSED = 200  # rows
_WIDEST_HEADING = 62  # points, beyond which even a word is broken


class CellText(NamedTuple):
    text: str
    bold: bool = False


@dataclass(frozen=True)
class TextGrid:
    """A table's texts. The first `n_keys` columns are repeated in each part of a split table.

    `groups` has a name for each row, which is printed above its group if `is_headed`.
    """

    headings: Sequence[str]
    numeric: Sequence[bool]
    rows: Sequence[Sequence[CellText]]
    n_keys: int
    groups: Sequence[str] = ()
    is_headed: bool = False

    @cached_property
    def natural(self) -> list[float]:
        """The width of each column's cells, with nothing wrapped."""
        columns = zip(*self.rows, strict=True)
        return [max(width_of(e.text, bold=e.bold) for e in set(column)) for column in columns]

    @cached_property
    def alternatives(self) -> list["TextGrid"]:
        """Other ways to set the same table: with its groups as subheadings, or transposed."""
        if self.groups:
            rows = [row[1:] for row in self.rows]
            grid = TextGrid(self.headings[1:], self.numeric[1:], rows, self.n_keys - 1, self.groups)
            return [replace(grid, is_headed=True)]
        if self.n_keys != 1 or not all(self.numeric[1:]) or len(self.rows) > _MOST_TRANSPOSED:
            return []
        names, *columns = zip(*self.rows, strict=True)
        rows = [
            [CellText(heading), *own]
            for heading, own in zip(self.headings[1:], columns, strict=True)
        ]
        return [
            TextGrid(["", *(name.text for name in names)], [False, *[True] * len(names)], rows, 1)
        ]


@dataclass(frozen=True)
class Block:
    """Some columns of a grid that are set together, with the width of each in points."""

    grid: TextGrid
    widths: dict[int, float]

    def lines(self, text: str, column: int) -> list[str]:
        """Wrap a cell's text to its column."""
        room = self.widths[column]
        lines = [text] if width_of(text) <= room else wrapped(text, room, width_of)
        if len(lines) > _MOST_LINES:
            return [*lines[: _MOST_LINES - 3], " … ", *lines[-2:]]
        return lines

    def gap(self, width: float) -> float:
        """The space between its columns: up to twice the least, where there is room."""
        return min(2 * GAP, (width - sum(self.widths.values())) / max(1, len(self.widths) - 1))

    @cached_property
    def heading_height(self) -> int:
        return max(len(self.lines(self.grid.headings[column], column)) for column in self.widths)

    @cached_property
    def heights(self) -> list[int]:
        """The lines that each row takes."""
        tight = [
            column for column, width in self.widths.items() if width < self.grid.natural[column]
        ]
        return [
            max((len(self.lines(row[c].text, c)) for c in tight), default=1)
            for row in self.grid.rows
        ]


def lay_out(grid: TextGrid, width: float) -> list[Block]:
    """Set a table as it is if it fits, and otherwise in whichever way takes the fewest lines."""

    def n_lines(blocks: list[Block]) -> int:
        n_groups = len(set(blocks[0].grid.groups)) * blocks[0].grid.is_headed
        return sum(
            block.heading_height + _COST_OF_A_BLOCK + n_groups + sum(block.heights)
            for block in blocks
        )

    blocks = _blocks(grid, width)
    if len(blocks) == 1 and max(blocks[0].heights) == 1:
        return blocks
    return min([blocks, *(_blocks(other, width) for other in grid.alternatives)], key=n_lines)


def _blocks(grid: TextGrid, width: float) -> list[Block]:
    """Split a grid's columns into the fewest blocks that fit, and repeat its keys in each."""
    wanted = list(map(_wanted, grid.natural, grid.headings))
    keys = _squeezed(dict(enumerate(wanted[: grid.n_keys])), _KEYS_SHARE * width)
    room = width + GAP - _taken(keys)
    least = {}
    for column in range(grid.n_keys, len(wanted)):
        narrowest = wanted[column] if grid.numeric[column] else width / 3  # text can wrap
        least[column] = min(wanted[column], narrowest, room - GAP)
    parts = list(_parts(least, room))
    for tighter in range(int(room), 0, -4):  # even them out, so that the last is not a stub
        if len(even := list(_parts(least, tighter))) > len(parts):
            break
        parts = even
    return [Block(grid, _relaxed(keys | part, wanted, grid, width)) for part in parts]


def _wanted(natural: float, heading: str) -> float:
    """The width that a column needs. Its heading wraps rather than widen it."""
    longest = max(map(width_of, heading.split()), default=0)
    return max(natural, min(longest, _WIDEST_HEADING)) + 0.1


def _taken(widths: dict[int, float]) -> float:
    """The width of some columns, with a gap after each."""
    return sum(widths.values()) + GAP * len(widths)


def _squeezed(widths: dict[int, float], room: float) -> dict[int, float]:
    """Narrow the widest columns alike, until all fit."""
    left, squeezed = room - GAP * len(widths), {}
    for number, column in enumerate(sorted(widths, key=widths.__getitem__)):
        squeezed[column] = min(widths[column], left / (len(widths) - number))
        left -= squeezed[column]
    return dict(sorted(squeezed.items()))


def _parts(widths: dict[int, float], room: float) -> Iterator[dict[int, float]]:
    """Deal the columns, in their order, into parts that each fit the room."""
    part: dict[int, float] = {}
    for column, width in widths.items():
        if part and _taken(part) + width + GAP > room:
            yield part
            part = {}
        part[column] = width
    yield part


def _relaxed(
    widths: dict[int, float], wanted: list[float], grid: TextGrid, width: float
) -> dict[int, float]:
    """Give the room that is left to the columns that wrap, and then to the headings that do."""
    for goals in (wanted, [width_of(heading) + 0.1 for heading in grid.headings]):
        lacking = {c: goals[c] - own for c, own in widths.items() if goals[c] > own}
        added = _squeezed(lacking, width + GAP - _taken(widths) + GAP * len(lacking))
        widths = {column: own + max(0, added.get(column, 0)) for column, own in widths.items()}
    return widths
