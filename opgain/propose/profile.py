"""The blocks in which programs spend their time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from opgain.backends import get_backend
from opgain.backends.builtin import inspect_job
from opgain.base.errors import RunError
from opgain.experiment import Experiment
from opgain.model.job import Job
from opgain.model.workload import Sources
from opgain.plugins import PluginSet
from opgain.rewrite.graph import Block, blocks_of
from opgain.rewrite.steps import Step
from opgain.rewrite.survey import survey
from opgain.runner.jobs import JobMaker
from opgain.runner.plan import Planner

_COLD = 0.003
"""The share of the cycles that the search may leave out."""
_MOST_OPERATIONS = 12_000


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


def profile(experiment: Experiment) -> Profile:
    """Of region 0, in an experiment with one point for each program."""
    planner = Planner(experiment, get_backend("builtin"))
    maker, points = JobMaker(planner), [planner.point(one) for one in planner.choices()]
    blocks, unseen = [], 0.0
    for point in points:
        assert isinstance(point.launch.program, Sources)
        own = _profile(point.launch.program, maker.job(point), experiment.plugins)
        blocks += [replace(one, weight=one.weight / len(points)) for one in own.blocks]
        unseen += own.unseen / len(points)
    return Profile(list(_hottest(blocks)), unseen)


def _profile(sources: Sources, job: Job, plugins: PluginSet) -> Profile:
    surveyed = survey(sources, plugins, job.machine, job.plugins)
    result = inspect_job(replace(job, elf=surveyed.elf), 0, 0, 0)
    if result.error is not None:
        raise RunError(result.error.decode(errors="replace"))
    width, costs = int(job.machine["core.width"]), result.costs
    spent = {address: sum(cost.slots) / width for address, cost in costs.items()}
    total, seen, blocks = sum(spent.values()), 0.0, []
    for listing, spans in surveyed.listings.items():
        for function in listing.functions:
            runs, cycles = {}, {}
            for step in function.steps:
                first = surveyed.address_of(listing, step)
                if first is not None and first in costs:
                    addresses = (
                        at for one in (step, *step.parts) for at in range(*spans[one.number])
                    )
                    runs[step], cycles[step] = (
                        costs[first].runs,
                        sum(spent.get(at, 0) for at in addresses),
                    )
            seen += sum(cycles.values())
            for block in blocks_of(function) if runs else ():
                if count := max((runs.get(step, 0) for step in block.steps), default=0):
                    each = [_cycles(one.step, runs, cycles) for one in block.operations]
                    blocks.append(HotBlock(block, count / total, each))
    return Profile(blocks, 1 - seen / total if total else 0)


def _cycles(step: Step, runs: Mapping[Step, int], cycles: Mapping[Step, float]) -> float:
    """Only a run tells which way a branch goes, and that the linker has deleted a step."""
    if step not in runs:
        return 0
    return max(step.cycles, cycles[step] / runs[step]) if step.arms else step.cycles


def _hottest(blocks: list[HotBlock]) -> Iterator[HotBlock]:
    left, operations = sum(one.share for one in blocks), 0
    for block in sorted(blocks, key=lambda one: -one.weight):
        if left <= _COLD or operations >= _MOST_OPERATIONS:
            return
        yield block
        left, operations = left - block.share, operations + len(block.cycles)
