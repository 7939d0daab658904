"""One design's figures, from its runs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from opgain_analysis.answer.doubts import Score
from opgain_analysis.answer.legal_values import number
from opgain_analysis.answer.margins import EXACT, MARGIN_COLUMNS, Margin
from opgain_analysis.answer.units import GATES, LUTS
from opgain_analysis.cells import Columns, columns_of, flag_counts, records
from opgain_analysis.stats import plain_mean
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import ESTIMATED_CLOCK, TOO_FAST

AREA, CLOCK, ENERGY = "square_micrometres", "mhz", "nanojoules"
_CLOCKS = ("core.mhz", "coprocessor.mhz")
_READ = (
    *("run", "baseline_run", "workload", "status", "flags", "design", "gates_source", "speedup"),
    *("cycles", "microseconds", GATES.column, LUTS.column, AREA, *MARGIN_COLUMNS),
    *(*_CLOCKS, *(f"synthesised.{key}" for key in _CLOCKS)),
)
_HAS_ENERGY = "has energy"


@dataclass(frozen=True, eq=False, slots=True)
class Row:
    name: str
    figures: dict[str, float] = field(default_factory=dict)
    """By column. What is unknown is left out."""
    guessed: tuple[str, ...] = ()
    """The columns whose figures are declared or estimated."""
    notes: tuple[str, ...] = ()
    time: Score | None = None
    """None if it cannot be the best, as when it failed or is too fast. Likewise `energy`."""
    energy: Score | None = None
    is_baseline: bool = False
    is_device: bool = False
    runs: tuple[int, ...] = ()


def runs_of(sweep: SweepResults, rows: pd.DataFrame) -> Columns:
    """What a row is made from, and the axes."""
    has_energy = rows.index.isin(sweep.with_energy.index).tolist()
    return {**columns_of(rows, {*_READ, *sweep.axes}), _HAS_ENERGY: has_energy}


def _numbers(runs: Columns, column: str) -> list[float]:
    """Empty if a run lacks its number."""
    return [] if None in runs[column] else list(map(float, runs[column]))


def _geometric_mean(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return values[0] if values else None
    return float((np.array(values) ** (1 / len(values))).prod())


def mean_of(runs: Columns, column: str) -> float | None:
    """Over the seeds, and then geometric over the workloads. Unknown if a run lacks it."""
    groups = defaultdict(list)
    for workload, value in zip(runs["workload"], _numbers(runs, column), strict=False):
        groups[workload].append(value)
    return _geometric_mean([plain_mean(own) for _, own in sorted(groups.items())])


def _clock(runs: Columns, is_device: bool) -> float | None:
    """A device's own, and otherwise the core's. Unknown if the runs had several."""
    key = "coprocessor.mhz" if is_device else "core.mhz"
    cells = zip(runs["design_kind"], runs[f"synthesised.{key}"], runs[key], strict=True)
    clocks = {
        number(stated if found is None else found)
        for kind, found, stated in set(cells)
        if kind == "device" or not is_device
    }
    return clocks.pop() if len(clocks) == 1 else None


def _has(runs: Columns, column: str, words: str) -> bool:
    return any(cell and re.search(words, str(cell)) for cell in set(runs[column]))


def row_of(sweep: SweepResults, name: str, runs: Columns) -> Row:
    """`runs` are finished runs of one design in one setting, of one workload or several."""
    unit = LUTS if sweep.fpga_families else GATES
    flags = flag_counts(runs["flags"])
    is_device = _has(runs, "design_kind", "device")
    found = {column: mean_of(runs, column) for column in ("cycles", "microseconds")}
    found["speedup"] = _geometric_mean(_numbers(runs, "speedup"))
    # The hardware must be there even if only one seed or workload uses it.
    for column in (unit.column, *[AREA] * (unit is GATES)):
        found[column] = max(_numbers(runs, column), default=None)
    found[CLOCK] = _clock(runs, is_device)
    if all(runs[_HAS_ENERGY]):
        found[ENERGY] = mean_of(runs, ENERGY)
    figures = {column: value for column, value in found.items() if value is not None}

    margin = Margin.widest(map(Margin.of, records(runs))) if ENERGY in figures else EXACT
    is_clock_guessed = ESTIMATED_CLOCK in flags
    is_cost_guessed = _has(runs, "gates_source", "declared|estimate|mixed")
    guesses = {
        GATES.column: is_cost_guessed,
        AREA: is_cost_guessed,
        CLOCK: is_clock_guessed,
        ENERGY: margin.estimated
        or _has(runs, "energy_source", "core partly|(?:core|design) declared"),
    }

    def score(column: str, margin: Margin) -> Score | None:
        if TOO_FAST in flags or not figures.get(column):
            return None
        return Score(name, figures[column], margin, is_clock_guessed)

    return Row(
        name,
        figures,
        tuple(column for column, is_guess in guesses.items() if is_guess and figures.get(column)),
        tuple(f"flagged {flag}" for flag in flags),
        score(sweep.duration, EXACT),
        score(ENERGY, margin),
        runs["baseline_run"] == runs["run"],
        is_device,
        tuple(runs["run"]),
    )
