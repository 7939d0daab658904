"""Prices every way in which a netlist can switch, and lays it out for the simulator."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from opgain.base.errors import InputError
from opgain.hardware.energy.annotation import Annotated, Cell, Wire
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.cell_model import CellModel, CellModels, Way, energy_of
from opgain.hardware.energy.circuit import WORD_BITS, Circuit, ClockGate, Port
from opgain.hardware.energy.gates import Gates
from opgain.hardware.energy.grouping import Assign, assign_groups
from opgain.hardware.energy.states import PIN_BITS, States, fixed_energies
from opgain.hardware.mapped import Net

SMALLEST_BANK = 3
"""Fewer flip-flops than this save too little to pay for a clock gate."""
_ALWAYS = 1
_NO_DELAY = 2**32 - 1
_MOST_STATES = 2**16
# The structs of simulator/gates/circuit.hpp.
_FORMATS = {
    "nets": "IIIIHBB",
    "loads": "I",
    "arcs": "If",
    "pin_energies": "f",
    "arc_choices": "H",
    "pin_choices": "H",
    "leakages": "q",
    "edges": "fI",
    "inputs": "I",
    "outputs": "I",
    "flip_flops": "II",
    "banks": "IIIff",
    "watched": "I",
    "multiplexers": "III",
}
Row = tuple[float, ...]


def clock_gate_of(flip_flop: CellModel, buffer: CellModel) -> ClockGate:
    """Few libraries' own gates can be used, and the OSU cells have none, so one rule serves all.

    Its latch and its AND gate load the clock as a flip-flop does. Its output is a buffer's.
    """
    ways = [way for choices in buffer.choices.values() for way in choices.ways]
    output = sum(energy_of(way.energy, (0, 0, 0)) for way in ways)
    return ClockGate(fmean(flip_flop.clock_energies), output, fmean(flip_flop.leakages or [0]))


def price(
    gates: Gates,
    models: CellModels,
    clock_gate: ClockGate,
    groups: Mapping[str, re.Pattern[str]] | None = None,
    assign: Assign = assign_groups,
) -> Circuit:
    return _Layout(gates, models, groups or {}, assign).circuit(clock_gate)


class _Layout:
    def __init__(
        self,
        gates: Gates,
        models: CellModels,
        groups: Mapping[str, re.Pattern[str]],
        assign: Assign,
    ) -> None:
        self._gates = gates
        self._netlist = netlist = Annotated(gates, models)
        self._models = dict.fromkeys(cell.model for cell in netlist.cells)
        self._volts = models[gates.driver].volts
        self._numbers = {wire: number for number, wire in enumerate(netlist.order)}
        self._group_names = ("", *groups)
        self._groups = assign(netlist, gates, list(groups.values()))
        self._rows: dict[str, list[Row]] = {name: [] for name in _FORMATS}
        self._flip_flop_names: list[str] = []
        self._shared: dict[tuple[str, tuple[Row, ...]], int] = {}
        self._fixed_energies = {
            (model, pin): fixed_energies(model, pin)
            for model in self._models
            for pin in model.pin_energies
        }
        self._states = {
            (model, output): States(model, output)
            for model in self._models
            for output in model.logic.outputs
        }

    def circuit(self, clock_gate: ClockGate) -> Circuit:
        gates = self._gates
        banks = [bank for bank in gates.enables.banks if len(bank[1]) >= SMALLEST_BANK]
        self._add_banks(banks, self._add_enables(), clock_gate)
        self._add_nets(self._add_states())
        inputs, outputs = (
            self._add_ports("inputs", gates.inputs),
            self._add_ports("outputs", gates.outputs),
        )
        tables = {
            name: b"".join(struct.pack(f"={_FORMATS[name]}", *row) for row in rows)
            for name, rows in self._rows.items()
        }
        return Circuit(
            gates.name,
            inputs,
            outputs,
            cells=len(gates.instances),
            flip_flop_names=tuple(self._flip_flop_names),
            gated_flip_flops=sum(len(members) for _, members in banks),
            clock_gates=len(banks),
            clock_gate=clock_gate,
            volts=self._volts,
            has_leakage=all(model.leakages is not None for model in self._models),
            groups=self._group_names,
            tables=tables,
        )

    def _add(self, name: str, rows: Iterable[Row]) -> int:
        """Returns where they begin."""
        start = len(self._rows[name])
        self._rows[name] += rows
        return start

    def _share(self, name: str, rows: Iterable[Row]) -> int:
        key = name, tuple(rows)
        if key not in self._shared:
            self._shared[key] = self._add(*key)
        return self._shared[key]

    def _add_ports(self, table: str, ports: Mapping[str, Sequence[Net]]) -> dict[str, Port]:
        found = {}
        for name, nets in ports.items():
            whole_words = (*nets, *["0"] * (-len(nets) % WORD_BITS))
            rows = [(self._numbers[self._netlist.wire(net)],) for net in whole_words]
            found[name] = Port(self._add(table, rows) // WORD_BITS, len(nets))
        return found

    def _add_states(self) -> dict[States, int]:
        """Returns the first state of each. State 0 is that of a net without a cell."""
        kinds = sorted(self._states.values(), key=lambda kind: len(kind.leakages))
        firsts, rows = {}, self._rows
        count = 1
        for kind in kinds:
            size = len(kind.leakages)
            firsts[kind] = count = count + -count % size  # so that its pins have the low bits
            count += size
        if count > _MOST_STATES:
            raise InputError(
                f"{self._gates.name} has too many kinds of wide cells to be simulated."
            )
        rows["leakages"], rows["edges"] = [(0,)] * count, [(0, 0)] * count
        for name in ("arc_choices", "pin_choices"):
            rows[name] = [(0,)] * (count << PIN_BITS)
        for kind, first in firsts.items():
            end = first + len(kind.leakages)
            rows["leakages"][first:end], rows["edges"][first:end] = zip(kind.leakages), kind.edges
            rows["arc_choices"][first << PIN_BITS : end << PIN_BITS] = zip(kind.arc_choices)
            rows["pin_choices"][first << PIN_BITS : end << PIN_BITS] = zip(kind.pin_choices)
        if not any(kind.has_conditions for kind in kinds):
            rows["pin_choices"] = []
        return firsts

    def _add_nets(self, first_states: Mapping[States, int]) -> None:
        self._add("arcs", [(0, 0)])  # for what does not toggle
        for wire in self._netlist.order:
            toggle = self._toggle_energies(wire)
            arcs, pin_energies = list(zip(wire.arrivals, toggle, strict=True)), [0.0]
            state, least_delay, rests_high = 0, _NO_DELAY, int(wire is self._netlist.high)
            if (cell := wire.cell) and wire.pin != STORED:
                kind = self._states[cell.model, wire.pin]
                arcs = [_arc(cell, pin, wire.pin, way, toggle) for pin, way in kind.ways]
                pin_energies += (
                    energy_of(mix, (cell.wires[pin].slews[edge], 0, 0))
                    for pin, edge, mix in kind.pin_energies
                )
                state, rests_high = first_states[kind], cell.model.logic.outputs[wire.pin] & 1
                least_delay = min((delay for delay, _ in arcs), default=_NO_DELAY)
            loads = [
                (
                    self._numbers[cell.wires[output]] << PIN_BITS
                    | cell.model.logic.inputs.index(pin),
                )
                for cell, pin in wire.loads
                for output in cell.model.logic.outputs
            ]
            places = (
                self._add("loads", loads),
                self._share("arcs", arcs) - 1,
                self._share("pin_energies", zip(pin_energies)),
            )
            self._add("nets", [(*places, least_delay, state, self._groups[wire], rests_high)])
        self._add("nets", [(len(self._rows["loads"]), 0, 0, _NO_DELAY, 0, 0, 0)])

    def _toggle_energies(self, wire: Wire) -> list[float]:
        """The charge of its load, and what its pins spend whatever their cells' states."""
        volts = wire.cell.model.volts if wire.cell else self._volts
        pins = [self._fixed_energies.get((cell.model, pin)) for cell, pin in wire.loads]
        return [
            wire.picofarads[edge] * volts**2 / 2
            + sum(energy_of(pin[edge], (wire.slews[edge], 0, 0)) for pin in pins if pin)
            for edge in (0, 1)
        ]

    def _add_enables(self) -> list[int]:
        """Returns the simulator's number for each of their signals."""
        signals = self._gates.enables.signals
        watched = sum(not isinstance(signal, tuple) for signal in signals)
        numbers: list[int] = []
        for signal in signals:
            if isinstance(signal, tuple):
                place = self._add("multiplexers", [tuple(numbers[one] for one in signal)])
                numbers.append(watched + place)
            else:
                numbers.append(self._add("watched", [(self._numbers[self._netlist.wire(signal)],)]))
        return numbers

    def _add_banks(
        self, banks: Sequence[tuple[int, Sequence[int]]], signals: Sequence[int], gate: ClockGate
    ) -> None:
        cells = self._netlist.cells
        gated = {number for _, members in banks for number in members}
        free = [n for n, cell in enumerate(cells) if STORED in cell.wires and n not in gated]
        self._add_bank([cells[number] for number in free], _ALWAYS, (0, 0))
        for enable, members in banks:
            self._add_bank([cells[number] for number in members], signals[enable], gate[:2])

    def _add_bank(self, cells: Sequence[Cell], enable: int, gate: Row) -> None:
        """Where groups share a clock gate, the first pays for it."""
        parts = defaultdict(list)
        for cell in cells:
            parts[self._groups[cell.first_output]].append(cell)
        for group, members in sorted(parts.items()):
            for cell in members:
                self._flip_flop_names.append(cell.name)
                wires = cell.first_output, cell.wires[STORED]
                self._add("flip_flops", [tuple(self._numbers[wire] for wire in wires)])
            self._add("banks", [(len(self._rows["flip_flops"]), enable, group, *gate)])
            gate = (0, 0)


def _arc(cell: Cell, pin: str, output: str, way: Way, toggle: Sequence[float]) -> tuple[int, float]:
    inner = energy_of(way.energy, cell.point(pin, way.input_edge, output, way.output_edge))
    return cell.delay(output, way), inner + toggle[way.output_edge]
