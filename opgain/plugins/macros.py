"""Writes the macros that teach GNU `as` the extensions' instructions."""

from collections.abc import Iterator, Sequence

from opgain.plugins.model import REGISTER_BITS, Extension, Instruction
from opgain.targets import riscv
from opgain.targets.armv5te import CONDITIONS

PATCHED_EXTENSION = "mulgf"
"""The one that the patched assembler knows by itself."""

_ARM_REGISTERS = {
    **{f"r{number}": number for number in range(15)},
    **{f"a{number + 1}": number for number in range(4)},
    **{f"v{number + 1}": number + 4 for number in range(8)},
    **{"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14},
}

_RISCV_REGISTERS = {
    **{f"x{number}": number for number in range(32)},
    **{name: number for number, name in enumerate(riscv.REGISTER_NAMES)},
    "fp": 8,
}

_HELPERS = r"""
.macro opgain_register mnemonic, name, shift
  .ifdef ".Lopgain_register_\name"
    .set .Lopgain_word, .Lopgain_word | (".Lopgain_register_\name" << \shift)
  .else
    .error "\mnemonic takes the registers {registers}, not \name"
  .endif
.endm

.macro opgain_value mnemonic, given, shift, limit
  .if (.Lopgain_value < 0) || (.Lopgain_value > \limit)
    .error "\mnemonic takes an immediate from 0 to \limit, not \given"
  .endif
  .set .Lopgain_word, .Lopgain_word | (.Lopgain_value << \shift)
.endm
"""

# A macro cannot cut its argument, so each way to write an address is a symbol of its own.
_ADDRESS_HELPER = r"""
.macro opgain_address mnemonic, given, shift, kind, example
  .ifdef ".Lopgain_\kind\given"
    .set .Lopgain_word, .Lopgain_word | (".Lopgain_\kind\given" << \shift)
  .else
    .error "\mnemonic takes an address such as \example, not \given"
  .endif
.endm
"""

_RISCV_HELPERS = r"""
.macro opgain_immediate mnemonic, given, shift, limit
  .set .Lopgain_value, \given
  opgain_value \mnemonic, "\given", \shift, \limit
.endm
"""

_ARM_HELPERS = r"""
@ An expression cannot start with '#', and a macro cannot cut its argument. So the argument is
@ copied a character at a time, by a macro that redefines itself around what it has so far.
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

.macro opgain_immediate mnemonic, given, shift, limit
  opgain_collect "0+"
  .irpc character, "\given"
    .ifnc "\character", "#"
      .ifnc "\character", " "
        opgain_append "\character"
      .endif
    .endif
  .endr
  opgain_append
  opgain_value \mnemonic, "\given", \shift, \limit
.endm

@ The compiler's own .arch switches extensions off, so each use switches this one on. The macro
@ steps aside meanwhile, to let the assembler's instruction of the same name through.
.macro opgain_native extension, mnemonic
  .macro \mnemonic operands:vararg
    .purgem \mnemonic
    .arch_extension \extension
    \mnemonic \operands
    opgain_native \extension, \mnemonic
  .endm
.endm
"""


def spelling(instruction: Instruction) -> str:
    """Its mnemonic in assembly language, where RISC-V's own keep their meaning."""
    name = instruction.mnemonic
    return (
        f"x.{name}" if instruction.family == "riscv" and riscv.is_standard_mnemonic(name) else name
    )


def assembler_macros(extensions: Sequence[Extension], patched: bool, family: str = "arm") -> str:
    is_arm = family == "arm"
    # Under -flto the assembler is given the file twice.
    lines = [".ifndef .Lopgain_register_sp"]
    registers = {
        written: number
        for name, number in (_ARM_REGISTERS if is_arm else _RISCV_REGISTERS).items()
        for written in (name, name.upper())
    }
    lines += [f".set .Lopgain_register_{name}, {number}" for name, number in registers.items()]
    if any(item.memory for extension in extensions for item in extension.instructions):
        lines += [
            f'.set ".Lopgain_{kind}[{name}]{ending}", {number}'
            for kind, ending in (("fixed", ""), ("moving", "!"))
            for name, number in registers.items()
        ]
        lines.append(_ADDRESS_HELPER)
    lines.append(_HELPERS.format(registers="r0 to r14" if is_arm else "x0 to x31"))
    lines.append(_ARM_HELPERS if is_arm else _RISCV_HELPERS)
    for extension in extensions:
        for instruction in extension.instructions:
            if patched and extension.name == PATCHED_EXTENSION:
                lines += (
                    f"opgain_native {extension.name}, {instruction.mnemonic}{condition}"
                    for condition in CONDITIONS
                )
            else:
                lines += _encoder(instruction)
    return "\n".join([*lines, ".endif\n"])


def _encoder(instruction: Instruction) -> list[str]:
    name, shifts = instruction.mnemonic, instruction.bits.shifts
    formal = "".join(f", operand{index}:req" for index in range(len(instruction.operands)))
    lines = [
        f".macro opgain_encode_{name} condition{formal}",
        rf"  .set .Lopgain_word, (\condition << 28) | {instruction.bits.match:#x}",
    ]
    for index, operand in enumerate(instruction.operands):
        arguments = rf'{name}, "\operand{index}", {shifts[operand]}'
        if operand in instruction.immediates:
            banks = (word.words for word in instruction.indexed if word.index == operand)
            limit = min((1 << instruction.width(operand), *banks)) - 1
            lines.append(f"  opgain_immediate {arguments}, {limit}")
        elif instruction.memory and operand == instruction.memory.base:
            kind = "moving" if instruction.memory.increments else "fixed"
            example = instruction.written(operand, "a1")
            lines.append(f'  opgain_address {arguments}, {kind}, "{example}"')
        else:
            lines.append(f"  opgain_register {arguments}")
    mask = (1 << REGISTER_BITS[instruction.family]) - 1
    for pair, complaint in _distinct_registers(instruction):
        first, second = (f"((.Lopgain_word >> {shifts[operand]}) & {mask})" for operand in pair)
        lines += [f"  .if {first} == {second}", f'    .error "{name} {complaint}"', "  .endif"]
    is_arm = instruction.family == "arm"
    lines += [f"  {'.inst' if is_arm else '.insn 4,'} .Lopgain_word", ".endm"]
    passed = r", \operands" if instruction.operands else r" \operands"
    for suffix, code in CONDITIONS.items() if is_arm else [("", 0)]:
        body = f"opgain_encode_{name} {code}{passed}"
        if instruction.writes_carry and code != CONDITIONS[""]:
            body = f'.error "{name} sets the carry, and so takes no condition"'
        lines += [f".macro {spelling(instruction)}{suffix} operands:vararg", f"  {body}", ".endm"]
    return lines


def _distinct_registers(instruction: Instruction) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each pair of operands that must not be one register, and what to say if it is."""
    if len(instruction.results) == 2:
        yield instruction.results, "needs two different registers for its results"
    if (memory := instruction.memory) and (memory.increments or memory.stores):
        others = (*instruction.results, *(instruction.sources if memory.increments else ()))
        for other in dict.fromkeys(others):
            yield (memory.base, other), f"needs different registers for {memory.base} and {other}"
