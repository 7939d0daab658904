"""Terms over bit vectors. Equal terms are one object, and what is constant is folded at once."""

import operator
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

WORD = 32
_INDEX_BITS = 10


class Term:
    """`op` is one of `FOLDS`, whose two arguments are equally wide, or one of these:

    const     the number `value`
    variable  named `value`
    resize    its argument, cut short or with zeros above it
    choose    the second argument if the first is 1, and else the third
    table     the entry of `value` that its argument names
    unknown   some function of its arguments, named `value`
    meaning   an output of an extension's instruction; `value` is (the meaning, which output)
    """

    __slots__ = ("__weakref__", "args", "ones", "op", "rank", "value", "width", "zeros")
    op: str
    width: int
    args: tuple["Term", ...]
    value: Any
    zeros: int
    ones: int
    """These two have the bits that are known."""
    rank: int
    """A hash that is the same in every run, by which arguments that commute are ordered."""

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    @property
    def is_constant(self) -> bool:
        return self.op == "const"

    @property
    def unknown_bits(self) -> list[int]:
        known = self.zeros | self.ones
        return [bit for bit in range(self.width) if not known >> bit & 1]

    @property
    def most(self) -> int:
        return self.mask & ~self.zeros

    def __and__(self, other: "Term | int") -> "Term":
        return binary("and", self, other)

    def __or__(self, other: "Term | int") -> "Term":
        return binary("or", self, other)

    def __xor__(self, other: "Term | int") -> "Term":
        return binary("xor", self, other)

    def __invert__(self) -> "Term":
        return binary("xor", self, -1)

    def __add__(self, other: "Term | int") -> "Term":
        return binary("add", self, other)

    def __sub__(self, other: "Term | int") -> "Term":
        return binary("sub", self, other)

    def __neg__(self) -> "Term":
        return const(0, self.width) - self

    def __mul__(self, other: "Term | int") -> "Term":
        return binary("mul", self, other)

    def __lshift__(self, other: "Term | int") -> "Term":
        return binary("shl", self, other)

    def __rshift__(self, other: "Term | int") -> "Term":
        return binary("lshr", self, other)

    def equals(self, other: "Term | int") -> "Term":
        return binary("eq", self, other)

    def below(self, other: "Term | int") -> "Term":
        return binary("ult", self, other)

    def bits(self, lowest: int, count: int = 1) -> "Term":
        if self.op == "const":
            return const(self.value >> lowest & (1 << count) - 1, count)
        return (self >> lowest).resized(count)

    @property
    def sign(self) -> "Term":
        return self.bits(self.width - 1)

    def resized(self, width: int, is_signed: bool = False) -> "Term":
        if width == self.width:
            return self
        if self.op == "const":
            return const(signed(self.value, self.width) if is_signed else self.value, width)
        if is_signed and width > self.width:
            spare = width - self.width
            return binary("ashr", self.resized(width) << spare, spare)
        if self.op == "resize" and (width < self.width or self.args[0].width < self.width):
            return self.args[0].resized(width)
        mask = (1 << width) - 1
        return _made("resize", width, (self,), None, mask & ~self.most, mask & self.ones)


def signed(value: int, width: int = WORD) -> int:
    return value - (value >> width - 1 << width)


# Shifts by the width or more leave nothing, and division by zero is as in SMT-LIB.
FOLDS: Mapping[str, Callable[[int, int, int], int]] = {
    "and": lambda a, b, _: a & b,
    "or": lambda a, b, _: a | b,
    "xor": lambda a, b, _: a ^ b,
    "add": lambda a, b, _: a + b,
    "sub": lambda a, b, _: a - b,
    "mul": lambda a, b, _: a * b,
    "udiv": lambda a, b, _: a // b if b else -1,
    "urem": lambda a, b, _: a % b if b else a,
    "shl": lambda a, b, width: a << min(b, width),
    "lshr": lambda a, b, width: a >> min(b, width),
    "ashr": lambda a, b, width: signed(a, width) >> min(b, width),
    "eq": lambda a, b, _: int(a == b),
    "ult": lambda a, b, _: int(a < b),
}
TESTS = ("eq", "ult")
SHIFTS = ("shl", "lshr", "ashr")
_GROUPING = ("and", "or", "xor", "add", "mul")

_terms: "WeakValueDictionary[Hashable, Term]" = WeakValueDictionary()
_making = Lock()


