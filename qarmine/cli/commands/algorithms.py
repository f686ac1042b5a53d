"""`qarmine algorithms`."""

import click


@click.command("algorithms")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the algorithms, or describe one with its parameters."""
    from rich.console import Console
    from rich.markdown import Markdown
    from rich.table import Column, Table
    from rich.text import Text

    from qarmine.algorithms.describe import describe
    from qarmine.algorithms.plugins import installed_plugins
    from qarmine.algorithms.registry import BUILT_IN, find_algorithm

    if name:
        Console().print(Markdown(describe(find_algorithm(name))))
        return
    table = Table(Column("name", no_wrap=True), "what it is", box=None, pad_edge=False)
    for algorithm in map(find_algorithm, BUILT_IN):
        label = " (a reconstruction)" if algorithm.reconstruction else ""
        table.add_row(Text(algorithm.name), Text(algorithm.summary + label))
    for plugin in installed_plugins():
        table.add_row(Text(plugin), "an installed plug-in")
    Console().print(table)
