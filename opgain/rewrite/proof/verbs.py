"""What each verb of simulator/execute/action.hpp means, as terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import reduce

from opgain.rewrite.actions import Action, Source
from opgain.rewrite.proof.terms import FALSE, TRUE, WORD, Term, binary, choose, const, joined

FLAGS = ("negative", "zero", "carry", "overflow", "saturated")
GUARDS = ("if_flags", "if_compared")

Place = int | str
"""A register's index, or a flag's name."""


class UnsupportedError(Exception):
    """The code does something that terms cannot say."""


class State(ABC):
    """Registers and flags. With constants in them, it simply runs the code."""

    def __init__(self) -> None:
        self.places: dict[Place, Term] = {}

    @abstractmethod
    def initial(self, place: Place) -> Term: ...

    @abstractmethod
    def load(self, address: Term, size: int) -> Term:
        """As wide as its bytes."""

    @abstractmethod
    def store(self, address: Term, value: Term, condition: Term) -> None: ...

    def __getitem__(self, place: Place) -> Term:
        return self.places.get(place) or self.initial(place)

    def read(self, source: Source) -> Term:
        if source.register is None:
            return const(source.value)
        value = self[source.register]
        if source.shift == "none":
            return value
        if source.shift == "through_carry":
            return joined([value.bits(1, 31), self["carry"]])
        if source.shift in ("low_half", "low_byte"):
            return value.resized(16 if source.shift == "low_half" else 8).resized(WORD, True)
        return _SHIFTS[source.shift](value, const(source.amount))

    def passes(self, guard: Action) -> Term:
        if guard.verb == "if_compared":
            return _compared(guard.test, self.read(guard.a), self.read(guard.b))
        negative, zero, carry, overflow = (self[name] for name in FLAGS[:4])
        return _holds(guard.test, zero, carry, negative ^ overflow, negative, overflow)

    def act(self, action: Action) -> None:
        """Any but a guard."""
        verb, a, b = action.verb, self.read(action.a), self.read(action.b)
        if verb in ("load", "store", "store_if"):
            self._transfer(action, a + b)
        elif verb == "multiply_wide":
            self._multiply_wide(action, a, b)
        elif verb == "write_flags":
            self.places.update({name: b.bits(31 - index) for index, name in enumerate(FLAGS)})
        elif verb not in ("preload", "note_compared", "note_latency"):
            result = self._computed(action, a, b)
            for flags in [self._flags(flag, action, a, b, result) for flag in action.sets]:
                self.places.update(flags)
            if action.rd is not None:
                self.places[action.rd] = result

    def _computed(self, action: Action, a: Term, b: Term) -> Term:
        verb, is_signed = action.verb, action.is_signed
        if verb in _PLAIN:
            return _PLAIN[verb](a, b)
        if verb in ("add_with_carry", "subtract_with_carry"):
            return a + (b if verb == "add_with_carry" else ~b) + self["carry"].resized(WORD)
        if verb in ("add_saturating", "subtract_saturating"):
            return _in_lane(verb.startswith("add"), "saturated", True, a, b)
        if verb in ("add_lanes", "subtract_lanes"):
            size, adds = 8 * action.bytes, verb == "add_lanes"
            lanes = ((a.bits(at, size), b.bits(at, size)) for at in range(0, WORD, size))
            return joined([_in_lane(adds, action.lanes, is_signed, *pair) for pair in lanes])
        if verb in ("divide", "remainder"):
            quotient, remainder = divided(a, b, is_signed)
            return quotient if verb == "divide" else remainder
        if verb in ("minimum", "maximum"):
            is_less = less(a, b) if is_signed else a.below(b)
            return choose(is_less, a, b) if verb == "minimum" else choose(is_less, b, a)
        if verb.removeprefix("shift_") in _SHIFTS:
            return _SHIFTS[verb.removeprefix("shift_")](a, _amount(action, b))
        if verb == "compare":
            return _compared(action.test, a, b).resized(WORD)
        if verb == "read_flags":
            return b | joined([const(0, 27), *(self[name] for name in reversed(FLAGS))])
        raise UnsupportedError(verb)

    def _flags(
        self, flag: str, action: Action, a: Term, b: Term, result: Term
    ) -> dict[Place, Term]:
        verb = action.verb
        if flag == "sign_and_zero":
            return {"negative": result.sign, "zero": result.equals(0)}
        if not verb.startswith(("add", "subtract")):
            return {"carry": self._shifters_carry(action, a, b)}
        subtracts = verb.startswith("subtract")
        b = ~b if subtracts else b
        carry = self["carry"] if verb.endswith("carry") else const(subtracts, 1)
        total = a + b + carry.resized(WORD)
        if flag == "carry":
            return {flag: choose(carry, ~a.below(~b), (~b).below(a))}
        overflow = ((a ^ total) & (b ^ total)).sign
        return {flag: overflow | self[flag] if flag == "saturated" else overflow}

    def _shifters_carry(self, action: Action, a: Term, b: Term) -> Term:
        kind, source, carry = action.verb.removeprefix("shift_"), action.b, self["carry"]
        if kind in _SHIFTS:
            return _last_out(kind, a, _amount(action, b), carry)
        if source.register is None:
            return b.sign
        value = self[source.register]
        if source.shift in _SHIFTS:
            return _last_out(source.shift, value, const(source.amount), carry)
        return value.bits(0) if source.shift == "through_carry" else carry

    def _multiply_wide(self, action: Action, a: Term, b: Term) -> None:
        assert action.rd is not None
        b_is_signed = action.is_signed and not action.b_is_unsigned
        product, low = a.resized(64, action.is_signed) * b.resized(64, b_is_signed), a * b
        if action.accumulates or action.adds_apart:
            assert action.rd2 is not None
            lower, upper = self[action.rd2], self[action.rd]
            if action.accumulates:
                product, low = product + joined([lower, upper]), low + lower
            else:
                product, low = product + lower.resized(64) + upper.resized(64), low + lower + upper
        self.places[action.rd] = product.bits(WORD, WORD)
        if action.rd2 is not None:
            self.places[action.rd2] = low
        if action.sets:
            self.places.update({"negative": product.sign, "zero": product.equals(0)})

    def _transfer(self, action: Action, address: Term) -> None:
        condition = TRUE if action.only_if is None else ~self[action.only_if].equals(0)
        for index, register in enumerate(action.registers):
            at = address + 4 * index
            if action.verb == "load":
                self.places[register] = self.load(at, action.bytes).resized(WORD, action.is_signed)
            elif condition is not FALSE:
                self.store(at, self[register].resized(8 * action.bytes), condition)


def less(a: Term, b: Term) -> Term:
    top = 1 << a.width - 1
    return (a ^ top).below(b ^ top)


def divided(a: Term, b: Term, is_signed: bool) -> tuple[Term, Term]:
    """The quotient and the remainder."""
    if not is_signed:
        return binary("udiv", a, b), binary("urem", a, b)
    quotient, remainder = divided(choose(a.sign, -a, a), choose(b.sign, -b, b), False)
    is_negative = (a.sign ^ b.sign) & ~b.equals(0)
    return choose(is_negative, -quotient, quotient), choose(a.sign, -remainder, remainder)


def _rotated(value: Term, amount: Term) -> Term:
    return value >> (amount & 31) | value << (-amount & 31)


def _amount(action: Action, b: Term) -> Term:
    return b & (255 if action.shifts_by_byte else 31)


def _last_out(kind: str, value: Term, amount: Term, carry: Term) -> Term:
    all_but_one = _SHIFTS[kind](value, amount - 1)
    return choose(amount.equals(0), carry, all_but_one.bits(31 if kind == "left" else 0))


def _compared(test: str, a: Term, b: Term) -> Term:
    if test in ("equal", "unequal"):
        return a.equals(b) ^ (test == "unequal")
    is_less, negative = less(a, b), (a - b).sign
    return _holds(test, a.equals(b), ~a.below(b), is_less, negative, is_less ^ negative)


def _holds(test: str, zero: Term, carry: Term, is_less: Term, sign: Term, overflow: Term) -> Term:
    pairs = {
        ("equal", "unequal"): zero,
        ("not_below", "below"): carry,
        ("negative", "not_negative"): sign,
        ("overflow", "no_overflow"): overflow,
        ("above", "not_above"): carry & ~zero,
        ("less", "not_less"): is_less,
        ("not_greater", "greater"): is_less | zero,
    }
    return next(value ^ pair.index(test) for pair, value in pairs.items() if test in pair)


def _in_lane(adds: bool, kept: str, is_signed: bool, a: Term, b: Term) -> Term:
    size = a.width
    exact = binary("add" if adds else "sub", *(x.resized(size + 2, is_signed) for x in (a, b)))
    wrapped = exact.resized(size)
    if kept == "saturated":
        lowest = const(is_signed << size - 1, size)
        fits = wrapped.resized(size + 2, is_signed).equals(exact)
        return choose(fits, wrapped, choose(exact.sign, lowest, ~lowest))
    if kept == "mask":
        return (exact.bits(size) if adds and not is_signed else ~exact.sign).resized(size, True)
    return exact.bits(1, size) if kept == "halved" else wrapped


def _zeros_before(word: Term, bits: range) -> Term:
    """How many of these bits come before the first that is set."""
    count = const(WORD)
    for index, bit in reversed(list(enumerate(bits))):
        count = choose(word.bits(bit), const(index), count)
    return count


def _bytes(word: Term) -> list[Term]:
    return [word.bits(at, 8) for at in range(0, WORD, 8)]


_SHIFTS: Mapping[str, Callable[[Term, Term], Term]] = {
    "left": Term.__lshift__,
    "right": Term.__rshift__,
    "right_signed": lambda value, amount: binary("ashr", value, amount),
    "rotate": _rotated,
}
_PLAIN: Mapping[str, Callable[[Term, Term], Term]] = {
    "move": lambda _, b: b,
    "and": Term.__and__,
    "or": Term.__or__,
    "xor": Term.__xor__,
    "and_not": lambda a, b: a & ~b,
    "or_not": lambda a, b: a | ~b,
    "xor_not": lambda a, b: a ^ ~b,
    "add": Term.__add__,
    "subtract": Term.__sub__,
    "multiply": Term.__mul__,
    "rotate_left": lambda a, b: _rotated(a, -b),
    "count_leading_zeros": lambda _, b: _zeros_before(b, range(WORD)[::-1]),
    "count_trailing_zeros": lambda _, b: _zeros_before(b, range(WORD)),
    "count_ones": lambda _, b: reduce(Term.__add__, (b >> bit & 1 for bit in range(WORD))),
    "reverse_bytes": lambda _, b: joined(_bytes(b)[::-1]),
    "fill_bytes": lambda _, b: joined([(~byte.equals(0)).resized(8, True) for byte in _bytes(b)]),
}
