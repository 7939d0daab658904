"""Gives a point's machine the clock and latencies that its design can meet."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from opgain.backends import Backend
from opgain.base.errors import ImpossibleError
from opgain.base.keys import Key, Value
from opgain.devices.circuits import Circuits
from opgain.devices.fpga import fpga_work
from opgain.devices.in_core.cost import CoreCost
from opgain.devices.in_core.pace import CorePace
from opgain.devices.members import Member, Members
from opgain.devices.pace import Pace
from opgain.experiment import Experiment
from opgain.hardware.block import Block
from opgain.hardware.fpga.mapper import Mapper
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.accel import parts_of
from opgain.model.columns import ESTIMATED_CLOCK, TOO_FAST
from opgain.model.design import Limit
from opgain.model.design_keys import IMPLEMENTATION, IN_CORE, for_simulator, keys_from_synthesis
from opgain.model.job import Machine, Region
from opgain.model.workload import Params
from opgain.plugins.model import Device, Extension
from opgain.runner.packing import Packed, Packer


@dataclass(frozen=True, slots=True, eq=False)
class Hardware:
    name: str
    keys: Machine
    """Without the keys of the plug-ins that the program is known not to use."""
    identity: Packed
    """Of the planner's `keys`."""
    by_hand: Collection[str]


@dataclass(frozen=True, slots=True)
class Usage:
    """The design that a program uses, or is expected to."""

    members: tuple[Member, ...]
    sizes: tuple[tuple[str, Value | None], ...]
    """The parameters that decide their hardware."""

    @classmethod
    def of(cls, members: Iterable[Member], params: Params) -> "Usage":
        members = tuple(members)
        names = (name for member in members for name in member.sized_by)
        return cls(members, tuple((name, params.get(name)) for name in names))


@dataclass(frozen=True, slots=True, eq=False)
class Paced:
    usage: Usage
    machine: Machine
    """As it is simulated."""
    identity: Packed
    """As the results show it. A word `synthesis` stays, so that it is one value of its axis."""
    limits: tuple[Limit, ...]
    decided: Mapping[str, int]
    """The keys that were left to the design, whether or not it changed them."""
    added_cycles: Mapping[str, Mapping[str, int]]
    """By extension and unit, what its instructions take beyond the latency."""
    derived: tuple[str, ...] = ()
    """The unset keys that it changed."""
    core: CoreCost | None = None
    """Of Ibex with the design's instructions, if they are priced there."""

    def agrees_with(self, other: "Paced") -> bool:
        """Whether a run on the other's machine is also one on this."""
        return self.added_cycles.items() <= other.added_cycles.items() and all(
            other.machine[name] == value for name, value in self.decided.items()
        )

    def flags(self) -> Iterator[str]:
        if any(limit.is_exceeded(self.machine) for limit in self.limits):
            yield TOO_FAST
        if any(
            limit.is_estimate and self.decided.get(limit.key) == limit.best for limit in self.limits
        ):
            yield ESTIMATED_CLOCK


class Pacer:
    def __init__(self, experiment: Experiment, keys: Mapping[str, Key], backend: Backend) -> None:
        self.members, self.circuits = Members(experiment.plugins), Circuits()
        self._has_variants = "accel" in experiment.columns
        self._keys, self._backend = keys, backend
        self.packer = Packer(keys)
        self._pace = Pace(keys, self.circuits)
        self._core_pace = CorePace(self._pace, experiment.plugins)

    def expected(self, params: Params, devices: Iterable[str], may_use_added: bool) -> Usage:
        """As far as can be told before the run. A wrong guess costs a second run, and no more."""
        accel = params.get("accel")
        words: list[object] = [*parts_of(accel), *devices]
        is_software = accel == "none" and self._has_variants
        if may_use_added and not (is_software or self.members.all_named(accel)):
            words += (plugin.name for plugin in self.members.plugins.added)
        members: dict[str, Member] = {}
        for member in filter(None, map(self.members.named, words)):
            members.setdefault(member.plugin.name, member)
        return Usage.of(members.values(), params)

    def used(self, params: Params, regions: Collection[Region]) -> Usage:
        counters = next(iter(regions)).counters if len(regions) == 1 else self._summed(regions)
        return Usage.of(self.members.used(params.get("accel"), counters), params)

    def _summed(self, regions: Iterable[Region]) -> Mapping[str, int]:
        counters: Counter[str] = Counter()
        for region in regions:
            counters.update(region.counters)
            # Which device raised an interrupt is judged region by region.
            used = (one.name for one in self.members.plugins.used(region.counters))
            counters.update(f"bus.accesses.{name}" for name in used)
        return counters

    def paced(self, stated: Hardware, usage: Usage) -> Paced:
        """Raises ImpossibleError if the design lacks what a key asks of it."""
        params = dict(usage.sizes)
        point, core = (usage.members, params, stated.keys, stated.by_hand), None
        if stated.keys.get(IN_CORE.name):
            (decided, limits, added), core = self._core_pace.values(*point)
        else:
            decided, limits, added = self._pace.values(*point)
        machine = with_placeholders(stated.keys, self._keys)
        unpaced = Paced(usage, machine, stated.identity, limits, decided, added, core=core)
        if all(stated.keys[name] == value for name, value in decided.items()):
            return unpaced
        try:
            return self._with(unpaced, stated, decided)
        except ImpossibleError:
            # A real core's unit is as fast as it is. The run is then flagged.
            asked = keys_from_synthesis(stated.keys)
            return self._with(unpaced, stated, {k: decided[k] for k in asked if k in decided})

    def _with(self, unpaced: Paced, stated: Hardware, decided: Mapping[str, int]) -> Paced:
        machine = {**unpaced.machine, **decided}
        self._backend.check(for_simulator(machine))
        derived = {
            name: value
            for name, value in decided.items()
            if isinstance(stated.keys[name], int) and stated.keys[name] != value
        }
        identity = self.packer.pack(stated.name, {**stated.keys, **derived})
        return replace(
            unpaced, machine=machine, identity=identity, decided=decided, derived=tuple(derived)
        )

    def work(
        self, stated: Hardware, usage: Usage, every_design: bool
    ) -> Iterator[tuple[Synthesiser, Block]]:
        for member in usage.members:
            circuit = self.circuits.of(member, dict(usage.sizes), stated.keys)
            if circuit and (
                every_design or self._pace.is_synthesised(circuit, stated.keys, stated.by_hand)
            ):
                yield from ((circuit.synthesiser, block) for block in circuit.blocks)

    def fpga_work(self, stated: Hardware, usage: Usage) -> Iterator[tuple[Mapper, Block]]:
        for member in usage.members:
            if circuit := self.circuits.of(member, dict(usage.sizes), stated.keys):
                yield from fpga_work(circuit, stated.keys)


def with_placeholders(machine: Machine, keys: Mapping[str, Key]) -> Machine:
    """For the keys that say `synthesis`, before that has run or where nothing uses them."""
    defaults = {name: keys[name].default for name in keys_from_synthesis(machine)}
    if not defaults:
        return machine
    return {**machine, **{k: v if isinstance(v, int) else 1 for k, v in defaults.items()}}


def check_implementation(plugin: Extension | Device, machine: Machine) -> None:
    asked = machine.get(IMPLEMENTATION.name)
    if asked is not None and asked != plugin.implementation_on(machine):
        lacking = "Verilog that runs" if plugin.sources else "model"
        raise ImpossibleError(
            f"{plugin.name} has no {lacking}, so {IMPLEMENTATION.name} cannot be {asked}."
        )
