"""How the operations that a device's model logs reach the ports of one of its blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Step:
    """A cycle in which operands go in."""

    flags: tuple[str, ...]
    """The inputs that are high in it alone."""
    operands: Mapping[str, int] = field(default_factory=dict)
    """By port, the place of its value among the logged operands. It stays until another comes."""


@dataclass(frozen=True)
class Feed:
    """The block has the output `result`. It may have `reset_n`, and `done` if it takes long."""

    station: str
    """The name under which the model logs its copies, without their numbers."""
    steps: tuple[Step, ...]
    shift: int = 0
    """How far up in their ports the operands and the result stand."""
