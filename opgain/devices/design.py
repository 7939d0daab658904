"""Names and prices a run's design, from the hardware that its region 0 used."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from opgain.accelerators.accelerator import FieldUnknownError
from opgain.base.keys import Key, Value
from opgain.base.wording import find_name
from opgain.devices.circuits import Circuits, keys_of_the_core
from opgain.devices.cost import Cost, Pricer, summed
from opgain.devices.fpga import fpga_cost
from opgain.devices.in_core.cost import CoreCost
from opgain.devices.members import Member, Members
from opgain.model.accel import parts_of
from opgain.model.design import Design, DesignKind
from opgain.model.design_keys import DESIGN_KEYS, FPGA
from opgain.model.job import Machine
from opgain.model.workload import Params

SOFTWARE = "software"

_Items = tuple[tuple[str, Value | None], ...]


class Designs:
    """`table` and `parameters` are as for a `Pricer`."""

    def __init__(
        self,
        members: Members,
        circuits: Circuits,
        table: Path | None = None,
        parameters: Iterable[str] = (),
    ) -> None:
        self._members = members
        self.circuits = circuits
        self.pricer = Pricer(members, circuits, table, parameters)
        self._cost_keys = lru_cache(None)(_cost_keys)
        # A user's table may hold results for any point; otherwise sizes and own keys decide.
        self._any_key_counts = table is not None
        self._design = lru_cache(4096)(self._make)

    def of_run(
        self,
        params: Params,
        machine: Machine,
        counters: Mapping[str, int],
        derived: tuple[str, ...] = (),
        core: CoreCost | None = None,
    ) -> Design:
        """`counters` are those of region 0. The keys in `derived` were unset, and name nothing.

        `core` is Ibex with the design's instructions, if they are priced there.
        """
        accel, used = str(params.get("accel") or "none"), self.members_of(params, counters)
        if self._any_key_counts:
            every = tuple(params.items()), tuple(machine.items())
            return self._design(accel, used, *every, derived, core)
        sizes = tuple((name, params.get(name)) for member in used for name in member.sized_by)
        names = (name for member in used for name in self._cost_keys(member))
        keys = tuple((name, machine[name]) for name in names if name in machine)
        return self._design(accel, used, sizes, keys, derived, core)

    def members_of(self, params: Params, counters: Mapping[str, int]) -> tuple[Member, ...]:
        accel = str(params.get("accel") or "none")
        used = self._members.used(accel, counters)
        if used and len(parts_of(accel)) > 1:  # it has one cost, even where a part lies idle
            ran = [member.plugin.name for member in used]
            named = {one.plugin.name: one for one in self._members.all_named(accel)}
            used += tuple(member for name, member in named.items() if name not in ran)
        return used

    def _make(
        self,
        accel: str,
        members: tuple[Member, ...],
        params: _Items,
        keys: _Items,
        derived: Collection[str],
        core: CoreCost | None,
    ) -> Design:
        machine = {name: value for name, value in keys if value is not None}
        stated = {name: value for name, value in machine.items() if name not in derived}
        name = self._name(accel, members, stated)
        if not members:
            return Design(name, "software", 0, None, 0)
        kind: DesignKind = "device" if any(one.is_device for one in members) else "instruction"
        try:
            costs = [self.pricer.price(member, dict(params), machine) for member in members]
        except FieldUnknownError:
            return Design(name, kind, None, None)
        if None in costs:
            return Design(name, kind, None, None)
        if core:
            pairs = zip(members, costs, strict=True)
            costs += _in_the_core([one for m, one in pairs if one and not m.is_device], core)
        cost = summed(filter(None, costs))
        gates, estimated = _plain(cost.total), _plain(cost.estimated)
        circuits = (self.circuits.of(member, dict(params), machine) for member in members)
        fpga = fpga_cost(circuits, machine) if FPGA.name in machine else None
        return Design(name, kind, gates, cost.source, estimated, cost.synthesis, fpga)

    def _name(self, accel: str, members: Sequence[Member], machine: Machine) -> str:
        titles = {member.name: title(member, machine) for member in members}
        chosen = {part: find_name(part, titles) for part in parts_of(accel)}
        if chosen and not any(chosen.values()):
            changes = [text for one in members for text in _changes(one, machine)]
            return _with_keys(" + ".join(map(self._label, chosen)), changes)
        named = [titles[name] if name else self._label(part) for part, name in chosen.items()]
        further = (text for name, text in titles.items() if name not in chosen.values())
        return " + ".join([*named, *further]) or SOFTWARE

    def _label(self, part: str) -> str:
        """Of a variant of a user's program, or of hardware that region 0 left idle."""
        member = self._members.named(part)
        return member.label if member and member.name == part else part


def _in_the_core(instructions: Sequence[Cost], core: CoreCost) -> list[Cost]:
    """What they add there beyond their own gates."""
    alone = summed(instructions)
    gates = core.charged_gates(alone.total)
    if not instructions or gates == alone.total:
        return []
    further = gates - alone.total
    figures = alone.synthesis and replace(alone.synthesis, gates=further)
    # A difference of two whole cores has their noise, so verdicts must doubt it as an estimate.
    return [Cost({"in the core": further}, "synthesis", gates - alone.estimated, figures)]


def title(member: Member, machine: Machine) -> str:
    """Its label, with its own keys that are not at their defaults."""
    return _with_keys(member.label, list(_changes(member, machine)))


def _changes(member: Member, machine: Machine) -> Iterator[str]:
    keys = member.plugin.own_keys
    words = [key.name.rpartition(".")[2] for key in keys]
    for key, word in zip(keys, words, strict=True):
        value = machine.get(key.name, key.default)
        if value is not None and value != key.default:
            name = key.name.partition(".")[2] if words.count(word) > 1 else word
            yield _setting(key, name.replace("_", " ").replace(".", " "), value)


def _cost_keys(member: Member) -> list[str]:
    names = [key.name for key in (*member.plugin.own_keys, *DESIGN_KEYS)]
    return list(dict.fromkeys([*names, *keys_of_the_core(member)]))


def _plain(gates: float) -> float:
    return int(gates) if float(gates).is_integer() else gates


def _setting(key: Key, name: str, value: Value) -> str:
    if isinstance(value, bool):
        return name if value else f"no {name}"
    if key.kind == "file":
        return f"{name} {Path(str(value)).name}"
    return f"{name} {key.format(value).removesuffix('.0')}"


def _with_keys(label: str, changes: list[str]) -> str:
    return f"{label} ({', '.join(changes)})" if changes else label
