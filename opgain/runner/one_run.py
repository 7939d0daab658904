"""One run: an experiment of one point."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from opgain.backends import get_backend
from opgain.base.errors import InputError, RunError
from opgain.experiment import Experiment
from opgain.model.job import Job
from opgain.model.results import OK, Run
from opgain.runner.jobs import JobMaker
from opgain.runner.measure import SweepRunner
from opgain.runner.plan import Planner, Point
from opgain.runner.programs import Tell, read_programs
from opgain.runner.trials import as_baseline
from opgain.workloads import UserProgram
from opgain.workloads.allowance import read_allowance
from opgain.workloads.words import BuildOptions, Words, several


class RunOptions(TypedDict, total=False):
    """As the arguments of `opgain.run`."""

    machine: str | Path | None
    settings: Mapping[str, object] | None
    params: Mapping[str, object] | None
    extensions: Iterable[str | Path]
    include: Words
    defines: str | Sequence[str]
    libraries: str | Sequence[str]
    library_folders: Words
    cflags: str | Sequence[str]
    args: Sequence[str] | None
    stdin: bytes | None
    files: Sequence[str | Path] | Mapping[str, str | Path] | None
    stack: int | str | None
    heap: int | str | None
    instruction_limit: int | str | None
    tell: Tell | None


if TYPE_CHECKING:
    from opgain.toolchain.source_map import SourceMap


def single_point(
    workload: Words,
    *,
    machine: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    extensions: Iterable[str | Path] = (),
    include: Words = (),
    defines: str | Sequence[str] = (),
    libraries: str | Sequence[str] = (),
    library_folders: Words = (),
    cflags: str | Sequence[str] = (),
    args: Sequence[str] | None = None,
    stdin: bytes | None = None,
    files: Sequence[str | Path] | Mapping[str, str | Path] | None = None,
    stack: int | str | None = None,
    heap: int | str | None = None,
    profile: bool = False,
    instruction_limit: int | str | None = None,
    time_limit: float | None = None,
    tell: Tell | None = None,
) -> Experiment:
    """`tell` is told which point of an experiment file was taken."""
    experiment = read_programs(
        [several(workload)],
        BuildOptions(include, defines, libraries, library_folders, cflags),
        extensions=extensions,
        machine=machine,
        settings=settings,
        params=params,
        only_one=True,
        tell=tell,
    ).override(instruction_limit=instruction_limit, time_limit=time_limit)
    if experiment.size > 1:
        raise InputError("A run takes one value for each key; lists belong in a sweep.")
    return with_inputs(replace(experiment, profile=profile), args, stdin, files, stack, heap)


def with_inputs(
    experiment: Experiment,
    args: Sequence[str] | None,
    stdin: bytes | None,
    files: Sequence[str | Path] | Mapping[str, str | Path] | None,
    stack: int | str | None,
    heap: int | str | None,
) -> Experiment:
    """Gives the experiment's only program what is not None, in place of what it had."""
    if all(given is None for given in (args, stdin, files, stack, heap)):
        return experiment
    name, *others = map(str, experiment.values("workload"))
    if others:
        raise InputError(
            "Arguments, input, files and sizes are for one program; give each of several its own "
            "in an experiment file."
        )
    program = experiment.workloads[name]
    if not isinstance(program, UserProgram):
        raise InputError(
            f"The benchmark {name} takes no arguments or input, nor files or sizes; "
            "set parameters with -p NAME=VALUE and machine keys with -s KEY=VALUE."
        )
    if args is not None:
        program = replace(program, args=tuple(map(str, args)))
    if stdin is not None:
        program = replace(program, stdin=stdin, seeded_stdin=False, stdin_is_text=False)
    old = program.allowance
    allowance = read_allowance(
        files,
        old.stack_bytes if stack is None else stack,
        old.heap_bytes if heap is None else heap,
        Path.cwd(),
    )
    program = replace(program, allowance=replace(allowance, files={**old.files, **allowance.files}))
    return replace(experiment, workloads={name: program})


def measure_point(experiment: Experiment, backend: str, progress: bool = False) -> Run:
    """The run of an experiment's only point, even if it failed."""
    ((_, _, measured, _),) = SweepRunner(experiment, backend, jobs=1).runs(progress)
    return measured


def plan_job(experiment: Experiment, backend: str = "builtin", measured: Run | None = None) -> Job:
    """The job of an experiment's only point, for a tool that drives a simulator itself.

    A `measured` run of that point tells which design the program uses, and so its pace.
    """
    maker, point = _only_point(experiment, backend, measured)
    return maker.job(point)


def source_map(experiment: Experiment, measured: Run | None = None) -> "SourceMap":
    """The functions and lines of the program that `plan_job` gives."""
    maker, point = _only_point(experiment, "builtin", measured)
    return maker.source_map(point)


def _only_point(
    experiment: Experiment, backend: str, measured: Run | None
) -> tuple[JobMaker, Point]:
    planner = Planner(experiment, get_backend(backend))
    point = planner.point(next(planner.choices()))
    if measured and measured.rewriting and measured.rewriting.extra_cycles is not None:
        point = as_baseline(point)
    if measured and measured.regions:
        point = planner.settled(point, measured.regions.values())
    return JobMaker(planner), point


def run(
    workload: Words,
    *,
    machine: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    backend: str = "builtin",
    extensions: Iterable[str | Path] = (),
    include: Words = (),
    defines: str | Sequence[str] = (),
    libraries: str | Sequence[str] = (),
    library_folders: Words = (),
    cflags: str | Sequence[str] = (),
    args: Sequence[str] | None = None,
    stdin: bytes | None = None,
    files: Sequence[str | Path] | Mapping[str, str | Path] | None = None,
    stack: int | str | None = None,
    heap: int | str | None = None,
    profile: bool = False,
    instruction_limit: int | None = None,
    time_limit: float | None = None,
) -> Run:
    """Runs a benchmark or one's own program, unless the store has the result.

    A program is a source, a folder, an ELF file, a compile_commands.json, a list of paths to link,
    or an experiment file, of which `machine`, `settings` and `params` choose a point.
    `settings` are machine keys and `params` workload parameters. The options from `include` to
    `heap` are for one's own program.
    Raises InputError for bad input, and RunError if the run fails or answers wrongly.
    """
    experiment = single_point(
        workload,
        machine=machine,
        settings=settings,
        params=params,
        extensions=extensions,
        include=include,
        defines=defines,
        libraries=libraries,
        library_folders=library_folders,
        cflags=cflags,
        args=args,
        stdin=stdin,
        files=files,
        stack=stack,
        heap=heap,
        profile=profile,
        instruction_limit=instruction_limit,
        time_limit=time_limit,
    )
    measured = measure_point(experiment, backend)
    if measured.status != OK:
        raise RunError(measured.status)
    return measured
