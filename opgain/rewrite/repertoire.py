"""The instructions to put in, and what each costs on the machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from opgain.base.compiled import load_simulator
from opgain.base.errors import InputError
from opgain.plugins.model import Instruction
from opgain.rewrite.expressions import low_bits
from opgain.rewrite.image import Assembler, Image, marked
from opgain.targets.dialect import Dialect

if TYPE_CHECKING:
    from opgain._simulator import Decoder, Matcher

_WORD_BYTES = 4


def obstacle(instruction: Instruction, decoder: "Decoder") -> str | None:
    """Why no compiled code can stand for it."""
    if instruction.has_state or decoder.keeps_state(instruction.mnemonic):
        return "it has hidden state, which compiled code keeps nowhere"
    if instruction.reads_carry or instruction.writes_carry:
        return "it uses the carry flag"
    if instruction.memory and instruction.memory.bytes > _WORD_BYTES:
        return "its memory operand is wider than a word"
    return None if instruction.writes_something else "it has no result"


def line_of(instruction: Instruction, operands: Mapping[str, int], dialect: Dialect) -> str:
    """`operands` has the number of each register, and the value of each immediate."""
    word = instruction.bits.match | instruction.target.encodings.always
    texts = {}
    for name, number in operands.items():
        word |= (number & low_bits(instruction.width(name))) << instruction.bits.shifts[name]
        texts[name] = str(number) if instruction.is_immediate(name) else dialect.names[number]
    said = f"{instruction.mnemonic} {instruction.operand_text(texts)}"
    return f"{instruction.target.syntax.word_directive} {word:#010x}\t{dialect.comment} {said}"


def operands_in(instruction: Instruction, word: int) -> dict[str, int]:
    operands = {}
    for name in instruction.operands:
        width = instruction.width(name)
        bits = word >> instruction.bits.shifts[name] & low_bits(width)
        operands[name] = bits - (bits >> width - 1 << width) * (name in instruction.signed)
    return operands


@dataclass(frozen=True)
class Repertoire:
    instructions: Mapping[str, Instruction]
    cycles: Mapping[str, float]
    """At most, where the operands decide."""
    copy_cycles: float
    matcher: "Matcher"


def repertoire_of(
    instructions: Sequence[Instruction], decoder: "Decoder", assembler: Assembler, dialect: Dialect
) -> Repertoire:
    free = sorted(dialect.names.keys() - dialect.reserved - {dialect.link})
    lines = [
        line_of(one, dict(zip(one.operands, free, strict=False)), dialect) for one in instructions
    ]
    lines = [*dialect.preamble, *lines, dialect.copy(free[0], free[1])]
    spans = [(at, at + 1) for at in range(len(dialect.preamble), len(lines))]
    image = Image(assembler.linked(marked(lines, spans)))
    *costs, copy = (sum(one.cycles for one in code or ()) for code in image.decode(decoder))
    cycles = dict(zip((one.mnemonic for one in instructions), costs, strict=True))
    try:
        matcher = load_simulator().Matcher(decoder, list(cycles))
    except RuntimeError as error:
        raise InputError(str(error)) from None
    for name in cycles:
        extra = max(one.most_extra_latency for one in matcher.outputs if one.mnemonic == name)
        # A clocked module's cycles stand in place of its unit's one.
        cycles[name] += max(extra - decoder.is_clocked(name), 0)
    return Repertoire({one.mnemonic: one for one in instructions}, cycles, copy, matcher)
