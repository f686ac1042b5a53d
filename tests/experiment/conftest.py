import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from qarmine.cli import main

ROOT = Path(__file__).parents[2]


class Lab:
    """A working folder with an experiment in it, and the command line."""

    quick = "{name: random, max_evaluations: 500}"

    def __init__(self, folder):
        self.folder, self.results, self.started = folder, folder / "results" / "study", []

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text), encoding="utf-8")
        return file

    def study(self, datasets="wine", algorithms=quick, seeds=2, more=""):
        text = f"datasets: [{datasets}]\nalgorithms: [{algorithms}]\nseeds: {seeds}\n{more}\n"
        return self.write("study.yaml", text)

    def plugin(self, body, name="mine.py"):
        """Write a plug-in that runs one line, and then returns a rule about wine."""
        text = f"""\
            import os, pathlib, time
            from qarmine import Condition, Rule

            def search(problem, params):
                {body}
                strong = Condition("alcohol", [(13 + problem.seed / 10, None)])
                return [Rule([strong], [Condition("cultivar", values="1")])]
            """
        return self.write(name, text)

    def command(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def run(self, *options):
        return self.command("run", "study.yaml", "--jobs", 1, *options)

    def start(self, *arguments, module="qarmine", **environment):
        path = os.pathsep.join([str(ROOT), environment.pop("PYTHONPATH", "")])
        process = subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"PYTHONPATH": path} | environment,
            # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def rows(self, folder=None):
        with Path(folder or self.results, "runs.csv").open(encoding="utf-8", newline="") as table:
            return list(csv.DictReader(table))

    def digests(self, folder=None):
        return {(r["dataset"], r["algorithm"], r["seed"]): r["digest"] for r in self.rows(folder)}

    def run_files(self):
        return sorted(self.results.glob("runs/*.parquet"))

    def wait_until(self, condition):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = Lab(tmp_path)
    yield lab
    for process in lab.started:
        with process:
            process.kill()
