"""Compiles and links a program for the simulated core."""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir, data_path
from opgain.base.textfile import read_bytes
from opgain.base.watch import once_a_sweep
from opgain.model.instruction_sets import DEFAULT_ISA
from opgain.targets import TARGETS, Target
from opgain.toolchain import cross
from opgain.toolchain.cache import BuildCache, Compilation, digest
from opgain.toolchain.diagnosis import explained
from opgain.toolchain.flags import (
    are_plain,
    expanded,
    leave_the_link_alone,
    without_make_rules,
    without_system_libraries,
)
from opgain.toolchain.link import Linker
from opgain.toolchain.main_function import text_of

if TYPE_CHECKING:
    from opgain.model.workload import Command, Sources

SOURCE_SUFFIXES = (".c", ".S", ".s", ".cc", ".cpp", ".cxx")
OBJECT_SUFFIXES = (".o", ".a")

Assembler = Literal["auto", "patched", "macros"]
MakeObjects = Callable[[BuildCache, list[Compilation], Target], list[bytes]]
"""Takes the place of the compiler alone, and gives an object for each compilation."""

_LARGEST_OBJECT = 1 << 30
_CLASH_OF_TYPES = re.compile(r"int32_t|long (unsigned )?int|ambiguous|conflicting|incompatible")
INT32_AS_INT = tuple(
    flag
    for name, value in {
        **dict.fromkeys(("INT32_TYPE__", "INT_LEAST32_TYPE__"), "int"),
        **dict.fromkeys(("UINT32_TYPE__", "UINT_LEAST32_TYPE__"), "unsigned int"),
        **dict.fromkeys(("INT32_MAX__", "INT_LEAST32_MAX__"), "0x7fffffff"),
        **dict.fromkeys(("UINT32_MAX__", "UINT_LEAST32_MAX__"), "0xffffffffU"),
        "INT32_C(c)": "c",
        "UINT32_C(c)": "c##U",
    }.items()
    for flag in (f"-U__{name.removesuffix('(c)')}", f"-D__{name}={value}")
)


class InstructionSet(Hashable, Protocol):
    """What the loaded plug-ins add to C and to assembly language."""

    def intrinsics(self, isa: str) -> str: ...

    def assembler_macros(
        self, patched: bool, isa: str, bitmanip: bool, known: Collection[str]
    ) -> str: ...

    def standard_extensions(self, isa: str, named: Collection[str] = ()) -> tuple[str, ...]: ...


class _Build(NamedTuple):
    compilations: list[Compilation]
    flags: tuple[str, ...]
    own_flags: tuple[str, ...]
    """Those of `flags` that the user gave."""


def compiler_version(isa: str = DEFAULT_ISA) -> str:
    return cross.compiler(TARGETS[isa]).version()


def compile_program(
    sources: "Sources",
    plugins: InstructionSet,
    assembler: Assembler = "auto",
    isa: str = DEFAULT_ISA,
    bitmanip: bool = True,
    make_objects: MakeObjects = lambda cache, compilations, _: cache.objects(compilations),
) -> bytes:
    """A static ELF file. Its bytes do not depend on the assembler or on where the sources lie."""
    target, cache = (
        _target(sources, isa).with_bitmanip(bitmanip),
        BuildCache(cache_dir() / "programs"),
    )
    linker = Linker(target, cross.runtime(target, sources.freestanding), cache)
    sources = _narrowed(sources, plugins, cache, assembler, target)
    build = _build(sources, plugins, cache, assembler, target)
    files = [path for path, _ in _parts(sources)]
    try:
        objects = iter(_objects(lambda some: make_objects(cache, some, target), build.compilations))
        inputs = {
            _link_name(index, path): next(objects)
            if path.suffix in SOURCE_SUFFIXES
            else read_bytes(path, _LARGEST_OBJECT)
            for index, path in enumerate(files)
        }
        if len(build.compilations) == len(files) and leave_the_link_alone(build.own_flags):
            return linker.link_once(inputs, build.flags, _describe(files))
        return linker.link(inputs, build.flags, _describe(files), sources.folder)
    except InputError as error:
        raise explained(error, target, build.compilations) from None


def compilations(
    sources: "Sources",
    plugins: InstructionSet,
    cache: BuildCache,
    assembler: Assembler = "auto",
    isa: str = DEFAULT_ISA,
) -> list[Compilation]:
    """How `compile_program` compiles each source. `cache.objects` carries them out."""
    return _build(sources, plugins, cache, assembler, _target(sources, isa)).compilations


