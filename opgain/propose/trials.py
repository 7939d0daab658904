"""Measures a set of instructions: the programs are rewritten with them, run and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from opgain.backends.builtin import STALL_CAUSES
from opgain.experiment import Experiment
from opgain.model.design_keys import IMPLEMENTATION, IN_CORE
from opgain.model.job import Machine
from opgain.model.results import Run
from opgain.model.workload import Sources
from opgain.propose.experiment_file import ExperimentFile
from opgain.propose.folder import NAME, Named, write_extension
from opgain.runner.measure import SweepRunner
from opgain.runner.sweep import Sweep, run_sweep
from opgain.workloads import UserProgram

Row = Mapping[str, Any]
_MANY_SOURCES = 8
_NEED_VERILOG = (IN_CORE.name, "energy.measure")


@dataclass(frozen=True)
class Pair:
    """A program's run on one seed, and its baseline's: their cells of the results."""

    before: Row
    after: Row

    @property
    def speedup(self) -> float:
        return float(self.before["microseconds"] / self.after["microseconds"])

    def saved(self, column: str) -> float:
        """As a share of the baseline's cycles."""
        difference = self.before.get(column, 0) - self.after.get(column, 0)
        return float(difference / self.before["cycles"])


@dataclass(frozen=True)
class Measurement:
    pairs: tuple[Pair, ...]
    failures: tuple[str, ...] = ()

    @classmethod
    def of(cls, sweep: Sweep) -> "Measurement":
        rows = [
            {str(name): cell for name, cell in row.dropna().items()}
            for _, row in sweep.table().iterrows()
        ]
        if sweep.failures or sweep.skipped:
            return cls((), (*sweep.failures, *sweep.skipped))
        baselines = {
            (row["workload"], row.get("seed")): row for row in rows if row["accel"] != NAME
        }
        results = baselines | {
            (row["workload"], row.get("seed")): row for row in rows if row["accel"] == NAME
        }
        return cls(tuple(Pair(baselines[point], row) for point, row in results.items()))

    def on(self, seeds: Sequence[int]) -> "Measurement":
        """A program that takes no seed has its one run on all of them."""
        wanted = (one for one in self.pairs if one.before.get("seed", seeds[0]) in seeds)
        return Measurement(tuple(wanted), self.failures)

    @property
    def by_workload(self) -> dict[str, list[Pair]]:
        groups: dict[str, list[Pair]] = {}
        for pair in self.pairs:
            groups.setdefault(pair.before["workload"], []).append(pair)
        return groups

    @property
    def speedups(self) -> dict[str, float]:
        groups = self.by_workload.items()
        return {name: geometric_mean(one.speedup for one in pairs) for name, pairs in groups}

    @property
    def speedup(self) -> float:
        return geometric_mean(self.speedups.values())

    @property
    def is_sound(self) -> bool:
        """Whether every answer was right, and no run slower than its baseline."""
        return not self.failures and all(pair.speedup >= 1 for pair in self.pairs)

    def saved(self, column: str) -> float:
        """The mean over the programs, each of which counts alike."""
        groups = self.by_workload.values()
        return fmean(fmean(one.saved(column) for one in pairs) for pairs in groups)

    @property
    def saved_by_cause(self) -> dict[str, float]:
        return {cause: self.saved(f"cycles.{cause}") for cause in STALL_CAUSES}

    def mean(self, column: str) -> float:
        """Of a run with the instructions, summed over the programs."""
        groups = self.by_workload.values()
        return sum(fmean(one.after.get(column, 0) for one in pairs) for pairs in groups)


class Trials:
    """They run the meanings in C, at the stated latencies, so they need no Verilog tool."""

    def __init__(
        self, file: ExperimentFile, seeds: Sequence[int], machine: Machine, scratch: Path, jobs: int
    ) -> None:
        self._file, self._seeds, self._scratch, self._jobs = file, seeds, scratch, jobs
        self._settings: dict[str, object] = {
            key: False for key in _NEED_VERILOG if machine.get(key)
        }
        if IMPLEMENTATION.name in machine:
            self._settings[IMPLEMENTATION.name] = "model"
        self._known: dict[frozenset[Named], Measurement] = {}
        self._objects: dict[str, dict[Path, Path]] = {}

    def measure(self, instructions: Sequence[Named], only: str | None) -> Measurement:
        key = frozenset(instructions)
        if key not in self._known:
            folder = None
            if instructions:
                folder = self._scratch / f"trial-{len(self._known)}"
                write_extension(folder, instructions, only, with_verilog=False)
            self._known[key] = Measurement.of(self.run(self.experiment(self._seeds, folder)))
        return self._known[key]

    def experiment(self, seeds: Sequence[int], extension: Path | None = None) -> Experiment:
        experiment = self._file.trial(seeds, extension, self._scratch)
        programs = dict(experiment.workloads)
        for name, objects in self._objects.items():
            if isinstance(one := programs[name], UserProgram) and isinstance(one.code, Sources):
                programs[name] = replace(one, code=_with_objects(one.code, objects))
        return replace(experiment, workloads=programs).override(settings=self._settings)

    def spare(self, idle: Mapping[str, Mapping[Path, bytes | None]]) -> None:
        """Takes a large program's idle sources as they are, so that no trial compiles them."""
        for number, (name, objects) in enumerate(idle.items()):
            if sum(one is not None for one in objects.values()) >= _MANY_SOURCES:
                paths = (self._scratch / f"idle-{number}-{k}.o" for k in range(len(objects)))
                self._objects[name] = {source: source for source in objects}
                for (source, content), path in zip(objects.items(), paths, strict=True):
                    if content is not None:
                        path.write_bytes(content)
                        self._objects[name][source] = path

    def baselines(self) -> list[Run]:
        runner = SweepRunner(self.experiment(self._seeds), "builtin", self._jobs)
        return [run for _, _, run, _ in runner.runs()]

    def run(self, experiment: Experiment) -> Sweep:
        return run_sweep(experiment, jobs=self._jobs, break_evens=False)


def _with_objects(sources: Sources, objects: Mapping[Path, Path]) -> Sources:
    """`objects` has every source that is linked, so a project's others need no second look."""
    files = tuple(objects.get(file.absolute(), file) for file in sources.files)
    project = sources.project
    if project is not None:
        own = {file.absolute() for file in sources.files}
        linked = [one for one in project.commands if one.file in objects.keys() - own]
        if len({one.file for one in linked}) < len(linked):  # which build was taken is not known
            return sources
        commands = tuple(replace(one, file=objects[one.file]) for one in linked)
        project = replace(project, commands=commands, is_narrowed=True)
    return replace(sources, files=files, project=project)
