"""Which bits of a word are known, and which bits of its operands a result depends on."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, reduce
from typing import NamedTuple

from opgain.rewrite.expressions import (
    FULL,
    OPS,
    SHIFTS,
    Expression,
    arguments_of,
    low_bits,
    trailing_zeros,
)


class Fact(NamedTuple):
    zeros: int = 0
    ones: int = 0
    signs: int = 1
    """How many bits from the top are alike."""
    address: int | None = None
    """Its pretend value, if the linker will fix it. Then no bit is known."""

    @property
    def constant(self) -> int | None:
        return self.ones if self.zeros | self.ones == FULL else None

    @property
    def bits(self) -> int:
        """Those of which it says anything."""
        return self.zeros | self.ones | (_top(self.signs) if self.signs > 1 else 0)

    @property
    def largest(self) -> int:
        return self.zeros ^ FULL


UNKNOWN = Fact()
BIT = Fact(FULL - 1, 0, 31)


def _top(count: int) -> int:
    return FULL ^ FULL >> count


def _fact(zeros: int, ones: int = 0, signs: int = 1) -> Fact:
    top = _top(signs := min(max(signs, 1), 32))
    zeros, ones = (
        zeros & FULL | (top if zeros & top else 0),
        ones & FULL | (top if ones & top else 0),
    )
    leading = 32 - min((zeros ^ FULL).bit_length(), (ones ^ FULL).bit_length())
    return Fact(zeros, ones, max(signs, leading))


@lru_cache(1 << 14)
def exactly(word: int) -> Fact:
    return _fact(word ^ FULL, word)


def _at_most(largest: int) -> Fact:
    return _fact(~low_bits(largest.bit_length()))


def common(a: Fact, b: Fact) -> Fact:
    """What holds of a word that is one or the other."""
    return a if a == b else Fact(a.zeros & b.zeros, a.ones & b.ones, min(a.signs, b.signs))


def fact_of(expression: Expression, operands: Mapping[int, Fact]) -> Fact:
    op = expression[0]
    if op == "in":
        return operands.get(expression[1], UNKNOWN)
    if op == "const":
        return exactly(expression[1])
    if op in OPS:
        return _result(op, *[fact_of(one, operands) for one in expression[1:]])
    if op == "address":
        return Fact(address=expression[1])
    if op == "table":
        return _of_entries(expression[2])
    return _at_most(low_bits(8 * expression[1])) if op == "loaded" else UNKNOWN


@lru_cache(256)
def _of_entries(entries: tuple[int, ...]) -> Fact:
    return reduce(common, map(exactly, entries))


@lru_cache(1 << 16)
def _result(op: str, *facts: Fact) -> Fact:
    words = [fact.constant if fact.address is None else fact.address for fact in facts]
    if None not in words:
        if all(fact.address is None for fact in facts):
            return exactly(OPS[op](*words))
        if op == "add":
            return Fact(address=OPS[op](*words))
    if op == "select":
        return common(facts[1], facts[2])
    if op in ("eq", "ltu", "lts"):
        return BIT
    if op in ("clz", "ctz", "popcount"):
        return _at_most(32)
    if op == "bswap":
        return _fact(OPS[op](facts[0].zeros), OPS[op](facts[0].ones))
    if op in SHIFTS:
        return _shifted(op, *facts)
    return _RULES[op](*facts) if op in _RULES else UNKNOWN


def _shifted(op: str, a: Fact, b: Fact) -> Fact:
    if (b.zeros | b.ones) & 31 != 31:
        if op == "shl":
            return _fact(low_bits(trailing_zeros(a.largest)))
        return {"shr": _at_most(a.largest), "sar": Fact(signs=a.signs)}.get(op, UNKNOWN)
    amount, shift = b.ones & 31, OPS[op]
    entering = shift(FULL, amount) ^ FULL
    signs = {"shl": a.signs - amount, "sar": a.signs + amount}.get(op, 1)
    return _fact(shift(a.zeros, amount) | entering, shift(a.ones, amount), signs)


def _sum(a: Fact, b: Fact, carry: int = 0) -> Fact:
    """A bit is known where the largest and the smallest sum have the same carry into it."""
    most, least = a.largest + b.largest + carry, a.ones + b.ones + carry
    same_carry = ~((most ^ a.largest ^ b.largest) ^ (least ^ a.ones ^ b.ones))
    known = (a.zeros | a.ones) & (b.zeros | b.ones) & same_carry
    return _fact(~least & known, least & known, min(a.signs, b.signs) - 1)


def _product(a: Fact, b: Fact) -> Fact:
    low = low_bits(trailing_zeros(a.largest) + trailing_zeros(b.largest))
    return _fact(low | _at_most(a.largest * b.largest).zeros, 0, a.signs + b.signs - 33)


_RULES: Mapping[str, Callable[[Fact, Fact], Fact]] = {
    "and": lambda a, b: _fact(a.zeros | b.zeros, a.ones & b.ones, min(a.signs, b.signs)),
    "or": lambda a, b: _fact(a.zeros & b.zeros, a.ones | b.ones, min(a.signs, b.signs)),
    "xor": lambda a, b: _fact(
        a.zeros & b.zeros | a.ones & b.ones,
        a.zeros & b.ones | a.ones & b.zeros,
        min(a.signs, b.signs),
    ),
    "add": _sum,
    "sub": lambda a, b: _sum(a, Fact(b.ones, b.zeros, b.signs), 1),
    "mul": _product,
    "mulhu": lambda a, b: _at_most(a.largest * b.largest >> 32),
    "divu": lambda a, b: _at_most(a.largest // b.ones) if b.ones else UNKNOWN,
    "remu": lambda a, b: _at_most(min(a.largest, b.largest - 1) if b.ones else a.largest),
    "minu": lambda a, b: _at_most(min(a.largest, b.largest)),
    **dict.fromkeys(("mins", "maxu", "maxs"), lambda a, b: common(a._replace(address=None), b)),
}


def demands(expression: Expression, bits: int) -> Iterator[tuple[int, int]]:
    """For each use of an operand, the bits of it that these bits of the result depend on."""
    op = expression[0]
    if op == "in":
        yield expression[1], bits
    elif bits:
        arguments = arguments_of(expression)
        for argument, wanted in zip(arguments, _wanted(op, arguments, bits), strict=False):
            yield from demands(argument, wanted)


def _wanted(op: str, arguments: tuple[Expression, ...], bits: int) -> tuple[int, ...]:
    constant = arguments[-1][1] if arguments and arguments[-1][0] == "const" else None
    if op in ("and", "or") and constant is not None:
        return (bits & (constant if op == "and" else ~constant),)
    if op in ("and", "or", "xor"):
        return bits, bits
    if op in ("add", "sub", "mul"):
        return (low_bits(bits.bit_length()),) * 2
    if op == "select":
        return FULL, bits, bits
    if op == "bswap":
        return (OPS[op](bits),)
    if op not in SHIFTS:
        return (FULL,) * len(arguments)
    if constant is None:
        return low_bits(bits.bit_length()) if op == "shl" else FULL, 31
    if op in ("shl", "ror"):
        return (OPS["shr"](bits, constant) if op == "shl" else OPS["ror"](bits, -constant),)
    sign = 1 << 31 if op == "sar" and bits & _top(constant % 32) else 0
    return (OPS["shl"](bits, constant) | sign,)
