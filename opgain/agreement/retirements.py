"""The built-in simulator against Ibex's Verilog, instruction by instruction."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from opgain.backends.builtin import BuiltinBackend
from opgain.backends.rtl import RtlBackend
from opgain.base.errors import RunError
from opgain.model.job import Job, Outcome

_RETIREMENT = np.dtype([("address", "<u4"), ("cycle", "<u4")])
_OUTPUT = attrgetter("exit_code", "stdout", "stderr", "written")


@dataclass(frozen=True)
class RtlComparison:
    instructions: int
    """Of the whole program, on the Verilog."""
    cycles: int
    """Of region 0, on the Verilog."""
    host_seconds: float
    """Of the Verilog's run."""
    differences: tuple[str, ...]
    """A sentence each. Of the retirements, only the first that differs."""


def compare_with_rtl(job: Job) -> RtlComparison:
    """Every retirement on the plain model, and then all that a run with the memo reports."""
    real, real_log = RtlBackend().log_retirements(job)
    if real.error is not None:
        raise RunError(real.error)
    _, log = BuiltinBackend().log_retirements(job)
    (ours,) = BuiltinBackend().run([job])
    if ours.error is not None:
        raise RunError(ours.error)
    differences = (*_first_difference(log, real_log), *_outcome_differences(ours, real))
    return RtlComparison(
        real.total_instructions or 0, real.regions[0].cycles, real.host_seconds, differences
    )


def _first_difference(log: bytes, real_log: bytes) -> Iterator[str]:
    ours, real = (np.frombuffer(each, _RETIREMENT) for each in (log, real_log))
    shared = min(len(ours), len(real))
    unequal = ours[:shared] != real[:shared]
    if unequal.any():
        index = int(unequal.argmax())
        (address, cycle), (real_address, real_cycle) = ours[index], real[index]
        yield (
            f"Instruction {index:,} is at {address:#010x} and retires in cycle {cycle:,}, but on "
            f"the Verilog at {real_address:#010x} in cycle {real_cycle:,}."
        )
    elif len(ours) != len(real):
        yield f"{len(ours):,} instructions retire, but on the Verilog {len(real):,}."


def _outcome_differences(ours: Outcome, real: Outcome) -> Iterator[str]:
    if _OUTPUT(ours) != _OUTPUT(real):
        yield "The program's output or exit status differs."
    if ours.regions.keys() != real.regions.keys():
        yield "The program marks other regions."
        return
    for number, region in real.regions.items():
        modelled = ours.regions[number]
        figures = {
            "cycles": (modelled.cycles, region.cycles),
            "instructions": (modelled.instructions, region.instructions),
            "entries": (modelled.entries, region.entries),
        } | {name: (modelled.counters.get(name, 0), n) for name, n in region.counters.items()}
        for name, (value, real_value) in figures.items():
            if value != real_value:
                yield f"Region {number} has {name} = {value:,}, but on the Verilog {real_value:,}."
        if set(modelled.functions) != set(region.functions):
            yield f"Region {number} has another profile on the Verilog."
