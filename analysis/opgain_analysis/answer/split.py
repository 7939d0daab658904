"""A run's cycles as the host's own work, transfers on the bus, and waiting for a device."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from statistics import fmean

import pandas as pd

from opgain_analysis.answer.contest import Contest, with_axes
from opgain_analysis.answer.entry import Entry

PARTS = ("host work", "transfer", "device work")
_COUNTERS = ["cycles", "bus.transfer_cycles", "bus.wait_cycles"]
_COLUMNS = ("cycles", "host_cycles", "transfer_cycles", "device_cycles")


@dataclass(frozen=True, slots=True)
class Split:
    """Means over the seeds. What a device does while the host is busy counts as the host's."""

    cycles: float
    transfer: float
    device: float

    @property
    def parts(self) -> tuple[float, float, float]:
        return self.cycles - self.transfer - self.device, self.transfer, self.device

    def shares(self, total: float) -> list[float]:
        """The parts of a total in another unit, such as the run's time."""
        return [part * (total / self.cycles) for part in self.parts]


def splits(contest: Contest) -> dict[Entry, Split]:
    """Without the points whose back end does not count the bus's cycles."""
    finished, found = contest.sweep.finished, {}
    places = dict(zip(finished["run"].tolist(), count()))
    counts = finished.reindex(columns=_COUNTERS).to_numpy(float)
    shared = lru_cache(4096)(Split)  # many points of a large sweep take the same cycles
    for entry in contest.entries:
        own = [counts[places[run]].tolist() for run in entry.runs]
        split = shared(*map(fmean, zip(*own, strict=True)) if len(own) > 1 else own[0])
        if split.parts[0] >= 0:
            found[entry] = split
        elif entry.kind in ("software", "instruction"):
            found[entry] = shared(split.cycles, 0, 0)
    return found


def split_table(contest: Contest, found: Iterable[tuple[Entry, Split]]) -> pd.DataFrame:
    """Where clocks differ, cycles do not compare, so the time follows them."""
    names = [*_COLUMNS, *{contest.sweep.duration} - {"cycles"}]
    rows = (
        (
            {"design": entry.name}
            | dict(zip(names, (one.cycles, *one.parts, entry.amount), strict=False)),
            entry.values,
        )
        for entry, one in found
    )
    return with_axes(rows, ("design", *names), contest.sweep.axes, ())