def _made(op: str, width: int, args: tuple[Term, ...], value: Any, zeros: int, ones: int) -> Term:
    if op != "const" and zeros | ones == (1 << width) - 1:
        return const(ones, width)
    key = (op, width, args, value, zeros, ones)
    if (term := _terms.get(key)) is not None:
        return term
    term = Term()
    term.op, term.width, term.args, term.value, term.zeros, term.ones = key
    own = value if op == "const" else zlib.crc32(f"{op} {value}".encode())
    term.rank = hash((own, width, *[arg.rank for arg in args]))
    with _making:
        return _terms.setdefault(key, term)


@lru_cache(maxsize=1 << 15)
def const(value: int, width: int = WORD) -> Term:
    mask = (1 << width) - 1
    return _made("const", width, (), value & mask, ~value & mask, value & mask)


TRUE, FALSE = const(1, 1), const(0, 1)


def variable(name: str, width: int = WORD, zeros: int = 0, ones: int = 0) -> Term:
    return _made("variable", width, (), name, zeros, ones)


def unknown(name: str, width: int, *args: Term) -> Term:
    return _made("unknown", width, args, name, 0, 0)


def output_of(meaning: Hashable, index: int, width: int, args: Sequence[Term]) -> Term:
    return _made("meaning", width, tuple(args), (meaning, index), 0, 0)


def choose(test: Term, chosen: Term, other: Term) -> Term:
    if test.is_constant or chosen is other:
        return other if test is FALSE else chosen
    if test.op == "xor" and test.args[1] is TRUE:
        test, chosen, other = test.args[0], other, chosen
    zeros, ones = chosen.zeros & other.zeros, chosen.ones & other.ones
    return _made("choose", chosen.width, (test, chosen, other), None, zeros, ones)


def select(index: Term, entries: Sequence[Term]) -> Term:
    """There is an entry for each value of the index."""
    if index.is_constant:
        return entries[int(index.value)]
    if all(entry.is_constant for entry in entries):
        zeros = ones = entries[0].mask
        for entry in entries:
            zeros, ones = zeros & entry.zeros, ones & entry.ones
        values = tuple(entry.value for entry in entries)
        return _made("table", entries[0].width, (index,), values, zeros, ones)
    for bit in range(index.width):
        test = index.bits(bit)
        entries = [choose(test, *pair) for pair in zip(entries[1::2], entries[::2], strict=True)]
    return entries[0]


def looked_up(address: Term, read: Callable[[int], Term]) -> Term | None:
    """What `read` gives at the address. None if the address has too many values to list."""
    index, offset = split(address)
    if index is None:
        return read(offset)
    bits = index.unknown_bits
    if len(bits) > _INDEX_BITS:
        return None
    addresses = [offset + index.ones]
    for bit in bits:
        addresses += [lower + (1 << bit) for lower in addresses]
    entries = [read(one & address.mask) for one in addresses]
    return select(joined([index.bits(bit) for bit in bits]), entries)


def joined(parts: Sequence[Term]) -> Term:
    """The first is the lowest."""
    width = sum(part.width for part in parts)
    whole, at = const(0, width), 0
    for part in parts:
        whole, at = whole | part.resized(width) << at, at + part.width
    return whole


def binary(op: str, a: Term, b: Term | int) -> Term:
    if isinstance(b, int):
        b = const(b, a.width)
    assert a.width == b.width
    width = 1 if op in TESTS else a.width
    if a.op == "const" and b.op == "const":
        return const(FOLDS[op](a.value, b.value, a.width) & (1 << width) - 1, width)
    commutes = op in _GROUPING or op == "eq"
    if commutes and (a.op == "const" or (b.op != "const" and b.rank < a.rank)):
        a, b = b, a
    simpler = _with_constant(op, a, b) if b.op == "const" else _with_term(op, a, b)
    return simpler or _made(op, width, (a, b), None, *_known(op, a, b))


def split(term: Term) -> tuple[Term | None, int]:
    """As a term, if any, plus a number."""
    if term.op == "add" and term.args[1].is_constant:
        return term.args[0], term.args[1].value
    return (None, term.value) if term.is_constant else (term, 0)


