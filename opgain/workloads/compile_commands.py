"""Reads a compile_commands.json, as CMake, Meson and Bear write it. Nothing in it is run."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from opgain.base.errors import InputError, located
from opgain.base.textfile import read_bytes
from opgain.base.wording import shown, suggest
from opgain.model.workload import Command, Project
from opgain.toolchain.flags import expanded
from opgain.toolchain.program import SOURCE_SUFFIXES
from opgain.workloads.host_flags import portable

_LARGEST = 256 << 20
_NAMED = re.compile(r"(.*?\.json)(?::(.*))?", re.DOTALL)
_TARGET = re.compile(r"(?:^|/)(?:CMakeFiles/([^/]+)\.dir|([^/]+)\.p)/")


def names_a_project(path: Path) -> bool:
    return bool(_NAMED.fullmatch(str(path))) and not os.path.isdir(path)  # noqa: PTH112


def read_project(path: Path) -> Project:
    """`FILE.json:A,B,-C` prefers the targets or files A and B, and leaves out C."""
    parts = _NAMED.fullmatch(str(path))
    file, chosen = (Path(parts[1]), parts[2] or "") if parts else (path, "")
    names = tuple(filter(None, map(str.strip, chosen.split(","))))
    entries = _entries(file)
    with located(file):
        commands = list(_commands(entries, file.absolute().parent))
        if not commands:
            raise InputError("it compiles no C, C++ or assembly; build the project afresh.")
        kept = _chosen(commands, names)
        return Project(file.absolute(), names, kept, _shared(kept, file))


def _entries(file: Path) -> list[object]:
    try:
        entries = json.loads(read_bytes(file, _LARGEST))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file}: is not JSON ({error}); have your build write it again."
        ) from None
    if not isinstance(entries, list):
        raise InputError(f"{file}: is no compile_commands.json, which is a list of commands.")
    return entries


def _commands(entries: Sequence[object], start: Path) -> Iterator[Command]:
    for number, entry in enumerate(entries, 1):
        with located(f"entry {number}"):
            words, name, directory, output = _fields(entry)
            folder = Path(os.path.normpath(start / directory))
            file = Path(os.path.normpath(folder / name))
            # Bear also records the driver's own call of Clang.
            if file.suffix not in SOURCE_SUFFIXES or "-cc1" in words:
                continue
            if not folder.is_dir():
                raise InputError(
                    f"its directory {folder} does not exist; configure the project where it now is."
                )
            pairs = list(portable(expanded(words[1:], folder), folder))
        output = next((value for flag, value in pairs if flag == "-o"), output)
        found = _TARGET.search(output)
        target = (found[1] or found[2]) if found else ""
        # CMake marks a shared library's files so.
        exports = ("-D", re.sub(r"\W", "_", target) + "_EXPORTS")
        yield Command(
            file,
            folder,
            tuple(Path(value) for flag, value in pairs if flag == "-I"),
            tuple(
                "".join(pair) for pair in pairs if pair[0] not in ("-I", "-o") and pair != exports
            ),
            target,
            output,
        )


def _fields(entry: object) -> tuple[list[str], str, str, str]:
    fields = entry if isinstance(entry, dict) else {}
    words = fields.get("arguments")
    if words is None and isinstance(fields.get("command"), str):
        try:
            words = shlex.split(fields["command"])
        except ValueError:
            raise InputError("its command has an unclosed quote.") from None
    texts = fields.get("file"), fields.get("directory", "."), fields.get("output", "")
    if not isinstance(words, list) or not all(
        isinstance(one, str) and "\0" not in one for one in (*words, *texts)
    ):
        raise InputError('it needs a "file", and a "command" or a list of "arguments".')
    return words, str(texts[0]), texts[1], texts[2]


def _chosen(commands: Sequence[Command], names: Sequence[str]) -> tuple[Command, ...]:
    named: set[Command] = set()
    unwanted: set[Command] = set()
    for name in names:
        group = unwanted if name.startswith("-") else named
        group.update(_matches(commands, name.removeprefix("-")))
    files = {one.file for one in named - unwanted}
    return tuple(
        replace(one, is_named=one in named)
        for one in dict.fromkeys(commands)
        if one not in unwanted and (one in named or one.file not in files)
    )


def _shared(commands: Sequence[Command], file: Path) -> Command:
    """Every folder of headers, but only the macros on which the files agree."""
    commands = [one for one in commands if one.is_named] or commands
    include = dict.fromkeys(folder for one in commands for folder in one.include)
    flags = (
        flag
        for flag in (commands[0].flags if commands else ())
        if not flag.startswith(("-O", "-std", "-ansi"))
        and all(flag in one.flags for one in commands)
    )
    return Command(file, None, tuple(include), tuple(flags))


def _matches(commands: Sequence[Command], name: str) -> list[Command]:
    """A target, or else the sources or objects whose paths end so."""

    def ends_so(path: object) -> bool:
        return any(fnmatchcase(f"/{path}", f"*/{name}{more}") for more in ("", "/*"))

    found = (
        [one for one in commands if one.target == name]
        or [one for one in commands if one.file.stem == name]
        or [one for one in commands if ends_so(one.file) or ends_so(one.output)]
    )
    if not found or not name:
        known = {word for one in commands for word in (one.target, one.file.name) if word}
        raise InputError(f"it has no target or file {shown(name)}.{suggest(name, sorted(known))}")
    return found
