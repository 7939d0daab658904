"""Which machine keys a run's counters can show to have had no effect on it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from opgain_analysis.tables import MEASURE

CLOCKS = ("core.mhz", "bus.mhz", "coprocessor.mhz")
_CELLS = ("synthesis.liberty", "synthesis.script")
"""They decide the energy of the core, and so of software too."""


@cache
def counters_of_use(key: str) -> tuple[str, ...]:
    """Those that `was_unused` reads. None for a key that every run may depend on."""
    group, _, rest = key.partition(".")
    if group in ("bus", "coprocessor"):
        return ("bus.accesses", "bus.interrupts", "dma.bursts", "design_kind")
    if key == "synthesis.in_core":  # it gives software a clock too
        return ()
    if key in _CELLS:
        return ("design_kind", MEASURE)
    if group in ("synthesis", "design"):
        return ("design_kind",)
    if group == "units":
        return (f"issued.{rest.partition('.')[0]}", "issued.alu")
    return ()


def was_unused(key: str, counters: Mapping[str, Any]) -> bool:
    """`counters` has `design_kind` too. False where the back end counts too little to tell."""
    match [counters.get(name) for name in counters_of_use(key)]:
        case [accesses, interrupts, bursts, kind]:  # a device may have been started earlier
            return bool(accesses == 0 and not (interrupts or bursts) and kind != "device")
        case [kind, measures] if key in _CELLS:
            return bool(kind == "software" and not measures)
        case [kind]:
            return bool(kind == "software")
        case [issued, issued_to_alu]:  # an idle unit has no counter, and no ALU is idle
            return bool(issued_to_alu and not issued)
    return False
