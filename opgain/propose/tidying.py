"""Puts a shape as a person would write it. What it computes stays the same."""

from dataclasses import replace

from opgain.propose.shape import LEAVES, Node, Shape, arguments
from opgain.rewrite.expressions import OPS, make

_EXTENSIONS = {16: "extend_half", 24: "extend_byte"}


def tidied(shape: Shape) -> Shape:
    """It may then have the operators `extend_half` and `extend_byte`, which spread a sign."""
    nodes: list[Node] = []
    for node in shape.nodes:
        nodes.append(_simpler(node, nodes))
    kept: dict[Node, int] = {}
    numbers: dict[int, int] = {}

    def keep(number: int) -> int:
        if number not in numbers:
            node, read = nodes[number], arguments(nodes[number])
            node = (node[0], *map(keep, read), *node[1 + len(read) :])
            numbers[number] = kept.setdefault(node, len(kept))
        return numbers[number]

    outputs = tuple(map(keep, shape.outputs))
    return replace(shape, nodes=tuple(kept), outputs=outputs)


def _simpler(node: Node, earlier: list[Node]) -> Node:
    if node[0] not in OPS:
        return node
    op, (inner, *others) = node[0], [earlier[number] for number in node[1:]]
    if all(one[0] == "const" for one in (inner, *others)):
        return make(op, inner, *others)
    if op in ("add", "or", "xor") and others == [("const", 0)]:
        return inner
    # The same constant twice.
    if inner[0] not in LEAVES and node[2:] == inner[2:] and others and others[0][0] == "const":
        if op == inner[0] == "and":
            return inner
        if (op, inner[0]) == ("sar", "shl") and others[0][1] in _EXTENSIONS:
            return _EXTENSIONS[others[0][1]], inner[1]
    return node
