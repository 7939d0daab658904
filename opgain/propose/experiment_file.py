"""The experiment that repeats a proposal's result, and its file."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from opgain.base.keys import Key, Value
from opgain.base.wording import find_name
from opgain.experiment import Experiment, parse_experiment
from opgain.experiment.catalogue import benchmarks
from opgain.model.job import DEFAULT_INSTRUCTION_LIMIT
from opgain.model.machine import machine_keys, shipped_machines
from opgain.model.workload import Allowance, Project, Sources
from opgain.plugins import shipped_extensions
from opgain.propose.folder import NAME
from opgain.propose.toml_text import entry, key_text
from opgain.toolchain.flags import expanded
from opgain.workloads import UserProgram

FILE = "experiment.toml"
_KEY_ENTRIES = ("default", "meaning", "low", "high", "choices", "power_of_two")


class ExperimentFile:
    """Paths are written from its folder where they lie near it, so that both can move together."""

    def __init__(self, experiment: Experiment, folder: Path) -> None:
        self._experiment, self._folder = experiment, folder.resolve()
        self._names: dict[str, str] = {}
        for word in map(str, experiment.values("workload")):
            stem = word
            if not re.fullmatch(r"[\w-]+", word):
                stem = re.sub(r"[^\w-]", "_", Path(word).resolve().stem) or "program"
            if isinstance(experiment.workloads[word], UserProgram) and find_name(
                stem, benchmarks()
            ):
                stem += "-own"
            names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, 10_000))
            self._names[word] = next(name for name in names if name not in self._names.values())

    @property
    def inputs(self) -> dict[str, bytes]:
        """The files that must lie beside it, by name."""
        programs = {name: self._experiment.workloads[word] for word, name in self._names.items()}
        return {
            f"{name}.stdin": one.stdin
            for name, one in programs.items()
            if isinstance(one, UserProgram) and one.stdin and not one.stdin_is_text
        }

    def trial(self, seeds: Sequence[int], extension: Path | None, scratch: Path) -> Experiment:
        """What the file would describe, with an extension and `inputs` that lie elsewhere."""
        table = tomllib.loads(self.text(seeds, extension is not None))
        if extension:
            table["extensions"][-1] = str(extension)
        for name, content in self.inputs.items():
            (scratch / name).write_bytes(content)
            table["program"][Path(name).stem]["stdin_file"] = str(scratch / name)
        return parse_experiment(table, name=NAME, folder=self._folder)

    def text(self, seeds: Sequence[int], has_extension: bool) -> str:
        return "\n".join(self._lines(seeds, has_extension)) + "\n"

    def _lines(self, seeds: Sequence[int], has_extension: bool) -> Iterator[str]:
        experiment = self._experiment
        loaded = [self._plugin(one.file.parent) for one in experiment.plugins.added]
        limit = experiment.instruction_limit
        grids = [
            {column: self._value(column, values[0]) for column, values in grid.items()}
            for grid in experiment.grids
        ]
        shared = {k: v for k, v in grids[0].items() if all(one.get(k) == v for one in grids)}
        own = [{k: v for k, v in grid.items() if k not in shared} for grid in grids]
        is_product = all(one.keys() <= {"workload"} for one in own)
        top = {
            "title": "What the proposed instructions gain",
            "extensions": [*loaded, *[NAME] * has_extension],
            "machine": shared.get("machine"),
            "workload": list(self._names.values()) if is_product else None,
            "seeds": list(seeds),
            "baseline": {"accel": "none"},
            "instruction_limit": limit if limit != DEFAULT_INSTRUCTION_LIMIT else None,
            "time_limit": experiment.time_limit,
            "costs": experiment.costs and self._path(experiment.costs),
        }
        yield from (entry(name, value) for name, value in top.items() if value)
        for word, name in self._names.items():
            if isinstance(program := experiment.workloads[word], UserProgram):
                yield from ("", f"[program.{key_text(name)}]")
                yield from (entry(*item) for item in self._program(name, program).items())
        variants = {"accel": ["none", NAME], "rewrite": True} if has_extension else {}
        for heading, values in _by_table({**shared, "accel": "none", **variants}).items():
            yield from ("", f"[{heading}]", *(entry(*item) for item in values.items()))
        for grid in () if is_product else own:
            yield from ("", "[[grid]]")
            yield from (entry(name, grid[name]) for name in ("workload", "machine") if name in grid)
            for heading, values in _by_table(grid).items():
                yield from (entry(f"{heading}.{name}", value) for name, value in values.items())

    def _path(self, path: Path | str) -> str:
        whole = Path(os.path.abspath(path))  # noqa: PTH100
        is_near = len(Path(os.path.commonpath([whole, self._folder])).parts) > 2
        return os.path.relpath(whole, self._folder) if is_near else str(whole)

    def _project(self, project: Project) -> str:
        return self._path(project.file) + f":{','.join(project.names)}" * bool(project.names)

    def _plugin(self, folder: Path) -> str:
        shipped = {path.resolve(): name for name, path in shipped_extensions().items()}
        return shipped.get(folder.resolve()) or self._path(folder)

    def _value(self, column: str, value: Value) -> Value:
        if column == "workload":
            return self._names[str(value)]
        if column == "machine":
            return value if value in shipped_machines() else self._path(str(value))
        experiment = self._experiment
        keys = [key for one in experiment.workloads.values() for key in one.parameters]
        keys += machine_keys(experiment.plugins.keys()).values()
        for key in keys:
            if key.name == column and key.kind == "file" and Path(str(value)).is_file():
                return value if value in key.choices else self._path(str(value))
        return value

    def _program(self, name: str, program: UserProgram) -> dict[str, object]:
        code, allowance = program.code, program.allowance
        assert isinstance(code, Sources)
        # A program given by its path has a macro for a parameter only if that is set.
        stated = {k: v[0] for grid in self._experiment.grids for k, v in grid.items()}
        table: dict[str, object] = {
            "sources": [self._path(file) for file in code.files],
            "compile_commands": code.project and self._project(code.project),
            "include": [self._path(folder) for folder in code.include],
            "defines": code.defines,
            "cflags": list(expanded(code.cflags, code.folder)),
            "freestanding": code.freestanding,
            "files": {name: self._path(file) for name, file in allowance.files.items()},
            "stack": allowance.stack_bytes * (allowance.stack_bytes != Allowance.stack_bytes),
            "heap": allowance.heap_bytes * (allowance.heap_bytes != Allowance.heap_bytes),
            "devices": program.devices,
            "check": program.checker and self._path(program.checker.file),
            "params": {
                key.name: _declared(key, stated)
                for key in program.own_parameters
                if key.default is not None or key.name in stated
            },
        }
        if program.stdin and program.stdin_is_text:
            table["stdin"] = program.stdin.decode()
        elif program.stdin:
            table["stdin_file"] = f"{name}.stdin"
        given = {} if program.args is None else {"args": program.args}
        return {key: value for key, value in table.items() if value} | given


def _declared(key: Key, stated: Mapping[str, Value]) -> object:
    if key.default is None:
        return stated[key.name]
    plain = asdict(Key("", key.kind, None, ""))
    given = {name: value for name, value in asdict(key).items() if value != plain[name]}
    return {"kind": key.kind} | {name: given[name] for name in _KEY_ENTRIES if name in given}


def _by_table(values: Mapping[str, object]) -> dict[str, dict[str, object]]:
    tables: dict[str, dict[str, object]] = {}
    for column, value in sorted(values.items(), key=lambda item: "." in item[0]):
        if column not in ("workload", "machine", "seed"):
            tables.setdefault("set" if "." in column else "params", {})[column] = value
    return tables
