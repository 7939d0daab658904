"""How far a measured energy may lie from the true one."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Any, Self

# docs/measurements.md has the figures behind these.
ESTIMATE_FACTOR = 3
"""An energy that rests on an estimate is taken to be good to this factor, either way."""
CORE_NOISE = 0.08
"""A core with instructions built in is synthesised anew, which alone moves its energy so far."""
STEERED_CORE_ERROR = 0.15
"""Of a core that opgain steers through memory operands, for which it has no hardware."""
_AMOUNTS = ("nanojoules", "nanojoules_interval", "estimated_nanojoules", "core_nanojoules")
MARGIN_COLUMNS = (*_AMOUNTS, "energy_source", "design_kind", "accel")


@dataclass(frozen=True)
class Margin:
    """In shares of the energy. A time has none."""

    sampled: float = 0
    """Half the width of the 95% interval."""
    estimated: float = 0
    noise: float = 0
    """Of synthesis."""
    steered: float = 0

    @classmethod
    def of(cls, run: Mapping[str, Any]) -> Self:
        """From a row that has `nanojoules`, with None in its empty cells."""
        total, interval, estimated, core = (float(run.get(name) or 0) for name in _AMOUNTS)
        source = run.get("energy_source") or ""
        is_steered = "core partly estimated" in source
        # A device's kind hides an instruction that is joined to it.
        adds_to_core = run.get("design_kind") == "instruction" or "+" in str(run.get("accel"))
        noise = CORE_NOISE * core * (is_steered or (adds_to_core and "core measured" in source))
        errors = (interval, estimated, noise, STEERED_CORE_ERROR * core * is_steered)
        return cls(*(error / total for error in errors)) if total else cls()

    @classmethod
    def widest(cls, margins: Iterable[Self]) -> Self:
        """For a mean, which cannot err by a greater share than its worst term."""
        return cls(*map(max, zip(*map(astuple, margins), strict=True)))

    def around(self, amount: float) -> tuple[float, float]:
        """The least and the most that it could be."""
        either_way = self.sampled + self.noise + self.steered
        low = 1 - either_way - self.estimated * (1 - 1 / ESTIMATE_FACTOR)
        high = 1 + either_way + self.estimated * (ESTIMATE_FACTOR - 1)
        return amount * max(low, 0), amount * high


EXACT = Margin()


def overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[0] < other[1] and other[0] < one[1]
