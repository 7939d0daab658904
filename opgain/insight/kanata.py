"""A window of the pipeline in the Kanata format, version 4, which the Konata viewer opens."""

from collections.abc import Iterator
from typing import Unpack

from opgain.base.errors import InputError
from opgain.insight.inspection import Inspected, RunOptions, inspect
from opgain.workloads.words import Words

MAX_INSTRUCTIONS = 100_000
_STAGES = ("F", "Ds", "X", "Cm", "Rt")


def trace(
    workload: Words,
    *,
    region: int = 0,
    skip: int = 0,
    count: int = 1000,
    **options: Unpack[RunOptions],
) -> str:
    """The `count` instructions after a region's first `skip`. The options are those of `run`."""
    if skip < 0 or not 1 <= count <= MAX_INSTRUCTIONS:
        raise InputError(
            f"A trace skips 0 or more instructions, and holds 1 to {MAX_INSTRUCTIONS:,}."
        )
    events = sorted(_events(inspect(workload, options, region, skip, count)), key=lambda e: e[0])
    now = events[0][0]
    lines = ["Kanata\t0004", f"C=\t{now}"]
    for cycle, line in events:
        if cycle > now:
            lines.append(f"C\t{cycle - now}")
            now = cycle
        lines.append(line)
    return "\n".join(lines) + "\n"


def _events(inspected: Inspected) -> Iterator[tuple[int, str]]:
    """A row for each micro-operation; the further ones of an instruction are indented."""
    units = inspected.result.units
    previous = None
    for row, op in enumerate(inspected.result.window):
        starts = op.stages
        label = f"{op.address:08x}: {inspected.text[op.address]}"
        if op.instruction == previous:
            label = f"    ... {units[op.unit]}"
        previous = op.instruction
        yield starts[0], f"I\t{row}\t{op.instruction}\t0"
        yield starts[0], f"L\t{row}\t0\t{label}"
        yield starts[0], f"L\t{row}\t1\tunit {units[op.unit]}"
        ends = (*starts[1:], starts[-1] + 1)
        for stage, start, end in zip(_STAGES, starts, ends, strict=True):
            if end > start:
                yield start, f"S\t{row}\t0\t{stage}"
                yield end, f"E\t{row}\t0\t{stage}"
        yield ends[-1], f"R\t{row}\t{row}\t0"