def compiler_arguments(
    plugins: InstructionSet,
    isa: str = DEFAULT_ISA,
    bitmanip: bool = True,
    accel: Collection[str] = (),
) -> list[str]:
    """What a user's own build gives the compiler, beside its sources, to get a program."""
    target, cache = TARGETS[isa].with_bitmanip(bitmanip), BuildCache(cache_dir() / "programs")
    support, flags = _support(cache, plugins, "macros", target, accel)
    runtime = cross.runtime(target)
    return [
        *("-O2", *flags, *runtime.compiler_flags),
        *(f"-I{_header_folder()}", f"-I{support}"),
        *Linker(target, runtime, cache).own_build_arguments(),
    ]


def _target(sources: "Sources", isa: str) -> Target:
    return TARGETS[isa].under(list(expanded(sources.cflags, sources.folder)))


def _build(
    sources: "Sources",
    plugins: InstructionSet,
    cache: BuildCache,
    assembler: Assembler,
    target: Target,
) -> _Build:
    runtime = cross.runtime(target, sources.freestanding)
    support, core_flags = _support(cache, plugins, assembler, target, sources.accel)
    parts = _parts(sources)
    _check_files([path for path, _ in parts])

    own_flags = without_system_libraries(
        without_make_rules(expanded(sources.cflags, sources.folder))
    )
    last = (*(f"-D{name}" for name in sources.defines), *own_flags, *runtime.compiler_flags)
    include = tuple(path.absolute() for path in sources.include)
    accepted, store = _accepted_flags(cache, target, parts), cache_dir()
    compiler, ours = cross.compiler(target), (_header_folder(), support)
    compilations = [
        Compilation(
            compiler,
            path,
            ("-O2", *core_flags, *(filter(accepted, command.flags) if command else ()), *last),
            (*include, *(command.include if command else ()), *ours),
            gnu_assembler=True,
            shipped=sources.freestanding and _is_ours(path, store),
            reusable=are_plain(own_flags),
            folder=command.folder if command else sources.folder,
        )
        for path, command in parts
        if path.suffix in SOURCE_SUFFIXES
    ]
    return _Build(compilations, ("-O2", *core_flags, *last), own_flags)


def _parts(sources: "Sources") -> list[tuple[Path, "Command | None"]]:
    """In the order of the link, each with what the project says of it."""
    project = sources.project
    if project is None:
        return [(path.absolute(), None) for path in sources.files]
    # One's own main must see the library's headers as the library did.
    shared = replace(project.shared, folder=sources.folder)
    parts = (
        *((path.absolute(), shared) for path in sources.files),
        *((one.file, one) for one in project.commands),
    )
    return sorted(parts, key=lambda part: part[0].suffix == ".a")


def _narrowed(
    sources: "Sources",
    plugins: InstructionSet,
    cache: BuildCache,
    assembler: Assembler,
    target: Target,
) -> "Sources":
    """With only those of a project's files that the program is linked from."""
    project = sources.project
    if project is None or project.is_narrowed:
        return sources
    from opgain.toolchain.project import narrowed

    # Under -flto an object does not show its symbols.
    lto = any(flag.startswith("-flto") for flag in expanded(sources.cflags, sources.folder))
    own = tuple(path.absolute() for path in sources.files if path.suffix != ".a")
    # A source that the project generates may not be there yet, and may not be needed.
    present = [one for one in project.commands if one.file.is_file() and one.file not in own]
    if not present and not own:
        _check_files([one.file for one in project.commands])
    project = replace(project, commands=tuple(present))
    whole = replace(
        sources, files=own, cflags=(*sources.cflags, *["-fno-lto"] * lto), project=project
    )
    compilations = _build(whole, plugins, cache, assembler, target).compilations
    first = len(compilations) - len(present)
    of_command = dict(zip(present, compilations[first:], strict=True))

    def compiled(compilation: Compilation) -> bytes:
        try:
            return _objects(cache.objects, [compilation])[0]
        except InputError as error:
            raise explained(error, target, [compilation]) from None

    project = narrowed(
        project,
        [
            *map(compiled, compilations[:first]),
            *(read_bytes(path, _LARGEST_OBJECT) for path in own if path.suffix == ".o"),
        ],
        lambda command: compiled(of_command[command]),
        lambda command: (
            cache.preprocessed(replace(of_command[command], reusable=True)) or text_of(command.file)
        ),
    )
    return replace(sources, project=project)


