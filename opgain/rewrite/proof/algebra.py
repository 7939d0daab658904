"""Decides equality by writing each bit as a polynomial over GF(2), which is unique.

SMT solvers cannot tell that two carry-less products are equal, as they drown in exclusive ors.
Here that takes a moment, while a plain sum is out of reach.
"""

from opgain.rewrite.proof.gates import Circuit, Wire
from opgain.rewrite.proof.terms import Term
from opgain.rewrite.proof.verbs import UnsupportedError

Polynomial = frozenset[int]
"""Each monomial has a bit for each of its inputs."""

_ONE: Polynomial = frozenset({0})
_MOST_MONOMIALS = 5_000_000
_LARGEST_PRODUCT = 20_000


def are_equal(a: Term, b: Term) -> bool | None:
    """None if the polynomials grow too large."""
    circuit = Circuit()
    try:
        expansion = _Expansion(circuit)
        differences = map(circuit.xor, circuit.wires(a), circuit.wires(b))
        return not any(map(expansion.polynomial, differences))
    except UnsupportedError:
        return None


class _Expansion:
    """Only the gates that an output needs are expanded."""

    def __init__(self, circuit: Circuit) -> None:
        self._gates = circuit.gates
        self._found: dict[int, Polynomial] = {0: frozenset()}
        self._factors: dict[Wire, frozenset[Wire]] = {}
        self._work = 0

    def polynomial(self, wire: Wire) -> Polynomial:
        waiting = [wire >> 1]
        while waiting:
            number = waiting[-1]
            if number in self._found:
                waiting.pop()
                continue
            kind, a, b = self._gates[number]
            if kind == "input":
                self._found[number] = frozenset({1 << a})
            elif kind == "xor":
                missing = [one >> 1 for one in (a, b) if one >> 1 not in self._found]
                waiting += missing
                if not missing:
                    self._keep(number, self._of(a) ^ self._of(b))
            else:
                waiting += self._multiply(number)
        return self._of(wire)

    def _of(self, wire: Wire) -> Polynomial:
        found = self._found[wire >> 1]
        return found ^ _ONE if wire & 1 else found

    def _keep(self, number: int, polynomial: Polynomial) -> None:
        self._found[number] = polynomial
        self._count(len(polynomial))

    def _count(self, monomials: int) -> None:
        self._work += monomials
        if self._work > _MOST_MONOMIALS:
            raise UnsupportedError("too many monomials")

    def _factors_of(self, root: Wire) -> frozenset[Wire]:
        if root not in self._factors:
            seen, waiting = set(), [root]
            factors: set[Wire] = set()
            while waiting:
                kind, a, b = self._gates[(wire := waiting.pop()) >> 1]
                if wire in self._factors:
                    factors |= self._factors[wire]
                elif kind != "and" or wire & 1:
                    factors.add(wire)
                elif wire not in seen:
                    seen.add(wire)
                    waiting += (a, b)
            self._factors[root] = frozenset(factors)
        return self._factors[root]

    def _multiply(self, number: int) -> list[int]:
        """Returns the gates that it needs first, if any.

        A loop that ends once a word is zero has that test as a factor, with 2^32 monomials. So
        inputs that are factors go into the others first, which then usually come to nothing.
        """
        _, a, b = self._gates[number]
        factors = sorted(self._factors_of(a) | self._factors_of(b))
        inputs = [wire for wire in factors if self._gates[wire >> 1][0] == "input"]
        others = [wire for wire in factors if self._gates[wire >> 1][0] != "input"]
        zeros, ones = (
            sum(1 << self._gates[wire >> 1][1] for wire in inputs if wire & 1 == inverted)
            for inverted in (1, 0)
        )
        product = frozenset() if zeros & ones else frozenset({ones})
        for wire in reversed(others):
            if not product:
                break
            if wire >> 1 not in self._found:
                return [wire >> 1]
            product = self._product(product, frozenset(m for m in self._of(wire) if not m & zeros))
        while zeros and product:
            product, zeros = self._product(product, _ONE | {zeros & -zeros}), zeros & zeros - 1
        self._keep(number, product)
        return []

    def _product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        if len(a) * len(b) > _LARGEST_PRODUCT:
            raise UnsupportedError("too large a product")
        self._count(len(a) * len(b))
        product: set[int] = set()
        for x in a:
            for y in b:
                if (monomial := x | y) in product:
                    product.remove(monomial)
                else:
                    product.add(monomial)
        return frozenset(product)
