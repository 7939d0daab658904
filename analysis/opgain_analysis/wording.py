"""Labels for result columns, and numbers and lists as a reader wants them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real

import numpy as np
import pandas as pd

NOT_APPLICABLE = "n/a"

_LABELS = {
    "accel": "Accelerator",
    "branch.entries": "Predictor entries",
    "branch.penalty": "Branch penalty (cycles)",
    "bus.bytes": "Bus width (bytes)",
    "bus.latency": "Bus latency (cycles)",
    "bus.mhz": "Bus clock (MHz)",
    "block_rams": "Block RAMs",
    "code": "Code",
    "code_bytes": "Code size (bytes)",
    "coords": "Coordinates",
    "coprocessor.mhz": "Coprocessor clock (MHz)",
    "core.mhz": "Core clock (MHz)",
    "core.order": "Issue order",
    "core.width": "Core width",
    "core.window": "Instruction window",
    "core.isa": "Instruction set",
    "core.lsq": "Load-store queue",
    "curve": "Curve",
    "cycles": "Cycles",
    "dcache.size": "Data cache (bytes)",
    "design_kind": "Kind",
    "dsps": "DSPs",
    "core_nanojoules": "Core (nJ)",
    "design_nanojoules": "Design (nJ)",
    "energy_delay": "Energy × time (nJ µs)",
    "energy_source": "Energy from",
    "energy.clock_gating": "Clock gating",
    "energy.core_picojoules": "A cycle of the core (pJ)",
    "energy.isolate_operands": "Operand isolation",
    "energy.read_picojoules": "Reading a word (pJ)",
    "energy.write_picojoules": "Writing a word (pJ)",
    "estimated_nanojoules": "Of the design's, estimated (nJ)",
    "flip_flops": "Flip-flops",
    "gates": "Cost (NAND2 equivalents)",
    "gates_source": "Cost from",
    "icache.size": "Instruction cache (bytes)",
    "instructions": "Instructions",
    "inv": "Inversion",
    "ipc": "Instructions per cycle",
    "lut_cost": "Cost (LUTs)",
    "luts": "LUTs",
    "machine": "Machine",
    "memory.code_wait": "Wait states of the code's memory",
    "memory.latency": "Memory latency (cycles)",
    "memory_nanojoules": "Memory (nJ)",
    "method": "Method",
    "mhz": "Clock (MHz)",
    "microseconds": "Time (µs)",
    "milliwatts": "Average power (mW)",
    "mul": "Multiplication",
    "nanojoules": "Energy (nJ)",
    "nanojoules_interval": "95% interval (± nJ)",
    "on_front": "Pareto front",
    "opt": "Optimisation",
    "speedup": "Speed-up",
    "sqr": "Squaring",
    "square_micrometres": "Area (µm²)",
    "synthesis.fpga": "FPGA",
    "units.alu.count": "ALUs",
    "value_high": "95% interval, to",
    "value_low": "95% interval, from",
    "window": "Window",
    "workload": "Workload",
}
_UNIT_LABELS = {"count": "units", "latency": "latency (cycles)", "interval": "interval (cycles)"}
_WORDS = {
    "alu": "ALU",
    "btb": "BTB",
    "dcache": "data cache",
    "dma": "DMA",
    "icache": "instruction cache",
    "l2": "L2",
    "mem": "load-store",
    "mhz": "clock (MHz)",
    "mshrs": "MSHRs",
    "mul": "multiplier",
    "poly": "polynomial",
    "uops": "micro-operations",
}


def label(column: str) -> str:
    """A result column in words. A name that was written for the reader is its own label."""
    if column in _LABELS or not re.fullmatch(r"[a-z][a-z0-9_.-]*", column):
        return _LABELS.get(column, column)
    parts = column.split(".")
    if len(parts) > 2 and parts[0] == "units":
        parts[-1] = _UNIT_LABELS.get(parts[-1], parts[-1])
    if len(parts) > 2 and parts[0] in ("units", "coprocessor", "extension", "device"):
        del parts[0]
    text = " ".join(_WORDS.get(word, word) for part in parts for word in part.split("_"))
    return text[0].upper() + text[1:]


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


def joules(nanojoules: float) -> str:
    """`412 µJ`."""
    for unit, size in (("J", 1e9), ("mJ", 1e6), ("µJ", 1e3), ("nJ", 1)):
        if nanojoules >= size:
            return f"{rounded(nanojoules / size)} {unit}"
    return f"{rounded(nanojoules * 1e3)} pJ"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """`a, b and c`."""
    *others, last = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def some(items: Sequence[str], most: int = 4, rest: str = "more") -> str:
    """`a, b, c and 7 more`."""
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} {rest}"]
    return listed(items)


def unsure(doubt: object) -> str:
    """To end a short finding, if there is a doubt. The details say what the doubt is."""
    return ", but that is unsure" if doubt else ""


def interval(low: float, high: float) -> str:
    """`1.95 to 2.05`. Empty if there is none, or if its ends would read the same."""
    ends = rounded(low), rounded(high)
    values = {float(end.replace(",", "")) for end in ends if end}
    return " to ".join(ends) if len(values) == 2 else ""


def settings(values: Mapping[str, object]) -> list[str]:
    """`bus.latency = 40`, for each that has a value."""
    return [f"{key} = {exact(value)}" for key, value in values.items() if not is_empty(value)]


def counted(count: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
