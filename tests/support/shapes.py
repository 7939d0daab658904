"""Writes the shapes of proposed instructions as nested tuples."""

from opgain.propose.shape import LEAVES, Shape
from opgain.rewrite.expressions import FULL

A, B, C = (("in", number) for number in range(3))


def shape_of(*outputs, **operands):
    nodes = {}

    def number(term):
        if isinstance(term, int):
            term = ("const", term & FULL)
        elif term[0] == "table":
            term = ("table", number(term[1]), term[2])
        elif term[0] not in LEAVES:
            term = (term[0], *map(number, term[1:]))
        return nodes.setdefault(term, len(nodes))

    numbers = tuple(map(number, outputs))
    return Shape(tuple(nodes), numbers, sum(node[0] == "in" for node in nodes), **operands)
