"""Reads what a command is to run: workloads with `-I` and `-D`, or an experiment file."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgain.base.errors import InputError
from opgain.base.keys import Value
from opgain.base.paths import user_path
from opgain.base.wording import find_name, listed, shown
from opgain.cli.text import say
from opgain.experiment import Experiment, load_experiment, parse_experiment
from opgain.experiment.axes import Axes
from opgain.model.workload import Sources
from opgain.runner.plan import describe
from opgain.workloads import UserProgram
from opgain.workloads.reading import read_defines

_Values = tuple[Value, ...]

IncludeOption = Annotated[
    list[str] | None,
    typer.Option("--include", "-I", metavar="DIR", help="A folder of your own program's headers."),
]
DefineOption = Annotated[
    list[str] | None,
    typer.Option("--define", "-D", metavar="NAME[=VALUE]", help="A macro for your own program."),
]


def read_programs(
    words: Sequence[str],
    include: Sequence[str] = (),
    defines: Sequence[str] = (),
    extensions: Iterable[str | Path] = (),
    overridden: Collection[str] = (),
) -> Experiment:
    """An experiment with one point for each workload, and no baseline.

    `FILE.toml:NAME` is one program of an experiment file. Of such a file's lists, the point
    has the baseline's value or else the first. A note says so, except
    for the columns that the command's options have `overridden`.
    """
    files = [word for word in words if re.search(r"\.toml(:[^/]+)?$", word)]
    if not files:
        experiment = parse_experiment({"workload": list(words)}, name="run", extensions=extensions)
    elif len(words) > 1:
        raise InputError(f"{files[0]} names its own programs; add the others to it.")
    else:
        path, _, name = words[0].rpartition(".toml")
        whole = load_experiment(user_path(f"{path}.toml"), extensions=extensions)
        experiment = _narrowed(whole, name.removeprefix(":"), overridden)
    return _compiled_with(experiment, include, defines) if include or defines else experiment


def _narrowed(experiment: Experiment, program: str, overridden: Collection[str]) -> Experiment:
    names = [str(name) for name in experiment.values("workload")]
    if program and find_name(program, names) is None:
        raise InputError(
            f"{experiment.file} has no program {shown(program)}; name {listed(names)}."
        )
    grids: list[Axes] = []
    for name in [find_name(program, names) or ""] if program else names:
        points = [
            {column: _baseline_first(experiment, column, values) for column, values in grid.items()}
            for grid in experiment.grids
            if name in grid["workload"]
        ]
        nearest = max(
            points, key=lambda one: sum(one.get(k) == (v,) for k, v in experiment.baseline.items())
        )
        grids.append({**nearest, "workload": (name,)})
    taken = {
        column: values[0]
        for column, values in grids[0].items()
        if experiment.sweeps(column) and not find_name(column, ("workload", *overridden))
    }
    if taken:
        say(f"Note: of the lists in {experiment.file}, this takes {describe(taken)}.", error=True)
    return replace(experiment, grids=tuple(grids), baseline={}, plots=(), derived=())


def _baseline_first(experiment: Experiment, column: str, values: _Values) -> _Values:
    wanted = experiment.baseline.get(column)
    return (wanted,) if wanted in values else values[:1]


def _compiled_with(
    experiment: Experiment, include: Sequence[str], defines: Sequence[str]
) -> Experiment:
    folders = tuple(user_path(name).absolute() for name in include)
    if absent := [folder for folder in folders if not folder.is_dir()]:
        raise InputError(f"-I names {absent[0]}, which is not a folder.")
    macros = read_defines({"defines": list(defines)})
    changed = {
        name: replace(
            one,
            code=replace(
                one.code,
                include=(*one.code.include, *folders),
                defines=(*one.code.defines, *macros),
            ),
        )
        for name, one in experiment.workloads.items()
        if isinstance(one, UserProgram) and isinstance(one.code, Sources)
    }
    if not changed:
        raise InputError("-I and -D are for your own sources, and none is named; leave them out.")
    return replace(experiment, workloads={**experiment.workloads, **changed})
