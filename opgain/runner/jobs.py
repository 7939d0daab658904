"""From a point to its job: builds its program and its plug-ins."""

from collections import deque
from collections.abc import Generator, Hashable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from opgain.base.errors import InputError
from opgain.base.textfile import read_bytes
from opgain.devices.in_core.running import CoreBuilder
from opgain.model.design_keys import IMPLEMENTATION, for_simulator
from opgain.model.job import Job, Machine, Plugin
from opgain.model.machine import defaults, has_bitmanip, isa_of
from opgain.model.rewriting import Rewriting
from opgain.model.workload import Allowance, Sources
from opgain.runner.pacing import Paced, with_placeholders
from opgain.runner.plan import Planner, Point
from opgain.runner.trials import as_baseline
from opgain.targets.code_size import code_bytes
from opgain.toolchain import compile_program, compiler_version

if TYPE_CHECKING:
    from opgain.toolchain.source_map import SourceMap

ELF_SIZE_LIMIT = 1 << 28
FILES_SIZE_LIMIT = 1 << 28
_POINTS_AHEAD = 1024
_MOST_BUILDS = 8
_MACHINES = 1024

_Tag = TypeVar("_Tag")
_Plugins = tuple[Plugin, ...]


class JobMaker:
    def __init__(self, planner: Planner) -> None:
        self.libraries: dict[str, bytes] = {}
        """The plug-ins of the jobs made so far."""
        self._planner = planner
        self._contents: dict[str, Mapping[str, bytes]] = {}
        self._programs: dict[tuple[Sources | Path, str, bool], bytes | InputError] = {}
        self._rewritten: dict[Hashable, tuple[bytes, Rewriting] | InputError] = {}
        self._source_maps: dict[tuple[Sources | Path, bytes], SourceMap] = {}
        self._code_bytes = lru_cache(4096)(code_bytes)
        added = planner.experiment.plugins.added
        self._plugin_keys = [IMPLEMENTATION.name, *(key.name for one in added for key in one.keys)]
        # A back end builds a loaded extension's units, whether or not anything runs on them.
        units = {
            key.name: key
            for one in added
            for key in one.brought_keys
            if key.name.startswith("units.")
        }
        self._added_units = with_placeholders(defaults(units), units)
        self._cores = CoreBuilder(planner.pacer.members)
        self._plugins = planner.watch.over(self._make_plugins)
        self._job = planner.watch.over(self._make_job)
        self.forget()

    def forget(self) -> None:
        """Frees what it remembers of recent machines, which the jobs of several seeds share."""
        self._plugins_on = lru_cache(_MACHINES)(self._plugins_for)
        self._simulated = lru_cache(_MACHINES)(self._simulated_machine)

    def job(self, point: Point) -> Job:
        """Raises InputError if the program or a plug-in cannot be built."""
        job = self._attempt(point)
        if isinstance(job, InputError):
            raise job
        return self._noted(job)

    def jobs(
        self, points: Iterable[tuple[_Tag, Point]]
    ) -> Generator[tuple[_Tag, Point, Job | InputError], None, None]:
        """Keeps their order. While one point waits for a compiler, later ones are built too."""
        started: set[Hashable] = set()
        waiting: deque[tuple[_Tag, Point, Future[Job | InputError] | None]] = deque()
        # The compilers take turns on the cores, and many builds only wait for a shared part.
        pool = ThreadPoolExecutor(_MOST_BUILDS)

        def take() -> tuple[_Tag, Point, Job | InputError]:
            tag, point, build = waiting.popleft()
            job = build.result() if build else self._attempt(point)
            return tag, point, job if isinstance(job, InputError) else self._noted(job)

        try:
            for tag, point in points:
                parts = self._parts(point)
                build = None
                if parts not in started:
                    started.add(parts)
                    plugins = pool.submit(self._plugins, point)
                    build = pool.submit(self._attempt, point, plugins)
                waiting.append((tag, point, build))
                while waiting and (len(waiting) > _POINTS_AHEAD or _is_done(waiting[0][2])):
                    yield take()
            while waiting:
                yield take()
        finally:
            pool.shutdown(cancel_futures=True)

    def builds_as(self, point: Point, accel: str) -> bool:
        """Whether its program is the very one of another `accel`."""
        try:
            plain = replace(point, launch=self._planner.launch_as(point, accel))
            return self._elf(plain) == self._elf(point)
        except InputError:  # the program has no such variant
            return False

    def code_bytes(self, point: Point) -> int:
        return self._code_bytes(self._elf(point))

    def source_map(self, point: Point) -> "SourceMap":
        """Its lines come from a second build with -g, so the program that runs stays as it is."""
        from opgain.toolchain.source_map import SourceMap, have_same_code  # slow to import

        program, elf = point.launch.program, self._elf(point)
        key, folder = (program, elf), None
        if key not in self._source_maps:
            if isinstance(program, Sources):
                launch = replace(
                    point.launch, program=replace(program, cflags=(*program.cflags, "-g"))
                )
                with suppress(InputError):  # the program then has no lines, and says so
                    twin = self._elf(replace(point, launch=launch))
                    elf = twin if have_same_code(elf, twin) else elf
                folder = program.folder
            self._source_maps[key] = SourceMap(elf, isa_of(point.hardware.keys), folder)
        return self._source_maps[key]

    def rewriting(self, point: Point) -> Rewriting | None:
        return self._rewrite(point)[1] if _is_rewritten(point) else point.withdrawn

    @property
    def compilers(self) -> str | None:
        """The version of each that has built a program."""
        versions = {
            compiler_version(isa)
            for (program, isa, _), elf in self._programs.items()
            if isinstance(program, Sources) and isinstance(elf, bytes)
        }
        return "; ".join(sorted(versions)) or None

    def _parts(self, point: Point) -> Hashable:
        """Points that agree in this seldom need different builds. It decides no result."""
        launch, machine = point.launch, point.hardware.keys
        values = map(machine.get, self._plugin_keys)
        return launch.program, isa_of(machine), has_bitmanip(machine), *launch.devices, *values

    def _noted(self, job: Job) -> Job:
        self.libraries.update((plugin.name, plugin.library) for plugin in job.plugins)
        return job

    def _attempt(self, point: Point, plugins: Future[_Plugins] | None = None) -> Job | InputError:
        try:
            return self._job(point, plugins)
        except InputError as error:
            self._planner.watch.check_all()
            return error

    def _make_job(self, point: Point, plugins: Future[_Plugins] | None) -> Job:
        experiment, launch = self._planner.experiment, point.launch
        job = Job(
            self._elf(point),
            self._simulated(point.paced),
            launch.stdin,
            launch.args,
            plugins.result() if plugins else self._make_plugins(point),
            experiment.instruction_limit,
            experiment.profile,
            self._files(point.software.workload, launch.allowance),
            launch.allowance.stack_bytes,
            launch.allowance.heap_bytes,
        )
        if not self._planner.backend.has_real_core:
            return job
        machine = {**self._added_units, **point.paced.machine}
        return replace(job, core=self._cores.library(job.elf, machine, point.paced.added_cycles))

    def _simulated_machine(self, paced: Paced) -> Machine:
        return {**self._added_units, **for_simulator(paced.machine)}

    def _make_plugins(self, point: Point) -> _Plugins:
        devices = point.launch.devices.items()
        return self._plugins_on(point.paced, *[(name, *more.items()) for name, more in devices])

    def _plugins_for(self, paced: Paced, *devices: tuple[Any, ...]) -> _Plugins:
        """Each device is its name, and then the items of its further parameters."""
        attached = {name: dict(more) for name, *more in devices}
        return self._planner.experiment.plugins.for_job(paced.machine, attached, paced.added_cycles)

    def _files(self, workload: str, allowance: Allowance) -> Mapping[str, bytes]:
        if workload not in self._contents:
            files, size = {}, 0
            for name, path in allowance.files.items():
                files[name] = read_bytes(path, FILES_SIZE_LIMIT)
                if (size := size + len(files[name])) > FILES_SIZE_LIMIT:
                    raise InputError(f"{path}: brings the files of {workload} over 256 MiB.")
            self._contents[workload] = files
        return self._contents[workload]

    def _rewrite(self, point: Point) -> tuple[bytes, Rewriting]:
        from opgain.rewrite.program import rewritten_program, what_matters  # slow to import

        program, paced = point.launch.program, point.paced
        assert isinstance(program, Sources)
        machine = {**self._added_units, **paced.machine}
        key = program, what_matters(machine), repr(paced.added_cycles), *point.launch.devices
        if key not in self._rewritten:
            try:
                self._elf(as_baseline(point))  # its errors are the compiler's own
                plugins, built = self._planner.experiment.plugins, self._make_plugins(point)
                self._rewritten[key] = rewritten_program(program, plugins, machine, built)
            except InputError as error:
                self._rewritten[key] = error
            self._planner.watch.check_all()
        if isinstance(found := self._rewritten[key], InputError):
            raise found.with_traceback(None)
        return found

    def _elf(self, point: Point) -> bytes:
        if _is_rewritten(point):
            rewritten, rewriting = self._rewrite(point)
            return rewritten if rewriting.used else self._elf(as_baseline(point))
        program, isa = point.launch.program, isa_of(point.hardware.keys)
        bitmanip = has_bitmanip(point.hardware.keys)
        elf = self._programs.get((program, isa, bitmanip))
        if elf is None:
            try:
                if isinstance(program, Path):
                    elf = _read_elf(program, isa)
                else:
                    plugins = self._planner.experiment.plugins
                    elf = compile_program(program, plugins, isa=isa, bitmanip=bitmanip)
            except InputError as error:
                elf = error
            self._programs[program, isa, bitmanip] = elf
            self._planner.watch.check_all()
        if isinstance(elf, InputError):
            raise elf.with_traceback(None)
        return elf


def _is_rewritten(point: Point) -> bool:
    return isinstance(point.launch.program, Sources) and bool(point.launch.program.rewrite)


def _is_done(build: Future[Job | InputError] | None) -> bool:
    return build is None or build.done()


def _read_elf(path: Path, isa: str) -> bytes:
    from opgain.targets.elf import read_program  # slow to import

    elf = read_bytes(path, ELF_SIZE_LIMIT)
    read_program(elf, str(path), isa)
    return elf
