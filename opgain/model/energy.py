"""The energy of a run's region 0, by share."""

from dataclasses import dataclass
from typing import Any, Literal

CoreSource = Literal[
    "measured", "measured with a unit outside", "partly estimated", "declared", "unknown"
]
DesignSource = Literal["measured", "partly estimated", "estimated", "unknown"]

_DIGITS = 6


@dataclass(frozen=True, slots=True)
class Energy:
    """In nanojoules. A share that nothing could price is None."""

    core: float | None
    design: float | None
    memory: float
    core_source: CoreSource
    design_source: DesignSource | None
    """None for software."""
    estimated: float = 0
    """The part of `design` that rests on an estimate."""
    interval: float = 0
    """Half the width of the 95% interval that sampling leaves."""
    why_no_core: str | None = None
    """A phrase such as `it is not Ibex`, if the core was not measured."""

    @property
    def total(self) -> float | None:
        if self.core is None or self.design is None:
            return None
        return self.core + self.design + self.memory

    @property
    def source(self) -> str:
        design = f", design {self.design_source}" if self.design_source else ""
        return f"core {self.core_source}{design}, memory counted"

    def figures(self, microseconds: float) -> dict[str, Any]:
        """Under the names of their columns."""
        total = self.total
        return {
            "nanojoules": _rounded(total),
            "nanojoules_interval": None if total is None else _rounded(self.interval),
            "core_nanojoules": _rounded(self.core),
            "design_nanojoules": _rounded(self.design),
            "memory_nanojoules": _rounded(self.memory),
            "estimated_nanojoules": None if self.design is None else _rounded(self.estimated),
            "milliwatts": total / microseconds if total is not None and microseconds else None,
            "energy_delay": None if total is None else total * microseconds,
            "energy_source": self.source,
        }


def _rounded(nanojoules: float | None) -> float | None:
    return None if nanojoules is None else round(nanojoules, _DIGITS)
