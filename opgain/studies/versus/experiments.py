"""The study's experiment files, with the user's own designs or program put in."""

import re
from dataclasses import replace
from pathlib import Path

from opgain.accelerators import Accelerators
from opgain.base.errors import InputError
from opgain.base.textfile import read_text
from opgain.base.wording import find_name, listed
from opgain.curves.suite.accel import suite
from opgain.experiment import Experiment
from opgain.experiment.catalogue import find_workload
from opgain.model.workload import Sources
from opgain.plugins import PluginSet
from opgain.studies.base import Question
from opgain.studies.conduct import shipped_experiment
from opgain.workloads.workload import UserProgram

FAMILIES = ("ecc", "genus2")
PROGRAM = "program"
"""The family of a user's own program, which borrows the axes of the first."""
_GENUS2_WORKLOAD = "hecc-kp"


def experiments_of(family: str) -> list[str]:
    """The papers' further designs serve only the suite."""
    kinds = (
        "main",
        "bus",
        "transfers",
        "ports",
        "cores",
        *(() if family == PROGRAM else ("designs",)),
    )
    return [f"versus-{family}-{kind}" for kind in kinds]


def family_of(question: Question) -> str | None:
    """None if the question concerns every family."""
    if "workload" in question.params:
        name = find_name(str(question.params["workload"]), suite())
        return PROGRAM if name is None else "genus2" if name == _GENUS2_WORKLOAD else "ecc"
    if "curve" not in question.params:
        return None
    workload = suite()[_GENUS2_WORKLOAD]
    curve = next(key for key in workload.parameters if key.name == "curve")
    try:
        workload.resolve({"curve": curve.parse(question.params["curve"])})
    except InputError:
        return "ecc"
    return "genus2"


def _suite_designs(plugins: PluginSet) -> tuple[str, ...]:
    for plugin in plugins.added:
        if not plugin.suite:
            raise InputError(
                f"{plugin.file}: has no [suite] table, so no benchmark can use {plugin.name}; add "
                "one, as docs/benchmarks.md shows, or name your own program with "
                "-p workload=FILE.c."
            )
    return tuple(entry.name for plugin in plugins.added for entry in plugin.suite)


def _tested_macros(sources: Sources) -> set[str]:
    headers = (path for file in sources.files for path in file.parent.glob("*.h"))
    text = "".join(read_text(path) for path in {*sources.files, *headers})
    return {name.lower() for name in re.findall(r"\bACCEL_(\w+)", text)}


def _program_designs(word: str, plugins: PluginSet) -> tuple[str, ...]:
    """The loaded designs, and the shipped instructions that the program has a variant for."""
    program = find_workload(word, {}, Path(), plugins)[1]
    if not (isinstance(program, UserProgram) and isinstance(program.code, Sources)):
        raise InputError(
            f"{word}: versus builds a program once for each design, so it needs its sources."
        )
    shipped = [name for name, one in Accelerators().items() if one.kind == "instruction"]
    tested = _tested_macros(program.code)
    designs = [name for name in shipped if name in tested]
    designs += [plugin.name for plugin in plugins.added]
    if not designs:
        macros = listed([f"ACCEL_{name.upper()}" for name in shipped])
        raise InputError(
            f"{word}: has no variant to compare with software. Give it one under #ifdef {macros}, "
            "or under ACCEL_NAME for a design that --extension loads."
        )
    return tuple(dict.fromkeys(designs))


def load(name: str, question: Question) -> Experiment:
    experiment = shipped_experiment(name.replace(PROGRAM, FAMILIES[0]), question.extensions)
    first = experiment.grids[0]
    if PROGRAM not in name:
        own = _suite_designs(experiment.plugins)
        return replace(
            experiment, grids=(*experiment.grids, *[{**first, "accel": own}] * bool(own))
        )
    word = str(question.params["workload"])
    kept = {key: values for key, values in first.items() if key not in ("curve", "code")}
    grid = {**kept, "accel": ("none", *_program_designs(word, experiment.plugins))}
    title = f"{experiment.title.partition(':')[0]}: {word}"
    return replace(experiment, name=name, title=title, grids=(grid,))
