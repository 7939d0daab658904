"""A Liberty library's units, and its tables of delay, slew and energy.

All is converted to nanoseconds, picofarads, volts, picojoules and nanowatts.
"""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from opgain.hardware.liberty import Group

_PREFIXES = {"": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15, "a": 1e-18}
_UNIT = re.compile(r'\(?[\s"]*([\d.]+(?:e[+-]?\d+)?)[\s,"]*([munpfa]?)[sfvw][\s"]*\)?')
_SLEW, _LOAD, _OTHER_LOAD = range(3)
_AXES = {
    "input_net_transition": _SLEW,
    "input_transition_time": _SLEW,
    "total_output_net_capacitance": _LOAD,
    "equal_or_opposite_output_net_capacitance": _OTHER_LOAD,
    "related_out_total_output_net_capacitance": _OTHER_LOAD,
    "total_output2_net_capacitance": _OTHER_LOAD,
}

Point = tuple[float, float, float]
"""The input's slew, the output's load, and the load of the cell's other output."""


@dataclass(frozen=True, eq=False)
class Table:
    axes: tuple[tuple[int, tuple[float, ...]], ...]
    values: tuple[float, ...]
    is_energy: bool

    def at(self, point: Point) -> float:
        """Linear between the indices and beyond them.

        An energy is not extended below the first: an ideal clock's edge would make some negative.
        """
        corners = [(0, 1.0)]
        for variable, index in self.axes:
            size = len(index)
            if size > 1:
                given = max(point[variable], index[0]) if self.is_energy else point[variable]
                low = bisect_right(index, given, 1, size - 1) - 1
                share = (given - index[low]) / (index[low + 1] - index[low])
                corners = [
                    (place * size + step, weight * part)
                    for place, weight in corners
                    for step, part in ((low, 1 - share), (low + 1, share))
                ]
        return sum(self.values[place] * weight for place, weight in corners)


class Characteristics:
    """Of one `library` group. Whatever is missing or malformed raises ValueError."""

    def __init__(self, library: Group) -> None:
        self.library = library
        self.nanoseconds = self._unit("time_unit", "1ns") / 1e-9
        self.picofarads = self._unit("capacitive_load_unit") / 1e-12
        self._volts = self._unit("voltage_unit", "1V")

    @property
    def nanowatts(self) -> float:
        return self._unit("leakage_power_unit") / 1e-9

    @property
    def supply(self) -> float:
        chosen = self.library.get("default_operating_conditions")
        corners = (one for one in self.library.groups("operating_conditions") if one.name == chosen)
        text = next((one.get("voltage") for one in corners), "") or self.library.get("nom_voltage")
        if not text or number(text) <= 0:
            raise ValueError("its library states no nom_voltage")
        return number(text) * self._volts

    def time_table(self, group: Group) -> Table:
        return self._table(group, "lu_table_template", self.nanoseconds, is_energy=False)

    def energy_table(self, group: Group) -> Table:
        scale = self.picofarads * self._volts**2
        return self._table(group, "power_lut_template", scale, is_energy=True)

    def _table(self, group: Group, kind: str, scale: float, is_energy: bool) -> Table:
        templates = [*self.library.groups(kind), *self.library.groups("lu_table_template")]
        template = next((one for one in templates if one.name == group.name), Group(kind, ""))
        axes = []
        for axis in "123":
            if variable := template.get(f"variable_{axis}"):
                if variable not in _AXES:
                    raise ValueError(f"its {group.kind} depends on {variable}")
                unit = self.nanoseconds if _AXES[variable] == _SLEW else self.picofarads
                index = _numbers(group.get(f"index_{axis}") or template.get(f"index_{axis}"), unit)
                if any(high <= low for low, high in pairwise(index)):
                    raise ValueError(f"an index of its {group.kind} does not rise")
                axes.append((_AXES[variable], index))
        values = _numbers(group.get("values"), scale)
        if not values or len(values) != math.prod(len(index) for _, index in axes):
            raise ValueError(f"its {group.kind} does not fit the template {group.name}")
        return Table(tuple(axes), values, is_energy)

    def _unit(self, name: str, default: str = "") -> float:
        found = _UNIT.fullmatch((self.library.get(name) or default).lower())
        if not found:
            raise ValueError(f"its library states no {name}")
        return number(found[1]) * _PREFIXES[found[2]]


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"'{text}' is no number")
    return value


def _numbers(text: str, unit: float) -> tuple[float, ...]:
    return tuple(number(word) * unit for word in re.findall(r'[^\s,"()\\]+', text))
