"""Which gates of the flat netlist are the added units'. Synthesis leaves them no names.

A wire serves an instruction if, with that instruction at hand and all else unknown, it can change
and so change a flip-flop or an output. The units' wires serve an added instruction and no other.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from opgain.devices.in_core.energy.flip_flops import ADDED, COMPRESSED, INSTRUCTION
from opgain.hardware.energy.annotation import Annotated, Cell, Wire
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.gates import Gates

Pattern = tuple[int, int]
"""A mask and a match."""
_Values = tuple[int, int]
"""Where a wire can be low, and where high. Each has a bit for every instruction."""


def unit_wires(
    netlist: Annotated, gates: Gates, own: Sequence[Pattern], added: Sequence[Pattern]
) -> dict[Wire, int]:
    """1 for each wire of the units and their sequencer, and 0 for any other."""
    of_core, everywhere = (1 << len(own)) - 1, (1 << len(own) + len(added)) - 1
    values = _values(netlist, [*own, *added], everywhere)
    outputs = {netlist.wire(net) for nets in gates.outputs.values() for net in nets}
    reaches = dict.fromkeys(netlist.order, 0) | dict.fromkeys(outputs, everywhere)
    for cell in filter(_is_flip_flop, netlist.cells):
        for pin in cell.model.logic.inputs:
            reaches[cell.wires[pin]] |= everywhere & ~of_core if _is_added(cell) else everywhere
    groups: dict[Wire, int] = {}
    for wire in reversed(netlist.order):
        low, high = values[wire]
        serves = reaches[wire] & low & high
        if wire.cell and _is_flip_flop(wire.cell):
            groups[wire] = _is_added(wire.cell)
            continue
        if wire.cell and serves:
            for source, decides in _deciding(wire.cell, wire.pin, values, everywhere):
                reaches[source] |= serves & decides
        feeds_only_units = wire not in outputs and {
            _is_added(cell) if _is_flip_flop(cell) else groups.get(cell.first_output, 0)
            for cell, _ in wire.loads
        } == {1}
        groups[wire] = bool(wire.cell) and (feeds_only_units or (serves > 0 == serves & of_core))
    return groups


def _is_flip_flop(cell: Cell) -> bool:
    return STORED in cell.wires


def _is_added(cell: Cell) -> bool:
    return bool(ADDED.search(cell.name))


def _values(
    netlist: Annotated, patterns: Sequence[Pattern], everywhere: int
) -> dict[Wire, _Values]:
    values = {netlist.low: (everywhere, 0), netlist.high: (0, everywhere)}
    for wire in netlist.order:
        cell = wire.cell
        if cell is None:
            values.setdefault(wire, (everywhere, everywhere))
        elif _is_flip_flop(cell):
            # Out of reset, as the states show in which no set or clear holds.
            stored = _stored(cell.name, patterns, everywhere)
            logic = cell.model.logic
            resting = next(state for state in range(logic.states) if not logic.resets >> state & 1)
            resting &= ~(1 << logic.inputs.index(STORED))
            inverts = wire.pin != STORED and logic.outputs[wire.pin] >> resting & 1
            values[wire] = (stored[1], stored[0]) if inverts else stored
        else:
            can_be, table = [0, 0], cell.model.logic.outputs[wire.pin]
            for state, where in enumerate(_states(cell, values, everywhere)):
                can_be[table >> state & 1] |= where
            values[wire] = can_be[0], can_be[1]
    return values


def _stored(name: str, patterns: Sequence[Pattern], everywhere: int) -> _Values:
    if COMPRESSED.search(name):
        return everywhere, 0
    found = re.search(INSTRUCTION, name)
    bit = 1 << int(found["bit"]) if found else 0
    return (
        sum(1 << n for n, (mask, match) in enumerate(patterns) if not mask & match & bit),
        sum(1 << n for n, (mask, match) in enumerate(patterns) if not mask & ~match & bit),
    )


def _states(cell: Cell, values: Mapping[Wire, _Values], everywhere: int) -> list[int]:
    """Where each state of its inputs can occur."""
    states = [everywhere]
    for pin in cell.model.logic.inputs:
        states = [state & level for level in values[cell.wires[pin]] for state in states]
    return states


def _deciding(
    cell: Cell, output: str, values: Mapping[Wire, _Values], everywhere: int
) -> Iterator[tuple[Wire, int]]:
    """Each input, and where it can decide the output."""
    table, states = cell.model.logic.outputs[output], _states(cell, values, everywhere)
    for number, pin in enumerate(cell.model.logic.inputs):
        decides = 0
        for state, where in enumerate(states):
            if (table >> state ^ table >> (state ^ 1 << number)) & 1:
                decides |= where
        yield cell.wires[pin], decides
