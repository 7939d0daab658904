"""What a part of a design spends in region 0."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Spending(NamedTuple):
    picojoules: float = 0
    """Dynamic, so the same at any clock."""
    interval: float = 0
    """Half the width of its 95% interval."""
    nanowatts: float = 0
    """Leakage."""

    def nanojoules(self, microseconds: float) -> float:
        # A library that states no leakage gives NaN.
        leakage = 0 if math.isnan(self.nanowatts) else self.nanowatts * microseconds / 1e6
        return self.picojoules / 1e3 + leakage


def summed(parts: Iterable[Spending]) -> Spending:
    parts = list(parts)
    return Spending(
        math.fsum(part.picojoules for part in parts),
        math.hypot(*(part.interval for part in parts)),
        math.fsum(part.nanowatts for part in parts if not math.isnan(part.nanowatts)),
    )
