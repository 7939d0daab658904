"""`opgain extension`: start, inspect and build against an instruction or device of one's own."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgain.base.errors import InputError
from opgain.cli.options import ExtensionOption
from opgain.model.instruction_sets import DEFAULT_ISA

if TYPE_CHECKING:
    from opgain.plugins import PluginSet
    from opgain.plugins.model import Device, Extension
    from opgain.targets import Target

app = typer.Typer(help="Add an instruction or a device of your own.", no_args_is_help=True)


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
    device: Annotated[
        bool, typer.Option("--device", help="Write a device instead of an instruction.")
    ] = False,
    dma: Annotated[
        bool, typer.Option("--dma", help="Give the device DMA and an interrupt.")
    ] = False,
    verilog: Annotated[
        bool, typer.Option("--verilog", help="Write it in Verilog, instead of C or C++.")
    ] = False,
    clocked: Annotated[
        bool, typer.Option("--clocked", help="Write an instruction as clocked Verilog.")
    ] = False,
) -> None:
    """Write a working example to change, with a benchmark and an experiment."""
    from opgain.plugins.scaffold import new_plugin

    for file in new_plugin(name, device=device, dma=dma, verilog=verilog, clocked=clocked):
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
    from opgain.plugins.model import Extension
    from opgain.targets import FAMILIES

    plugins = load_plugins([folder])
    (plugin,) = plugins.added
    typer.echo("\n".join(_described(plugin, plugins)))
    only = plugin.only if isinstance(plugin, Extension) else None
    plugins.for_job({"core.isa": FAMILIES[only].name} if only else {})


@app.command()
def flags(
    extension: ExtensionOption = None,
    isa: Annotated[str, typer.Option(help="The value of core.isa to build for.")] = DEFAULT_ISA,
    bitmanip: Annotated[bool, typer.Option(help="The value of core.bitmanip to build for.")] = True,
) -> None:
    """Print the arguments with which the cross compiler builds an ELF file for opgain."""
    from opgain.model.machine import machine_keys
    from opgain.plugins import load_plugins
    from opgain.toolchain.program import compiler_arguments

    chosen = str(machine_keys()["core.isa"].parse(isa))
    plugins = load_plugins(extension or ())
    asked = [plugin.name for plugin in plugins.added]
    typer.echo(shlex.join(compiler_arguments(plugins, chosen, bitmanip, asked)))


def _patterns(extension: "Extension", plugins: "PluginSet", target: "Target") -> dict[str, str]:
    """By mnemonic. If one does not fit, each has the reason instead."""
    from opgain.plugins.encoding import format_pattern

    try:
        encoded = plugins.encoded(target.name)
    except InputError as error:
        reason = str(error).removeprefix(f"{extension.file}: ")
        return {item.mnemonic: f"none: {reason}" for item in extension.instructions}
    return {item.mnemonic: format_pattern(item) for one in encoded for item in one.instructions}


def _described(plugin: "Extension | Device", plugins: "PluginSet") -> Iterator[str]:
    from opgain.plugins.glue import meaning_prototype
    from opgain.plugins.intrinsics import intrinsic_prototype
    from opgain.plugins.model import Extension
    from opgain.plugins.verilog.clocked import clocked_heading, clocked_mnemonics
    from opgain.plugins.verilog.operands import module_heading
    from opgain.targets import DEFAULT_TARGET, FAMILIES

    yield f"{plugin.name}: {plugin.summary}".removesuffix(": ")
    yield f"  folder     {plugin.file.parent}"
    keys = list(plugin.keys)
    if isinstance(plugin, Extension):
        keys += [key for unit in plugin.units for key in unit.keys]
        served = [target for family, target in FAMILIES.items() if plugin.serves(family)]
        patterns = {
            "pattern" if one is DEFAULT_TARGET else f"on {one.title}": _patterns(
                plugin, plugins, one
            )
            for one in served
        }
        has_conditions = any(len(target.syntax.conditions) > 1 for target in served)
        clocked = clocked_mnemonics(plugin)
        for item in plugin.instructions:
            heading = clocked_heading if item.mnemonic in clocked else module_heading
            operands = {name: "#" * item.is_immediate(name) + name for name in item.operands}
            condition = "{cond}" if has_conditions and not item.writes_carry else ""
            yield f"\n{item.mnemonic}{condition} {item.operand_text(operands, '#')}"
            for label, of_each in patterns.items():
                yield f"  {label:10} {of_each[item.mnemonic]}"
            yield f"  unit       {item.unit}"
            yield f"  meaning    {meaning_prototype(plugin, item)}"
            yield f"  module     {heading(plugin, item)}"
            yield f"  intrinsic  {intrinsic_prototype(item)}"
    else:
        yield f"  address    OPGAIN_{plugin.name.upper()}_BASE = {plugin.base:#x}"
    if keys:
        yield "\nMachine keys"
    for key in keys:
        yield f"  {key.name} = {'(unset)' if key.default is None else key.format(key.default)}"
