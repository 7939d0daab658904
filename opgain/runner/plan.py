"""From an experiment to its points."""

import itertools
import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from opgain.backends import Backend
from opgain.base.errors import ImpossibleError, InputError, located
from opgain.base.keys import Key, Value
from opgain.base.watch import InputWatch, current_watch
from opgain.base.wording import shown
from opgain.devices.members import Member
from opgain.devices.pace import is_pace
from opgain.experiment import Experiment
from opgain.experiment.axes import Axes
from opgain.experiment.catalogue import SuiteWorkload
from opgain.hardware.block import Block
from opgain.hardware.fpga.mapper import Mapper
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.accel import parts_of
from opgain.model.columns import ENERGY, ON_FPGA
from opgain.model.design_keys import FPGA, SYNTHESISED_GATES, asks_for_synthesis, for_simulator
from opgain.model.energy_keys import MEASURE
from opgain.model.job import Machine, Region
from opgain.model.machine import (
    MachineFile,
    complete,
    defaults,
    isa_of,
    load_machine,
    machine_keys,
)
from opgain.model.rewriting import Rewriting
from opgain.model.workload import Launch, Params, Sources
from opgain.plugins.model import Extension
from opgain.rewrite.naming import named_instructions
from opgain.runner.pacing import (
    Hardware,
    Paced,
    Pacer,
    Usage,
    check_implementation,
    with_placeholders,
)
from opgain.runner.packing import Cells
from opgain.targets import FAMILIES, TARGETS

_REMEMBERED = 4096

Choice = Mapping[str, Value]
"""One value from each axis of a grid."""
_Items = tuple[tuple[str, Value], ...]
_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass(frozen=True, slots=True, eq=False)
class Software:
    workload: str
    params: Params
    identity: tuple[Value | None, ...]
    family: Hashable
    """The same for all seeds."""
    chosen: tuple[Member, ...]
    """The hardware that its `accel` names."""


@dataclass(frozen=True, slots=True, eq=False)
class Point:
    software: Software
    hardware: Hardware
    """As the user stated it."""
    launch: Launch
    paced: Paced
    """With what the design decides."""
    identity: Hashable
    """Equal for points that coincide."""
    withdrawn: Rewriting | None = None
    """What made its program slower, if that is therefore left as it was."""


def _remembered(function: _Function) -> _Function:
    return lru_cache(_REMEMBERED)(function)  # type: ignore[return-value]


