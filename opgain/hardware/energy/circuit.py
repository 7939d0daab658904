"""A netlist with its delays and energies. It needs no tool or file, so it can go to a worker."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

WORD_BITS = 64
FEMTOWATTS = 1e6
"""In a nanowatt. The simulator counts leakage in whole ones."""


class Port(NamedTuple):
    word: int
    """The first of its words, among those of the inputs or of the outputs."""
    width: int

    @property
    def words(self) -> range:
        return range(self.word, self.word + -(-self.width // WORD_BITS))


class ClockGate(NamedTuple):
    picojoules: float
    """In every cycle."""
    open_picojoules: float
    """More, in a cycle that it lets through."""
    nanowatts: float


@dataclass(frozen=True)
class Circuit:
    name: str
    inputs: Mapping[str, Port]
    """Without the clock."""
    outputs: Mapping[str, Port]
    cells: int
    flip_flop_names: tuple[str, ...] = field(repr=False)
    """In the simulator's order."""
    gated_flip_flops: int
    clock_gates: int
    clock_gate: ClockGate
    volts: float
    has_leakage: bool
    """Whether the library states it for every cell in use."""
    groups: tuple[str, ...]
    """The parts into which its energy is split. The first is all that is in no other."""
    tables: Mapping[str, bytes] = field(repr=False)
    """The arrays of simulator/gates/circuit.hpp."""

    @property
    def flip_flops(self) -> int:
        return len(self.flip_flop_names)
