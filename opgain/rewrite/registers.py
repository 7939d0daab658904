"""Gives the values of a reordered block their registers afresh."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from opgain.rewrite.graph import Block
from opgain.rewrite.matching import Match
from opgain.rewrite.schedule import DoesNotFitError, Task, homebound
from opgain.rewrite.values import Value

_SUSPECTS = 4


class Copy(NamedTuple):
    to: int
    source: int
    blame: Task
    """Where it came to be needed."""


class Assigned(NamedTuple):
    task: Task
    reads: dict[Hashable, int]
    writes: dict[Hashable, int]


def assign(
    block: Block, tasks: Sequence[Task], usable: Collection[int], packs: bool
) -> list[Assigned | Copy]:
    """With `packs`, a value takes the register that is wanted soonest after it, not its own."""
    return _Assigner(block, tasks, usable, packs).run()


class _Assigner:
    def __init__(
        self, block: Block, tasks: Sequence[Task], usable: Collection[int], packs: bool
    ) -> None:
        self._block, self._tasks, self._usable, self._packs = block, tasks, sorted(usable), packs
        self._end = len(tasks)
        self._time = 0
        self._out: list[Assigned | Copy] = []
        self._last = {value: at for at, task in enumerate(tasks) for value in task.reads.values()}
        self._last |= dict.fromkeys(block.exit.values(), self._end)
        self._held = {
            place: value
            for place, value in block.entry.items()
            if block.is_register(value) and value in self._last
        }
        self._where = {value: place for place, value in self._held.items()}
        if block.zero is not None and block.zero.place is not None:
            self._where[block.zero] = block.zero.place
        self._makers = {one: task for task in tasks for one in task.writes.values()}
        # A value that is tied to a later one takes that one's wishes.
        self._homes = {value: value.place for value in homebound(tasks)}
        self._until = dict(self._last)
        self._claims: defaultdict[int | None, list[int]] = defaultdict(list)
        for at, task in reversed(list(enumerate(tasks))):
            for key, value in task.writes.items():
                source = task.reads[key] if key in task.tied else None
                if value and source and self._last[source] == at and not task.is_fixed:
                    self._until[source] = self._until[value]
                    if value in self._homes:
                        self._homes.setdefault(source, self._homes[value])
                if task.is_fixed or value in self._homes:
                    home = self._homes[value] if value in self._homes and value else key
                    assert isinstance(home, int)
                    self._claims[home].insert(0, at)

    def run(self) -> list[Assigned | Copy]:
        for time, task in enumerate(self._tasks):
            self._time = time
            self._out.append(self._fixed(task) if task.is_fixed else self._free(task))
        self._time = self._end
        for place, value in self._block.exit.items():
            if self._block.is_register(value) and self._where[value] != place:
                if self._block.steps[-1].ends_block and self._ends_with_select():
                    raise self._failure(value)
                self._bring_home(value, (), self._makers.get(value, self._tasks[-1]))
        return self._out

    def _ends_with_select(self) -> bool:
        return self._tasks[-1].what is self._block.operations[-1]

    def _failure(self, value: Value | None = None) -> DoesNotFitError:
        """Matches that are still to come keep their operands waiting."""
        matches = [(at, one) for at, one in enumerate(self._tasks) if isinstance(one.what, Match)]
        waiting = [
            task
            for at, task in matches
            if at >= self._time and any(one in self._where for one in task.reads.values())
        ]
        near = sorted(matches, key=lambda pair: abs(pair[0] - self._time))
        own = [task for _, task in matches if task is self._makers.get(value)] if value else []
        return DoesNotFitError(own or waiting[:_SUSPECTS] or [t for _, t in near[:_SUSPECTS]])

    def _pick(self, value: Value | None, avoid: Collection[int]) -> int:
        home = self._homes.get(value) if value else None
        if home is not None and home not in self._held and home not in avoid:
            return home
        until = self._until[value] if value else self._time + 1
        ranks = []
        for place in self._usable:
            if place not in self._held and place not in avoid:
                claims = self._claims[place]
                at = bisect_left(claims, self._time)
                claimed = claims[at] if at < len(claims) else self._end + 1
                is_own = value is not None and place == value.place
                if claimed < until:
                    ranks.append((2, -claimed, 0, place))
                else:
                    ranks.append((self._packs or not is_own, claimed, not is_own, place))
        if not ranks:
            raise self._failure()
        return min(ranks)[-1]

    def _put(self, value: Value, place: int) -> None:
        self._held[place], self._where[value] = value, place

    def _move(self, value: Value, place: int, blame: Task) -> None:
        self._out.append(Copy(place, self._where[value], blame))
        del self._held[self._where[value]]
        self._put(value, place)

    def _evict(self, place: int, avoid: Collection[int], blame: Task) -> None:
        if place in self._held:
            self._move(self._held[place], self._pick(self._held[place], avoid), blame)

    def _bring_home(self, value: Value, avoid: Collection[int], blame: Task) -> None:
        assert value.place is not None
        if self._where[value] != value.place:
            self._evict(value.place, avoid, blame)
            self._move(value, value.place, blame)

    def _release(self, task: Task) -> None:
        for value in task.reads.values():
            if self._last[value] == self._time and self._held.get(self._where.get(value, -1)):
                del self._held[self._where.pop(value)]

    def _fixed(self, task: Task) -> Assigned:
        places = {key for key in (*task.reads, *task.writes) if isinstance(key, int)}
        for value in task.reads.values():
            self._bring_home(value, places, task)
        for place in sorted(places & task.writes.keys()):
            if place in self._held and self._last[self._held[place]] > self._time:
                self._evict(place, places, task)
        self._release(task)
        for place in places & task.writes.keys():
            if (result := task.writes[place]) is not None:
                self._put(result, place)
        return Assigned(task, {}, {})

    def _free(self, task: Task) -> Assigned:
        reads = {key: self._where[value] for key, value in task.reads.items()}
        memory = task.what.instruction.memory if isinstance(task.what, Match) else None
        address = (memory.base, memory.index) if memory else ()
        writes: dict[Hashable, int] = {}
        for key in (key for key in task.writes if key in task.tied):
            value, result = task.reads[key], task.writes[key]
            others = [
                other for other, place in reads.items() if place == reads[key] and other != key
            ]
            # A register that gives an address can be no other operand that changes.
            is_shared = any(key in address or other in (*address, *writes) for other in others)
            is_stack = value.place in self._block.function.listing.dialect.reserved
            if self._last[value] > self._time or is_shared or is_stack:
                place = self._pick(result, (*reads.values(), *writes.values()))
                self._out.append(Copy(place, reads[key], task))
                reads[key] = place
            writes[key] = reads[key]
        self._release(task)
        avoid = [reads[key] for key in address if key in reads] if memory and memory.stores else []
        if not isinstance(task.what, Match):
            apart = self._block.function.listing.dialect.apart(task.what.step.text)
            avoid = [reads[key] for key in apart if key in reads]
        # Those with a home choose first.
        for key in sorted(task.writes, key=lambda key: task.writes[key] not in self._homes):
            if key not in writes:
                writes[key] = self._pick(task.writes[key], (*avoid, *writes.values()))
            if (result := task.writes[key]) is not None:
                self._put(result, writes[key])
        return Assigned(task, reads, writes)
