"""Gives every operation a unit and a cycle: as soon as possible, or critical path first."""

import itertools
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import Literal, NamedTuple, get_args

from opgain.base.errors import InputError
from opgain.schedule.datapath import Datapath
from opgain.schedule.graph import Graph

Policy = Literal["asap", "list"]
POLICIES: tuple[Policy, ...] = get_args(Policy)

_Rank = Callable[[int, int], tuple[int, int]]
"""Of an operation, from its index and the first cycle in which it could start."""


class Slot(NamedTuple):
    """The operands are read in cycle `start` and the result is written in cycle `end`."""

    unit: str
    start: int
    end: int


@dataclass(frozen=True)
class Boundary:
    """What the code before and after a graph asks of it. The graph may begin in cycle 0."""

    running: tuple[Slot, ...] = ()
    ready: Mapping[str, int] = field(default_factory=dict)
    """When inputs that are still being computed arrive."""
    held: Mapping[str, int] = field(default_factory=dict)
    """The last cycle in which earlier code uses the register of an output."""
    urgency: Mapping[str, int] = field(default_factory=dict)
    """The longest path that waits for an output in later code."""


def as_policy(name: object) -> Policy:
    for policy in POLICIES:
        if name == policy:
            return policy
    raise InputError(f"There is no policy {name!r}; choose {' or '.join(POLICIES)}.")


def place(
    graph: Graph, datapath: Datapath, policy: Policy, overlap: bool, boundary: Boundary
) -> tuple[Slot, ...]:
    """A slot for each operation. Without `overlap`, a program waits for the previous one's end."""
    indices = range(len(graph.operations))
    groups = itertools.groupby(indices, lambda index: overlap or graph.operations[index].part)
    blocks = [list(block) for _, block in groups]
    longest = path_lengths(graph, datapath, boundary.urgency)

    def attempt(rank: _Rank) -> tuple[Slot, ...]:
        placer = _Placer(graph, datapath, boundary)
        for block in blocks:
            placer.place(block, rank)
        return tuple(placer.slots[index] for index in indices)

    def finish(slots: Sequence[Slot]) -> int:
        awaited = (slots[i].end + boundary.urgency.get(n, 0) for n, i in graph.results.items())
        return max([*awaited, *(slot.end for slot in slots)])

    if policy == "asap":
        return attempt(lambda index, start: (index, 0))
    # The first never leaves a unit idle. The second does, for a longer path that is almost ready.
    eager = attempt(lambda index, start: (start, -longest[index]))
    patient = attempt(lambda index, start: (-longest[index], start))
    return min(eager, patient, key=finish)


def path_lengths(graph: Graph, datapath: Datapath, urgency: Mapping[str, int]) -> list[int]:
    """For each operation, the cycles from its start to the end if units were unlimited."""
    lengths = [0] * len(graph.operations)
    for name, index in graph.results.items():
        lengths[index] = urgency.get(name, 0)
    for index, operation in reversed(list(enumerate(graph.operations))):
        lengths[index] += datapath.shortest(operation.kind)
        for producer in operation.producers:
            lengths[producer] = max(lengths[producer], lengths[index])
    return lengths


class _Reservations:
    """The cycles in which units and ports are taken."""

    def __init__(self, datapath: Datapath) -> None:
        self.datapath = datapath
        self.starts: dict[str, list[int]] = {unit: [] for unit in datapath.latencies}
        self.ends: dict[str, list[int]] = {unit: [] for unit in datapath.latencies}
        self.issued: Counter[int] = Counter()
        self.written: Counter[int] = Counter()
        # Nothing is ever freed, so a start that was refused once leads straight to a later one.
        self.refused: dict[str, dict[int, int]] = {unit: {} for unit in datapath.latencies}

    def first_gap(self, unit: str, start: int, duration: int) -> Slot:
        starts, ends = self.starts[unit], self.ends[unit]
        issue_ports, write_ports = self.datapath.issue_ports, self.datapath.write_ports
        refused = self.refused[unit]
        tried: list[int] = []
        while True:
            tried.append(start)
            if start in refused:
                start = refused[start]
                continue
            following = bisect_right(ends, start)
            if following < len(ends) and starts[following] < start + duration:
                start = ends[following]
            elif (
                0 < issue_ports <= self.issued[start]
                or 0 < write_ports <= self.written[start + duration]
            ):
                start += 1
            else:
                refused.update(dict.fromkeys(tried[:-1], start))
                return Slot(unit, start, start + duration)

    def take(self, slot: Slot) -> None:
        position = bisect_right(self.ends[slot.unit], slot.start)
        self.starts[slot.unit].insert(position, slot.start)
        self.ends[slot.unit].insert(position, slot.end)
        self.issued[slot.start] += 1
        self.written[slot.end] += 1


