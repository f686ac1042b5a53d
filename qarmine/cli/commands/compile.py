"""`qarmine compile`."""

import time

import click

from qarmine.cli.waiting import prompt_interrupts


@click.command("compile", short_help="Compile algorithms ahead of their first use.")
@click.argument("algorithms", nargs=-1, metavar="[ALGORITHM]...")
def command(algorithms: tuple[str, ...]) -> None:
    """Compile these algorithms, or all, so that their first use is as quick as any other.

    The code is kept in your cache folder, or in $NUMBA_CACHE_DIR.
    """
    from qarmine.api.compiling import compile_algorithms
    from qarmine.compiling.cache_folder import cache_folder

    start = time.monotonic()
    with prompt_interrupts():
        compile_algorithms(algorithms)
    click.echo(f"Compiled in {time.monotonic() - start:.0f} s, into {cache_folder()}")
