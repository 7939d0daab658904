"""The arguments and options that several commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from opgain.backends import BACKENDS
from opgain.base.errors import InputError
from opgain.base.textfile import read_bytes
from opgain.base.wording import shown
from opgain.cli import completion
from opgain.model.job import DEFAULT_INSTRUCTION_LIMIT

_STDIN_LIMIT = 1 << 28

StdinOption = Annotated[
    Path | None,
    typer.Option("--stdin", metavar="FILE", help="Your own program's input; - passes on opgain's."),
]
FileOption = Annotated[
    list[str] | None,
    typer.Option("--file", metavar="PATH", help="A file or folder that your own program may read."),
]
StackOption = Annotated[
    str | None, typer.Option("--stack", metavar="SIZE", help="Your program's stack; 8M if unset.")
]
HeapOption = Annotated[
    str | None, typer.Option("--heap", metavar="SIZE", help="Your program's heap; 256M if unset.")
]
MachineOption = Annotated[
    str | None,
    typer.Option(
        "--machine",
        "-m",
        metavar="MACHINE",
        help="A shipped machine or a machine file.",
        autocompletion=completion.machines,
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        "-s",
        metavar="KEY=VALUE",
        help="Set a machine key.",
        autocompletion=completion.settings,
    ),
]
ParamOption = Annotated[
    list[str] | None,
    typer.Option(
        "--param",
        "-p",
        metavar="NAME=VALUE",
        help="Set a workload parameter.",
        autocompletion=completion.params,
    ),
]
BackendOption = Annotated[
    str,
    typer.Option(
        "--backend",
        metavar="|".join(BACKENDS),
        help="The simulator.",
        autocompletion=completion.backends,
    ),
]
ExtensionOption = Annotated[
    list[str] | None,
    typer.Option(
        "--extension",
        metavar="DIR",
        help="Load an instruction or device from its folder, or a shipped one by name.",
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="JOBS", help="Worker processes; one a core if unset."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's cluster."),
]
InstructionLimitOption = Annotated[
    str | None,
    typer.Option(
        "--instruction-limit",
        metavar="N",
        help=f"Fail a run after N instructions; {DEFAULT_INSTRUCTION_LIMIT:,} if unset.",
    ),
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", help="Fail a run that takes longer."),
]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="The output folder.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace another experiment's results in that folder.")
]
BudgetOption = Annotated[
    str | None,
    typer.Option(
        "--budget",
        metavar="COST",
        help="Name the fastest design within this many NAND2 equivalents, or LUTs if the "
        "experiment sets synthesis.fpga.",
    ),
]
CostsOption = Annotated[
    Path | None,
    typer.Option("--costs", metavar="FILE", help="Your own cell costs or synthesis results."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def assignments(words: list[str] | None) -> dict[str, str]:
    """The `KEY=VALUE` words of a repeated option. The last value for a key holds."""
    values = {}
    for word in words or ():
        key, equals, value = word.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{shown(word)} is not of the form KEY=VALUE, as in core.width=2.")
        values[key.strip()] = value.strip().strip("\"'")
    return values


def standard_input(path: Path | None) -> bytes | None:
    """What `--stdin` names."""
    if path is None:
        return None
    return sys.stdin.buffer.read() if str(path) == "-" else read_bytes(path, _STDIN_LIMIT)
