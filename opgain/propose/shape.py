"""An instruction that could be built: what it computes, and its operands."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from opgain.rewrite.expressions import signed

Node = tuple[Any, ...]
"""As in a `Formula` of `opgain.rewrite`, or `("immediate", k)`."""

LEAVES = ("const", "in", "immediate", "loaded")
DIVISIONS = ("divu", "divs", "remu", "rems")
PRODUCTS = ("mul", "mulhu", "mulhs", "mulhsu")

BASE, INDEX, OFFSET = "Rp", "Rq", "offset"
_RESULTS = ("Rd", "Re")
_SOURCES = ("Ra", "Rb", "Rc", "Rx")
_IMMEDIATES = ("i", "j")


def arguments(node: Node) -> tuple[int, ...]:
    """The earlier nodes that it reads."""
    return () if node[0] in LEAVES else node[1:2] if node[0] == "table" else node[1:]


class Immediate(NamedTuple):
    bits: int
    is_signed: bool

    def holds(self, word: int) -> bool:
        if self.is_signed:
            return -(1 << self.bits - 1) <= signed(word) < 1 << self.bits - 1
        return word >> self.bits == 0


class Memory(NamedTuple):
    """One load or store at a base register, with a displacement of at most one kind."""

    stores: bool
    bytes: int
    has_index: bool = False
    offset: Immediate | None = None
    constant: int = 0
    scale: int = 1
    moves: str = ""
    """`before` or `after` the access, if the displacement is added to the base register."""


@dataclass(frozen=True)
class Shape:
    nodes: tuple[Node, ...]
    outputs: tuple[int, ...]
    """The nodes that are its results; or the one that it stores."""
    inputs: int
    immediates: tuple[Immediate, ...] = ()
    memory: Memory | None = None
    ties: tuple[tuple[int, int], ...] = ()
    """Results, each with the input whose register it shares. That saves a field of the encoding."""

    @cached_property
    def _hash(self) -> int:
        return hash((self.nodes, self.outputs, self.immediates, self.memory, self.ties))

    def __hash__(self) -> int:
        return self._hash

    @property
    def stores(self) -> bool:
        return bool(self.memory and self.memory.stores)

    @property
    def loads(self) -> bool:
        return bool(self.memory and not self.memory.stores)

    @property
    def results(self) -> tuple[str, ...]:
        return () if self.stores else _RESULTS[: len(self.outputs)]

    @property
    def sources(self) -> tuple[str, ...]:
        tied = {source: _RESULTS[result] for result, source in self.ties}
        others = iter(_SOURCES)
        return tuple(tied.get(number) or next(others) for number in range(self.inputs))

    @property
    def immediate_names(self) -> tuple[str, ...]:
        return _IMMEDIATES[: len(self.immediates)]

    @property
    def registers(self) -> tuple[str, ...]:
        """In the order of the syntax, without those of the address."""
        return tuple(dict.fromkeys((*self.results, *self.sources)))

    @property
    def fields(self) -> dict[str, Immediate]:
        """Its immediates and any offset, by name."""
        offset = {OFFSET: self.memory.offset} if self.memory and self.memory.offset else {}
        return dict(zip(self.immediate_names, self.immediates, strict=True)) | offset

    @property
    def address_registers(self) -> int:
        return 1 + self.memory.has_index if self.memory else 0

    @property
    def reads(self) -> int:
        return self.inputs + self.address_registers

    @property
    def writes(self) -> int:
        return len(self.results) + bool(self.memory and self.memory.moves)

    def operand_bits(self, register_bits: int) -> int:
        registers = len(self.registers) + self.address_registers
        return registers * register_bits + sum(one.bits for one in self.fields.values())

    def constant(self, number: int) -> int | None:
        """The value of a node, if it is one."""
        node = self.nodes[number]
        return int(node[1]) if node[0] == "const" else None

    def operations(self) -> Iterator[str]:
        return (node[0] for node in self.nodes if node[0] not in LEAVES)

    @cached_property
    def uses(self) -> list[int]:
        """How often each node is read, by another or as an output."""
        counts = [0] * len(self.nodes)
        for number in (*self.outputs, *(one for node in self.nodes for one in arguments(node))):
            counts[number] += 1
        return counts


def signed_digits(factor: int) -> list[tuple[int, int]]:
    """The fewest (shift, 1 or -1) whose powers of two add up to a factor, modulo 2**32."""
    digits = []
    for shift in range(32):
        if factor & 1:
            digits.append((shift, 2 - (factor & 3)))
            factor -= digits[-1][1]
        factor >>= 1
    return digits
