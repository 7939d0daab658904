"""Writes a shape as nested expressions, in any language that says how to write one node."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from opgain.propose.shape import LEAVES, Node, Shape, arguments

ASSOCIATIVE = ("add", "mul", "and", "or", "xor")


class Text(NamedTuple):
    plain: str
    operator: str = ""
    """That of its outermost node, unless it needs no brackets anywhere."""

    def within(self, operator: str) -> str:
        is_bare = not self.operator or (self.operator == operator and operator in ASSOCIATIVE)
        return self.plain if is_bare else f"({self.plain})"


class Writer(ABC):
    """A node gets a name if it is read twice, or if its text would be too long to read."""

    longest = 72

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.named: dict[str, str] = {}
        """The text of each such node, by its name."""
        texts: list[Text] = []
        for number, node in enumerate(shape.nodes):
            if node[0] in LEAVES:
                texts.append(Text(self.leaf(node)))
                continue
            read = arguments(node)
            text = self.operation(number, [texts[one] for one in read])
            for one in sorted(set(read), key=lambda one: -len(texts[one].plain)):
                is_nested = shape.nodes[one][0] not in LEAVES and texts[one].plain not in self.named
                if is_nested and len(text.plain) > self.longest:
                    texts[one] = self._name(texts[one])
                    text = self.operation(number, [texts[one] for one in read])
            texts.append(self._name(text) if shape.uses[number] > 1 else text)
        self.outputs = [texts[number] for number in shape.outputs]

    def _name(self, text: Text) -> Text:
        name = f"t{len(self.named) + 1}"
        self.named[name] = text.plain
        return Text(name)

    @abstractmethod
    def leaf(self, node: Node) -> str: ...

    @abstractmethod
    def operation(self, number: int, operands: Sequence[Text]) -> Text: ...


def simplified(shape: Shape, number: int, operands: Sequence[Text]) -> tuple[str, Text, int] | None:
    """`not` for an XOR with ones, and `sub` with an amount for the sum with a negative number."""
    op, *read = shape.nodes[number]
    for side in (1, 0) if op in ("add", "xor") else ():
        value = shape.constant(read[side])
        if op == "xor" and value == 0xFFFF_FFFF:
            return "not", operands[1 - side], 0
        if op == "add" and value is not None and value > 0xFFFF_0000:
            return "sub", operands[1 - side], (1 << 32) - value
    return None


def is_small(value: int) -> bool:
    """Whether a number reads better in decimal. Masks do not."""
    is_mask = value > 32 and value & value + 1 == 0
    return value < 10_000 and not is_mask
