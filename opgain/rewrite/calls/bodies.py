"""Gives functions new bodies in preprocessed C. Every line keeps its number."""

import re
from collections.abc import Iterator, Mapping, Sequence

from opgain.plugins.intrinsics import asm_statement
from opgain.plugins.model import Instruction
from opgain.rewrite.calls.outline import Function, Outline, Parameter
from opgain.rewrite.calls.recipe import Part, Recipe
from opgain.rewrite.calls.summary import Spot

Edit = tuple[int, int, str]
"""From where to where the text gives way, and to what."""

_KEPT_APART = re.compile(r"\b(?:__)?(?:noinline|noipa)(?:__)?\b")
_WORD = "typedef unsigned __attribute__((__may_alias__)) opgain_word;"


def with_bodies(
    outline: Outline, recipes: Mapping[str, Recipe], instructions: Mapping[str, Instruction]
) -> str:
    """A function that another file defines gets a body that is only ever inlined."""
    edits: list[Edit] = []
    for name, recipe in recipes.items():
        declared = [one for one in outline.functions if one.name == name]
        for one in declared:
            marks = _KEPT_APART.finditer(outline.text, one.start, one.body or one.end)
            edits += [(*mark.span(), "__unused__") for mark in marks]
        if name in outline.definitions:
            edits += _redefined(outline.definitions[name], recipe, instructions)
        else:
            edits.append(_inlined(declared[-1], recipe, instructions))
    parts, done = [], 0
    for start, end, text in sorted(edits):
        parts += [outline.text[done:start], text]
        done = end
    return "".join([*parts, outline.text[done:]])


def _redefined(
    function: Function, recipe: Recipe, instructions: Mapping[str, Instruction]
) -> Iterator[Edit]:
    """The old body stays under another name, for pointers that overlap."""
    assert function.body is not None
    old = (
        f"static __inline__ __attribute__((__noinline__, __cold__)) {function.returns} "
        f"opgain_old_{function.name}({function.written_parameters})"
    )
    label = f'__asm__("{function.name}.old")'
    body = _body(function, function.parameters or (), recipe, instructions)
    yield function.start, function.start, f"{old} {label}; __attribute__((__always_inline__)) "
    yield function.body, function.body, f"{body} {old} "


def _inlined(function: Function, recipe: Recipe, instructions: Mapping[str, Instruction]) -> Edit:
    name = function.name
    named = [one._replace(name=f"opgain_{n}") for n, one in enumerate(function.parameters or ())]
    listed = ", ".join(f"{one.type} {'*' * one.is_pointer}{one.name}" for one in named)
    text = (
        f' extern __typeof__({name}) opgain_old_{name} __asm__("{name}"); '
        "extern __inline__ __attribute__((__gnu_inline__, __always_inline__)) "
        f"{function.returns} {name}({listed}) {_body(function, named, recipe, instructions)}"
    )
    return function.end, function.end, text


def _body(
    function: Function,
    parameters: Sequence[Parameter],
    recipe: Recipe,
    instructions: Mapping[str, Instruction],
) -> str:
    def word(at: Spot) -> str:
        assert at.parameter is not None
        _, is_pointer, name = parameters[at.parameter]
        if is_pointer:
            return f"((opgain_word *){name})[{at.word}]"
        return f"(unsigned)((unsigned long long){name} >> {32 * at.word})"

    def value(part: Part) -> str:
        if part.call is None:
            return f"opgain_in{part.number}"
        result = instructions[part.call.mnemonic].results[part.number]
        return f"opgain_call{recipe.calls.index(part.call)}_{result}"

    lines = [_WORD]
    if recipe.apart:
        overlap = " || ".join(f"&{word(one)} == &{word(other)}" for one, other in recipe.apart)
        old = f"opgain_old_{function.name}({', '.join(one.name for one in parameters)})"
        lines.append(f"if (__builtin_expect({overlap}, 0)) return {old};")
    for number, (at, mask) in enumerate(recipe.inputs):
        lines.append(f"const unsigned opgain_in{number} = {word(at)} & {mask:#x}u;")
    for number, (mnemonic, sources, immediates) in enumerate(recipe.calls):
        instruction = instructions[mnemonic]
        given = dict(zip(instruction.sources, sources, strict=True))
        operands = dict(zip(instruction.immediates, map(str, immediates), strict=True))
        for name in dict.fromkeys((*instruction.sources, *instruction.results)):
            operands[name] = f"opgain_call{number}_{name}"
            first = "0" if given.get(name) is None else f"opgain_in{given[name]}"
            lines.append(f"unsigned {operands[name]} = {first};")
        lines.append(asm_statement(instruction, operands))
    halves = ["0", "0"]
    for at, mask, parts in recipe.outputs:
        result = f"(({' ^ '.join(map(value, parts)) or '0'}) & {mask:#x}u)"
        if at.parameter is None:
            halves[at.word] = result
        else:
            lines.append(f"{word(at)} = {result};")
    if function.returns != "void":
        lines += [
            f"unsigned long long opgain_bits = {halves[1]} * 0x100000000ull | {halves[0]};",
            f"{function.returns} opgain_result;",
            "__builtin_memcpy(&opgain_result, &opgain_bits, sizeof opgain_result);",
            "return opgain_result;",
        ]
    return f"{{ {' '.join(lines)} }}"
