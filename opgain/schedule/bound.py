"""A number of cycles that no schedule can beat.

An operation cannot start before its operands exist, nor before the units and ports have got
through all the operations that lead to it. Each such bound feeds those of later operations.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from opgain.schedule.datapath import Datapath
from opgain.schedule.graph import Graph
from opgain.schedule.placement import path_lengths

LOOK_BACK = 100
"""How far before an operation its ancestors are counted. Any limit keeps the bound true."""


class _Job(NamedTuple):
    """Takes a resource for `duration`, after `head` cycles and with `tail` cycles to follow."""

    head: int
    duration: int
    tail: int


def critical_path(graph: Graph, datapath: Datapath) -> int:
    """The cycles needed with unlimited units and ports."""
    return max(path_lengths(graph, datapath, {}))


def lower_bound(graph: Graph, datapath: Datapath, overlap: bool) -> int:
    indices = range(len(graph.operations))
    blocks = itertools.groupby(indices, lambda index: overlap or graph.operations[index].part)
    return sum(_Block(graph, datapath).bound(list(block)) for _, block in blocks)


class _Block:
    """Operations that may overlap. What comes before them has ended."""

    def __init__(self, graph: Graph, datapath: Datapath) -> None:
        self.datapath = datapath
        self.operations = graph.operations
        self.durations = {kind: datapath.shortest(kind) for kind in datapath.choices}
        self.heads: dict[int, int] = {}
        # Each set of units, with the kinds of operation that can run nowhere else.
        self.pools = {
            frozenset(units): {
                kind for kind, own in datapath.choices.items() if own.keys() <= units.keys()
            }
            for units in datapath.choices.values()
        }

    def bound(self, block: Sequence[int]) -> int:
        for index in block:
            producers = [other for other in self.operations[index].producers if other in self.heads]
            self.heads[index] = self._all_ended(producers, max(block[0], index - LOOK_BACK))
        return self._all_ended(block, block[0])

    def _all_ended(self, awaited: Sequence[int], oldest: int) -> int:
        """The earliest end of these operations, counting their ancestors from `oldest` on."""
        tails = dict.fromkeys(awaited, 0)
        for index in range(max(awaited, default=-1), oldest - 1, -1):
            if index in tails:
                operation = self.operations[index]
                path = tails[index] + self.durations[operation.kind]
                for producer in operation.producers:
                    if producer in self.heads and tails.get(producer, -1) < path:
                        tails[producer] = path
        jobs = [
            (kind, _Job(self.heads[index], self.durations[kind], tail))
            for index, tail in tails.items()
            for kind in (self.operations[index].kind,)
        ]
        return max(self._bounds(jobs), default=0)

    def _bounds(self, jobs: Sequence[tuple[str, _Job]]) -> Iterator[int]:
        yield from (sum(job) for _, job in jobs)
        for units, kinds in self.pools.items():
            yield _shared([job for kind, job in jobs if kind in kinds], len(units))
        if ports := self.datapath.issue_ports:
            yield _shared([_Job(head, 1, busy - 1 + tail) for _, (head, busy, tail) in jobs], ports)
        if ports := self.datapath.write_ports:
            yield _shared([_Job(head + busy - 1, 1, tail) for _, (head, busy, tail) in jobs], ports)


def _shared(jobs: Sequence[_Job], servers: int) -> int:
    """Tries the jobs with the latest heads and, in reverse, those with the longest tails."""
    return max(_latest_first(jobs, servers), _latest_first((job[::-1] for job in jobs), servers))


def _latest_first(jobs: Iterable[tuple[int, ...]], servers: int) -> int:
    best = 0
    shortest = least_tail = None
    for count, (head, duration, tail) in enumerate(sorted(jobs, reverse=True), 1):
        shortest = duration if shortest is None else min(shortest, duration)
        least_tail = tail if least_tail is None else min(least_tail, tail)
        # Some server gets at least its share of the jobs.
        best = max(best, head + -(-count // servers) * shortest + least_tail)
    return best
