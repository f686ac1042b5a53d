"""Scored rules as Arrow tables, built without a Python object for each rule."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from qarmine.compiling.intrinsics import signed
from qarmine.core.compile import kernel
from qarmine.data.arrow import as_array, text_cells
from qarmine.measures import HELD_OUT_PREFIX
from qarmine.rules.answers.figures import NAMES, evidence_and_answers
from qarmine.rules.referee import ScoredRules
from qarmine.rules.rule import AND, ARROW, AnyOf, Condition, item_text
from qarmine.rules.ruleset import RuleSet, starts_of


def rule_table(scored: ScoredRules) -> pa.Table:
    """Give a row for each rule, with the columns of the CSV export."""
    return pa.Table.from_batches(list(evidence_batches(scored)))


def evidence_batches(scored: ScoredRules) -> Iterator[pa.RecordBatch]:
    """Yield the batches of `rule_batches`, followed by those of `evidence_and_answers`."""
    start = 0
    for batch in rule_batches(scored):
        part = slice(start, start + len(batch))
        for name, values in evidence_and_answers(scored, part).items():
            batch = batch.append_column(name, _with_blanks(name, values))
        start += len(batch)
        yield batch


def _with_blanks(name: str, values: np.ndarray) -> pa.Array:
    if name in NAMES:
        return text_cells([text or None for text in values.tolist()]).chunk(0)
    return as_array(values, nan_is_null=values.dtype == float)


def numbers_of(scored: ScoredRules, part: slice) -> dict[str, np.ndarray]:
    """Give the columns of `rule_batches` but the text."""
    columns = {"length": scored.rules.side_lengths[part].sum(axis=1)} | _numbers(scored, part)
    return columns | {"diversity": scored.diversities[part]}


def rule_batches(
    scored: ScoredRules, held_out: ScoredRules | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield at least one batch, with a row for each rule.

    The columns are text, length, n, x, y, xy, the measures and diversity. With `held_out`, the same
    rules on other rows, their counts and measures follow as test_n, test_x and so on.
    """
    texts = RuleTexts(scored.rules)
    for part in list(scored.parts()) or [slice(0, 0)]:
        arrays = {"text": texts.of(part)}
        for name, values in numbers_of(scored, part).items():
            arrays[name] = as_array(values, nan_is_null=name == "diversity")
        if held_out is not None:
            numbers = _numbers(held_out, part)
            arrays |= {HELD_OUT_PREFIX + name: as_array(v) for name, v in numbers.items()}
        yield pa.RecordBatch.from_arrays(list(arrays.values()), list(arrays))


def _numbers(scored: ScoredRules, part: slice) -> dict[str, np.ndarray]:
    return scored.count_columns(part) | scored.measures(part)


class RuleTexts:
    """Writes rules by joining the texts of their items."""

    def __init__(
        self,
        rules: RuleSet,
        write_item: Callable[[Condition | AnyOf], str] = item_text,
        within_side: str = AND,
        between_sides: str = ARROW,
    ) -> None:
        self._rules = rules
        texts = (*map(write_item, rules.item_objects), within_side, between_sides)
        pieces = [text.encode() for text in texts]
        self._letters = np.frombuffer(b"".join(pieces), np.uint8)
        self._piece_starts = starts_of([len(piece) for piece in pieces])

    def of(self, part: slice) -> pa.Array:
        """Give the text of each rule in a part of the set."""
        starts = self._rules.starts[2 * part.start : 2 * part.stop + 1]
        ends, letters = _join(self._rules.items, starts, self._letters, self._piece_starts)
        buffers = [None, pa.py_buffer(ends), pa.py_buffer(letters)]
        return pa.Array.from_buffers(pa.large_string(), len(ends) - 1, buffers)


@kernel
def _join(
    items: np.ndarray, starts: np.ndarray, letters: np.ndarray, piece_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Join the pieces of each rule, and give the offsets and bytes of an Arrow array of the texts.

    Piece i is item i's text. The last two pieces stand between items and between sides.
    """
    and_piece, arrow_piece = len(piece_starts) - 3, len(piece_starts) - 2
    n_rules = len(starts) // 2
    pieces = np.empty(2 * (starts[-1] - starts[0]) - n_rules, np.int64)
    ends, n_pieces, size = np.zeros(n_rules + 1, np.int64), 0, 0
    for rule in range(n_rules):
        for i in range(starts[2 * rule], starts[2 * rule + 2]):
            joint = arrow_piece if i == starts[2 * rule + 1] else and_piece
            for piece in (joint, signed(items[i])):
                if piece != joint or i > starts[2 * rule]:
                    pieces[n_pieces] = piece
                    n_pieces += 1
                    size += piece_starts[piece + 1] - piece_starts[piece]
        ends[rule + 1] = size

    text, at = np.empty(size, np.uint8), np.uint64(0)
    for piece in pieces:
        for i in range(np.uint64(piece_starts[piece]), np.uint64(piece_starts[piece + 1])):
            text[at] = letters[i]
            at += np.uint64(1)
    return ends, text
