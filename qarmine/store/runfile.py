"""A run's Parquet file: its rules, with its row of runs.csv and its history as metadata.

The metadata ends in a seal, a CRC of the whole file, so damage anywhere in it is noticed.
"""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from qarmine.store.records import FORMAT_VERSION, History, Row

_SEAL = b"crc32="
_SEAL_DIGITS = 8
_FEW_RULES = 200  # up to here, snappy is twice as quick as zstd, and nearly as small


class DamagedRunError(Exception):
    """A run's file is not as it was written."""


def encode_run(rules: Iterator[pa.RecordBatch], row: Row, history: History) -> bytearray:
    """Build the file's contents from at least one batch of rules."""
    sink, first = pa.BufferOutputStream(), next(rules)
    with pq.ParquetWriter(
        sink,
        first.schema,
        compression="zstd" if len(first) > _FEW_RULES else "snappy",
        use_dictionary=False,
        write_statistics=False,
        store_schema=False,
    ) as writer:
        writer.write_batch(first)
        for batch in rules:
            writer.write_batch(batch)
        writer.add_key_value_metadata(
            {
                "qarmine.format": str(FORMAT_VERSION),
                "qarmine.run": json.dumps(row),
                "qarmine.history": history.model_dump_json(),
                "qarmine.seal": _SEAL + b"0" * _SEAL_DIGITS,
            }
        )
    contents = bytearray(sink.getvalue())
    place, digits = _seal_of(contents)
    contents[place] = digits
    return contents


def read_row(file: Path) -> Row:
    """Check a run's file and return its row."""
    contents = file.read_bytes()
    place, digits = _seal_of(contents)
    if contents[place] != digits:
        raise DamagedRunError
    return json.loads(pq.read_metadata(pa.BufferReader(contents)).metadata[b"qarmine.run"])


def is_sound(file: Path) -> bool:
    """Whether a run's file is there, and as it was written."""
    try:
        read_row(file)
    except (OSError, DamagedRunError):
        return False
    return True


def _seal_of(contents: bytes | bytearray) -> tuple[slice, bytes]:
    """Find where the seal's digits go, and compute them from all the other bytes."""
    start = contents.rfind(_SEAL) + len(_SEAL)
    stop, view = start + _SEAL_DIGITS, memoryview(contents)
    return slice(start, stop), b"%08x" % zlib.crc32(view[stop:], zlib.crc32(view[:start]))
