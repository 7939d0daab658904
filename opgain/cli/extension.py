"""`opgain extension`: start, inspect and build against an instruction or device of one's own."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgain.cli.options import ExtensionOption

if TYPE_CHECKING:
    from opgain.plugins.model import Device, Extension

app = typer.Typer(help="Add an instruction or a device of your own.", no_args_is_help=True)


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    device: Annotated[
        bool, typer.Option("--device", help="Write a device instead of an instruction.")
    ] = False,
) -> None:
    """Write a working example to change, with a benchmark and an experiment."""
    from opgain.plugins.scaffold import new_plugin

    for file in new_plugin(name, device=device):
        typer.echo(f"Wrote {file}")
    typer.echo(f"Try it: opgain sweep {shlex.quote(str(name / 'experiment.toml'))}")


@app.command()
def show(
    folder: Annotated[
        str, typer.Argument(metavar="DIR", help="Its folder, or a shipped extension's name.")
    ],
) -> None:
    """Print its encodings, C functions and machine keys, and check that it builds."""
    from opgain.plugins import load_plugins

    plugins = load_plugins([folder])
    typer.echo("\n".join(_described(plugins.added[0])))
    plugins.for_job({})


@app.command()
def flags(extension: ExtensionOption = None) -> None:
    """Print the arguments with which arm-none-eabi-gcc builds an ELF file for opgain."""
    from opgain.plugins import load_plugins
    from opgain.toolchain.program import compiler_arguments

    typer.echo(shlex.join(compiler_arguments(load_plugins(extension or ()))))


def _described(plugin: "Extension | Device") -> Iterator[str]:
    from opgain.plugins.encoding import format_pattern
    from opgain.plugins.glue import meaning_prototype
    from opgain.plugins.intrinsics import intrinsic_prototype
    from opgain.plugins.model import Extension

    yield f"{plugin.name}: {plugin.summary}".removesuffix(": ")
    yield f"  folder     {plugin.file.parent}"
    keys = list(plugin.keys)
    if isinstance(plugin, Extension):
        keys += [key for unit in plugin.units for key in unit.keys]
        for item in plugin.instructions:
            operands = ("#" * (name in item.immediates) + name for name in item.operands)
            yield f"\n{item.mnemonic}{{cond}} {', '.join(operands)}"
            yield f"  pattern    {format_pattern(item)}"
            yield f"  unit       {item.unit}"
            yield f"  meaning    {meaning_prototype(plugin, item)}"
            yield f"  intrinsic  {intrinsic_prototype(item)}"
    else:
        yield f"  address    OPGAIN_{plugin.name.upper()}_BASE = {plugin.base:#x}"
    if keys:
        yield "\nMachine keys"
    for key in keys:
        yield f"  {key.name} = {'(unset)' if key.default is None else key.format(key.default)}"
