"""What must be measured of each member of a design, and what is estimated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from opgain.accelerators.blocks import HIDDEN_STATE
from opgain.accelerators.feed import Feed
from opgain.base.errors import RunError
from opgain.devices.circuits import Circuit, Circuits
from opgain.devices.cost import Cost, Pricer
from opgain.devices.energy.bus import DeviceOnBus
from opgain.devices.energy.estimate import Part, billed_parts, estimated, unknown_parts
from opgain.devices.energy.field_units import FieldUnit
from opgain.devices.energy.rates import Rates, rates_of
from opgain.devices.energy.spending import Spending
from opgain.devices.energy.units import (
    ClockedUnit,
    CombinationalUnit,
    HiddenWords,
    UnitWithoutVerilog,
)
from opgain.devices.energy.wiring import on_buses, wirings_of
from opgain.devices.members import Member
from opgain.hardware.block import Block
from opgain.hardware.energy.store import circuit_key, circuit_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.design import CLOCK, CORE_CLOCK
from opgain.model.design_keys import SYNTHESISED_GATES
from opgain.model.energy_keys import CLOCK_GATING, ISOLATE_OPERANDS
from opgain.model.job import Job, Machine, Measure, Plugin, Region
from opgain.model.machine import has_bitmanip
from opgain.model.workload import Params
from opgain.plugins import PluginSet
from opgain.plugins.model import Device, Extension, Instruction
from opgain.plugins.verilog.build import harness_parameters
from opgain.plugins.verilog.clocked import connected_ports, words_inside
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.interface import Interface, key_values
from opgain.plugins.verilog.operands import WORD_BITS, operand_ports


@dataclass(frozen=True)
class Question:
    """Something that a worker is to find out by running the job again."""

    inputs: tuple[object, ...]
    """All that decides the answer, apart from the job. Their `repr` must be stable."""
    prepare: Callable[[], Measure]
    """It may run the tools, and is called only if the store has no answer."""


@dataclass(frozen=True)
class Share:
    question: Question | None
    price: Callable[[Sequence[float]], Spending] = Spending._make
    """Of the answer."""
    is_estimate: bool = False


@dataclass(frozen=True)
class Setting:
    """A finished run."""

    params: Params
    machine: Machine
    region: Region
    plugins: PluginSet
    devices: Mapping[str, Mapping[str, str]]
    """Their parameters beyond their keys."""

    @property
    def synthesiser(self) -> Synthesiser:
        return Synthesiser.of(self.machine)

    @property
    def clock_gating(self) -> bool:
        return bool(self.machine[CLOCK_GATING.name])

    @property
    def is_isolated(self) -> bool:
        return bool(self.machine[ISOLATE_OPERANDS.name])

    @property
    def rates(self) -> Rates:
        return rates_of(self.synthesiser, self.clock_gating)

    def in_device_cycles(self, cycles: float) -> float:
        return cycles * int(self.machine[CLOCK]) / int(self.machine[CORE_CLOCK])

    def question(self, block: Block, prepare: Callable[[], Measure], *more: object) -> Question:
        key = circuit_key(block, self.synthesiser)
        return Question((key, block.copies, self.clock_gating, *more), prepare)


def shares_of(
    member: Member, run: Setting, circuits: Circuits, pricer: Pricer
) -> list[Share] | None:
    """None if it has no Verilog, no bill and no cost."""
    plugin, circuit = member.plugin, circuits.of(member, run.params, run.machine)
    is_estimated = circuit is None or run.machine.get(SYNTHESISED_GATES.name) is False
    if is_estimated and (cost := pricer.price(member, run.params, run.machine)):
        if isinstance(plugin, Extension):
            return list(_estimated_units(plugin, cost, run))
        return [_estimated_device(member, cost, run)]
    if circuit is None:
        return None
    if isinstance(plugin, Extension):
        return [_unit(plugin, block, run) for block in circuit.structure.blocks]
    return list(_device(plugin, circuit, run, pricer))


def _unit(extension: Extension, block: Block, run: Setting) -> Share:
    wirings = partial(wirings_of, extension, block, run.machine)
    netlist, cycles = partial(circuit_of, block, run.synthesiser), run.region.cycles

    def hidden_words() -> Measure:
        outputs = {
            one.mnemonic: [
                port
                for port in connected_ports(extension, one)
                if (port.member, port.direction) == ("state", "output")
            ]
            for one in extension.instructions
        }
        writes = [item for item in outputs.items() if item[1]]
        words = HiddenWords(netlist(), block.copies, run.clock_gating, writes)
        return partial(words.measure, cycles=cycles)

    def combinational() -> Measure:
        return CombinationalUnit(netlist(), wirings(), block.copies, run.is_isolated).measure

    def clocked() -> Measure:
        (interface,) = block.interfaces
        assert isinstance(interface, Interface)
        keeps_state = any(one.keeps_state for one in extension.instructions)
        unit = ClockedUnit(
            *(netlist(), wirings(), block.copies, run.is_isolated, run.clock_gating),
            keeps_state or bool(words_inside(extension)),
            *map(interface.port, ("rst_n", "in_valid", "out_valid")),
        )
        return partial(unit.measure, cycles=cycles)

    prepare = clocked if block.clock else combinational
    prepare = hidden_words if block.name == HIDDEN_STATE else prepare
    wired = [
        instruction_interface(extension, one, run.machine).module.content()
        for one in extension.instructions
    ]
    inputs = extension.name, block.name, wired, sorted(extension.ports.items()), run.is_isolated
    return Share(run.question(block, prepare, *inputs, block.clock and cycles))


def _device(device: Device, circuit: Circuit, run: Setting, pricer: Pricer) -> Iterator[Share]:
    accelerator, structure = circuit.member.accelerator, circuit.structure
    gates = pricer.table.price(structure.estimated, run.synthesiser.cells.gates)
    fed, unfed = [], []
    for block in structure.blocks:
        if block.interfaces:
            prepare = partial(_on_bus, device, block, run)
            tables = device.ports, key_values(device, run.machine), run.devices.get(device.name, {})
            inputs = (sorted(one.items()) for one in (*tables, harness_parameters(run.machine)))
            implementation = device.implementation_on(run.machine)
            yield Share(run.question(block, prepare, device.name, implementation, *inputs))
        elif feed := accelerator.feed(block) if accelerator else None:
            fed.append(feed.station)
            prepare = partial(_field_unit, device, block, feed, run)
            yield Share(run.question(block, prepare, device.name, feed))
        else:
            unfed.append(block)
    if gates or unfed:
        busy, accesses, counters = _counted(device, run)
        uses = accelerator.uses(counters, fed) if accelerator else {}
        parts = billed_parts(gates, structure.estimated, busy, accesses, uses)
        for block in unfed:
            area = block.copies * run.synthesiser.result(block).netlist.area
            parts += unknown_parts(area / run.synthesiser.cells.areas["nand2"], busy, 0)
        yield _estimate(parts, run.in_device_cycles(run.region.cycles), run)


def _field_unit(device: Device, block: Block, feed: Feed, run: Setting) -> Measure:
    netlist = circuit_of(block, run.synthesiser)
    return FieldUnit(device.name, netlist, feed, block.copies, run.clock_gating).measure


def _on_bus(device: Device, block: Block, run: Setting) -> Measure:
    (interface,) = block.interfaces
    assert isinstance(interface, Interface)
    assert interface.our_reset
    ports = {ours: interface.port(ours) for ours in interface.wanted}
    netlist = circuit_of(block, run.synthesiser)
    on_bus = DeviceOnBus(device.name, netlist, ports, ports[interface.our_reset], run.clock_gating)
    if device.implementation_on(run.machine) != "model":
        return partial(_with_device, on_bus, None)
    verilog = run.plugins.compared(device, run.machine, run.devices.get(device.name, {}))
    return partial(_with_device, on_bus, verilog)


def _with_device(on_bus: DeviceOnBus, compared: Plugin | None, job: Job) -> Spending:
    """Where the model ran, the Verilog now runs in step with it."""
    if compared is None:
        return on_bus.measure(job)
    plugins = [compared if one.name == compared.name else one for one in job.plugins]
    job = replace(job, plugins=(*plugins, *[compared] * (compared not in plugins)))
    try:
        return on_bus.measure(job)
    except RunError as error:
        raise RunError(
            f"{error} The energy of {compared.name} is that of its Verilog; to leave its model "
            "out, set design.implementation = verilog."
        ) from None


def _counted(device: Device, run: Setting) -> tuple[float, int, dict[str, int]]:
    """The cycles in which it works, the words that pass its ports, and its own counters."""
    counters, prefix = run.region.counters, f"device.{device.name}."
    own = {k.removeprefix(prefix): count for k, count in counters.items() if k.startswith(prefix)}
    accesses = counters.get(f"bus.accesses.{device.name}", 0)
    if not (accesses or any(own.values())) and counters.get("bus.accesses"):
        return 0, 0, own  # what the bus did was for another device
    words = accesses + counters.get("dma.beats", 0)
    waited = run.in_device_cycles(counters.get("bus.wait_cycles", 0))
    return own.get("busy", max(waited, words)), words, own


def _estimated_device(member: Member, cost: Cost, run: Setting) -> Share:
    assert isinstance(member.plugin, Device)
    busy, accesses, counters = _counted(member.plugin, run)
    accelerator = member.accelerator if member.name not in cost.parts else None
    if accelerator and (bill := accelerator.bill(run.params, run.machine)):
        parts = billed_parts(cost.parts, bill, busy, accesses, accelerator.uses(counters, ()))
    else:
        parts = unknown_parts(cost.total, busy, accesses)
    return _estimate(parts, run.in_device_cycles(run.region.cycles), run)


def _estimate(parts: Sequence[Part], cycles: float, run: Setting) -> Share:
    return Share(None, lambda _: estimated(parts, cycles, run.rates), True)


def _estimated_units(extension: Extension, cost: Cost, run: Setting) -> Iterator[Share]:
    """The gates that no unit declares as its own serve all of the instructions."""
    instructions, common = extension.added_to(has_bitmanip(run.machine)), cost.total
    for unit in extension.units if cost.source == "declared" else ():
        own = [one for one in instructions if one.unit == unit.name]
        if own and (gates := unit.gates(run.machine)):
            common -= gates
            yield _logic(extension, own, gates, _of_unit(own[0], "count", run), run)
    if instructions:
        copies = 1 if cost.source == "declared" else _of_unit(instructions[0], "count", run)
        yield _logic(extension, instructions, max(common, 0), copies, run)
    flip_flops = Part(0, WORD_BITS * extension.state_words, False, 0)
    yield _estimate([flip_flops], run.region.cycles, run)


def _of_unit(instruction: Instruction, word: str, run: Setting) -> int:
    return max(int(run.machine.get(f"units.{instruction.unit}.{word}", 1)), 1)


def _logic(
    extension: Extension,
    instructions: Sequence[Instruction],
    gates: float,
    copies: int,
    run: Setting,
) -> Share:
    """`gates` are those of all copies. With isolation, only one of them switches at a time."""
    wirings = [on_buses(one, operand_ports(extension, one)) for one in instructions]
    unit = UnitWithoutVerilog(wirings, _of_unit(instructions[0], "interval", run), run.is_isolated)

    def price(answer: Sequence[float]) -> Spending:
        uses, interval = (figure / (copies if run.is_isolated else 1) for figure in answer)
        spending = estimated([Part(gates, 0, True, uses)], 0, run.rates)
        return spending._replace(interval=gates * interval * run.rates.logic)

    return Share(Question((unit,), lambda: unit.measure), price, True)
