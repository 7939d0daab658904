"""Evaluates terms on many operands at once: random ones, and those where faults tend to lie."""

import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgain.rewrite.proof.terms import FOLDS, SHIFTS, Term, cone

Values = NDArray[Any]
"""Of uint64, or of Python's integers for a term that is wider."""

_CORNERS = (0, -1, 1, 2, 31, 32, *(sign * 2**bit for bit in (7, 8, 15, 16, 31) for sign in (1, -1)))
_PLAIN = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "eq": np.equal,
    "ult": np.less,
}
_U = np.uint64


class Samples:
    """A variable's values follow from its name and the numbers of interest alone."""

    def __init__(self, count: int, numbers: Iterable[int] = ()) -> None:
        near = {(n + step) % 2**64 for n in (*_CORNERS, *numbers) for step in (-1, 0, 1)}
        exact = {n % 2**64 for n in (0, -1, *numbers)}
        self._pools = [np.array(sorted(pool), _U) for pool in (near, exact)]
        self.count = count
        self.values: dict[Term, Values] = {}

    def of(self, term: Term) -> Values:
        if term not in self.values:
            for one in cone([term], self.values.__contains__):
                if one not in self.values:
                    self.values[one] = self._computed(one, [self.values[arg] for arg in one.args])
        return self.values[term]

    def differing(self, a: Term, b: Term) -> int:
        return int(np.count_nonzero(self.of(a) != self.of(b)))

    def _computed(self, term: Term, args: Sequence[Values]) -> Values:
        op, kind = term.op, _U if term.width <= 64 else object
        found: Values
        if op == "const":
            return np.full(self.count, term.value, kind)
        if op == "choose":
            return np.where(args[0] != 0, args[1], args[2])
        if op == "table":
            return np.array(term.value, kind)[args[0].astype(np.intp)]
        if op == "meaning":
            meaning, index = term.value
            found = meaning.run(args)[index]
        elif op == "variable":
            found = self._drawn(term.value) & _U(term.most) | _U(term.ones)
        elif op == "unknown":
            found = self._random(term.value)
            for arg in args:
                found = _mixed(found ^ arg)
        elif object in (kind, args[0].dtype):
            fold = FOLDS.get(op, lambda a, *_: a)
            rows = zip(args[0].tolist(), args[-1].tolist(), strict=True)
            return np.array([fold(a, b, term.args[0].width) & term.mask for a, b in rows], kind)
        else:
            found = args[0] if op == "resize" else _operated(op, args[0], args[1], term.width)
        return found & _U(term.mask)

    def _random(self, name: str) -> Values:
        return _mixed(np.arange(self.count, dtype=_U) + _U(zlib.crc32(name.encode()) << 32))

    def _drawn(self, name: str) -> Values:
        first, second, third, own = (self._random(f"{name} {index}") for index in range(4))
        near, exact = (pool[second % _U(len(pool))] for pool in self._pools)
        kinds = [
            *(first, near, exact, exact),
            *(first & second & third, first | second | third),
            first >> (second % _U(32) + _U(32)),
            self._random("") + second % _U(2),  # equal to another variable, or next to it
        ]
        # Half of the rows are wholly random.
        return np.choose(np.where(np.arange(self.count) % 2, (own % _U(8)).astype(int), 0), kinds)


def numbers_in(roots: Iterable[Term]) -> set[int]:
    """The constants that are compared with, directly or after a subtraction or an exclusive or."""
    found: set[int] = set()
    for term in cone(roots):
        if term.op in ("eq", "ult"):
            for side in (*term.args, *term.args[0].args, *term.args[1].args):
                if side.is_constant:
                    found |= {side.value, -side.value & side.mask, side.value ^ 1 << side.width - 1}
    return found


def _operated(op: str, a: Values, b: Values, width: int) -> Values:
    found: Values
    if op in _PLAIN:
        found = _PLAIN[op](a, b).astype(_U)
    elif op in SHIFTS:
        amount = np.minimum(b, _U(63))
        if op == "ashr":
            top = _U(1 << width - 1)
            found = (((a ^ top) - top).view(np.int64) >> amount.view(np.int64)).view(_U)
        else:
            found = np.where(b < 64, a << amount if op == "shl" else a >> amount, _U(0))
    else:
        quotient, remainder = np.divmod(a, np.maximum(b, _U(1)))
        found = np.where(b, quotient, ~_U(0)) if op == "udiv" else np.where(b, remainder, a)
    return found


def _mixed(words: Values) -> Values:
    """SplitMix64's output function. NumPy's own generators may change from one version on."""
    words = (words + _U(1)) * _U(0x9E3779B97F4A7C15)
    words = (words ^ words >> _U(30)) * _U(0xBF58476D1CE4E5B9)
    words = (words ^ words >> _U(27)) * _U(0x94D049BB133111EB)
    mixed: Values = words ^ words >> _U(31)
    return mixed
