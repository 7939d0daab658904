"""`further.csv`: the runs that narrow a sweep's break-evens, apart from the user's rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from opgain_analysis.checksum import checksum

from opgain.model.columns import ENERGY
from opgain.model.results import OK

_COLUMNS = {
    "run": ("integer", "The row's number in this table"),
    "varies_run": ("integer", "The row of `results.csv` that it equals, apart from one axis"),
    "axis": ("text", "That axis"),
    "value": ("number", "Its value here"),
    "status": ("text", "`ok`, or why the run failed"),
    "cycles": ("integer", "Core cycles of region 0"),
    "microseconds": ("number", "The cycles at `core.mhz`"),
    "flags": ("text", "Reasons to doubt the row, separated by spaces"),
}
ENERGY_FIELDS = ("nanojoules", "nanojoules_interval", "estimated_nanojoules")
_ENERGY = {name: ("number", ENERGY[name].meaning) for name in ENERGY_FIELDS}


class FurtherRun(NamedTuple):
    run: int
    varies_run: int
    axis: str
    value: float
    status: str
    cycles: int | None = None
    microseconds: float | None = None
    flags: str = ""
    nanojoules: float | None = None
    nanojoules_interval: float | None = None
    estimated_nanojoules: float | None = None


@dataclass(frozen=True)
class Further:
    runs: Sequence[FurtherRun] = ()
    impossible: Collection[tuple[str, float, float, int, int]] = ()
    """An axis, two of its values with no possible one between, and a run of each of two designs."""

    @property
    def columns(self) -> dict[str, tuple[str, str]]:
        has_energy = any(run.nanojoules is not None for run in self.runs)
        return _COLUMNS | _ENERGY if has_energy else _COLUMNS

    def manifest(self) -> dict[str, Any]:
        guarded = (name for name in self.columns if name != "status")
        return {
            "runs": len(self.runs),
            "failed": sum(run.status != OK for run in self.runs),
            "columns": {
                name: {"kind": kind, "meaning": meaning}
                for name, (kind, meaning) in self.columns.items()
            },
            "checksums": {
                name: checksum(getattr(run, name) for run in self.runs) for name in guarded
            },
            "impossible": sorted(self.impossible),
        }
