"""Runs an experiment's points, and checks each answer."""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from contextlib import closing
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, partial

from opgain.backends import get_backend
from opgain.base.errors import ImpossibleError, InputError
from opgain.base.keys import Key, Value
from opgain.base.wording import suggest
from opgain.curves.suite.parameters import PARAMETERS
from opgain.devices.design import Designs
from opgain.execution.dispatch import Dispatcher, Order
from opgain.execution.process import LocalPool, core_count
from opgain.execution.store import sha256
from opgain.execution.task import Pool
from opgain.experiment import Experiment
from opgain.experiment.axes import Axes
from opgain.hardware.synthesiser import synthesise_all
from opgain.model.accel import joined, parts_of
from opgain.model.chance import is_decided_by_chance
from opgain.model.columns import BUS_OVERRUN, CHANCE, EXTENSION_UNUSED, UNCHECKED
from opgain.model.energy_keys import MEASURE
from opgain.model.job import ErrorKind, Job, Outcome
from opgain.model.machine import isa_of
from opgain.model.results import OK, Run
from opgain.model.traffic import overruns_bus
from opgain.model.workload import Verdict
from opgain.plugins import advice_on_undefined, standard_names
from opgain.runner import wants
from opgain.runner.check import Checker
from opgain.runner.jobs import JobMaker
from opgain.runner.plan import Choice, Planner, Point, describe
from opgain.runner.trials import Ticket, as_baseline, decided, needs_control, with_rewriting

_JOBS = Key("jobs", "integer", None, "Worker processes", 1, 1024)
_RAISE_LIMIT = " If it is meant to run longer, raise --instruction-limit (or instruction_limit)."

_UNSETTLED = (
    "The program uses other hardware whenever its clock or latencies change; set those by hand."
)


@dataclass(slots=True, eq=False)
class ResultSlot:
    """A point's place among the results."""

    number: int
    choice: int
    """For `Planner.choice`: the values that first led to it."""
    baselines: list[Hashable] = field(default_factory=list)
    """The points that its speed-up may refer to. It has several if points coincided in it."""


_Places = Iterable[tuple[ResultSlot, Point]]
_Finished = tuple[ResultSlot, Point, Run, bytes]


def worker_count(jobs: int | None) -> int:
    return core_count() if jobs is None else int(_JOBS.parse(jobs))


