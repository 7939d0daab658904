"""The whole cores whose synthesis comes with opgain. Reading them needs no tool, and no Verilog."""

from dataclasses import dataclass
from functools import cache
from itertools import permutations

from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.devices import ibex
from opgain.hardware import recorded

FILE = data_path("runs", "reference", "synthesis", "in_core.json")

HARTS = (1, 2, 3)
"""Ibex with these in `mhartid` differs from the plain one by a gate or two, but for noise."""
NOT_ISOLATED = ", not isolated"
"""Ends the name of a core that lacks only the AND gates on its unit's operands."""


@dataclass(frozen=True)
class Noise:
    """How far apart synthesis puts cores that are all but the same."""

    gates: float
    nanoseconds: float


def hart_name(hart: int) -> str:
    return f"hart {hart}"


def core_name(design: str, latency: int, is_cut: bool = False) -> str:
    return f"{design}, latency {latency}" + ", without its slow paths" * is_cut


def core_named(name: str) -> ibex.CoreFigures:
    if (figures := _cores().get(name)) is None:
        raise InputError(f"{FILE}: {name} is not as synthesis gave it; restore the file.")
    return figures


def core_of(inputs: str) -> ibex.CoreFigures | None:
    """By the hash of its Verilog, the library and the script."""
    known = (*_cores().values(), *map(ibex.recorded_core, ibex.VARIANTS))
    return next((core for core in known if core.inputs == inputs), None)


def noise(plain: ibex.CoreFigures) -> Noise:
    """The widest range among like cores in the default cells, scaled to this one."""
    measured = ibex.recorded_core()
    alike = [[measured, *(core_named(hart_name(hart)) for hart in HARTS)]]
    for name, core in _cores().items():
        if name.endswith(NOT_ISOLATED):
            alike.append([core, core_named(name.removesuffix(NOT_ISOLATED))])
    gates = max(a.gates - b.gates for cores in alike for a, b in permutations(cores, 2))
    path = max(a.nanoseconds - b.nanoseconds for cores in alike for a, b in permutations(cores, 2))
    return Noise(
        round(gates * plain.gates / measured.gates),
        round(path * plain.nanoseconds / measured.nanoseconds, 3),
    )


@cache
def _cores() -> dict[str, ibex.CoreFigures]:
    return {name: ibex.CoreFigures(**one) for name, one in recorded.read(FILE).items()}
