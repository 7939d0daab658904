"""Reads bit patterns, refuses those that overlap, and picks free ones."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace

from opgain.base.errors import InputError, located
from opgain.base.wording import find_name, shown, suggest
from opgain.plugins.model import REGISTER_BITS, Encoding, Extension, Instruction
from opgain.targets.armv5te import TAKEN, TRAP, Taken

_BITS = 28
_PC = 15
_ALWAYS = 0xE000_0000

# Free patterns come from `011x xxxx xxxx xxxx xxxx xxx1 xxxx`, which ARMv5TE leaves undefined.
_FREE_MASK, _FREE_MATCH = 0x0E00_0010, 0x0600_0010
_FREE_LOW, _FREE_HIGH = 5, 25


def parse_pattern(pattern: str, instruction: Instruction) -> Encoding:
    """Reads `cond 0000 0101 RdHi RdLo Rm 1001 Rn`, from bit 31 down."""
    words = pattern.split()
    if not words or words[0].lower() not in ("cond", "cccc"):
        raise InputError("the pattern must start with 'cond', which stands for bits 31..28.")
    mask = match = length = 0
    ends: dict[str, int] = {}
    for word in words[1:]:
        operand = find_name(word, instruction.operands)
        if operand in ends:
            raise InputError(f"the pattern has {operand} twice; keep one.")
        bits = word.replace("_", "")
        if operand is None and not re.fullmatch("[01]+", bits):
            raise InputError(_not_bits(word, instruction))
        width = instruction.width(operand) if operand else len(bits)
        mask, match, length = mask << width, match << width, length + width
        if operand:
            ends[operand] = length
        else:
            mask, match = mask | (1 << width) - 1, match | int(bits, 2)
    if missing := [operand for operand in instruction.operands if operand not in ends]:
        raise InputError(f"the pattern has no place for {missing[0]}; put its name where it goes.")
    if length < _BITS:
        raise InputError(
            f"the pattern leaves {_BITS - length} of the 32 bits undefined; fill them with 0 or 1."
        )
    if length > _BITS:
        raise InputError(f"the pattern has {length + 4} bits; make it 32.")
    return Encoding(mask, match, {operand: _BITS - end for operand, end in ends.items()})


def _not_bits(word: str, instruction: Instruction) -> str:
    if re.fullmatch(r"[01xX.?*_-]+", word):
        return f"the pattern leaves bits undefined in {shown(word)}; make each 0 or 1."
    advice = suggest(word, instruction.operands)
    return f"{shown(word)} in the pattern is neither bits nor an operand of the syntax.{advice}"


def format_pattern(instruction: Instruction) -> str:
    """The text that `parse_pattern` takes back."""
    encoding = instruction.bits
    tops = {shift + instruction.width(name): name for name, shift in encoding.shifts.items()}
    text, top = "cond ", _BITS
    while top:
        if top in tops:
            text += f" {tops[top]} "
            top = encoding.shifts[tops[top]]
        else:
            top -= 1
            text += str(encoding.match >> top & 1) + ("" if top % 4 else " ")
    return " ".join(text.split())


def place(extensions: Sequence[Extension]) -> tuple[Extension, ...]:
    """The same extensions with every instruction encoded, none overlapping anything."""
    taken = list(TAKEN)
    placed: dict[str, Instruction] = {}
    pending = [(owner, item) for owner in extensions for item in owner.instructions]
    # Given patterns go first, then those that need most room.
    pending.sort(key=lambda pair: (0, 0, "") if pair[1].encoding else _rank(pair[1]))
    for extension, instruction in pending:
        with located(f"{extension.file}: {instruction.mnemonic}"):
            encoded = (_checked if instruction.encoding else _pick)(instruction, taken)
        placed[instruction.mnemonic] = encoded
        owner = f"{instruction.mnemonic} of the extension {extension.name}"
        taken.append(Taken(owner, encoded.bits.mask, encoded.bits.match))
    return tuple(
        replace(owner, instructions=tuple(placed[item.mnemonic] for item in owner.instructions))
        for owner in extensions
    )


def _operand_bits(instruction: Instruction) -> int:
    return sum(map(instruction.width, instruction.operands))


def _rank(instruction: Instruction) -> tuple[int, int, str]:
    return 1, -_operand_bits(instruction), instruction.mnemonic


def _checked(instruction: Instruction, taken: Sequence[Taken]) -> Instruction:
    if other := _overlap(instruction, taken):
        example = _ALWAYS | instruction.bits.match | other.match
        raise InputError(
            f"the pattern overlaps {other.owner}, for example in {example:#010x}; "
            "change it, or leave it out to have a free one picked."
        )
    return instruction


def _overlap(instruction: Instruction, taken: Sequence[Taken]) -> Taken | None:
    encoding = instruction.bits
    # A word with pc in a register field stays undefined, so it is as good a trap as before.
    registers = (*instruction.sources, *instruction.results)
    spares_trap = any(TRAP.match >> encoding.shifts[name] & _PC == _PC for name in registers)
    for other in taken if spares_trap else (*taken, TRAP):
        if (encoding.match ^ other.match) & encoding.mask & other.mask == 0:
            return other
    return None


def _pick(instruction: Instruction, taken: Sequence[Taken]) -> Instruction:
    """Packs the operands from the bottom, and takes the bits above them as an opcode."""
    shifts, mask, top = {}, (1 << _BITS) - 1, _FREE_LOW
    low = next((o for o in instruction.operands if instruction.width(o) <= REGISTER_BITS), None)
    for operand in instruction.operands:
        shifts[operand] = 0 if operand == low else top
        top += 0 if operand == low else instruction.width(operand)
        mask &= ~((1 << instruction.width(operand)) - 1 << shifts[operand])
    opcodes = 1 << _FREE_HIGH - top if top <= _FREE_HIGH else 0
    nearby = [
        other for other in taken if (other.match ^ _FREE_MATCH) & other.mask & _FREE_MASK == 0
    ]
    # Starting from the name keeps the choice the same, as a rule, whatever else is loaded.
    first = zlib.crc32(instruction.mnemonic.encode())
    for step in range(opcodes):
        match = _FREE_MATCH | (first + step) % opcodes << top
        candidate = replace(instruction, encoding=Encoding(mask, match, shifts))
        if _overlap(candidate, nearby) is None:
            return candidate
    raise InputError(
        f"no free pattern has room for its {_operand_bits(instruction)} bits of operands; narrow "
        "an immediate, let a result share a source's register, or load fewer extensions."
    )
