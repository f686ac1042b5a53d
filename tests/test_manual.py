"""The manual's examples run, and print what it shows.

A `console` block holds commands after `$`, each followed by its output, with `...` for any text.
A YAML block that begins with `# NAME.yaml` is saved under that name, and a `diff` block that begins
with `--- NAME` edits that file.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import qarmine

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS_A_CLUSTER = ROOT / "docs" / "clusters.md"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """What a reader has: a checkout's examples, the quickstart's results, and data of their own."""
    folder = tmp_path_factory.mktemp("reader")
    for part in ("examples", "configs"):
        shutil.copytree(ROOT / part, folder / part)
    for year in (2023, 2024):
        shutil.copy(ROOT / "examples" / "customers.csv", folder / f"{year}.csv")
    qarmine.run(folder / "configs" / "quickstart.yaml", output=folder / "results" / "quickstart")
    return folder


def run(command, folder):
    command = re.sub(r"^qarmine", f'"{sys.executable}" -m qarmine', command)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", "COLUMNS": "120"}
    done = subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def edit(folder, diff):
    path = folder / re.match(r"--- (.+)", diff)[1]
    for hunk in diff.partition("\n")[2].split("\n\n"):
        old, new = ("\n".join(re.findall(rf"(?m)^\{sign}(.*)", hunk)) for sign in "-+")
        source = path.read_text(encoding="utf-8")
        assert source.count(old) == 1
        path.write_text(source.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if page != NEEDS_A_CLUSTER and {"console", "python"} & dict(blocks(page)).keys()
    ],
    ids=lambda page: page.stem,
)
def test_examples(page, folder):
    script = ""
    for language, text in blocks(page):
        if language == "yaml" and (named := re.match(r"# (\S+\.yaml)\n", text)):
            (folder / named[1]).write_text(text)
        if language == "diff":
            edit(folder, text)
        script += text if language == "python" else ""
        for example in re.split(r"(?m)^\$ ", text)[1:] if language == "console" else ():
            command, _, shown = example.partition("\n")
            printed, flags = run(command, folder), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, printed, flags), printed
    if script:
        (folder / "example.py").write_text(script, encoding="utf-8")
        run(f'"{sys.executable}" example.py', folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_page_on_pythons_interface_is_as_the_docstrings_have_it():
    api = runpy.run_path(ROOT / "docs" / "api.py")
    assert api["PAGE"].read_text(encoding="utf-8") == api["page"](), "run python docs/generate.py"
