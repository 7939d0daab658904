"""A netlist on the bench: reset, driven row by row, and held against what the run gave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from opgain.base.errors import RunError
from opgain.hardware.energy.circuit import WORD_BITS, Circuit
from opgain.hardware.energy.simulator import Simulator, Words
from opgain.hardware.inspection import RESET_CYCLES

Mask = NDArray[np.bool_]
Counts = NDArray[np.int64]
Amounts = NDArray[np.float64]

_SETTLING_CYCLES = 64
RESTING_CYCLES = 256
"""Enough to average a small counter that never stops."""


@dataclass(frozen=True)
class Driven:
    """By row. One that was not timed has no energy."""

    picojoules: Amounts
    nanowatts: Amounts
    outputs: Mapping[str, Words]
    """With a column for each of a port's words."""


class Bench:
    def __init__(self, circuit: Circuit, clock_gating: bool, reset: str | None = None) -> None:
        self.simulator = Simulator(circuit, clock_gating)
        if reset is not None:
            # No edge comes before the first cycle, so the last of these ends with the next one's.
            self.simulator.run({reset: 0}, RESET_CYCLES, timed=False)
        self._steady = {} if reset is None else {reset: 1}

    def drive(
        self, inputs: Mapping[str, Words], repeats: Counts, timed: Mask | None = None
    ) -> Driven:
        """The rows that are not `timed` only carry the state on."""
        rows = len(repeats)
        timed = np.ones(rows, bool) if timed is None else timed
        picojoules, nanowatts = np.zeros(rows), np.zeros(rows)
        ports = self.simulator.circuit.outputs
        outputs = {name: np.zeros((rows, len(ports[name].words)), np.uint64) for name in ports}
        edges = [0, *(np.flatnonzero(timed[1:] != timed[:-1]) + 1).tolist(), rows]
        for first, end in pairwise(edges if rows else ()):
            part = {name: values[first:end] for name, values in inputs.items()}
            cycles = self.simulator.run(self._steady | part, repeats[first:end], bool(timed[first]))
            for name, values in cycles.outputs.items():
                outputs[name][first:end] = values.reshape(end - first, -1)
            if timed[first]:
                picojoules[first:end] = cycles.picojoules
                nanowatts[first:end] = cycles.leakage_nanowatts
        return Driven(picojoules, nanowatts, outputs)

    def rest(self, inputs: Mapping[str, int] | None = None) -> tuple[float, float]:
        """The picojoules of a cycle and the leakage, once it has been left alone for a while."""
        self.simulator.run({**self._steady, **(inputs or {})}, _SETTLING_CYCLES, timed=False)
        cycles = self.simulator.run({}, RESTING_CYCLES)
        return float(cycles.picojoules[0]) / RESTING_CYCLES, float(cycles.leakage_nanowatts[0])


def in_windows(places: Counts, windows: Sequence[range]) -> Counts:
    """For each place, the number of its window, or -1."""
    starts, stops = np.array([(one.start, one.stop) for one in windows], np.int64).T
    numbers = np.searchsorted(starts, places, "right") - 1
    return np.where((numbers >= 0) & (places < stops[numbers]), numbers, -1)


def window_sums(numbers: Counts, count: int, *columns: Amounts | Counts | Mask) -> Amounts:
    """A row for each of `count` windows. `numbers` are from `in_windows`."""
    inside = numbers >= 0
    return np.stack([np.bincount(numbers[inside], one[inside], count) for one in columns], axis=1)


def first_difference(got: Words, wanted: Words, checked: Mask) -> int | None:
    rows = np.flatnonzero(checked & (got != wanted).any(axis=1))
    return int(rows[0]) if len(rows) else None


def disagreement(circuit: Circuit, port: str, when: str, got: Words, wanted: Words) -> RunError:
    """`got` and `wanted` are the words of one row."""
    ours, theirs = (
        sum(int(word) << WORD_BITS * place for place, word in enumerate(words))
        for words in (got, wanted)
    )
    return RunError(
        f"The netlist of {circuit.name} is not what ran, so its energy cannot be given: {when}, "
        f"its {port} is {ours:#x} where the run had {theirs:#x}; make its Verilog do what its "
        "model does."
    )
