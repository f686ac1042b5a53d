"""`qarmine init`."""

import json
from importlib.resources import files
from pathlib import Path

import click

from qarmine.cli import note
from qarmine.errors import InputError
from qarmine.shell import quoted
from qarmine.writing import new_folders, write_file


@click.command("init")
@click.argument("place", type=click.Path(path_type=Path), default=".")
def command(place: Path) -> None:
    """Write a starter experiment to edit. PLACE is a folder, or the name of a .yaml file."""
    is_file = place.suffix.lower() in (".yaml", ".yml")
    file = place if is_file else place / "experiment.yaml"
    title = place.stem if is_file else place.resolve().name
    starter = (
        files("qarmine.experiment.definition").joinpath("starter.yaml").read_text(encoding="utf-8")
    )
    name = json.dumps(title.lstrip(".=+-@") or "study", ensure_ascii=False)
    if file.exists():
        raise InputError("already exists", place=file, remedy="edit it, or choose another place")
    with new_folders(file.parent):
        write_file(file, [starter.replace("NAME", name, 1).encode()], inputs=())
    click.echo(file)
    note(f"Next: qarmine run {quoted(file)}")
