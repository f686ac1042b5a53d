"""Write docs/algorithms/ from the algorithms' code: `python docs/generate.py`."""

from pathlib import Path

from qarmine.algorithms.describe import describe
from qarmine.algorithms.registry import BUILT_IN, find_algorithm

FOLDER = Path(__file__).parent / "algorithms"

if __name__ == "__main__":
    for name in BUILT_IN:
        (FOLDER / f"{name}.md").write_text(describe(find_algorithm(name)), encoding="utf-8")
