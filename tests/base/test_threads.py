"""Threads change no result, and limits are met before the work that they would waste."""

import numpy as np
import pandas as pd
import pytest

import qarmine
from qarmine import threads
from qarmine.core import index
from qarmine.data.readers import build
from qarmine.errors import InputError, LimitError
from qarmine.miners import sieve
from qarmine.rules.referee import scan


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(1500, 3)).repeat(8, axis=1) + rng.normal(size=(1500, 24))
    frame = pd.DataFrame(numbers.round(2)).add_prefix("c").mask(rng.random((1500, 24)) < 0.01)
    frame["copy"], frame["label"] = 2 * frame.c0, np.where(frame.c0 + frame.c9 > 0, " yes", "no")
    frame.to_csv(file := tmp_path_factory.mktemp("threads") / "t.csv", index=False)
    return file


def use_threads(monkeypatch, count):
    monkeypatch.setattr(threads, "_WORTH_THREADS", 0)
    monkeypatch.setattr(scan, "_CACHED_ROWS", 128)
    monkeypatch.setenv(threads.THREADS, str(count))


@pytest.mark.parametrize(
    ("name", "target"), [("sieve", None), ("sieve", "label"), ("mopnar", None)]
)
def test_any_number_of_threads_gives_the_same_rules(file, monkeypatch, name, target):
    def outcome():
        found = qarmine.mine(file, name, target=target)
        assert len(found)
        return found.dataset.checksum, found.digest, found.notes, found.structure

    alone = outcome()
    for count in (2, 5):
        use_threads(monkeypatch, count)
        assert outcome() == alone


def test_the_first_wrong_column_is_named_whichever_thread_ends_first(tmp_path, monkeypatch):
    use_threads(monkeypatch, 4)
    rows = [f"{i}.5,{i}.5,{i}.5" for i in range(99)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c", *rows, "1,x,y"]))
    with pytest.raises(InputError, match="column 'b'"):
        qarmine.read_dataset(tmp_path / "t.csv")


def test_few_parts_are_begun_ahead(monkeypatch):
    use_threads(monkeypatch, 2)
    parts = iter(range(100))
    assert next(threads.in_threads(abs, parts, 1)) == 0
    assert next(parts) < 10


def test_too_many_columns_are_refused_at_the_header(file, monkeypatch):
    monkeypatch.setattr(sieve, "MAX_PAIRS", 100)
    assert len(qarmine.mine(file, target="label"))
    monkeypatch.setattr(
        "qarmine.data.readers.delimited.rows.split_rows",
        lambda *_, **__: pytest.fail("it was read"),
    )
    with pytest.raises(LimitError, match="26 columns make more than the 100 pairs"):
        qarmine.mine(file)


def test_too_many_cells_are_refused_before_any_is_converted(file, monkeypatch):
    monkeypatch.setattr(index, "MAX_CELLS", 1000)
    qarmine.mine(file, "eclat", max_length=2)
    monkeypatch.setattr(build, "read_column", lambda *_: pytest.fail("it was read"))
    with pytest.raises(LimitError, match="1,500 rows × 26 columns"):
        qarmine.mine(file, "mopnar")
