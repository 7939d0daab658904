"""Chooses how to plot a sweep: which axis goes along x, into colours and into panels.

No mark ever averages over two different points. An axis that finds no place is held at one
value, and the caption says which.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from opgain_analysis.axes import (
    count_points,
    is_geometric,
    is_numeric,
    join,
    spread,
    tangled,
    varying,
)
from opgain_analysis.content import Bars, Lines
from opgain_analysis.plot import Plot
from opgain_analysis.tables import RATIOS
from opgain_analysis.wording import exact, listed

MOST_COLOURS = 8
MOST_PANELS = 24
MOST_BAR_GROUPS = 24
MOST_ROWS_OR_COLUMNS = 4


@dataclass(frozen=True, eq=False)
class Layout:
    data: pd.DataFrame
    chart: Bars | Lines
    remarks: tuple[str, ...]
    """Sentences for the caption, on what is held still or left out."""
    held: tuple[str, ...]


def _assign_roles(rows: pd.DataFrame, axes: list[str], plot: Plot, contrast: str | None) -> Plot:
    sizes = {axis: rows[axis].nunique(dropna=False) for axis in axes}
    numeric = {axis for axis in axes if is_numeric(rows[axis])}
    free = [axis for axis in axes if axis not in plot.placed()]

    def take(*candidates: str | None) -> str | None:
        chosen = next((axis for axis in candidates if axis in free), None)
        if chosen is not None:
            free.remove(chosen)
        return chosen

    longest_first = sorted(free, key=lambda axis: (axis == contrast, -sizes[axis]))
    long_scales = [axis for axis in longest_first if axis in numeric and sizes[axis] > 3]
    x = plot.x or take(*long_scales, "workload", *longest_first)
    worded_first = sorted(free, key=lambda axis: (axis == "workload", axis in numeric))
    colour = plot.colour or take(contrast, *worded_first)
    facets = plot.facets or tuple(sorted(free, key=lambda axis: -sizes[axis])[:2])
    return replace(plot, x=x or "workload", colour=colour, facets=facets)


def _thin(rows: pd.DataFrame, axis: str, most: int, remarks: list[str]) -> pd.DataFrame:
    """Keeps evenly spaced values, with the first and the last."""
    values = rows[axis].drop_duplicates()
    if len(values) <= most:
        return rows
    remarks.append(f"{most} of the {len(values):,} values of {axis} are shown.")
    kept = values.iloc[np.linspace(0, len(values) - 1, most).round().astype(int)]
    return rows[rows[axis].isin(kept)]


def _hold(rows: pd.DataFrame, axes: list[str], remarks: list[str]) -> pd.DataFrame:
    """Keeps each axis at its commonest value, which leaves the fewest gaps."""
    held = []
    for axis in axes:
        counts = rows[axis].value_counts(sort=False)
        if len(counts) > 1:
            value = counts.idxmax()
            rows = rows[rows[axis].isna() | rows[axis].isin([value])]
            held.append(f"{axis} = {exact(value)}")
    if held:
        remarks.append(f"Shown for {listed(held)}.")
    return rows


def _untangle(
    rows: pd.DataFrame, axes: list[str], plot: Plot, contrast: str | None
) -> tuple[pd.DataFrame, list[str], Plot, str | None]:
    """Joins the axes that would leave a grid full of gaps. A long result runs along x."""
    for group in tangled(rows, [axis for axis in axes if axis not in plot.placed()]):
        size = count_points(rows, group)
        is_long = size > MOST_COLOURS
        if size > 2 * MOST_BAR_GROUPS or (is_long and plot.x):
            continue
        rows, name = join(rows, group)
        axes = [name if axis == group[0] else axis for axis in axes if axis not in group[1:]]
        if is_long:
            plot = replace(plot, x=name)
        elif contrast in group:
            contrast = name
    return rows, axes, plot, contrast


def lay_out(
    rows: pd.DataFrame, axes: Sequence[str], y: str, plot: Plot, contrast: str | None = None
) -> Layout:
    """Plots `y` over the points that `axes` tell apart. `contrast` gets the colours if it can."""
    given = list(dict.fromkeys([*plot.placed(), *axes]))
    changing = [axis for axis in given if rows[axis].nunique(dropna=False) > 1]
    rows, axes, plot, contrast = _untangle(rows, changing, plot, contrast)
    axes = varying(rows, axes)
    roles = _assign_roles(rows, axes, plot, contrast)
    x, colour = roles.x or "workload", roles.colour
    if colour is None and contrast in changing and contrast not in (*axes, *roles.placed()):
        colour = contrast  # it is part of x, so each bar has one colour
    remarks: list[str] = []
    scale = is_numeric(rows[x]) and rows[x].notna().any()
    as_lines = scale and (plot.kind == "line" or (plot.kind is None and rows[x].nunique() > 3))

    for axis in (*roles.facets, *([x] if as_lines else [])):
        if rows[axis].isna().any() and rows[axis].notna().any():
            remarks.append(f"Runs to which {axis} does not apply are shown at each of its values.")
            rows = spread(rows, axis, rows[axis].isna())

    left = [axis for axis in axes if axis not in roles.placed()]
    joined = [axis for axis in [colour if as_lines else x] if axis]
    room = MOST_COLOURS if as_lines else MOST_BAR_GROUPS // 3
    while left and joined and count_points(rows, [*joined, left[0]]) <= room:
        joined.append(left.pop(0))
    rows = _hold(rows, left, remarks)
    if len(joined) > 1:
        rows, name = join(rows, joined)
        x, colour = (x, name) if as_lines else (name, colour)

    if not as_lines:
        rows = _thin(rows, x, MOST_BAR_GROUPS * (2 if plot.x else 1), remarks)
    if colour:
        rows = _thin(rows, colour, MOST_COLOURS * (2 if plot.colour else 1), remarks)
    for axis in roles.facets:
        most = (
            MOST_PANELS if len(roles.facets) == 1 else MOST_ROWS_OR_COLUMNS + 2 * bool(plot.facets)
        )
        rows = _thin(rows, axis, most, remarks)

    column, row = (*roles.facets, None, None)[:2]
    ratio = y in RATIOS
    least = rows.loc[rows[y] != 0, y].astype(float).min()
    wide_range = bool(least > 0 and rows[y].max() > 50 * least)
    wide_range &= as_lines or plot.kind != "bar"  # bars that were asked for start from zero
    options: dict[str, Any] = {
        "x": x,
        "y": y,
        "colour": colour,
        "column": column,
        "row": row,
        "log_y": wide_range,
        "level": 1.0 if ratio else None,
        "mean": "geometric" if ratio else "arithmetic",
        "flag": "flagged",
    }
    chart = Lines(log_x=is_geometric(rows[x]), **options) if as_lines else Bars(**options)
    return Layout(rows, chart, tuple(remarks), tuple(axis for axis in left if axis in given))
