"""Makes a `UserProgram` of an experiment's `[program.NAME]` table."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from opgain.base.errors import InputError, located
from opgain.base.keys import Key
from opgain.base.paths import is_file, user_path
from opgain.base.textfile import known_entries, read_bytes, shell_words
from opgain.base.wording import listed, shown
from opgain.model.workload import Sources
from opgain.toolchain.program import OBJECT_SUFFIXES, SOURCE_SUFFIXES
from opgain.workloads.allowance import read_allowance
from opgain.workloads.check import load_check
from opgain.workloads.compile_commands import names_a_project, read_project
from opgain.workloads.parameters import declared_parameters
from opgain.workloads.workload import SEED_MARK, UserProgram

MOST_SOURCES = 2000
STDIN_LIMIT = 64 << 20

_FOR_SOURCES = ("sources", "compile_commands", "include", "cflags", "defines", "freestanding")
_ALLOWANCE = ("files", "stack", "heap")
_ENTRIES = (
    *_FOR_SOURCES,
    *_ALLOWANCE,
    "elf",
    "args",
    "stdin",
    "stdin_file",
    "devices",
    "check",
    "params",
)
_FREESTANDING = Key("freestanding", "flag", False, "Whether it does without a C library")
_PATH_FLAGS = ("-I", "-L", "-T", "-include", "-isystem", "-iquote", "-imacros")


def program_from_table(name: str, table: Mapping[str, object], origin: Path) -> UserProgram:
    """Paths in the table start at the folder of `origin`, the experiment file."""
    entries = known_entries(table, _ENTRIES, f"program.{name}")
    folder = origin.parent.absolute()
    with located(f"program.{name}"):
        stdin, seeded = _stdin(entries, folder)
        default = () if seeded else (SEED_MARK,)
        return UserProgram(
            name,
            _elf(entries, folder) if "elf" in entries else _compiled(entries, folder),
            _words(entries, "args") if "args" in entries else default,
            stdin,
            seeded,
            tuple(device.lower() for device in _words(entries, "devices")),
            load_check(_file(entries["check"], "check", folder)) if "check" in entries else None,
            declared_parameters(entries.get("params", {}), folder),
            stdin_is_text="stdin" in entries,
            allowance=read_allowance(
                entries.get("files"), entries.get("stack"), entries.get("heap"), folder
            ),
        )


def _words(entries: Mapping[str, Any], what: str) -> tuple[str, ...]:
    """A list's items as they stand. One text is split as a shell would, except for a path."""
    given = entries.get(what, [])
    if isinstance(given, str) and what in ("cflags", "defines", "args"):
        try:
            given = shell_words(given)
        except ValueError:
            raise InputError(f"{what} has an unclosed quote; write it as a list.") from None
    items = given if isinstance(given, list | tuple) else [given]
    for item in items:
        if isinstance(item, bool) or not isinstance(item, str | int | float | Path):
            raise InputError(f'{what} must be a plain list such as ["a", "b"], not {shown(given)}.')
        if "\0" in str(item):
            raise InputError(f"{what} has a NUL character; take it out.")
    return tuple(map(str, items))


def _file(given: object, what: str, folder: Path) -> Path:
    if not isinstance(given, str | Path) or not is_file(path := user_path(str(given), folder)):
        raise InputError(f"{what} names {shown(given)}, which is not a file in {folder}.")
    return path


def _elf(entries: Mapping[str, Any], folder: Path) -> Path | dict[str, Path]:
    if needless := [name for name in _FOR_SOURCES if name in entries]:
        raise InputError(f"elf is not compiled, so {needless[0]} would do nothing; keep one.")
    given = entries["elf"]
    if isinstance(given, Mapping) and given:
        return {name.lower(): _file(file, f"elf.{name}", folder) for name, file in given.items()}
    return _file(given, "elf", folder)


