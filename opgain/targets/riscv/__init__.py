"""32-bit RISC-V, without compressed code and with it."""

from collections.abc import Sequence

from opgain.targets.program import ElfHeader
from opgain.targets.riscv.dialect import RiscvDialect
from opgain.targets.riscv.encodings import RiscvEncodings
from opgain.targets.riscv.real_core import RiscvRealCore
from opgain.targets.riscv.start_up import START_UP
from opgain.targets.riscv.syntax import RiscvSyntax
from opgain.targets.riscv.toolchain import RiscvToolchain
from opgain.targets.target import Target

# In an ELF file's flags.
_COMPRESSED, _FLOAT_REGISTERS, _SIXTEEN_REGISTERS = 1, 6, 8


def _elf_flaw(file: ElfHeader) -> str | None:
    if file.flags & (_FLOAT_REGISTERS | _SIXTEEN_REGISTERS):
        return "has the calling convention of a core with floating point or with 16 registers"
    return None


def _target(name: str, title: str, compressed: bool) -> Target:
    def flags_with(standard: Sequence[str]) -> tuple[str, ...]:
        parts = (name, "zicsr", "zifencei", *standard)
        return f"-march={'_'.join(parts)}", "-mabi=ilp32"

    def recognises(file: ElfHeader) -> bool:
        return file.machine == "EM_RISCV" and bool(file.flags & _COMPRESSED) == compressed

    return Target(
        name=name,
        title=title,
        toolchain=RiscvToolchain(),
        encodings=RiscvEncodings(),
        syntax=RiscvSyntax(),
        flags_with=flags_with,
        recognises=recognises,
        elf_flaw=_elf_flaw,
        start_up=START_UP,
        also_runs=("rv32im",) if compressed else (),
        bitmanip=("zba", "zbb"),
        dialect=RiscvDialect(),
        real_core=RiscvRealCore(),
    )


TARGETS = {
    target.name: target
    for target in (
        _target("rv32im", "RISC-V", compressed=False),
        _target("rv32imc", "compressed RISC-V", compressed=True),
    )
}
