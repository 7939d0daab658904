"""A region's cycles by instruction, by call and by call stack, and the sums of those."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from opgain.model.location import Location

Places = Mapping[int, tuple[Location, ...]]
"""By address: its place in the source, and then each that it was inlined in."""

NO_ROOM = "(further stacks)"
"""Stands for the callers of a function, once a run has had too many different stacks."""


class InstructionCost(NamedTuple):
    address: int
    function: str
    kind: str | None
    """None if the back end cannot tell."""
    runs: int
    cycles: int


class CallCost(NamedTuple):
    """The calls of a function from one instruction, tail calls included."""

    address: int | None
    caller: str | None
    """These two are None for the function in which the program starts."""
    function: str
    calls: int
    """Those made inside the region. One that was made before it can still have cycles in it."""
    cycles: int
    """With callees. Under recursion, only the outermost call of the function counts."""


class StackCost(NamedTuple):
    """A node of the tree of call stacks, in which recursion is folded."""

    parent: int | None
    """The place of an earlier node in the same list."""
    function: str
    cycles: int
    """Without callees."""


class KindCost(NamedTuple):
    kind: str
    instructions: int
    cycles: int


class LineCost(NamedTuple):
    function: str
    file: str | None
    line: int | None
    """These two are None for the code of a function that has no line."""
    inlined: str | None
    """The function that the line is in, if the compiler has put that into `function`."""
    instructions: int
    cycles: int


@dataclass(frozen=True)
class Profile:
    """What a back end cannot give is empty."""

    instructions: tuple[InstructionCost, ...] = ()
    calls: tuple[CallCost, ...] = ()
    stacks: tuple[StackCost, ...] = ()

    @property
    def addresses(self) -> set[int]:
        sites = {call.address for call in self.calls if call.address is not None}
        return sites.union(one.address for one in self.instructions)

    def with_callees(self) -> dict[str, int]:
        cycles: Counter[str] = Counter()
        for call in self.calls:
            cycles[call.function] += call.cycles
        return dict(sorted(cycles.items(), key=lambda item: (-item[1], item[0])))

    def mix(self) -> list[KindCost]:
        runs: Counter[str] = Counter()
        cycles: Counter[str] = Counter()
        for one in self.instructions:
            if one.kind is not None:
                runs[one.kind] += one.runs
                cycles[one.kind] += one.cycles
        return [KindCost(kind, count, cycles[kind]) for kind, count in runs.most_common()]

    def lines(self, places: Places) -> list[LineCost]:
        runs: Counter[tuple[str, str | None, int | None, str | None]] = Counter()
        cycles = runs.copy()
        for one in self.instructions:
            inner, *callers = places[one.address]
            key = one.function, inner.file, inner.line, inner.function if callers else None
            runs[key] += one.runs
            cycles[key] += one.cycles
        return [LineCost(*key, runs[key], count) for key, count in cycles.most_common()]
