"""RISC-V as GCC writes it, for rewriting."""

import re
from collections.abc import Mapping

from opgain.targets.dialect import Dialect
from opgain.targets.riscv.syntax import REGISTER_NAMES, RiscvSyntax

# A symbol may have a register's name, but it stands only inside a relocation's brackets.
_OPERAND = re.compile(r"%\w+\([^()]*\)|[\w.$]+")
_TAKE_A_SYMBOL = ("la", "lla", "la.tls.gd", "la.tls.ie")
_ACCESSES = ("lb", "lbu", "lh", "lhu", "lw", "sb", "sh", "sw")


class RiscvDialect(Dialect):
    comment = "#"
    names = dict(enumerate(REGISTER_NAMES))  # noqa: RUF012  (nothing changes it)
    zero = 0
    linker_shortens = True
    filler = "c.nop"
    temporaries = frozenset({32, 33})
    stack_pointer = 2
    link = 1
    reserved = frozenset({0, 2, 3, 4})
    preserved = frozenset({8, 9, *range(18, 28)})
    system_call_reads = frozenset(range(10, 18))

    def renamed(self, line: str, reads: Mapping[int, int], writes: Mapping[int, int]) -> str:
        mnemonic, operands = line.split(None, 1)

        def rename(operand: re.Match[str]) -> str:
            place = RiscvSyntax.registers.get(operand[0])
            if place is None:
                return operand[0]
            chosen = writes if writes and operand.start() == 0 else reads
            return REGISTER_NAMES[chosen.get(place, place)]

        return f"{mnemonic}\t{_OPERAND.sub(rename, operands)}"

    def is_rigid(self, line: str) -> bool:
        """A bare symbol makes a line two instructions, with a register between them."""
        mnemonic = line.split()[0]
        return mnemonic in _TAKE_A_SYMBOL or (mnemonic in _ACCESSES and not line.endswith(")"))

    def copy(self, to: int, source: int) -> str:
        return f"mv\t{REGISTER_NAMES[to]},{REGISTER_NAMES[source]}"

    def widened(self, line: str) -> str | None:
        return f".option push\n\t.option norvc\n\t{line}\n\t.option pop"
