"""Disassembly with each instruction's cycles and their causes."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Unpack

from opgain.backends.builtin import STALL_CAUSES
from opgain.insight.inspection import RunOptions, inspect
from opgain.targets.elf import read_program
from opgain.workloads.words import Words


@dataclass(frozen=True)
class AnnotatedInstruction:
    address: int
    function: str
    text: str
    runs: int
    causes: Mapping[str, float]
    """Its cycles by cause. A retire slot is 1/width of a cycle, so they may be fractions."""

    @property
    def cycles(self) -> float:
        return sum(self.causes.values())


def annotate(
    workload: Words, *, region: int = 0, **options: Unpack[RunOptions]
) -> list[AnnotatedInstruction]:
    """The instructions that ran in a region, by address. The options are those of `run`."""
    inspected = inspect(workload, options, region)
    functions = read_program(inspected.job.elf).functions
    width = int(inspected.job.machine["core.width"])

    def function_at(address: int) -> str:
        index = bisect_right(functions, address, key=lambda function: function.end)
        inside = index < len(functions) and functions[index].start <= address
        return functions[index].name if inside else "(unnamed)"

    return [
        AnnotatedInstruction(
            address,
            function_at(address),
            inspected.text[address],
            cost.runs,
            {cause: slots / width for cause, slots in zip(STALL_CAUSES, cost.slots, strict=True)},
        )
        for address, cost in sorted(inspected.result.costs.items())
    ]
