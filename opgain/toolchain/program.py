"""Compiles and links a program for the simulated core."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from opgain.base.errors import InputError
from opgain.base.paths import cache_dir, data_path
from opgain.toolchain.cache import BuildCache, Compilation, digest
from opgain.toolchain.tools import ARM_AR, ARM_CC, newlib

if TYPE_CHECKING:
    from opgain.model.workload import Sources

TARGET_FLAGS = ("-O2", "-marm", "-march=armv5te")
SOURCE_SUFFIXES = (".c", ".S", ".s", ".cc", ".cpp")
OBJECT_SUFFIXES = (".o", ".a")

Assembler = Literal["auto", "patched", "macros"]

_RUNTIME = ("start.c", "syscalls.c")
# With these flags the linker reads files that the cache does not watch.
_UNWATCHED_LINK_FLAGS = ("-l", "-L", "-T", "-Wl,", "-Xlinker", "-specs", "--specs", "@")


class InstructionSet(Protocol):
    """What the loaded plug-ins add to C and to assembly language."""

    def intrinsics(self) -> str: ...

    def assembler_macros(self, patched: bool) -> str: ...


def compiler_version() -> str:
    return ARM_CC.version()


def compile_program(
    sources: "Sources", plugins: InstructionSet, assembler: Assembler = "auto"
) -> bytes:
    """A static ELF file. Its bytes do not depend on the assembler or on where the sources lie."""
    library = newlib().stat()
    cache = BuildCache(cache_dir() / "programs")
    runtime = data_path("benchmarks", "runtime")
    support, support_flags = _support(cache, plugins, assembler)
    files = [path.absolute() for path in sources.files]
    _check_files(files)

    flags = (*support_flags, *(f"-D{define}" for define in sources.defines), *sources.cflags)
    include = (*(path.absolute() for path in sources.include), runtime, support)
    compiled = [path for path in files if path.suffix in SOURCE_SUFFIXES]
    compilations = [
        *(Compilation(ARM_CC, runtime / name, TARGET_FLAGS) for name in _RUNTIME),
        *(Compilation(ARM_CC, path, flags, include, gnu_assembler=True) for path in compiled),
    ]
    with _hinting():
        start, syscalls, *objects = cache.objects(compilations)
    built = dict(zip(compiled, objects, strict=True))
    inputs = {
        _link_name(index, path): built[path] if path in built else path.read_bytes()
        for index, path in enumerate(files)
    }
    libraries = _cxx_library(files)

    def link(scratch: Path) -> list[Path]:
        for name, data in {**inputs, "start.o": start, "syscalls.o": syscalls}.items():
            (scratch / name).write_bytes(data)
        # From an archive the linker takes _start only if the program has none of its own.
        ARM_AR.run(["rcsD", "runtime.a", "start.o", "syscalls.o"], "pack the runtime", scratch)
        group = ["-Wl,--start-group", "runtime.a", *libraries, "-lm", "-lc", "-lgcc"]
        arguments = [*inputs, *flags, "-static", "-nostartfiles", *group, "-Wl,--end-group"]
        with _hinting():
            ARM_CC.run([*arguments, "-o", "product"], f"link {_describe(files)}", scratch)
        return []

    if any(flag.startswith(_UNWATCHED_LINK_FLAGS) and flag != "-lm" for flag in sources.cflags):
        return cache.uncached(link)
    toolchain = (compiler_version(), library.st_size, library.st_mtime_ns)
    return cache.product(
        digest(toolchain, flags, [*inputs], start, syscalls, *inputs.values()), link
    )


def compiler_arguments(plugins: InstructionSet) -> list[str]:
    """What a user's own build gives the compiler, beside its sources, to get a program."""
    support, flags = _support(BuildCache(cache_dir() / "programs"), plugins, "macros")
    runtime = data_path("benchmarks", "runtime")
    files = (str(runtime / name) for name in _RUNTIME)
    return [*flags, f"-I{runtime}", f"-I{support}", "-static", "-nostartfiles", *files]


def _support(
    cache: BuildCache, plugins: InstructionSet, assembler: Assembler
) -> tuple[Path, tuple[str, ...]]:
    """The folder of generated files, and the flags that bring them into play."""
    patched = _patched_assembler(assembler)
    folder = cache.generated(
        {
            "opgain_intrinsics.h": plugins.intrinsics(),
            "instructions.s": plugins.assembler_macros(patched is not None),
        },
        {"as": patched} if patched else None,
    )
    # The assembler reads the macros ahead of the compiler's output. Inside the asm statements they
    # would count as code and change what is inlined; at file level they are lost under -flto.
    flags = (*TARGET_FLAGS, "-D__OPGAIN__", "-Xassembler", str(folder / "instructions.s"))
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
        if not re.search("undefined reference|bad instruction", str(error)):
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


def _cxx_library(files: list[Path]) -> list[str]:
    """It is a package of its own, and C++ that uses none of it links without."""
    wanted = any(path.suffix in (".cc", ".cpp") for path in files)
    installed = wanted and Path(ARM_CC.ask("-print-file-name=libstdc++.a")).is_absolute()
    return ["-lstdc++"] if installed else []


def _link_name(index: int, path: Path) -> str:
    """Can end up in the symbol table and in errors, so it is readable and has no folder."""
    return f"{index}-{path.stem}{'.a' if path.suffix == '.a' else '.o'}"


def _describe(files: list[Path]) -> str:
    return str(files[0]) + (f" with {len(files) - 1} more" if len(files) > 1 else "")
