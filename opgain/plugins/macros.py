"""Writes the macros that teach GNU `as` the extensions' instructions."""

from collections.abc import Collection, Iterator, Sequence

from opgain.plugins.model import Extension, Instruction, MemoryOperand
from opgain.targets.target import Syntax

# A macro cannot cut its argument. So `opgain_append` copies one a character at a time, and
# redefines itself around what it has so far. Given no character, it evaluates the whole.
_HELPERS = r"""
.macro opgain_collect text
  .macro opgain_append character
    .purgem opgain_append
    .ifb \character
      .set .Lopgain_value, \text
    .else
      opgain_collect "\text\character"
    .endif
  .endm
.endm

.macro opgain_register mnemonic, name, shift
  .ifdef ".Lopgain_register_\name"
    .set .Lopgain_word, .Lopgain_word | (".Lopgain_register_\name" << \shift)
  .else
    .error "\mnemonic takes the registers {registers}, not \name"
  .endif
.endm

.macro opgain_value mnemonic, given, shift, limit
  .if \limit < 0
    .set .Lopgain_fits, (.Lopgain_value >= \limit) && (.Lopgain_value <= ~(\limit))
    .set .Lopgain_value, .Lopgain_value & ~(2 * (\limit))
  .elseif (.Lopgain_value < 0) || (.Lopgain_value > \limit)
    .error "\mnemonic takes an immediate from 0 to \limit, not \given"
  .endif
  .set .Lopgain_word, .Lopgain_word | (.Lopgain_value << \shift)
.endm
"""

# Each way to write a register in an address is a symbol of its own. A comma ends an argument even
# within brackets, so `[a0, a1]` comes as two.
_ADDRESS_PARTS = {
    "fixed": "[{}]",
    "moving": "[{}]!",
    "base": "[{}",
    "index": "{}]",
    "moving_index": "{}]!",
}
_ADDRESS_HELPER = r"""
.macro opgain_address mnemonic, given, shift, kind, example
  .ifdef ".Lopgain_\kind\given"
    .set .Lopgain_word, .Lopgain_word | (".Lopgain_\kind\given" << \shift)
  .else
    .error "\mnemonic takes an address such as \example, not \given"
  .endif
.endm

.macro opgain_offset mnemonic, given, ending, example
  .set .Lopgain_ending, 0
  opgain_collect "0+"
  .irpc character, "\given"
    .ifc "\character", "]"
      .set .Lopgain_ending, .Lopgain_ending * 4 + 1
    .else
      .ifc "\character", "!"
        .set .Lopgain_ending, .Lopgain_ending * 4 + 2
      .else
        .ifnc "\character", " "
          .set .Lopgain_ending, .Lopgain_ending * 4
          .ifnc "\character", "#"
            opgain_append "\character"
          .endif
        .endif
      .endif
    .endif
  .endr
  opgain_append
  .if .Lopgain_ending != \ending
    .error "\mnemonic takes an address such as \example, not \given"
  .endif
.endm
"""
_ENDINGS = {"]": 1, "]!": 1 * 4 + 2}
"""As `opgain_offset` numbers them."""


def assembler_macros(
    extensions: Sequence[Extension], native: Collection[str], syntax: Syntax
) -> str:
    """`native` names the extensions that the assembler knows by itself."""
    # Under -flto the assembler is given the file twice.
    lines = [".ifndef .Lopgain_register_sp"]
    registers = {
        written: number
        for name, number in syntax.registers.items()
        for written in (name, name.upper())
    }
    lines += [f".set .Lopgain_register_{name}, {number}" for name, number in registers.items()]
    if any(item.memory for extension in extensions for item in extension.instructions):
        lines += [
            f'.set ".Lopgain_{kind}{form.format(name)}", {number}'
            for kind, form in _ADDRESS_PARTS.items()
            for name, number in registers.items()
        ]
        lines.append(_ADDRESS_HELPER)
    lines.append(_HELPERS.format(registers=syntax.register_range))
    lines.append(syntax.macros)
    for extension in extensions:
        for instruction in extension.instructions:
            if extension.name in native:
                lines += (
                    f"opgain_native {extension.name}, {instruction.mnemonic}{condition}"
                    for condition in syntax.conditions
                )
            else:
                lines += _encoder(instruction, syntax)
    return "\n".join([*lines, ".endif\n"])


