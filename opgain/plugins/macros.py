"""Writes the macros that teach GNU `as` the extensions' instructions."""

from collections.abc import Sequence

from opgain.plugins.model import Extension, Instruction
from opgain.targets.armv5te import CONDITIONS

PATCHED_EXTENSION = "mulgf"
"""The one that the patched assembler knows by itself."""

_REGISTERS = {
    **{f"r{number}": number for number in range(15)},
    **{f"a{number + 1}": number for number in range(4)},
    **{f"v{number + 1}": number + 4 for number in range(8)},
    **{"sb": 9, "sl": 10, "fp": 11, "ip": 12, "sp": 13, "lr": 14},
}

_HELPERS = r"""
.macro opgain_register mnemonic, name, shift
  .ifdef ".Lopgain_register_\name"
    .set .Lopgain_word, .Lopgain_word | (".Lopgain_register_\name" << \shift)
  .else
    .error "\mnemonic takes the registers r0 to r14, not \name"
  .endif
.endm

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
  .if (.Lopgain_value < 0) || (.Lopgain_value > \limit)
    .error "\mnemonic takes an immediate from 0 to \limit, not \given"
  .endif
  .set .Lopgain_word, .Lopgain_word | (.Lopgain_value << \shift)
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


def assembler_macros(extensions: Sequence[Extension], patched: bool) -> str:
    # Under -flto the assembler is given the file twice.
    lines = [".ifndef .Lopgain_register_r0"]
    lines += [
        f".set .Lopgain_register_{spelling}, {number}"
        for name, number in _REGISTERS.items()
        for spelling in (name, name.upper())
    ]
    lines.append(_HELPERS)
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
            lines.append(f"  opgain_immediate {arguments}, {(1 << instruction.width(operand)) - 1}")
        else:
            lines.append(f"  opgain_register {arguments}")
    if len(instruction.results) == 2:
        low, high = (
            f"((.Lopgain_word >> {shifts[result]}) & 15)" for result in instruction.results
        )
        lines += [
            f"  .if {low} == {high}",
            f'    .error "{name} needs two different registers for its results"',
            "  .endif",
        ]
    lines += ["  .inst .Lopgain_word", ".endm"]
    passed = r", \operands" if instruction.operands else r" \operands"
    for suffix, code in CONDITIONS.items():
        lines += [
            f".macro {name}{suffix} operands:vararg",
            f"  opgain_encode_{name} {code}{passed}",
            ".endm",
        ]
    return lines
