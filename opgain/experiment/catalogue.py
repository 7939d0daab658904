"""Finds the workload that a word names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from opgain.base.errors import ImpossibleError, InputError
from opgain.base.keys import Key, Value
from opgain.base.paths import user_path
from opgain.base.wording import find_name, shown, suggest
from opgain.curves.suite.accel import suite
from opgain.model import rewriting
from opgain.model.accel import SOFTWARE, parts_of
from opgain.model.job import Machine
from opgain.model.workload import OPT, Launch, Params, Sources, Verdict, Workload
from opgain.plugins import PluginSet
from opgain.plugins.model import Extension
from opgain.workloads import program_from_path
from opgain.workloads.compile_commands import names_a_project

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class SuiteWorkload:
    """A workload of the suite, with the optimisation level and `rewrite` as further parameters."""

    inner: Workload
    driverless: Mapping[str, Path] = field(default_factory=dict, hash=False)
    """The files of the user's extensions that only `rewrite` can bring into it."""

    @property
    def name(self) -> str:
        return self.inner.name

    @property
    def summary(self) -> str:
        return self.inner.summary

    @property
    def parameters(self) -> tuple[Key, ...]:
        keys = (
            replace(key, choices=(*key.choices, *self.driverless)) if key.name == "accel" else key
            for key in self.inner.parameters
        )
        return (*keys, OPT, rewriting.REWRITE)

    def resolve(self, given: Mapping[str, Value]) -> Params:
        rest = {name: value for name, value in given.items() if name != OPT.name}
        accel, params = given.get("accel"), {**self.inner.resolve(_built(rest))}
        if rewriting.is_rewritten(given):
            params["accel"] = accel
        elif name := next((one for one in parts_of(accel) if one in self.driverless), None):
            advice = advice_on_suite(self.driverless[name], name)
            raise ImpossibleError(f"{advice}, or set rewrite=true.")
        level = given.get(OPT.name, OPT.default)
        return {**params, OPT.name: level, **rewriting.resolved(given, accel)}

    def launch(self, params: Params, machine: Machine) -> Launch:
        launch = self.inner.launch(_built(params), machine)
        if not isinstance(launch.program, Sources):
            return launch
        level = () if params[OPT.name] == OPT.default else (f"-{params[OPT.name]}",)
        cflags, accel = (*launch.program.cflags, *level), parts_of(params["accel"])
        if rewriting.is_rewritten(params):
            return replace(launch, program=replace(launch.program, cflags=cflags, rewrite=accel))
        return replace(launch, program=replace(launch.program, cflags=cflags, accel=accel))

    def check(self, params: Params, stdout: bytes) -> Verdict:
        return self.inner.check(_built(params), stdout)

    def activity(self, function: str) -> str:
        return self.inner.activity(function)

    def operation_counts(self, calls: Mapping[str, int]) -> Mapping[str, int]:
        return self.inner.operation_counts(calls)


def advice_on_suite(file: Path, accel: str) -> str:
    """For a design that has no driver for the benchmarks. The sentence lacks its end."""
    return f"{file}: add a [suite] table, which says what accel={accel} replaces in the benchmarks"


def _built(params: Mapping[str, _Value]) -> Mapping[str, _Value | str]:
    """A program that is to be rewritten is built as its baseline is."""
    return {**params, "accel": SOFTWARE} if rewriting.is_rewritten(params) else params


@lru_cache(maxsize=16)
def benchmarks(plugins: PluginSet | None = None) -> Mapping[str, Workload]:
    """With the values of `accel` that `plugins` offer, or else the shipped ones."""
    added = (one for one in plugins.added if isinstance(one, Extension)) if plugins else ()
    driverless = {one.name: one.file for one in added if not (one.suite or one.standard)}
    return {name: SuiteWorkload(workload, driverless) for name, workload in suite(plugins).items()}


def find_workload(
    word: object,
    programs: Mapping[str, Workload],
    folder: Path = Path(),
    plugins: PluginSet | None = None,
) -> tuple[str, Workload]:
    """One of `programs`, a benchmark, or the program at a path; each after its name in results."""
    if not isinstance(word, str | Path) or not str(word).strip() or "\0" in str(word):
        raise InputError(f"workload must be a name or a path, not {shown(word)}.")
    if isinstance(word, str):
        if name := find_name(word, programs):
            return name, programs[name]
        if name := find_name(word, benchmarks(plugins)):
            return name, benchmarks(plugins)[name]
    path = user_path(str(word), folder)
    if names_a_project(path):
        return str(word), program_from_path(path)
    try:
        path.stat()
    except OSError:
        advice = suggest(str(word), [*programs, *benchmarks(plugins)])
        raise InputError(
            f"There is no benchmark, program or file {shown(str(word))}."
            + (advice or " `opgain list workloads` shows the benchmarks.")
        ) from None
    return str(word), program_from_path(path)
