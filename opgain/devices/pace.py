"""The clock, latencies and intervals that a design's critical paths allow."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from opgain.base.errors import ImpossibleError
from opgain.base.keys import Key
from opgain.devices.circuits import Circuit, Circuits, unit_names
from opgain.devices.members import Member
from opgain.model.design import CLOCK, CORE_CLOCK, Limit
from opgain.model.design_keys import LIBERTY, SYNTHESIS
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.plugins.model import Extension, beside_an_access

_MOST_ADDED_CYCLES = 255
"""OPGAIN_MAX_EXTRA_LATENCY."""
ACCESS_SHARE = 0.7
"""What an access leaves of a cycle for logic on a two-stage core. Ibex's own constraints for
synthesis let a load's data come at 30% of the period, and want a store's at 70%."""


class Allowed(NamedTuple):
    values: dict[str, int]
    """Of each key that is left to opgain."""
    limits: tuple[Limit, ...]
    added_cycles: dict[str, dict[str, int]]
    """By extension and unit of the core's own, what its instructions take beyond the latency."""


def whole_cycles(nanoseconds: float, mhz: float) -> int:
    return max(math.ceil(round(nanoseconds * mhz / 1000, 9)), 1)


def is_pace(key: str) -> bool:
    """Whether a critical path may decide it."""
    return key == CLOCK or (key.startswith("units.") and not key.endswith(".count"))


class Pace:
    """Wherever it is an argument, `by_hand` has the keys that a user's files or options set."""

    def __init__(self, keys: Mapping[str, Key], circuits: Circuits) -> None:
        self._keys, self._circuits = keys, circuits
        self._timed_keys = lru_cache(None)(_timed_keys)

    def values(
        self, members: Sequence[Member], params: Params, machine: Machine, by_hand: Collection[str]
    ) -> Allowed:
        """Raises ImpossibleError if a key cannot have the value that it needs."""
        limits: dict[str, Limit] = {}
        added: dict[str, dict[str, int]] = {}
        for member in members:
            for limit in self._limits(member, params, machine, by_hand):
                if _whole_path(limit) >= _whole_path(limits.get(limit.key, limit)):
                    limits[limit.key] = limit
                if limit.slows and (unit := self._timed_keys(member)[limit.key]):
                    cycles = {
                        unit: limit.added,
                        beside_an_access(unit): 1 * bool(limit.access_share),
                    }
                    of_plugin = added.setdefault(member.plugin.name, {})
                    of_plugin.update(pair for pair in cycles.items() if pair[1])
        values: dict[str, int] = {}
        for key in dict.fromkeys(key for member in members for key in self._timed_keys(member)):
            if key == CLOCK:
                values |= _clock(limits.get(key), machine, by_hand)
            elif self._is_settable(key) and key in machine:
                values |= self._unit(key, limits.get(key), machine, by_hand)
        return Allowed(values, tuple(limits.values()), added)

    def is_synthesised(self, circuit: Circuit, machine: Machine, by_hand: Collection[str]) -> bool:
        """Whether its paths come from synthesis."""
        keys = self._timed_keys(circuit.member)
        # An estimated path is in the default cells.
        if LIBERTY.name in machine or any(machine.get(key) == SYNTHESIS for key in keys):
            return True
        if circuit.is_synthesised(machine) or circuit.is_recorded:
            return True
        # Who turns synthesis off for a design of their own, and states its pace, needs no tool.
        only_clocked = _only_clocked(circuit)
        needed = [key for key, unit in keys.items() if unit not in only_clocked]
        needed += [CORE_CLOCK] * bool(circuit.clocked_units)
        return not circuit.member.has_checked_bill and any(key not in by_hand for key in needed)

    def _limits(
        self, member: Member, params: Params, machine: Machine, by_hand: Collection[str]
    ) -> Iterator[Limit]:
        keys, circuit = self._timed_keys(member), self._circuits.of(member, params, machine)
        if circuit is None:
            for key in keys:
                if machine.get(key) == SYNTHESIS:
                    raise ImpossibleError(
                        f'{key} = "{SYNTHESIS}" needs the Verilog of {member.plugin.name}; name it '
                        f"under verilog in {member.plugin.file}, or give a number."
                    )
            return
        is_estimate = not self.is_synthesised(circuit, machine, by_hand)
        paths = circuit.estimated_paths if is_estimate else circuit.paths
        _refuse_set_latencies(circuit, machine)
        if circuit.clocked_units and not is_estimate and sum(circuit.clocked_path):
            best = math.floor(1000 / sum(circuit.clocked_path))
            yield Limit(CORE_CLOCK, best, *circuit.clocked_path, is_estimate=False)
        for key, unit in keys.items():
            # A unit that is only wires fits wherever the core's own do.
            if path := paths.get(unit):
                total = path + circuit.margin
                best = (
                    math.floor(1000 / total)
                    if key == CLOCK
                    else whole_cycles(total, int(machine["core.mhz"]))
                )
                added = 0 if self._is_settable(key) else max(best - int(machine[key]), 0)
                if added > _MOST_ADDED_CYCLES:
                    raise ImpossibleError(
                        f"{member.plugin.name} needs {best} cycles on the unit {unit}, and the "
                        f"most is {int(machine[key]) + _MOST_ADDED_CYCLES}."
                    )
                limit = Limit(key, best, path, circuit.margin, is_estimate, added)
                if unit and self._misses_its_access(member, unit, limit, machine, by_hand):
                    limit = replace(limit, access_share=ACCESS_SHARE)
                yield limit

    def _misses_its_access(
        self, member: Member, unit: str, limit: Limit, machine: Machine, by_hand: Collection[str]
    ) -> bool:
        """A two-stage core lets a unit of latency 1 work within its access's cycles."""
        instructions = member.plugin.instructions if isinstance(member.plugin, Extension) else ()
        has_access = any(item.memory and item.unit == unit for item in instructions)
        if not has_access or machine.get("core.pipeline") != "two-stage":
            return False
        latency = machine[limit.key]
        if self._is_settable(limit.key):
            latency = self._unit(limit.key, limit, machine, by_hand).get(limit.key, latency)
        needed = whole_cycles(_whole_path(limit) / ACCESS_SHARE, int(machine["core.mhz"]))
        return latency == 1 and needed > 1

    def _is_settable(self, key: str) -> bool:
        """A unit that also runs the core's own instructions keeps its latency for them."""
        return SYNTHESIS in self._keys[key].choices

    def _unit(
        self, key: str, limit: Limit | None, machine: Machine, by_hand: Collection[str]
    ) -> dict[str, int]:
        """A shipped machine's own unit may be slower than its path demands, and then stays so."""
        needed, values = limit.best if limit else 1, {}
        if machine[key] == SYNTHESIS:
            values[key] = needed
        elif key not in by_hand:
            values[key] = max(needed, int(machine[key]))
        latency = int(values.get(key, machine[key]))
        if latency > (most := self._keys[key].high or math.inf):
            raise ImpossibleError(f"Synthesis gives {key} = {latency}, and the most is {most}.")
        interval = f"{key.removesuffix('latency')}interval"
        if interval not in by_hand:
            # Its Verilog has no pipeline registers, so it holds its operands until the result.
            values[interval] = max(min(needed, latency), int(machine[interval]))
        return values


