"""A static schedule for a loop whose body depends on the scalar's next bit.

A pass may begin while the one before is still running, so the best schedule of a body depends on
what it follows. Each such situation gets a routine of its own, and each routine names its two
successors. The situations are few, because the passes soon fall into step.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from opgain.schedule.datapath import Datapath
from opgain.schedule.formula import ZERO
from opgain.schedule.graph import Graph, Operand, Operation
from opgain.schedule.placement import Boundary, Policy, Slot, path_lengths, place
from opgain.schedule.registers import last_reads

MAX_SITUATIONS = 16
"""A routine that would lead to a further one lets the units run empty instead."""


@dataclass(frozen=True)
class Strategy:
    policy: Policy = "asap"
    overlap: bool = True
    control_cycles: int = 0
    """What the controller spends between two passes of a loop."""


@dataclass(frozen=True, eq=False)
class Routine:
    """Every variable in `graph.results` is updated in place, in the register it came in."""

    body: int
    graph: Graph
    slots: tuple[Slot, ...]
    advance: int
    """The cycle that is cycle 0 of the next routine."""
    successors: tuple[int, ...]
    """For each body, the position of the routine that runs it next."""

    @cached_property
    def last_reads(self) -> Mapping[Operand, int]:
        return last_reads(self.graph, self.slots)


@dataclass(frozen=True)
class _Situation:
    """What is left of the previous routine, in the cycles of the next."""

    running: tuple[Slot, ...] = ()
    ready: tuple[tuple[str, int], ...] = ()
    held: tuple[tuple[str, int], ...] = ()


def schedule_once(graph: Graph, datapath: Datapath, strategy: Strategy) -> Routine:
    graph, slots = _in_place(graph, datapath, strategy, Boundary())
    return Routine(0, graph, slots, max(slot.end for slot in slots), ())


def schedule_loop(
    bodies: Sequence[Graph], datapath: Datapath, strategy: Strategy
) -> tuple[Routine, ...]:
    """The first routines, one for each body, are those that start the loop."""
    urgency = _urgency(bodies, datapath) if strategy.overlap else {}
    situations = [_Situation()]
    routines: list[Routine] = []
    for situation in situations:  # which grows meanwhile
        boundary = Boundary(situation.running, dict(situation.ready), dict(situation.held), urgency)
        # At most two routines run at a time.
        previous_end = max((slot.end for slot in situation.running), default=0)
        for number, body in enumerate(bodies):
            graph, slots = _in_place(body, datapath, strategy, boundary)
            end = max(previous_end, *(slot.end for slot in slots))
            first_result = min((slots[index].end for index in graph.results.values()), default=end)
            advance = max(previous_end, first_result) if strategy.overlap else end
            advance += strategy.control_cycles
            following = _left_over(graph, slots, advance)
            if following not in situations:
                if len(situations) < MAX_SITUATIONS:
                    situations.append(following)
                else:
                    following, advance = situations[0], end + strategy.control_cycles
            first = situations.index(following) * len(bodies)
            successors = tuple(range(first, first + len(bodies)))
            routines.append(Routine(number, graph, slots, advance, successors))
    return _with_twins(routines)


def keeping(graph: Graph, needed: Collection[str]) -> Graph:
    """Outputs that nothing needs afterwards become temporaries."""
    return replace(graph, results={n: i for n, i in graph.results.items() if n in needed})


def _with_twins(routines: list[Routine]) -> tuple[Routine, ...]:
    """A routine that would follow itself and overwrite its own temporaries takes turns with a
    twin, which gets other registers."""
    for position, routine in enumerate(tuple(routines)):
        reads = routine.last_reads
        temporaries = set(range(len(routine.slots))) - set(routine.graph.results.values())
        outlasting = any(reads[i] - routine.slots[i].end >= routine.advance for i in temporaries)
        if outlasting and position in routine.successors:
            twin = len(routines)
            routines.append(replace(routine))
            successors = tuple(twin if n == position else n for n in routine.successors)
            routines[position] = replace(routine, successors=successors)
    return tuple(routines)


def _in_place(
    graph: Graph, datapath: Datapath, strategy: Strategy, boundary: Boundary
) -> tuple[Graph, tuple[Slot, ...]]:
    """A result that would land on a value still to be read goes to a temporary, and is copied."""
    while True:
        slots = place(graph, datapath, strategy.policy, strategy.overlap, boundary)
        reads = last_reads(graph, slots)
        early = [n for n, index in graph.results.items() if slots[index].end <= reads.get(n, -1)]
        if not early:
            return graph, slots
        for name in early:
            graph = _with_copy(graph, name)


def _with_copy(graph: Graph, name: str) -> Graph:
    operations, result = graph.operations, graph.results[name]
    readers = tuple(i for i, operation in enumerate(operations) if name in operation.operands)
    line, part = operations[result].line, operations[-1].part
    copy = Operation("add", (result, ZERO), name, line, part, after=readers)
    return Graph((*operations, copy), {**graph.results, name: len(operations)})


def _left_over(graph: Graph, slots: Sequence[Slot], now: int) -> _Situation:
    reads = last_reads(graph, slots)
    results = sorted(graph.results.items())
    used = {name: reads[name] for name in graph.inputs} | {name: reads[i] for name, i in results}
    running = (
        Slot(unit, max(start - now, -1), end - now) for unit, start, end in slots if end > now
    )
    return _Situation(
        tuple(sorted(running)),
        tuple((name, slots[i].end - now) for name, i in results if slots[i].end > now),
        tuple((name, cycle - now) for name, cycle in sorted(used.items()) if cycle > now),
    )


def _urgency(bodies: Sequence[Graph], datapath: Datapath) -> Mapping[str, int]:
    """How long a path starts at each variable, beyond the least such length in the same body."""
    urgency: dict[str, int] = {}
    for body in bodies:
        paths: dict[str, int] = {}
        lengths = path_lengths(body, datapath, {})
        for operation, length in zip(body.operations, lengths, strict=True):
            for name in operation.operands:
                if isinstance(name, str) and name in body.results:
                    paths[name] = max(paths.get(name, 0), length)
        for name, length in paths.items():
            urgency[name] = max(urgency.get(name, 0), length - min(paths.values()))
    return urgency
