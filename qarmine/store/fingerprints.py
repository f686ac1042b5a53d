"""A few numbers that say whether two tables share rows, whatever the order of rows and columns."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from qarmine.data.dataset import Attribute, Dataset
from qarmine.store.records import Fingerprint

_SAMPLE_SIZE = 128  # rows: those with the smallest hashes, so that shared rows are in both samples
_FEWEST_SHARED = 3
_LEAST_EXCESS = 0.25  # of shared rows over chance; even two training sets of three folds have 0.5
_MOST_CHANCE = 0.5  # where more rows than this repeat, shared ones prove nothing


def fingerprint(parts: Sequence[Dataset]) -> Fingerprint:
    """Describe the rows of some tables as one, such as a training file and its test file."""
    hashes = np.concatenate([_row_hashes(part) for part in parts])
    distinct, counts = np.unique(hashes, return_counts=True)
    names = sorted(parts[0].names) if parts[0].baskets is None else ["baskets"]
    return Fingerprint(
        columns=f"{_hash(repr(names)):016x}",
        rows=f"{hashes.sum():016x}",
        repeated_share=round(1 - np.count_nonzero(counts == 1) / max(len(hashes), 1), 4),
        sample=(distinct[:_SAMPLE_SIZE] >> np.uint64(32)).astype(">u4").tobytes().hex(),
    )


def share_rows(first: Fingerprint, second: Fingerprint) -> bool:
    """Say whether far more of one table's rows are in the other than chance would put there.

    The chance that a new row equals one in the table is about the share of the table's rows that
    repeat (Good and Turing). So tables of a few labels match only if they are equal.
    """
    if first.columns != second.columns or first.rows == second.rows:
        return first.columns == second.columns
    ours, theirs = (np.frombuffer(bytes.fromhex(f.sample), ">u4") for f in (first, second))
    reach = min((own[-1] for own in (ours, theirs) if len(own) == _SAMPLE_SIZE), default=np.inf)
    n_compared = min(np.count_nonzero(own <= reach) for own in (ours, theirs))
    n_shared = len(np.intersect1d(ours, theirs))
    chance = max(first.repeated_share, second.repeated_share)
    enough = max(_FEWEST_SHARED, n_compared * (chance + _LEAST_EXCESS * (1 - chance)))
    return chance <= _MOST_CHANCE and n_shared >= enough


def _row_hashes(dataset: Dataset) -> np.ndarray:
    totals = np.zeros(dataset.n_rows, np.uint64)
    if (baskets := dataset.baskets) is not None:
        items = np.array([_hash(name) for name in dataset.names], np.uint64)
        np.add.at(totals, baskets.rows, np.repeat(items, baskets.counts))
    else:
        for attribute, cells in zip(dataset.attributes, dataset.values, strict=True):
            totals += _mixed(_cell_bits(attribute, cells) ^ np.uint64(_hash(attribute.name)))
    return _mixed(totals)


def _cell_bits(attribute: Attribute, cells: np.ndarray) -> np.ndarray:
    numbers = cells.astype(float) + 0.0
    if attribute.kind == "nominal":
        by_code = np.array([*map(_as_number, attribute.labels), np.nan])
        numbers = by_code[np.nan_to_num(numbers, nan=-1).astype(np.intp)]
    numbers[np.isnan(numbers)] = np.inf
    return numbers.view(np.uint64)


def _as_number(label: str) -> float:
    """Parse a label as a number, or else hash it. Two files may type one column differently."""
    with suppress(ValueError):
        return float(label) + 0.0
    return float(_hash(label))


def _mixed(words: np.ndarray) -> np.ndarray:
    """Let every bit of each word affect all the others, in place."""
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        words ^= words >> np.uint64(32)
        words *= np.uint64(factor)
    return words


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])
