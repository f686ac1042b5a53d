"""Lets `python -m qarmine` stand for the `qarmine` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Python has put the current folder first, where a json.py would take the library's place.
    if sys.path[0] == str(Path.cwd()) != str(Path(__file__).parents[1]):
        del sys.path[0]
    from qarmine.cli import main

    main(prog_name="qarmine")
