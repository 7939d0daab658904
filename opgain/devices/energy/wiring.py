"""Which bits of an instruction's operands reach which port of the block that runs it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgain.hardware.block import Block
from opgain.hardware.snapshot import verilog_cache
from opgain.hardware.yosys import workshop, yosys_version
from opgain.model.job import Machine
from opgain.plugins.model import Extension, Instruction
from opgain.plugins.verilog.clocked import SELECT, connected_ports, sharers
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.interface import Interface
from opgain.plugins.verilog.operands import OperandPort
from opgain.toolchain.cache import digest

Bit = tuple[OperandPort, int] | int
"""A bit of an operand, or a constant."""
Wires = Mapping[str, tuple[Bit | None, ...]]
"""By port, from its lowest bit. None is a bit that the instruction leaves open."""


@dataclass(frozen=True)
class Wiring:
    mnemonic: str
    inputs: Wires
    outputs: Wires


def wirings_of(extension: Extension, block: Block, machine: Machine) -> tuple[Wiring, ...]:
    """Of the instructions that run on a block of `extension_blocks`."""
    interfaces = {
        one.mnemonic: instruction_interface(extension, one, machine)
        for one in extension.instructions
    }
    modules = [interface.module.name for interface in block.interfaces]
    wirings = []
    for one in extension.instructions:
        interface = interfaces[one.mnemonic]
        if interface.module.name in modules and interface.clock:
            wirings.append(_clocked(extension, one, interface))
        elif interface.module.name in modules:
            select = modules.index(interface.module.name) if len(modules) > 1 else None
            wirings.append(on_buses(one, connected_ports(extension, one), select))
        elif one.datapath == block.module.name and one.unit == block.unit:
            wirings.append(_through_datapath(extension, one, interface))
    return tuple(wirings)


def on_buses(
    instruction: Instruction, ports: Sequence[OperandPort], select: int | None = None
) -> Wiring:
    """Where each operand has a port of its own name."""
    inputs, outputs = (
        {port.name: _bits(port, port.bits) for port in ports if port.direction == direction}
        for direction in ("input", "output")
    )
    if select is not None:
        inputs["select"] = _constant(select)
    return Wiring(instruction.mnemonic, inputs, _checked(outputs))


def _clocked(extension: Extension, instruction: Instruction, interface: Interface) -> Wiring:
    inputs, outputs = _own_ports(extension, instruction, interface)
    if SELECT in interface.wanted:
        select = sharers(extension, instruction).index(instruction)
        inputs[interface.port(SELECT)] = _constant(select)
    return Wiring(instruction.mnemonic, inputs, _checked(outputs))


def _through_datapath(
    extension: Extension, instruction: Instruction, interface: Interface
) -> Wiring:
    nets = _nets(interface)
    inputs, outputs = _own_ports(extension, instruction, interface)
    sources: dict[int | str, Bit | None] = {"0": 0, "1": 1, "x": 0, "z": 0}
    sources |= {
        net: bit for port in inputs for net, bit in zip(nets[port], inputs[port], strict=True)
    }
    results = {
        net: bit for port in outputs for net, bit in zip(nets[port], outputs[port], strict=True)
    }
    declared = interface.module.snapshot.modules[instruction.datapath].ports
    inner = {
        name.partition(".")[2]: bits
        for name, bits in nets.items()
        if name.partition(".")[2] in declared
    }
    # Which of the two a port is, the netlist tells.
    return Wiring(
        instruction.mnemonic,
        {port: tuple(map(sources.get, bits)) for port, bits in inner.items()},
        _checked({port: tuple(map(results.get, bits)) for port, bits in inner.items()}),
    )


def _nets(interface: Interface) -> dict[str, list[int | str]]:
    """Of the flat module's wires, where `instance.port` is a port of its datapath."""

    def recipe(scratch: Path) -> list[Path]:
        module = interface.module
        with workshop() as shop:
            commands = [*shop.reading(module), "opt_clean", "write_json flat.json"]
            shop.run(commands, f"read {module.name}")
            wires = json.loads(shop.read("flat.json"))["modules"][module.name]["netnames"]
        nets = {name: wire["bits"] for name, wire in wires.items()}
        (scratch / "product").write_text(json.dumps(nets), encoding="utf-8")
        return []

    key = digest("wires", yosys_version(), interface.module.content())
    return dict(json.loads(verilog_cache().product(key, recipe)))


def _own_ports(
    extension: Extension, instruction: Instruction, interface: Interface
) -> Iterator[dict[str, tuple[Bit | None, ...]]]:
    """The inputs and then the outputs, by the names and widths that its module gives them."""
    pins, ports = interface.check(), connected_ports(extension, instruction)
    for direction in ("input", "output"):
        own = {interface.port(port.name): port for port in ports if port.direction == direction}
        yield {name: _bits(port, pins[name].bits) for name, port in own.items()}


def _bits(port: OperandPort, width: int) -> tuple[Bit | None, ...]:
    filler: Bit | None = (port, port.bits - 1) if port.is_signed else 0
    filler = filler if port.direction == "input" else None
    return tuple((port, bit) if bit < port.bits else filler for bit in range(width))


def _constant(value: int) -> tuple[Bit | None, ...]:
    return tuple(value >> bit & 1 for bit in range(value.bit_length()))


def _checked(outputs: Wires) -> Wires:
    """A latency is left out, since the design's pace may have added to it."""

    def is_result(bit: Bit | None) -> bool:
        return isinstance(bit, tuple) and bit[0].member != "extra_latency"

    return {port: bits for port, bits in outputs.items() if any(map(is_result, bits))}
