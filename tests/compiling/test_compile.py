"""The kernel decorator and its cache, tried on a package of the test's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import qarmine
from qarmine.compiling.references import by_reference
from qarmine.core.compile import kernel, routine
from qarmine.core.gene import GENE

HEADER = "from qarmine.core.compile import inline, kernel, shared\n"
MODULES = {
    "far/__init__.py": "",
    "far/constant.py": "STEP = 1\n",
    "middle.py": HEADER + "from qarmine.far import (\n    constant,\n)\n"
    "@inline\ndef step(x):\n    return x + constant.STEP\n",
    "frame.py": HEADER + "def twice(operator):\n    @kernel\n    def run(x):\n"
    "        return operator(operator(x))\n    return run\n",
    "top.py": HEADER + "from qarmine.middle import step\nfrom qarmine.frame import twice\n"
    "@kernel\ndef once(x):\n    return step(x)\n"
    "@inline\ndef double(x):\n    return 2 * x\n"
    "KERNELS = once, twice(step), twice(double)\n",
    "unrelated.py": "",
    "nested.py": HEADER + "@shared\ndef halve(x):\n    return x / 2\n"
    "@kernel\ndef inner(x):\n    return halve(x)\n"
    "@kernel\ndef outer(x):\n    return inner(x) + halve(x + 2)\n",
}
PROGRAM = """
from qarmine.top import KERNELS
print([k(10) for k in KERNELS], sum(len(k.stats.cache_misses) for k in KERNELS), "compiled")
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "qarmine"
    for part in ("core", "compiling"):
        shutil.copytree(Path(qarmine.__file__).parent / part, folder / part)
    for name, source in (MODULES | {"__init__.py": ""}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source)
    return folder


def run(package, program=PROGRAM):
    settings = {"NUMBA_CACHE_DIR": str(package.parent / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(
        command, cwd=package.parent, env=os.environ | settings, text=True
    ).strip()


def test_kernels_are_cached_until_something_that_they_import_changes(package):
    assert run(package) == "[11, 12, 40] 3 compiled"

    (package / "unrelated.py").write_text("x = 1\n")
    (package / "middle/__pycache__").mkdir(parents=True)  # what is left of a former package
    assert run(package) == "[11, 12, 40] 0 compiled", "see compiling/cache.py: has numba changed?"

    (package / "far/constant.py").write_text("STEP = 5\n")
    assert run(package) == "[15, 20, 40] 3 compiled"


def test_a_damaged_cache_costs_only_time(package):
    run(package)
    files = sorted((package.parent / "cache").rglob("*.nbc"))
    for file, share in zip(files, (0.1, 0.3, 0.5), strict=True):
        data, start = bytearray(file.read_bytes()), int(share * file.stat().st_size)
        data[start : start + 2000] = bytes(2000)
        file.write_bytes(data)
    assert run(package) == "[11, 12, 40] 3 compiled"

    first, second = (file for file in files if ".run." in file.name)
    first.write_bytes(second.read_bytes())
    assert run(package) == "[11, 12, 40] 1 compiled"
    assert run(package) == "[11, 12, 40] 0 compiled"


def test_a_kernel_works_whichever_of_its_callees_are_cached(package):
    def call(expression):
        return run(package, f"from qarmine.nested import *; print({expression})")

    assert call("inner(8)") == "4.0"
    assert call("outer(8), inner(8)") == "9.0 4.0"  # one that is loaded while compiling
    for file in (package.parent / "cache").rglob("*"):
        if ".inner" in file.name or ".halve" in file.name:
            file.unlink()
    assert call("outer(8), len(outer.stats.cache_misses), inner(8), outer(8)") == "9.0 0 4.0 9.0"


@by_reference
class Inner(NamedTuple):
    cells: np.ndarray


@by_reference
class Outer(NamedTuple):
    inner: Inner
    step: float


@routine
def add_step(outer):
    for i in range(len(outer.inner.cells)):
        outer.inner.cells[i] += outer.step


@kernel
def add_twice(outer):
    for _ in range(2):
        add_step(outer)
    return outer.inner.cells


def test_a_tuple_passed_by_reference_is_read_anew_and_let_go():
    cells = np.zeros(3)
    add_twice(Outer(Inner(cells), 1.0))
    n_references = sys.getrefcount(cells)
    assert add_twice(Outer(Inner(cells), 10.0)).tolist() == [22] * 3
    assert sys.getrefcount(cells) == n_references


class Pair(NamedTuple):
    first: int
    second: int


@pytest.mark.parametrize("function", [lambda x: Pair(x, x), lambda x: (x, Pair(x, x))])
def test_a_kernel_may_not_return_a_named_tuple(function):
    for _ in range(2):  # nor may the cache let it through
        with pytest.raises(TypeError, match="returns a named tuple"):
            kernel(function)(1)


def test_a_kernel_allocates_as_numpy_does():
    def allocate(n):
        return (
            np.zeros(n),
            np.zeros((2, n), dtype=np.bool_),
            np.zeros(n, GENE),
            np.zeros(n, "int32"),
            np.full(n, 7, dtype="float32"),
            np.empty((n, 0), "uint8"),
            np.full(n, -1),
            np.full((n, 2), 0.5),
            np.full(n, 7, np.uint8),
            np.empty((n, 0, 2), np.int32),
        )

    compiled = kernel(allocate)
    for n in (0, 3):
        for ours, expected in zip(compiled(n), allocate(n), strict=True):
            np.testing.assert_array_equal(ours, expected, strict=True)
    with pytest.raises(ValueError, match="negative"):
        compiled(-1)
