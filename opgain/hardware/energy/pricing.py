"""Prices every way in which a netlist can switch, and lays it out for the simulator."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from opgain.hardware.energy.annotation import Annotated, Cell, Wire
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.cell_model import CellModel, CellModels, Mix, energy_of
from opgain.hardware.energy.circuit import FEMTOWATTS, WORD_BITS, Circuit, ClockGate, Port
from opgain.hardware.energy.gates import Gates
from opgain.hardware.energy.grouping import assign_groups
from opgain.hardware.mapped import Net

SMALLEST_BANK = 3
"""Fewer flip-flops than this save too little to pay for a clock gate."""
_ALWAYS, _UNWATCHED = 1, 2
_BY_DATA, _BY_RESET = 1, 2
# The structs of simulator/gates/circuit.hpp.
_FORMATS = {
    "nets": "IIIHH",
    "loads": "IIII",
    "choices": "H",
    "arcs": "If",
    "pin_costs": "II",
    "pin_energies": "f",
    "leakages": "q",
    "inputs": "IIfIf",
    "outputs": "I",
    "flip_flops": "III",
    "edges": "fI",
    "banks": "IIIff",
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
) -> Circuit:
    return _Layout(gates, models, groups or {}).circuit(clock_gate)


class _Layout:
    def __init__(
        self, gates: Gates, models: CellModels, groups: Mapping[str, re.Pattern[str]]
    ) -> None:
        self._gates = gates
        self._netlist = netlist = Annotated(gates, models)
        self._models = {cell.model for cell in netlist.cells}
        self._volts = models[gates.driver].volts
        self._numbers = {wire: number for number, wire in enumerate(netlist.order)}
        self._group_names = ("", *groups)
        self._groups = assign_groups(netlist, gates, list(groups.values()))
        self._rows: dict[str, list[Row]] = {name: [] for name in _FORMATS}
        self._flip_flop_names: list[str] = []
        self._shared: dict[tuple[str, tuple[Row, ...]], int] = {}
        self._watches = {netlist.low: 0, netlist.high: _ALWAYS, Wire(): _UNWATCHED}
        self._pins = {
            (model, pin): _PinEnergy(model, pin)
            for model in self._models
            for pin in model.pin_energies
        }
        self._has_conditions = any(pin.mixes for pin in self._pins.values()) or any(
            len(set(model.leakages or ())) > 1 for model in self._models
        )
        self._toggles = {wire: self._toggle_energies(wire) for wire in netlist.order}

    def circuit(self, clock_gate: ClockGate) -> Circuit:
        gates = self._gates
        banks = [bank for bank in gates.enables.banks if len(bank[1]) >= SMALLEST_BANK]
        self._add_banks(banks, self._add_enables(), clock_gate)
        self._add_nets()
        inputs, wires = self._ports(gates.inputs)
        for wire in wires:
            fall, rise = zip(wire.arrivals, self._toggles[wire], strict=True)
            self._add("inputs", [(self._numbers[wire], *fall, *rise)])
        outputs, wires = self._ports(gates.outputs)
        self._add("outputs", [(self._numbers[wire],) for wire in wires])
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
            watched=len(self._watches),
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

    def _ports(self, ports: Mapping[str, Sequence[Net]]) -> tuple[dict[str, Port], list[Wire]]:
        found, wires = {}, list[Wire]()
        for name, nets in ports.items():
            found[name] = Port(len(wires) // WORD_BITS, len(nets))
            wires += [
                *map(self._netlist.wire, nets),
                *[self._netlist.low] * (-len(nets) % WORD_BITS),
            ]
        return found, wires

    def _toggle_energies(self, wire: Wire) -> list[float]:
        """The charge of its load, and what its pins spend whatever their cells' states."""
        volts = wire.cell.model.volts if wire.cell else self._volts
        pins = [self._pins[cell.model, pin] for cell, pin in wire.loads if pin != STORED]
        return [
            wire.picofarads[edge] * volts**2 / 2
            + sum(energy_of(pin.always[edge], (wire.slews[edge], 0, 0)) for pin in pins)
            for edge in (0, 1)
        ]

    def _add_nets(self) -> None:
        # Choice 0 reads the item before a load's own, and the simulator does not use it.
        self._add("arcs", [(0, 0)])
        for wire in self._netlist.order:
            cell, leakages, rests_high = wire.cell, [0.0], int(wire is self._netlist.high)
            if cell and wire.pin != STORED:
                rests_high = cell.model.logic.outputs[wire.pin] & 1
                own = cell.model.leakages if wire is cell.first_output else None
                leakages = own or [0.0] * cell.model.logic.states
            leakage = self._share("leakages", ((round(one * FEMTOWATTS),) for one in leakages))
            watch, group = self._watches.get(wire, _UNWATCHED), self._groups[wire]
            self._add("nets", [(len(self._rows["loads"]), leakage, watch, group, rests_high)])
            for cell, pin in wire.loads:
                for output in cell.model.logic.outputs:
                    self._add_load(cell, pin, output)
        nothing = self._share("leakages", [(0,)])
        self._add("nets", [(len(self._rows["loads"]), nothing, _UNWATCHED, 0, 0)])

    def _add_load(self, cell: Cell, pin: str, output: str) -> None:
        numbers, ways = cell.model.choices[output, pin]
        wire = cell.wires[output]
        arcs = [
            (
                cell.delay(output, way),
                energy_of(way.energy, cell.point(pin, way.input_edge, output, way.output_edge))
                + self._toggles[wire][way.output_edge],
            )
            for way in ways
        ]
        bit = 1 << cell.model.logic.inputs.index(pin)
        choices = self._share("choices", zip(numbers))
        self._add("loads", [(self._numbers[wire], bit, choices, self._add("arcs", arcs) - 1)])
        if self._has_conditions:
            own = self._pins.get((cell.model, pin)) if wire is cell.first_output else None
            slews = cell.wires[pin].slews
            mixes = own.mixes if own else []
            energies = [energy_of(mix, (slews[edge], 0, 0)) for edge, mix in mixes] or [0]
            choices = self._share("choices", zip(own.numbers if own else [0] * len(numbers)))
            self._add("pin_costs", [(choices, self._share("pin_energies", zip(energies)))])

    def _add_enables(self) -> list[int]:
        """Returns the simulator's number for each of their signals."""
        signals = self._gates.enables.signals
        for signal in signals:
            if not isinstance(signal, tuple):
                self._watches.setdefault(self._netlist.wire(signal), len(self._watches))
        numbers: list[int] = []
        for signal in signals:
            if isinstance(signal, tuple):
                place = self._add("multiplexers", [tuple(numbers[one] for one in signal)])
                numbers.append(len(self._watches) + place)
            else:
                numbers.append(self._watches[self._netlist.wire(signal)])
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
                edges = self._share("edges", _edges(cell.model))
                self._add("flip_flops", [(*(self._numbers[wire] for wire in wires), edges)])
            self._add("banks", [(len(self._rows["flip_flops"]), enable, group, *gate)])
            gate = (0, 0)


class _PinEnergy:
    """What an input pin spends itself: `always` by edge, or else one of `mixes` by state."""

    def __init__(self, model: CellModel, pin: str) -> None:
        bit = model.logic.inputs.index(pin)
        cases = [(state >> bit & 1, mix) for state, mix in enumerate(model.pin_energies[pin])]
        self.mixes = list(dict.fromkeys(cases))
        self.numbers = [self.mixes.index(case) for case in cases]
        self.always: list[Mix] = [(), ()]
        if len(self.mixes) == len(self.always):
            self.always = [mix for _, mix in self.mixes]
            self.mixes, self.numbers = [], [0] * len(cases)


def _edges(model: CellModel) -> Iterable[Row]:
    for state, energy in enumerate(model.clock_energies):
        cause = _BY_RESET if model.logic.resets >> state & 1 else _BY_DATA
        yield energy, cause if model.logic.flips >> state & 1 else 0
