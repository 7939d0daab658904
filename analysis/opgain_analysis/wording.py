"""Labels for result columns, and numbers and lists as a reader wants them."""

import math
import re
from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

NOT_APPLICABLE = "n/a"

_LABELS = {
    "accel": "Accelerator",
    "branch.penalty": "Branch penalty (cycles)",
    "bus.bytes": "Bus width (bytes)",
    "bus.latency": "Bus latency (cycles)",
    "bus.mhz": "Bus clock (MHz)",
    "code": "Code",
    "coords": "Coordinates",
    "coprocessor.mhz": "Coprocessor clock (MHz)",
    "core.mhz": "Core clock (MHz)",
    "core.order": "Issue order",
    "core.width": "Core width",
    "core.window": "Instruction window",
    "curve": "Curve",
    "cycles": "Cycles",
    "dcache.size": "Data cache (bytes)",
    "icache.size": "Instruction cache (bytes)",
    "instructions": "Instructions",
    "inv": "Inversion",
    "ipc": "Instructions per cycle",
    "machine": "Machine",
    "memory.latency": "Memory latency (cycles)",
    "method": "Method",
    "microseconds": "Time (µs)",
    "mul": "Multiplication",
    "speedup": "Speed-up",
    "units.alu.count": "ALUs",
    "window": "Window",
    "workload": "Workload",
}
_UNIT_LABELS = {"count": "units", "latency": "latency (cycles)", "interval": "interval (cycles)"}


def label(column: str) -> str:
    """The axis label of a result column. Any other name is its own label."""
    unit = re.fullmatch(r"units\.(.+)\.(count|latency|interval)", column)
    if unit and column not in _LABELS:
        return f"{unit[1]} {_UNIT_LABELS[unit[2]]}"
    return _LABELS.get(column, column)


def is_empty(value: object) -> bool:
    return value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value))


def exact(value: object) -> str:
    """A setting, with every digit: two settings must never read the same."""
    if is_empty(value):
        return NOT_APPLICABLE
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def rounded(value: object) -> str:
    """A measurement: whole if it is whole or large, otherwise to three digits."""
    if is_empty(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if not math.isfinite(number):
        return str(number)
    if number.is_integer() or abs(number) >= 1000:
        return f"{number:,.0f}"
    decimals = max(1, 2 - math.floor(math.log10(abs(number))))
    return f"{number:.{min(decimals, 6)}f}"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(count: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
