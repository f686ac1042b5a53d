"""Ways to run `qarmine stats` on made-up results."""

import csv
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from made_up_results import write_results

from qarmine.cli import main
from qarmine.stats.figures.canvas import Image
from qarmine.stats.render import output


@pytest.fixture
def results(tmp_path):
    def write(datasets, algorithms, *args, name="study", **options):
        if isinstance(datasets, int):
            datasets = [f"d{number}" for number in range(datasets)]
        return write_results(tmp_path / name, datasets, algorithms, *args, **options)

    return write


@pytest.fixture
def stats(monkeypatch):
    """Run the command. Its figure files are blank, as making them takes most of the time."""

    monkeypatch.setattr(
        output, "render_all", lambda sheets, _: [Image(b"pdf", b"png")] * len(sheets)
    )

    def run(*arguments, status=0, full=True, width=120):
        words = ["stats", *map(str, arguments), *["--full"] * full]
        result = CliRunner().invoke(
            main, words, env={"COLUMNS": str(width)}, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return SimpleNamespace(
            said=" ".join(result.stdout.split()),
            lines=result.output.splitlines(),
            error=result.stderr,
        )

    return run


@pytest.fixture
def rows():
    def read(file, **where):
        with file.open(encoding="utf-8", newline="") as stream:
            return [row for row in csv.DictReader(stream) if where.items() <= row.items()]

    return read
