"""Where RISC-V leaves room for extensions."""

import zlib
from collections.abc import Iterator, Sequence

from opgain.targets.patterns import Encoding, Taken, decoder_rows, taken
from opgain.targets.target import Encodings, Operands

_WORD = 0xFFFF_FFFF
CUSTOM_OPCODES = (0b0001011, 0b0101011, 0b1011011, 0b1111011)
_OPCODE_BITS = 7
_RESULT_FIELD = 7
_SOURCE_FIELDS = (15, 20, 27)
"""The lowest bits of rs1, rs2 and rs3."""

# What RISC-V keeps for itself beside what the decoder knows at full size.
_RESERVED = (
    ("compressed instructions", "....... ..... ..... ... ..... ......0"),
    ("compressed instructions", "....... ..... ..... ... ..... .....01"),
    ("instructions of over 32 bits", "....... ..... ..... ... ..... ..11111"),
    ("system instructions", "....... ..... ..... ... ..... 1110011"),
)


class RiscvEncodings(Encodings):
    pattern_entry = "riscv_pattern"
    register_bits = 5
    pattern_bits = 32
    field_ends = (7, 12, 15, 20, 25)
    has_carry = False
    room = " on RISC-V, where a register takes 5 and each of four custom opcodes has 25"

    def taken(self) -> Sequence[Taken]:
        owned = (*(taken(*row) for row in _RESERVED), *decoder_rows("rv32im"))
        return [row._replace(owner=f"RISC-V's {row.owner}") for row in owned]

    def candidates(self, instruction: Operands) -> Iterator[Encoding]:
        """In the custom opcodes; those with registers in the standard's fields first."""
        for shifts in (_in_standard_fields(instruction), _packed(instruction)):
            if shifts is None:
                continue
            mask = _WORD & ~sum(_field(instruction, name, shift) for name, shift in shifts.items())
            spare = [bit for bit in range(_OPCODE_BITS, 32) if mask >> bit & 1]
            count = len(CUSTOM_OPCODES) << len(spare)
            # Starting from the name keeps the choice the same, as a rule, whatever else is loaded.
            first = zlib.crc32(instruction.mnemonic.encode())
            for step in range(count):
                function, opcode = divmod((first + step) % count, len(CUSTOM_OPCODES))
                match = sum((function >> index & 1) << bit for index, bit in enumerate(spare))
                yield Encoding(mask, match | CUSTOM_OPCODES[opcode], shifts)


def _field(instruction: Operands, operand: str, shift: int) -> int:
    return (1 << instruction.width(operand)) - 1 << shift


def _in_standard_fields(instruction: Operands) -> dict[str, int] | None:
    """A core can then read its registers before it has decoded it."""
    shifts = dict.fromkeys(instruction.results[:1], _RESULT_FIELD)
    registers = (name for name in instruction.operands if not instruction.is_immediate(name))
    others = sorted(
        (name for name in registers if name not in shifts), key=instruction.results.__contains__
    )
    shifts.update(zip(others, _SOURCE_FIELDS, strict=False))
    for operand in sorted(instruction.operands, key=instruction.width, reverse=True):
        used = sum(_field(instruction, name, shift) for name, shift in shifts.items())
        places = range(32 - instruction.width(operand), _OPCODE_BITS - 1, -1)
        free = (shift for shift in places if not used & _field(instruction, operand, shift))
        shift = shifts.get(operand) or next(free, None)
        if shift is None:
            return None
        shifts[operand] = shift
    return shifts


def _packed(instruction: Operands) -> dict[str, int] | None:
    shifts, top = {}, _OPCODE_BITS
    for operand in instruction.operands:
        shifts[operand] = top
        top += instruction.width(operand)
    return shifts if top <= 32 else None
