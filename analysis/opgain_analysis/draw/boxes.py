"""Charts of horizontal boxes: stacked totals and schedules."""

from itertools import pairwise
from statistics import fmean

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from opgain_analysis.content import Gantt, Stack
from opgain_analysis.draw.canvas import (
    HALF_COLUMN_INCHES,
    WHOLE_COLUMN_INCHES,
    Canvas,
    across_page,
    categories,
    in_column,
    looks,
    names,
    swatches,
)
from opgain_analysis.draw.style import CHARACTER_INCHES, INK, lane_names, number_axis
from opgain_analysis.stacks import as_shares
from opgain_analysis.wording import label, rounded

_SHORT_NAME = 16
_CYCLES_IN_A_COLUMN = 80
"""A box of one cycle can still be seen."""


def _name_lanes(axes: Axes, lanes: list[str]) -> None:
    axes.set_yticks(range(len(lanes)), lane_names(lanes))
    axes.set_ylim(len(lanes) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _write_totals(axes: Axes, totals: "pd.Series[float]", ends: "pd.Series[float]") -> None:
    for lane, (total, end) in enumerate(zip(totals, ends, strict=True)):
        if total > 0:
            axes.annotate(
                rounded(total), (end, lane), (3, 0), textcoords="offset points", size=7, va="center"
            )


def stack(chart: Stack, data: pd.DataFrame) -> Figure:
    present = set(names(data, chart.part)[data[chart.value] > 0])
    styles = {name: style for name, style in looks(data, chart.part).items() if name in present}
    every_lane, shares = categories(data, chart.bar), as_shares(chart, data)
    panels = [names(data, chart.row), names(data, chart.column)]
    most_lanes = int(names(data, chart.bar).groupby(panels).nunique().max())
    each = [len(name.split("\n")) for name in lane_names(every_lane)]
    lines = max(map(fmean, pairwise([1, *each])))  # a name may reach into its neighbours' room
    height = (0.04 + 0.115 * lines) * (len(every_lane) if chart.share_y else most_lanes) + 0.2
    grid = in_column(data, chart, WHOLE_COLUMN_INCHES, height)
    if grid is None and chart.share_y and not shares and max(map(len, every_lane)) <= _SHORT_NAME:
        grid = in_column(data, chart, HALF_COLUMN_INCHES, height)
    grid = grid or across_page(data, chart, 3, height)
    bins = 4 if grid.panel_width > HALF_COLUMN_INCHES else 3
    canvas = Canvas(grid, chart.share_x or shares, chart.share_y)
    for axes, rows in canvas.panels():
        lanes = every_lane if chart.share_y else categories(rows, chart.bar)
        means = rows[chart.value].groupby([names(rows, chart.bar), names(rows, chart.part)]).mean()
        sizes = means.unstack().reindex(index=lanes, columns=list(styles)).fillna(0)
        totals = sizes.sum(axis="columns")
        if shares:
            sizes = sizes.div(totals / 100, axis="index").fillna(0)
            _write_totals(axes, totals, sizes.sum(axis="columns"))
        starts = sizes.cumsum(axis="columns") - sizes
        for name, style in styles.items():
            axes.barh(
                range(len(lanes)),
                sizes[name],
                0.75,
                starts[name],
                color=style.colour,
                hatch=style.hatch,
                edgecolor=INK,
                linewidth=0.3,
            )
        axes.use_sticky_edges = False
        axes.margins(x=0.02)
        _name_lanes(axes, lanes)
    for axes, _ in canvas.panels():
        axes.autoscale_view(scaley=False)
    for axes, _ in canvas.panels():
        axes.set_xlim(0, 100 if shares else None)
        axes.xaxis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10]))
        number_axis(axes.xaxis)
    canvas.name_axes(f"{label(chart.value)}: shares (%), and total" if shares else chart.value, "")
    canvas.legend(None, swatches(styles))
    return canvas.figure


def _ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else "black"


def gantt(chart: Gantt, data: pd.DataFrame) -> Figure:
    styles = looks(data, chart.colour)
    panels = [names(data, chart.row), names(data, chart.column)]
    most_lanes = int(names(data, chart.unit).groupby(panels).nunique().max())
    first, last = float(data[chart.start].min()), float(data[chart.end].max())
    span = max(last - first, 1)
    height = 0.17 * most_lanes + 0.2
    grid = (
        in_column(data, chart, WHOLE_COLUMN_INCHES, height) if span <= _CYCLES_IN_A_COLUMN else None
    )
    canvas = Canvas(grid or across_page(data, chart, 1, 0.24 * most_lanes + 0.2), True, False)
    letters_per_cycle = (canvas.panel_width - 0.6) / span / CHARACTER_INCHES
    for axes, rows in canvas.panels():
        lanes = categories(rows, chart.unit)
        keys = [names(rows, chart.unit), names(rows, chart.colour)]
        for (unit, name), boxes in rows.groupby(keys, sort=False):
            lane, style = lanes.index(str(unit)), styles[str(name)]
            starts, lengths = boxes[chart.start], boxes[chart.end] - boxes[chart.start]
            axes.broken_barh(
                list(zip(starts, lengths, strict=True)),
                (lane - 0.38, 0.76),
                facecolor=style.colour,
                hatch=style.hatch,
                edgecolor=INK,
                linewidth=0.25,
            )
            if chart.label is None:
                continue
            for start, length, text in zip(starts, lengths, boxes[chart.label], strict=True):
                if isinstance(text, str) and len(text) <= length * letters_per_cycle:
                    ink = _ink_on(style.colour)
                    axes.text(
                        start + length / 2, lane, text, c=ink, size=6.5, ha="center", va="center"
                    )
        _name_lanes(axes, lanes)
        axes.set_xlim(first, first + span)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        number_axis(axes.xaxis)
    canvas.name_axes(chart.axis, "")
    canvas.legend(chart.colour, swatches(styles))
    return canvas.figure
