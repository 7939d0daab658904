"""Register allocation: values whose lives overlap get different registers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count, filterfalse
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
    values = list(dict.fromkeys(life.value for timeline in by_first for life in timeline))
    rivals = _rivals(by_first, {value: number for number, value in enumerate(values)})
    by_birth = range(len(values))
    by_rivals = sorted(by_birth, key=lambda number: -len(rivals[number]))
    attempts = (_first_free(order, rivals) for order in (by_birth, by_rivals))
    best = min(attempts, key=lambda registers: max(registers.values()))
    return {values[number]: register for number, register in best.items()}


def _rivals(timelines: Iterable[Iterable[Life]], numbers: Mapping[Hashable, int]) -> list[set[int]]:
    """For each value's number, those of the values that are ever live beside it."""
    older: list[set[int]] = [set() for _ in numbers]
    for timeline in timelines:
        live: set[int] = set()
        ends: list[tuple[int, int]] = []
        for value, first, last in timeline:
            while ends and ends[0][0] < first:
                live.remove(heappop(ends)[1])
            number = numbers[value]
            if number in live:
                raise ValueError(f"two lives of one value overlap in cycle {first}")
            older[number] |= live
            live.add(number)
            heappush(ends, (last, number))
    rivals = [set(others) for others in older]
    for number, others in enumerate(older):
        for other in others:
            rivals[other].add(number)
    return rivals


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


def _first_free(order: Iterable[int], rivals: Sequence[set[int]]) -> dict[int, int]:
    registers: dict[int, int] = {}
    for value in order:
        taken = set(map(registers.get, rivals[value]))
        registers[value] = next(filterfalse(taken.__contains__, count()))
    return registers
