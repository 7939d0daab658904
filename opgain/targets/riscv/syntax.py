"""RISC-V's registers, and the mnemonics that compilers write."""

import re

from opgain.targets.patterns import decoder_rows
from opgain.targets.target import Syntax

REGISTER_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{number}" for number in range(8)),
    *(f"s{number}" for number in range(2, 12)),
    *(f"t{number}" for number in range(3, 7)),
)

_REGISTERS = {
    **{f"x{number}": number for number in range(32)},
    **{name: number for number, name in enumerate(REGISTER_NAMES)},
    "fp": 8,
}

# What the assembler takes beside the mnemonics of the decoder's rows.
_FURTHER_MNEMONICS = (
    "ebreak csrrw csrrs csrrc csrs csrc csrwi csrsi csrci csrrwi csrrsi csrrci "
    "rdcycleh rdtimeh rdinstret rdinstreth zext.b "
    "nop li la lla mv not neg seqz snez sltz sgtz sgt sgtu beqz bnez blez bgez bltz bgtz "
    "bgt ble bgtu bleu j jr ret call tail jump unimp"
)

_MACROS = r"""
.macro opgain_immediate mnemonic, given, shift, limit
  .set .Lopgain_value, \given
  opgain_value \mnemonic, "\given", \shift, \limit
.endm
"""


class RiscvSyntax(Syntax):
    registers = _REGISTERS
    register_range = "x0 to x31"
    word_directive = ".insn 4,"
    has_dots = True
    macros = _MACROS

    def spelling(self, mnemonic: str) -> str:
        """A macro with a standard name would catch what the compiler writes."""
        standard = (*(row.owner for row in decoder_rows("rv32im")), *_FURTHER_MNEMONICS.split())
        return f"x.{mnemonic}" if mnemonic in standard else mnemonic

    def like_objdump(self, text: str) -> str:
        mnemonic, _, operands = text.partition(" ")
        named = re.sub(r"\bx(\d+)", lambda number: REGISTER_NAMES[int(number[1])], operands)
        return f"{mnemonic} {named.replace('#', '').replace(', ', ',')}".strip()
