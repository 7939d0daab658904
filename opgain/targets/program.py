"""A program, as its ELF file gives it."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgain.model.location import UNNAMED


class ElfHeader(NamedTuple):
    machine: str
    flags: int
    entry: int
    attributes: Callable[[], Mapping[str, object]]
    """Reads what the compiler noted of the core, by the ABI's names of the tags."""


class Segment(NamedTuple):
    address: int
    size: int
    content: bytes
    writable: bool
    executable: bool
    load_address: int
    """From which start-up code may copy it, as out of a ROM."""


class Function(NamedTuple):
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Program:
    entry: int
    segments: tuple[Segment, ...]
    functions: tuple[Function, ...]
    """In the order of their addresses, and disjoint."""


def name_at(address: int, functions: Sequence[Function]) -> str:
    index = bisect_right(functions, address, key=lambda function: function.end)
    inside = index < len(functions) and functions[index].start <= address
    return functions[index].name if inside else UNNAMED
