"""Marks on two numeric axes, with a Pareto front and names beside chosen marks."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from opgain_analysis.content import Scatter
from opgain_analysis.draw.canvas import (
    HALF_COLUMN_INCHES,
    WHOLE_COLUMN_INCHES,
    Canvas,
    across_page,
    in_column,
    looks,
    marks,
    names,
    panel_height,
    scatter_marks,
)
from opgain_analysis.draw.style import CHARACTER_INCHES, INK, log_scale, number_axis, wrap

_FRONT_COLOUR = "#777777"
_LABEL_POINTS = 7
_LONGEST_NAME = 24
_MOST_IN_KEY = 30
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
        text = wrap(text, _LONGEST_NAME)
        lines = text.split("\n")
        width = 0.62 * _LABEL_POINTS * max(map(len, lines))
        height = 1.2 * _LABEL_POINTS * len(lines)
        choices = []
        for gap, (right, up) in product((4, 12, 22, 34), _DIRECTIONS):
            offset = (right * (gap + width / 2), up * (gap + height / 2))
            centre, half = mark + np.array(offset) * point, np.array([width, height]) * point / 2
            box = Bbox([centre - half, centre + half])
            outside = not (frame.contains(*box.min) and frame.contains(*box.max))
            # Without a leader, a text must be clearly nearest to its own mark.
            reach = np.hypot(*(np.clip(spots, box.min, box.max) - spots).T)
            is_unclear = (
                reach < np.hypot(*(np.clip(mark, box.min, box.max) - mark)) + 6 * point
            ).sum() > 1
            cost = box.count_overlaps(taken) + 10 * outside + 0.5 * (is_unclear and gap == 4)
            choices.append((cost, gap, offset, box))
        _, gap, offset, box = min(choices, key=lambda choice: choice[:2])
        taken.append(box)
        leader = {"arrowstyle": "-", "color": INK, "linewidth": 0.4, "shrinkA": 0, "shrinkB": 3}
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
    if len(texts) <= _MOST_NAMES and sum(map(len, texts)) <= _MOST_NAMES * _LONGEST_NAME / 2:
        return data, []
    numbers = {text: str(number) for number, text in enumerate(texts, 1)}
    key = [f"{number.rjust(2, _DIGIT_SPACE)}  {text}" for text, number in numbers.items()]
    return data.assign(**{column: data[column].map(numbers)}), key


def _key(canvas: Canvas, key: list[str]) -> None:
    """Under the panels."""
    lines = [wrap(entry, int(canvas.width / CHARACTER_INCHES) - 4) for entry in key]
    longest = max(len(line) for entry in lines for line in entry.split("\n"))
    columns = max(1, int(canvas.width / (longest * CHARACTER_INCHES + 0.15)))
    canvas.figure.legend(
        [Line2D([], [], linestyle="")] * len(lines),
        lines,
        loc="outside lower center",
        ncols=columns,
        handlelength=0,
        handletextpad=0,
        labelspacing=0.2,
        columnspacing=1,
        borderpad=0,
    )
    canvas.grow(0.125 * sum(1 + entry.count("\n") for entry in lines) / columns + 0.15)


def scatter(chart: Scatter, data: pd.DataFrame) -> Figure:
    styles = looks(data, chart.colour)
    data, key = _numbered(data, chart.x, chart.label) if chart.label else (data, [])
    least = WHOLE_COLUMN_INCHES if chart.label else HALF_COLUMN_INCHES
    height = panel_height(chart, data) + 0.4 * bool(chart.label)
    grid = in_column(data, chart, least, height) if len(key) <= _MOST_IN_KEY else None
    grid = grid or across_page(data, chart, 2 if chart.label or chart.diagonal else 4, 2.4)
    canvas = Canvas(grid, True, chart.share_y)
    for axes, rows in canvas.panels():
        for side, column, log in (("x", chart.x, chart.log_x), ("y", chart.y, chart.log_y)):
            if log:
                log_scale(axes, side, data[column])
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
        if not chart.log_x:
            axes.xaxis.set_major_locator(
                MaxNLocator(int(canvas.panel_width / 0.5) + 1, steps=[1, 2, 5, 10])
            )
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
        _key(canvas, key)
    if chart.label:
        canvas.figure.draw_without_rendering()
        for axes, rows in canvas.panels():
            _place_labels(axes, chart, rows, chart.label)
    return canvas.figure
