"""Chooses among overlapping matches, so that a block takes the fewest cycles."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, TypeVar

from opgain.rewrite.graph import Block
from opgain.rewrite.values import Operation, Value

_NOTHING = 1e-6
_MOST_PASSES = 3


class Candidate(Protocol):
    """An instruction that could make some of a block's values."""

    @property
    def reads(self) -> Mapping[str, Value]: ...
    @property
    def results(self) -> Sequence[Value]: ...


_Candidate = TypeVar("_Candidate", bound=Candidate)
Maker = Operation | Candidate


class Cover:
    """Says what makes each value, and counts the cycles of all that is then needed."""

    def __init__(self, block: Block, costs: Mapping[_Candidate, float]) -> None:
        self._costs: dict[Maker, float] = {one: one.step.cycles for one in block.operations}
        self._costs.update(costs.items())
        self.makers: dict[Value, Maker] = {one: one.maker for one in block.values if one.maker}
        self.cycles = 0.0
        self._uses = dict.fromkeys(block.values, 0)
        self._needs = dict.fromkeys(self._costs, 0)
        dialect = block.function.listing.dialect
        for operation in block.operations:
            is_idle = not any(one.users or one.is_kept for one in operation.results)
            if operation.must_stay or (is_idle and not dialect.is_prefix(operation.step.text)):
                self._count(operation, 1)
        for value in block.values:
            if value.is_kept:
                self._uses[value] += 1
                if self._uses[value] == 1 and value.maker:
                    self._count(value.maker, 1)

    @property
    def needed(self) -> list[Maker]:
        return [maker for maker, count in self._needs.items() if count]

    def is_used(self, value: Value) -> bool:
        return self._uses[value] > 0

    def _count(self, first: Maker, change: int) -> None:
        edge, waiting = int(change > 0), [first]
        needs, uses, makers = self._needs, self._uses, self.makers
        while waiting:
            maker = waiting.pop()
            needs[maker] += change
            if needs[maker] == edge:
                self.cycles += change * self._costs[maker]
                for value in maker.reads.values():
                    uses[value] += change
                    if uses[value] == edge and value.maker:
                        waiting.append(makers[value])

    def assign(self, makers: Iterable[tuple[Value, Maker]]) -> list[tuple[Value, Maker]]:
        """Returns what undoes it."""
        undo = []
        for value, maker in makers:
            old, self.makers[value] = self.makers[value], maker
            undo.append((value, old))
            if self._uses[value] and old is not maker:
                self._count(maker, 1)
                self._count(old, -1)
        return undo[::-1]

    def attempt(self, makers: Iterable[tuple[Value, Maker]], least: float) -> float:
        """The gain of a change, which stays if that is at least so much."""
        before = self.cycles
        undo = self.assign(makers)
        gain = before - self.cycles
        if gain < least:
            self.assign(undo)
        return gain

    def take(self, candidate: Candidate, least: float = _NOTHING) -> float:
        results = candidate.results
        if not any(map(self._uses.get, results)):
            return 0
        return self.attempt([(value, candidate) for value in results], least)

    def drop(self, candidate: Candidate, least: float = -_NOTHING) -> float:
        own = (one for one in candidate.results if self.makers[one] is candidate)
        return self.attempt([(one, one.maker) for one in own if one.maker], least)

    def chosen(self) -> list[Candidate]:
        return [maker for maker in self.needed if not isinstance(maker, Operation)]


def choose(block: Block, costs: Mapping[_Candidate, float]) -> Cover:
    """`costs` has the cycles of each candidate."""
    covers = [_greedy(Cover(block, costs), list(costs))]
    if len(costs) > 1:
        covers.append(Cover(block, costs))
        covers[1].assign(_by_flow(block, costs))
    for cover in covers:
        _improve(cover, list(costs))
    return min(covers, key=lambda cover: round(cover.cycles, 3))


def _greedy(cover: Cover, candidates: Sequence[Candidate]) -> Cover:
    gains = ((cover.take(one, float("inf")), at) for at, one in enumerate(candidates))
    heap = sorted((-gain, at) for gain, at in gains if gain > _NOTHING)
    while heap:
        _, at = heapq.heappop(heap)
        least = max(-heap[0][0] - _NOTHING if heap else 0, _NOTHING)
        if _NOTHING < (gain := cover.take(candidates[at], least)) < least:
            heapq.heappush(heap, (-gain, at))
    return cover


def _by_flow(block: Block, costs: Mapping[_Candidate, float]) -> list[tuple[Value, Maker]]:
    """Shares each value's cycles among its users. That finds matches which only pay together."""
    options: dict[Value, list[tuple[Maker, float]]] = {
        one: [(one.maker, one.maker.step.cycles)] for one in block.values if one.maker
    }
    for candidate, cost in costs.items():
        if len(candidate.results) == 1:
            options[candidate.results[0]].append((candidate, cost))
    shares: dict[Value, float] = {}
    chosen = []
    for value, makers in options.items():
        flows = [
            cost + sum(shares.get(one, 0) for one in set(maker.reads.values()))
            for maker, cost in makers
        ]
        best = min(range(len(flows)), key=lambda at: round(flows[at], 6))
        shares[value] = 0 if value.is_kept else flows[best] / max(len(value.users), 1)
        chosen.append((value, makers[best][0]))
    return chosen


def _improve(cover: Cover, candidates: Sequence[Candidate]) -> None:
    for _ in range(_MOST_PASSES):
        before = cover.cycles
        for candidate in candidates:
            cover.take(candidate)
        for candidate in cover.chosen():
            cover.drop(candidate)
        if cover.cycles > before - _NOTHING:
            return
