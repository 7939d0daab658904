"""Compiles and links a program for the simulated core."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir, data_path
from opgain.targets import ARMV5TE, TARGETS, Target
from opgain.toolchain import cross
from opgain.toolchain.cache import BuildCache, Compilation, digest

if TYPE_CHECKING:
    from opgain.model.workload import Sources

SOURCE_SUFFIXES = (".c", ".S", ".s", ".cc", ".cpp")
OBJECT_SUFFIXES = (".o", ".a")

Assembler = Literal["auto", "patched", "macros"]

# With these flags the linker reads files that the cache does not watch.
_UNWATCHED_LINK_FLAGS = ("-l", "-L", "-T", "-Wl,", "-Xlinker", "-specs", "--specs", "@")


class InstructionSet(Protocol):
    """What the loaded plug-ins add to C and to assembly language."""

    def intrinsics(self, isa: str) -> str: ...

    def assembler_macros(self, patched: bool, isa: str) -> str: ...


def compiler_version(isa: str = "armv5te") -> str:
    return cross.compiler(TARGETS[isa]).version()


def compile_program(
    sources: "Sources", plugins: InstructionSet, assembler: Assembler = "auto", isa: str = "armv5te"
) -> bytes:
    """A static ELF file. Its bytes do not depend on the assembler or on where the sources lie."""
    target = TARGETS[isa]
    compiler = cross.compiler(target)
    runtime = cross.runtime(target, sources.files, sources.freestanding)
    cache = BuildCache(cache_dir() / "programs")
    support, support_flags = _support(cache, plugins, assembler, target)
    files = [path.absolute() for path in sources.files]
    _check_files(files)

    base = ("-O2", *target.flags, *runtime.compiler_flags)
    flags = (*base, *support_flags, *(f"-D{name}" for name in sources.defines), *sources.cflags)
    include = (*(path.absolute() for path in sources.include), _header_folder(), support)
    compiled = [path for path in files if path.suffix in SOURCE_SUFFIXES]
    compilations = [
        *(Compilation(compiler, path, base) for path in runtime.sources),
        *(Compilation(compiler, path, flags, include, gnu_assembler=True) for path in compiled),
    ]
    with _hinting():
        objects = iter(cache.objects(compilations))
    members = {f"{path.stem}.o": next(objects) for path in runtime.sources}
    built = dict(zip(compiled, objects, strict=True))
    inputs = {
        _link_name(index, path): built[path] if path in built else path.read_bytes()
        for index, path in enumerate(files)
    }

    def link(scratch: Path) -> list[Path]:
        for name, data in {**inputs, **members}.items():
            (scratch / name).write_bytes(data)
        # From an archive the linker takes _start only if the program has none of its own.
        cross.archiver(target).run(["rcsD", "runtime.a", *members], "pack the runtime", scratch)
        group = ["-Wl,--start-group", "runtime.a", *runtime.libraries]
        arguments = [*inputs, *flags, "-static", "-nostartfiles", *group, "-Wl,--end-group"]
        with _hinting():
            compiler.run([*arguments, "-o", "product"], f"link {_describe(files)}", scratch)
        return []

    if any(flag.startswith(_UNWATCHED_LINK_FLAGS) and flag != "-lm" for flag in sources.cflags):
        return cache.uncached(link)
    library = runtime.archive.stat()
    toolchain = (compiler.version(), runtime.libraries, library.st_size, library.st_mtime_ns)
    return cache.product(
        digest(toolchain, flags, [*inputs], *members.values(), *inputs.values()), link
    )


def compiler_arguments(plugins: InstructionSet, isa: str = "armv5te") -> list[str]:
    """What a user's own build gives the compiler, beside its sources, to get a program."""
    target = TARGETS[isa]
    support, flags = _support(BuildCache(cache_dir() / "programs"), plugins, "macros", target)
    runtime = cross.runtime(target)
    # ARM's compiler finds its libraries by itself, wherever the user's sources stand.
    libraries = () if target is ARMV5TE else ("-Wl,--start-group", *runtime.libraries)
    return [
        *("-O2", *target.flags, *runtime.compiler_flags, *flags),
        *(f"-I{_header_folder()}", f"-I{support}", "-static", "-nostartfiles"),
        *map(str, runtime.sources),
        *libraries,
    ]


def _header_folder() -> Path:
    return data_path("benchmarks", "runtime")


def _support(
    cache: BuildCache, plugins: InstructionSet, assembler: Assembler, target: Target
) -> tuple[Path, tuple[str, ...]]:
    """The folder of generated files, and the flags that bring them into play."""
    patched = _patched_assembler(assembler) if target is ARMV5TE else None
    folder = cache.generated(
        {
            "opgain_intrinsics.h": plugins.intrinsics(target.name),
            "instructions.s": plugins.assembler_macros(patched is not None, target.name),
        },
        {"as": patched} if patched else None,
    )
    # The assembler reads the macros ahead of the compiler's output. Inside the asm statements they
    # would count as code and change what is inlined; at file level they are lost under -flto.
    flags = ("-D__OPGAIN__", "-Xassembler", str(folder / "instructions.s"))
    return folder, (*flags, f"-B{folder}/") if patched else flags


def _patched_assembler(assembler: Assembler) -> Path | None:
    if assembler == "macros":
        return None
    from opgain.toolchain.binutils import built_assembler

    patched = built_assembler()
    if patched is None and assembler == "patched":
        raise InputError("The patched assembler is not built; run 'opgain toolchain build'.")
    return patched


@contextmanager
def _hinting() -> Iterator[None]:
    """An instruction that is not loaded looks like any unknown name to the compiler."""
    try:
        yield
    except InputError as error:
        if not re.search("undefined reference|bad instruction|unrecognized opcode", str(error)):
            raise
        raise InputError(
            f"{str(error).rstrip('.')}; if that is an extension's instruction, include <opgain.h> "
            "and load it with --extension."
        ) from None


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
