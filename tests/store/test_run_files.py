import pyarrow as pa
import pytest

from qarmine.store.folder import ResultsFolder
from qarmine.store.records import History
from qarmine.store.runfile import DamagedRunError, encode_run, read_row
from qarmine.store.table import as_message

ROW = {"conviction": float("inf"), "diversity": None, "message": "crc32=00000000 año"}
HISTORY = History(curves={"best": [0.5, 1]})


@pytest.fixture
def folder(tmp_path):
    folder = ResultsFolder(tmp_path)
    folder.runs_folder.mkdir()
    batches = (pa.record_batch({"xy": counts}) for counts in ([1, 2], [3]))
    folder.run_file("a").write_bytes(encode_run(batches, ROW, HISTORY))
    return folder


def test_a_run_reads_back(folder):
    assert read_row(folder.run_file("a")) == ROW
    assert folder.read_rules("a").to_pydict() == {"xy": [1, 2, 3]}
    assert folder.read_history("a") == HISTORY


def test_every_cut_and_every_changed_byte_is_noticed(folder):
    file = folder.run_file("a")
    whole = file.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            with pytest.raises(DamagedRunError):
                read_row(file)


def test_a_message_is_one_line_and_no_formula():
    assert as_message(" =1+\n1") == "'=1+ 1"
