"""The meanings of proposed instructions, in C."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from opgain.propose.expressions import Text, Writer, is_small, simplified
from opgain.propose.sentences import sentence
from opgain.propose.shape import Node, Shape
from opgain.rewrite.expressions import SHIFTS

_OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*", "divu": "/", "remu": "%"},
    **{"and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"},
}
# These give an int in C, which must not make what reads them signed.
_CASTS = {"eq": "{} == {}", "ltu": "{} < {}"}
_FUNCTIONS = {
    "sar": ("shift_right_signed", "a, b", "(uint32_t)((int32_t)a >> b)"),
    "ror": ("rotate_right", "a, b", "(a >> b) | (a << (-b & 31))"),
    "lts": ("is_less_signed", "a, b", "(int32_t)a < (int32_t)b"),
    "mulhu": ("high_product", "a, b", "(uint32_t)((uint64_t)a * b >> 32)"),
    "mulhs": ("high_product_signed", "a, b", "(uint32_t)((int64_t)(int32_t)a * (int32_t)b >> 32)"),
    "mulhsu": ("high_product_mixed", "a, b", "(uint32_t)((int64_t)(int32_t)a * (int64_t)b >> 32)"),
    "divs": ("quotient_signed", "a, b", "(uint32_t)((int32_t)a / (int32_t)b)"),
    "rems": ("remainder_signed", "a, b", "(uint32_t)((int32_t)a % (int32_t)b)"),
    "minu": ("minimum", "a, b", "a < b ? a : b"),
    "maxu": ("maximum", "a, b", "a < b ? b : a"),
    "mins": ("minimum_signed", "a, b", "(int32_t)a < (int32_t)b ? a : b"),
    "maxs": ("maximum_signed", "a, b", "(int32_t)a < (int32_t)b ? b : a"),
    "clz": ("leading_zeros", "a", "a ? (uint32_t)__builtin_clz(a) : 32"),
    "ctz": ("trailing_zeros", "a", "a ? (uint32_t)__builtin_ctz(a) : 32"),
    "popcount": ("count_ones", "a", "(uint32_t)__builtin_popcount(a)"),
    "bswap": ("reverse_bytes", "a", "__builtin_bswap32(a)"),
    "extend_half": ("signed_half", "a", "(uint32_t)(int16_t)a"),
    "extend_byte": ("signed_byte", "a", "(uint32_t)(int8_t)a"),
    "fillbytes": (
        "fill_bytes",
        "a",
        "(((((a & 0x7f7f7f7f) + 0x7f7f7f7f) | a) & 0x80808080) >> 7) * 0xff",
    ),
}


def _number(value: int) -> str:
    return f"{value}u" if is_small(value) else f"{value:#x}u"


class _C(Writer):
    def __init__(self, shape: Shape, tables: dict[tuple[int, ...], str]) -> None:
        self._tables = tables
        super().__init__(shape)

    def leaf(self, node: Node) -> str:
        if node[0] == "const":
            return _number(node[1])
        if node[0] == "immediate":
            cast = "(uint32_t)" * self.shape.immediates[node[1]].is_signed
            return f"{cast}{self.shape.immediate_names[node[1]]}"
        return "loaded" if node[0] == "loaded" else str(self.shape.sources[node[1]])

    def operation(self, number: int, operands: Sequence[Text]) -> Text:
        op, *read = self.shape.nodes[number]
        if simpler := simplified(self.shape, number, operands):
            op, operand, amount = simpler
            if op == "not":
                return Text(f"~{operand.within(op)}")
            operands = operand, Text(_number(amount))
        if op in SHIFTS:
            fixed = self.shape.constant(read[1])
            masked = Text(f"{operands[1].within('and')} & 31", "and")
            operands = operands[0], masked if fixed is None else Text(str(fixed % 32))
        inner = [one.within(op) for one in operands]
        if op == "table":
            name = self._tables.setdefault(read[1], f"table{len(self._tables) + 1}")
            return Text(f"{name}[{operands[0].within('and')} & {table_size(read[1]) - 1:#x}]")
        if op == "select":
            return Text("{} ? {} : {}".format(*inner), op)
        if op in _CASTS:
            return Text(f"(uint32_t)({_CASTS[op].format(*inner)})")
        if op in _OPERATORS:
            return Text(f" {_OPERATORS[op]} ".join(inner), op)
        return Text(f"{_FUNCTIONS[op][0]}({', '.join(one.plain for one in operands)})")


def table_size(entries: Sequence[int]) -> int:
    """Zeros fill it up to a power of two, since a meaning must survive any operands."""
    return max(1 << (len(entries) - 1).bit_length(), 2)


def c_text(shapes: Mapping[str, Shape]) -> str:
    """The file for instructions, which are given by their mnemonics."""
    tables: dict[tuple[int, ...], str] = {}
    meanings = ["\n".join(_meaning(name, _C(shape, tables))) for name, shape in shapes.items()]
    used = {op for shape in shapes.values() for op in shape.operations()}
    helpers = (
        f"static uint32_t {name}(uint32_t {parameters.replace(', ', ', uint32_t ')})\n"
        f"{{\n    return {value};\n}}"
        for op, (name, parameters, value) in _FUNCTIONS.items()
        if op in used
    )
    heading = "/* The meaning of each proposed instruction. */\n#include <stdint.h>"
    return "\n\n".join([heading, *helpers, *map(_table, tables.items()), *meanings]) + "\n"


def _table(table: tuple[tuple[int, ...], str]) -> str:
    entries, name = table
    digits = len(f"{max(entries):x}")
    words = " ".join(f"0x{entry:0{digits}x}," for entry in entries)
    rows = textwrap.fill(words, 100, initial_indent="    ", subsequent_indent="    ")
    return f"static const uint32_t {name}[{table_size(entries)}] = {{\n{rows}\n}};"


def _meaning(name: str, written: _C) -> Iterator[str]:
    shape = written.shape
    yield textwrap.fill(f"/* {sentence(shape)} */", 100, subsequent_indent="   ")
    # Two results that are both read come as one argument.
    pair = shape.results if len(shape.ties) == 2 else ()
    parameters = [
        *dict.fromkeys(
            "uint64_t pair" if one in pair else f"uint32_t {one}" for one in shape.sources
        ),
        *(
            f"{'int32_t' if one.is_signed else 'uint32_t'} {field}"
            for field, one in zip(shape.immediate_names, shape.immediates, strict=True)
        ),
        *["uint32_t loaded"] * shape.loads,
        *["uint32_t *stored"] * shape.stores,
    ]
    returned = ("void", "uint32_t", "uint64_t")[len(shape.results)]
    yield f"{returned} {name}({', '.join(parameters) or 'void'})\n{{"
    if pair:
        yield f"    const uint32_t {pair[0]} = (uint32_t)pair, {pair[1]} = (uint32_t)(pair >> 32);"
    for variable, text in written.named.items():
        yield f"    const uint32_t {variable} = {text};"
    first, *others = (output.plain for output in written.outputs)
    if others:
        yield f"    const uint32_t first = {first};\n    const uint32_t second = {others[0]};"
        first = "(uint64_t)second << 32 | first"
    yield f"    {'*stored =' if shape.stores else 'return'} {first};\n}}"
