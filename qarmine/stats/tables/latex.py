"""Tables for pdflatex, at 8 pt. They need only the booktabs and graphicx packages."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from qarmine.stats.lettering import Keys, wrapped
from qarmine.stats.tables.layout import Block, CellText, TextGrid, lay_out
from qarmine.stats.tables.table import Table, is_bold
from qarmine.stats.typeset import FONT_SIZE, LINE, can_spell, escape, width_of
from qarmine.stats.widths import Widths

# Heights, in lines. A float leaves room for its caption.
_FLOAT = 50  # fits the shortest usual pages: LaTeX's article, in one column or two, and LNCS
_SHORTEST_FLOAT = 12  # however long its note is
_RULES = 2.0  # the three horizontal rules of a tabular
_GROUP_SPACE = 0.55
_FEWEST_ROWS = 4  # of a tabular that begins below another and goes on in the next float
_MOST_SPARE = 8  # that are left empty to keep a group's rows together

_LONGEST_WORD = 80  # points, beyond which a word in a caption or note may be broken
_FLOATS_IN_WAITING = 12  # LaTeX holds only so many, unless a page is cleared
_NEEDS = "% Needs \\usepackage{booktabs,graphicx}\n"
# Shrinks a table that overflows, which happens only in a font much wider than Computer Modern.
_KEEP_WITHIN = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"

Piece = tuple[Block, range]  # some rows of a block, which make one tabular


def to_latex(table: Table, widths: Widths, keys: Keys) -> tuple[str, str]:
    """Write a table as floats to `\\input`: for the width of a page, and for that of a column."""
    table = table.printed
    grid = _grid(table, keys)
    title, note = keys.printable(table.title, can_spell), keys.printable(table.note, can_spell)
    if keys.by_text:
        texts = [title, note, *grid.headings, *(entry.text for row in grid.rows for entry in row)]
        note = f"{note} {keys.legend(' '.join(texts))}".strip()
    label = table.name.replace("/", "-").replace("_", "-")

    def floats(environment: str, width: float) -> str:
        return _floats(environment, lay_out(grid, width), width, title, note, label)

    wide, narrow = (floats("table*", width) for width in (widths.pages[0], widths.pages[-1]))
    page = wide
    if wide != narrow:
        page = (
            f"% The first layout is for a wide page, and the second for a narrow one.\n"
            f"\\ifdim\\textwidth>{widths.page - 0.1:g}pt\n{wide}\\else\n{narrow}\\fi\n"
        )
    return _NEEDS + page, _NEEDS + floats("table", widths.column)


def _grid(table: Table, keys: Keys) -> TextGrid:
    """Turn a table's values into printable texts, with true minus signs and arrows."""

    @cache
    def entry(text: str, is_numeric: bool, bold: bool) -> CellText:
        text = re.sub(r"(?<!e)-", "−", text) if is_numeric else text.replace(" -> ", " → ")
        return CellText(keys.printable(text, can_spell), bold)

    numeric = [column.numeric for column in table.columns]
    rows = [
        list(map(entry, texts, numeric, map(is_bold, row)))
        for texts, row in zip(table.texts, table.rows, strict=True)
    ]
    groups = [row[0].text for row in rows] if table.n_keys > 1 else []
    headings = [keys.printable(column.heading, can_spell) for column in table.columns]
    return TextGrid(headings, numeric, rows, table.n_keys, groups)


def _floats(
    environment: str, blocks: list[Block], width: float, title: str, note: str, label: str
) -> str:
    """Write blocks as one float, or as several that continue the first and keep its number."""
    n_note_lines = len(wrapped(note, width, width_of))
    first_height = max(_SHORTEST_FLOAT, _FLOAT - n_note_lines)
    caption = _breakable(title)
    lines = []
    for number, pieces in enumerate(_paginated(blocks, first_height)):
        if number > 0 and number % _FLOATS_IN_WAITING == 0:
            lines.append(r"\clearpage")
        lines.append(rf"\begin{{{environment}}}[tbp]\sloppy")
        if number == 0:
            lines.append(rf"\caption{{\textup{{{caption}}}}}\label{{tab:{label}}}")
        else:
            lines.append(
                rf"\addtocounter{{table}}{{-1}}\caption[]{{\textup{{{caption} (continued)}}}}"
            )
        lines.append(rf"\centering\fontsize{{{FONT_SIZE}}}{{{LINE}}}\selectfont")
        for piece in pieces:
            lines += _tabular(*piece, width)
        if note and number == 0:
            lines.append(rf"\smallskip\raggedright {_breakable(note)}\par")
        lines.append(rf"\end{{{environment}}}")
    return "\n".join(lines) + "\n"


