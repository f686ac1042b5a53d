"""`qarmine algorithms`."""

import click


@click.command("algorithms")
@click.argument("name", required=False)
@click.option("--source", is_flag=True, help="Print the algorithm's file, to start a plug-in from.")
def command(name: str | None, source: bool) -> None:
    """List the algorithms, or describe one with its parameters."""
    import inspect

    from rich.console import Console
    from rich.markdown import Markdown
    from rich.table import Column, Table
    from rich.text import Text

    from qarmine.algorithms.describe import describe
    from qarmine.algorithms.plugins import installed_plugins
    from qarmine.algorithms.registry import BUILT_IN, find_algorithm

    if source:
        if not name:
            raise click.UsageError("--source needs an algorithm's name")
        search = find_algorithm(name).search
        click.echo(inspect.getsource(inspect.getmodule(search) or search), nl=False)
        return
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
