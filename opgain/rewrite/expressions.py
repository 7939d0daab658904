"""Expressions over 32-bit words. Each is a tuple of an operator and its arguments.

("const", n)            ("in", k): the operand k           ("loaded", bytes): zero-extended
("address", n): a constant that the linker will change     ("unknown", *arguments)
("table", index, entries)                                  ("select", test, if_set, if_zero)
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

FULL = 0xFFFF_FFFF

Expression = tuple[Any, ...]


def signed(word: int) -> int:
    return word - (word >> 31 << 32)


def low_bits(count: int) -> int:
    return (1 << count) - 1


def trailing_zeros(word: int) -> int:
    return (word & -word or 1 << 32).bit_length() - 1


def _quotient(a: int, b: int) -> int:
    return -1 if b == 0 else abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


OPS: Mapping[str, Callable[..., int]] = {
    "add": lambda a, b: a + b & FULL,
    "sub": lambda a, b: a - b & FULL,
    "mul": lambda a, b: a * b & FULL,
    "mulhu": lambda a, b: a * b >> 32,
    "mulhs": lambda a, b: signed(a) * signed(b) >> 32 & FULL,
    "mulhsu": lambda a, b: signed(a) * b >> 32 & FULL,
    "divu": lambda a, b: a // b if b else FULL,
    "divs": lambda a, b: _quotient(signed(a), signed(b)) & FULL,
    "remu": lambda a, b: a % b if b else a,
    "rems": lambda a, b: a - _quotient(signed(a), signed(b)) * b & FULL,
    "minu": min,
    "mins": lambda a, b: min(a, b, key=signed),
    "maxu": max,
    "maxs": lambda a, b: max(a, b, key=signed),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << b % 32 & FULL,
    "shr": lambda a, b: a >> b % 32,
    "sar": lambda a, b: signed(a) >> b % 32 & FULL,
    "ror": lambda a, b: (a << 32 | a) >> b % 32 & FULL,
    "eq": lambda a, b: int(a == b),
    "ltu": lambda a, b: int(a < b),
    "lts": lambda a, b: int(signed(a) < signed(b)),
    "clz": lambda a: 32 - a.bit_length(),
    "ctz": trailing_zeros,
    "popcount": int.bit_count,
    "bswap": lambda a: int.from_bytes(a.to_bytes(4, "big"), "little"),
    "fillbytes": lambda a: sum(0xFF << at for at in range(0, 32, 8) if a >> at & 0xFF),
    "select": lambda test, a, b: a if test else b,
}
COMMUTATIVE = frozenset(
    ("add", "mul", "mulhu", "mulhs", "minu", "mins", "maxu", "maxs", "and", "or", "xor", "eq")
)
SHIFTS = frozenset(("shl", "shr", "sar", "ror"))
LEAVES = frozenset(("const", "in", "address", "loaded"))
_UNCHANGED_BY_ZERO = SHIFTS | {"add", "sub", "or", "xor"}


def const(number: int) -> Expression:
    return "const", number & FULL


def make(op: str, *arguments: Expression) -> Expression:
    """With constants folded."""
    if all(one[0] == "const" for one in arguments):
        return "const", OPS[op](*(one[1] for one in arguments))
    if op in COMMUTATIVE and arguments[0][0] == "const":
        arguments = arguments[::-1]
    if op == "select":
        test, a, b = arguments
        if test[0] == "const" or a == b:
            return b if test == ("const", 0) else a
        if test[0] == "xor" and test[2] == ("const", 1) and test[1][0] in ("eq", "ltu", "lts"):
            return make("select", test[1], b, a)
    if (op in _UNCHANGED_BY_ZERO and arguments[1] == ("const", 0)) or (
        op == "and" and arguments[1] == ("const", FULL)
    ):
        return arguments[0]
    return op, *arguments


def arguments_of(expression: Expression) -> tuple[Expression, ...]:
    op = expression[0]
    return () if op in LEAVES else expression[1:2] if op == "table" else expression[1:]


def parts_of(expression: Expression) -> Iterator[Expression]:
    yield expression
    for argument in arguments_of(expression):
        yield from parts_of(argument)


def substituted(expression: Expression, operands: Mapping[int, Expression]) -> Expression:
    op = expression[0]
    if op in LEAVES:
        return operands.get(expression[1], expression) if op == "in" else expression
    arguments = [substituted(one, operands) for one in arguments_of(expression)]
    if op in OPS:
        return make(op, *arguments)
    return (op, *arguments, *expression[1 + len(arguments) :])
