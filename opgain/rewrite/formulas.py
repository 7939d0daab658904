"""What a cut computes, apart from where it lies. Cuts of one shape have equal formulas."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opgain.rewrite.cuts import Cut
from opgain.rewrite.expressions import COMMUTATIVE, OPS, Expression, low_bits
from opgain.rewrite.values import Value


class Formula(NamedTuple):
    nodes: tuple[Expression, ...]
    """As expressions, with the places of earlier nodes for arguments."""
    results: tuple[int, ...]
    inputs: int

    def evaluate(self, inputs: Sequence[int], loaded: int = 0) -> tuple[int, ...]:
        words: list[int] = []
        for op, *rest in self.nodes:
            if op in OPS:
                words.append(OPS[op](*(words[at] for at in rest)))
            elif op == "table":
                words.append(rest[1][words[rest[0]]])
            elif op == "loaded":
                words.append(loaded & low_bits(8 * rest[0]))
            else:
                words.append(inputs[rest[0]] if op == "in" else rest[0])
        return tuple(words[at] for at in self.results)


def formula_of(cut: Cut) -> tuple[Formula, tuple[Value, ...]]:
    """Also the cut's leaves, in the order of the formula's inputs."""
    writer = _Writer(cut)
    results = tuple(map(writer.value, cut.roots))
    return Formula(tuple(writer.nodes), results, len(writer.leaves)), tuple(writer.leaves)


class _Writer:
    def __init__(self, cut: Cut) -> None:
        self._cut = cut
        self._load = cut.access and cut.access.operation
        self._known: dict[Value, int] = {}
        self.nodes: dict[Expression, int] = {}
        self.leaves: list[Value] = []

    def value(self, value: Value) -> int:
        at = self._known.get(value)
        if at is not None:
            return at
        if value in self._cut.leaves:
            at = self._node(("in", len(self.leaves)))
            self.leaves.append(value)
        elif (constant := value.fact.constant) is not None:
            at = self._node(("const", constant))
        else:
            term = value.loaded if value.loaded and value.maker is self._load else value.term
            assert term is not None
            at = self._term(term, value.operands)
        self._known[value] = at
        return at

    def _node(self, node: Expression) -> int:
        return self.nodes.setdefault(node, len(self.nodes))

    def _term(self, term: Expression, operands: Mapping[int, Value]) -> int:
        op = term[0]
        if op == "in":
            return self.value(operands[term[1]])
        if op == "table":
            return self._node((op, self._term(term[1], operands), term[2]))
        if op not in OPS:
            return self._node(term)
        arguments = term[1:]
        if op in COMMUTATIVE and self._rank(term[2], operands) < self._rank(term[1], operands):
            arguments = arguments[::-1]
        return self._node((op, *[self._term(one, operands) for one in arguments]))

    def _rank(self, term: Expression, operands: Mapping[int, Value]) -> tuple[int, str, int]:
        """Operators come first, then inputs, and constants last."""
        if term[0] == "in":
            value = operands[term[1]]
            if value.fact.constant is not None:
                return 2, "", 0
            if value in self._cut.leaves:
                return 1, "", self._known.get(value, len(self.nodes))
            term = value.term or ("loaded",)
        if term[0] == "const":
            return 2, "", 0
        return (
            0,
            term[0],
            term[2][1] if term[0] in OPS and term[2:] and term[2][0] == "const" else 0,
        )
