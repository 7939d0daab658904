"""Marks on two numeric axes, with a Pareto front and names beside chosen marks."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from opgain_analysis.content import Scatter
from opgain_analysis.draw.canvas import Canvas, looks, marks, names, scatter_marks, split
from opgain_analysis.draw.style import INK, PAGE_INCHES, number_axis

_FRONT_COLOUR = "#777777"
_LABEL_POINTS = 6.5
_MOST_NAMES = 8
_DIGIT_SPACE = "\N{FIGURE SPACE}"
_DIRECTIONS = ((-1, 1), (1, -1), (-1, 0), (1, 0), (0, 1), (0, -1), (1, 1), (-1, -1))


def _place_labels(axes: Axes, chart: Scatter, rows: pd.DataFrame, column: str) -> None:
    """Puts each text at the nearest place that covers no mark, no step and no other text."""
    point = axes.figure.dpi / 72
    spots = axes.transData.transform(rows[[chart.x, chart.y]].to_numpy(float))
    taken = [Bbox([mark - 3 * point, mark + 3 * point]) for mark in spots]
    if chart.front:
        front = sorted(map(tuple, spots[rows[chart.front].astype(bool).to_numpy()]))
        for (left, low), (right, high) in pairwise(front):
            taken += [Bbox([(left, low), (right, low)]), Bbox([(right, low), (right, high)])]
    frame = axes.get_window_extent()
    for x, y, mark, text in zip(rows[chart.x], rows[chart.y], spots, rows[column], strict=True):
        if not isinstance(text, str) or not text:
            continue
        lines = text.split("\n")
        width = 0.62 * _LABEL_POINTS * max(map(len, lines))
        height = 1.2 * _LABEL_POINTS * len(lines)
        choices = []
        for gap, (right, up) in product((4, 12, 22, 34), _DIRECTIONS):
            offset = (right * (gap + width / 2), up * (gap + height / 2))
            centre, half = mark + np.array(offset) * point, np.array([width, height]) * point / 2
            box = Bbox([centre - half, centre + half])
            outside = not (frame.contains(*box.min) and frame.contains(*box.max))
            choices.append((box.count_overlaps(taken) + 10 * outside, gap, offset, box))
        _, gap, offset, box = min(choices, key=lambda choice: choice[:2])
        taken.append(box)
        leader = {"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0, "shrinkB": 3}
        axes.annotate(
            text,
            (x, y),
            offset,
            textcoords="offset points",
            size=_LABEL_POINTS,
            ha="center",
            va="center",
            arrowprops=leader if gap > 4 else None,
        ).set_in_layout(False)


def _numbered(data: pd.DataFrame, x: str, column: str) -> tuple[pd.DataFrame, list[str]]:
    """Many names cannot all stand beside their marks, so numbers do, with a key."""
    texts = data.sort_values(x)[column].dropna()
    texts = texts[texts != ""].drop_duplicates()
    if len(texts) <= _MOST_NAMES:
        return data, []
    numbers = {text: str(number) for number, text in enumerate(texts, 1)}
    key = [f"{number.rjust(2, _DIGIT_SPACE)}  {text}" for text, number in numbers.items()]
    return data.assign(**{column: data[column].map(numbers)}), key


def _scale_x(axes: Axes, values: "pd.Series[float]", log: bool) -> None:
    """Software costs nothing, so a logarithmic scale of costs starts with a linear stretch."""
    if log and values.min() == 0 and values.max() > 0:
        first_decade = 10 ** np.floor(np.log10(values[values > 0].min()))
        axes.set_xscale("symlog", linthresh=first_decade, linscale=0.7)
        decades = np.arange(np.log10(first_decade), np.log10(values.max()) + 0.01)
        axes.set_xticks([0, *10**decades])
        axes.set_xticks([], minor=True)
    else:
        axes.set_xscale("log" if log else "linear")


def scatter(chart: Scatter, data: pd.DataFrame) -> Figure:
    styles = looks(data, chart.colour)
    data, key = _numbered(data, chart.x, chart.label) if chart.label else (data, [])
    grid = split(data, chart, most_columns=2 if chart.label or chart.diagonal else 4)
    is_crowded = chart.label and len(data) > _MOST_NAMES
    size = (PAGE_INCHES, max(3.0, 0.13 * len(key))) if is_crowded else (2.8, 2.2)
    canvas = Canvas(grid, size, True, chart.share_y)
    for axes, rows in canvas.panels():
        _scale_x(axes, data[chart.x], chart.log_x)
        axes.set_yscale("log" if chart.log_y else "linear")
        axes.margins(0.09)
        axes.grid()
        if chart.front:
            front = rows[rows[chart.front].astype(bool)].sort_values(chart.x)
            axes.step(front[chart.x], front[chart.y], where="post", c=_FRONT_COLOUR, lw=0.9)
        if chart.diagonal:
            both = data[[chart.x, chart.y]].to_numpy(float)
            ends = [both.min(), both.max()]
            axes.plot(ends, ends, color=_FRONT_COLOUR, linewidth=0.7)
        if chart.limit is not None:
            axes.axvline(chart.limit, color=INK, linewidth=0.8, linestyle="--")
        scatter_marks(axes, rows[chart.x], rows[chart.y], names(rows, chart.colour), styles)
    for axes, _ in canvas.panels():
        number_axis(axes.xaxis)
        number_axis(axes.yaxis)
    canvas.name_axes(chart.x, chart.y)
    entries = marks(styles)
    if chart.front:
        entries[chart.front_name] = Line2D([], [], color=_FRONT_COLOUR, linewidth=0.9)
    if chart.limit is not None:
        entries["budget"] = Line2D([], [], color=INK, linewidth=0.8, linestyle="--")
    canvas.legend(chart.colour, entries)
    if key:
        last, _ = list(canvas.panels())[-1]
        text = "\n".join(key)
        last.text(1.02, 1, text, transform=last.transAxes, size=7, va="top", linespacing=1.3)
    if chart.label:
        canvas.figure.draw_without_rendering()
        for axes, rows in canvas.panels():
            _place_labels(axes, chart, rows, chart.label)
    return canvas.figure
