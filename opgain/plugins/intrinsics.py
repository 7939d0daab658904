"""Writes `opgain_intrinsics.h`, the part of `<opgain.h>` that depends on what is loaded."""

from collections.abc import Sequence

from opgain.plugins.glue import C_TYPES
from opgain.plugins.macros import spelling
from opgain.plugins.model import Device, Extension, Instruction


def intrinsics_header(extensions: Sequence[Extension], devices: Sequence[Device]) -> str:
    parts = [f"#define OPGAIN_{device.name.upper()}_BASE {device.base:#x}u" for device in devices]
    for extension in extensions:
        parts.append(f"#define OPGAIN_HAS_{extension.name.upper()} 1")
        for macro, default in extension.constants({}).items():
            parts.append(f"#ifndef {macro}\n#define {macro} {default}\n#endif")
        parts += map(_intrinsic, extension.instructions)
    return "\n".join(parts) + "\n"


def intrinsic_prototype(instruction: Instruction) -> str:
    declared = [f"{C_TYPES[len(names)]} {'_'.join(names[::-1])}" for names in instruction.arguments]
    declared += [f"uint32_t {name}" for name in instruction.immediates]
    result = C_TYPES[len(instruction.results)]
    return f"{result} {_name(instruction)}({', '.join(declared) or 'void'})"


def _intrinsic(instruction: Instruction) -> str:
    # The user's operand names stay out of the C, where a macro or keyword could have the same.
    arguments = [f"opgain_in{index}" for index in range(len(instruction.arguments))]
    declared = [
        f"{C_TYPES[len(names)]} {argument}"
        for names, argument in zip(instruction.arguments, arguments, strict=True)
    ]
    steps, value = _statements(instruction, arguments)
    if not instruction.immediates:
        result = C_TYPES[len(instruction.results)]
        body = "\n    ".join([*steps, f"return {value};"] if value else steps)
        heading = f"{result} {_name(instruction)}({', '.join(declared) or 'void'})"
        return f"OPGAIN_INLINE {heading}\n{{\n    {body}\n}}"
    # Only in a macro is an immediate still a constant at -O0.
    formal = [f"{argument}_given" for argument in arguments]
    copies = [f"{left} = ({right});" for left, right in zip(declared, formal, strict=True)]
    formal += [_variable(instruction, name) for name in instruction.immediates]
    body = " ".join([*copies, *steps, f"{value or '(void)0'};"])
    return f"#define {_name(instruction)}({', '.join(formal)}) __extension__({{ {body} }})"


def _name(instruction: Instruction) -> str:
    return instruction.intrinsic or instruction.mnemonic


def _variable(instruction: Instruction, operand: str) -> str:
    return f"opgain_operand{instruction.operands.index(operand)}"


def _statements(instruction: Instruction, arguments: Sequence[str]) -> tuple[list[str], str]:
    """The statements that run the instruction, and the expression for its result."""
    variable = {name: _variable(instruction, name) for name in instruction.operands}
    steps = [
        f"uint32_t {variable[name]} = (uint32_t)({argument}{' >> 32' * half});"
        for names, argument in zip(instruction.arguments, arguments, strict=True)
        for half, name in enumerate(names)
    ]
    steps += [
        f"uint32_t {variable[r]};" for r in instruction.results if r not in instruction.sources
    ]

    # Each result has a register of its own: one 64-bit operand would need an even-odd pair.
    outputs = {r: "+r" if r in instruction.sources else "=r" for r in instruction.results}
    inputs = {name: "r" for name in instruction.sources if name not in outputs}
    inputs |= dict.fromkeys(instruction.immediates, "n")
    order = [*outputs, *inputs]
    text = ", ".join(f"%{order.index(name)}" for name in instruction.operands)
    lists = (
        ", ".join(f'"{constraint}"({variable[name]})' for name, constraint in side.items())
        for side in (outputs, inputs)
    )
    # The compiler cannot see hidden state, so it must keep these in order and keep them all.
    volatile = " __volatile__" if instruction.state_reads or instruction.state_writes else ""
    steps.append(f'__asm__{volatile}("{spelling(instruction)} {text}" : {" : ".join(lists)});')

    results = [variable[name] for name in instruction.results]
    pair = len(results) == 2
    return steps, f"(uint64_t){results[1]} << 32 | {results[0]}" if pair else "".join(results)
