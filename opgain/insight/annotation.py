"""Disassembly with each instruction's cycles and their causes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

from opgain.backends.builtin import STALL_CAUSES
from opgain.insight.inspection import RunOptions, inspect
from opgain.model.location import Location
from opgain.workloads.words import Words


@dataclass(frozen=True)
class AnnotatedInstruction:
    address: int
    function: str
    text: str
    runs: int
    causes: Mapping[str, float]
    """Its cycles by cause. A retire slot is 1/width of a cycle, so they may be fractions."""
    locations: tuple[Location, ...] = ()
    """Its function, file and line, and then those of each call that it was inlined in."""

    @property
    def cycles(self) -> float:
        return sum(self.causes.values())


def annotate(
    workload: Words, *, region: int = 0, **options: Unpack[RunOptions]
) -> list[AnnotatedInstruction]:
    """The instructions that ran in a region, by address. The options are those of `run`."""
    inspected = inspect(workload, options, region)
    width = int(inspected.job.machine["core.width"])
    places = inspected.source().locate(inspected.result.costs)
    return [
        AnnotatedInstruction(
            address,
            places[address][-1].function,
            inspected.text[address],
            cost.runs,
            {cause: slots / width for cause, slots in zip(STALL_CAUSES, cost.slots, strict=True)},
            places[address],
        )
        for address, cost in sorted(inspected.result.costs.items())
    ]
