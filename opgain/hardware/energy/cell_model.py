"""What each change of a cell's inputs takes in time and in energy, by its Liberty description."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from opgain.base.errors import InputError
from opgain.hardware.energy.cell_logic import STORED, CellLogic
from opgain.hardware.energy.characteristics import Characteristics, Point, Table, number
from opgain.hardware.liberty import Group
from opgain.hardware.library import Library

EDGES = ("fall", "rise")
"""An edge is numbered by the value that it ends at."""

Mix = tuple[tuple[Table, float], ...]
"""A weighted sum of energies."""


class Timing(NamedTuple):
    pin: str
    input_edge: int
    output_edge: int
    delay: Table
    slew: Table | None
    """None for a set or a reset, which the timing analysis leaves out."""


@dataclass(frozen=True)
class Way:
    """One way in which a pin toggles an output."""

    input_edge: int
    output_edge: int
    timings: tuple[Timing, ...]
    """Of several, the slowest counts."""
    energy: Mix


class Choices(NamedTuple):
    numbers: tuple[int, ...]
    """For each state that the pin's change leads to: 0 for nothing, or from 1 into `ways`."""
    ways: list[Way]


def energy_of(mix: Mix, point: Point) -> float:
    return sum(table.at(point) * weight for table, weight in mix)


