"""One module for each instruction set, and the reading of its ELF files."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Target:
    """A value of `core.isa`, and what it takes to compile for it."""

    name: str
    title: str
    family: str
    """`arm` or `riscv`, as plug-ins know it."""
    tool_prefix: str
    flags: tuple[str, ...]

    def tool(self, name: str) -> str:
        return f"{self.tool_prefix}-{name}"

    def runs(self, code: "Target") -> bool:
        return code is self or (code, self) == (RV32IM, RV32IMC)


def _riscv_flags(base: str) -> tuple[str, ...]:
    return f"-march={base}_zicsr_zifencei_zba_zbb_zbc", "-mabi=ilp32"


ARMV5TE = Target("armv5te", "ARM", "arm", "arm-none-eabi", ("-marm", "-march=armv5te"))
RV32IM = Target("rv32im", "RISC-V", "riscv", "riscv64-unknown-elf", _riscv_flags("rv32im"))
RV32IMC = replace(RV32IM, name="rv32imc", title="compressed RISC-V", flags=_riscv_flags("rv32imc"))

FAMILIES = {target.family: target for target in (ARMV5TE, RV32IM)}
TARGETS = {target.name: target for target in (ARMV5TE, RV32IM, RV32IMC)}
