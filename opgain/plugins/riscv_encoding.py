"""Picks an instruction's pattern in RISC-V's custom opcodes."""

import zlib
from collections.abc import Iterator

from opgain.plugins.model import Encoding, Instruction
from opgain.targets.riscv import CUSTOM_OPCODES, OPCODE_BITS, RESULT_FIELD, SOURCE_FIELDS

_WORD = 0xFFFF_FFFF


def candidates(instruction: Instruction) -> Iterator[Encoding]:
    """Every pattern that it could have, those with registers in the standard's fields first."""
    for shifts in (_in_standard_fields(instruction), _packed(instruction)):
        if shifts is None:
            continue
        mask = _WORD & ~sum(_field(instruction, name, shift) for name, shift in shifts.items())
        spare = [bit for bit in range(OPCODE_BITS, 32) if mask >> bit & 1]
        count = len(CUSTOM_OPCODES) << len(spare)
        # Starting from the name keeps the choice the same, as a rule, whatever else is loaded.
        first = zlib.crc32(instruction.mnemonic.encode())
        for step in range(count):
            function, opcode = divmod((first + step) % count, len(CUSTOM_OPCODES))
            match = sum((function >> index & 1) << bit for index, bit in enumerate(spare))
            yield Encoding(mask, match | CUSTOM_OPCODES[opcode], shifts)


def _field(instruction: Instruction, operand: str, shift: int) -> int:
    return (1 << instruction.width(operand)) - 1 << shift


def _in_standard_fields(instruction: Instruction) -> dict[str, int] | None:
    """A core can then read its registers before it has decoded it."""
    shifts = dict.fromkeys(instruction.results[:1], RESULT_FIELD)
    registers = (name for name in instruction.operands if name not in instruction.immediates)
    others = sorted(
        (name for name in registers if name not in shifts), key=instruction.results.__contains__
    )
    shifts.update(zip(others, SOURCE_FIELDS, strict=False))
    for operand in sorted(instruction.operands, key=instruction.width, reverse=True):
        used = sum(_field(instruction, name, shift) for name, shift in shifts.items())
        places = range(32 - instruction.width(operand), OPCODE_BITS - 1, -1)
        free = (shift for shift in places if not used & _field(instruction, operand, shift))
        shift = shifts.get(operand) or next(free, None)
        if shift is None:
            return None
        shifts[operand] = shift
    return shifts


def _packed(instruction: Instruction) -> dict[str, int] | None:
    shifts, top = {}, OPCODE_BITS
    for operand in instruction.operands:
        shifts[operand] = top
        top += instruction.width(operand)
    return shifts if top <= 32 else None
