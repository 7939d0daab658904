"""What a run of actions does to places and to memory, as expressions of the places before it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from opgain.rewrite.actions import (
    CARRY,
    FLAGS,
    NEGATIVE,
    OVERFLOW,
    SATURATED,
    ZERO,
    Action,
    Decoded,
    Source,
)
from opgain.rewrite.expressions import FULL, Expression, const, make, parts_of, substituted
from opgain.targets.dialect import Dialect

_SHIFTS = {"left": "shl", "right": "shr", "right_signed": "sar", "rotate": "ror"}
_LOGIC = {
    "and": "and",
    "or": "or",
    "xor": "xor",
    "and_not": "and",
    "or_not": "or",
    "xor_not": "xor",
}
_OF_B = {
    "count_leading_zeros": "clz",
    "count_trailing_zeros": "ctz",
    "count_ones": "popcount",
    "reverse_bytes": "bswap",
    "fill_bytes": "fillbytes",
}
_BY_SIGN = {"divide": "div", "remainder": "rem", "minimum": "min", "maximum": "max"}
_OPPOSITES = {
    "unequal": "equal",
    "not_below": "below",
    "not_negative": "negative",
    "no_overflow": "overflow",
    "not_above": "above",
    "not_less": "less",
    "not_greater": "greater",
}
TESTS = tuple(test for pair in _OPPOSITES.items() for test in pair)
"""Each beside its opposite."""
_TRAPS = frozenset(
    (
        *("read_cycles", "read_retired", "use_control", "call_system"),
        *("begin_region", "end_region", "undefined", "call_meaning", "preload", "store_if"),
    )
)


class Transfer(NamedTuple):
    address: Expression
    bytes: int
    stored: Expression | None
    """None for a load."""


@dataclass(frozen=True, eq=False)
class Effect:
    reads: frozenset[int] = frozenset()
    writes: Mapping[int, Expression] = field(default_factory=dict)
    keeps: frozenset[int] = frozenset()
    """Places that it writes on a condition, and otherwise does not read."""
    transfers: tuple[Transfer, ...] = ()
    guard: Expression | None = None
    """Of its last instruction."""
    traps: bool = False
    """Whether it does more than this says."""
    compares: tuple[Expression, Expression] | None = None
    """If it is sure to leave the flags as for the difference of these."""


def effect_of(code: Iterable[Decoded], dialect: Dialect) -> Effect:
    """Of instructions that follow each other."""
    lowering = _Lowering(dialect)
    for instruction in code:
        lowering.run(instruction)
    return lowering.effect()


def either(branch: Effect, taken: Sequence[Effect], fallen: Sequence[Effect]) -> Effect:
    """Of a branch with its two arms, which only compute."""
    assert branch.guard is not None
    reads = set(branch.reads)
    ends = []
    for side in (taken, fallen):
        state: dict[int, Expression] = {}
        for effect in side:
            reads |= (effect.reads | effect.keeps) - state.keys()
            state |= {place: substituted(one, state) for place, one in effect.writes.items()}
        ends.append(state)
    writes = {
        place: make("select", branch.guard, *(end.get(place, ("in", place)) for end in ends))
        for place in sorted({*ends[0], *ends[1]})
    }
    return Effect(frozenset(reads), writes, frozenset((ends[0].keys() ^ ends[1].keys()) - reads))


def _inverse(bit: Expression) -> Expression:
    return bit[1] if bit[0] == "xor" and bit[2] == const(1) else make("xor", bit, const(1))


def _bit(word: Expression, number: int) -> Expression:
    moved = make("shr", word, const(number))
    return moved if number == 31 else make("and", moved, const(1))


def _extended(word: Expression, bits: int) -> Expression:
    return make("sar", make("shl", word, const(32 - bits)), const(32 - bits))


def _overflow(a: Expression, b: Expression, total: Expression) -> Expression:
    return _bit(make("and", make("xor", a, total), make("xor", b, total)), 31)


def compared(test: str, a: Expression, b: Expression) -> Expression:
    if test in _OPPOSITES:
        return _inverse(compared(_OPPOSITES[test], a, b))
    if test in ("negative", "overflow"):
        total = make("sub", a, b)
        return _bit(total, 31) if test == "negative" else _overflow(a, _not(b), total)
    if test in ("above", "greater"):
        a, b = b, a
    return make({"equal": "eq", "below": "ltu", "above": "ltu"}.get(test, "lts"), a, b)


def holds(test: str) -> Expression:
    """In terms of the flags."""
    if test in _OPPOSITES:
        return _inverse(holds(_OPPOSITES[test]))
    if test == "below":
        return _inverse(("in", CARRY))
    if test == "less":
        return make("xor", ("in", NEGATIVE), ("in", OVERFLOW))
    if test in ("above", "greater"):
        at_least = holds("not_below" if test == "above" else "not_less")
        return make("and", at_least, _inverse(("in", ZERO)))
    return "in", {"equal": ZERO, "negative": NEGATIVE, "overflow": OVERFLOW}[test]


def _not(word: Expression) -> Expression:
    return make("xor", word, const(FULL))


class _Lowering:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._state: dict[int, Expression] = {}
        self._reads: set[int] = set()
        self._keeps: set[int] = set()
        self._transfers: list[Transfer] = []
        self._guard: Expression | None = None
        self._compares: tuple[Expression, Expression] | None = None
        self._traps = self._relocated = False

    def effect(self) -> Effect:
        dropped = {*self._dialect.temporaries, self._dialect.zero}
        return Effect(
            frozenset(self._reads - dropped),
            {place: one for place, one in self._state.items() if place not in dropped},
            frozenset(self._keeps - self._reads - dropped),
            tuple(self._transfers),
            self._guard,
            self._traps,
            self._compares,
        )

    def run(self, instruction: Decoded) -> None:
        self._guard, self._relocated = None, instruction.relocated
        before = dict(self._state)
        for action in instruction.actions:
            self._traps |= action.verb in _TRAPS
            self._act(action, instruction)
        if instruction.target is not None:
            self._source(instruction.target)
        if self._guard is None:
            return
        for place, new in self._state.items():
            if place not in before:
                self._keeps.add(place)
            self._state[place] = make("select", self._guard, new, before.get(place, ("in", place)))

    def _read(self, place: int) -> Expression:
        if place == self._dialect.zero:
            return const(0)
        if place not in self._state:
            self._reads.add(place)
        return self._state.get(place, ("in", place))

    def _write(self, place: int | None, expression: Expression) -> None:
        if place is not None:
            self._state[place] = expression

    def _source(self, source: Source) -> Expression:
        if source.register is None:
            return "address" if self._relocated else "const", source.value
        word = self._read(source.register)
        if source.shift in _SHIFTS:
            return make(_SHIFTS[source.shift], word, const(source.amount))
        if source.shift == "through_carry":
            top = make("shl", self._read(CARRY), const(31))
            return make("or", make("shr", word, const(1)), top)
        if source.shift == "none":
            return word
        return _extended(word, 16 if source.shift == "low_half" else 8)

    def _shifters_carry(self, source: Source) -> Expression:
        if source.register is None:
            return const(source.value >> 31)
        word = self._read(source.register)
        if source.shift in _SHIFTS:
            return _bit(word, 32 - source.amount if source.shift == "left" else source.amount - 1)
        return _bit(word, 0) if source.shift == "through_carry" else self._read(CARRY)

    def _act(self, action: Action, instruction: Decoded) -> None:
        verb, a, b = action.verb, self._source(action.a), self._source(action.b)
        if action.sets:
            is_plain = verb == "subtract" and self._guard is None and "overflow" in action.sets
            self._compares = (a, b) if is_plain else None
        if verb == "if_flags":
            test = holds(action.test)
            flags = (part[1] for part in parts_of(test) if part[0] == "in")
            self._guard = substituted(test, {flag: self._read(flag) for flag in flags})
        elif verb == "if_compared":
            self._guard = compared(action.test, a, b)
        elif verb in ("load", "store", "store_if"):
            self._transfer(action, make("add", a, b))
        elif verb == "multiply_wide":
            self._multiply_wide(action, a, b)
        elif verb == "write_flags":
            for index, flag in enumerate(FLAGS):
                self._write(flag, _bit(b, 31 - index))
        elif verb in ("call_meaning", "call_system"):
            self._call(instruction)
        elif verb not in ("note_compared", "note_latency"):
            self._keep(action, *self._computed(action, a, b))

    def _call(self, instruction: Decoded) -> None:
        names, calls_system = self._dialect.names, not instruction.extension
        reads = [place for place in names if instruction.reads >> place & 1]
        writes = [place for place in names if instruction.writes >> place & 1]
        if calls_system:
            reads = writes = sorted(self._dialect.system_call_reads)
        # An extension may use the carry, and nothing here tells.
        for place in (*reads, CARRY):
            self._read(place)
        for place in (*writes, CARRY):
            self._write(place, ("unknown",))

    def _transfer(self, action: Action, address: Expression) -> None:
        if action.only_if is not None:
            self._read(action.only_if)
        for index, place in enumerate(action.registers):
            at = make("add", address, const(4 * index))
            if action.verb != "load":
                self._transfers.append(Transfer(at, action.bytes, self._read(place)))
                continue
            self._transfers.append(Transfer(at, action.bytes, None))
            word: Expression = ("loaded", action.bytes)
            self._write(place, _extended(word, 8 * action.bytes) if action.is_signed else word)

    def _multiply_wide(self, action: Action, a: Expression, b: Expression) -> None:
        op = "mulhu" if not action.is_signed else "mulhsu" if action.b_is_unsigned else "mulhs"
        high, low = make(op, a, b), make("mul", a, b)
        if action.accumulates or action.adds_apart:
            assert action.rd is not None
            assert action.rd2 is not None
            upper, lower = self._read(action.rd), self._read(action.rd2)
            high = make("add", high, upper) if action.accumulates else high
            for addend in (lower,) if action.accumulates else (lower, upper):
                low = make("add", low, addend)
                high = make("add", high, make("ltu", low, addend))
        self._write(action.rd, high)
        self._write(action.rd2, low)
        if action.sets:
            self._write(NEGATIVE, _bit(high, 31))
            self._write(ZERO, make("eq", make("or", high, low), const(0)))

    def _computed(
        self, action: Action, a: Expression, b: Expression
    ) -> tuple[Expression, Expression, Expression]:
        """The result, the carry and the overflow."""
        verb = action.verb
        unknown: Expression = ("unknown", a, b)
        if verb == "move" or verb in _LOGIC:
            carry = self._shifters_carry(action.b) if "carry" in action.sets else unknown
            b = _not(b) if verb.endswith("_not") else b
            return b if verb == "move" else make(_LOGIC[verb], a, b), carry, unknown
        if verb.endswith("_saturating"):
            total, _, overflow = self._sum(verb.removesuffix("_saturating"), a, b)
            limit = make("xor", make("sar", a, const(31)), const(FULL >> 1))
            return make("select", overflow, limit, total), unknown, overflow
        if verb in ("add", "subtract", "add_with_carry", "subtract_with_carry"):
            return self._sum(verb, a, b)
        if verb.removeprefix("shift_") in _SHIFTS:
            if "carry" in action.sets:
                unknown = (*unknown, self._read(CARRY))
            return _shifted(action, a, b), unknown, unknown
        return self._word(action, a, b), unknown, unknown

    def _word(self, action: Action, a: Expression, b: Expression) -> Expression:
        verb = action.verb
        if verb in _OF_B:
            return make(_OF_B[verb], b)
        if verb in _BY_SIGN:
            return make(_BY_SIGN[verb] + ("s" if action.is_signed else "u"), a, b)
        if verb == "multiply":
            return make("mul", a, b)
        if verb == "rotate_left":
            return make("ror", a, make("sub", const(0), b))
        if verb == "compare":
            return compared(action.test, a, b)
        return "unknown", a, b, *map(self._read, FLAGS if verb == "read_flags" else ())

    def _sum(
        self, verb: str, a: Expression, b: Expression
    ) -> tuple[Expression, Expression, Expression]:
        if verb == "subtract":
            total = make("sub", a, b)
            return total, _inverse(make("ltu", a, b)), _overflow(a, _not(b), total)
        b = _not(b) if verb.startswith("subtract") else b
        total = make("add", a, b)
        carry = make("ltu", total, a)
        if verb != "add":
            partial, total = total, make("add", total, self._read(CARRY))
            carry = make("or", carry, make("ltu", total, partial))
        return total, carry, _overflow(a, b, total)

    def _keep(
        self, action: Action, result: Expression, carry: Expression, overflow: Expression
    ) -> None:
        self._write(action.rd, result)
        for flag in action.sets:
            if flag == "sign_and_zero":
                self._write(NEGATIVE, _bit(result, 31))
                self._write(ZERO, make("eq", result, const(0)))
            elif flag == "saturated":
                self._write(SATURATED, make("or", self._read(SATURATED), overflow))
            else:
                self._write(*((CARRY, carry) if flag == "carry" else (OVERFLOW, overflow)))


def _shifted(action: Action, a: Expression, b: Expression) -> Expression:
    op = _SHIFTS[action.verb.removeprefix("shift_")]
    if not action.shifts_by_byte or op == "ror":
        return make(op, a, b)
    beyond = make("sar", a, const(31)) if op == "sar" else const(0)
    return make("select", make("and", b, const(0xE0)), beyond, make(op, a, b))
