"""Plays the units that a netlist lacks: it gives the run's results, in the run's cycles."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from opgain.devices.in_core.energy import steering
from opgain.devices.in_core.energy.stand_in import READY, RESULTS
from opgain.hardware.energy.simulator import Simulator
from opgain.plugins.model import Instruction

if TYPE_CHECKING:
    from opgain._simulator import Step

_REGISTER_FIELD = 31
_WORD_BYTES, _WORD = 4, 0xFFFF_FFFF

Inputs = Mapping[str, int]
"""By port. One that is left out keeps its value."""


class OuterInstruction(NamedTuple):
    """Each register is given as the lowest bit of its field, and a base comes first."""

    mask: int
    match: int
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    bytes: int
    """Of its memory operand, or 0."""

    @classmethod
    def of(cls, instruction: Instruction) -> "OuterInstruction":
        bits, memory = instruction.bits, instruction.memory
        reads, writes = instruction.sources, instruction.results
        if memory:
            reads = tuple(dict.fromkeys(filter(None, (memory.base, memory.index, *reads))))
            writes = (memory.base,) * memory.increments + writes
        fields = (tuple(bits.shifts[name] for name in names) for names in (reads, writes))
        return cls(bits.mask, bits.match, next(fields), next(fields), memory.bytes if memory else 0)


class OuterUnits:
    def __init__(self, instructions: Sequence[OuterInstruction], simulator: Simulator) -> None:
        self._instructions, self._native = instructions, simulator.native
        self._ports = {name: port.word for name, port in simulator.circuit.inputs.items()}
        self._cycles: Sequence[Inputs] = ()

    def begin(self, step: "Step", state: Sequence[int], asking: Sequence[int]) -> bool:
        """Whether it is one of theirs. `asking` has the cycle of each of its accesses."""
        found = (one for one in self._instructions if step.word & one.mask == one.match)
        if (one := next(found, None)) is None:
            return False
        changes = dict(step.changes)
        writes = [(at, changes.get(at, state[at])) for at in _registers(step, one.writes)]
        if one.bytes:
            self._cycles = _steered(one, step, state, asking, writes)
        else:
            # A second result is written in a cycle of its own.
            after = int(len(writes) == 2)
            results = dict(zip(RESULTS, (value for _, value in writes), strict=False))
            waits = [{READY: 0}] * (step.last - step.first - after)
            self._cycles = [*waits, {READY: 1, **results}, *[dict[str, int]()] * after]
        return True

    def drive(self, cycle: int) -> None:
        """It counts from the instruction's first."""
        for port, value in self._cycles[cycle].items():
            self._native.set_input(self._ports[port], value)

    def end(self) -> None:
        if steering.STEERS in self._ports:
            self._native.set_input(self._ports[steering.STEERS], 0)


def _registers(step: "Step", shifts: Sequence[int]) -> list[int]:
    return [step.word >> shift & _REGISTER_FIELD for shift in shifts]


def _steered(
    one: OuterInstruction,
    step: "Step",
    state: Sequence[int],
    asking: Sequence[int],
    writes: Sequence[tuple[int, int]],
) -> list[dict[str, int]]:
    """It reads two registers a cycle from its first, and writes one a cycle up to its last."""
    resting = {steering.STEERS: 1, READY: 0, steering.WRITES: 0, steering.REQUESTS: 0}
    cycles = [dict(resting) for _ in range(step.first, step.last + 1)]
    cycles[-1][READY] = 1
    reads = _registers(step, one.reads)
    for number, register in enumerate(reads):
        cycles[min(number // 2, len(cycles) - 1)][steering.READS[number % 2]] = register
    for inputs, (register, value) in zip(cycles[::-1], writes[::-1], strict=False):
        inputs |= {steering.WRITES: 1, steering.WRITTEN: register, steering.VALUE: value}
    base, size = reads[0], min(one.bytes, _WORD_BYTES)
    for access, asked in zip(step.accesses, asking, strict=True):
        cycle = asked - step.first
        offset = (access.lanes & -access.lanes).bit_length() - 1
        written = (at for at in cycles[:cycle] if at.get(steering.WRITTEN) == base != 0)
        pointer = [state[base], *(at[steering.VALUE] for at in written)][-1]
        cycles[cycle] |= {
            steering.READS[0]: base,
            steering.REQUESTS: 1,
            steering.STORES: access.writes,
            steering.SIZE: steering.SIZES[size],
            steering.DISPLACEMENT: access.address + offset - pointer & _WORD,
        }
        if access.writes:
            cycles[cycle][steering.STORED] = access.word >> 8 * offset & (1 << 8 * size) - 1
    return cycles