def _encoder(instruction: Instruction, syntax: Syntax) -> list[str]:
    name, shifts = instruction.mnemonic, instruction.bits.shifts
    written = _arguments(instruction)
    formal = "".join(f", operand{index}:req" for index in range(len(written)))
    lines = [
        f".macro opgain_encode_{name} condition{formal}",
        rf"  .set .Lopgain_word, \condition | {instruction.bits.match:#x}",
    ]
    for index, operand in enumerate(written):
        lines += _operand(instruction, operand, rf"\operand{index}")
    mask = (1 << instruction.target.encodings.register_bits) - 1
    for pair, complaint in _distinct_registers(instruction):
        first, second = (f"((.Lopgain_word >> {shifts[operand]}) & {mask})" for operand in pair)
        lines += [f"  .if {first} == {second}", f'    .error "{name} {complaint}"', "  .endif"]
    lines += [f"  {syntax.word_directive} .Lopgain_word", ".endm"]
    passed = r", \operands" if instruction.operands else r" \operands"
    for suffix, bits in syntax.conditions.items():
        body = [*syntax.condition_checks(name, suffix), f"opgain_encode_{name} {bits:#x}{passed}"]
        if instruction.writes_carry and syntax.is_conditional(suffix):
            body = [f'.error "{name} sets the carry, and so takes no condition"']
        lines += [f".macro {instruction.spelling}{suffix} operands:vararg", *body, ".endm"]
    return lines


def _arguments(instruction: Instruction) -> list[str | None]:
    """The operands, with None for a fixed offset."""
    arguments: list[str | None] = [*instruction.operands]
    if (memory := instruction.memory) and memory.is_displaced and not memory.added:
        arguments.insert(arguments.index(memory.base) + 1, None)
    return arguments


def _operand(instruction: Instruction, operand: str | None, given: str) -> list[str]:
    """The lines that put the macro's argument `given` into the word."""
    name, memory = instruction.mnemonic, instruction.memory
    if memory and (operand == memory.base or (memory.is_displaced and operand == memory.added)):
        return _address_part(instruction, memory, operand, given)
    assert operand is not None
    if instruction.is_immediate(operand):
        return _immediate(instruction, operand, given, "opgain_immediate")
    return [f'  opgain_register {name}, "{given}", {instruction.bits.shifts[operand]}']


def _immediate(instruction: Instruction, operand: str, given: str, macro: str) -> list[str]:
    name = instruction.mnemonic
    banks = (word.words for word in instruction.indexed if word.index == operand)
    limit = min((1 << instruction.width(operand), *banks)) - 1
    if operand in instruction.signed:  # a limit below zero is its lowest value
        limit = -(1 << instruction.width(operand) - 1)
    lines = [f'  {macro} {name}, "{given}", {instruction.bits.shifts[operand]}, {limit}']
    if limit < 0:
        complaint = f"takes an immediate from {limit} to {~limit}, not {given}"
        lines += ["  .ifeq .Lopgain_fits", f'    .error "{name} {complaint}"', "  .endif"]
    return lines


def _address_part(
    instruction: Instruction, memory: MemoryOperand, operand: str | None, given: str
) -> list[str]:
    name, ending = instruction.mnemonic, "]" + "!" * memory.increments
    added = f", {'a2' if memory.index else memory.constant or 1}" * memory.is_displaced
    example = f'"[a1{added}{ending}"'
    if operand is not None and operand != memory.immediate:
        if operand == memory.index:
            kind = "moving_index" if memory.increments else "index"
        else:
            kind = "base" if memory.is_displaced else "moving" if memory.increments else "fixed"
        shift = instruction.bits.shifts[operand]
        return [f'  opgain_address {name}, "{given}", {shift}, {kind}, {example}']
    lines = [f'  opgain_offset {name}, "{given}", {_ENDINGS[ending]}, {example}']
    if operand is not None:
        return lines + _immediate(instruction, operand, given, "opgain_value")
    return [
        *lines,
        f"  .if .Lopgain_value != {memory.constant}",
        f'    .error "{name} takes only the offset {memory.constant}, not {given}"',
        "  .endif",
    ]


def _distinct_registers(instruction: Instruction) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each pair of operands that must not be one register, and what to say if it is."""
    if len(instruction.results) == 2:
        yield instruction.results, "needs two different registers for its results"
    if (memory := instruction.memory) and (memory.increments or memory.stores):
        others = (*instruction.results, *(instruction.sources if memory.increments else ()))
        for other in dict.fromkeys(others):
            yield (memory.base, other), f"needs different registers for {memory.base} and {other}"
    if memory and memory.index:
        changing = (*[memory.base] * memory.increments, *instruction.results * memory.stores)
        for other in changing:
            yield (other, memory.index), f"needs different registers for {other} and {memory.index}"
