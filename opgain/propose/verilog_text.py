"""A proposed instruction as a combinational module."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from opgain.propose.c_text import table_size
from opgain.propose.expressions import Text, Writer, is_small, simplified
from opgain.propose.sentences import sentence
from opgain.propose.shape import DIVISIONS, Node, Shape, signed_digits
from opgain.rewrite.expressions import SHIFTS, signed

_OPERATORS = {
    **{"add": "+", "sub": "-", "mul": "*"},
    **{"and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"},
}
_TESTS = {"eq": "{} == {}", "ltu": "{} < {}", "lts": "$signed({}) < $signed({})"}
_NARROWED_SIGNAL = re.compile(r"\b(?!32)\d+'\(\w+\)")
_ALLOWS_UNUSED_BITS = "/* verilator lint_{} UNUSEDSIGNAL */\n"
_NARROW = {"extend_half": 16, "extend_byte": 8}
_A, _AB, _AN = "logic [31:0] a", "logic [31:0] a, b", "logic [31:0] a, input logic [4:0] n"
_WIDE_A, _WIDE_B = "64'($signed(a))", "64'($signed(b))"
# In a body, @ stands for the function's name.
_FUNCTIONS = {
    "sar": ("shift_right_signed", _AN, "@ = $signed(a) >>> n;"),
    "ror": ("rotate_right", _AN, "@ = 32'({a, a} >> n);"),
    "mulhu": ("high_product", _AB, "@ = 32'(64'(a) * 64'(b) >> 32);"),
    "mulhs": ("high_product_signed", _AB, f"@ = 32'({_WIDE_A} * {_WIDE_B} >> 32);"),
    "mulhsu": ("high_product_mixed", _AB, f"@ = 32'({_WIDE_A} * $signed(64'(b)) >> 32);"),
    "minu": ("minimum", _AB, "@ = a < b ? a : b;"),
    "maxu": ("maximum", _AB, "@ = a < b ? b : a;"),
    "mins": ("minimum_signed", _AB, "@ = $signed(a) < $signed(b) ? a : b;"),
    "maxs": ("maximum_signed", _AB, "@ = $signed(a) < $signed(b) ? b : a;"),
    "clz": ("leading_zeros", _A, "@ = 32;\nfor (int k = 0; k < 32; k++) if (a[k]) @ = 31 - k;"),
    "ctz": ("trailing_zeros", _A, "@ = 32;\nfor (int k = 31; k >= 0; k--) if (a[k]) @ = k;"),
    "popcount": ("count_ones", _A, "@ = 0;\nfor (int k = 0; k < 32; k++) @ = @ + 32'(a[k]);"),
    "bswap": ("reverse_bytes", _A, "@ = {a[7:0], a[15:8], a[23:16], a[31:24]};"),
    "extend_half": ("signed_half", "logic [15:0] a", "@ = 32'($signed(a));"),
    "extend_byte": ("signed_byte", "logic [7:0] a", "@ = 32'($signed(a));"),
    "fillbytes": (
        "fill_bytes",
        _A,
        "@ = {{8{|a[31:24]}}, {8{|a[23:16]}}, {8{|a[15:8]}}, {8{|a[7:0]}}};",
    ),
}


def _number(value: int) -> str:
    return f"32'd{value}" if is_small(value) else f"32'h{value:x}"


class _Verilog(Writer):
    """Every text is unsigned and has 32 bits, so none changes with its context."""

    def __init__(self, shape: Shape) -> None:
        self.functions: dict[str, str] = {}
        self._tables: dict[tuple[int, ...], str] = {}
        super().__init__(shape)

    def leaf(self, node: Node) -> str:
        if node[0] == "const":
            return _number(node[1])
        if node[0] == "immediate":
            return str(self.shape.immediate_names[node[1]])
        return "loaded" if node[0] == "loaded" else f"in_{self.shape.sources[node[1]]}"

    def operation(self, number: int, operands: Sequence[Text]) -> Text:
        op, *read = self.shape.nodes[number]
        if op == "table":
            return self._looked_up(read[1], operands[0])
        fixed = [self.shape.constant(one) for one in read]
        if simpler := simplified(self.shape, number, operands):
            op, operand, amount = simpler
            if op == "not":
                return Text(f"~{operand.within(op)}", op if operand.plain[0] == "~" else "")
            operands = operand, Text(_number(amount))
        if op in DIVISIONS:
            return self._divided(op, operands[0], fixed[1] or 0)
        if op == "mul" and any(fixed):
            return self._multiplied(operands[0 if fixed[1] else 1], fixed[1] or fixed[0] or 0)
        if op in SHIFTS:
            by = f"5'({operands[1].plain})" if fixed[1] is None else str(fixed[1] % 32)
            operands = operands[0], Text(by)
        if op in _NARROW:
            operands = [Text(f"{_NARROW[op]}'({operands[0].plain})")]
        inner = [one.within(op) for one in operands]
        if op == "select":
            return Text("{} != 0 ? {} : {}".format(*inner), op)
        if op in _TESTS:
            return Text(f"32'({_TESTS[op].format(*inner)})")
        if op in _OPERATORS:
            return Text(f" {_OPERATORS[op]} ".join(inner), op)
        return self._call(*_FUNCTIONS[op], *operands)

    def _call(self, name: str, inputs: str, body: str, *operands: Text) -> Text:
        lines = textwrap.indent(body.replace("@", name), "    ")
        heading = f"  function automatic logic [31:0] {name}(input {inputs});"
        self.functions[name] = f"{heading}\n{lines}\n  endfunction"
        return Text(f"{name}({', '.join(one.plain for one in operands)})")

    def _looked_up(self, entries: tuple[int, ...], index: Text) -> Text:
        name = self._tables.setdefault(entries, f"table{len(self._tables) + 1}")
        bits = table_size(entries).bit_length() - 1
        rows = [f"  {bits}'d{row}: @ = 32'h{entry:x};" for row, entry in enumerate(entries)]
        rows += ["  default: @ = 0;"] * (len(entries) < 1 << bits)
        body = "\n".join(["case (row)", *rows, "endcase"])
        return self._call(name, f"logic [{bits - 1}:0] row", body, Text(f"{bits}'({index.plain})"))

    def _multiplied(self, operand: Text, factor: int) -> Text:
        """Synthesis would give each one in the factor an adder of its own."""
        terms = (
            f"{'+' if sign > 0 else '-'}~{f'(a~<<~{shift})' if shift else 'a'}"
            for shift, sign in reversed(signed_digits(factor))
        )
        total = textwrap.fill(" ".join(terms).removeprefix("+~"), 68, subsequent_indent="    ")
        name = f"times_{signed(factor)}".replace("-", "minus_")
        return self._call(name, _A, f"@ = {total.replace('~', ' ')};", operand)

    def _divided(self, op: str, operand: Text, divisor: int) -> Text:
        """By the reciprocal, rounded up at a place at which no quotient can feel the error."""
        is_signed = op.endswith("s")
        places = 32 - is_signed + (divisor - 1).bit_length()
        reciprocal = (1 << places) // divisor + 1
        product = f"66'(a) * 66'h{reciprocal:x} >> {places}"
        if is_signed:
            product = f"66'($signed(a)) * 66'sh{reciprocal:x} >>> {places}"
        quotient = f"over_{divisor}" + "_signed" * is_signed
        body = "// A product with the reciprocal, which is exact for every word.\n"
        body += f"@ = 32'({product})" + " + 32'(a[31])" * is_signed + ";"
        whole = self._call(quotient, _A, body, operand)
        if op.startswith("div"):
            return whole
        rest = f"@ = a - {self._multiplied(Text(f'{quotient}(a)'), divisor).plain};"
        return self._call(quotient.replace("over", "modulo"), _A, rest, operand)


def verilog_text(name: str, shape: Shape) -> str:
    written = _Verilog(shape)
    comment = textwrap.fill(sentence(shape), 100, initial_indent="// ", subsequent_indent="// ")
    parts = [*written.functions.values(), "\n".join(_statements(written))]
    ports = ",\n".join(_ports(shape))
    module = f"module {name} (\n{ports}\n);\n" + "\n\n".join(parts) + "\nendmodule\n"
    if _NARROWED_SIGNAL.search(parts[-1]):
        module = f"{_ALLOWS_UNUSED_BITS.format('off')}{module}{_ALLOWS_UNUSED_BITS.format('on')}"
    return f"{comment}\n{module}"


def _ports(shape: Shape) -> Iterator[str]:
    inputs = dict.fromkeys(shape.sources, 32)
    inputs |= {name: shape.fields[name].bits for name in shape.immediate_names}
    outputs = dict.fromkeys(shape.results, 32)
    if shape.memory and shape.stores:
        outputs["stored"] = 8 * shape.memory.bytes
    elif shape.memory:
        inputs["loaded"] = 8 * shape.memory.bytes
    yield from (f"    input  logic [{bits - 1:2}:0] in_{name}" for name, bits in inputs.items())
    yield from (f"    output logic [{bits - 1:2}:0] out_{name}" for name, bits in outputs.items())


def _statements(written: _Verilog) -> Iterator[str]:
    shape = written.shape
    wires = {
        name: f"32'($signed(in_{name}))" if shape.fields[name].is_signed else f"32'(in_{name})"
        for name in shape.immediate_names
    }
    wires |= {"loaded": "32'(in_loaded)"} if shape.loads else {}
    wires |= written.named
    if wires:
        yield textwrap.fill(f"  logic [31:0] {', '.join(wires)};", 100, subsequent_indent="      ")
    yield from (f"  assign {name} = {text};" for name, text in wires.items())
    if shape.memory and shape.stores:
        yield f"  assign out_stored = {8 * shape.memory.bytes}'({written.outputs[0].plain});"
    for name, output in zip(shape.results, written.outputs, strict=False):
        yield f"  assign out_{name} = {output.plain};"
