"""The command line. A command's module is imported only when it is used."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from opgain.base.errors import InputError, OpgainError
from opgain.base.paths import shelter_matplotlib
from opgain.base.version import VERSION
from opgain.base.wording import shown, suggest
from opgain.cli.text import say

# The module of each command, and in it a function or a Typer app.
_COMMANDS = {
    "run": "run:run",
    "sweep": "sweep:sweep",
    "reproduce": "reproduce:reproduce",
    "report": "report:report",
    "propose": "propose:propose",
    "compare": "compare:compare",
    "annotate": "insight:annotate",
    "trace": "insight:trace",
    "leaks": "leaks:leaks",
    "schedule": "schedule:schedule",
    "synth": "synth:synth",
    "list": "listing:list_",
    "doctor": "doctor:doctor",
    "cache": "cache:app",
    "extension": "extension:app",
    "toolchain": "toolchain:app",
    "gem5": "gem5:app",
    "rtl": "rtl:app",
}
_INTERRUPTED = 128 + signal.SIGINT


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing or cmd_name.startswith("-"):
                return None
            advice = suggest(cmd_name, _COMMANDS) or " `opgain --help` lists them."
            raise InputError(f"There is no command {shown(cmd_name)}.{advice}")
        module, _, name = _COMMANDS[cmd_name].partition(":")
        target = getattr(import_module(f"opgain.cli.{module}"), name)
        holder = typer.Typer(rich_markup_mode=None)
        if isinstance(target, typer.Typer):
            holder.add_typer(target, name=cmd_name)
        else:
            holder.command(cmd_name, cls=getattr(target, "command_class", None))(target)
        return typer.main.get_group(holder).commands[cmd_name]


app = typer.Typer(
    cls=_LazyGroup,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"opgain {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """What an instruction gains, on which core, and whether a coprocessor would gain more.

    Exit status: 0 done, 1 a run failed or gave a wrong answer, 2 bad input.
    """


def _skip_last_collection() -> None:
    """It only takes time. But slang's bindings would list their uncollected types as leaks."""
    if "pyslang" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    """Runs a command and exits. A failure is one sentence, never a traceback."""
    if arguments is None:
        # Collecting garbage while modules load, and again at exit, is a third of a stored run.
        gc.set_threshold(200_000)
        atexit.register(_skip_last_collection)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if arguments is None else arguments
    failed = 3 if words[:1] == ["leaks"] else 1  # for that command, 1 is an answer
    try:
        shelter_matplotlib()
        app(arguments, prog_name="opgain")
    except OpgainError as error:
        say(f"opgain: {error}", error=True)
        sys.exit(failed if error.exit_status == 1 else error.exit_status)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            say(
                "opgain: Interrupted. Finished runs are stored and will not be repeated.",
                error=True,
            )
        raise
    except Exception as error:
        if os.environ.get("OPGAIN_DEBUG"):
            raise
        say(f"opgain: {_unforeseen(error)}", error=True)
        sys.exit(failed)


def _unforeseen(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"This is a fault in opgain ({type(error).__name__}: {error}); "
        "set OPGAIN_DEBUG=1 for the traceback, and please report it."
    )
