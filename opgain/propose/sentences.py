"""What a proposed instruction does, in plain words; and a mnemonic for it."""

from collections import Counter
from collections.abc import Container, Sequence

from opgain.base.wording import listed
from opgain.propose.expressions import Text, Writer, is_small, simplified
from opgain.propose.shape import BASE, INDEX, OFFSET, Memory, Node, Shape
from opgain.rewrite.expressions import signed

_PHRASES = {
    "add": "{} plus {}",
    "sub": "{} minus {}",
    "mul": "{} times {}",
    "mulhu": "the high word of {} times {}",
    "mulhs": "the signed high word of {} times {}",
    "mulhsu": "the high word of the signed {} times {}",
    "divu": "{} divided by {}",
    "divs": "the signed {} divided by {}",
    "remu": "{} modulo {}",
    "rems": "the remainder of the signed {} divided by {}",
    "minu": "the lesser of {} and {}",
    "mins": "the signed lesser of {} and {}",
    "maxu": "the greater of {} and {}",
    "maxs": "the signed greater of {} and {}",
    "and": "{} AND {}",
    "or": "{} OR {}",
    "xor": "{} XOR {}",
    "not": "{} inverted",
    "shl": "{} shifted left by {}",
    "shr": "{} shifted right by {}",
    "sar": "{} shifted right by {} with its sign",
    "ror": "{} rotated right by {}",
    "eq": "whether {} equals {}",
    "ltu": "whether {} is below {}",
    "lts": "whether the signed {} is less than {}",
    "clz": "the number of leading zeros in {}",
    "ctz": "the number of trailing zeros in {}",
    "popcount": "the number of ones in {}",
    "bswap": "{} with its bytes reversed",
    "fillbytes": "{} with ones in each byte that is not zero",
    "extend_half": "{} as a signed halfword",
    "extend_byte": "{} as a signed byte",
    "select": "{1} if {0} is not zero, or else {2}",
}
_SMALL = 10_000
_SIZES = {1: "byte", 2: "halfword", 4: "word"}
_SHORT = {
    **dict.fromkeys(("mulhu", "mulhs", "mulhsu"), "mulh"),
    **dict.fromkeys(("eq", "ltu", "lts"), "cmp"),
    **{op + sign: op for op in ("div", "rem", "min", "max") for sign in "us"},
    **{"select": "sel", "popcount": "ones", "fillbytes": "fill"},
    **dict.fromkeys(("extend_half", "extend_byte"), "signed"),
}
_TELLING = ("table", "div", "rem", "mulh", "mul", "sel")
"""What names an instruction before all else that it does."""


def _number(value: int) -> str:
    is_negative = -_SMALL < signed(value) < 0
    return str(signed(value)) if is_negative or is_small(value) else f"{value:#x}"


class _Words(Writer):
    longest = 110

    def leaf(self, node: Node) -> str:
        if node[0] == "const":
            return _number(node[1])
        if node[0] == "loaded":
            return "it"
        names = self.shape.sources if node[0] == "in" else self.shape.immediate_names
        name: str = names[node[1]]
        # The second result does not see the first.
        return f"the old {name}" if name in self.shape.results[:-1] else name

    def operation(self, number: int, operands: Sequence[Text]) -> Text:
        op, *read = self.shape.nodes[number]
        if simpler := simplified(self.shape, number, operands):
            op, operand, amount = simpler
            operands = operand, Text(_number(amount))
        inner = [one.within(op) for one in operands]
        if op == "table":
            return Text(f"entry {inner[0]} of a table of {len(read[1])} constants", op)
        if op == "select" and operands[0].operator in ("eq", "ltu", "lts"):
            test = operands[0].plain.removeprefix("whether ")
            return Text(f"{inner[1]} if {test}, or else {inner[2]}", op)
        return Text(_PHRASES[op].format(*inner), op)


def sentence(shape: Shape) -> str:
    written, memory = _Words(shape), shape.memory
    before = f"adds {_displacement(memory)} to {BASE}" if memory and memory.moves else ""
    clauses = [before] if memory and memory.moves == "before" else []
    if memory and not memory.stores:
        clauses.append(f"loads {_place(memory)}")
    if memory and memory.stores:
        clauses.append(f"stores {written.outputs[0].plain} as {_place(memory)}")
    pairs = zip(shape.results, written.outputs, strict=False)
    if settings := [f"{name} to {output.plain}" for name, output in pairs]:
        clauses.append(f"sets {', and '.join(settings)}")
    clauses += [before] if memory and memory.moves == "after" else []
    text = ", then ".join(clauses)
    if written.named:
        text += ", where " + listed((f"{k} is {v}" for k, v in written.named.items()), "and")
    return f"{text[0].upper()}{text[1:]}."


def _displacement(memory: Memory) -> str:
    name = INDEX if memory.has_index else OFFSET if memory.offset else str(memory.constant)
    return name if memory.scale == 1 else f"{memory.scale} times {name}"


def _place(memory: Memory) -> str:
    is_displaced = not memory.moves and (memory.has_index or memory.offset or memory.constant)
    address = f"{BASE} plus {_displacement(memory)}" if is_displaced else BASE
    return f"the {_SIZES[memory.bytes]} at {address}"


def mnemonic(shape: Shape, taken: Container[str]) -> str:
    """Such as `x_ror_xor`. No instruction set has one that starts so."""
    counts = Counter(_SHORT.get(op, op) for op in shape.operations())
    ranked = sorted(counts, key=lambda op: (op not in _TELLING, -counts[op]))
    words = [op for op in counts if op in ranked[:2]]
    if memory := shape.memory:
        access = ("store" if memory.stores else "load") + str(8 * memory.bytes)
        how = ["step"] if memory.moves else ["index"] if memory.has_index else []
        words = [*words, access, *how] if memory.stores else [access, *how, *words]
    stem = "_".join(["x", *words])
    names = (stem if number == 1 else f"{stem}_{number}" for number in range(1, 1000))
    return next(name for name in names if name not in taken)
