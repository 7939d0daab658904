"""Charts of horizontal boxes: stacked totals and schedules."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from opgain_analysis.content import Gantt, Stack
from opgain_analysis.draw.canvas import Canvas, categories, looks, names, split, swatches
from opgain_analysis.draw.style import CHARACTER_INCHES, INK, PAGE_INCHES, number_axis, wrap
from opgain_analysis.wording import rounded

_LANE_INCHES = 0.17
_SHORT_BAR = 0.06


def _name_lanes(axes: Axes, lanes: list[str]) -> None:
    axes.set_yticks(range(len(lanes)), [wrap(lane, 60) for lane in lanes])
    axes.set_ylim(len(lanes) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _write_small_totals(axes: Axes, totals: "pd.Series[float]") -> None:
    """Beside the bars that are too short to be read off the axis."""
    for lane, total in enumerate(totals):
        if 0 < total < _SHORT_BAR * totals.max():
            axes.annotate(
                rounded(total),
                (total, lane),
                (3, 0),
                textcoords="offset points",
                size=7,
                va="center",
            )


def stack(chart: Stack, data: pd.DataFrame) -> Figure:
    present = set(names(data, chart.part)[data[chart.value] > 0])
    styles = {name: style for name, style in looks(data, chart.part).items() if name in present}
    grid = split(data, chart, most_columns=3)
    every_lane = categories(data, chart.bar)
    most_lanes = max(len(categories(rows, chart.bar)) for _, rows in grid.cells.values())
    lines = 1 + max(wrap(lane, 60).count("\n") for lane in every_lane)
    height = _LANE_INCHES * lines * (len(every_lane) if chart.share_y else most_lanes) + 0.2
    canvas = Canvas(grid, (PAGE_INCHES, height), chart.share_x, chart.share_y)
    for axes, rows in canvas.panels():
        lanes = every_lane if chart.share_y else categories(rows, chart.bar)
        means = rows[chart.value].groupby([names(rows, chart.bar), names(rows, chart.part)]).mean()
        sizes = means.unstack().reindex(index=lanes, columns=list(styles)).fillna(0)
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
        _write_small_totals(axes, sizes.sum(axis="columns"))
        axes.use_sticky_edges = False
        axes.margins(x=0.02)
        _name_lanes(axes, lanes)
    for axes, _ in canvas.panels():
        axes.autoscale_view(scaley=False)
    for axes, _ in canvas.panels():
        axes.set_xlim(left=0)
        axes.xaxis.set_major_locator(MaxNLocator(8 // grid.columns + 1, steps=[1, 2, 2.5, 5, 10]))
        number_axis(axes.xaxis)
    canvas.name_axes(chart.value, "")
    canvas.legend(None, swatches(styles))
    return canvas.figure


def _ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else "black"


def gantt(chart: Gantt, data: pd.DataFrame) -> Figure:
    styles = looks(data, chart.colour)
    grid = split(data, chart, most_columns=1)
    most_lanes = max(len(categories(rows, chart.unit)) for _, rows in grid.cells.values())
    canvas = Canvas(grid, (PAGE_INCHES, 0.24 * most_lanes + 0.2), True, False)
    first, last = float(data[chart.start].min()), float(data[chart.end].max())
    span = max(last - first, 1)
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
                        start + length / 2, lane, text, c=ink, size=6, ha="center", va="center"
                    )
        _name_lanes(axes, lanes)
        axes.set_xlim(first, first + span)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        number_axis(axes.xaxis)
    canvas.name_axes(chart.axis, "")
    canvas.legend(chart.colour, swatches(styles))
    return canvas.figure
