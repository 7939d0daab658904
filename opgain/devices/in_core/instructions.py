"""The instructions that a design adds to Ibex, each with its registers' ports and its cycles."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from opgain.accelerators.accelerator import structure_of
from opgain.base.errors import ImpossibleError
from opgain.devices.members import Member
from opgain.model.energy_keys import ISOLATE_OPERANDS
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip, isa_of
from opgain.plugins import PluginSet
from opgain.plugins.model import Extension, Instruction
from opgain.plugins.verilog.clocked import connected_ports, is_clocked
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.interface import Interface
from opgain.plugins.verilog.operands import OperandPort
from opgain.targets.patterns import Taken, decoder_rows

AddedCycles = Mapping[str, Mapping[str, int]]
"""By extension and unit, what its instructions take beyond the latency."""

SOURCE_FIELDS = (15, 20)
"""The lowest bits of rs1 and rs2, which Ibex reads without waiting for its decoder."""


@dataclass(frozen=True, eq=False)
class Decoded:
    """All that the core knows of an instruction, which is nothing of its unit."""

    extension: Extension
    instruction: Instruction
    """With its encoding on RISC-V."""
    latency: int
    """1 for a clocked unit, whose handshake adds the rest."""
    exceptions: tuple[Taken, ...]
    """The core's own instructions within its encoding, as `zext.h` is within `pack`."""
    is_isolated: bool
    """Whether its unit sees zeros while the instruction at hand is not of its extension."""

    @property
    def chosen(self) -> str:
        """The wire that is high while it is the instruction at hand."""
        return f"is_{self.instruction.symbol}"

    @cached_property
    def reads(self) -> tuple[str | None, ...]:
        """The sources on the ports a and b in its first cycle, and then those of its second."""
        sources, shifts = self.instruction.sources, self.instruction.bits.shifts
        first = [next((s for s in sources if shifts[s] == at), None) for at in SOURCE_FIELDS]
        others = [source for source in sources if source not in first]
        first = [source or (others.pop(0) if others else None) for source in first]
        return (*first, *others, None, None)[:4]

    def field(self, operand: str) -> str:
        shift, width = self.instruction.bits.shifts[operand], self.instruction.width(operand)
        return f"instruction[{shift}+:{width}]"

    def source(self, operand: str) -> str:
        """The wire that has its value while the unit works."""
        turn, port = divmod(self.reads.index(operand), 2)
        is_held = turn == 0 and self.reads[2 + port] is not None
        return f"{'held' if is_held else 'operand'}_{'ab'[port]}"


@dataclass(frozen=True, eq=False)
class Added(Decoded):
    interface: Interface

    @property
    def is_clocked(self) -> bool:
        return self.interface.clock is not None

    @property
    def identity(self) -> tuple[object, ...]:
        """Tells it from any other of the same plug-ins."""
        parameters = self.interface.module.parameters.items()
        return self.instruction.mnemonic, self.latency, self.is_isolated, *parameters

    @cached_property
    def ports(self) -> list[OperandPort]:
        return connected_ports(self.extension, self.instruction)


def obstacle(extension: Extension, instruction: Instruction) -> str | None:
    """Why it cannot be built in, if it cannot."""
    if not extension.verilog:
        return "it has no Verilog"
    if instruction.memory:
        return "it has a memory operand"
    if instruction.computes_latency and not is_clocked(extension, instruction):
        return "it computes its latency, and is not a clocked module"
    return None


def instructions_of(
    members: Iterable[Member], plugins: PluginSet, machine: Machine
) -> list[tuple[Extension, Instruction]]:
    """Those that the members are priced for. Devices have none."""
    encoded = {one.name: one for one in plugins.encoded(isa_of(machine))}
    found = []
    for member in sorted(members, key=lambda member: member.plugin.name):
        if member.is_device:
            continue
        if (extension := encoded.get(member.plugin.name)) is None:
            raise ImpossibleError(f"{member.plugin.name} is not for RISC-V, so not for Ibex.")
        instructions = extension.added_to(has_bitmanip(machine))
        if extension.verilog and (priced := _priced_modules(member, machine)):
            instructions = tuple(one for one in instructions if {one.module, one.datapath} & priced)
        found += [(extension, one) for one in instructions]
    return found


def _priced_modules(member: Member, machine: Machine) -> set[str]:
    """A value of `accel` may stand for only some of its extension's instructions."""
    structure = structure_of(member.plugin, member.accelerator, {}, machine)
    blocks = structure.blocks if structure else ()
    inside = (one.module.name for block in blocks for one in block.interfaces)
    return {*inside, *(block.module.name for block in blocks)}


def timed(
    instructions: Iterable[tuple[Extension, Instruction]],
    machine: Machine,
    added_cycles: AddedCycles,
) -> list[Added]:
    """Raises ImpossibleError for one that cannot be built in as this machine has it."""
    found, is_isolated = [], bool(machine.get(ISOLATE_OPERANDS.name, True))
    for extension, instruction in instructions:
        if reason := obstacle(extension, instruction):
            raise ImpossibleError(
                f"{extension.file}: {instruction.mnemonic} cannot be built into Ibex, as {reason}."
            )
        interface, latency = instruction_interface(extension, instruction, machine), 1
        if interface.clock is None:
            latency = _latency(extension, instruction.unit, machine)
            latency += added_cycles.get(extension.name, {}).get(instruction.unit, 0)
        exceptions = core_rows_within(instruction, machine)
        found.append(Added(extension, instruction, latency, exceptions, is_isolated, interface))
    return found


def core_rows_within(instruction: Instruction, machine: Machine) -> tuple[Taken, ...]:
    bits, rows = instruction.bits, decoder_rows(isa_of(machine), has_bitmanip(machine))
    return tuple(row for row in rows if not (row.match ^ bits.match) & row.mask & bits.mask)


def _latency(extension: Extension, unit: str, machine: Machine) -> int:
    values = {key.name: key.default for key in extension.brought_keys} | dict(machine)
    count, latency, interval = (
        int(values[f"units.{unit}.{name}"] or 0) for name in ("count", "latency", "interval")
    )
    if count == 0:
        raise ImpossibleError(f"{extension.name} needs its unit; set units.{unit}.count to 1.")
    if interval > latency:
        raise ImpossibleError(
            f"Inside Ibex a unit is free once it has answered, so units.{unit}.interval cannot be "
            f"{interval}; keep it within the latency, which is {latency}."
        )
    return latency
