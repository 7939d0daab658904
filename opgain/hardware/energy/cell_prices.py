"""The energies of the cost table's cells in a library, for hardware that has only a bill."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from opgain.hardware import flow
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.energy.circuit import Circuit
from opgain.hardware.energy.gates import Gates
from opgain.hardware.energy.pricing import price
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import PRICING, clock_gate, kept, source_hash
from opgain.hardware.library import Library
from opgain.hardware.mapped import Instance, Mapped
from opgain.toolchain.cache import digest


class CellPrice(NamedTuple):
    toggle_picojoules: float
    """For each toggle of its output under random inputs, with its own input pins as the load."""
    clock_picojoules: float
    """For each cycle of a flip-flop's clock."""
    nanowatts: float
    """NaN if the library states no leakage."""


def cell_prices(library: Library) -> Mapping[str, CellPrice]:
    key = digest(library.identity, flow.method(None), source_hash(*PRICING, "cell_prices"))
    return {name: _measured(one) for name, one in kept(key, lambda: _circuits(library)).items()}


def _circuits(library: Library) -> dict[str, Circuit]:
    gate, samples = clock_gate(library), flow.map_samples(library)
    buffer = library.cells().buffer
    alone = Instance("", buffer.cell, {buffer.input: 2, buffer.output: 3})
    samples["buffer"] = Mapped([alone], {2: "a"}, {3: "y"})
    driver = samples["inverter"].instances[0].cell
    circuits = {}
    for name, sample in samples.items():
        used = {net for one in sample.instances for net in one.pins.values()}
        used -= sample.nets_of(["c"] if name == "flip_flop" else [])
        inputs = {"inputs": [net for net in sample.inputs if net in used]}
        gates = Gates(name, sample.instances, inputs, {"y": list(sample.outputs)}, driver)
        circuits[name] = price(gates, cell_models(library), gate)
    return circuits


def _measured(circuit: Circuit) -> CellPrice:
    """Each value of the inputs follows each value equally often."""
    values = range(1 << circuit.inputs["inputs"].width)
    # A de Bruijn sequence: round and round, it has each pair once.
    rows = []
    for first in values:
        rows += [first, *(value for second in values[first + 1 :] for value in (first, second))]
    simulator = Simulator(circuit)
    before = simulator.run({"inputs": rows}, timed=False).outputs["y"][-1:]
    cycles = simulator.run({"inputs": rows})
    toggles = np.count_nonzero(np.diff(cycles.outputs["y"], prepend=before))
    data = (cycles.picojoules - cycles.clock_picojoules).sum()
    clock, leakage = cycles.clock_picojoules.mean(), cycles.leakage_nanowatts.mean()
    return CellPrice(float(data / toggles), float(clock), float(leakage))
