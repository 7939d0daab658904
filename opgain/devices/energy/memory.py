"""The memory's share: words that were counted, at a stated energy for each."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from opgain.backends.builtin import record_activity
from opgain.devices.energy.rates import LOGIC
from opgain.hardware.energy.store import circuit_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.energy_keys import READ_PICOJOULES, WORD_PICOJOULES, WRITE_PICOJOULES
from opgain.model.job import Job, Machine

_WORD_BYTES = 4
_OSU_NAND2_AREA, _OSU_VOLTS = 24, 1.8


class Traffic(NamedTuple):
    """Of the core, in region 0."""

    cycles: float
    asleep: float
    """The cycles in which it waits for an interrupt."""
    fetched: float
    loaded: float
    stored: float


def count_traffic(job: Job) -> Traffic:
    outcome, activity = record_activity(job)
    return Traffic(outcome.regions[0].cycles, activity.cycles_asleep, *activity.words)


def memory_picojoules(traffic: Traffic, counters: Mapping[str, int], machine: Machine) -> float:
    """A cache counts as memory, so each word of a line that moves is read once and written once."""
    moved = 0
    for cache in ("icache", "dcache", "l2"):
        lines = counters.get(f"{cache}.misses", 0) + counters.get(f"{cache}.writebacks", 0)
        moved += lines * int(machine["icache.line" if cache == "icache" else "dcache.line"])
    read, written = (
        (moved + counters.get(f"dma.bytes_{way}", 0)) / _WORD_BYTES for way in ("read", "written")
    )
    reads, writes = read + traffic.fetched + traffic.loaded, written + traffic.stored
    prices = (float(machine[key.name]) for key in (READ_PICOJOULES, WRITE_PICOJOULES))
    return sum(words * price for words, price in zip((reads, writes), prices, strict=True))


def word_picojoules(synthesiser: Synthesiser) -> float:
    """The default in a user's cells: by the side of a NAND2, and the square of the voltage."""
    side = math.sqrt(synthesiser.cells.areas["nand2"] / _OSU_NAND2_AREA)
    volts = circuit_of(LOGIC, synthesiser).volts / _OSU_VOLTS
    return float(f"{WORD_PICOJOULES * side * volts**2:.3g}")
