"""Reads what a command is to run: a program with its flags, or a point of an experiment file."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.keys import Value
from opgain.base.paths import user_path
from opgain.base.wording import find_name, listed, shown
from opgain.experiment import Experiment, load_experiment, parse_experiment
from opgain.experiment.axes import Axes
from opgain.experiment.catalogue import benchmarks
from opgain.model.workload import Sources
from opgain.runner.plan import describe
from opgain.workloads import UserProgram
from opgain.workloads.words import BuildOptions, Word, program_from_words

Tell = Callable[[str], None]
_EXPERIMENT = re.compile(r"(.*\.toml)(?::([^/]+))?", re.DOTALL)


def read_programs(
    programs: Sequence[Sequence[Word]],
    build: BuildOptions = BuildOptions(),  # noqa: B008
    *,
    extensions: Iterable[str | Path] = (),
    machine: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    params: Mapping[str, object] | None = None,
    only_one: bool = False,
    tell: Tell | None = None,
    untold: Collection[str] = (),
) -> Experiment:
    """An experiment with one point for each program, and no baseline.

    A program is a benchmark's name, or the paths that are linked into it. An experiment file
    stands for its programs, or for `only_one` of them, and `FILE.toml:NAME` for that one.
    `tell` is told which values were taken from the file's lists, but for the `untold` columns.
    """

    def overridden(experiment: Experiment) -> Experiment:
        return experiment.override(machine=machine, settings=settings, params=params)

    words = [word for program in programs for word in program]
    if not words:
        raise InputError("No program is named; give a benchmark's name, or a path.")
    file = next(filter(None, map(_experiment_file, words)), None)
    if file is None:
        return overridden(_built_with(_of_words(programs, extensions), build))
    if len(words) > 1:
        raise InputError(f"{file[1]} names its own programs and sources; add the others to it.")
    whole = _built_with(load_experiment(user_path(file[1]), extensions=extensions), build)
    (wanted,) = overridden(replace(whole, grids=({},))).grids
    names = _programs_of(whole, file[2])
    grids = [_nearest_point(whole, name, wanted) for name in names]
    if only_one:
        grids = [max(grids, key=lambda grid: _nearness(whole, grid, wanted))]
    settled = (*wanted, *untold, *["workload"] * (len(grids) == len(names)))
    if tell and (note := _note(whole, grids[0], settled)):
        tell(note)
    return overridden(replace(whole, grids=tuple(grids), baseline={}, plots=(), derived=()))


def in_place_of(
    program: Sequence[Word], other: str, extensions: Iterable[str | Path]
) -> list[Word]:
    """With `other` for its first word. One of an experiment file's programs stays in that file."""
    if file := _experiment_file(program[0]):
        whole = load_experiment(user_path(file[1]), extensions=extensions)
        if find_name(other, [str(name) for name in whole.values("workload")]):
            return [f"{file[1]}:{other}"]
    return [other, *program[1:]]


def _experiment_file(word: Word) -> re.Match[str] | None:
    return _EXPERIMENT.fullmatch(str(word))


def _of_words(programs: Sequence[Sequence[Word]], extensions: Iterable[str | Path]) -> Experiment:
    linked = {}
    for first, *others in programs:
        if others and isinstance(first, str) and find_name(first, benchmarks()):
            raise InputError(f"The benchmark {first} is whole, so it cannot take {others[0]}.")
        if others:
            linked[str(first)] = program_from_words((first, *others))
    # The linked programs are put in afterwards, as only a file can declare one.
    experiment = parse_experiment(
        {"workload": [program[0] for program in programs]}, name="run", extensions=extensions
    )
    return replace(experiment, workloads={**experiment.workloads, **linked})


def _built_with(experiment: Experiment, build: BuildOptions) -> Experiment:
    if not any(build):
        return experiment
    changed = {
        name: replace(one, code=build.added_to(one.code))
        for name, one in experiment.workloads.items()
        if isinstance(one, UserProgram) and isinstance(one.code, Sources)
    }
    if not changed:
        raise InputError(
            "-I, -D, -l, -L and --cflags are for your own sources, and none is named; "
            "leave them out."
        )
    return replace(experiment, workloads={**experiment.workloads, **changed})


def _programs_of(experiment: Experiment, program: str | None) -> list[str]:
    names = [str(name) for name in experiment.values("workload")]
    if program is None:
        return names
    if (found := find_name(program, names)) is None:
        raise InputError(
            f"{experiment.file} has no program {shown(program)}; name {listed(names)}."
        )
    return [found]


def _nearest_point(experiment: Experiment, name: str, wanted: Axes) -> Axes:
    """Of each list, the value that is wanted, or the baseline's, or else the first."""

    def taken(column: str, values: tuple[Value, ...]) -> tuple[Value, ...]:
        choices = (*wanted.get(column, ()), experiment.baseline.get(column))
        return (next((one for one in choices if one is not None and one in values), values[0]),)

    points = (
        {column: taken(column, values) for column, values in grid.items()} | {"workload": (name,)}
        for grid in experiment.grids
        if name in grid["workload"]
    )
    return max(points, key=lambda point: _nearness(experiment, point, wanted))


def _nearness(experiment: Experiment, point: Axes, wanted: Axes) -> tuple[int, int]:
    """A grid's other keys belong to its design, so what is asked for must find its own grid."""

    def agreement(goal: Axes) -> int:
        return sum(1 if point[key] == goal[key] else -1 for key in goal.keys() & point.keys())

    baseline: Axes = {key: (value,) for key, value in experiment.baseline.items()}
    return agreement(wanted), agreement(baseline)


def _note(experiment: Experiment, point: Axes, settled: Collection[str]) -> str | None:
    taken = {
        column: values[0]
        for column, values in point.items()
        if experiment.sweeps(column) and column not in settled
    }
    if not taken:
        return None
    named = f" {experiment.file}:NAME names a program." * ("workload" in taken)
    return (
        f"of the lists in {experiment.file}, this takes {describe(taken)}. "
        f"-p, -s and -m choose another point.{named}"
    )
