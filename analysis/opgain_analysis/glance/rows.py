"""One design's figures, from its runs."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from opgain_analysis.answer.doubts import Score
from opgain_analysis.answer.margins import MARGIN_COLUMNS, Margin
from opgain_analysis.answer.units import GATES, LUTS
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import ESTIMATED_CLOCK, TOO_FAST

AREA, CLOCK, ENERGY = "square_micrometres", "mhz", "nanojoules"


@dataclass(frozen=True, eq=False)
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


def _numbers(runs: pd.DataFrame, column: str) -> "pd.Series[float]":
    return pd.to_numeric(runs.reindex(columns=[column])[column], errors="coerce").astype(float)


def mean_of(runs: pd.DataFrame, column: str) -> float:
    """Over the seeds, and then geometric over the workloads. Unknown if a run lacks it."""
    values = _numbers(runs, column)
    if values.isna().any():
        return float("nan")
    means = values.groupby(runs["workload"]).mean()
    return float(means.pow(1 / len(means)).to_numpy().prod())


def _clock(runs: pd.DataFrame, is_device: bool) -> float:
    """A device's own, and otherwise the core's. Unknown if the runs had several."""
    key = "coprocessor.mhz" if is_device else "core.mhz"
    own = runs[runs["design_kind"] == "device"] if is_device else runs
    clocks = _numbers(own, f"synthesised.{key}").fillna(_numbers(own, key))
    return float(clocks.iloc[0]) if clocks.nunique(dropna=False) == 1 else float("nan")


def _margin(runs: pd.DataFrame) -> Margin:
    cells = runs.reindex(columns=list(MARGIN_COLUMNS)).astype(object)
    records: list[Any] = cells.where(cells.notna(), None).to_dict("records")
    return Margin.widest(map(Margin.of, records))


def _has(runs: pd.DataFrame, column: str, words: str) -> bool:
    return column in runs and bool(runs[column].dropna().astype(str).str.contains(words).any())


def row_of(sweep: SweepResults, name: str, runs: pd.DataFrame) -> Row:
    """`runs` are finished runs of one design in one setting, of one workload or several."""
    unit = LUTS if sweep.fpga_families else GATES
    flags = Counter(flag for cell in runs["flags"].fillna("") for flag in str(cell).split())
    is_device = _has(runs, "design_kind", "device")
    figures = {column: mean_of(runs, column) for column in ("cycles", "microseconds")}
    speedups = _numbers(runs, "speedup")
    figures["speedup"] = speedups.pow(1 / len(runs)).to_numpy().prod()
    # The hardware must be there even if only one seed or workload uses it.
    for column in (unit.column, *[AREA] * (unit is GATES)):
        figures[column] = _numbers(runs, column).max(skipna=False)
    figures[CLOCK] = _clock(runs, is_device)
    if runs.index.isin(sweep.with_energy.index).all():
        figures[ENERGY] = mean_of(runs, ENERGY)
    figures = {column: float(value) for column, value in figures.items() if pd.notna(value)}

    margin = _margin(runs) if ENERGY in figures else Margin()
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
        score(sweep.duration, Margin()),
        score(ENERGY, margin),
        bool(runs["baseline_run"].eq(runs["run"]).fillna(False).all()),
        is_device,
        tuple(runs["run"]),
    )
