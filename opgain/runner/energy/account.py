"""One run's energy: the questions that it raises, and the sum of their answers."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from opgain.accelerators.accelerator import FieldUnknownError
from opgain.base.errors import RunError
from opgain.devices.design import Designs
from opgain.devices.energy.memory import Traffic, count_traffic, memory_picojoules
from opgain.devices.energy.shares import Question, Setting, Share, shares_of
from opgain.devices.energy.spending import Spending, summed
from opgain.devices.in_core.energy.design import (
    CoreDesign,
    MeasuredCore,
    core_design,
    why_unmeasured,
)
from opgain.devices.in_core.energy.measure import measure_core
from opgain.devices.members import Member
from opgain.model.energy import CoreSource, DesignSource, Energy
from opgain.model.energy_keys import CORE_PICOJOULES
from opgain.model.job import Job, Measure
from opgain.model.results import Run
from opgain.plugins import PluginSet
from opgain.runner.plan import Point

Answers = Mapping[int, Sequence[float]]
"""By the place of their questions."""


class Account:
    def __init__(self, point: Point, run: Run, plugins: PluginSet, designs: Designs) -> None:
        self._run = run
        self._setting = setting = Setting(
            run.params, run.machine, run.region(), plugins, point.launch.devices
        )
        self._members = members = designs.members_of(run.params, run.counters)
        self.questions = [Question(("traffic",), lambda: count_traffic)]
        self._in_core: set[str] = set()
        self._core: CoreDesign | None = None
        self._why_no_core: str | None = f"{CORE_PICOJOULES.name} is set"
        if CORE_PICOJOULES.name not in run.machine:
            self._why_no_core = why_unmeasured(run.machine)
        if self._why_no_core is None:
            self._core = core = core_design(members, plugins, run.machine, point.paced.added_cycles)
            self._in_core = {one.extension.name for one in core.added}

            def prepare() -> Measure:
                return partial(_of_core, core.measured(setting.synthesiser), setting.clock_gating)

            self.questions.append(
                Question((core.key(setting.synthesiser), setting.clock_gating), prepare)
            )
        outside = [one for one in members if one.plugin.name not in self._in_core]
        found = [self._shares_of(member, designs) for member in outside]
        self._is_priced = None not in found
        self._shares: list[tuple[Share, int | None]] = []
        for share in (share for shares in found if self._is_priced for share in shares or ()):
            self._shares.append((share, len(self.questions) if share.question else None))
            self.questions += [share.question] if share.question else []

    def _shares_of(self, member: Member, designs: Designs) -> list[Share] | None:
        try:
            return shares_of(member, self._setting, designs.circuits, designs.pricer)
        except FieldUnknownError:
            return None

    def energy(self, answers: Answers) -> Energy:
        run, traffic = self._run, Traffic(*answers[0])
        if traffic.cycles != run.cycles:
            raise RunError(
                f"Energy is measured on the built-in simulator, which takes {traffic.cycles:,} "
                f"cycles where {run.backend} took {run.cycles:,}; use --backend builtin."
            )
        core: Spending | None = None
        source: CoreSource = "unknown"
        parts: dict[bool, list[Spending]] = {False: [], True: []}
        if self._core:
            picojoules, interval, nanowatts, in_units, fetched = answers[1]
            core = Spending(picojoules - in_units, interval, nanowatts)
            source = self._core.source
            parts[False] += [Spending(in_units)] if self._core.added or self._core.outside else []
            traffic = traffic._replace(fetched=fetched)
        elif (each := run.machine.get(CORE_PICOJOULES.name)) is not None:
            cycles = traffic.cycles - traffic.asleep * self._setting.clock_gating
            core, source = Spending(float(each) * cycles), "declared"
        for share, place in self._shares:
            parts[share.is_estimate].append(share.price(() if place is None else answers[place]))
        design, time = summed([*parts[False], *parts[True]]), run.microseconds
        return Energy(
            None if core is None else core.nanojoules(time),
            design.nanojoules(time) if self._is_priced else None,
            memory_picojoules(traffic, run.counters, run.machine) / 1e3,
            source,
            self._design_source(bool(parts[False]), bool(parts[True])),
            summed(parts[True]).nanojoules(time),
            math.hypot(design.interval, core.interval if core else 0) / 1e3,
            self._why_no_core,
        )

    def _design_source(self, has_measured: bool, has_estimated: bool) -> DesignSource | None:
        if not self._members:
            return None
        if not self._is_priced:
            return "unknown"
        if has_estimated:
            return "partly estimated" if has_measured else "estimated"
        return "measured"


def _of_core(core: MeasuredCore, clock_gating: bool, job: Job) -> Sequence[float]:
    found = measure_core(core, job, clock_gating)
    whole = found.picojoules, found.interval, found.leakage_nanowatts
    return (*whole, found.unit_picojoules, found.fetches)
