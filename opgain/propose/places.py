"""Finds the places in a block, from the cuts that `opgain.rewrite` would match."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from opgain.propose.limits import Limits
from opgain.propose.place import Place
from opgain.propose.profile import HotBlock
from opgain.propose.shape import DIVISIONS, Memory, Shape
from opgain.rewrite.addresses import Address, addresses_of, increments_of
from opgain.rewrite.cuts import Cut, cuts_of, dying, pairs_of
from opgain.rewrite.formulas import formula_of
from opgain.rewrite.values import Access, Operation, Value

_LARGEST_DIVISOR = (1 << 31) - 1


class _Addressing(NamedTuple):
    memory: Memory | None = None
    reads: tuple[Value, ...] = ()
    moved: tuple[Value, ...] = ()
    """What its base register becomes."""


def places_in(hot: HotBlock, number: int, limits: Limits) -> Iterator[Place]:
    cuts = [
        cut
        for cut in cuts_of(hot.block, limits.reads, limits.memory)
        if len(cut.leaves) + bool(cut.access) <= limits.reads and (cut.leaves or cut.access)
    ]
    pairs: Iterable[Cut] = ()
    if limits.writes > 1:
        pairs = pairs_of(
            [cut for cut in cuts if not (cut.access and cut.access.stores)], limits.reads
        )
    seen: set[tuple[Shape, int]] = set()
    addressings: dict[Access | None, list[_Addressing]] = {None: [_Addressing()]}
    for cut in chain(cuts, pairs):
        if cut.access not in addressings:
            assert cut.access is not None
            addressings[cut.access] = list(_addressings(cut.access))
        results = 0 if cut.access and cut.access.stores else len(cut.roots)
        for way in addressings[cut.access]:
            if (
                len(cut.leaves + way.reads) > limits.reads
                or results + len(way.moved) > limits.writes
            ):
                continue
            place = _place(hot, number, cut, way)
            if place and (place.shape, place.removed) not in seen:
                seen.add((place.shape, place.removed))
                yield place


def _addressings(access: Access) -> Iterator[_Addressing]:
    def way(form: Address, moves: str = "", *moved: Value) -> _Addressing:
        has_index = form.index is not None
        memory = Memory(
            access.stores, access.bytes, has_index, None, form.offset, 1 << form.shift, moves
        )
        return _Addressing(memory, (form.base, *filter(None, [form.index])), moved)

    for form in filter(_has_one_displacement, addresses_of(access)):
        yield way(form)
        for value, step in () if form.base.is_kept else increments_of(form.base):
            if step == form:
                yield way(step, "before", value)
            elif not (form.index or form.offset) and _has_one_displacement(step):
                yield way(step, "after", value)


def _has_one_displacement(form: Address) -> bool:
    return not (form.index and form.offset)


def _place(hot: HotBlock, number: int, cut: Cut, way: _Addressing) -> Place | None:
    roots, reads = cut.roots + way.moved, cut.leaves + way.reads
    if way.moved and (way.moved[0] in (*cut.roots, *reads) or reads.count(way.reads[0]) > 1):
        return None
    removed = dying(replace(cut, roots=roots) if way.moved else cut, way.reads)
    cycles = sum(hot.cycles[one.number] for one in removed)
    if cut.access:
        if cut.access.operation not in removed:
            return None
        # The access's own cycles stay, but for the one that any instruction takes.
        cycles -= hot.cycles[cut.access.operation.number] - 1
    if cycles <= 1 or not all(
        root.maker in removed and _is_wanted(root, removed) for root in roots
    ):
        return None
    formula, leaves = formula_of(cut)
    nodes = tuple(("loaded",) if node[0] == "loaded" else node for node in formula.nodes)
    shape = Shape(nodes, formula.results, formula.inputs, memory=way.memory)
    if not _can_be_built(shape):
        return None
    copies = {
        (result, source): _copies(root, leaf, removed)
        for result, root in enumerate(cut.roots)
        for source, leaf in enumerate(leaves)
    }
    mask = _mask(removed)
    vanished = mask & ~_mask(root.maker for root in roots)
    needed = _mask(value.maker for value in reads)
    name = hot.block.function.name
    return Place(shape, number, name, hot.weight, cycles, mask, vanished, needed, copies)


def _is_wanted(value: Value, removed: Sequence[Operation]) -> bool:
    return value.is_kept or any(user not in removed for user in value.users)


def _mask(operations: Iterable[Operation | None]) -> int:
    return sum({1 << one.number for one in operations if one})


def _can_be_built(shape: Shape) -> bool:
    """A divider for any divisor would be a design of its own, and not a combinational one."""
    divisors = (shape.constant(node[2]) for node in shape.nodes if node[0] in DIVISIONS)
    return all(1 < (divisor or 0) <= _LARGEST_DIVISOR for divisor in divisors)


def _copies(root: Value, leaf: Value, removed: Sequence[Operation]) -> float:
    if root.place == leaf.place:
        return 0
    last = removed[-1].number
    lives_on = leaf.is_kept or any(one.number > last for one in leaf.users)
    # A value that comes into the block, or leaves it, cannot have another register.
    return 1 if lives_on or (root.is_kept and leaf.maker is None) else 0.1