def _whole_path(limit: Limit) -> float:
    return limit.nanoseconds + limit.margin


def _only_clocked(circuit: Circuit) -> set[str | None]:
    """The units on which all of its instructions are clocked."""
    others = {block.unit for block in circuit.structure.blocks if not block.is_clocked_unit}
    return {block.unit for block in circuit.clocked_units} - others


def _refuse_set_latencies(circuit: Circuit, machine: Machine) -> None:
    """Sweeping one would change nothing, and look like a finding."""
    units = _only_clocked(circuit)
    for key in circuit.member.plugin.brought_keys if units else ():
        is_idle = is_pace(key.name) and key.name.split(".")[1] in units
        if is_idle and machine.get(key.name, 1) not in (1, SYNTHESIS):
            raise ImpossibleError(
                f"{key.name} would change nothing, since a clocked instruction takes the cycles "
                "of its handshake; leave it unset."
            )


def _timed_keys(member: Member) -> dict[str, str | None]:
    """The keys that its paths bound, each with its unit."""
    if member.is_device:
        return {CLOCK: None}
    return {f"units.{unit}.latency": unit for unit in unit_names(member.plugin)}


def _clock(limit: Limit | None, machine: Machine, by_hand: Collection[str]) -> dict[str, int]:
    is_asked = machine[CLOCK] == SYNTHESIS
    if not is_asked and CLOCK in by_hand:
        return {}
    if limit is None:
        return {CLOCK: int(machine["core.mhz" if is_asked else CLOCK])}
    best = max(limit.best, 1)
    return {CLOCK: best if is_asked else min(best, int(machine["core.mhz"]))}
