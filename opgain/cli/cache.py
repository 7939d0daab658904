"""opgain cache"""

from typing import Annotated

import typer

from opgain.cli.text import plural, say, say_table
from opgain.execution.pruning import cache_usage, prune_cache

app = typer.Typer(help="Show or prune the store of finished runs.")


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@app.command()
def show() -> None:
    """Show where the store is and what it holds."""
    say_table(
        ("", "files", "size", "folder"),
        (
            (name, usage.files, _megabytes(usage.bytes), usage.folder)
            for name, usage in cache_usage().items()
        ),
        "<>><",
    )


@app.command()
def prune(
    older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Results not used for this long.")
    ] = None,
    max_size: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="The least recently used, until SIZE (500M) is left."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="All results and compiled programs.")
    ] = False,
) -> None:
    """Remove damaged results, and those that the options name."""
    gone = prune_cache(older_than=older_than, max_size=max_size, everything=everything)
    say(f"Removed {plural(gone.files, 'file')}, {_megabytes(gone.bytes)}.")


def _megabytes(size: int) -> str:
    return f"{size / (1 << 20):,.2f} MiB"
