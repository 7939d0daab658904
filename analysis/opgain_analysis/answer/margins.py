"""How far a measured energy may lie from the true one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

ESTIMATE_FACTOR = 2
"""An energy that rests on an estimate is taken to be good to this factor, either way."""
MARGIN_COLUMNS = ("nanojoules", "nanojoules_interval", "estimated_nanojoules")


@dataclass(frozen=True)
class Margin:
    """In shares of the energy. A time has none."""

    sampled: float = 0
    """Half the width of the 95% interval."""
    estimated: float = 0

    @classmethod
    def of(cls, run: Mapping[str, Any]) -> Self:
        """From a row that has `nanojoules`, with None in its empty cells."""
        total, *parts = (float(run.get(name) or 0) for name in MARGIN_COLUMNS)
        return cls(*(part / total for part in parts)) if total else cls()

    @classmethod
    def widest(cls, margins: Iterable[Self]) -> Self:
        """For a mean, which cannot err by a greater share than its worst term."""
        sampled, estimated = zip(*((one.sampled, one.estimated) for one in margins), strict=True)
        return cls(max(sampled), max(estimated))

    def around(self, amount: float) -> tuple[float, float]:
        """The least and the most that it could be."""
        low = 1 - self.sampled - self.estimated * (1 - 1 / ESTIMATE_FACTOR)
        high = 1 + self.sampled + self.estimated * (ESTIMATE_FACTOR - 1)
        return amount * max(low, 0), amount * high


def overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[0] < other[1] and other[0] < one[1]
