"""Register allocation: values whose lives overlap get different registers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from opgain.schedule.graph import LITERALS, Graph, Operand
from opgain.schedule.placement import Slot

BEFORE = -(1 << 60)
FOREVER = 1 << 60


class Life(NamedTuple):
    """A register holds the value from the cycle that writes it to the last that reads it."""

    value: Hashable
    first: int
    last: int


def last_reads(graph: Graph, slots: Sequence[Slot]) -> dict[Operand, int]:
    """For each input and result. One that nothing reads still needs a register to land in."""
    last: dict[Operand, int] = {index: slot.end for index, slot in enumerate(slots)}
    for operation, slot in zip(graph.operations, slots, strict=True):
        for operand in operation.operands:
            if operand not in LITERALS:
                last[operand] = max(last.get(operand, slot.start), slot.start)
    return last


def most_live(lives: Iterable[Life]) -> int:
    changes = sorted(change for _, first, last in lives for change in ((first, 1), (last + 1, -1)))
    live = most = 0
    for _, change in changes:
        live += change
        most = max(most, live)
    return most


def allocate(timelines: Iterable[Iterable[Life]]) -> Mapping[Hashable, int]:
    """Registers from 0 up, right for every timeline. For a single one, the fewest possible."""
    by_first = [sorted(timeline, key=lambda life: life.first) for timeline in timelines]
    if len(by_first) == 1 and len({life.value for life in by_first[0]}) == len(by_first[0]):
        return _linear_scan(by_first[0])
    rivals: dict[Hashable, set[Hashable]] = {}
    for timeline in by_first:
        live: list[Life] = []
        for life in timeline:
            live = [other for other in live if other.last >= life.first]
            if any(other.value == life.value for other in live):
                raise ValueError(f"two lives of one value overlap in cycle {life.first}")
            rivals.setdefault(life.value, set()).update(other.value for other in live)
            for other in live:
                rivals[other.value].add(life.value)
            live.append(life)
    by_birth = list(rivals)
    by_rivals = sorted(rivals, key=lambda value: -len(rivals[value]))
    attempts = (_first_free(order, rivals) for order in (by_birth, by_rivals))
    return min(attempts, key=lambda registers: max(registers.values()))


def _linear_scan(lives: Iterable[Life]) -> dict[Hashable, int]:
    """Each value, in order of birth, takes the lowest register that is free."""
    registers: dict[Hashable, int] = {}
    free: list[int] = []
    taken: list[tuple[int, int]] = []
    for value, first, last in lives:
        while taken and taken[0][0] < first:
            heappush(free, heappop(taken)[1])
        registers[value] = heappop(free) if free else len(taken)
        heappush(taken, (last, registers[value]))
    return registers


def _first_free(
    order: Iterable[Hashable], rivals: Mapping[Hashable, set[Hashable]]
) -> dict[Hashable, int]:
    registers: dict[Hashable, int] = {}
    for value in order:
        taken = {registers.get(rival) for rival in rivals[value]}
        registers[value] = next(number for number in range(len(taken) + 1) if number not in taken)
    return registers