class Planner:
    """A sweep may have a million points, so each step remembers its recent answers."""

    def __init__(self, experiment: Experiment, backend: Backend) -> None:
        self.experiment = experiment
        self.keys = machine_keys(experiment.plugins.keys())
        self.watch = current_watch() or InputWatch()
        self.backend = backend
        self._launch_keys = [
            name
            for name in self.keys
            if name.startswith(("coprocessor.", "extension.")) or name in ("bus.bytes", "bus.burst")
        ]
        self._machines = self._load_machines()
        self.pacer = Pacer(experiment, self.keys, backend)
        added = experiment.plugins.added
        # If one point asks for synthesis, all get it, so that a design has one cost in a sweep.
        self._synthesises_all = any(
            SYNTHESISED_GATES.name not in one and asks_for_synthesis(one)
            for one in self._settings()
        )
        self.on_fpga = any(FPGA.name in one for one in self._settings())
        if self.on_fpga:
            _refuse_names(experiment, FPGA.name, ON_FPGA)
        self.measures_energy = any(one.get(MEASURE.name) for one in self._settings())
        if self.measures_energy:
            _refuse_names(experiment, MEASURE.name, ENERGY)
        self._may_run_tools = any(map(asks_for_synthesis, self._settings())) or any(
            plugin.verilog for plugin in added
        )
        self._sets_pace_in_part = any(
            is_pace(name) and name not in grid
            for name in (*experiment.columns, *experiment.baseline)
            for grid in experiment.grids
        )
        self._stated_by_extensions = frozenset(
            name
            for plugin in added
            if isinstance(plugin, Extension)
            for unit in plugin.units
            for name in unit.stated
        )
        self._added_names = {
            name for one in added for name in (one.name, *(e.name for e in one.suite))
        }
        self.forget()

    def forget(self) -> None:
        """Starts afresh on remembering answers, which frees those that it has."""
        self.parameters_of = _remembered(self._parameters_of)
        self._software = _remembered(self.watch.over(self._resolve_software))
        self._machine = _remembered(self._resolve_machine)
        self._launch = _remembered(self.watch.over(self._make_launch))
        self._idle_keys = _remembered(self._keys_of_absent_plugins)
        self._hardware = _remembered(self._fit_hardware)
        self._expected = _remembered(self._expect_usage)
        self._paced = _remembered(self.watch.over(self.pacer.paced))

    def choices(self) -> Iterator[Choice]:
        for grid in self.experiment.grids:
            columns = _slowest_first(grid)
            for values in itertools.product(*(grid[column] for column in columns)):
                yield dict(zip(columns, values, strict=True))

    def choice(self, number: int) -> Choice:
        """The one that `choices` gives after so many others."""
        for grid in self.experiment.grids:
            if number < (size := math.prod(map(len, grid.values()))):
                break
            number -= size
        choice = {}
        for column in _slowest_first(grid):
            size //= len(grid[column])
            place, number = divmod(number, size)
            choice[column] = grid[column][place]
        return choice

    def check_files(self) -> None:
        """Tries each curve or formula file, so that a bad one is refused before anything runs."""
        parameters = (key for one in self.experiment.workloads.values() for key in one.parameters)
        files = {key.name: key for key in (*parameters, *self.keys.values()) if key.kind == "file"}
        for grid in self.experiment.grids:
            first = {column: values[0] for column, values in grid.items()}
            for column in grid.keys() & files.keys():
                for value in grid[column]:
                    if value not in files[column].choices:
                        with suppress(ImpossibleError):
                            self._stated({**first, column: value})

    def point(self, choice: Choice) -> Point:
        """Raises ImpossibleError if the values cannot go together, or the design meet them."""
        software, hardware, launch, usage = self._stated(choice)
        paced = self._paced(hardware, usage)
        return Point(software, hardware, launch, paced, self._identity(software, hardware, usage))

    def identity(self, choice: Choice) -> Hashable:
        """That of its point, as a rule without any synthesis. Raises ImpossibleError."""
        software, hardware, _, usage = self._stated(choice)
        return self._identity(software, hardware, usage)

    def _identity(self, software: Software, hardware: Hardware, usage: Usage) -> Hashable:
        if self._sets_pace_in_part:  # an unset key and one set to its default may then differ
            return software.identity, self._paced(hardware, usage).identity
        return software.identity, hardware.identity

    def _stated(self, choice: Choice) -> tuple[Software, Hardware, Launch, Usage]:
        params, settings = [], []
        for item in choice.items():
            if "." in item[0]:
                settings.append(item)
            elif item[0] not in ("workload", "machine"):
                params.append(item)
        software = self._software(str(choice["workload"]), tuple(params))
        machine = (str(choice.get("machine", self.backend.default_machine)), tuple(settings))
        values, visible = self._machine(*machine)
        self._check_isa(software, isa_of(values))
        launch = self._launch(software, visible)
        devices = tuple(launch.devices)
        hardware = self._hardware(*machine, devices, self._may_use_added(software))
        if isinstance(launch.program, Sources) and launch.program.rewrite:
            named_instructions(launch.program.rewrite, self.experiment.plugins, hardware.keys)
        usage = self._expected(software, devices)
        for member in usage.members:
            check_implementation(member.plugin, hardware.keys)
        return software, hardware, launch, usage

    def synthesis_work(
        self, where: Callable[[Choice], bool] | None = None, every_design: bool = False
    ) -> list[tuple[Synthesiser, Block]]:
        """What the wanted points need to have synthesised. A block may come more than once.

        With `every_design`, also the blocks of those for which an estimate would do.
        """
        work = []
        for hardware, usage in self._designs(where) if every_design or self._may_run_tools else ():
            with suppress(ImpossibleError):
                work += self.watch.over(list)(self.pacer.work(hardware, usage, every_design))
        return work

    def fpga_work(self, where: Callable[[Choice], bool] | None) -> list[tuple[Mapper, Block]]:
        """What they need to have mapped to an FPGA."""
        work = []
        for hardware, usage in self._designs(where) if self.on_fpga else ():
            with suppress(ImpossibleError):
                work += self.watch.over(list)(self.pacer.fpga_work(hardware, usage))
        return work

    def _designs(self, where: Callable[[Choice], bool] | None) -> list[tuple[Hardware, Usage]]:
        designs: dict[tuple[Hashable, Usage], Hardware] = {}
        for choice in filter(where, self.choices()):
            with suppress(ImpossibleError):
                _, hardware, _, usage = self._stated(choice)
                designs.setdefault((hardware.identity, usage), hardware)
        return [(hardware, usage) for (_, usage), hardware in designs.items()]

    def settled(self, point: Point, regions: Collection[Region]) -> Point:
        """With the design that its program did use. Raises ImpossibleError as `point` does."""
        usage = self.pacer.used(point.software.params, regions)
        if usage == point.paced.usage:
            return point
        return replace(point, paced=self._paced(point.hardware, usage))

    def launch_as(self, point: Point, accel: str) -> Launch:
        """With another `accel`. Raises InputError if its workload has no such variant."""
        workload, machine = self.experiment.workloads[point.software.workload], point.hardware.keys
        given = {name: value for name, value in point.software.params.items() if value is not None}
        visible = {key: machine[key] for key in self._launch_keys if key in machine}
        return workload.launch(workload.resolve({**given, "accel": accel}), visible)

    @property
    def machines(self) -> dict[str, dict[str, Value]]:
        """By name, each machine's values before any key was set."""
        return {file.name: dict(file.values) for file in self._machines.values()}

    def machine_name(self, word: str) -> str:
        return self._machines[word].name

    def _settings(self) -> Iterator[Machine]:
        """Each machine's values, then each value that the experiment gives a key."""
        yield from (file.values for file in self._machines.values())
        for name in self.keys.keys() & self.experiment.columns:
            yield from ({name: value} for value in self.experiment.values(name))

    def _load_machines(self) -> dict[str, MachineFile]:
        """With the defaults filled in, and names that tell them apart."""
        experiment = self.experiment
        words = list(experiment.values("machine"))
        if not all("machine" in grid for grid in experiment.grids):
            words.append(self.backend.default_machine)
        if "machine" in experiment.baseline:
            words.append(experiment.baseline["machine"])
        files = {str(word): load_machine(str(word), self.keys) for word in words}
        names = [file.name for file in files.values()]
        return {
            word: replace(
                file,
                name=file.name if names.count(file.name) == 1 else word,
                values={**defaults(self.keys), **file.values},
            )
            for word, file in files.items()
        }

    def _parameters_of(self, workload: str) -> dict[str, Key]:
        return {key.name: key for key in self.experiment.workloads[workload].parameters}

    def _resolve_software(self, name: str, given: _Items) -> Software:
        workload, keys = self.experiment.workloads[name], self.parameters_of(name)
        try:
            values = {word: keys[word].parse(value) for word, value in given if word in keys}
        except InputError as error:  # the value is meant for another of the sweep's workloads
            raise ImpossibleError(f"For {name}, {error}") from None
        with located(self.experiment.file):
            params = workload.resolve(values)
        family = (name, *(params.get(word) for word in keys if word != "seed"))
        chosen = self.pacer.members.all_named(params.get("accel"))
        return Software(name, params, (*family, params.get("seed")), family, chosen)

    def _resolve_machine(self, word: str, settings: _Items) -> tuple[Machine, Cells]:
        """The machine, and its values of the keys that a workload may read."""
        file, given = self._machines[word], dict(settings)
        machine = complete({**file.values, **given}, file.by_hand.union(given))
        if self._synthesises_all:
            machine.setdefault(SYNTHESISED_GATES.name, True)
        self.backend.check(for_simulator(with_placeholders(machine, self.keys)))
        if machine.get(MEASURE.name):
            from opgain.runner.energy.assumptions import with_assumptions  # slow to import

            machine = self.watch.over(with_assumptions)(machine, self.backend)
        return machine, tuple(map(machine.get, self._launch_keys))

    def _check_isa(self, software: Software, isa: str) -> None:
        is_suite = isinstance(self.experiment.workloads[software.workload], SuiteWorkload)
        for member in software.chosen:
            plugin = member.plugin
            if not isinstance(plugin, Extension) or plugin.serves(TARGETS[isa].family):
                continue
            # A user's variant may have the name of something that nobody asked for.
            if is_suite or (plugin.standard and plugin in self.experiment.plugins.added):
                needed = FAMILIES[str(plugin.only)]
                raise ImpossibleError(
                    f"accel={member.name} exists only on {needed.title}; "
                    f"set core.isa = {needed.name}, or choose another accel."
                )

    def _make_launch(self, software: Software, visible: Cells) -> Launch:
        pairs = zip(self._launch_keys, visible, strict=True)
        machine = {key: value for key, value in pairs if value is not None}
        return self.experiment.workloads[software.workload].launch(software.params, machine)

    def _may_use_added(self, software: Software) -> bool:
        """The suite uses a user's plug-in only where a parameter names it."""
        if not isinstance(self.experiment.workloads[software.workload], SuiteWorkload):
            return True
        if not self._added_names:
            return False
        names = (*software.params.values(), *parts_of(software.params.get("accel")))
        return not self._added_names.isdisjoint(names)

    def _expect_usage(self, software: Software, devices: tuple[str, ...]) -> Usage:
        return self.pacer.expected(software.params, devices, self._may_use_added(software))

    def _keys_of_absent_plugins(self, devices: tuple[str, ...], may_use_added: bool) -> list[str]:
        plugins = self.experiment.plugins
        return [
            key.name
            for plugin in (*plugins.devices, *plugins.added)
            if plugin.name not in devices and not (may_use_added and plugin in plugins.added)
            for key in plugin.brought_keys
        ]

    def _fit_hardware(
        self, word: str, settings: _Items, devices: tuple[str, ...], may_use_added: bool
    ) -> Hardware:
        machine = dict(self._machine(word, settings)[0])
        for key in self._idle_keys(devices, may_use_added):
            machine.pop(key, None)
        name = self.machine_name(word)
        by_hand = {*self._machines[word].by_hand, *dict(settings), *self._stated_by_extensions}
        return Hardware(name, machine, self.pacer.packer.pack(name, machine), by_hand)


def _slowest_first(grid: Axes) -> list[str]:
    """Machines vary fastest, so that runs of one program on one input come together."""
    return sorted(grid, key=lambda name: ("." in name, name == "machine", name == "seed"))


def describe(choice: Mapping[str, Value | None]) -> str:
    """A point for a message, as `accel=mulgf core.width=2`."""
    return " ".join(
        f"{name}={value if isinstance(value, str) else shown(value)}"
        for name, value in choice.items()
        if value is not None
    )


def _refuse_names(experiment: Experiment, key: str, columns: Collection[str]) -> None:
    parameters = (own for one in experiment.workloads.values() for own in one.parameters)
    for name in (*(own.name for own in parameters), *(one.name for one in experiment.derived)):
        if name.lower() in columns:
            raise InputError(f"With {key}, {name} is a column of opgain's; rename yours.")
