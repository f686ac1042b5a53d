import gzip
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from qarmine import InputError, read_dataset
from qarmine.cli import main
from qarmine.data import catalogue
from qarmine.data.catalogue import Entry, values_checksum

TOY = "@relation toy\n@attribute x real [0, 9]\n@attribute c {2, 1}\n@data\n0.1, 1\n2, 2\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("QARMINE_DATA", raising=False)
    monkeypatch.setattr(catalogue, "user_cache_path", lambda _: tmp_path / "cache")
    return catalogue.cache_folder()


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Run `datasets fetch` on a catalogue of one dataset, served from loopback."""
    (site := tmp_path / "site").mkdir()
    (site / "toy.dat").write_text(TOY)
    (site / "wrong.dat").write_text(TOY.replace("0.1", "0.2"))
    (site / "broken.zip").write_text("<html>")
    (site / "bare.dat").write_text("0.1,1\n2,2\n")
    (site / "toy.tsv.gz").write_bytes(gzip.compress(b"a\tb\n0.10000000149\t1\n2\t2\n"))
    with ZipFile(site / "toy.zip", "w") as archive:
        archive.writestr("toy.dat", TOY)
    toy = Entry("toy", 2, 2, "", "", values_checksum(read_dataset(site / "toy.dat")))
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)
    )
    Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def fetch(*files, **fields):
        sources = [f"http://127.0.0.1:{server.server_port}/{file}" for file in files]
        entry = replace(toy, sources=sources, **fields)
        monkeypatch.setattr(catalogue, "entries", lambda: {"toy": entry})
        return CliRunner().invoke(main, ["datasets", "fetch"])

    yield fetch
    server.shutdown()
    server.server_close()


def test_bad_sources_are_passed_over(fetch, cache, tmp_path):
    result = fetch("absent.zip", "broken.zip", "wrong.dat", "toy.zip")
    assert (result.exit_code, result.stdout) == (0, f"{cache / 'toy.dat'}\n")
    assert read_dataset("toy").checksum == read_dataset(tmp_path / "site/toy.dat").checksum


def test_wrong_values_are_not_kept(fetch, cache):
    result = fetch("wrong.dat")
    assert result.exit_code == 1
    assert "values are not those" in result.stderr
    assert not list(cache.glob("*"))


def test_a_copy_gets_what_keel_declares(fetch, tmp_path):
    assert (
        fetch("bare.dat", names="x c", has_class=True, domain=(0, 9), labels="2 1").exit_code == 0
    )
    assert read_dataset("toy").checksum == read_dataset(tmp_path / "site/toy.dat").checksum


@pytest.mark.parametrize("file", ["bare.dat", "toy.tsv.gz"])
def test_a_copy_gets_the_header_that_it_lacks(fetch, shown, file):
    assert fetch(file, names="x c", has_class=True, decimals=7).exit_code == 0
    assert shown(read_dataset("toy")) == {"x": "0.1 2", "c": "1 2"}
    assert read_dataset("toy").attributes[1].kind == "nominal"


def test_only_a_damaged_cache_is_fetched_again(fetch, cache):
    fetch("toy.dat")
    assert fetch("absent.dat").exit_code == 0
    (cache / "toy.dat").write_text(TOY[:-5])
    assert fetch("toy.dat").exit_code == 0
    assert read_dataset("toy").n_rows == 2


def test_the_user_s_folder_comes_first(tmp_path, monkeypatch):
    (tmp_path / "wine.dat").write_text(TOY)
    assert read_dataset("wine", data_dir=tmp_path).n_rows == 2
    monkeypatch.setenv("QARMINE_DATA", str(tmp_path))
    assert read_dataset("wine").n_rows == 2
    assert "your folder" in CliRunner().invoke(main, ["datasets", "list"]).stdout


@pytest.mark.parametrize(
    ("name", "message"),
    [("stock", "datasets fetch stock"), ("wien", "did you mean 'wine'"), ("a.csv", "no such file")],
)
def test_names_that_are_not_here(name, message):
    with pytest.raises(InputError, match=message):
        read_dataset(name)


def test_shipped_datasets_match_the_catalogue():
    shipped = [entry for entry in catalogue.all_entries().values() if not entry.sources]
    assert len(shipped) == 9
    for entry in shipped:
        assert values_checksum(read_dataset(entry.name)) == entry.checksum


def test_the_study_s_files_match_the_catalogue(shared):
    assert len(catalogue.entries()) == 26
    for entry in catalogue.entries().values():
        dataset = read_dataset(entry.name, data_dir=shared / "datasets")
        assert dataset.values.shape == (entry.columns, entry.rows)
        assert values_checksum(dataset) == entry.checksum
