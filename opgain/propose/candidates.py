"""Groups places by their shape, and gives each group the operands that could serve it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from opgain.propose.limits import Limits
from opgain.propose.place import Place
from opgain.propose.shape import DIVISIONS, Immediate, Shape
from opgain.rewrite.expressions import FULL, signed

MOST_IMMEDIATES = 2
_MOST_VARYING = 8
_OFFSET = -1
"""Stands for the memory operand's displacement among the numbers of nodes."""


@dataclass(frozen=True, eq=False)
class Candidate:
    shape: Shape
    places: tuple[Place, ...]


def candidates(
    places: Iterable[Place], limits: Limits, count: int, least: float
) -> list[Candidate]:
    """For `count` instructions that share the encoding. None that cannot save the share `least`."""
    groups: dict[object, list[Place]] = {}
    for place in places:
        groups.setdefault(_outline(place.shape), []).append(place)
    fair = min((limits.room // count).bit_length() - 1, limits.widest)
    sizes = sorted({limits.widest, fair, fair - 2}, reverse=True)
    found: dict[Shape, Candidate] = {}
    for group in groups.values():
        for slots, members in _generalised(group, least):
            for one in _encoded(members, slots, sizes, limits.register_bits):
                rival = found.get(one.shape)
                if _bound(one.places) >= max(least, _bound(rival.places) if rival else 0):
                    found[one.shape] = one
    return list(found.values())


def _bound(places: Iterable[Place]) -> float:
    return sum(place.weight * (place.cycles - 1) for place in places)


def _slots(shape: Shape) -> list[int]:
    """The constants that could become immediates. Only a fixed divisor needs no divider."""
    divisors = {node[2] for node in shape.nodes if node[0] in DIVISIONS}
    numbers = [k for k, node in enumerate(shape.nodes) if node[0] == "const" and k not in divisors]
    return numbers + [_OFFSET] * bool(shape.memory)


def _outline(shape: Shape) -> object:
    slots = _slots(shape)
    nodes = tuple(None if number in slots else node for number, node in enumerate(shape.nodes))
    return nodes, shape.outputs, shape.memory and shape.memory._replace(constant=0)


def _value(place: Place, slot: int) -> int:
    shape = place.shape
    if slot == _OFFSET:
        assert shape.memory is not None
        return shape.memory.constant & FULL
    return int(shape.nodes[slot][1])


def _generalised(group: list[Place], least: float) -> Iterator[tuple[tuple[int, ...], list[Place]]]:
    """Each choice of constants to make operands of, with places that agree in all the others."""
    if _bound(group) < least:
        return

    def varies(slot: int, places: Sequence[Place]) -> bool:
        return len({_value(place, slot) for place in places}) > 1

    varying = [slot for slot in _slots(group[0].shape) if varies(slot, group)]
    values = [[_value(place, slot) for slot in varying] for place in group]
    constants = [slot for slot in varying if slot != _OFFSET][:_MOST_VARYING]
    choices = [one for size in range(MOST_IMMEDIATES + 1) for one in combinations(constants, size)]
    choices += [(*one, _OFFSET) for one in choices if _OFFSET in varying]
    for slots in choices:
        others = [number for number, slot in enumerate(varying) if slot not in slots]
        parts: dict[tuple[int, ...], list[Place]] = {}
        for place, own in zip(group, values, strict=True):
            parts.setdefault(tuple(own[number] for number in others), []).append(place)
        for part in parts.values():
            if _bound(part) >= least and all(varies(slot, part) for slot in slots):
                yield slots, part


def _encoded(
    places: list[Place], slots: tuple[int, ...], sizes: Sequence[int], register_bits: int
) -> Iterator[Candidate]:
    """Within each number of bits, and with more results tied until the least serves every place."""
    for ties in _ties(places):
        shape = replace(places[0].shape, ties=ties)
        for size in sizes:
            served = _fitted(shape, places, slots, size - shape.operand_bits(register_bits))
            if served:
                yield served
            is_whole = served is not None and len(served.places) == len(places)
            if served and is_whole and served.shape.operand_bits(register_bits) <= sizes[-1]:
                return


def _ties(places: list[Place]) -> Iterator[tuple[tuple[int, int], ...]]:
    """For each number of tied results, the ties that need the fewest copies."""
    shape = places[0].shape
    results, inputs = range(len(shape.results)), range(shape.inputs)
    yield ()
    for count in range(1, min(len(results), len(inputs)) + 1):
        yield min(
            (
                tuple(zip(tied, sources, strict=True))
                for tied in combinations(results, count)
                for sources in permutations(inputs, count)
            ),
            key=lambda ties: sum(one.weight * one.copies[tie] for one in places for tie in ties),
        )


def _fitted(
    shape: Shape, places: list[Place], slots: tuple[int, ...], bits: int
) -> Candidate | None:
    """Shares the bits among the immediates. Places whose constants then do not fit are left out."""
    if bits < len(slots):
        return None
    scale = 1
    if shape.memory and _OFFSET in slots:
        is_aligned = all(_value(one, _OFFSET) % shape.memory.bytes == 0 for one in places)
        scale = shape.memory.bytes if is_aligned else 1

    def field(place: Place, slot: int) -> int:
        value = _value(place, slot)
        return signed(value) // scale & FULL if slot == _OFFSET else value

    def served(slot: int, immediate: Immediate) -> list[Place]:
        return [place for place in places if immediate.holds(field(place, slot))]

    widths = {slot: _narrowest([field(one, slot) for one in places]).bits for slot in slots}
    while sum(widths.values()) > bits:
        widths[max(slots, key=widths.__getitem__)] -= 1
    for slot, width in widths.items():
        places = max((served(slot, Immediate(width, sign)) for sign in (False, True)), key=_bound)
    if not places:
        return None
    fields = {slot: _narrowest([field(one, slot) for one in places]) for slot in slots}
    if shape.memory and (offset := fields.pop(_OFFSET, None)):
        shape = replace(shape, memory=shape.memory._replace(offset=offset, constant=0, scale=scale))
    numbers = {slot: ("immediate", number) for number, slot in enumerate(fields)}
    nodes = tuple(numbers.get(slot, node) for slot, node in enumerate(shape.nodes))
    return Candidate(replace(shape, nodes=nodes, immediates=(*fields.values(),)), tuple(places))


def _narrowest(words: Sequence[int]) -> Immediate:
    unsigned = max(max(words).bit_length(), 1)
    with_sign = 1 + max((~n if n < 0 else n).bit_length() for n in map(signed, words))
    return Immediate(min(unsigned, with_sign), with_sign < unsigned)
