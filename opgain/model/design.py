"""What a run adds to the core."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from opgain.model.job import Machine

CLOCK = "coprocessor.mhz"
CORE_CLOCK = "core.mhz"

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


class Resources(NamedTuple):
    """What a circuit occupies of an FPGA."""

    luts: int = 0
    flip_flops: int = 0
    dsps: int = 0
    block_rams: int = 0

    def times(self, copies: int) -> "Resources":
        return Resources(*(copies * number for number in self))

    @staticmethod
    def summed(parts: Iterable["Resources"]) -> "Resources":
        return Resources(*map(sum, zip(*parts, strict=True)))


@dataclass(frozen=True, slots=True)
class FpgaCost:
    resources: Resources
    lut_cost: int
    """Its LUTs when it is built with no DSP and no block RAM, so that those are not free."""

    def figures(self) -> dict[str, int]:
        return {**self.resources._asdict(), "lut_cost": self.lut_cost}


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
    estimated_gates: float | None = None
    """Those of `gates` that rest on an estimate."""
    synthesis: SynthesisFigures | None = None
    fpga: FpgaCost | None = None
    """If the machine names a family, and all of the design has Verilog."""


@dataclass(frozen=True, slots=True)
class Limit:
    """What a critical path allows of a clock, or of a unit's latency."""

    key: str
    best: int
    """The highest clock, or the lowest latency."""
    nanoseconds: float
    margin: float
    """The further nanoseconds that operands and write-back take."""
    is_estimate: bool
    added: int = 0
    """The cycles that the instruction adds to the latency of a unit of the core's own."""
    is_whole_core: bool = False
    access_share: float | None = None
    """What a memory operand's access leaves of a cycle, if the path is too long for it."""

    @property
    def slows(self) -> bool:
        """Whether instructions take longer than their unit's latency says."""
        return bool(self.added or self.access_share)

    def is_exceeded(self, machine: Machine) -> bool:
        value = int(machine[self.key])
        is_clock = self.key in (CLOCK, CORE_CLOCK)
        return value > self.best if is_clock else value + self.added < self.best

    def explanation(self, machine: Machine) -> str:
        path = f"{'an estimated' if self.is_estimate else 'a'} path of {self.nanoseconds:.2f} ns"
        stated = f"{self.key} is {machine[self.key]}"
        if self.key == CLOCK:
            return f"{stated}, but {path} allows at most {self.best}"
        if self.is_whole_core:
            return f"{stated}, but {path} in the whole core allows at most {self.best}"
        if self.key == CORE_CLOCK:
            further = f", with {self.margin:.2f} ns for operands and write-back," * bool(
                self.margin
            )
            return (
                f"{stated}, but {path} in a clocked instruction{further} allows at most {self.best}"
            )
        outcome = "; the extension's instructions take that long" * bool(self.added)
        stated += f", but {path}, with {self.margin:.2f} ns for operands and write-back,"
        if self.access_share and self.best == 1:
            return (
                f"{stated} exceeds the {self.access_share:.0%} of a cycle that an access leaves at "
                f"{machine['core.mhz']} MHz; instructions with a memory operand take a cycle more"
            )
        return f"{stated} needs {self.best} cycles at {machine['core.mhz']} MHz{outcome}"
