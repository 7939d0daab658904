"""A core whose units stay outside: their operands leave by a port, and their results come in.

The decoder, the stalls and the write-back are built in, as for any other instruction.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from opgain.devices.in_core import decoder, units
from opgain.devices.in_core.core import PATCH, core_files, plain_module, with_files
from opgain.devices.in_core.cost import trusted_block
from opgain.devices.in_core.energy import steering
from opgain.devices.in_core.instructions import Added, Decoded, core_rows_within
from opgain.devices.in_core.wiring import any_of, module_text, wire
from opgain.hardware.block import Block
from opgain.hardware.snapshot import source_text
from opgain.model.energy_keys import ISOLATE_OPERANDS
from opgain.model.job import Machine
from opgain.plugins.model import Extension, Instruction
from opgain.plugins.verilog.operands import WORD_BITS

RESULTS = ("opgain_outer_first", "opgain_outer_second")
READY = "opgain_outer_ready"
_OPERANDS = "opgain_outer_operands"
_MODULE = "opgain_stand_in"


def decoded(
    instructions: Iterable[tuple[Extension, Instruction]], machine: Machine
) -> list[Decoded]:
    """A unit tells when it is ready, so one core serves every latency."""
    is_isolated = bool(machine.get(ISOLATE_OPERANDS.name, True))
    return [
        Decoded(extension, one, 1, core_rows_within(one, machine), is_isolated)
        for extension, one in instructions
    ]


def stand_in_block(added: Sequence[Added], outside: Sequence[Decoded], bitmanip: bool) -> Block:
    outside = [_left_to_the_board(one) if one.instruction.memory else one for one in outside]
    plain, operands = plain_module(bitmanip), _operands(outside)
    files = core_files(plain, added, {_MODULE: outside})
    files[f"{_MODULE}.sv"] = _stand_in(outside, operands)
    ports = dict.fromkeys(RESULTS, ("input", WORD_BITS))
    ports |= {READY: ("input", 1), _OPERANDS: ("output", sum(operands.values()))}
    if is_steered := any(one.instruction.memory for one in outside):
        ports |= {name: ("input", bits) for name, bits in steering.INPUTS.items()}
    sources = {path.name: path for path in plain.sources}
    # Each module on the way down, with its instance of the next.
    for module, inner in (
        (plain.name, "core"),
        ("ibex_core", "id_stage_i"),
        (PATCH.stem, decoder.NAME),
        (decoder.NAME, f"the_{_MODULE}"),
        (_MODULE, None),
    ):
        name = f"{module}.sv"
        files[name] = _with_ports(files.get(name) or source_text(sources[name]), ports, inner)
    files = steering.steered(files) if is_steered else files
    block = trusted_block(with_files(plain, files))
    return replace(block, interfaces=(*block.interfaces, *(one.interface for one in added)))


def _left_to_the_board(one: Decoded) -> Decoded:
    """The sequencer then only stalls for it."""
    return replace(one, instruction=replace(one.instruction, sources=(), results=()))


def _operands(outside: Sequence[Decoded]) -> dict[str, int]:
    """The width of each wire that a unit reads."""
    found = {"starts": 1}
    for one in outside:
        found[one.chosen] = 1
        found |= {one.source(name): WORD_BITS for name in one.instruction.sources}
        if one.instruction.memory:
            found |= dict.fromkeys(("operand_a", "operand_b"), WORD_BITS)
        found |= {one.field(name): bits for name, bits in one.instruction.immediates.items()}
    return found


def _stand_in(outside: Sequence[Decoded], operands: Iterable[str]) -> str:
    body = [
        # The inverters load each wire, and keep a flip-flop from taking the port's name.
        f"  assign {_OPERANDS} = ~{{{', '.join(operands)}}};",
        f"  assign first_result = {RESULTS[0]};",
        f"  assign second_result = {RESULTS[1]};",
        f"  assign ready = {READY} || !({any_of(one.chosen for one in outside)});",
    ]
    inputs = units.INPUTS | {one.chosen: 1 for one in outside}
    return module_text("The way to the units outside.", _MODULE, inputs, units.OUTPUTS, body)


def _with_ports(text: str, ports: dict[str, tuple[str, int]], inner: str | None) -> str:
    declared = "".join(
        f"{way} {wire(name, bits).strip(' ;')},\n" for name, (way, bits) in ports.items()
    )
    text = re.sub(r"(?m)^(?= *input )", declared, text, count=1)
    if inner is None:
        return text
    passed = "".join(f".{name}({name}),\n" for name in ports)
    return re.sub(rf" {inner} \(\n", rf"\g<0>{passed}", text, count=1)