class _Wait(NamedTuple):
    """What operations have in common if the same slot is the earliest for each."""

    start: int
    kind: str
    precedence: int
    """The part of their rank that comes before the start."""
    held: int


class _Offers:
    """The operations that could be placed, each with a start that it cannot beat.

    A slot only ever moves later, so only the lowest offer needs checking. Operations that wait
    for the very same slot share a queue, and move on together.
    """

    def __init__(self, rank: _Rank) -> None:
        self.rank = rank
        self.heap: list[tuple[tuple[int, int], int, _Wait]] = []
        self.queues: dict[_Wait, list[tuple[tuple[int, int], int]]] = {}

    def add(self, index: int, start: int) -> None:
        wait = _Wait(start, "", index, 0)  # alone, until its operands have been looked at
        self.queues[wait] = [(self.rank(index, 0), index)]
        self._offer(wait)

    def lowest(self) -> tuple[int, _Wait] | None:
        while self.heap:
            _, index, wait = heappop(self.heap)
            if (queue := self.queues.get(wait)) and queue[0][1] == index:
                return index, wait
        return None

    def remove_first(self, wait: _Wait) -> None:
        heappop(self.queues[wait])
        self._offer(wait)

    def postpone(self, wait: _Wait, later: _Wait) -> None:
        fewer, more = sorted((self.queues.pop(wait), self.queues.get(later, [])), key=len)
        for waiter in fewer:
            heappush(more, waiter)
        self.queues[later] = more
        self._offer(later)

    def _offer(self, wait: _Wait) -> None:
        if queue := self.queues[wait]:
            heappush(self.heap, (self.rank(queue[0][1], wait.start), queue[0][1], wait))
        else:
            del self.queues[wait]


class _Placer:
    def __init__(self, graph: Graph, datapath: Datapath, boundary: Boundary) -> None:
        self.operations = graph.operations
        self.datapath = datapath
        self.ready = boundary.ready
        self.held = {index: boundary.held.get(name, -1) for name, index in graph.results.items()}
        self.reservations = _Reservations(datapath)
        for slot in boundary.running:
            self.reservations.take(slot)
        self.slots: dict[int, Slot] = {}
        self.end = 0

    def place(self, block: Sequence[int], rank: _Rank) -> None:
        """Of the operations whose operands are placed, the lowest in rank takes the first gap that
        fits it, even ahead of others. The block begins when all before it has ended."""
        floor = self.end
        waiting: dict[int, int] = {}
        followers: dict[int, list[int]] = {index: [] for index in block}
        for index in block:
            operation = self.operations[index]
            before = {*operation.producers, *operation.after} & followers.keys()
            waiting[index] = len(before)
            for other in before:
                followers[other].append(index)

        offers = _Offers(rank)
        for index in block:
            if not waiting[index]:
                offers.add(index, floor)
        while lowest := offers.lowest():
            index, wait = lowest
            slot = self._earliest(index, wait.start)
            if rank(index, slot.start) != rank(index, wait.start):
                kind, held = self.operations[index].kind, self.held.get(index, -1)
                offers.postpone(wait, _Wait(slot.start, kind, rank(index, 0)[0], held))
                continue
            offers.remove_first(wait)
            self._take(index, slot)
            for follower in followers[index]:
                waiting[follower] -= 1
                if not waiting[follower]:
                    offers.add(follower, floor)

    def _operands_at(self, index: int) -> int:
        operation = self.operations[index]
        arrivals = [self.slots[other].start for other in operation.after]
        for operand in operation.operands:
            if isinstance(operand, str):
                arrivals.append(self.ready.get(operand, 0))
            else:
                arrivals.append(self.slots[operand].end)
        return max(arrivals)

    def _earliest(self, index: int, floor: int) -> Slot:
        """The slot that ends first; of equals, the one on the first unit."""
        start = max(floor, self._operands_at(index))
        first_write = self.held.get(index, -1) + 1
        slots = (
            self.reservations.first_gap(unit, max(start, first_write - duration), duration)
            for unit, duration in self.datapath.choices[self.operations[index].kind].items()
        )
        return min(slots, key=lambda slot: slot.end)

    def _take(self, index: int, slot: Slot) -> None:
        self.reservations.take(slot)
        self.slots[index] = slot
        self.end = max(self.end, slot.end)
