"""Where a table's bytes come from: a file, a pipe or standard input, packed or not."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from qarmine.data.files.text import decode
from qarmine.data.limits import check_bytes, check_size
from qarmine.errors import InputError

STANDARD_INPUT = "-"

# By a pattern of the first bytes.
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY&SY": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"[(]\xb5/\xfd": lambda raw: pa.CompressedInputStream(raw, "zstd"),
}
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}  # of .xlsx and of .ods
_FOLDER_OR_HIDDEN = re.compile(r"/$|(^|/)(\.|__MACOSX)")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile, RuntimeError)
_HEAD_BYTES = 1 << 14
_CHUNK_BYTES = 1 << 22


def unpacked_name(path: PurePath) -> PurePath:
    """Give a file's name without the ending that says how it is packed.

    >>> unpacked_name(PurePath("data/sales.csv.gz")).name
    'sales.csv'
    """
    return PurePath(path.stem if path.suffix.lower() in _PACKED else path.name)


class Source:
    """Bytes that can be read more than once. A file is read anew each time, to spare memory.

    `place` names it in messages, `name` is its file name once unpacked, and `head` its first
    bytes. `notes` has what the user should know of its encoding, once `utf8` has been called.
    `encoding` is then the one taken.
    """

    def __init__(self, path: Path, encoding: str | None = None, likely: str | None = None) -> None:
        is_input = str(path) == STANDARD_INPUT
        self.place = "standard input" if is_input else str(path)
        self.name = PurePath("stdin") if is_input else unpacked_name(path)
        self.notes: list[str] = []
        self.encoding: str | None = None
        self._path, self._encoding, self._likely = path, encoding, likely
        self._piped: bytes | None = None
        with self._reporting():
            if is_input:
                if sys.stdin is None or sys.stdin.isatty():
                    raise InputError("nothing is piped in", place=self.place, remedy="name a file")
                self._piped = self._drain(sys.stdin.buffer)
            elif path.is_file():
                check_bytes(self.place, path.stat().st_size)
            else:
                with path.open("rb") as pipe:
                    self._piped = self._drain(pipe)
        with self._open() as raw:
            self.head: bytes = self._unpacked(raw).read(_HEAD_BYTES)
        if self.head[257:262] == b"ustar":
            raise InputError("a tar archive", place=self.place, remedy="unpack it, and name a file")

    def read(self) -> bytes:
        """Give all the bytes, unpacked."""
        with self._open() as raw:
            stream = self._unpacked(raw)
            return raw.read() if stream is raw else self._drain(stream)

    def text(self) -> str:
        text, self.encoding = decode(self.read(), self.place, self._encoding, self._likely)
        if not self._encoding and self.encoding != "utf-8":
            self.notes = [
                f"the file is not UTF-8, and is read as {self.encoding}; "
                "if its letters look wrong, give its --encoding"
            ]
        return text

    def utf8(self) -> bytes:
        return self.text().encode()

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        """Open the bytes as they are stored. A failure within the block becomes an InputError."""
        with (
            self._reporting(),
            self._path.open("rb") if self._piped is None else io.BytesIO(self._piped) as raw,
        ):
            yield raw

    def _unpacked(self, raw: IO[bytes]) -> IO[bytes]:
        """Unpack a stream if its first bytes say that it is packed, whatever the file's name."""
        magic = raw.read(10)
        raw.seek(0)
        if magic.startswith(b"PK\3\4"):
            return self._only_member(raw)
        unpack = next((f for mark, f in _UNPACKERS.items() if re.match(mark, magic)), None)
        return unpack(raw) if unpack else raw

    def _only_member(self, raw: IO[bytes]) -> IO[bytes]:
        """Open the one file in a zip archive. A workbook is such an archive, and is left whole."""
        archive = ZipFile(raw)
        check_bytes(self.place, sum(member.file_size for member in archive.infolist()))
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            raw.seek(0)
            return raw
        names = [name for name in archive.namelist() if not _FOLDER_OR_HIDDEN.search(name)]
        if len(names) != 1:
            problem = f"the archive holds {len(names)} files"
            raise InputError(problem, place=self.place, remedy="unpack it, and name one")
        self.name = PurePath(PurePath(names[0]).name)
        return archive.open(names[0])

    def _drain(self, stream: IO[bytes]) -> bytes:
        """Read a stream of unknown length, and stop as soon as it passes a limit."""
        whole, n_lines = io.BytesIO(), 0
        while chunk := stream.read(_CHUNK_BYTES):
            whole.write(chunk)
            n_lines += chunk.count(b"\n")
            check_bytes(self.place, whole.tell())
            check_size(self.place, n_lines - 1, 1)
        return whole.getvalue()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            if reason := getattr(error, "strerror", None):
                raise InputError(f"cannot be read: {reason}", place=self.place) from None
            problem = f"cannot be unpacked ({error})"
            raise InputError(problem, place=self.place, remedy="get or pack it again") from None