def _breakable(text: str) -> str:
    """Escape a text, and let a line break within a long name too."""
    return " ".join(_joined(wrapped(word, _LONGEST_WORD, width_of)) for word in text.split(" "))


def _joined(lines: list[str]) -> str:
    """Join wrapped lines again, so that LaTeX may break where they were broken."""
    breakable = (
        escape(line) + ("" if line.endswith(" ") else r"\allowbreak{}") for line in lines[:-1]
    )
    return "".join(breakable) + escape(lines[-1])


def _paginated(blocks: list[Block], first_height: float) -> Iterator[list[Piece]]:
    """Yield the pieces of each float. A block begins in the room that the last one leaves."""
    pieces: list[Piece] = []
    room = first_height
    for block in blocks:
        start, n_rows = 0, len(block.heights)
        while start < n_rows:
            stop, taken = _rows_that_fit(block, start, room)
            is_stub = stop < n_rows and stop - start < _FEWEST_ROWS
            is_postponed = bool(pieces) and (is_stub or taken > room)
            if not is_postponed:
                pieces.append((block, range(start, stop)))
                start, room = stop, room - taken
            if start < n_rows:
                yield pieces
                pieces, room = [], _FLOAT
    yield pieces


def _rows_that_fit(block: Block, start: int, room: float) -> tuple[int, float]:
    """Find where a tabular from row `start` must stop, and its height. It has at least one row.

    It stops between two groups if that leaves little room empty.
    """
    grid = block.grid
    subheading = 1 if grid.is_headed else 0
    taken = block.heading_height + _RULES + subheading + block.heights[start]
    between_groups = None
    for row in range(start + 1, len(block.heights)):
        needed: float = block.heights[row]
        if _opens_group(grid, row):
            needed += _GROUP_SPACE + subheading
            if room - taken <= _MOST_SPARE:
                between_groups = row, taken
        if taken + needed > room:
            return between_groups or (row, taken)
        taken += needed
    return len(block.heights), taken


def _opens_group(grid: TextGrid, row: int) -> bool:
    return bool(grid.groups) and row > 0 and grid.groups[row] != grid.groups[row - 1]


def _tabular(block: Block, rows: range, width: float) -> Iterator[str]:
    """Yield the lines of LaTeX for some rows of a block."""
    grid, columns = block.grid, list(block.widths)

    @cache
    def cell(entry: CellText, column: int, edge: str = "t") -> str:
        if len(lines := block.lines(entry.text, column)) == 1 or entry.bold:
            return rf"\textbf{{{escape(entry.text)}}}" if entry.bold else escape(entry.text)
        ragged = r"\raggedleft" if grid.numeric[column] else r"\raggedright"
        box = rf"\parbox[{edge}]{{{block.widths[column]:.1f}pt}}"
        return rf"{box}{{{ragged}\strut {_joined(lines)}\strut}}"

    alignments = "".join("r" if grid.numeric[column] else "l" for column in columns)
    yield rf"\smallskip\tabcolsep={int(block.gap(width)) / 2:g}pt"
    yield rf"{_KEEP_WITHIN}{{\begin{{tabular}}{{@{{}}{alignments}@{{}}}}"
    yield r"\toprule"
    headings = (cell(CellText(grid.headings[column]), column, "b") for column in columns)
    yield " & ".join(headings) + r" \\"
    yield r"\midrule"
    for row in rows:
        if row > rows.start and _opens_group(grid, row):
            yield r"\addlinespace"
        if grid.is_headed and (row == rows.start or _opens_group(grid, row)):
            for line in wrapped(grid.groups[row], max(100, sum(block.widths.values())), width_of):
                heading = rf"\textit{{{escape(line)}}}"
                yield rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}{{{heading}}} \\"
        yield " & ".join(cell(grid.rows[row][column], column) for column in columns) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}}\par"


def paragraph(text: str, keys: Keys) -> str:
    """Write prose in which each [@key] is a citation."""
    text = keys.printable(text, can_spell)
    parts = enumerate(re.split(r" \[@([\w,-]+)\]", text))
    spelled = (rf"~\cite{{{part}}}" if place % 2 else _breakable(part) for place, part in parts)
    latex = f"{''.join(spelled)} {escape(keys.legend(text))}".rstrip()
    return f"{{\\emergencystretch=6em\n{latex}\\par}}\n"


def document(tables: Sequence[Table]) -> str:
    """A document that inputs every table, to see them all at once."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,graphicx}",
        r"\usepackage[margin=2cm]{geometry}",
        "% Here the tables do not float, but follow each other.",
        r"\makeatletter",
        r"\renewenvironment{table*}[1][]",
        r"  {\noindent\minipage{\textwidth}\def\@captype{table}}{\endminipage\par\bigskip}",
        r"\makeatother",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
