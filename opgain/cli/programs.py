"""The options with which every command names a program and says how it is built."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from opgain.cli import completion
from opgain.cli.text import say

_ARGS = "opgain.args"

ProgramArgument = Annotated[
    list[str],
    typer.Argument(
        help="A benchmark of the suite; your own sources, folders, objects and archives; a "
        "compile_commands.json[:NAME]; an ELF file; or EXPERIMENT.toml[:NAME]. Your program's "
        "arguments follow --.",
        metavar="PROGRAM...",
        autocompletion=completion.workloads,
    ),
]
IncludeOption = Annotated[
    list[str] | None,
    typer.Option("--include", "-I", metavar="DIR", help="A folder of your own program's headers."),
]
DefineOption = Annotated[
    list[str] | None,
    typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="A macro for your own program."),
]
LibraryOption = Annotated[
    list[str] | None,
    typer.Option("--library", "-l", metavar="NAME", help="Link libNAME.a, built for the core."),
]
LibraryFolderOption = Annotated[
    list[str] | None,
    typer.Option("--library-folder", "-L", metavar="DIR", help="A folder of such libraries."),
]
FlagsOption = Annotated[
    list[str] | None,
    typer.Option("--cflags", metavar="FLAGS", help="Further flags for compiler and linker."),
]


class WithArguments(TyperCommand):
    """What follows `--` is for the program, and is not one more source."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            at = args.index("--")
            args, ctx.meta[_ARGS] = args[:at], args[at + 1 :]
        return super().parse_args(ctx, args)


def program_arguments(context: typer.Context) -> list[str]:
    return list(context.meta.get(_ARGS, ()))


class Notes:
    """Says each note once, however often a command reads its point."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, note: str, start: str = "") -> None:
        if note not in self._said:
            self._said.add(note)
            say(f"Note: {start}{note}", error=True)
