"""Cuts: the pieces of a block that compute a value from a few others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from opgain.rewrite.graph import Block
from opgain.rewrite.values import Access, Operation, Value

CUTS_OF_A_KIND = 16
"""For each value and number of leaves, with an access and without. The smallest are kept."""
LARGEST_CONES = (64, 64, 48, 24, 16, 16)
"""By the number of leaves, of which a load counts as one."""

# The leaves and the values between them and the root, as sets of numbers; and any load's number.
_Partial = tuple[int, int, int]
_NO_LOAD = -1


@dataclass(frozen=True, slots=True)
class Cut:
    roots: tuple[Value, ...]
    leaves: tuple[Value, ...]
    """In the order of their numbers. Constants are none, and nor is what an access loads."""
    cone: tuple[Value, ...]
    """The values that it computes, in order."""
    access: Access | None = None


def cuts_of(
    block: Block,
    inputs: int,
    memory: bool = False,
    is_wanted: Callable[[int, Access | None], bool] = lambda leaves, access: True,
) -> list[Cut]:
    """With at most so many leaves. With `memory`, one may also hold a load or end in a store."""
    values, found = block.values, []
    offered: dict[Value, list[_Partial]] = {}
    for value in values:
        if value.fact.constant is not None and value.place is not None:
            continue
        bit, is_register = 1 << value.number, block.is_register(value)
        own: list[_Partial] = []
        if value.term is not None and (memory or value.place is not None):
            own = _merged([offered[one] for one in value.inputs], bit, inputs)
        if memory and value.loaded and value.maker and is_wanted(0, value.maker.access):
            own.append((0, bit, value.number))
        offered[value] = [(bit, 0, _NO_LOAD), *own] if is_register else own
        is_stored = value.place is None
        for leaves, cone, load in own if is_register or is_stored else ():
            if is_stored and load != _NO_LOAD:
                continue
            maker = value.maker if is_stored else None if load == _NO_LOAD else values[load].maker
            access = maker.access if maker else None
            if is_wanted(leaves.bit_count(), access):
                ends, inside = _members(leaves, values), _members(cone, values)
                found.append(Cut((value,), ends, inside, access))
    return found


def _merged(choices: Sequence[Sequence[_Partial]], bit: int, inputs: int) -> list[_Partial]:
    partials: Iterable[_Partial] = [(0, bit, _NO_LOAD)]
    for choice in choices:
        joined = {
            (leaves, cone | more_cone, max(load, more_load))
            for some, cone, load in partials
            for more, more_cone, more_load in choice
            if (leaves := some | more).bit_count() <= inputs
            and (load == more_load or min(load, more_load) == _NO_LOAD)
            and not leaves & (cone | more_cone)
        }
        counts: Counter[tuple[int, bool]] = Counter()
        partials = []
        for size, *_, partial in sorted((one[1].bit_count(), one) for one in joined):
            kind = partial[0].bit_count(), partial[2] != _NO_LOAD
            counts[kind] += 1
            if size <= LARGEST_CONES[sum(kind)] and counts[kind] <= CUTS_OF_A_KIND:
                partials.append(partial)
    return list(partials)


def _members(bits: int, values: Sequence[Value]) -> tuple[Value, ...]:
    found = []
    while bits:
        number = bits.bit_length() - 1
        found.append(values[number])
        bits ^= 1 << number
    return tuple(reversed(found))


def pairs_of(cuts: Sequence[Cut], inputs: int) -> Iterator[Cut]:
    """Cuts with two roots: one's leaves include the other's, or they share a load."""
    by_leaves: defaultdict[tuple[Value, ...], list[Cut]] = defaultdict(list)
    for cut in cuts:
        if len(cut.leaves) <= inputs:
            by_leaves[cut.leaves].append(cut)
    for leaves, same in by_leaves.items():
        fewer = (part for size in range(len(leaves)) for part in combinations(leaves, size))
        others = [cut for part in fewer for cut in by_leaves.get(part, ())]
        for index, a in enumerate(same):
            for b in (*same[index + 1 : index + 1 + CUTS_OF_A_KIND], *others):
                if (pair := _paired(a, b)) is not None:
                    yield pair


def _paired(a: Cut, b: Cut) -> Cut | None:
    if a.roots == b.roots or (a.access and b.access and a.access is not b.access):
        return None
    if not b.leaves and (a.access is None or a.access is not b.access):
        return None
    cone = {*a.cone, *b.cone}
    if not cone.isdisjoint(a.leaves):
        return None
    roots, ordered = (sorted(some, key=_number) for some in (a.roots + b.roots, cone))
    return Cut(tuple(roots), a.leaves, tuple(ordered), a.access or b.access)


def _number(value: Value) -> int:
    return value.number


def dying(cut: Cut, also_read: Iterable[Value] = ()) -> list[Operation]:
    """The operations that an instruction for the cut alone would leave with nothing to do."""
    read = {*cut.leaves, *also_read}
    dead: dict[Operation, None] = {}

    def is_needless(value: Value) -> bool:
        is_unused = not value.is_kept and value not in read
        return value in cut.roots or (is_unused and all(user in dead for user in value.users))

    waiting = [root.maker for root in cut.roots]
    while waiting:
        maker = waiting.pop()
        if maker is None or maker in dead or maker.must_stay:
            continue
        if all(map(is_needless, maker.results)):
            dead[maker] = None
            waiting += (value.maker for value in maker.reads.values())
    return sorted(dead, key=lambda operation: operation.number)
