"""The load and the slew of every net of a netlist, worked out as OpenSTA does."""

from collections import defaultdict
from dataclasses import dataclass, field

from opgain.base.errors import InputError
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.cell_model import CellModel, CellModels, Way
from opgain.hardware.energy.characteristics import Point
from opgain.hardware.energy.gates import Gates
from opgain.hardware.mapped import Net

_PICOSECONDS = 1000


@dataclass(eq=False)
class Wire:
    """Its lists are by edge: falling, then rising."""

    cell: "Cell | None" = None
    pin: str = ""
    """The output that drives it, or STORED. Inputs and constants have none."""
    loads: list[tuple["Cell", str]] = field(default_factory=list)
    picofarads: list[float] = field(default_factory=lambda: [0.0, 0.0])
    slews: list[float] = field(default_factory=lambda: [0.0, 0.0])
    arrivals: list[int] = field(default_factory=lambda: [0, 0])
    """Of an input, in picoseconds: what its load adds to the driver's delay."""


@dataclass(eq=False)
class Cell:
    name: str
    model: CellModel
    wires: dict[str, Wire] = field(default_factory=dict)
    """On each of its inputs and outputs. The clock has none."""

    @property
    def first_output(self) -> Wire:
        return self.wires[next(iter(self.model.logic.outputs))]

    def point(self, pin: str, input_edge: int, output: str, output_edge: int) -> Point:
        slew = self.wires[pin].slews[input_edge] if pin in self.wires else 0
        others = (self.wires[one] for one in self.model.logic.outputs if one != output)
        other_load = sum(max(wire.picofarads) for wire in others)
        return slew, self.wires[output].picofarads[output_edge], other_load

    def delay(self, output: str, way: Way) -> int:
        """In picoseconds, and at least one."""
        delays = (
            one.delay.at(self.point(one.pin, one.input_edge, output, one.output_edge))
            for one in way.timings
        )
        return max(1, round(max(delays) * _PICOSECONDS))


class Annotated:
    def __init__(self, gates: Gates, models: CellModels) -> None:
        self.low, self.high = Wire(), Wire()
        self._wires: dict[Net, Wire] = defaultdict(Wire)
        self.cells = [Cell(one.name, models[one.cell]) for one in gates.instances]
        for cell, instance in zip(self.cells, gates.instances, strict=True):
            self._connect(cell, instance.pins)
        inputs = {net: self.wire(net) for nets in gates.inputs.values() for net in nets}
        for net, wire in inputs.items():
            if net not in gates.ideal:
                _drive(wire, models[gates.driver])
        stored = [cell.wires[STORED] for cell in self.cells if STORED in cell.wires]
        self.order = [self.low, self.high, *inputs.values(), *stored]
        """Each wire comes after those that decide its value."""
        for wire in self._driven_in_order(gates.name):
            self._find_slews(wire)
            self.order.append(wire)

    def wire(self, net: Net) -> Wire:
        if isinstance(net, str):
            return self.high if net == "1" else self.low
        return self._wires[net]

    def _connect(self, cell: Cell, nets: dict[str, Net]) -> None:
        logic = cell.model.logic
        for pin in (*logic.inputs, *logic.outputs):
            is_driven = pin == STORED or pin in logic.outputs
            # An output that nothing reads still switches.
            wire = self.wire(nets[pin]) if pin in nets else Wire() if is_driven else self.low
            cell.wires[pin] = wire
            if is_driven:
                wire.cell, wire.pin = cell, pin
            if pin in logic.inputs:
                wire.loads.append((cell, pin))
            for edge, picofarads in enumerate(cell.model.picofarads.get(pin, ())):
                wire.picofarads[edge] += picofarads

    def _driven_in_order(self, name: str) -> list[Wire]:
        """By depth, and then by cone: what switches together lies together in the host's caches."""
        causes = {
            cell.wires[output]: [
                cell.wires[pin]
                for pin in cell.model.logic.inputs
                if cell.model.choices[output, pin].ways
            ]
            for cell in self.cells
            for output in cell.model.logic.outputs
        }
        depths: dict[Wire, int] = {}
        stack, opened = list(causes), set()
        while stack:
            wire = stack.pop()
            missing = [one for one in causes[wire] if one in causes and one not in depths]
            if not missing:
                depths[wire] = 1 + max((depths.get(one, 0) for one in causes[wire]), default=0)
            elif wire in opened:
                raise InputError(
                    f"The energy of {name} cannot be measured, since it has a loop without a "
                    "clock, such as a register that resets itself; make that reset synchronous."
                )
            else:
                opened.add(wire)
                stack += [wire, *missing]
        return sorted(depths, key=depths.__getitem__)

    def _find_slews(self, wire: Wire) -> None:
        """The slowest that any input can cause."""
        assert wire.cell
        for one in wire.cell.model.timings[wire.pin]:
            if one.slew and wire.cell.wires.get(one.pin) not in (self.low, self.high):
                point = wire.cell.point(one.pin, one.input_edge, wire.pin, one.output_edge)
                wire.slews[one.output_edge] = max(wire.slews[one.output_edge], one.slew.at(point))


def _drive(wire: Wire, driver: CellModel) -> None:
    for one in next(iter(driver.timings.values())):
        edge = one.output_edge
        point = (0, wire.picofarads[edge], 0)
        wire.slews[edge] = max(0, one.slew.at(point)) if one.slew else 0
        added = one.delay.at(point) - one.delay.at((0, 0, 0))
        wire.arrivals[edge] = max(0, round(added * _PICOSECONDS))
