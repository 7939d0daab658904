"""A number of cycles that no schedule can beat.

An operation cannot start before its operands exist, nor before the units and ports have got
through all the operations that lead to it. Each such bound feeds those of later operations.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from opgain.schedule.datapath import Datapath
from opgain.schedule.graph import Graph
from opgain.schedule.placement import path_lengths

LOOK_BACK = 100
"""How far before an operation its ancestors are counted. Any limit keeps the bound true."""


_Job = tuple[int, int, int]
"""Head, duration and tail: it takes a resource after `head` cycles, with `tail` to follow."""


def critical_path(graph: Graph, datapath: Datapath) -> int:
    """The cycles needed with unlimited units and ports."""
    return max(path_lengths(graph, datapath, {}))


def lower_bound(graph: Graph, datapath: Datapath, overlap: bool) -> int:
    indices = range(len(graph.operations))
    blocks = itertools.groupby(indices, lambda index: overlap or graph.operations[index].part)
    bounder = _Bounder(graph, datapath)
    return sum(bounder.bound(list(block)) for _, block in blocks)


class _Bounder:
    def __init__(self, graph: Graph, datapath: Datapath) -> None:
        self.datapath = datapath
        self.kinds = [operation.kind for operation in graph.operations]
        self.producers = [operation.producers for operation in graph.operations]
        shortest = {kind: datapath.shortest(kind) for kind in datapath.choices}
        self.durations = [shortest[kind] for kind in self.kinds]
        self.heads: dict[int, int] = {}
        # Each set of units, with the kinds of operation that can run nowhere else.
        self.pools = {
            frozenset(units): {
                kind for kind, own in datapath.choices.items() if own.keys() <= units.keys()
            }
            for units in datapath.choices.values()
        }

    def bound(self, block: Sequence[int]) -> int:
        """Of operations that may overlap. What comes before them has ended."""
        self.heads = {}
        for index in block:
            self.producers[index] = tuple(p for p in self.producers[index] if p in self.heads)
            oldest = max(block[0], index - LOOK_BACK)
            self.heads[index] = self._all_ended(self.producers[index], oldest)
        return self._all_ended(block, block[0])

    def _all_ended(self, awaited: Sequence[int], oldest: int) -> int:
        """The earliest end of these operations, counting their ancestors from `oldest` on."""
        tails = dict.fromkeys(awaited, 0)
        for index in range(max(awaited, default=-1), oldest - 1, -1):
            if index in tails:
                path = tails[index] + self.durations[index]
                for producer in self.producers[index]:
                    if tails.get(producer, -1) < path:
                        tails[producer] = path
        jobs: dict[str, list[_Job]] = {}
        for index, tail in tails.items():
            job = self.heads[index], self.durations[index], tail
            jobs.setdefault(self.kinds[index], []).append(job)
        return max(self._bounds(jobs)) if jobs else 0

    def _bounds(self, by_kind: Mapping[str, Sequence[_Job]]) -> Iterator[int]:
        jobs = [job for each in by_kind.values() for job in each]
        yield max(map(sum, jobs))
        for units, kinds in self.pools.items():
            yield _shared([job for kind in kinds for job in by_kind.get(kind, ())], len(units))
        if ports := self.datapath.issue_ports:
            yield _shared([(head, 1, busy - 1 + tail) for head, busy, tail in jobs], ports)
        if ports := self.datapath.write_ports:
            yield _shared([(head + busy - 1, 1, tail) for head, busy, tail in jobs], ports)


def _shared(jobs: list[_Job], servers: int) -> int:
    """Tries the jobs with the latest heads and, in reverse, those with the longest tails."""
    if len(jobs) <= servers:
        return 0  # no job waits for another
    reverse = [(tail, duration, head) for head, duration, tail in jobs]
    return max(_latest_first(jobs, servers), _latest_first(reverse, servers))


def _latest_first(jobs: list[_Job], servers: int) -> int:
    # This is the hot loop, so it compares where it could call min and max.
    jobs.sort(reverse=True)
    best = 0
    _, shortest, least_tail = jobs[0]
    for count, (head, duration, tail) in enumerate(jobs, servers):
        if duration < shortest:
            shortest = duration
        if tail < least_tail:
            least_tail = tail
        # Some server gets at least its share of the jobs, rounded up.
        end = head + count // servers * shortest + least_tail
        if end > best:
            best = end
    return best
