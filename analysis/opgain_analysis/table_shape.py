"""A user's wishes for one table of a sweep, and the units that a column can be given in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

_CROSSING = ("design", "rival", "axis", "value", "measured_below", "measured_above")
_CROSSING_DETAILS = ("interpolation", "value_low", "value_high", "note")
_FRONT = ("on_front", "flagged", "within_budget", "best_within_budget", "note")

OWN_COLUMNS = {
    "designs": ("mhz", "best", "note"),
    "points": (),
    "pareto": _FRONT,
    "split": ("host_cycles", "transfer_cycles", "device_cycles"),
    "break-even": (*_CROSSING, "faster_below", "faster_above", *_CROSSING_DETAILS),
    "energy": (),
    "energy-pareto": _FRONT,
    "energy-break-even": (*_CROSSING, "thriftier_below", "thriftier_above", *_CROSSING_DETAILS),
}
"""For each of opgain's tables, the columns that it has beyond those of `results.csv`."""

MULTIPLES = {"thousands": 1e3, "millions": 1e6, "billions": 1e9}
_UNITS: dict[str, dict[str, float]] = {
    "microseconds": {"ns": 1e-3, "µs": 1, "ms": 1e3, "s": 1e6},
    "nanoseconds": {"ps": 1e-3, "ns": 1, "µs": 1e3},
    "nanojoules": {"pJ": 1e-3, "nJ": 1, "µJ": 1e3, "mJ": 1e6, "J": 1e9},
    "milliwatts": {"µW": 1e-3, "mW": 1, "W": 1e3},
    "gates": {"GE": 1, "kGE": 1e3, "MGE": 1e6},
    "micrometres": {"µm²": 1, "mm²": 1e6},
    "mhz": {"kHz": 1e-3, "MHz": 1, "GHz": 1e3},
    "bytes": {"B": 1, "kB": 1e3, "KiB": 2**10, "MiB": 2**20},
}


def units_of(column: str, is_derived: bool = False) -> Mapping[str, float]:
    """Each unit's size in the column's own. A derived column's name says nothing of its unit."""
    last = column.removesuffix("_interval").replace(".", "_").rpartition("_")[2]
    return MULTIPLES if is_derived else _UNITS.get(last, MULTIPLES)


@dataclass(frozen=True)
class TableShape:
    """What is left out is chosen from the data."""

    rows: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """By column, the values to keep, in their order."""
    columns: Sequence[str] = ()
    across: str | None = None
    """A column whose values stand side by side."""
    units: Mapping[str, str] = field(default_factory=dict)
    headings: Mapping[str, str] = field(default_factory=dict)
    title: str | None = None
    caption: str | None = None

    @property
    def named_columns(self) -> list[str]:
        return [*self.rows, *self.columns, *self.units, *filter(None, [self.across])]
