"""Writes the files that $readmemh and $readmemb name into the Verilog, as assignments."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pyslang import ast

from opgain.base.errors import InputError
from opgain.base.wording import shown
from opgain.hardware.parsing import TABLE_READERS
from opgain.hardware.rewriting import Edit, Parsed, code_of, replaced
from opgain.hardware.syntax import Node, nodes_of
from opgain.hardware.verilog import Module

_COMMENT_OR_WORD = re.compile(r"//[^\n]*|/\*.*?\*/|([^\s/]+|/)", re.S)
_DIGITS = {"h": re.compile(r"[\da-fxz][\da-fxz_]*"), "b": re.compile(r"[01xz][01xz_]*")}


def table_edits(parsed: Parsed, top: Node, module: Module) -> tuple[list[Edit], dict[str, Path]]:
    """Also returns the files, by their names. `top` is the elaborated instance."""
    statements = {one.sourceRange.start.offset: one for one in parsed.statements(TABLE_READERS)}
    # Each instance of a module may load another file, or a memory of another size.
    choices: dict[int, dict[str, str]] = {start: {} for start in statements}
    files = {}
    for call in nodes_of(top, [ast.ExpressionKind.Call]) if statements else ():
        start = call.sourceRange.start.offset
        if call.subroutineName not in TABLE_READERS or start not in statements:
            continue
        name, bounds, condition = _arguments(parsed, call, ast.EvalContext(top))
        if name and condition not in choices[start]:
            files[name], text = _find(parsed, call, name, module)
            choices[start][condition] = "".join(_assignments(call, bounds, files[name], text))
    edits = []
    for start, found in choices.items():
        blocks = (
            f"if ({condition}) begin {body} end " if len(found) > 1 else body
            for condition, body in found.items()
        )
        edits.append(replaced(statements[start].expr, f"begin {''.join(blocks)} end"))
        edits.append((*_span(statements[start].semi), ""))
    return edits, files


def _span(token: Node) -> tuple[int, int]:
    return token.range.start.offset, token.range.end.offset


def _arguments(parsed: Parsed, call: Node, context: Node) -> tuple[str, list[int], str]:
    """The file's name, the first and last address if given, and a test for this instance."""
    named, _, *limits = call.arguments
    values = [argument.eval(context) for argument in (named, *limits)]
    if any(value.value is None or value.hasUnknown() for value in values):
        raise parsed.refusal(
            call, f"the file and addresses of {call.subroutineName} must be constants or parameters"
        )
    name = str(values[0].convertToStr().value)
    bounds = [int(value.convertToInt().value) for value in values[1:]]
    texts, memory = _argument_texts(call), _memory(call)
    spelt = (
        f'"{name}"' if named.type.isString else f"{8 * len(name.encode())}'h{name.encode().hex()}"
    )
    tests = [f"({texts[0]}) == {spelt}", f"$bits({texts[1]}) == {memory.type.bitstreamWidth}"]
    tests += [f"({text}) == {bound}" for text, bound in zip(texts[2:], bounds, strict=True)]
    return name, bounds, " && ".join(tests)


def _argument_texts(call: Node) -> list[str]:
    return [code_of(argument) for argument in list(call.syntax.arguments.parameters)[::2]]


def _memory(call: Node) -> Node:
    target = call.arguments[1]
    return target.left if target.kind == ast.ExpressionKind.Assignment else target


def _find(parsed: Parsed, call: Node, name: str, module: Module) -> tuple[Path, str]:
    beside = Path(parsed.files[parsed.line(call.sourceRange.start)[0]]).parent
    for folder in (beside, *module.folders):
        if (text := module.table(folder / name)) is not None:
            return folder / name, text
    raise parsed.refusal(call, f"there is no file {name} in {beside} or the folders of include")


def _assignments(call: Node, bounds: Sequence[int], file: Path, text: str) -> Iterator[str]:
    memory, base = _argument_texts(call)[1].strip(), call.subroutineName[-1]
    word_type, ranges = _memory(call).type.canonicalType, []
    while word_type.isUnpackedArray:
        ranges.append(range(word_type.fixedRange.lower, word_type.fixedRange.upper + 1))
        word_type = word_type.arrayElementType.canonicalType
    first, last = [*bounds, *(ranges[0][0], ranges[0][-1])[len(bounds) :]]
    # An address counts in the first dimension, and the others fill up in order.
    inner = ["".join(f"[{n}]" for n in indices) for indices in itertools.product(*ranges[1:])]
    address, filled, bits = first, 0, word_type.bitWidth
    for found in _COMMENT_OR_WORD.finditer(text):
        if not found[1]:
            continue
        word, fault = found[1].lower(), None
        if re.fullmatch(r"@[\da-f][\da-f_]*", word):
            address, filled = int(word[1:].replace("_", ""), 16), 0
            continue
        digits = word.replace("_", "")[-math.ceil(bits / math.log2(_radix(base))) :]
        if not _DIGITS[base].fullmatch(word):
            fault = f"is no {'hexadecimal' if base == 'h' else 'binary'} number"
        elif base == "h" and re.fullmatch(r"0x[\da-f]+", word) and "x" in digits:
            fault = "begins with 0x, whose x is an unknown digit in Verilog; leave the 0x out"
        elif address not in ranges[0] or not min(first, last) <= address <= max(first, last):
            fault = f"would go to address {address}, which {memory} does not have"
        elif (
            int(re.sub("[xz_]", lambda digit: "0" * (digit[0] != "_"), word), _radix(base)) >> bits
        ):
            fault = f"does not fit the {bits} bits of a word of {memory}"
        if fault:
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"{file}:{line}: {shown(found[1])} {fault}.")
        yield f"{memory} [{address}]{inner[filled]} = {bits}'{base}{digits}; "
        filled = (filled + 1) % len(inner)
        if filled == 0:
            address += 1 if last >= first else -1


def _radix(base: str) -> int:
    return 16 if base == "h" else 2
