"""A machine's name and values in little memory, since a sweep may have a million machines."""

from collections.abc import Collection, Iterable
from itertools import chain

from opgain.base.keys import Value
from opgain.model.job import Machine

_PIECE = 16

Cells = tuple[Value | None, ...]
"""The name, then a value or None for each key. A key's place counts from 1."""
Packed = tuple[Cells, ...]
"""The same in pieces, most of which the machines of one sweep share."""


class Packer:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = list(keys)
        self._known: dict[int, dict[Cells, Cells]]
        self._known = {start: {} for start in range(0, len(self._keys) + 1, _PIECE)}

    def pack(self, name: str, machine: Machine) -> Packed:
        cells, pieces = (name, *map(machine.get, self._keys)), []
        for start, known in self._known.items():
            piece = cells[start : start + _PIECE]
            pieces.append(known.setdefault(piece, piece))
        return tuple(pieces)


def unpacked(machine: Packed) -> Cells:
    return tuple(chain.from_iterable(machine))


def value_at(machine: Packed, place: int) -> Value | None:
    return machine[place // _PIECE][place % _PIECE]


def blanked(machine: Packed, places: Collection[int]) -> Packed:
    pieces = list(machine)
    for place in places:
        number, at = divmod(place, _PIECE)
        if (piece := pieces[number])[at] is not None:
            pieces[number] = (*piece[:at], None, *piece[at + 1 :])
    return tuple(pieces)
