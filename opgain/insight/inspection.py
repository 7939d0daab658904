"""Runs a checked run again, looking inside the built-in simulator's pipeline."""

import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from opgain.backends.builtin import inspect_job
from opgain.base.errors import InputError, RunError
from opgain.model.job import Job
from opgain.model.machine import isa_of
from opgain.model.results import OK
from opgain.runner.one_run import RunOptions as RunOptions
from opgain.runner.one_run import measure_point, plan_job, single_point, source_map
from opgain.targets import TARGETS, Target
from opgain.toolchain.cross import disassembler
from opgain.toolchain.source_map import SourceMap
from opgain.workloads.words import Words

if TYPE_CHECKING:
    from opgain._simulator import Result

_LINE = re.compile(r"^ *([0-9a-f]+):\t[0-9a-f ]+\t(.+?)(?:[@;].*| # .*)?$", re.MULTILINE)


@dataclass(frozen=True)
class Inspected:
    job: Job
    result: "Result"
    text: Mapping[int, str]
    """The disassembly of each address that ran."""
    source: Callable[[], SourceMap]


def inspect(
    workload: Words, options: RunOptions, region: int, skip: int = 0, count: int = 0
) -> Inspected:
    experiment = single_point(workload, **options)
    measured = measure_point(experiment, "builtin")
    if measured.status != OK:
        raise RunError(measured.status)
    if region not in measured.regions:
        known = ", ".join(map(str, sorted(measured.regions)))
        raise InputError(f"The program has no region {region}; it has {known}.")
    length = measured.regions[region].instructions
    if skip >= length:
        raise InputError(f"Region {region} has only {length} instructions; skip fewer.")
    job = plan_job(experiment, measured=measured)
    result = inspect_job(job, region, skip, count)
    target = TARGETS[isa_of(job.machine)]
    listed = _disassemble(job.elf, target)
    restyled = target.syntax.like_objdump
    text = {
        address: restyled(cost.extension_text) or listed.get(address, f".inst {cost.word:#010x}")
        for address, cost in result.costs.items()
    }
    return Inspected(job, result, text, partial(source_map, experiment, measured))


def _disassemble(elf: bytes, target: Target) -> dict[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program").write_bytes(elf)
        listing = disassembler(target).run(
            ["-d", "-z", "program"], "disassemble the program", Path(folder)
        )
    return {int(address, 16): " ".join(text.split()) for address, text in _LINE.findall(listing)}
