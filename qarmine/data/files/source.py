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

from qarmine.data.files.text import count_of, decode, marked_encoding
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
    bytes. `notes` has what the user should know of its encoding, once `text` has been called.
    `encoding` is then the one taken. `file` is its path, unless it is piped or packed.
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
            elif not path.is_file():
                with path.open("rb") as pipe:
                    self._piped = self._drain(pipe)
        with self._open() as raw:
            stream = self._unpacked(raw)
            self.head: bytes = stream.read(_HEAD_BYTES)
        self.file = path if self._piped is None and stream is raw else None

    def read(self) -> bytes:
        """Give all the bytes, unpacked."""
        with self._open() as raw:
            check_bytes(self.place, self.file.stat().st_size if self.file else 0)
            stream = self._unpacked(raw)
            return raw.read() if stream is raw else self._drain(stream)

    def has_more(self, n_lines: int, n_bytes: int) -> bool:
        """Say whether there are more lines or more bytes than this."""
        with self._open() as raw:
            stream = self._unpacked(raw)
            while min(n_lines, n_bytes) >= 0 and (chunk := stream.read(_CHUNK_BYTES)):
                n_lines, n_bytes = n_lines - count_of(chunk), n_bytes - len(chunk)
        return min(n_lines, n_bytes) < 0

    def pieces(self, n_bytes: int) -> Iterator[bytes]:
        """Yield the text as UTF-8, in whole lines of about so many bytes in all."""
        with self._open() as raw:
            stream: Any = self._unpacked(raw)
            given, n_lines, rest = self._encoding, 0, b""
            if re.match("(?i)utf.?(16|32)", wide := given or marked_encoding(self.head) or ""):
                stream = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), wide, "utf-8")
                given = "utf-8"
            while (chunk := stream.read(n_bytes)) or rest:
                check_bytes(self.place, len(rest))
                end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
                if chunk and not end:
                    rest += chunk
                    continue
                piece, rest = rest + memoryview(chunk)[:end], chunk[end:]
                if not piece.isascii() or b"\r" in piece or b"\0" in piece:
                    piece = self._decoded(piece, given, n_lines).encode()
                n_lines += count_of(piece)
                yield piece

    def text(self) -> str:
        return self._decoded(self.read(), self._encoding)

    def _decoded(self, data: bytes, given: str | None, n_above: int = 0) -> str:
        likely = self.encoding if self.notes else self._likely
        text, found = decode(data, self.place, given, likely, n_above)
        if not self.notes:
            self.encoding = found
        if not given and found != "utf-8":
            self.encoding = found
            self.notes = [
                f"the file is not UTF-8, and is read as {self.encoding}; "
                "if its letters look wrong, give its --encoding"
            ]
        return text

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
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            check_bytes(self.place, sum(member.file_size for member in archive.infolist()))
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
