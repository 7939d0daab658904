"""Runs a circuit cycle by cycle, and gives the energy of each.

A cycle is the clock's rising edge, new inputs at that same instant, and the settling. Its clock
energy is that of the edge that ends it. No edge comes before the first cycle.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opgain.base.compiled import load_simulator
from opgain.hardware.energy.circuit import FEMTOWATTS, WORD_BITS, Circuit, Port

if TYPE_CHECKING:
    from opgain._simulator import GateSimulator

Words = NDArray[np.uint64]


@dataclass(frozen=True)
class Cycles:
    """Each array has a row for each row of inputs. A run without delays has only `outputs`."""

    outputs: Mapping[str, Words]
    """As they have settled at the row's end. A port of over 64 bits has a column for each word."""
    by_group: NDArray[np.float64]
    """`picojoules`, with a column for each of the circuit's groups."""
    clock_picojoules: NDArray[np.float64]
    """The part of `picojoules` that goes to clock pins and clock gates."""
    leakage_nanowatts: NDArray[np.float64]
    """NaN if the library states none."""
    toggles: Words
    """Of the inputs and the cells' outputs, without the clock."""

    @property
    def picojoules(self) -> NDArray[np.float64]:
        """All but the leakage, which depends on how long a cycle lasts."""
        return np.asarray(self.by_group.sum(axis=1))


class Simulator:
    """It starts with all flip-flops and inputs at 0, so an active-low reset holds."""

    def __init__(self, circuit: Circuit, clock_gating: bool = True) -> None:
        self.circuit = circuit
        self.native: GateSimulator = load_simulator().GateSimulator(
            dict(circuit.tables), len(circuit.groups), clock_gating
        )
        """For C++ that drives it in a closed loop."""
        gates = circuit.clock_gates if clock_gating else 0
        self._more_leakage = gates * circuit.clock_gate.nanowatts if circuit.has_leakage else np.nan

    def run(
        self, inputs: Mapping[str, ArrayLike], repeats: ArrayLike | None = None, timed: bool = True
    ) -> Cycles:
        """Each port has a value for each row, or one for all. One that is left out keeps its own.

        A row is held for its number of `repeats`, which cost no time once nothing changes.
        """
        ports = [self.circuit.inputs[name] for name in inputs]
        columns = [_words(one, port) for one, port in zip(inputs.values(), ports, strict=True)]
        counts = np.atleast_1d(np.asarray(1 if repeats is None else repeats, np.int64))
        if (counts < 1).any():
            raise ValueError("A row must last for at least a cycle.")
        (rows,) = np.broadcast_shapes(counts.shape, *(one.shape[:1] for one in columns))
        values = [np.broadcast_to(one, (rows, one.shape[1])) for one in columns]
        width = sum(len(port.words) for port in self.circuit.outputs.values())
        answer = self.native.run(
            np.array([word for port in ports for word in port.words], np.uint64).tobytes(),
            np.hstack(values).tobytes() if values else b"",
            np.broadcast_to(counts, rows).tobytes(),
            width,
            timed,
        )
        words = np.frombuffer(answer, np.uint64).reshape(rows, width)
        outputs = {
            name: words[:, port.words if port.width > WORD_BITS else port.word]
            for name, port in self.circuit.outputs.items()
        }
        return replace(self.take(), outputs=outputs)

    def take(self) -> Cycles:
        """The prices of the steps that `native` has made since the last call."""
        by_group, clock, leakage, toggles = self.native.take()
        return Cycles(
            {},
            np.frombuffer(by_group).reshape(-1, len(self.circuit.groups)),
            np.frombuffer(clock),
            np.frombuffer(leakage) / FEMTOWATTS + self._more_leakage,
            np.frombuffer(toggles, np.uint64),
        )

    def save(self) -> bytes:
        return self.native.save()

    def restore(self, state: bytes) -> None:
        self.native.restore(state)


def _words(values: ArrayLike, port: Port) -> Words:
    """A row for each value, with the port's words from the lowest. Bits beyond it are dropped."""
    count = len(port.words)
    if not isinstance(values, np.ndarray) or values.dtype == object:
        # Python's integers may be of any width, and numpy would make floats of some.
        numbers = np.atleast_1d(np.array(values, dtype=object))
        if numbers.ndim == 1:
            shifts = range(0, count * WORD_BITS, WORD_BITS)
            split = [[int(one) >> shift & 2**WORD_BITS - 1 for shift in shifts] for one in numbers]
            return np.array(split, np.uint64).reshape(-1, count)
        values = numbers
    words = np.atleast_1d(values).astype(np.uint64)
    words = words[:, np.newaxis] if words.ndim == 1 else words
    if words.shape[1] > count:
        raise ValueError(f"A port of {port.width} bits cannot take {words.shape[1]} words.")
    return np.pad(words, ((0, 0), (0, count - words.shape[1])))
