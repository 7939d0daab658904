"""The energy that Ibex spends in region 0 of a job."""

from dataclasses import asdict, dataclass
from functools import partial
from math import hypot

import numpy as np
from numpy.typing import NDArray

from opgain.devices.in_core.energy.design import MeasuredCore
from opgain.devices.in_core.energy.replay import Replay
from opgain.devices.in_core.energy.timeline import Spans, Timeline
from opgain.hardware.energy.sampling import sampled_total
from opgain.model.job import Job


@dataclass(frozen=True)
class Plan:
    """The arguments of `sampled_total`."""

    window: int = 64
    windows: int = 512
    most_windows: int = 4096
    whole: int = 40_000


_AWAKE = Plan()
_IDLE = Plan(windows=16, whole=2048)
"""Little moves in such cycles but their count, so few windows do."""


@dataclass(frozen=True)
class CoreEnergy:
    cycles: int
    picojoules: float
    """Dynamic, of the whole core with its added units."""
    interval: float
    """Half the width of the 95% interval of `picojoules`."""
    unit_picojoules: float
    """The part of `picojoules` that is spent in the added units."""
    leakage_nanowatts: float
    fetches: int
    """Words of code that it reads, with those that it then drops."""
    simulated_cycles: int


def measure_core(
    core: MeasuredCore, job: Job, clock_gating: bool, plan: Plan = _AWAKE
) -> CoreEnergy:
    """Raises RunError if the netlist does not do what the built-in simulator did."""
    timeline, replay = Timeline(job), Replay(core, job.machine, clock_gating)

    def measure(spans: Spans, windows: list[range]) -> NDArray[np.float64]:
        pieces = spans.pieces(windows)
        return replay.sums(timeline.excerpts(pieces), pieces)

    parts = [
        sampled_total(spans.cycles, partial(measure, spans), **asdict(its_plan))
        for spans, its_plan in ((timeline.awake, plan), (timeline.idle, _IDLE))
        if spans.cycles
    ]
    cycles = timeline.awake.cycles + timeline.idle.cycles
    totals = np.array([part.totals for part in parts]).reshape(-1, 4).sum(axis=0)
    picojoules, in_units, leakage, fetches = totals.tolist()
    return CoreEnergy(
        cycles,
        picojoules,
        hypot(*(part.interval for part in parts)),
        in_units,
        leakage / max(cycles, 1),
        round(fetches),
        sum(part.simulated for part in parts),
    )
