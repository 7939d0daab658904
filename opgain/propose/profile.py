"""The blocks in which programs spend their time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from opgain.backends import get_backend
from opgain.backends.builtin import inspect_job
from opgain.base.errors import RunError
from opgain.experiment import Experiment
from opgain.model.job import Job
from opgain.model.workload import Sources
from opgain.rewrite.graph import Block, blocks_of
from opgain.rewrite.steps import Listing, Step
from opgain.rewrite.survey import Survey, survey
from opgain.runner.jobs import JobMaker
from opgain.runner.plan import Planner

_COLD = 0.003
"""The share of the cycles that the search may leave out."""
_MOST_OPERATIONS = 12_000


class _Cost(NamedTuple):
    runs: int
    cycles: float


@dataclass(frozen=True)
class HotBlock:
    block: Block
    weight: float
    """What one cycle less in it saves, as a share of the cycles. Each program counts alike."""
    cycles: Sequence[float]
    """Of each operation."""

    @property
    def share(self) -> float:
        return self.weight * sum(self.cycles)


@dataclass(frozen=True)
class Profile:
    blocks: list[HotBlock]
    unseen: float
    """The share of the cycles outside the code that was compiled."""
    idle: dict[str, dict[Path, bytes | None]]
    """By program and source, its object if nothing of it ran in the region."""


def profile(experiment: Experiment) -> Profile:
    """Of region 0, in an experiment with one point for each program."""
    planner = Planner(experiment, get_backend("builtin"))
    maker, points = JobMaker(planner), [planner.point(one) for one in planner.choices()]
    blocks, unseen, idle = [], 0.0, {}
    for point in points:
        assert isinstance(point.launch.program, Sources)
        job = maker.job(point)
        surveyed = survey(point.launch.program, experiment.plugins, job.machine, job.plugins)
        costs = _costs(replace(job, elf=surveyed.elf))
        total = len(points) * sum(cost.cycles for cost in costs.values())
        ran = {one: dict(_steps_run(surveyed, one, costs)) for one in surveyed.listings}
        blocks += [one for listing, steps in ran.items() for one in _blocks(listing, steps, total)]
        seen = sum(cost.cycles for steps in ran.values() for cost in steps.values())
        unseen += 1 / len(points) - seen / total
        idle[point.software.workload] = {
            source: None if one and ran[one] else made for source, made, one in surveyed.objects
        }
    return Profile(list(_hottest(blocks)), unseen, idle)


def _costs(job: Job) -> dict[int, _Cost]:
    """By address."""
    result = inspect_job(job, 0, 0, 0)
    if result.error is not None:
        raise RunError(result.error.decode(errors="replace"))
    width = int(job.machine["core.width"])
    return {at: _Cost(cost.runs, sum(cost.slots) / width) for at, cost in result.costs.items()}


def _steps_run(
    surveyed: Survey, listing: Listing, costs: Mapping[int, _Cost]
) -> Iterator[tuple[Step, _Cost]]:
    spans = surveyed.listings[listing]
    for step in (step for function in listing.functions for step in function.steps):
        first = surveyed.address_of(listing, step)
        if first is not None and first in costs:
            addresses = (at for one in (step, *step.parts) for at in range(*spans[one.number]))
            cycles = sum(costs[at].cycles for at in addresses if at in costs)
            yield step, _Cost(costs[first].runs, cycles)


def _blocks(listing: Listing, steps: Mapping[Step, _Cost], total: float) -> Iterator[HotBlock]:
    for function in listing.functions:
        for block in () if steps.keys().isdisjoint(function.steps) else blocks_of(function):
            if runs := max((steps[one].runs for one in block.steps if one in steps), default=0):
                cycles = [_cycles(one.step, steps.get(one.step)) for one in block.operations]
                yield HotBlock(block, runs / total, cycles)


def _cycles(step: Step, cost: _Cost | None) -> float:
    """Only a run tells which way a branch goes, and that the linker has deleted a step."""
    if cost is None:
        return 0
    return max(step.cycles, cost.cycles / cost.runs) if step.arms else step.cycles


def _hottest(blocks: list[HotBlock]) -> Iterator[HotBlock]:
    left, operations = sum(one.share for one in blocks), 0
    for block in sorted(blocks, key=lambda one: -one.weight):
        if left <= _COLD or operations >= _MOST_OPERATIONS:
            return
        yield block
        left, operations = left - block.share, operations + len(block.cycles)
