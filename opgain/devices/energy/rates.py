"""What a gate costs in a cell library, from two small circuits that are measured in it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from opgain.devices.energy.bench import Bench
from opgain.hardware.block import Block
from opgain.hardware.energy.store import circuit_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.hardware.verilog import Module

LOGIC, STORAGE = (
    Block(name, Module(name, (Path(__file__).with_name(f"{name}.sv"),)), clock)
    for name, clock in (("reference_logic", None), ("reference_storage", "clock"))
)

_VECTORS = 2048


@dataclass(frozen=True)
class Rates:
    logic: float
    """Picojoules for a NAND2 equivalent of arithmetic, when it gets new random operands."""
    storage: float
    """The same of a register file, for a write and two reads, beyond what it spends at rest."""
    clock: float
    """Picojoules for a flip-flop in a cycle in which it holds its value."""
    running_clock: float
    """The same for one that has no enable, so that its clock cannot be gated."""
    leakage: float
    """Nanowatts for a NAND2 equivalent."""


@lru_cache(16)
def rates_of(synthesiser: Synthesiser, clock_gating: bool) -> Rates:
    logic, _, leakage = _measured(LOGIC, synthesiser, clock_gating)
    storage, clock, _ = _measured(STORAGE, synthesiser, clock_gating)
    return Rates(logic, storage, clock, _measured(STORAGE, synthesiser, False)[1], leakage)


def _measured(
    block: Block, synthesiser: Synthesiser, clock_gating: bool
) -> tuple[float, float, float]:
    circuit = circuit_of(block, synthesiser)
    gates = synthesiser.result(block).netlist.area / synthesiser.cells.areas["nand2"]
    random = np.random.PCG64(1)  # its raw stream is the same in every version of numpy
    inputs = {
        name: random.random_raw(_VECTORS) >> np.uint64(64 - port.width)
        for name, port in sorted(circuit.inputs.items())
    }
    idle = {"write": 0} if block.clock else {}
    inputs |= dict.fromkeys(idle, np.ones(_VECTORS, np.uint64))
    bench = Bench(circuit, clock_gating)
    working = float(bench.drive(inputs, np.ones(_VECTORS, np.int64)).picojoules.mean())
    resting, nanowatts = bench.rest(idle)
    return (working - resting) / gates, resting / max(circuit.flip_flops, 1), nanowatts / gates
