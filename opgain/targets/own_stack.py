"""Finds the stack that a program's start-up code sets, which its linker script may give no segment.

The code is followed from its entry for a short way, with the constants that it puts in registers.
Symbols would not do: scripts name the stack as they like, and may name one that is never used.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from opgain.targets.program import Program, Segment

_MOST_STEPS = 600
_PAGE = 4096
_BANK = 16 << 20
_OPGAINS_STACK = 0xBE00_0000  # with the gap below it
_WORD = 0xFFFF_FFFF

Read = Callable[[int | None, int], int | None]
"""The number that the file has at an address, of so many bytes."""
Known = Mapping[int, int]
"""By register."""


class Effect(NamedTuple):
    """What one instruction does, as far as constants go."""

    successors: tuple[int | None, ...]
    writes: Mapping[int, int | None] = {}
    """By register. None is a value that is not known."""
    is_upper_part: bool = False
    """Whether the next instruction may complete the constant."""


class StartUp(NamedTuple):
    stack_pointer: int
    effect: Callable[[int, Known, Read], Effect]
    """Of the instruction at an address."""


def plus(base: int | None, offset: int | None) -> int | None:
    return None if base is None or offset is None else (base + offset) & _WORD


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def gathered(word: int, *fields: tuple[int, int]) -> int:
    """The fields side by side, the highest first. Each is its highest and its lowest bit."""
    value = 0
    for high, low in fields:
        width = high - low + 1
        value = value << width | word >> low & (1 << width) - 1
    return value


def with_own_stack(program: Program, start_up: StartUp) -> Program:
    top = max((one for one in _stack_pointers(program, start_up) if one % 4 == 0), default=0)
    if not _PAGE < top <= _OPGAINS_STACK:
        return program
    return replace(program, segments=(*program.segments, *free_ram(program.segments, top)))


def free_ram(segments: Sequence[Segment], stack_top: int) -> tuple[Segment, ...]:
    """From the end of the last segment below the stack, or else from the start of its bank."""
    # The first page stays absent, so that a null pointer faults.
    start = max((stack_top - 1) // _BANK * _BANK, _PAGE)
    places = [(one.address, one.address + one.size, one.writable) for one in segments]
    places += [
        (one.load_address, one.load_address + len(one.content), False)
        for one in segments
        if one.content and one.load_address != one.address
    ]
    below = [(end, writable) for first, end, writable in places if first < stack_top]
    if below and (last := max(below))[0] > stack_top - _BANK:
        # Rights go by pages, and the last page of a ROM stays read-only if it can.
        whole = -(-last[0] // _PAGE) * _PAGE
        start = last[0] if last[1] or whole >= stack_top else whole
    return (
        (Segment(start, stack_top - start, b"", True, False, start),) if start < stack_top else ()
    )


def _stack_pointers(program: Program, start_up: StartUp) -> Iterator[int]:
    read, pointer = partial(_read, program.segments), start_up.stack_pointer
    paths: deque[tuple[int, Known, int | None]] = deque([(program.entry & ~1, {}, None)])
    seen: set[int] = set()
    while paths and len(seen) < _MOST_STEPS:
        address, known, upper_part = paths.popleft()
        effect = start_up.effect(address, known, read)
        value = effect.writes.get(pointer)
        if upper_part is not None and value is None:
            yield upper_part
        if value is not None and not effect.is_upper_part:
            yield value
        known = {name: one for name, one in {**known, **effect.writes}.items() if one is not None}
        for successor in effect.successors:
            if successor is not None and successor not in seen:
                seen.add(successor)
                paths.append((successor, known, value if effect.is_upper_part else None))


def _read(segments: Sequence[Segment], address: int | None, size: int) -> int | None:
    for one in segments:
        if address is not None and 0 <= (at := address - one.address) <= len(one.content) - size:
            return int.from_bytes(one.content[at : at + size], "little")
    return None
