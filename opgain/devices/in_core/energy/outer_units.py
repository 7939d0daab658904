"""Plays the units that a netlist lacks: it gives the run's results, in the run's cycles."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from opgain.devices.in_core.energy.stand_in import READY, RESULTS
from opgain.hardware.energy.simulator import Simulator

if TYPE_CHECKING:
    from opgain._simulator import Step

_REGISTER_FIELD = 31


class OuterInstruction(NamedTuple):
    mask: int
    match: int
    result_shifts: tuple[int, ...]


class OuterUnits:
    def __init__(self, instructions: Sequence[OuterInstruction], simulator: Simulator) -> None:
        self._instructions, self._simulator = instructions, simulator

    def answer(self, step: "Step", cycle: int, state: Sequence[int]) -> None:
        """Before each cycle of an extension's instruction. `state` is from before its first."""
        found = (one for one in self._instructions if step.word & one.mask == one.match)
        if (instruction := next(found, None)) is None:
            return
        drive, ports = self._simulator.native.set_input, self._simulator.circuit.inputs
        shifts = instruction.result_shifts
        # A second result is written in a cycle of its own.
        is_ready = cycle >= step.last - (len(shifts) == 2)
        drive(ports[READY].word, is_ready)
        if is_ready:
            changes = dict(step.changes)
            for port, shift in zip(RESULTS, shifts, strict=False):
                register = step.word >> shift & _REGISTER_FIELD
                drive(ports[port].word, changes.get(register, state[register]))
