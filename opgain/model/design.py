"""What a run adds to the core."""

from dataclasses import dataclass
from typing import Literal

DesignKind = Literal["software", "instruction", "device"]
GatesSource = Literal["declared", "estimate", "synthesis", "mixed"]


@dataclass(frozen=True, slots=True)
class SynthesisFigures:
    gates: float
    """Those of a design's that were synthesised."""
    nand2_area: float
    """Square micrometres, in the cell library."""
    nanoseconds: float
    """The critical path."""


@dataclass(frozen=True, slots=True)
class Design:
    """An `accel` with the values of its own keys, and the hardware that region 0 used."""

    name: str
    """For people, with the keys that are not at their defaults: `MALU (units 1, digit 4)`."""
    kind: DesignKind
    gates: float | None
    """NAND2 equivalents. None where a part's cost is unknown."""
    gates_source: GatesSource | None
    """None for software, and where `gates` is."""
    synthesis: SynthesisFigures | None = None