class SweepRunner:
    def __init__(
        self,
        experiment: Experiment,
        backend: str,
        jobs: int | None = None,
        scheduler: object = None,
        where: Callable[[Choice], bool] | None = None,
    ) -> None:
        self.experiment = experiment
        self.backend = get_backend(backend)
        experiment.plugins.forget_builds()
        self.planner = Planner(experiment, self.backend)
        self.maker = JobMaker(self.planner)
        self.identity = self._identity()
        self.slots: dict[Hashable, ResultSlot] = {}
        self.skipped: list[tuple[Choice, str]] = []
        """The impossible points, each with the reason."""
        self.dropped = 0
        """How many points coincided with others, were impossible or were not wanted."""
        self.build_error: InputError | None = None
        """The first program or plug-in that could not be built."""
        self._baselines: dict[Hashable, Hashable | None] = {}
        self._jobs = worker_count(jobs)
        self._scheduler = scheduler
        self._where = where
        self._unbuilt: list[tuple[ResultSlot, Point, str]] = []
        self._check = self.planner.watch.over(Checker(experiment.workloads).check)
        own = (key.name for one in experiment.workloads.values() for key in one.parameters)
        pacer = self.planner.pacer
        parameters = (*PARAMETERS, *own)
        self._designs = Designs(pacer.members, pacer.circuits, experiment.costs, parameters)
        self._design_of = self.planner.watch.over(self._designs.of_run)
        self._may_mean_hardware = cache(self._could_name_hardware)
        self._check_baseline()
        self.planner.check_files()

    def _identity(self) -> str:
        try:
            return self.backend.identity()
        except InputError:
            # Nobody should install a back end only to learn that it refuses their one run.
            if self.experiment.size == 1:
                self.planner.identity(next(self.planner.choices()))
            raise

    def over(self, choices: Iterable[Choice]) -> "SweepRunner":
        """A runner of these points alone, which shares this one's builds and watched files."""
        other = copy(self)
        grids: tuple[Axes, ...] = tuple(
            {name: (value,) for name, value in one.items()} for one in choices
        )
        other.planner = copy(self.planner)
        other.experiment = other.planner.experiment = replace(self.experiment, grids=grids)
        other.slots, other.skipped, other._unbuilt = {}, [], []
        other.dropped, other.build_error = 0, None
        return other

    def forget(self) -> None:
        """Frees what it holds for each point. It then serves only for `over`."""
        self.slots, self.skipped, self._unbuilt, self._baselines = {}, [], [], {}
        self.planner.forget()
        self.maker.forget()

    def synthesise(self, progress: bool) -> None:
        """Does in parallel what `runs` would otherwise wait for, one design at a time."""
        for work in (self.planner.synthesis_work, self.planner.fpga_work):
            synthesise_all(work(self._where), self._jobs, progress)

    def runs(self, progress: bool = False) -> Generator[_Finished, None, None]:
        """Each distinct point's run and standard output, as they finish."""
        unmeasured: list[tuple[_Finished, Job]] = []
        with closing(self._timed_runs()) as runs:
            for finished, planned in runs:
                if finished[2].status == OK and finished[2].machine.get(MEASURE.name):
                    unmeasured.append((finished, self.maker.job(planned)))
                else:
                    yield finished
        if unmeasured:
            yield from self._with_energy(unmeasured, progress)

    def _with_energy(
        self, finished: list[tuple[_Finished, Job]], progress: bool
    ) -> Iterator[_Finished]:
        from opgain.runner.energy.meter import Meter  # slow to import

        meter = Meter(self.planner, self._designs, self._open_pool, self._jobs, progress)
        runs = [(point, job, run) for (_, point, run, _), job in finished]
        with closing(meter.measured(runs)) as measured:
            for place, run in measured:
                (slot, point, _, stdout), _ = finished[place]
                yield slot, point, run, stdout

    def _timed_runs(self) -> Generator[tuple[_Finished, Point], None, None]:
        """Each with its point as it was planned, whose job is the one that ran."""
        again: list[tuple[ResultSlot, Point]] = []
        for places in (self._places(), again):
            with closing(self._orders(places)) as orders:
                for delivery in decided(self._dispatcher().deliver(orders)):
                    slot, planned, program, rewriting, _ = delivery.tag
                    point, outcome = self._settled(planned, delivery.outcome)
                    if not point.paced.agrees_with(planned.paced):
                        if places is not again:
                            again.append((slot, point))
                            continue
                        point, outcome = planned, Outcome(_UNSETTLED)
                    run = self._judge(point, program, outcome, delivery.from_store)
                    if rewriting is not None:
                        run = with_rewriting(run, rewriting)
                    yield (slot, point, run, outcome.stdout), planned
        if self.build_error and len(self._unbuilt) == len(self.slots):
            raise self.build_error
        if not self.slots and self.skipped:
            choice, reason = self.skipped[0]
            if self.experiment.size > 1:
                reason = f"No point of the sweep is possible. For {describe(choice)}: {reason}"
            raise ImpossibleError(reason)
        for slot, point, error in self._unbuilt:
            yield (slot, point, self._judge(point, "", Outcome(error), False), b""), point

    def _dispatcher(self) -> Dispatcher[Ticket[ResultSlot]]:
        size, time_limit = self.experiment.size, self.experiment.time_limit
        open_pool = partial(self._open_pool, self.backend.name, self.identity)
        return Dispatcher(self.backend, self.identity, open_pool, size, time_limit)

    def _settled(self, point: Point, outcome: Outcome) -> tuple[Point, Outcome]:
        """Only its run tells which design a user's program takes, and so which pace it needs."""
        if outcome.error is not None:
            return point, outcome
        try:
            return self.planner.settled(point, outcome.regions.values()), outcome
        except ImpossibleError as error:
            return point, Outcome(str(error))

    def _open_pool(self, backend: str, identity: str) -> Pool:
        if self._scheduler is None:
            return LocalPool(self._jobs)
        from opgain.execution.cluster import ClusterPool

        return ClusterPool(self._scheduler, backend, identity)

    def _orders(self, places: _Places) -> Generator[Order[Ticket[ResultSlot]], None, None]:
        with closing(self.maker.jobs(places)) as jobs:
            for slot, point, job in jobs:
                if isinstance(job, InputError):
                    self.build_error = self.build_error or job
                    self._unbuilt.append((slot, point, str(job)))
                    continue
                rewriting, family = self.maker.rewriting(point), point.software.family
                yield Order(Ticket(slot, point, sha256(job.elf), rewriting), job, family)
                if needs_control(rewriting):
                    control = self.maker.job(plain := as_baseline(point))
                    ticket = Ticket(slot, plain, sha256(control.elf), rewriting, is_control=True)
                    yield Order(ticket, control, family)

    def _places(self) -> Iterator[tuple[ResultSlot, Point]]:
        for number, choice in enumerate(self.planner.choices()):
            if placed := self._place(number, choice):
                yield placed
            else:
                self.dropped += 1

    def _place(self, number: int, choice: Choice) -> tuple[ResultSlot, Point] | None:
        """The point and its slot, if it is wanted, possible and new."""
        if self._where and not self._where(choice):
            return None
        try:
            point = self.planner.point(choice)
        except ImpossibleError as error:
            reason = str(error).removeprefix(f"{self.experiment.file}: ")
            self.skipped.append((choice, reason))
            return None
        fresh = ResultSlot(len(self.slots) + 1, number)
        slot = self.slots.setdefault(point.identity, fresh)
        baseline = self._baseline_of(choice, point)
        if baseline is not None and baseline not in slot.baselines:
            slot.baselines.append(baseline)
        return (slot, point) if slot is fresh else None

    def _baseline_of(self, choice: Choice, point: Point) -> Hashable | None:
        # From the values as given: one that this point ignores may matter to its baseline.
        if not self.experiment.baseline:
            return None
        wanted = {**choice, **self.experiment.baseline}
        key = (*wanted, *wanted.values())
        if key not in self._baselines:
            try:
                found = point.identity if wanted == choice else self.planner.identity(wanted)
            except ImpossibleError:
                found = None
            self._baselines[key] = found
        return self._baselines[key]

    def _check_baseline(self) -> None:
        """Refuses, before anything runs, a baseline that the sweep's lists rule out."""
        experiment = self.experiment
        if not any(
            all(value in grid.get(name, [value]) for name, value in experiment.baseline.items())
            for grid in experiment.grids
        ):
            place = f"{experiment.file}: " if experiment.file else ""
            raise InputError(
                f"{place}baseline is {describe(experiment.baseline)}, but the sweep has no such "
                "point; add its values to the lists."
            )

    def _judge(self, point: Point, program: str, outcome: Outcome, from_store: bool) -> Run:
        software, paced, machine = point.software, point.paced, point.paced.machine
        status, verdict, flags = _failure(outcome, point), Verdict(None), []
        if status is None:
            verdict = self._check(software, outcome.stdout)
            if verdict.verified is False:
                status = f"The answer is wrong: {verdict.reason.rstrip('.')}."
            else:
                flags += [UNCHECKED] if verdict.verified is None else []
                flags += [EXTENSION_UNUSED] if self._missed_extension(point, outcome) else []
                flags += [BUS_OVERRUN] if overruns_bus(machine, outcome) else []
                flags += [CHANCE] if is_decided_by_chance(outcome) else []
                flags += paced.flags()
                flags += wants.flags(outcome, point.launch.allowance)
        if status is not None:
            status += wants.advice(outcome, point.launch.allowance)
        design = code_bytes = None
        if status is None:
            counters = outcome.regions[0].counters
            design = self._design_of(software.params, machine, counters, paced.derived, paced.core)
            code_bytes = self.maker.code_bytes(point)
        run = Run(
            software.workload,
            software.params,
            point.hardware.name,
            machine,
            self.backend.name,
            status or OK,
            verdict.verified,
            verdict.output,
            tuple(flags),
            program,
            from_store,
            outcome,
            self.experiment.workloads[software.workload],
            design,
            code_bytes,
            paced.limits,
        )
        if not (self.experiment.profile and self.experiment.profiles_lines):
            return run
        addresses = [one for region in run.regions.values() for one in region.profile.addresses]
        if not addresses:
            return run
        source = self.maker.source_map(point)
        return replace(run, has_lines=source.has_lines, _places=source.locate(addresses))

    def _missed_extension(self, point: Point, outcome: Outcome) -> bool:
        """Whether the run is there to show an extension or a device, and never used it."""
        plugins, software = self.experiment.plugins, point.software
        counters = outcome.regions[0].counters
        if software.chosen:
            used = [one.name for one in plugins.used(counters)]
            is_idle = any(member.plugin.name not in used for member in software.chosen)
            return is_idle or self._has_idle_part(point)
        if software.params.get("accel") is not None and "accel" in self.experiment.columns:
            # A variant that is named after no hardware may well be software.
            return not plugins.used(counters) and self._is_misspelt(point)
        return bool(plugins.added) and len(plugins.unused(counters)) == len(plugins.added)

    def _has_idle_part(self, point: Point) -> bool:
        """Whether a part of its `accel` names no hardware, and changed nothing in the program."""
        parts = parts_of(point.software.params["accel"])
        return any(
            self.maker.builds_as(point, joined(tuple(one for one in parts if one != part)))
            for part in parts
            if self.planner.pacer.members.named(part) is None
        )

    def _is_misspelt(self, point: Point) -> bool:
        """Whether its `accel` may be meant for hardware, and changed nothing in the program."""
        accel = str(point.software.params["accel"])
        return self._may_mean_hardware(
            accel, self.experiment.values("accel")
        ) and self.maker.builds_as(point, "none")

    def _could_name_hardware(self, accel: str, variants: tuple[Value, ...]) -> bool:
        # Among several variants, plain software may go by another name than `none`.
        if accel == "none" or (len(variants) > 1 and "none" not in variants):
            return False
        shipped = [*self.planner.pacer.members.names, *standard_names()]
        return bool(self.experiment.plugins.added or suggest(accel, shipped, 0.7))


def _failure(outcome: Outcome, point: Point) -> str | None:
    if outcome.error is not None:
        if outcome.error_kind is ErrorKind.INSTRUCTION_LIMIT:
            return outcome.error + _RAISE_LIMIT
        if outcome.error_kind is ErrorKind.UNDEFINED_INSTRUCTION:
            isa = isa_of(point.hardware.keys)
            return outcome.error + advice_on_undefined(outcome.undefined_word, isa)
        return outcome.error
    if not outcome.exit_code:
        return None
    last_words = outcome.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
    reason = f": {last_words.rstrip('.')}" if last_words else ""
    return f"The program exited with status {outcome.exit_code}{reason}."
