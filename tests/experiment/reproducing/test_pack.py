import hashlib
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

import qarmine


@pytest.fixture
def study(lab):
    """Results from two files of one name, a catalogue name, and a plug-in with a file beside it."""
    wine = qarmine.read_dataset("wine").to_pandas()
    for folder, rows in (("a", wine[::2]), ("b", wine[1::2])):
        Path("mine", folder).mkdir(parents=True)
        rows.to_csv(f"mine/{folder}/w.csv", index=False)
    lab.write("mine/helper.py", "import pytest")
    lab.plugin("import helper", "mine/miner.py")
    datasets = "wine, {path: mine/a/w.csv, test: mine/b/w.csv, types: {cultivar: nominal}}"
    lab.study(datasets, "mine/miner.py", 1, "budget: {evaluations: 99}\ntop: 3")
    assert lab.run().exit_code == 0


def unpacked(lab, *options):
    said = lab.command("pack", lab.results, *options)
    assert said.stdout == "study.zip\n", said.stderr
    shutil.unpack_archive("study.zip", "reviewer")
    return Path("reviewer", "study"), said.stderr


def test_a_reviewer_verifies_a_pack_with_nothing_else(lab, study):
    without, said = unpacked(lab)
    assert "only the checksums of w.csv and w.csv" in said
    assert not list(without.glob("data/**/*.csv"))
    digest = hashlib.sha256(Path("mine/b/w.csv").read_bytes()).hexdigest()
    assert f"{digest}  data/2/w.csv\n" in (without / "data" / "SHA256SUMS").read_text()
    assert "w.csv: no such file" in lab.command("verify", without).stderr

    folder, _ = unpacked(lab, "--with-data", "--with-rules")
    shutil.rmtree("mine")
    assert qarmine.verify(folder, jobs=1).same.tolist() == [True, True]
    assert qarmine.run(folder / "study.yaml", output=folder, dry_run=True).n_kept == 2
    pins = (folder / "requirements.txt").read_text().splitlines()
    assert {f"{name}=={version(name)}" for name in ("numba", "llvmlite", "pytest")} <= set(pins)
    assert not any(str(lab.folder) in file.read_text() for file in folder.glob("*.*"))

    lab.write(folder / "plugins" / "helper.py", "edited = True")
    refused = lab.command("pack", folder, "-o", "again.zip")
    assert (refused.exit_code, "the code of miner changed" in refused.stderr) == (2, True)
    assert not Path("again.zip").exists()
