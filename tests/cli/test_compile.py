import os
import subprocess
import sys

from click.testing import CliRunner

from qarmine.cli import main


def test_after_compile_a_miner_and_an_experiment_compile_nothing(tmp_path):
    def said(*arguments):
        settings = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "QARMINE_THREADS": "2"}
        settings["NUMBA_DEBUG_CACHE"] = "1"  # the command, but no helper, prints what it saves
        command = [sys.executable, "-m", "qarmine", *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    n_own_kernels = said("compile", "random", "gar-plus").stdout.count("data saved")
    assert 0 < n_own_kernels < len(list(tmp_path.rglob("*.nbc"))), "no helper compiled anything"
    (study := tmp_path / "s.yaml").write_text("datasets: [wine]\nalgorithms: [random]\nseeds: 2\n")
    assert "compiling" not in said("mine", "balance", "-a", "gar-plus").stderr.lower()
    assert "compiling" not in said("run", study, "-o", tmp_path / "results").stderr.lower()


def test_compile_refuses_an_unknown_name():
    result = CliRunner().invoke(main, ["compile", "mopnr"])
    assert (result.exit_code, "mopnar" in result.stderr) == (2, True)
