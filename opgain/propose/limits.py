"""What a machine allows a new instruction: ports, time and room in the encoding."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from opgain.backends.rtl.limits import differences, runs_code_of
from opgain.devices.ibex import core_with
from opgain.devices.margin import unit_margin
from opgain.devices.pace import ACCESS_SHARE
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.design_keys import LIBERTY
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip, isa_of
from opgain.plugins.model import MAX_RESULTS, MAX_SOURCES, Instruction
from opgain.propose.shape import Shape
from opgain.targets import TARGETS, Target

MARGIN_NANOSECONDS = 2.1
"""For decoding, reading the registers and writing back, in the default cells. Inside Ibex, a unit
of 5.09 ns gave a cycle of 7.22 ns."""


@dataclass(frozen=True)
class Wishes:
    instructions: int = 8
    budget: float | None = None
    """In NAND2 equivalents."""
    memory: bool | None = None
    """Whether an instruction may have a memory operand. None leaves it to the machine."""


@dataclass(frozen=True)
class Clock:
    period: float
    margin: float
    within_an_access: float | None
    """The longest path that can work in an access's own cycles, on a core that allows that. All
    three are in nanoseconds."""
    scale: float
    """How much slower the cells are than the default ones."""

    @classmethod
    def of(cls, machine: Machine, is_stated: bool) -> "Clock":
        """A shipped machine's `core.mhz` is slow for these cells, and would flatter a long path.

        So unless a user states it, a cycle is no longer than Ibex's own.
        """
        around = unit_margin(Synthesiser.of(machine))
        scale = around / unit_margin(Synthesiser.of({})) if LIBERTY.name in machine else 1
        period = 1000 / float(machine["core.mhz"])
        if not is_stated:
            period = min(period, scale * core_with(has_bitmanip(machine)).nanoseconds)
        shared = ACCESS_SHARE * period - around if machine["core.pipeline"] == "two-stage" else None
        return cls(period, scale * MARGIN_NANOSECONDS, shared, scale)

    def latency(self, nanoseconds: float, accesses: bool) -> int:
        if not nanoseconds:  # wires fit wherever the core's own units do
            return 1
        needed = math.ceil(round((nanoseconds + self.margin) / self.period, 9))
        # A latency of 1 would share the access's cycles on any slower clock.
        misses = accesses and nanoseconds > (self.within_an_access or math.inf)
        return max(needed, 1 + misses)

    def cycles(self, nanoseconds: float, accesses: bool) -> int:
        """Of an execution, with only the first of any access's."""
        latency = self.latency(nanoseconds, accesses)
        shares = latency == 1 and self.within_an_access is not None
        return latency + (accesses and not shares)


@dataclass(frozen=True)
class Limits:
    reads: int
    writes: int
    memory: bool
    register_bits: int
    widest: int
    """The most bits of operands that one instruction can have."""
    room: int
    """The free words of the encoding."""

    @classmethod
    def of(cls, machine: Machine, memory: bool | None) -> "Limits":
        """Unless asked for, the real Ibex gets no memory operand, since none can be built in."""
        if memory is None:
            memory = not runs_code_of(machine) or any(differences(machine))
        reads, writes = (
            min(ports, most) if isinstance(ports := machine[f"core.{way}_ports"], int) else most
            for way, most in (("read", MAX_SOURCES), ("write", MAX_RESULTS))
        )
        target = TARGETS[isa_of(machine)]
        return cls(reads, writes, memory, target.encodings.register_bits, *_room(target))

    def admit(self, shape: Shape) -> bool:
        fits = shape.reads <= self.reads and shape.writes <= self.writes
        return fits and (self.memory or not shape.memory)

    def words_of(self, shape: Shape) -> int:
        return 1 << shape.operand_bits(self.register_bits)

    def narrower(self) -> Iterator["Limits"]:
        """These and tighter ones, under which a greedy choice can do better."""
        for memory in dict.fromkeys((self.memory, False)):
            for writes in range(self.writes, 0, -1):
                for reads in range(self.reads, min(self.reads, 2) - 1, -1):
                    yield replace(self, reads=reads, writes=writes, memory=memory)


def _room(target: Target) -> tuple[int, int]:
    """From the patterns for the widest instruction that has any."""
    encodings = target.encodings
    for bits in range(encodings.pattern_bits, encodings.register_bits, -1):
        widths = {"i": bits - encodings.register_bits}
        probe = Instruction("probe", ("Rd", "i"), (), ("Rd",), widths, (), (), "", None)
        offered = encodings.candidates(probe.on(target.family))
        if patterns := {(one.mask, one.match) for one in offered}:
            return bits, len(patterns) << bits
    return 0, 0
