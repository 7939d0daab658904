"""Lines of means with their intervals, and what bars share with them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator, NullFormatter
from numpy.typing import NDArray

from opgain_analysis.content import Bars, Lines
from opgain_analysis.draw.canvas import (
    HALF_COLUMN_INCHES,
    Canvas,
    across_page,
    in_column,
    looks,
    names,
    panel_height,
)
from opgain_analysis.draw.style import (
    CHARACTER_INCHES,
    INK,
    Look,
    log_scale,
    number_axis,
)
from opgain_analysis.stats import is_visible, summarise
from opgain_analysis.wording import exact, rounded

_STEPS = 24
_CHARACTER_SHARE = 0.025  # of a panel's width


def _marked(rows: pd.DataFrame, chart: Bars | Lines) -> "pd.Series[bool]":
    if isinstance(chart, Lines) and chart.unmarked:
        return ~rows[chart.unmarked].astype(bool)
    return pd.Series(True, index=rows.index)


def points_of(rows: pd.DataFrame, chart: Bars | Lines) -> pd.DataFrame:
    """A row for each bar or mark."""
    table = pd.DataFrame(
        {
            "x": names(rows, chart.x) if isinstance(chart, Bars) else rows[chart.x].astype(float),
            "series": names(rows, chart.colour),
            "y": rows[chart.y],
            "published": rows[chart.published].astype(float) if chart.published else np.nan,
            "time": rows[chart.time] if isinstance(chart, Lines) and chart.time else np.nan,
            "flag": rows[chart.flag].astype(bool) if chart.flag else False,
            "marked": _marked(rows, chart),
        }
    )
    spots = table.groupby(["x", "series"], sort=False)
    extras = spots.agg({"published": "first", "time": "mean", "flag": "any", "marked": "any"})
    return summarise(table, ["x", "series"], "y", chart.mean).join(extras).reset_index()


def measured(points: pd.DataFrame) -> pd.DataFrame:
    """Without those that have only a published value, which seaborn leaves out."""
    return points[points["mean"].abs() < np.inf]


def intervals(
    axes: Axes, x: "pd.Series[float]", points: pd.DataFrame, colour: str, log: bool, side: str = "y"
) -> None:
    """`side` is the axis of the values."""
    known = is_visible(points, log)
    if known.any():
        reach = [points["mean"] - points["low"], points["high"] - points["mean"]]
        spots = (x[known], points["mean"][known])
        errors: dict[str, Any] = {f"{side}err": [one[known].clip(lower=0) for one in reach]}
        axes.errorbar(
            spots[side != "y"],
            spots[side == "y"],
            **errors,
            fmt="none",
            ecolor=colour,
            elinewidth=0.7,
            capsize=1.5,
            capthick=0.7,
        )


def scale_values(canvas: Canvas, chart: Bars | Lines, data: pd.DataFrame, side: str = "y") -> None:
    is_upright = side == "y"
    for axes, _ in canvas.panels():
        axes.grid(axis="y" if is_upright else "x")
        if chart.log_y:
            log_scale(axes, side, data[chart.y])
        if chart.level is not None:
            rule = axes.axhline if is_upright else axes.axvline
            rule(chart.level, color=INK, linewidth=0.6, linestyle=(0, (4, 2)))
        if not chart.log_y and (data[chart.y] >= 0).all():
            # From zero, so that a small difference looks small.
            axes.update_datalim([(0, 0)], updatex=not is_upright, updatey=is_upright)
            for line in axes.lines:
                getattr(line.sticky_edges, side).append(0)
    for axes, _ in canvas.panels():
        axes.autoscale_view()
        number_axis(axes.yaxis if is_upright else axes.xaxis)


def published_mark(face: str) -> Line2D:
    return Line2D([], [], linestyle="", marker="D", color=INK, markerfacecolor=face, markersize=3.5)


def flagged_mark() -> Line2D:
    return Line2D([], [], linestyle="", marker="x", color=INK, markersize=7)


def cross(axes: Axes, x: "pd.Series[float]", y: "pd.Series[float]") -> None:
    if not x.empty:
        axes.plot(x, y, "x", color=INK, markersize=7)


def _number_ticks(axes: Axes, values: list[float], log: bool, inches: float) -> None:
    """At the values themselves, or at every other one, where their labels would not touch."""
    if log:
        log_scale(axes, "x", pd.Series(values), from_decade=False)
        axes.autoscale_view(scaley=False)
    places = (axes.transScale + axes.transLimits).transform([(value, 1) for value in values])[:, 0]
    for step in (1, 2) if log else (1,):
        texts = [_short(value) for value in values[::step]]
        lengths = np.array([len(text) + 0.4 for text in texts]) * CHARACTER_INCHES
        if (np.diff(places[::step]) * inches >= (lengths[1:] + lengths[:-1]) / 2).all():
            axes.set_xticks(values[::step], texts)
            axes.xaxis.set_minor_locator(FixedLocator(values))
            axes.xaxis.set_minor_formatter(NullFormatter())
            return
    if not log:
        whole = all(map(float.is_integer, values))
        axes.xaxis.set_major_locator(MaxNLocator(min(5, int(inches / 0.4)), integer=whole))
    number_axis(axes.xaxis)


def _short(value: float) -> str:
    """`64Ki` for 65,536, and `20k` for 20,000."""
    for size, suffix in ((10**6, "M"), (2**20, "Mi"), (10**3, "k"), (2**10, "Ki")):
        if value >= size and value % size == 0:
            return f"{value // size:.0f}{suffix}"
    return exact(value)


def _path(points: pd.DataFrame, chart: Lines) -> pd.DataFrame:
    """With speed-ups between the marks, so that lines cross where the interpolated times do."""
    if not chart.time:
        return points[["x", "mean"]]
    places = np.linspace(0, len(points) - 1, _STEPS * (len(points) - 1) + 1)

    def between(values: "pd.Series[float]") -> NDArray[np.float64]:
        return np.asarray(np.interp(places, range(len(points)), values))

    x = 1 / between(1 / points["x"]) if chart.reciprocal else between(points["x"])
    mean = between(points["mean"] * points["time"]) / between(points["time"])
    return pd.DataFrame({"x": x, "mean": mean})


def _mark_ranges(axes: Axes, ranges: Sequence[Sequence[float]]) -> None:
    """Each text stands above the panel, and higher if it would touch the one before."""
    last, level = -1.0, 0
    for low, high in sorted(map(tuple, ranges)):
        for value in {low, high}:
            axes.axvline(value, color=INK, linewidth=0.7, linestyle=":")
        axes.axvspan(low, high, color=INK, alpha=0.08, linewidth=0)
        text = rounded(low) if low == high else f"{exact(low)}–{exact(high)}"
        place = (axes.transScale + axes.transLimits).transform([(low, 1), (high, 1)])[:, 0].mean()
        reach = _CHARACTER_SHARE * (len(text) + 1) / 2
        last, level = place + reach, (level + 1) * (place - reach < last)
        axes.annotate(
            text,
            (place, 1),
            (0, 2 + 8 * level),
            "axes fraction",
            "offset points",
            size=7,
            ha="center",
        )


def _draw_lines(
    axes: Axes, series: dict[str, pd.DataFrame], chart: Lines, styles: dict[str, Look]
) -> None:
    known = {name: measured(series[name]) for name in styles if name in series}
    known = {name: points for name, points in known.items() if not points.empty}
    if not known:
        return
    paths = (_path(points, chart).assign(series=name) for name, points in known.items())
    sns.lineplot(
        pd.concat(paths, ignore_index=True),
        x="x",
        y="mean",
        hue="series",
        style="series",
        palette={name: styles[name].line_colour for name in known},
        dashes={name: styles[name].dashes for name in known},
        markers={name: styles[name].marker for name in known},
        markeredgecolor=INK,
        markeredgewidth=0.3,
        estimator=None,
        legend=False,
        ax=axes,
    )
    axes.set(xlabel="", ylabel="")
    for line, points in zip(axes.lines, known.values(), strict=True):
        marked = np.flatnonzero(points["marked"]) * (_STEPS if chart.time else 1)
        line.set_markevery(list(marked[:: max(1, len(marked) // 12)]))


def lines(chart: Lines, data: pd.DataFrame) -> Figure:
    styles = looks(data, chart.colour, chart.first_colour)
    values = sorted(map(float, data.loc[_marked(data, chart), chart.x].unique()))
    height = panel_height(chart, data)
    grid = in_column(data, chart, HALF_COLUMN_INCHES, height) or across_page(data, chart, 4, 1.5)
    canvas = Canvas(grid, True, chart.share_y)
    for axes, rows in canvas.panels():
        series = dict(iter(points_of(rows, chart).sort_values("x").groupby("series", sort=False)))
        _draw_lines(axes, {str(name): points for name, points in series.items()}, chart, styles)
        for name, points in series.items():
            style = styles[str(name)]
            intervals(axes, points["x"], points, style.line_colour, chart.log_y)
            if points["published"].notna().any():
                axes.plot(
                    points["x"], points["published"], "D", c=style.line_colour, mfc="none", ms=5
                )
            crossed = points[points["flag"] & points["marked"]]
            cross(axes, crossed["x"], crossed["mean"])
    scale_values(canvas, chart, data)
    canvas.name_axes(chart.x, chart.y)
    for axes, _ in canvas.panels():
        _number_ticks(axes, values, chart.log_x, canvas.panel_width)
        _mark_ranges(axes, [*((value, value) for value in chart.verticals), *chart.brackets])
    entries: dict[str, Artist] = {
        name: Line2D(
            [],
            [],
            color=style.line_colour,
            dashes=style.dashes,
            marker=style.marker,
            mec=INK,
            mew=0.3,
        )
        for name, style in styles.items()
    }
    if chart.published and data[chart.published].notna().any():
        entries["published"] = published_mark("none")
    if chart.flag and data[chart.flag].any():
        entries["flagged"] = flagged_mark()
    canvas.legend(chart.colour, entries)
    return canvas.figure
