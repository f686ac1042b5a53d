"""Telling a file's format by its name and its first bytes."""

import re
from typing import Any

from qarmine.data.files.source import Source
from qarmine.errors import InputError

DATABASES = ("sqlite", "duckdb")
STATISTICAL = ("sav", "por", "dta", "sas7bdat", "xport")

_BY_ENDING = {
    **{".dat": "keel", ".arff": "arff", ".parquet": "parquet", ".pq": "parquet"},
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **{".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat"},
}
# These starts hold whatever the name.
_BY_SIGNATURE = {
    b"SQLite format 3\0": "sqlite",
    rb"(?s).{8}DUCK..\0": "duckdb",
    rb"\$FL[23]": "sav",
    b"<stata_dta>": "dta",
    b"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xport",
}
_BY_START = {
    b"PK\3\4|\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    rb'[\s\[]*\{\s*"[^\n]*?"\s*:': "json",
    rb"(?is)\s*@relation\b.*\n@(in|out)puts?\b": "keel",
    rb"(?i)(?:%[^\n]*+|\s)*+@relation\b": "arff",
}
_EXPORT, _UNPACK = "save the table as CSV or Parquet", "unpack it, and name a file"
# What is not read: its start, what it is, and what to do.
_OTHERS = {
    rb"(?s).{257}ustar": ("a tar archive", _UNPACK),
    b"7z\xbc\xaf|Rar!\x1a": ("an archive of 7-Zip or RAR", _UNPACK),
    b"%PDF-": ("a PDF document", _EXPORT),
    b"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", _EXPORT),
    b"RD[XA][23]\n|X\n\0\0\0": ("a file of R's own", _EXPORT),
    b"ARROW1\0|FEA1\0": ("a Feather file", _EXPORT),
    rb"(?s)ORC[\0-\x1f].*\0": ("an ORC file", _EXPORT),
    b"Obj\1": ("an Avro file", _EXPORT),
    b"\x89HDF|CDF[\1\2]": ("a file of HDF5 or NetCDF", _EXPORT),
    rb"MATLAB \d": ("a MATLAB file", _EXPORT),
    b"\x93NUMPY": ("a NumPy array", _EXPORT),
    b"\x80[\2-\5]": ("a Python pickle", _EXPORT),
    b"\0\1\0\0Standard (Jet|ACE)": ("an Access database", _EXPORT),
    b"PGDMP": ("a dump of PostgreSQL", _EXPORT),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html\b|table\b)": ("a web page", _EXPORT),
    rb"(\xef\xbb\xbf)?\s*<\?xml ": ("an XML document", _EXPORT),
    b"version https://git-lfs": ("a pointer of Git LFS", "get the file with `git lfs pull`"),
}


def format_of(source: Source) -> str:
    """Name the format, which is "text" if nothing shows another. Refuse one that is not read."""

    def by_start(kinds: dict) -> Any:
        return next((kind for start, kind in kinds.items() if re.match(start, source.head)), None)

    if other := by_start(_OTHERS):
        raise InputError(
            f"this is {other[0]}, which is not read", place=source.place, remedy=other[1]
        )
    by_name = _BY_ENDING.get(source.name.suffix.lower())
    return by_start(_BY_SIGNATURE) or by_name or by_start(_BY_START) or "text"
