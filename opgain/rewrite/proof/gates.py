"""Terms as a circuit of AND and XOR gates."""

from collections.abc import Sequence
from functools import reduce

from opgain.rewrite.proof.terms import SHIFTS, Term, cone, const
from opgain.rewrite.proof.verbs import UnsupportedError

Wire = int
"""Twice a gate's number, plus one if it is inverted. So 0 and 1 are the constants."""

_MOST_GATES = 200_000
_DEEPEST_SUM = 2


class Circuit:
    def __init__(self) -> None:
        self.gates: list[tuple[str, Wire, Wire]] = [("zero", 0, 0)]
        """An `input` has its number in the place of both wires."""
        self._numbers: dict[tuple[str, Wire, Wire], Wire] = {}
        self._wires: dict[Term, list[Wire]] = {}
        self._inputs = 0

    def wires(self, root: Term) -> list[Wire]:
        """The lowest first."""
        for term in cone([root], lambda term: term in self._wires or term.op == "unknown"):
            if term not in self._wires:
                known = term.zeros | term.ones
                self._wires[term] = [
                    term.ones >> bit & 1 if known >> bit & 1 else wire
                    for bit, wire in enumerate(self._built(term))
                ]
        return self._wires[root]

    def both(self, a: Wire, b: Wire) -> Wire:
        a, b = min(a, b), max(a, b)
        if a == 0 or a ^ 1 == b:
            return 0
        return b if a in (1, b) else self._gate("and", a, b)

    def either(self, a: Wire, b: Wire) -> Wire:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def xor(self, a: Wire, b: Wire) -> Wire:
        if a < 2 or b < 2 or a >> 1 == b >> 1:
            return a ^ b
        return self._gate("xor", min(a, b) & ~1, max(a, b) & ~1) | (a ^ b) & 1

    def _gate(self, kind: str, a: Wire, b: Wire) -> Wire:
        gate = kind, a, b
        if gate not in self._numbers:
            if len(self.gates) > _MOST_GATES:
                raise UnsupportedError("too many gates")
            self._numbers[gate] = 2 * len(self.gates)
            self.gates.append(gate)
        return self._numbers[gate]

    def _chosen(self, test: Wire, chosen: Sequence[Wire], other: Sequence[Wire]) -> list[Wire]:
        if test & 1:  # a conjunction tells more when it holds
            test, chosen, other = test ^ 1, other, chosen
        pairs = zip(chosen, other, strict=True)
        return [self.xor(b, self.both(test, self.xor(a, b))) for a, b in pairs]

    def _built(self, term: Term) -> list[Wire]:
        op, width = term.op, term.width
        if op in ("const", "variable", "unknown"):
            first, self._inputs = self._inputs, self._inputs + width * (op != "const")
            return [self._gate("input", n, n) for n in range(first, self._inputs)] or [0] * width
        args = [self._wires[arg] for arg in term.args]
        a, b = args[0], args[-1]
        if op == "resize":
            return (a + [0] * width)[:width]
        if op == "choose":
            return self._chosen(a[0], args[1], args[2])
        if op == "table":
            entries = [[value >> bit & 1 for bit in range(width)] for value in term.value]
            for test in a:
                pairs = zip(entries[1::2], entries[::2], strict=True)
                entries = [self._chosen(test, *pair) for pair in pairs]
            return entries[0]
        if op in ("and", "or", "xor"):
            return list(map({"and": self.both, "or": self.either, "xor": self.xor}[op], a, b))
        if op in SHIFTS:
            return self._shifted(op, a, b)
        if op == "eq":
            return [reduce(self.both, (self.xor(x, y) ^ 1 for x, y in zip(a, b, strict=True)))]
        if op in ("add", "mul"):
            return self._summed(self._columns(term))[0]
        if op in ("sub", "ult"):
            columns = [[x, y ^ 1] for x, y in zip(a, b, strict=True)]
            difference, _ = self._summed([[*columns[0], 1], *columns[1:], [1]])
            return difference[:-1] if op == "sub" else difference[-1:]
        raise UnsupportedError(op)

    def _shifted(self, op: str, word: list[Wire], amount: Sequence[Wire]) -> list[Wire]:
        for bit, test in enumerate(amount):
            if test:
                fill = [word[-1] * (op == "ashr")] * min(1 << bit, len(word))
                moved = (fill + word)[: len(word)] if op == "shl" else word[len(fill) :] + fill
                word = moved if test == 1 else self._chosen(test, moved, word)
        return word

    def _columns(self, term: Term, depth: int = _DEEPEST_SUM) -> list[list[Wire]]:
        """The bits of each weight that add up to it. So a long product is one sum again."""
        args, places = term.args, range(term.width)
        if term.op == "mul":
            a, b = (self._wires[arg] for arg in args)
            return [[self.both(a[i], b[k - i]) for i in places[: k + 1]] for k in places]
        if term.op == "add" and depth:
            left, right = (self._columns(arg, depth - 1) for arg in args)
            return [left[k] + right[k] for k in places]
        if term.op == "resize" and args[0].op == "lshr":
            whole, amount = args[0].args
            if whole.op == "mul" and amount is const(term.width, 2 * term.width):
                columns = self._columns(whole)
                _, carries = self._summed(columns[: term.width])
                return [columns[term.width] + carries, *columns[term.width + 1 :]]
        return [[wire] for wire in self._wires[term]]

    def _summed(self, columns: Sequence[Sequence[Wire]]) -> tuple[list[Wire], list[Wire]]:
        """With the carries out of the last column.

        A column of n bits gives n // 2 carries, so those of a sparse product die out.
        """
        total: list[Wire] = []
        carries: list[Wire] = []
        for column in columns:
            bits, carries = [wire for wire in (*column, *carries) if wire], []
            while len(bits) > 1:
                a, b, c = *bits[:2], bits[2] if len(bits) > 2 else 0
                carries.append(self.xor(a, self.both(self.xor(a, b), self.xor(a, c))))
                bits = [*bits[3:], self.xor(self.xor(a, b), c)]
            total += bits or [0]
        return total, carries
