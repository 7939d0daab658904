"""Builds the programs that the speed benchmark brings along."""

import random
import struct
from pathlib import Path

from opgain.model.workload import Sources
from opgain.plugins import load_plugins
from opgain.targets import TARGETS
from opgain.toolchain import compile_program, cross

KERNELS = ("polymul", "mix", "sort", "matrix", "crc", "chase", "recurse", "text")
_ARMV4 = ("-O2", "-marm", "-march=armv4", "-ffreestanding", "-nostdlib", "-Wl,--fix-v4bx")
_LONG_SCALE = 40


def _source_of(kernel: str) -> Path:
    return Path(__file__).resolve().parent / "kernels" / f"{kernel}.c"


def _compile(source: Path, program: Path, *flags: str) -> Path:
    program.parent.mkdir(parents=True, exist_ok=True)
    cross.compiler(TARGETS["armv5te"]).run([*_ARMV4, *flags, source, "-o", program], "compile")
    return program


def build_kernels(folder: Path) -> Path:
    """Fills a folder of programs, with every kind of build."""
    for kernel in KERNELS:
        source, name = _source_of(kernel), f"{kernel}.elf"
        _compile(source, folder / name, f"-DSCALE={_LONG_SCALE}")
        _compile(source, folder / "simplescalar" / name, "-DSCALE=3", "-DSIMPLESCALAR")
        short = _compile(source, folder / "short" / name).read_bytes()
        sources = Sources((source,), defines=(f"SCALE={_LONG_SCALE}",))
        builds = {"gem5": short} | {
            isa: compile_program(sources, load_plugins(), isa=isa)
            for isa in ("rv32imc", "armv7e-m")
        }
        for build, content in builds.items():
            (folder / build).mkdir(exist_ok=True)
            (folder / build / name).write_bytes(content)
    return folder


def build_cold_code(
    program: Path, instructions: int, *, branches: bool = False, simplescalar: bool = False
) -> Path:
    """Random arithmetic, with a load or store in every four instructions. Each runs once."""
    choose = random.Random(1).randrange

    def instruction() -> int:
        if branches and choose(6) == 0:
            return choose(14) << 28 | 0x0AFFFFFF  # a conditional branch to the next instruction
        register, other, result = choose(7), choose(7), choose(7)
        if choose(4) == 0:  # LDR or STR, in the kilobyte below sp
            return 0xE50D0000 | choose(2) << 20 | result << 12 | 4 * choose(1, 256)
        operand = other if choose(2) else 1 << 25 | choose(1 << 12)  # or an immediate
        return 0xE0000000 | choose(5) << 21 | register << 16 | result << 12 | operand

    program.parent.mkdir(exist_ok=True)
    words, source = program.with_suffix(".bin"), program.with_suffix(".s")
    words.write_bytes(b"".join(struct.pack("<I", instruction()) for _ in range(instructions)))
    source.write_text(
        f'.global _start\n_start: .incbin "{words}"\n'
        f"mov r0, #0\nmov r7, #1\nsvc {1 if simplescalar else 0}\n"
    )
    return _compile(source, program)