def _with_constant(op: str, a: Term, b: Term) -> Term | None:
    number: int = b.value
    if op == "sub":
        return a + -number
    if number == 0 and op in ("or", "xor", "add", *SHIFTS):
        return a
    if (op == "and" and a.most & ~number == 0) or (op == "mul" and number == 1):
        return a
    if op == a.op and a.args[1].is_constant:
        if op in _GROUPING:
            return binary(op, a.args[0], binary(op, a.args[1], b))
        if op in SHIFTS:
            return binary(op, a.args[0], min(a.args[1].value + number, a.width))
    if op == "eq" and a.width == 1:
        return a if number else ~a
    if op == "eq" and a.op == "resize" and a.args[0].width < a.width and number <= a.most:
        return a.args[0].equals(number)
    return None


def _with_term(op: str, a: Term, b: Term) -> Term | None:
    if a is b and op in ("and", "or"):
        return a
    if a is b and op == "add":
        return a << 1
    if a is b and op in ("xor", "sub", *TESTS):
        return const(op == "eq", 1 if op in TESTS else a.width)
    if op in ("add", "sub", "eq"):
        # Numbers move outwards, so that an address is a base and an offset.
        (left, first), (right, second) = split(a), split(b)
        if op == "eq":
            return FALSE if left is right else None
        if left and right and (first or second):
            return binary(op, left, right) + FOLDS[op](first, second, a.width)
    return None


def _known(op: str, a: Term, b: Term) -> tuple[int, int]:
    """The bits of the result that are zero, and those that are one."""
    mask = a.mask
    if op == "and":
        return a.zeros | b.zeros, a.ones & b.ones
    if op == "or":
        return a.zeros & b.zeros, a.ones | b.ones
    if op == "xor":
        return a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros
    if op == "add":
        return _known_of_sum(a, b.zeros, b.ones, 0)
    if op == "sub":
        return _known_of_sum(a, b.ones, b.zeros, 1)
    if op == "eq":
        return int(bool(a.zeros & b.ones | a.ones & b.zeros)), 0
    if op == "ult":
        return int(a.ones >= b.most), int(a.most < b.ones)
    if op in SHIFTS and b.is_constant:
        most, ones = (FOLDS[op](bits, b.value, a.width) & mask for bits in (a.most, a.ones))
        return mask & ~most, ones
    if op == "mul":
        lowest = (a.most & -a.most) * (b.most & -b.most)
        return mask & (_above(a.most * b.most) | lowest - 1), 0
    if op == "shl":
        return mask & (_above(a.most << min(b.most, a.width)) | (a.most & -a.most) - 1), 0
    if op == "urem" and b.ones:
        return mask & _above(min(a.most, b.most - 1)), 0
    if op == "lshr" or (op == "udiv" and b.ones):
        return mask & _above(a.most), 0
    return 0, 0


def _above(number: int) -> int:
    return -1 << number.bit_length()


def _known_of_sum(a: Term, zeros: int, ones: int, carry: int) -> tuple[int, int]:
    """A carry is known where the least and the greatest sum agree on it."""
    most = a.mask & ~zeros
    least_sum, greatest_sum = a.ones + ones + carry, a.most + most + carry
    doubtful = least_sum ^ a.ones ^ ones ^ greatest_sum ^ a.most ^ most
    known = (a.zeros | a.ones) & (zeros | ones) & ~doubtful
    return known & ~least_sum, known & least_sum


def rebuilt(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    if all(map(operator.is_, term.args, args)):
        return term
    if term.op in FOLDS:
        return binary(term.op, args[0], args[1])
    if term.op == "resize":
        return args[0].resized(term.width)
    if term.op == "choose":
        return choose(*args)
    if term.op == "table" and args[0].is_constant:
        return const(term.value[args[0].value], term.width)
    return _made(term.op, term.width, tuple(args), term.value, term.zeros, term.ones)


def cone(roots: Iterable[Term], stops: Callable[[Term], bool] = lambda _: False) -> list[Term]:
    """Each term below the roots, after its arguments. Nothing below a stop is visited."""
    order: list[Term] = []
    seen: set[Term] = set()
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        term, is_ready = waiting.pop()
        if is_ready:
            order.append(term)
        elif term not in seen:
            seen.add(term)
            waiting.append((term, True))
            if not stops(term):
                waiting += [(arg, False) for arg in reversed(term.args)]
    return order


def substituted(roots: Sequence[Term], replacements: Mapping[Term, Term]) -> list[Term]:
    new = dict(replacements)
    for term in cone(roots, replacements.__contains__):
        if term not in new:
            new[term] = rebuilt(term, [new[arg] for arg in term.args])
    return [new[root] for root in roots]
