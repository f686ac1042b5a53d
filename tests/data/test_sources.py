"""Encodings, compression, pipes, JSON and folders."""

import bz2
import gzip
import io
import lzma
import os
import tracemalloc
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

from qarmine import InputError, read_dataset
from qarmine.cli import main
from qarmine.data import limits
from qarmine.data.files import source
from qarmine.data.files.source import Source

TEXT = b"x,plan\n1.5,a\n2,b\n"
TABLE = {"x": "1.5 2", "plan": "a b"}


def zipped(data, *names):
    with zipfile.ZipFile(whole := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names or ("data/t.csv", "__MACOSX/._t.csv"):
            archive.writestr(name, data)
    return whole.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "artículo año leña 2º piña María"),
        ("cp1252", "température °C été 5€ forêt à"),
        ("utf-16", "товар año leña 白色 b c"),
    ],
)
def test_an_encoding_is_found_and_named(read, encoding, words):
    a, b, c, d, e, f = words.split()
    text = f"{a};{b};n / {c};x{d};1 / {e};x{f};2 / {c};x{f};3"
    dataset, plain = read(text, encoding=encoding), read(text)
    assert dataset.checksum == plain.checksum
    assert "not UTF-8, and is read as" in dataset.notes[0]
    assert not plain.notes


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "město věk Plzeň Třebíč"),
        ("cp1251", "город возраст Москва Казань"),
        ("koi8_r", "город возраст Москва Казань"),
        ("big5", "城市 年齡 台北 高雄"),
        ("gbk", "城市 年龄 北京 广州"),
    ],
)
def test_another_code_page_is_read_with_a_note(read, encoding, words):
    first, second, *towns = words.split()
    rows = "".join(f" / {towns[n % 2]},{n * 0.37:.2f}" for n in range(100))
    dataset = read(f"{first},{second}{rows}", encoding=encoding)
    assert (dataset.names, set(dataset.attributes[0].labels)) == ([first, second], set(towns))
    assert "--encoding" in dataset.notes[0]


def test_a_western_letter_far_down_or_over_numbers(read):
    assert (
        read("a,b" + " / 1,x" * 50_000 + " / 2,é", encoding="cp1252").attributes[1].labels[1] == "é"
    )
    numbers = "".join(f" / {n * 0.37:.2f},{n}" for n in range(300))
    assert read("t (°C),año" + numbers, encoding="cp1252").names == ["t (°C)", "año"]


def test_a_given_encoding_settles_it(tmp_path):
    path = tmp_path / "t.csv"
    path.write_bytes("město,n\nPlzeň,1\n".encode("cp1250"))
    dataset = read_dataset(path, encoding="cp1250")
    assert (dataset.names[0], dataset.notes) == ("město", ())
    path.write_bytes("\ufefftown,n\nKöln,1\n".encode() + b"K\xf6ln,2\n")
    for encoding in (None, "utf-8"):
        with pytest.raises(InputError, match=r"(?i)t\.csv: line 3: byte 0xF6 is not utf-8"):
            read_dataset(path, encoding=encoding)
    for wrong in ("klingon", "zlib"):
        with pytest.raises(InputError, match="unknown encoding"):
            read_dataset(path, encoding=wrong)


@pytest.mark.parametrize("ending", PACKERS)
def test_compressed_files(tmp_path, shown, monkeypatch, ending):
    (path := tmp_path / f"t.csv.{ending}").write_bytes(packed := PACKERS[ending](TEXT))
    dataset = read_dataset(path)
    assert (dataset.name, shown(dataset)) == ("t", TABLE)

    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_dataset(path)

    path.write_bytes(PACKERS[ending](TEXT + b"1,a\n" * 10_000))
    monkeypatch.setattr(limits, "MAX_ROWS", 9_000)
    with pytest.raises(InputError, match="limit of 9,000"):
        Source(path).read()
    monkeypatch.setattr(limits, "MAX_BYTES", 5_000)
    with pytest.raises(InputError, match="limit of 5,000 bytes"):
        read_dataset(path)


def test_an_oversized_packed_file_is_refused_once_it_passes_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_CHUNK_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"1,a\n" * 100_000, 1) * 400)
    tracemalloc.start()
    with pytest.raises(InputError, match="larger than the limit"):
        Source(path).read()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5_000_000


def test_an_archive_of_several_files(tmp_path):
    (path := tmp_path / "t.zip").write_bytes(zipped(TEXT, "a.csv", "b.csv"))
    with pytest.raises(InputError, match="holds 2 files; unpack it"):
        read_dataset(path)


def saved(write):
    write(pd.read_csv(io.BytesIO(TEXT)), whole := io.BytesIO())
    return whole.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        gzip.compress(TEXT),
        b'{"x": 1.5, "plan": "a"}\n{"plan": "b", "x": 2}\n',
        b'[\n {\n  "x": 1.5,\n  "plan": "a"\n },\n {"x": 2, "plan": "b"}\n]',
        b"% made up\n@relation r\n@attribute x real\n@attribute plan {a,b}\n@data\n1.5,a\n2,b\n",
        saved(pd.DataFrame.to_parquet),
        saved(lambda frame, file: frame.to_excel(file, index=False)),
    ],
    ids=["csv", "gzip", "lines", "list", "arff", "parquet", "xlsx"],
)
def test_standard_input_takes_every_format(data):
    result = CliRunner().invoke(main, ["inspect", "-"], input=data)
    assert "stdin: 2 rows × 2 columns" in result.output
    assert "1.5 to 2" in result.output


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/fd")
def test_a_wrong_cell_in_a_pipe_has_its_line():
    out, into = os.pipe()
    os.write(into, b"x,y\n1,a\n\n2,b\n3o,c\n")
    os.close(into)
    with pytest.raises(InputError, match="line 5, column 'x'"):
        read_dataset(f"/dev/fd/{out}")
    os.close(out)


