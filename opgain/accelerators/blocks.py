"""What is synthesised of a design: its modules, each with the number of its copies."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgain.base.errors import InputError
from opgain.hardware.block import Block
from opgain.hardware.verilog import Module
from opgain.model.job import Machine
from opgain.model.machine import has_bitmanip
from opgain.plugins.model import Device, Extension
from opgain.plugins.verilog.clocked import words_inside
from opgain.plugins.verilog.device_interface import device_interface
from opgain.plugins.verilog.instruction_interface import instruction_interface
from opgain.plugins.verilog.interface import Interface, refuse_idle_keys
from opgain.plugins.verilog.operands import OperandPort, operand_ports

HIDDEN_STATE = "hidden state"
_HIDDEN_WORD = Module("hidden_word", (Path(__file__).with_name("hidden_word.sv"),))
_Member = tuple[Interface, Sequence[OperandPort]]
"""An instruction of a unit."""


def device_block(device: Device, machine: Machine, more: Mapping[str, str]) -> Block:
    interface = device_interface(device, machine, more)
    refuse_idle_keys(device, [interface], machine)
    return Block(device.name, interface.module, interface.clock, interfaces=(interface,))


def extension_blocks(
    extension: Extension, machine: Machine, mnemonics: Collection[str] | None = None
) -> list[Block]:
    """Of the instructions that it adds to the core, or of those named.

    Each kind of unit is one, and so are each clocked module, each shared datapath and the hidden
    words.
    """
    interfaces = [instruction_interface(extension, one, machine) for one in extension.instructions]
    refuse_idle_keys(extension, interfaces, machine)
    units: dict[tuple[str, str], list[_Member]] = {}
    clocked: dict[str, Block] = {}
    if mnemonics is None:
        mnemonics = [one.mnemonic for one in extension.added_to(has_bitmanip(machine))]
    for instruction, interface in zip(extension.instructions, interfaces, strict=True):
        if instruction.mnemonic in mnemonics and interface.clock:
            module, unit = interface.module, instruction.unit
            copies = _copies(extension, unit, machine)
            block = Block(
                f"{module.name} module", module, interface.clock, copies, unit, (interface,)
            )
            clocked[module.name] = block
        elif instruction.mnemonic in mnemonics:
            member = interface, operand_ports(extension, instruction)
            units.setdefault((instruction.unit, instruction.datapath), []).append(member)
    blocks = list(clocked.values())
    for (unit, datapath), members in units.items():
        block = _unit_block(extension, unit, members, machine)
        is_whole = sum(other == unit for other, _ in units) == 1
        blocks.append(_shared(block, datapath, is_whole) if datapath else block)
    inside = words_inside(extension) if clocked else ()
    if words := sum(len(extension.words_of(one)) for one in extension.state if one not in inside):
        blocks.append(Block(HIDDEN_STATE, _HIDDEN_WORD, "clock", words))
    return blocks


def _unit_block(
    extension: Extension, unit: str, members: Sequence[_Member], machine: Machine
) -> Block:
    interfaces = tuple(interface for interface, _ in members)
    name = f"{unit}_unit"
    generated = {f"{name}.sv": _unit_text(name, members)}
    module = replace(interfaces[0].module, name=name, parameters={}, generated=generated)
    return Block(f"{unit} unit", module, None, _copies(extension, unit, machine), unit, interfaces)


def _copies(extension: Extension, unit: str, machine: Machine) -> int:
    defaults = {key.name: key.default for key in extension.brought_keys}
    count = f"units.{unit}.count"
    return int(machine.get(count, defaults.get(count) or 1))


def _shared(block: Block, datapath: str, is_whole: bool) -> Block:
    """The one module that its instructions instantiate. Side by side, each would have a copy."""
    snapshot = block.module.snapshot
    wire = r"\.\s*\w+\s*\([\w\s'\[\]:]*\)[\s,]*"
    body = rf"\s*{datapath}\s+\w+\s*\(\s*({wire})*\)\s*;\s*endmodule"
    for name in (interface.module.name for interface in block.interfaces):
        if not re.search(rf"\bmodule\s+{name}\b[^;]*;{body}", snapshot.synthesised.code):
            raise InputError(
                f"{snapshot.modules[name].place}: {name} must hold only one instance of its "
                f"datapath {datapath}, with ports and constants connected by name."
            )
    module = replace(block.module, name=datapath, generated={})
    return replace(block, name=block.name if is_whole else datapath, module=module, interfaces=())


def _unit_text(name: str, members: Sequence[_Member]) -> str:
    """Operands of one name share a bus, so that synthesis can share the logic behind them."""
    widths: dict[tuple[str, str], int] = {}
    if len(members) > 1:
        widths["input", "select"] = (len(members) - 1).bit_length()
    for port in (port for _, ports in members for port in ports):
        place = (port.direction, port.name)
        widths[place] = max(port.bits, widths.get(place, 0))
    declared = (
        f"    {way} logic [{bits - 1}:0] {bus}" for (way, bus), bits in sorted(widths.items())
    )
    lines = [
        f"// The unit that runs {', '.join(interface.module.name for interface, _ in members)}.",
        f"module {name} (",
        ",\n".join(declared),
        ");",
    ]
    choices: dict[str, list[tuple[int, str]]] = {}
    for number, (interface, ports) in enumerate(members):
        module, wires = interface.module, {}
        for port in ports:
            wire = f"{port.name}[{port.bits - 1}:0]"
            if port.is_signed:
                wire = f"$signed({wire})"
            if port.direction == "output":
                wire = f"{module.name}_{port.name}"
                lines.append(f"  logic [{port.bits - 1}:0] {wire};")
                choices.setdefault(port.name, []).append((number, wire))
            wires[interface.port(port.name)] = wire
        parameters = f" #({_connections(module.parameters)})" if module.parameters else ""
        lines.append(f"  {module.name}{parameters} the_{module.name} ({_connections(wires)});")
    for bus, (*others, (_, last)) in choices.items():
        tests = "".join(f"select == {number} ? {wire} : " for number, wire in others)
        lines.append(f"  assign {bus} = {tests}{last};")
    return "\n".join([*lines, "endmodule", ""])


def _connections(values: Mapping[str, str]) -> str:
    return ", ".join(f".{name}({value})" for name, value in values.items())
