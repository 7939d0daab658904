"""How far a measured energy may lie from the true one."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any, Self

# docs/measurements.md has the figures behind both.
ESTIMATE_FACTOR = 3
"""An energy that rests on an estimate is taken to be good to this factor, either way."""
CORE_NOISE = 0.08
"""A core with instructions built in is synthesised anew, which alone moves its energy so far."""
_AMOUNTS = ("nanojoules", "nanojoules_interval", "estimated_nanojoules", "core_nanojoules")
MARGIN_COLUMNS = (*_AMOUNTS, "energy_source", "design_kind")


@dataclass(frozen=True)
class Margin:
    """In shares of the energy. A time has none."""

    sampled: float = 0
    """Half the width of the 95% interval."""
    estimated: float = 0
    noise: float = 0
    """Of synthesis."""

    @classmethod
    def of(cls, run: Mapping[str, Any]) -> Self:
        """From a row that has `nanojoules`, with None in its empty cells."""
        total, interval, estimated, core = (float(run.get(name) or 0) for name in _AMOUNTS)
        is_measured = "core measured" in (run.get("energy_source") or "")
        noise = CORE_NOISE * core * (is_measured and run.get("design_kind") == "instruction")
        return cls(interval / total, estimated / total, noise / total) if total else cls()

    @classmethod
    def widest(cls, margins: Iterable[Self]) -> Self:
        """For a mean, which cannot err by a greater share than its worst term."""
        return cls(*map(max, zip(*map(astuple, margins), strict=True)))

    def around(self, amount: float) -> tuple[float, float]:
        """The least and the most that it could be."""
        low = 1 - self.sampled - self.noise - self.estimated * (1 - 1 / ESTIMATE_FACTOR)
        high = 1 + self.sampled + self.noise + self.estimated * (ESTIMATE_FACTOR - 1)
        return amount * max(low, 0), amount * high


def overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[0] < other[1] and other[0] < one[1]