def test_json_rows_may_be_uneven(read, shown):
    rows = [
        '{"n": 1, "at": {"town": "Ely"}, "tags": ["a", "b"]}',
        '{"n": "N/A", "ok": true}',
        '{"n": 2.5, "at": {"town": null}, "ok": false}',
    ]
    assert shown(read("\n".join(rows), "t.jsonl")) == {
        "n": "1 ? 2.5",
        "at.town": "Ely ? ?",
        "tags": "a, b ? ?",
        "ok": "? true false",
    }
    late = read('{"a": 1}\n' * 10_001 + '{"b": 2}', "t.jsonl")
    assert (late.n_rows, late.values[1, -1], late.attributes[1].low) == (10_002, 2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n\n{"a": 2,\n{"a": 3}', "line 3: not JSON"),
        ('{"a": 1}\n[1, 2]', "line 2: a row is not a JSON object"),
        ('{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}', "orient='records'"),
        ('{"a": [1, 2], "b": [3, 4]}', "not a list of rows"),
        ('{"count": 2, "data": [{"a": 1}, {"a": 2}]}', "not a list of rows"),
        ('{"a":' * 5000, "nested too deeply"),
    ],
    ids=["cut", "list", "columns", "lists", "wrapped", "deep"],
)
def test_wrong_json(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "t.json")


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_one_json_row_may_have_a_nested_key(read, shown, form):
    row = '{"n": 1, "at": {"town": "Ely"}}'
    assert shown(read(form.format(row), "t.json")) == {"n": "1", "at.town": "Ely"}


def test_a_folder_of_parquet_files(tmp_path, shown):
    for name, columns in {
        "year=2023/part.2.parquet": {"x": [1]},
        "year=2023/part.10.parquet": {"x": [2.5], "plan": ["a"]},
        "year=2024/part.0.parquet": {"plan": ["b"], "x": [3]},
        "_temporary/part.0.parquet": {"x": [9]},
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        pd.DataFrame(columns).to_parquet(tmp_path / name)
    (tmp_path / "README.md").write_text("Sales")
    assert shown(read_dataset(tmp_path)) == {
        "x": "1 2.5 3",
        "year": "2023 2023 2024",
        "plan": "? a b",
    }
    pd.DataFrame({"x": ["many"]}).to_parquet(tmp_path / "year=2024/part.1.parquet")
    with pytest.raises(InputError, match="not a readable Parquet table"):
        read_dataset(tmp_path)


def test_a_folder_does_not_hide_a_name_of_the_catalogue(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wine").mkdir()
    assert read_dataset("wine").n_rows == 178
    with pytest.raises(InputError, match="a folder without Parquet files"):
        read_dataset("./wine")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sales.cvs", "no such file; did you mean 'sales.csv'"),
        ("nowhere/sales.csv", "no such file$"),
        ("https://example.invalid/sales.csv", "download it"),
        ("x" * 5000, "cannot be read|no such file"),
    ],
    ids=["typo", "folder", "address", "long"],
)
def test_a_name_that_is_no_file(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_bytes(TEXT)
    with pytest.raises(InputError, match=message):
        read_dataset(name)


def test_a_path_may_start_at_home(tmp_path, monkeypatch, shown):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "t.csv").write_bytes(TEXT)
    assert shown(read_dataset("~/t.csv")) == TABLE


@pytest.mark.parametrize("option", [{"types": "x=real"}, {"order": ["a"]}, {"header_line": "1"}])
def test_an_option_of_the_wrong_form(read, option):
    with pytest.raises(InputError, match=f"{next(iter(option))} = .*: must be a"):
        read("x,y / 1,a", **option)


@pytest.mark.parametrize(
    ("text", "message"),
    [("x,y / 1,a\0", "line 2 has a zero byte"), ("x,y / 1," + "a" * 200_000, "line 2: a cell is")],
    ids=["zero", "long"],
)
def test_a_cell_that_cannot_be_read_has_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_half_a_character_in_a_dataframe():
    with pytest.raises(InputError, match="column 'a' holds half a character"):
        read_dataset(pd.DataFrame({"a": pd.Series(["\ud83d", "b"], dtype=object)}))


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/x"])
@pytest.mark.parametrize("named", ["", "lake", "lake/data"])
def test_a_table_that_keeps_deleted_rows_is_refused(tmp_path, log, named):
    for file in (log, "data/part-0.parquet"):
        (path := tmp_path / "lake" / file).parent.mkdir(parents=True)
        pd.DataFrame({"x": [1]}).to_parquet(path)
    with pytest.raises(InputError, match="deleted rows among them; read it with"):
        read_dataset(tmp_path / named)
