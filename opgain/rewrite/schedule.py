"""Orders what a rewritten block consists of, as near to the compiler's order as registers allow."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from opgain.rewrite.cover import Cover
from opgain.rewrite.graph import Block
from opgain.rewrite.matching import Match
from opgain.rewrite.order import orders
from opgain.rewrite.values import Operation, Value

_WINDOW = 24  # of ready tasks, among which one that frees a register is sought


@dataclass(eq=False, slots=True)
class Task:
    """An operation or a match. Its operands go by the compiler's registers, or by their names."""

    what: Operation | Match
    position: float
    reads: Mapping[Hashable, Value]
    writes: Mapping[Hashable, Value | None]
    """None for a result that nothing uses. Both have only ordinary registers."""
    tied: frozenset[Hashable] = frozenset()
    """Operands that are read and written in one register."""
    is_fixed: bool = False
    """Whether it keeps the compiler's registers."""
    later: list["Task"] = field(default_factory=list)
    rather_later: list["Task"] = field(default_factory=list)
    """Those that would overwrite a register which it reads."""


class DoesNotFitError(Exception):
    """A match among these is to blame."""

    def __init__(self, suspects: Sequence[Task]) -> None:
        super().__init__()
        self.suspects = [task.what for task in suspects if isinstance(task.what, Match)]


def tasks_of(block: Block, cover: Cover, early: bool) -> list[Task]:
    """With `early`, a match stands where its first operation did, and else where its last did."""
    tasks: dict[object, Task] = {}
    for maker in cover.needed:
        assert isinstance(maker, Operation | Match)
        made = {one for one in maker.results if cover.makers[one] is maker and cover.is_used(one)}
        if isinstance(maker, Operation):
            tasks[maker] = _of_operation(block, maker, made)
        else:
            tasks[maker] = _of_match(maker, made, early)
    ordered = sorted(tasks.values(), key=lambda task: task.position)
    for task in ordered:
        for value in task.what.reads.values():
            if value.maker:
                tasks[cover.makers[value]].later.append(task)
        if isinstance(task.what, Operation) and task.what.step.ends_block:
            for other in ordered:
                other.later += [task] * (other is not task)
    for earlier, later in orders(block, sorted(_in_memory(ordered), key=lambda n: n[1].number)):
        earlier.later.append(later)
    _keep_homes_free(block, ordered)
    return ordered


def _in_memory(tasks: Sequence[Task]) -> Iterator[tuple[Task, Operation, bool]]:
    for task in tasks:
        if isinstance(task.what, Operation):
            yield task, task.what, False
        elif task.what.access:
            yield task, task.what.access.operation, True


def _of_operation(block: Block, operation: Operation, made: set[Value]) -> Task:
    step, dialect = operation.step, block.function.listing.dialect
    reads: dict[Hashable, Value] = {
        place: value for place, value in operation.reads.items() if place in dialect.names
    }
    reads |= {value.place: value for value in operation.holds if block.is_register(value)}
    writes: dict[Hashable, Value | None] = {
        place: value if value in made else None
        for place, value in operation.writes.items()
        if place in dialect.names
    }
    is_fixed = step.is_pinned or bool(step.arms) or dialect.is_rigid(step.text)
    is_tied = step.effect.guard is not None or dialect.is_tied(step.text)
    tied = frozenset(reads.keys() & writes.keys() if is_tied else ())
    return Task(operation, operation.number, reads, writes, tied, is_fixed)


def _of_match(match: Match, made: set[Value], early: bool) -> Task:
    numbers = [one.maker.number for one in (match.cone if early else made) if one.maker]
    writes: dict[Hashable, Value | None] = {
        name: value if (value := match.writes.get(name)) in made else None for name in match.written
    }
    reads: dict[Hashable, Value] = dict(match.reads.items())
    # The last part tells matches apart that stand at one operation.
    position = min(numbers) + min(one.number for one in made) / 1e6
    return Task(match, position, reads, writes, frozenset(reads.keys() & writes.keys()))


def homebound(tasks: Sequence[Task]) -> set[Value]:
    """The values that must be in the compiler's register at some time."""
    bound = {value for task in tasks if task.is_fixed for value in task.reads.values()}
    for task in tasks:
        bound.update(one for one in task.writes.values() if one and (one.is_kept or task.is_fixed))
    return bound


def _keep_homes_free(block: Block, tasks: Sequence[Task]) -> None:
    readers: dict[Value, list[Task]] = {}
    writers: dict[Value, Task] = {}
    bound = homebound(tasks)
    for task in tasks:
        for value in task.reads.values():
            readers.setdefault(value, []).append(task)
        writers |= {one: task for one in task.writes.values() if one in bound and one}
        if task.is_fixed:
            assert isinstance(task.what, Operation)
            writers |= dict.fromkeys(task.what.writes.values(), task)
    by_home = sorted((*block.entry.values(), *writers), key=lambda one: (one.place, one.number))
    for old, new in pairwise(by_home):
        if old.place == new.place:
            for reader in readers.get(old, ()):
                reader.rather_later += [writers[new]] * (reader is not writers[new])


def schedule(tasks: Sequence[Task], spare: int) -> list[Task]:
    """`tasks` are in the order of their positions. At first, `spare` registers are free."""
    rank = {task: at for at, task in enumerate(tasks)}
    needs = Counter(later for task in tasks for later in task.later)
    wishes = Counter(later for task in tasks for later in task.rather_later)
    uses = Counter(value for task in tasks for value in set(task.reads.values()))
    ready = [(wishes[task] > 0, at) for at, task in enumerate(tasks) if not needs[task]]
    heapq.heapify(ready)
    done: dict[Task, None] = {}

    def growth(task: Task) -> int:
        freed = sum(uses[one] == 1 and not one.is_kept for one in set(task.reads.values()))
        return sum(one is not None for one in task.writes.values()) - freed

    while ready:
        task = tasks[ready[0][1]]
        if task not in done and growth(task) > max(spare - 1, 0):
            near = [tasks[at] for waits, at in heapq.nsmallest(_WINDOW, ready) if not waits]
            task = next((one for one in near if one not in done and growth(one) <= 0), task)
        if task is tasks[ready[0][1]]:
            heapq.heappop(ready)
        if task in done:
            continue
        done[task] = None
        spare -= growth(task)
        uses.subtract(set(task.reads.values()))
        needs.subtract(task.later)
        wishes.subtract(task.rather_later)
        for later in (*task.later, *task.rather_later):
            if not needs[later] and later not in done:
                heapq.heappush(ready, (wishes[later] > 0, rank[later]))
    if len(done) < len(tasks):
        stuck = [task for task in tasks if task not in done]
        raise DoesNotFitError(_cycle_in(stuck))
    return list(done)


def _cycle_in(stuck: Sequence[Task]) -> list[Task]:
    """Each of these waits for another of them."""
    awaited = {later: task for task in stuck for later in task.later}
    path: dict[Task, int] = {}
    task = stuck[0]
    while task not in path:
        path[task] = len(path)
        task = awaited[task]
    return list(path)[path[task] :]
