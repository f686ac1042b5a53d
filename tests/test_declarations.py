"""Reading options and measures are declared once, and everything that shows them agrees."""

import inspect
import runpy
import subprocess
import sys
from pathlib import Path

import naive
import pytest

import qarmine
from qarmine import measures
from qarmine.cli import COMMANDS
from qarmine.data.options import OPTIONS
from qarmine.measures.answers import ANSWERS

ROOT = Path(__file__).parents[1]
TABLES = runpy.run_path(str(ROOT / "docs" / "tables.py"))

# The program adds a field to the declaration before anything reads it, as a developer would.
WITH_A_NEW_OPTION = """
import importlib.util, inspect, sys
spec = importlib.util.find_spec("qarmine.data.options")
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
declaration = '    new_one: int | None = _option(Form.NUMBER, "N", "Is new.")\\n'
source = spec.loader.get_source(spec.name).replace("    sheet: ", declaration + "    sheet: ")
exec(source, vars(module))

import qarmine.data.read
from qarmine.cli import main
from qarmine.experiment.definition.sources import read_source
from qarmine.experiment.definition.spec import DatasetEntry
from pathlib import Path

read_file = qarmine.data.read._read_file
def reader(file):
    print("read with", repr(file.options.new_one))
    return read_file(file)
qarmine.data.read._read_file = reader

qarmine.read_dataset("wine", new_one=1)
main(["inspect", "wine", "--new-one", "2"], standalone_mode=False)
read_source(DatasetEntry(path="wine", new_one="3").model_dump(), Path())
"""


def python(program):
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace").splitlines()


@pytest.mark.parametrize("page", TABLES["PAGES"], ids=lambda page: page.stem)
def test_the_manuals_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert "<!-- generated: " in text
    assert TABLES["renewed"](text) == text, "run python docs/generate.py"


def test_one_declaration_reaches_python_the_command_line_and_experiments():
    lines = [line for line in python(WITH_A_NEW_OPTION) if line.startswith("read with")]
    assert lines == ["read with 1", "read with 2", "read with 3"]


def test_pythons_help_shows_every_option():
    assert OPTIONS.keys() <= inspect.signature(qarmine.read_dataset).parameters.keys()
    for option in OPTIONS.values():
        assert option.meaning in qarmine.read_dataset.__doc__


def test_a_mistyped_keyword_is_not_swallowed():
    with pytest.raises(TypeError, match="'seperator'; did you mean 'separator'"):
        qarmine.read_dataset("wine", seperator=";")


def test_no_commands_help_imports_a_numerical_library():
    program = f"""
import sys
from qarmine.cli import main
for command in {COMMANDS}:
    main([command, "--help"], standalone_mode=False)
print(sorted(sys.modules.keys() & {{"numpy", "numba", "pandas", "pyarrow", "pydantic", "scipy"}}))
"""
    assert python(program)[-1] == "[]"


def test_every_reported_number_is_in_the_catalogue():
    scored = qarmine.score(naive.table(a=[1, 2, 3, 4], b=[1, 1, 1, 0]), "a <= 2 -> b = 1")
    assert scored.summary.keys() == {*measures.SUMMARY, *measures.DETAILS}
    assert list(scored.with_rules(design_effects=scored.design_effects).to_pandas()) == [
        *("text", "length", "n", "x", "y", "xy"),
        *measures.MEASURES,
        "diversity",
        *(measure.key for measure in measures.EVIDENCE),
        "p_assumes",
        *(name for name in ANSWERS if "mean" in name or name == "excess"),
        *("reversed_by", "within", "other_within"),
    ]
    table = naive.table(a=[1, 2, 3, 4], b=[1, 1, 1, 0], c=[1, 2, 1, 2], w=[1, 2, 3, 4])
    asked = qarmine.score(table, "a <= 2 -> b = 1", weight="w", control="c").to_pandas()
    assert set(asked) - set(scored.to_pandas()) == set(ANSWERS) - set(scored.to_pandas())


def test_the_measures_with_a_direction_are_those_that_are_tested():
    directed = {key for key, measure in measures.CATALOGUE.items() if measure.better}
    assert directed == set(measures.TESTED)
