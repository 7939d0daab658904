"""Which part of a design each cell serves. Only flip-flops and ports keep their names in it."""

import re
from collections.abc import Callable, Mapping, Sequence

from opgain.hardware.energy.annotation import Annotated, Wire
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.gates import Gates

Assign = Callable[[Annotated, Gates, Sequence[re.Pattern[str]]], Mapping[Wire, int]]

_MOST_GROUPS = 255


def assign_groups(
    netlist: Annotated, gates: Gates, patterns: Sequence[re.Pattern[str]]
) -> Mapping[Wire, int]:
    """Groups count from 1, and 0 is the rest.

    A flip-flop or an output is in the group of the first pattern that is found in its name. A gate
    is in a group if it feeds nothing else.
    """
    if len(patterns) > _MOST_GROUPS:
        raise ValueError(f"Energy can be split into at most {_MOST_GROUPS} groups.")

    def named(name: str) -> int:
        return next((number for number, one in enumerate(patterns, 1) if one.search(name)), 0)

    served: dict[Wire, set[int]] = {wire: set() for wire in netlist.order}
    for name, nets in gates.outputs.items():
        for net in nets:
            served[netlist.wire(net)].add(named(name))
    groups: dict[Wire, int] = {}
    for wire in reversed(netlist.order):
        for cell, _ in wire.loads:
            outputs = (groups.get(cell.wires[pin], 0) for pin in cell.model.logic.outputs)
            served[wire].update([named(cell.name)] if STORED in cell.wires else outputs)
        if wire.cell and STORED in wire.cell.wires:
            groups[wire] = named(wire.cell.name)
        else:
            groups[wire] = min(served[wire]) if len(served[wire]) == 1 else 0
    return groups
