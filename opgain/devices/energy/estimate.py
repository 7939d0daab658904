"""The energy of parts that have no Verilog, from their gates and their counted activity."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from opgain.devices.energy.rates import Rates
from opgain.devices.energy.spending import Spending
from opgain.hardware.cells import Bill

_ARITHMETIC = "units"
_REGISTER_BIT = 4 + 8 / 3
"""The gates of a flip-flop with its multiplexer, as in coprocessors/costs.toml."""


class Part(NamedTuple):
    gates: float
    flip_flops: float
    is_arithmetic: bool
    uses: float
    """How often it switches as its reference circuit does on random data."""
    running: float = 0
    """Those of its flip-flops that have no multiplexer to hold their value."""


def estimated(parts: Iterable[Part], cycles: float, rates: Rates) -> Spending:
    """`cycles` are those of the parts' own clock."""
    picojoules = gates = 0.0
    for part in parts:
        rate = rates.logic if part.is_arithmetic else rates.storage
        clock = (part.flip_flops - part.running) * rates.clock + part.running * rates.running_clock
        picojoules += part.gates * part.uses * rate + cycles * clock
        gates += part.gates
    return Spending(picojoules, 0, gates * rates.leakage)


def billed_parts(
    gates: Mapping[str, float], bill: Bill, busy: float, accesses: float, uses: Mapping[str, float]
) -> list[Part]:
    """Of a device. A part that `uses` does not name works whenever it could."""
    usual = {_ARITHMETIC: busy, "interface": accesses}
    parts = []
    for name, amount in gates.items():
        flip_flops, muxes = (bill.get(name, {}).get(cell, 0) for cell in ("flip_flop", "mux2"))
        count = uses.get(name, usual.get(name, busy + accesses))
        running = max(flip_flops - muxes, 0)
        parts.append(Part(amount, flip_flops, name == _ARITHMETIC, count, running))
    return parts


def unknown_parts(gates: float, busy: float, accesses: float) -> list[Part]:
    """Of a device of which only the size is known: half arithmetic and half registers."""
    half = gates / 2
    return [Part(half, 0, True, busy), Part(half, half / _REGISTER_BIT, False, busy + accesses)]
