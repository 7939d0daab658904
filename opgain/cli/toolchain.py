"""`opgain toolchain`: the patched assembler."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="The GNU assembler and disassembler that know MULGF.", no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Keeps `build` a named command while it is the only one."""


@app.command()
def build(
    source: Annotated[
        Path | None,
        typer.Option(metavar="ARCHIVE", help="binutils 2.40's source, if not Debian's package."),
    ] = None,
) -> None:
    """Build the patched `as` and `objdump` once, into your cache, and print their folder."""
    from opgain.toolchain import binutils

    if source is None and not binutils.source_available() and not binutils.built_assembler():
        typer.echo(
            f"{binutils.DEBIAN_SOURCE} (Debian 12's binutils-source) is absent, so nothing was "
            "built; assembler macros give the same programs with the stock assembler.",
            err=True,
        )
        return
    typer.echo(
        binutils.build(source or binutils.DEBIAN_SOURCE, lambda step: typer.echo(step, err=True))
    )
