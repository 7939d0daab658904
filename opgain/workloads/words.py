"""Makes a `UserProgram` of the paths and the compiler's options on a command line."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from opgain.base.errors import InputError
from opgain.base.paths import user_path
from opgain.base.wording import listed, shown
from opgain.model.workload import Sources
from opgain.toolchain.main_function import likely_has_main
from opgain.toolchain.program import OBJECT_SUFFIXES, SOURCE_SUFFIXES
from opgain.workloads.compile_commands import names_a_project, read_project
from opgain.workloads.parameters import mentioned_parameters
from opgain.workloads.reading import read_defines, read_flags, sources_at
from opgain.workloads.workload import UserProgram

Word = str | Path
Words = Word | Sequence[Word]
"""One stands for a list of one."""


class BuildOptions(NamedTuple):
    """-I, -D, -l, -L and any other flags. Paths start at the working folder."""

    include: Words = ()
    defines: str | Sequence[str] = ()
    libraries: str | Sequence[str] = ()
    library_folders: Words = ()
    cflags: str | Sequence[str] = ()

    def added_to(self, sources: Sources) -> Sources:
        flags = (
            *read_flags({"cflags": self.cflags}, Path.cwd()),
            *(f"-L{folder}" for folder in _folders("-L", self.library_folders)),
            *map(_library_flag, several(self.libraries)),
        )
        return replace(
            sources,
            include=(*sources.include, *_folders("-I", self.include)),
            defines=(*sources.defines, *read_defines({"defines": self.defines})),
            cflags=(*sources.cflags, *flags),
        )


def several(given: Words) -> Sequence[Word]:
    return given if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]


def split_flags(texts: Sequence[str]) -> list[str]:
    try:
        return [flag for text in texts for flag in shlex.split(text)]
    except ValueError:
        raise InputError("--cflags has an unclosed quote.") from None


def is_linkable(word: Word) -> bool:
    """Whether it names sources, an object, an archive or a project."""
    path = user_path(str(word))
    suffixes = SOURCE_SUFFIXES + OBJECT_SUFFIXES
    return path.suffix in suffixes or names_a_project(path) or (bool(word) and path.is_dir())


def program_from_path(path: Path) -> UserProgram:
    """A source file, a folder of sources, a compile_commands.json, or an ELF file."""
    if is_linkable(path):
        return program_from_words([path])
    if path.suffix.lower() in (*SOURCE_SUFFIXES, ".c++", ".asm"):
        raise InputError(f"{path}: a source must end in {listed(SOURCE_SUFFIXES)}; rename it.")
    return UserProgram(path.name, path)


def program_from_words(words: Sequence[Word]) -> UserProgram:
    """One program of them all. The first gives it its name."""
    paths = [user_path(str(word)) for word in words]
    projects = [path for path in paths if names_a_project(path)]
    if len(projects) > 1:
        raise InputError(f"{projects[0]} and {projects[1]} are both projects; name one.")
    files: dict[Path, Path] = {}
    include: list[Path] = []
    for path in (path for path in paths if path not in projects):
        if not is_linkable(path):
            raise InputError(f"{path} is no source, object or archive, so it cannot be linked.")
        if path.is_dir():
            include += (folder for folder in (path, path / "include") if folder.is_dir())
        for file in sources_at(str(path.absolute()), Path()) if path.is_dir() else (path,):
            files.setdefault(file.resolve(), file)
    # The linker takes from an archive only what the files before it need.
    ordered = sorted(files.values(), key=lambda file: file.suffix == ".a")
    project = read_project(projects[0]) if projects else None
    sources = Sources(tuple(ordered), tuple(include), project=project)
    texts = (
        *(file for file in ordered if file.suffix in SOURCE_SUFFIXES),
        *(command.file for command in (project.commands if project else ())),
        *(file for folder in include for file in folder.glob("*.h")),
    )
    return UserProgram(paths[0].name, sources, own_parameters=mentioned_parameters(texts))


def separate_programs(words: Sequence[Word], defines: Sequence[str] = ()) -> list[list[Word]]:
    """Each word that has a `main` is a program, and the other files are linked into each."""
    if len(words) == 1:
        return [[*words]]
    linkable = [
        word for word in words if is_linkable(word) and user_path(str(word)).parent.is_dir()
    ]
    mains = [word for word in linkable if _has_main(user_path(str(word)), defines)]
    mains = mains or [word for word in linkable if names_a_project(user_path(str(word)))]
    shared = [word for word in linkable if mains and word not in mains]
    return [[word, *shared * (word in mains)] for word in words if word not in shared]


def _has_main(path: Path, defines: Sequence[str]) -> bool:
    files = sources_at(str(path.absolute()), Path()) if path.is_dir() else (path,)
    return any(file.suffix in SOURCE_SUFFIXES and likely_has_main(file, defines) for file in files)


def _folders(option: str, names: Words) -> tuple[Path, ...]:
    folders = tuple(user_path(str(name)).absolute() for name in several(names))
    if absent := [folder for folder in folders if not folder.is_dir()]:
        raise InputError(f"{option} names {absent[0]}, which is not a folder.")
    return folders


def _library_flag(name: Word) -> str:
    if not str(name).strip() or set(str(name)) & set("/\0"):
        raise InputError(
            f"-l takes a name, such as z for libz.a, not {shown(str(name))}; "
            "an archive's path stands among the sources."
        )
    return f"-l{name}"
