"""A synthesised module with all that its simulation needs, before any cell is priced."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgain.hardware import flow
from opgain.hardware.block import Block
from opgain.hardware.energy.enables import Enables, find_enables
from opgain.hardware.mapped import Instance, Net
from opgain.hardware.synthesiser import Synthesiser, check
from opgain.hardware.yosys import workshop


@dataclass(frozen=True)
class Gates:
    name: str
    instances: Sequence[Instance]
    inputs: Mapping[str, Sequence[Net]]
    """The nets of each port but the clock, from its lowest bit."""
    outputs: Mapping[str, Sequence[Net]]
    driver: str
    """The cell that drives each input, as in the timing analysis."""
    ideal: Collection[Net] = ()
    """The inputs that have no driver and no delay: the clock and the resets."""
    enables: Enables = field(default_factory=Enables)


def synthesise_gates(block: Block, synthesiser: Synthesiser) -> tuple[Gates, flow.Netlist]:
    check(block)
    module, library, inverter = block.module, synthesiser.library, synthesiser.cells.inverter
    with workshop() as shop:
        netlist, mapped = flow.synthesise_in(
            shop, module, block.clock, library, inverter, synthesiser.script, keeps_stages=True
        )
        generic, legal, final = (
            json.loads(shop.read(name))["modules"][module.name]
            for name in (*flow.STAGES, "mapped.json")
        )
    inputs, outputs = (_ports(final, direction) for direction in ("input", "output"))
    inputs.pop(block.clock or "", None)
    ideal = flow.ideal_nets(mapped, block.clock)
    enables = find_enables(generic, legal, mapped, library.cells())
    return Gates(module.name, mapped.instances, inputs, outputs, inverter, ideal, enables), netlist


def _ports(module: Mapping[str, Any], direction: str) -> dict[str, Sequence[Net]]:
    ports = module["ports"].items()
    return {name: port["bits"] for name, port in ports if port["direction"] == direction}
