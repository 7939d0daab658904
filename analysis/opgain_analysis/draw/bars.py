"""Bars of means. They lie on their side where their names or their number need the room."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from opgain_analysis.content import Bars
from opgain_analysis.draw.canvas import (
    HALF_COLUMN_INCHES,
    WHOLE_COLUMN_INCHES,
    Canvas,
    Grid,
    across_page,
    categories,
    in_column,
    looks,
    marks,
    names,
    panel_height,
    scatter_marks,
    swatches,
)
from opgain_analysis.draw.series import (
    cross,
    flagged_mark,
    intervals,
    measured,
    points_of,
    published_mark,
    scale_values,
)
from opgain_analysis.draw.style import CHARACTER_INCHES, FLAG_HATCH, INK, Look, lane_names, wrap

_LEAST_BAR_INCHES = 0.06
_LINE_INCHES = 0.125
_SHORT_NAME = 12


def _level_names(ticks: list[str], inches: float) -> list[str] | None:
    """Wrapped to stand under their bars, if they can."""
    room = max(1, int(inches / len(ticks) / CHARACTER_INCHES - 0.3))
    texts = [wrap(tick, room) for tick in ticks]
    words_fit = all(len(word) <= room for tick in ticks for word in tick.split())
    return texts if words_fit and all(text.count("\n") < 3 for text in texts) else None


def _place(chart: Bars, data: pd.DataFrame, ticks: list[str], slots: int) -> tuple[Grid, bool]:
    """The panels, and whether the bars stand upright."""
    group, height = _LEAST_BAR_INCHES * slots + 0.05, panel_height(chart, data)
    for inches in (HALF_COLUMN_INCHES, WHOLE_COLUMN_INCHES):
        fits = len(ticks) * group <= inches and _level_names(ticks, inches - 0.04)
        if fits and (grid := in_column(data, chart, inches, height)):
            return grid, True
    texts = lane_names(ticks)
    lane = max(group, _LINE_INCHES * max(len(text.split("\n")) for text in texts) + 0.02)
    is_narrow = (
        chart.share_y and max(len(line) for t in texts for line in t.split("\n")) <= _SHORT_NAME
    )
    for inches in (WHOLE_COLUMN_INCHES, HALF_COLUMN_INCHES)[:: -1 if is_narrow else 1]:
        if grid := in_column(data, chart, inches, len(ticks) * lane + 0.2):
            return grid, False
    inches = max(HALF_COLUMN_INCHES, len(ticks) * max(group, _LINE_INCHES + 0.03))
    return across_page(data, chart, max(1, min(4, int(6.4 / inches))), 1.5), True


def _name_upright(canvas: Canvas, ticks: list[str]) -> None:
    """Level where the words fit, and otherwise slanted."""
    level = _level_names(ticks, canvas.panel_width)
    texts = level or [wrap(tick, 60) for tick in ticks]
    slant = {} if level else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    for axes, _ in canvas.panels():
        axes.set_xticks(range(len(ticks)), texts, minor=False, **slant)
        axes.set_xlim(-0.55, len(ticks) - 0.45)
        axes.tick_params(axis="x", length=0)
    lines = max(text.count("\n") for text in texts)
    longest = max(len(line) for text in texts for line in text.split("\n"))
    canvas.grow(canvas.rows * (0.12 * lines if level else 0.7 * CHARACTER_INCHES * longest))


def _name_lying(canvas: Canvas, ticks: list[str], log: bool) -> None:
    for axes, _ in canvas.panels():
        axes.set_yticks(range(len(ticks)), lane_names(ticks))
        axes.set_ylim(len(ticks) - 0.45, -0.55)
        axes.tick_params(axis="y", length=0)
        if not log:
            count = 2 if canvas.panel_width < 2 else 4
            axes.xaxis.set_major_locator(MaxNLocator(count + 1, steps=[1, 2, 5, 10]))


def _draw_bars(
    axes: Axes,
    points: pd.DataFrame,
    ticks: list[str],
    styles: dict[str, Look],
    side_by_side: bool,
    upright: bool,
) -> None:
    sns.barplot(
        points,
        x="x" if upright else "mean",
        y="mean" if upright else "x",
        hue="series",
        order=ticks,
        hue_order=list(styles),
        palette={name: style.colour for name, style in styles.items()},
        saturation=1,
        dodge=side_by_side,
        orient="x" if upright else "y",
        errorbar=None,
        edgecolor=INK,
        linewidth=0.4,
        legend=False,
        ax=axes,
    )
    axes.set(xlabel="", ylabel="")
    # seaborn draws a series at a time, from left to right, and knows nothing of hatching.
    order = {"series": list(styles).index, "x": ticks.index}
    drawn = measured(points).sort_values(
        list(order), key=lambda column: column.map(order[str(column.name)])
    )
    for bar, name, flagged in zip(axes.patches, drawn["series"], drawn["flag"], strict=True):
        bar.set_hatch(FLAG_HATCH if flagged else styles[name].hatch)


def bars(chart: Bars, data: pd.DataFrame) -> Figure:
    ticks, styles = categories(data, chart.x), looks(data, chart.colour, chart.first_colour)
    alone = names(data, chart.colour).groupby(names(data, chart.x)).nunique().max() == 1
    slots = 1 if alone else len(styles)
    grid, upright = _place(chart, data, ticks, slots)
    canvas = Canvas(grid, upright or chart.share_y, chart.share_y or not upright)
    side, width = "y" if upright else "x", 0.8 / slots

    def turned(
        place: "pd.Series[float]", value: "pd.Series[float]"
    ) -> tuple["pd.Series[float]", "pd.Series[float]"]:
        return (place, value) if upright else (value, place)

    for axes, rows in canvas.panels():
        points = points_of(rows, chart)
        slot = 0 if alone else points["series"].map(list(styles).index)
        x = points["x"].map(ticks.index) + (slot - (slots - 1) / 2) * width
        if chart.log_y:  # where a bar's length would depend on where the axis starts
            scatter_marks(axes, *turned(x, points["mean"]), points["series"], styles)
            cross(axes, *turned(x[points["flag"]], points["mean"][points["flag"]]))
        else:
            _draw_bars(axes, points, ticks, styles, not alone, upright)
        intervals(axes, x, points, INK, chart.log_y, side)
        if points["published"].notna().any():
            axes.plot(*turned(x, points["published"]), "D", color=INK, mfc="white", ms=3.5, mew=0.8)
        for border in range(1, len(ticks) if chart.log_y else 0):
            (axes.axvline if upright else axes.axhline)(border - 0.5, c="#dddddd", linewidth=0.5)
    scale_values(canvas, chart, data, side)
    if upright:
        canvas.name_axes(chart.x, chart.y)
        _name_upright(canvas, ticks)
    else:
        lasts = (tick.rpartition("\n")[2] for tick in ticks)
        is_number = all(
            last.replace(".", "").isdigit() or last in ("true", "false") for last in lasts
        )
        canvas.name_axes(chart.y, chart.x * is_number)
        _name_lying(canvas, ticks, chart.log_y)
    entries = marks(styles) if chart.log_y else swatches(styles)
    if chart.published and data[chart.published].notna().any():
        entries["published"] = published_mark("white")
    if chart.flag and data[chart.flag].any():
        hatched = Patch(facecolor="white", edgecolor=INK, hatch=FLAG_HATCH, lw=0.4)
        entries["flagged"] = flagged_mark() if chart.log_y else hatched
    canvas.legend(chart.colour, entries)
    return canvas.figure
