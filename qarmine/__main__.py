"""Lets `python -m qarmine` stand for the `qarmine` command."""

from qarmine.cli import main

if __name__ == "__main__":
    main(prog_name="qarmine")
