"""Whether a run's core can be measured, and which netlist it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from opgain.backends.rtl.limits import differences, runs_code_of
from opgain.base.errors import ImpossibleError
from opgain.devices.in_core.cost import core_block
from opgain.devices.in_core.energy.flip_flops import ADDED, FlipFlops, flip_flops_of
from opgain.devices.in_core.energy.outer_units import OuterInstruction
from opgain.devices.in_core.energy.split import unit_wires
from opgain.devices.in_core.energy.stand_in import decoded, stand_in_block
from opgain.devices.in_core.instructions import (
    Added,
    AddedCycles,
    Decoded,
    instructions_of,
    timed,
)
from opgain.devices.members import Member
from opgain.hardware.block import Block
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.energy.circuit import Circuit
from opgain.hardware.energy.pricing import price
from opgain.hardware.energy.store import (
    circuit_key,
    circuit_of,
    clock_gate,
    gates_of,
    kept,
    source_hash,
)
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.energy import CoreSource
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip, isa_of
from opgain.plugins import PluginSet
from opgain.targets.patterns import Taken, decoder_rows
from opgain.toolchain.cache import digest


@dataclass(frozen=True)
class MeasuredCore:
    """It needs no tool or file, so it can travel with a job."""

    circuit: Circuit
    """With added instructions, its second group is their units."""
    flip_flops: FlipFlops
    patterns: tuple[tuple[int, int], ...]
    """The mask and match of each added instruction."""
    has_clocked_units: bool
    outer: tuple[OuterInstruction, ...]
    """Those of the added instructions whose units are outside the netlist."""

    def has(self, word: int) -> bool:
        return any(word & mask == match for mask, match in self.patterns)

    @property
    def advice(self) -> str:
        """For a netlist that differs from the run."""
        if len(self.patterns) == len(self.outer):
            return ""
        remembers = ", and set keeps_state = true if a module remembers" * self.has_clocked_units
        return f" Check the extension's Verilog with --backend rtl{remembers}."


@dataclass(frozen=True)
class CoreDesign:
    added: Sequence[Added]
    outside: Sequence[Decoded]
    """The further instructions, whose units cannot be built in."""
    block: Block
    own: Sequence[Taken]
    """The core's own instructions."""

    @property
    def source(self) -> CoreSource:
        if any(one.instruction.memory for one in self.outside):
            return "partly estimated"
        return "measured with a unit outside" if self.outside else "measured"

    def key(self, synthesiser: Synthesiser) -> str:
        """Of the netlist, and of the method that measures it. Asking runs no tool."""
        sources = sorted(Path(__file__).parent.glob("*.py"))
        method = (*(path.read_bytes() for path in sources), source_hash("sampling"))
        return digest(circuit_key(self.block, synthesiser), *method)

    def measured(self, synthesiser: Synthesiser) -> MeasuredCore:
        """Synthesises it, unless that has been done."""
        patterns = tuple(
            (one.instruction.bits.mask, one.instruction.bits.match)
            for one in (*self.added, *self.outside)
        )

        def split() -> Circuit:
            library, own = synthesiser.library, [(row.mask, row.match) for row in self.own]
            gate = clock_gate(library)
            return price(
                gates_of(self.block, synthesiser),
                cell_models(library),
                gate,
                {"units": ADDED},
                lambda netlist, gates, _: unit_wires(netlist, gates, own, patterns),
            )

        if patterns:
            circuit = kept(self.key(synthesiser), split)
        else:
            circuit = circuit_of(self.block, synthesiser)
        is_clocked = any(one.is_clocked for one in self.added)
        flip_flops = flip_flops_of(circuit.flip_flop_names)
        outer = tuple(OuterInstruction.of(one.instruction) for one in self.outside)
        return MeasuredCore(circuit, flip_flops, patterns, is_clocked, outer)


def why_unmeasured(machine: Machine) -> str | None:
    """Completes "The core is not measured, as ...". None if it is."""
    if not runs_code_of(machine):
        return "it is not Ibex"
    for key, value, real in differences(machine):
        if key != "core.bitmanip":
            return f"it is not Ibex, where {key} is {real} and not {value}"
    if machine.get("bus.posted_writes"):
        return "Ibex does not wait for bus.posted_writes at a mark"
    return None


def core_design(
    members: Sequence[Member], plugins: PluginSet, machine: Machine, added_cycles: AddedCycles
) -> CoreDesign:
    """An extension's units are all built in, or else all stay outside."""
    added: list[Added] = []
    outside: list[Decoded] = []
    for _, group in groupby(instructions_of(members, plugins, machine), lambda one: one[0].name):
        instructions = list(group)
        try:
            added += timed(instructions, machine, added_cycles)
        except ImpossibleError:
            outside += decoded(instructions, machine)
    bitmanip = has_bitmanip(machine)
    block = stand_in_block(added, outside, bitmanip) if outside else core_block(added, bitmanip)
    return CoreDesign(added, outside, block, decoder_rows(isa_of(machine), bitmanip))