def _compiled(entries: Mapping[str, Any], folder: Path) -> Sources:
    named, projects = list(_words(entries, "sources")), list(_words(entries, "compile_commands"))
    projects += (name for name in named if names_a_project(user_path(name, folder)))
    named = [name for name in named if name not in projects]
    if not (named or projects):
        raise InputError(
            'it needs sources = ["main.c"], compile_commands = "compile_commands.json" '
            'or elf = "main.elf".'
        )
    if len(projects) > 1:
        raise InputError(f"{projects[0]} and {projects[1]} are both projects; name one.")
    project = read_project(user_path(projects[0], folder)) if projects else None
    files = dict.fromkeys(file for name in named for file in sources_at(name, folder))
    include = tuple(user_path(name, folder) for name in _words(entries, "include"))
    if absent := [path for path in include if not os.access(f"{path}/.", os.F_OK)]:
        raise InputError(f"include names {absent[0]}, which is not a folder.")
    flags = tuple(read_flags(entries, folder))
    freestanding = bool(_FREESTANDING.parse(entries.get(_FREESTANDING.name, False)))
    defines = read_defines(entries)
    return Sources(tuple(files), include, defines, flags, freestanding, folder, project=project)


def sources_at(name: str, folder: Path) -> tuple[Path, ...]:
    """The files that a file's name, a folder's name or a pattern stands for."""
    path = user_path(name, folder)
    if is_file(path):
        if path.suffix not in SOURCE_SUFFIXES + OBJECT_SUFFIXES:
            endings = listed(SOURCE_SUFFIXES + OBJECT_SUFFIXES)
            raise InputError(f"{path}: a source must end in {endings}; an ELF file goes under elf.")
        return (path,)
    try:
        if path.is_dir():
            matches = _matches(path, Path("**/*"))
        else:
            start = Path(path.anchor) if user_path(name).is_absolute() else folder
            matches = _matches(start, path.relative_to(start))
        found = list(islice((f for f in matches if f.suffix in SOURCE_SUFFIXES), MOST_SOURCES + 1))
    except (OSError, ValueError):
        found = []
    if not found:
        raise InputError(f"{path}: there is no source file of that name, or in such a folder.")
    if len(found) > MOST_SOURCES:
        raise InputError(f"{path}: has more than {MOST_SOURCES} sources; name a smaller folder.")
    return tuple(sorted(found))


def _matches(start: Path, pattern: Path) -> Iterator[Path]:
    """As in a shell, no wildcard matches a leading dot, as that of macOS's `._main.c`."""
    found = start.glob(str(pattern))
    return (file for file in found if _hidden(file.relative_to(start)) <= _hidden(pattern))


def _hidden(path: Path) -> int:
    """How many of its parts are."""
    return sum(part.startswith(".") for part in path.parts)


def read_defines(entries: Mapping[str, Any]) -> tuple[str, ...]:
    given = entries.get("defines")
    if isinstance(given, Mapping):
        if any(isinstance(value, list | Mapping) for value in given.values()):
            raise InputError("defines are not axes; make a program for each value.")
        pairs = [f"{k}={int(v) if isinstance(v, bool) else v}" for k, v in given.items()]
        entries = {"defines": pairs}
    defines = tuple(word.strip().removeprefix("-D") for word in _words(entries, "defines"))
    for define in defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\r\n]*)?", define, re.ASCII):
            raise InputError(f"defines has {shown(define)}; write NAME or NAME=VALUE.")
    return defines


def read_flags(entries: Mapping[str, Any], folder: Path) -> Iterator[str]:
    """No shell sees them, so a ~ is expanded here."""
    flags = iter(_words(entries, "cflags"))
    for flag in flags:
        option = next((option for option in _PATH_FLAGS if flag.startswith(option)), None)
        if option is None or re.match(r"-T(text|data|bss)\b", flag):
            yield flag
            continue
        name = flag.removeprefix(option) or next(flags, "")
        path = user_path(name, folder)
        yield option + (str(path) if os.access(path, os.F_OK) else name)


def _stdin(entries: Mapping[str, Any], folder: Path) -> tuple[bytes, bool]:
    """The input, and whether it has a place for the seed. A file's bytes are left alone."""
    if "stdin_file" in entries:
        if "stdin" in entries:
            raise InputError("stdin and stdin_file are both given; keep one.")
        return read_bytes(_file(entries["stdin_file"], "stdin_file", folder), STDIN_LIMIT), False
    text = entries.get("stdin", "")
    if not isinstance(text, str):
        raise InputError(f"stdin must be text in quotes, not {shown(text)}.")
    if text and "\0" not in text and is_file(user_path(text, folder)):
        raise InputError(f"stdin is the input itself; to read the file {text}, use stdin_file.")
    return text.encode(), SEED_MARK in text
