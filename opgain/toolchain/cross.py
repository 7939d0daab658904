"""Each instruction set's compiler, start-up code and libraries."""

import re
from dataclasses import dataclass
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.targets import ARMV5TE, RV32IM, Target
from opgain.toolchain.tools import ARM_AR, ARM_CC, Tool, newlib

_RISCV_BINUTILS = "binutils-riscv64-unknown-elf"
RISCV_CC = Tool(RV32IM.tool("gcc"), "the compiler for RISC-V", "gcc-riscv64-unknown-elf")
RISCV_AR = Tool(RV32IM.tool("ar"), "the archiver for RISC-V", _RISCV_BINUTILS)
# The compiler finds no libraries for a -march with Zba in it, and those with compressed code need
# atomics too. So every RISC-V program gets these.
_RISCV_LIBRARIES = "rv32im/ilp32"

CXX_PACKAGE = "libstdc++-arm-none-eabi-newlib"
_HOSTED = ("files.c", "clock.c", "process.c", "atomics.c", "print.c", "scan.c", "getline.c")
_FOR_NEWLIB = ("aligned.c", "thread_local.c", "print_narrow.c", "print_wide.c")
_FOR_PICOLIBC = ("decimal.c", "fgets.c", "open_streams.c")
# All the ways into newlib's printf and scanf, which lack C99's formats.
_WRAPPED = (
    "vfprintf _vfprintf_r _svfprintf_r vfwprintf _vfwprintf_r _svfwprintf_r vfscanf _vfscanf_r "
    "__svfscanf_r __ssvfscanf_r vfwscanf _vfwscanf_r __svfwscanf_r __ssvfwscanf_r"
)


@dataclass(frozen=True)
class Runtime:
    """What a program is linked with."""

    sources: tuple[Path, ...]
    compiler_flags: tuple[str, ...]
    """They find the library's headers."""
    libraries: tuple[str, ...]
    archive: Path
    """Stands for all the libraries in telling whether they have changed."""
    linker_flags: tuple[str, ...] = ()


def compiler(target: Target) -> Tool:
    return ARM_CC if target is ARMV5TE else RISCV_CC


def archiver(target: Target) -> Tool:
    return ARM_AR if target is ARMV5TE else RISCV_AR


def disassembler(target: Target) -> Tool:
    package = "binutils-arm-none-eabi" if target is ARMV5TE else _RISCV_BINUTILS
    return Tool(target.tool("objdump"), "the disassembler", package)


def runtime(target: Target, freestanding: bool = False) -> Runtime:
    """The suite's is the least that will do, and stays as it is: its size moves cycle counts."""
    folder = data_path("benchmarks", "runtime")
    if target is ARMV5TE:
        return _arm_runtime(folder, freestanding)
    return _riscv_runtime(folder / "riscv", folder / "hosted", freestanding)


def has_cxx_library(target: Target) -> bool:
    """It is a package of its own, and C++ that uses none of it links without."""
    return target is ARMV5TE and Path(ARM_CC.ask("-print-file-name=libstdc++.a")).is_absolute()


def _arm_runtime(folder: Path, freestanding: bool) -> Runtime:
    libraries = ("-lm", "-lc", "-lgcc")
    if freestanding:
        return Runtime((folder / "start.c", folder / "syscalls.c"), (), libraries, newlib())
    hosted, own = folder / "hosted", folder / "hosted" / "newlib"
    return Runtime(
        (
            folder / "start.c",
            *(hosted / name for name in _HOSTED),
            *(own / name for name in _FOR_NEWLIB),
        ),
        (f"-isystem{hosted / 'include'}", f"-isystem{own / 'include'}", "-ftls-model=local-exec"),
        (*libraries, *["-lstdc++"] * has_cxx_library(ARMV5TE)),
        newlib(),
        (
            "-Wl" + "".join(f",--wrap={name}" for name in _WRAPPED.split()),
            str(own / "thread_local.ld"),
        ),
    )


def _riscv_runtime(folder: Path, hosted: Path, freestanding: bool) -> Runtime:
    libgcc = Path(RISCV_CC.ask(f"-print-file-name={_RISCV_LIBRARIES}/libgcc.a"))
    libraries = ("-nostdlib", f"-L{libgcc.parent}", "-lgcc")
    if freestanding:
        builtin = RISCV_CC.ask("-print-file-name=include")
        flags = (
            "-ffreestanding",
            "-nostdinc",
            f"-I{folder / 'freestanding'}",
            f"-isystem{builtin}",
        )
        sources = (folder / "freestanding" / "start.c", folder / "freestanding" / "library.c")
        return Runtime(sources, flags, libraries, libgcc)
    headers, libc = picolibc()
    return Runtime(
        (
            folder / "start.c",
            folder / "streams.c",
            *(hosted / name for name in _HOSTED),
            *(hosted / "picolibc" / name for name in _FOR_PICOLIBC),
        ),
        (f"-isystem{hosted / 'include'}", f"-isystem{headers}", "-ftls-model=local-exec"),
        # Asking for sbrk at once brings in ours, ahead of picolibc's for bare metal.
        (*libraries, "-usbrk", f"-L{libc.parent}", "-lm", "-lc"),
        libc,
        ("-Wl,--wrap=vfprintf,--wrap=vfscanf,--wrap=fdopen,--wrap=fclose,--wrap=fflush",),
    )


def picolibc() -> tuple[Path, Path]:
    """RISC-V's C library: its headers and its archive, in the build that favours speed."""
    specs = Path(RISCV_CC.ask("-print-file-name=picolibc.specs"))
    text = specs.read_text(errors="replace") if specs.is_absolute() else ""
    for root in map(Path, re.findall(r"[ :](/[^\s;}]+)/include\b", text)):
        for build in ("release", ""):
            archive = root / "lib" / build / _RISCV_LIBRARIES / "libc.a"
            if archive.is_file():
                return root / "include" / build, archive
    raise InputError(
        "picolibc, the C library for your own programs on RISC-V, is missing; "
        "on Debian, install it with 'apt-get install picolibc-riscv64-unknown-elf'."
    )
