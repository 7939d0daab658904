"""The one list of options with which every command names a single run."""

import inspect
from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from typing import Any, Concatenate

import typer

from opgain.cli import options, programs

PointOptions = dict[str, Any]
"""The arguments of `single_point`."""


def _point(
    context: typer.Context,
    words: programs.ProgramArgument,
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    include: programs.IncludeOption = None,
    defines: programs.DefineOption = None,
    libraries: programs.LibraryOption = None,
    library_folders: programs.LibraryFolderOption = None,
    cflags: programs.FlagsOption = None,
    extensions: options.ExtensionOption = None,
    stdin: options.StdinOption = None,
    files: options.FileOption = None,
    stack: options.StackOption = None,
    heap: options.HeapOption = None,
    instruction_limit: options.InstructionLimitOption = None,
) -> PointOptions:
    from opgain.workloads.words import is_linkable, split_flags

    # An argument that could not be linked needs no -- before it.
    linked = [words[0], *takewhile(is_linkable, words[1:] if is_linkable(words[0]) else ())]
    return {
        "workload": linked,
        "args": [*words[len(linked) :], *programs.program_arguments(context)] or None,
        "include": include or (),
        "defines": defines or (),
        "libraries": libraries or (),
        "library_folders": library_folders or (),
        "cflags": split_flags(cflags or ()),
        "tell": programs.Notes(),
        "machine": machine,
        "settings": options.assignments(settings),
        "params": options.assignments(params),
        "extensions": extensions or (),
        "stdin": options.standard_input(stdin),
        "files": files,
        "stack": stack,
        "heap": heap,
        "instruction_limit": instruction_limit,
    }


def takes_a_point(command: Callable[Concatenate[PointOptions, ...], None]) -> Callable[..., None]:
    """Gives a command those options ahead of its own, and passes them as its first argument."""
    shared = inspect.signature(_point).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_point(**given: Any) -> None:
        point = _point(**{name: given.pop(name) for name in shared})
        command(point, **given)

    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*shared.values(), *own)]
    # Typer reads a command's options from these two.
    with_point.__dict__["__signature__"] = inspect.Signature(parameters)
    with_point.__annotations__ = {one.name: one.annotation for one in parameters}
    with_point.__dict__["command_class"] = programs.WithArguments
    return with_point