def _accepted_flags(
    cache: BuildCache, target: Target, parts: list[tuple[Path, "Command | None"]]
) -> Callable[[str], bool]:
    """A project's compiler may have known flags that ours does not."""
    flags = {flag for _, one in parts if one for flag in one.flags}
    asked = (flag for flag in flags if flag.startswith(("-f", "-Wno-error=")))
    unknown = {flag for flag in asked if not _accepts(cache, target, (flag,))}
    return lambda flag: flag not in unknown


def _objects(
    make: Callable[[list[Compilation]], list[bytes]], compilations: list[Compilation]
) -> list[bytes]:
    """Here int32_t is a long. Code that takes it for an int, as on the host, gets its way."""
    try:
        return make(compilations)
    except InputError as error:
        if not _CLASH_OF_TYPES.search(str(error)) or any(one.shipped for one in compilations):
            raise
    return make([replace(one, flags=(*INT32_AS_INT, *one.flags)) for one in compilations])


@lru_cache(maxsize=1024)
def _is_ours(source: Path, cache: Path) -> bool:
    folders = (*map(data_path, ("benchmarks", "extensions", "coprocessors")), cache / "programs")
    return any(source.is_relative_to(folder) for folder in folders)


def _header_folder() -> Path:
    return data_path("benchmarks", "runtime")


def _support(
    cache: BuildCache,
    plugins: InstructionSet,
    assembler: Assembler,
    target: Target,
    accel: Collection[str],
) -> tuple[Path, tuple[str, ...]]:
    """The folder of generated files, and the flags for the core with its extensions."""
    patched = once_a_sweep(
        (_patched_assembler, assembler, target.name), lambda: _patched_assembler(assembler, target)
    )
    always = plugins.standard_extensions(target.name)
    standard = [
        name
        for name in plugins.standard_extensions(target.name, accel)
        if name in always or _is_known(cache, target, name)
    ]
    setting = (patched is not None, target.name, bool(target.bitmanip), tuple(standard))
    files = once_a_sweep(
        (_support, plugins, setting),
        lambda: {
            "opgain_intrinsics.h": plugins.intrinsics(target.name),
            "instructions.s": plugins.assembler_macros(*setting),
        },
    )
    folder = cache.generated(files, {"as": patched} if patched else None)
    core = target.flags_with((*target.bitmanip, *standard))
    # The assembler reads the macros ahead of the compiler's output. Inside the asm statements they
    # would count as code and change what is inlined; at file level they are lost under -flto.
    flags = (*core, "-D__OPGAIN__", "-Xassembler", str(folder / "instructions.s"))
    return folder, (*flags, f"-B{folder}/") if patched else flags


def _is_known(cache: BuildCache, target: Target, standard: str) -> bool:
    """Whether the compiler and its assembler are new enough for a standard extension."""
    return _accepts(cache, target, target.flags_with((standard,)))


def _accepts(cache: BuildCache, target: Target, flags: tuple[str, ...]) -> bool:
    compiler = cross.compiler(target)

    def attempt(scratch: Path) -> list[Path]:
        (scratch / "empty.c").write_text("")
        done = compiler.attempt([*flags, "-c", "empty.c"], f"try {' '.join(flags)}", scratch)
        (scratch / "product").write_text("no" if done.returncode else "yes")
        return []

    return cache.product(digest("known", cache.identity(compiler), flags), attempt) == b"yes"


def _patched_assembler(assembler: Assembler, target: Target) -> Path | None:
    from opgain.toolchain.binutils import built_assembler, patched_assembler

    if assembler == "macros" or patched_assembler().prefix != target.toolchain.prefix:
        return None
    patched = built_assembler()
    if patched is None and assembler == "patched":
        raise InputError("The patched assembler is not built; run 'opgain toolchain build'.")
    return patched


def _check_files(files: list[Path]) -> None:
    if not files:
        raise InputError("The program has no source files.")
    for path in files:
        if not path.is_file():
            raise InputError(f"The source file {path} does not exist.")
        if path.suffix not in SOURCE_SUFFIXES + OBJECT_SUFFIXES:
            endings = ", ".join(SOURCE_SUFFIXES + OBJECT_SUFFIXES)
            raise InputError(f"Cannot compile {path}: a source's name must end in {endings}.")


def _link_name(index: int, path: Path) -> str:
    """Can end up in the symbol table and in errors, so it is readable and has no folder."""
    return f"{index}-{path.stem}{'.a' if path.suffix == '.a' else '.o'}"


def _describe(files: list[Path]) -> str:
    return str(files[0]) + (f" with {len(files) - 1} more" if len(files) > 1 else "")
