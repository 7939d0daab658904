"""Guesses a shape's gates and path, so that the search synthesises only what it would choose.

The figures are those of single operations in the default cells. None reaches a report.
"""

from functools import lru_cache
from typing import NamedTuple

from opgain.propose.shape import DIVISIONS, PRODUCTS, Shape, arguments, signed_digits
from opgain.rewrite.expressions import SHIFTS


class Hardware(NamedTuple):
    gates: float
    nanoseconds: float


_FREE = Hardware(0, 0)
# Of 32 bits.
_ADDER = Hardware(310, 1.4)
_FURTHER_ADDEND = Hardware(240, 0.35)
_MULTIPLIER = Hardware(4400, 4.1)
_WIDE_MULTIPLIER = Hardware(9000, 5.1)
_SHIFTER_STAGE = Hardware(75, 0.19)
_OTHERS = {
    **dict.fromkeys(("and", "or"), Hardware(43, 0.13)),
    **dict.fromkeys(("ltu", "lts"), Hardware(190, 0.8)),
    **dict.fromkeys(("minu", "mins", "maxu", "maxs"), Hardware(290, 1.2)),
    **dict.fromkeys(("clz", "ctz"), Hardware(130, 1.2)),
    "xor": Hardware(75, 0.2),
    "eq": Hardware(90, 0.5),
    "select": Hardware(100, 0.4),
    "popcount": Hardware(350, 2.2),
    "fillbytes": Hardware(20, 0.3),
    "bswap": _FREE,
}
_SUMS = ("add", "sub", "mul")
_GATES_OF_A_TABLES_BIT = 0.27


@lru_cache(1 << 16)
def estimate(shape: Shape) -> Hardware:
    widths: list[int] = []
    arrivals: list[float] = []
    gates = 0.0
    for number, node in enumerate(shape.nodes):
        widths.append(_width(shape, number, widths))
        own = _own(shape, number, widths) if arguments(node) else _FREE
        gates += own.gates
        arrivals.append(
            max((arrivals[one] for one in arguments(node)), default=0) + own.nanoseconds
        )
    return Hardware(gates, max(arrivals[number] for number in shape.outputs))


def _width(shape: Shape, number: int, widths: list[int]) -> int:
    """The bits above these are zero."""
    op, *rest = node = shape.nodes[number]
    read = [widths[one] for one in arguments(node)]
    if op == "const":
        return int(rest[0]).bit_length()
    if op == "immediate" and not shape.immediates[rest[0]].is_signed:
        return int(shape.immediates[rest[0]].bits)
    if op == "loaded" and shape.memory:
        return 8 * shape.memory.bytes
    if op == "table":
        return int(max(rest[1])).bit_length()
    if op in ("shl", "shr") and (amount := shape.constant(rest[1])) is not None:
        return min(read[0] + amount % 32, 32) if op == "shl" else max(read[0] - amount % 32, 0)
    if op in ("add", "mul"):
        return min(max(read) + 1 if op == "add" else sum(read), 32)
    if op in ("and", "or", "xor", "select"):
        return min(read) if op == "and" else max(read[-2:])
    return 1 if op in ("eq", "ltu", "lts") else 32


def _own(shape: Shape, number: int, widths: list[int]) -> Hardware:
    op, *rest = node = shape.nodes[number]
    if op == "table":
        return Hardware(_GATES_OF_A_TABLES_BIT * len(rest[1]) * widths[number], 1.4)
    read = arguments(node)
    fixed = next((value for one in read[::-1] if (value := shape.constant(one)) is not None), None)
    if op in SHIFTS:
        stages = 0 if shape.constant(read[1]) is not None else min(widths[read[1]], 5)
        return Hardware(stages * _SHIFTER_STAGE.gates, stages * _SHIFTER_STAGE.nanoseconds)
    if op in DIVISIONS:
        return Hardware(3500, 5.5) if op.startswith("div") else Hardware(5000, 7)
    if op in PRODUCTS:
        return _product(op, fixed, [widths[one] for one in read])
    if op in ("add", "sub"):
        # Synthesis gives a sum of sums one chain of carries.
        joins = any(shape.nodes[one][0] in _SUMS and shape.uses[one] == 1 for one in read)
        whole = _FURTHER_ADDEND if joins else _ADDER
        share = widths[number] / 32 * (1 if fixed is None else 0.45)
        return Hardware(whole.gates * share, whole.nanoseconds * (0.5 + share / 2))
    if op in ("and", "or", "xor") and fixed is not None:
        return Hardware(fixed.bit_count() * 0.7, 0.05) if op == "xor" else _FREE
    share = min(widths[one] for one in read) / 32 if op in ("and", "or", "xor") else 1
    return Hardware(_OTHERS[op].gates * share, _OTHERS[op].nanoseconds)


def _product(op: str, fixed: int | None, widths: list[int]) -> Hardware:
    if op == "mul" and fixed is not None:
        digits = signed_digits(fixed)
        bits = sum(32 - shift for shift, _ in digits[2:])
        levels = max(len(digits) - 2, 0) ** 0.7
        gates = _ADDER.gates + _FURTHER_ADDEND.gates * bits / 32
        return Hardware(gates, _ADDER.nanoseconds + _FURTHER_ADDEND.nanoseconds * levels)
    whole = _MULTIPLIER if op == "mul" else _WIDE_MULTIPLIER
    share = 0.5 if fixed is not None else min(widths) / 32
    return Hardware(whole.gates * share**0.7, whole.nanoseconds * share**0.2)
