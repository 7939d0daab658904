"""Writes `opgain_intrinsics.h`, the part of `<opgain.h>` that depends on what is loaded."""

from collections.abc import Mapping, Sequence

from opgain.plugins.glue import C_TYPES
from opgain.plugins.model import Device, Extension, Instruction

_POINTER = "opgain_pointer"
_CARRY = "opgain_carry"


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
    declared += [f"{instruction.c_type(name)} {name}" for name in instruction.immediates]
    if memory := instruction.memory:
        target = "T *" if memory.stores else "const T *"
        declared.append(f"{target}{'*' * memory.increments}{memory.base}")
    if added := _only_added(instruction):
        kind = instruction.c_type(added) if instruction.is_immediate(added) else "int32_t"
        declared.append(f"{kind} {added}")
    if carry := _carry_type(instruction):
        declared.append(f"{carry}carry")
    result = C_TYPES[len(instruction.results)]
    return f"{result} {_name(instruction)}({', '.join(declared) or 'void'})"


def _intrinsic(instruction: Instruction) -> str:
    # The user's operand names stay out of the C, where a macro or keyword could have the same.
    arguments = [f"opgain_in{index}" for index in range(len(instruction.arguments))]
    types = {
        argument: f"{C_TYPES[len(names)]} "
        for names, argument in zip(instruction.arguments, arguments, strict=True)
    }
    if instruction.memory:
        types[_POINTER] = f"__typeof__(&*({_POINTER}_given)) "
    added = _only_added(instruction)
    if added and not instruction.is_immediate(added):
        types[_variable(instruction, added)] = "uint32_t "
    if carry := _carry_type(instruction):
        types[_CARRY] = carry
    declared = [kind + name for name, kind in types.items()]
    steps, value = _statements(instruction, arguments)
    if not instruction.immediates and not instruction.memory:
        result = C_TYPES[len(instruction.results)]
        body = "\n    ".join([*steps, f"return {value};"] if value else steps)
        heading = f"{result} {_name(instruction)}({', '.join(declared) or 'void'})"
        return f"OPGAIN_INLINE {heading}\n{{\n    {body}\n}}"
    # Only in a macro is an immediate still a constant at -O0, and a pointer of any type welcome.
    formal = [f"{name}_given" for name in types]
    copies = [f"{left} = ({right});" for left, right in zip(declared, formal, strict=True)]
    if added and instruction.is_immediate(added):
        formal.insert(len(arguments) + 1, _variable(instruction, added))
    formal[len(arguments) : len(arguments)] = (
        _variable(instruction, name) for name in instruction.immediates
    )
    body = " ".join([*copies, *steps, f"{value or '(void)0'};"])
    return f"#define {_name(instruction)}({', '.join(formal)}) __extension__({{ {body} }})"


def _name(instruction: Instruction) -> str:
    return instruction.intrinsic or instruction.symbol


def _only_added(instruction: Instruction) -> str | None:
    """The operand that gives a displacement, unless the meaning gets it too."""
    added = instruction.memory.added if instruction.memory else None
    return None if added in instruction.sources else added


def _carry_type(instruction: Instruction) -> str:
    return "uint32_t *" if instruction.writes_carry else "uint32_t " * instruction.reads_carry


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
    steps.append(asm_statement(instruction, variable))
    results = [variable[name] for name in instruction.results]
    pair = len(results) == 2
    return steps, f"(uint64_t){results[1]} << 32 | {results[0]}" if pair else "".join(results)


def asm_statement(instruction: Instruction, variable: Mapping[str, str]) -> str:
    memory = instruction.memory
    # Each result has a register of its own: one 64-bit operand would need an even-odd pair.
    apart = "&" if memory and memory.stores else ""  # from the address
    outputs = {
        name: f'"{"+" if name in instruction.sources else "="}{apart}r"({variable[name]})'
        for name in instruction.results
    }
    inputs = {name: f'"r"({variable[name]})' for name in instruction.sources if name not in outputs}
    inputs |= {name: f'"n"({variable[name]})' for name in instruction.immediates}
    if added := _only_added(instruction):
        inputs[added] = f'"{"n" if instruction.is_immediate(added) else "r"}"({variable[added]})'
    # Told the place of an indexed access, the compiler would spend an instruction to compute it.
    anywhere = bool(memory and memory.index and memory.is_displaced)
    if memory:
        pointer = "*" * memory.increments + _POINTER
        if memory.increments:
            outputs[memory.base] = f'"+r"({pointer})'
        else:
            inputs[memory.base] = f'"r"({pointer})'
        if memory.is_displaced and not anywhere:
            offset = memory.immediate and f"(int)({variable[memory.immediate]}) * {memory.scale}"
            pointer = f"((char *)(uintptr_t){pointer} + {offset or memory.constant})"
        if memory.stores and not anywhere:
            outputs["[]"] = f'"=m"(*(char (*)[{memory.bytes}]){pointer})'
        elif not anywhere:
            inputs["[]"] = f'"m"(*(const char (*)[{memory.bytes}]){pointer})'
    if instruction.writes_carry:
        outputs["()"] = f'"{"+" if instruction.reads_carry else "="}r"(*{_CARRY})'
    elif instruction.reads_carry:
        inputs["()"] = f'"r"({_CARRY})'

    number = {name: f"%{index}" for index, name in enumerate([*outputs, *inputs])}
    syntax = instruction.target.syntax
    lines = [f"{instruction.spelling} {instruction.operand_text(number)}"]
    # The compiler keeps no flag from one statement to the next, so the carry travels as a number.
    if instruction.reads_carry:
        lines[:0] = (line.format(number["()"]) for line in syntax.carry_from)
    if instruction.writes_carry:
        lines += (line.format(number["()"]) for line in syntax.carry_to)
    lists = [", ".join(side.values()) for side in (outputs, inputs)]
    if clobbered := ['"cc"'] * ("()" in number) + ['"memory"'] * anywhere:
        lists.append(", ".join(clobbered))
    # The compiler cannot see hidden state, so it must keep these in order and keep them all.
    is_unseen = instruction.has_state or instruction.is_clocked
    volatile = " __volatile__" if is_unseen or (anywhere and memory and memory.stores) else ""
    return f'__asm__{volatile}("{"; ".join(lines)}" : {" : ".join(lists)});'
