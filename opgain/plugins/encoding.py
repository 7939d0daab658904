"""Reads bit patterns, refuses those that overlap, and picks free ones."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from opgain.base.errors import InputError, located
from opgain.base.wording import find_name, shown, suggest
from opgain.plugins import riscv_encoding
from opgain.plugins.model import REGISTER_BITS, Encoding, Extension, Instruction
from opgain.targets import riscv
from opgain.targets.armv5te import TAKEN, TRAP
from opgain.targets.patterns import Taken

_BITS = {"arm": 28, "riscv": 32}
_PC = 15
_ALWAYS = 0xE000_0000

# Free patterns come from `011x xxxx xxxx xxxx xxxx xxx1 xxxx`, which ARMv5TE leaves undefined.
_FREE_MASK, _FREE_MATCH = 0x0E00_0010, 0x0600_0010
_FREE_LOW, _FREE_HIGH = 5, 25


def parse_pattern(pattern: str, instruction: Instruction) -> Encoding:
    """Reads `cond 0000 0101 RdHi RdLo Rm 1001 Rn`, from bit 31 down. RISC-V's have no `cond`."""
    words, room = pattern.split(), _BITS[instruction.family]
    if instruction.family == "arm" and (not words or words.pop(0).lower() not in ("cond", "cccc")):
        raise InputError("the pattern must start with 'cond', which stands for bits 31..28.")
    mask = match = length = 0
    ends: dict[str, int] = {}
    for word in words:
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
    if length < room:
        raise InputError(
            f"the pattern leaves {room - length} of the 32 bits undefined; fill them with 0 or 1."
        )
    if length > room:
        raise InputError(f"the pattern has {length + 32 - room} bits; make it 32.")
    return Encoding(mask, match, {operand: room - end for operand, end in ends.items()})


def _not_bits(word: str, instruction: Instruction) -> str:
    if re.fullmatch(r"[01xX.?*_-]+", word):
        return f"the pattern leaves bits undefined in {shown(word)}; make each 0 or 1."
    advice = suggest(word, instruction.operands)
    return f"{shown(word)} in the pattern is neither bits nor an operand of the syntax.{advice}"


def format_pattern(instruction: Instruction) -> str:
    """The text that `parse_pattern` takes back."""
    encoding = instruction.bits
    tops = {shift + instruction.width(name): name for name, shift in encoding.shifts.items()}
    is_arm = instruction.family == "arm"
    text, top = "cond " if is_arm else "", _BITS[instruction.family]
    breaks = range(0, 32, 4) if is_arm else (7, 12, 15, 20, 25)
    while top:
        if top in tops:
            text += f" {tops[top]} "
            top = encoding.shifts[tops[top]]
        else:
            top -= 1
            text += str(encoding.match >> top & 1) + (" " if top in breaks else "")
    return " ".join(text.split())


def place(extensions: Sequence[Extension], family: str = "arm") -> tuple[Extension, ...]:
    """The same extensions with every instruction encoded, none overlapping anything.

    One that is not for this family of instruction sets is left as it is.
    """
    taken = list(TAKEN if family == "arm" else riscv.TAKEN)
    placed: dict[str, Instruction] = {}
    pending = [
        (owner, item if family == "arm" else item.for_riscv())
        for owner in extensions
        if owner.serves(family)
        for item in owner.instructions
    ]
    # Given patterns go first, then those that need most room.
    pending.sort(key=lambda pair: (0, 0, "") if pair[1].encoding else _rank(pair[1]))
    for extension, instruction in pending:
        with located(f"{extension.file}: {instruction.mnemonic}"):
            if family == "riscv" and (instruction.reads_carry or instruction.writes_carry):
                raise InputError(
                    "RISC-V has no carry flag; keep the carry in a hidden word, under state."
                )
            encoded = (_checked if instruction.encoding else _pick)(instruction, taken)
        placed[instruction.mnemonic] = encoded
        owner = f"{instruction.mnemonic} of the extension {extension.name}"
        taken.append(Taken(owner, encoded.bits.mask, encoded.bits.match))
    return tuple(
        replace(owner, instructions=tuple(placed[item.mnemonic] for item in owner.instructions))
        if owner.serves(family)
        else owner
        for owner in extensions
    )


def _operand_bits(instruction: Instruction) -> int:
    return sum(map(instruction.width, instruction.operands))


def _rank(instruction: Instruction) -> tuple[int, int, str]:
    return 1, -_operand_bits(instruction), instruction.mnemonic


def _checked(instruction: Instruction, taken: Sequence[Taken]) -> Instruction:
    if other := _overlap(instruction, taken):
        example = (
            (_ALWAYS if instruction.family == "arm" else 0) | instruction.bits.match | other.match
        )
        raise InputError(
            f"the pattern overlaps {other.owner}, for example in {example:#010x}; "
            "change it, or leave it out to have a free one picked."
        )
    return instruction


def _overlap(instruction: Instruction, taken: Sequence[Taken]) -> Taken | None:
    encoding = instruction.bits
    for other in (*taken, TRAP) if _could_hide_trap(instruction) else taken:
        if (encoding.match ^ other.match) & encoding.mask & other.mask == 0:
            return other
    return None


def _could_hide_trap(instruction: Instruction) -> bool:
    # A word with pc in a register field stays undefined, so it is as good a trap as before.
    shifts = [
        instruction.bits.shifts[name] for name in (*instruction.sources, *instruction.results)
    ]
    return instruction.family == "arm" and all(TRAP.match >> shift & _PC != _PC for shift in shifts)


def _pick(instruction: Instruction, taken: Sequence[Taken]) -> Instruction:
    if instruction.family == "arm":
        candidates = _arm_candidates(instruction)
        taken = [one for one in taken if (one.match ^ _FREE_MATCH) & one.mask & _FREE_MASK == 0]
        space = ""
    else:
        candidates = riscv_encoding.candidates(instruction)
        space = " on RISC-V, where a register takes 5 and each of four custom opcodes has 25"
    for encoding in candidates:
        candidate = replace(instruction, encoding=encoding)
        if _overlap(candidate, taken) is None:
            return candidate
    raise InputError(
        f"no free pattern has room for its {_operand_bits(instruction)} bits of operands{space}; "
        "narrow an immediate, let a result share a source's register, or load fewer extensions."
    )


def _arm_candidates(instruction: Instruction) -> Iterator[Encoding]:
    """Packs the operands from the bottom, and takes the bits above them as an opcode."""
    shifts, mask, top = {}, (1 << _BITS["arm"]) - 1, _FREE_LOW
    narrow = (o for o in instruction.operands if instruction.width(o) <= REGISTER_BITS["arm"])
    low = next(narrow, None)
    for operand in instruction.operands:
        shifts[operand] = 0 if operand == low else top
        top += 0 if operand == low else instruction.width(operand)
        mask &= ~((1 << instruction.width(operand)) - 1 << shifts[operand])
    opcodes = 1 << _FREE_HIGH - top if top <= _FREE_HIGH else 0
    # Starting from the name keeps the choice the same, as a rule, whatever else is loaded.
    first = zlib.crc32(instruction.mnemonic.encode())
    for step in range(opcodes):
        yield Encoding(mask, _FREE_MATCH | (first + step) % opcodes << top, shifts)