class CellModel:
    def __init__(self, cell: Group, library: Characteristics) -> None:
        self.logic = logic = CellLogic(cell)
        self.volts = library.supply
        self._library = library
        self._when = cache(lambda text: logic.table(text or "1"))
        self._tables: dict[int, Table] = {}
        self.picofarads = {name: self._capacitances(pin) for name, pin in logic.pins.items()}
        self.timings = {
            output: [
                timing
                for group in logic.pins[output].groups("timing")
                for timing in self._timings(group)
            ]
            for output in logic.outputs
        }
        self.choices = {
            (output, pin): self._choices(output, pin)
            for output in logic.outputs
            for pin in logic.inputs
        }
        for output in logic.outputs:
            ways = [way for pin in logic.inputs for way in self.choices[output, pin].ways]
            if ways and not any(way.energy for way in ways):
                raise ValueError(f"it has no internal_power for {output}")
        self.pin_energies = {
            pin: [self._pin_energy(pin, state >> bit & 1, state) for state in range(logic.states)]
            for bit, pin in enumerate(logic.inputs)
            if pin != STORED
        }
        """Of a pin itself, by the state that its change leads to."""
        self.clock_energies = [self._clock_energy(state) for state in range(logic.states)]
        """Of a whole cycle of the clock."""
        self.leakages = self._leakages(cell)
        """By state. None if the library states none."""

    def _capacitances(self, pin: Group) -> tuple[float, ...]:
        direction = pin.get("direction")
        default = self._library.library.get(f"default_{direction}_pin_cap")
        texts = [pin.get(f"{e}_capacitance") or pin.get("capacitance") or default for e in EDGES]
        if direction == "input" and not all(texts):
            raise ValueError(f"its pin {pin.name} has no capacitance")
        return tuple(number(text or "0") * self._library.picofarads for text in texts)

    def _table(self, read: Callable[[Group], Table], owner: Group, *kinds: str) -> Table | None:
        group = next((one for kind in kinds for one in owner.groups(kind)), None)
        if group and id(group) not in self._tables:
            self._tables[id(group)] = read(group)
        return self._tables[id(group)] if group else None

    def _timings(self, group: Group) -> Iterable[Timing]:
        kind, read = group.get("timing_type"), self._library.time_table
        for pin in group.get("related_pin").split():
            for edge, name in enumerate(EDGES):
                if delay := self._table(read, group, f"cell_{name}"):
                    slew = self._table(read, group, f"{name}_transition")
                    senses = {"positive_unate": [edge], "negative_unate": [1 - edge]}
                    causes = senses.get(group.get("timing_sense"), [0, 1])
                    for cause in [1] if kind == "rising_edge" else causes:
                        is_reset = kind in ("clear", "preset")
                        yield Timing(pin, cause, edge, delay, None if is_reset else slew)

    def _choices(self, output: str, pin: str) -> Choices:
        logic = self.logic
        bit, function = 1 << logic.inputs.index(pin), logic.outputs[output]
        cause = logic.clock if logic.clock and pin == STORED else pin
        timing, power = (
            [
                group
                for group in logic.pins[output].groups(kind)
                if cause in (group.get("related_pin").split() or [cause])
            ]
            for kind in ("timing", "internal_power")
        )
        # A cell that has no energy for this pin spends what it does for its others.
        power = power or logic.pins[output].groups("internal_power")
        ways: dict[Way, int] = {}
        numbers = [0] * logic.states
        for state in range(logic.states):
            edge = function >> state & 1
            if edge == function >> (state ^ bit) & 1:
                continue
            seen = [state + logic.states] if pin == STORED else self._with_clock(state)
            input_edge = 1 if pin == STORED else int(state & bit != 0)
            timings = self._delays(timing, cause, input_edge, edge, seen[0])
            if not timings and logic.clock:  # as when a reset ends while a set holds
                every = logic.pins[output].groups("timing")
                timings = self._delays(every, logic.clock, 1, edge, seen[0])
            if not timings:
                raise ValueError(f"it has no delay from {cause} to {output}")
            way = Way(input_edge, edge, timings, self._mix(power, edge, seen, or_all=True))
            numbers[state] = ways.setdefault(way, len(ways) + 1)
        return Choices(tuple(numbers), list(ways))

    def _delays(
        self, groups: Sequence[Group], pin: str, input_edge: int, edge: int, state: int
    ) -> tuple[Timing, ...]:
        def fitting(group: Group) -> list[Timing]:
            found = [t for t in self._timings(group) if (t.pin, t.output_edge) == (pin, edge)]
            # SDF has one delay for each edge of the output. Of two, OpenSTA's is the inverting.
            return [t for t in found if t.input_edge != edge] or found

        groups = [one for one in groups if fitting(one)]
        found = [t for one in self._chosen(groups, state, or_all=True) for t in fitting(one)]
        return tuple([t for t in found if t.input_edge == input_edge] or found)

    def _with_clock(self, state: int) -> list[int]:
        """Data may come in either half of the cycle."""
        return [state, state + self.logic.states] if self.logic.clock else [state]

    def _chosen(self, groups: Sequence[Group], state: int, or_all: bool) -> Sequence[Group]:
        """Those whose `when` holds, or else those that have none."""
        holding = [one for one in groups if self._when(one.get("when")) >> state & 1]
        return [one for one in holding if one.get("when")] or holding or (groups if or_all else [])

    def _mix(self, groups: Sequence[Group], edge: int, states: Sequence[int], or_all: bool) -> Mix:
        """The energies of the supply pins add up. Of several that apply, the mean counts."""
        read, kinds = self._library.energy_table, (f"{EDGES[edge]}_power", "power")
        weights: dict[Table, float] = defaultdict(float)
        for supply in _by_supply(one for one in groups if self._table(read, one, *kinds)):
            for state in states:
                chosen = self._chosen(supply, state, or_all)
                for table in filter(None, (self._table(read, one, *kinds) for one in chosen)):
                    weights[table] += 1 / len(chosen) / len(states)
        return tuple(weights.items())

    def _pin_energy(self, pin: str, edge: int, state: int) -> Mix:
        groups = self.logic.pins[pin].groups("internal_power")
        states = self._with_clock(state)
        return self._mix(groups, edge, [states[edge]] if pin == self.logic.clock else states, False)

    def _clock_energy(self, state: int) -> float:
        if not (clock := self.logic.clock):
            return 0
        inner = sum(energy_of(self._pin_energy(clock, edge, state), (0, 0, 0)) for edge in (0, 1))
        return inner + sum(self.picofarads[clock]) * self.volts**2 / 2

    def _leakages(self, cell: Group) -> list[float] | None:
        groups, overall = cell.groups("leakage_power"), cell.get("cell_leakage_power")
        default = self._library.library.get("default_cell_leakage_power")
        # Most libraries give a default of 0, which says nothing of the cell.
        overall = overall or (default if default and number(default) else "")
        if not (groups or overall):
            return None

        def in_state(state: int) -> float:
            or_all = not overall
            chosen = [self._chosen(supply, state, or_all) for supply in _by_supply(groups)]
            means = [sum(number(g.get("value")) for g in one) / len(one) for one in chosen if one]
            return sum(means) if means else number(overall)

        halves = map(self._with_clock, range(self.logic.states))
        return [sum(map(in_state, one)) / len(one) * self._library.nanowatts for one in halves]


def _by_supply(groups: Iterable[Group]) -> Iterable[list[Group]]:
    found = defaultdict(list)
    for group in groups:
        found[group.get("related_pg_pin")].append(group)
    return found.values()


class CellModels(dict[str, CellModel]):
    """By name. A cell is read when it is first asked for, so only those in use must be sound."""

    def __init__(self, libraries: Sequence[Group], title: str) -> None:
        self._title = title
        self._cells = {cell.name: (cell, one) for one in libraries for cell in one.groups("cell")}

    def is_clocked_by_rising_edge(self, name: str) -> bool:
        clocks = (one.get("clocked_on") for one in self._cells[name][0].groups("ff"))
        return any(clock.strip("() ").isidentifier() for clock in clocks)

    def __missing__(self, name: str) -> CellModel:
        cell, library = self._cells[name]
        try:
            self[name] = CellModel(cell, Characteristics(library))
        except ValueError as error:
            raise InputError(
                f"{self._title}: the energy of the cell {name} cannot be measured, since {error}; "
                "give a Liberty file with power data."
            ) from None
        return self[name]


@lru_cache(2)
def cell_models(library: Library) -> CellModels:
    return CellModels(library.groups(), library.name)
