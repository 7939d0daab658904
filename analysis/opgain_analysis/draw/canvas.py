"""A grid of panels with one legend."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from opgain_analysis.content import Panels
from opgain_analysis.draw.style import (
    CHARACTER_INCHES,
    COLUMN_INCHES,
    INK,
    PAGE_INCHES,
    Look,
    look,
    wrap,
)
from opgain_analysis.wording import exact, label

HALF_COLUMN_INCHES = 1.3
WHOLE_COLUMN_INCHES = 2.7
"""What is left for a panel in a column, with a neighbour and without."""
_SELF_EVIDENT = ("accel", "design", "Accelerator", "Design")
_WITH_UNIT = re.compile(r"(.+) \((cycle|byte)s\)")
_MARGIN_INCHES = 0.55
_MOST_INCHES_HIGH = 7.4
"""A legend and a caption must fit on the page too."""


def names(data: pd.DataFrame, column: str | None) -> "pd.Series[str]":
    """A column as categories. Without a column, every row is in one category with no name."""
    if column is None:
        return pd.Series("", index=data.index)
    return data[column].map(exact).astype(str)


def categories(data: pd.DataFrame, column: str | None) -> list[str]:
    return list(names(data, column).unique())


def looks(data: pd.DataFrame, column: str | None, first: int = 0) -> dict[str, Look]:
    return {name: look(index) for index, name in enumerate(categories(data, column), first)}


def swatches(styles: dict[str, Look]) -> dict[str, Artist]:
    return {
        name: Patch(facecolor=style.colour, hatch=style.hatch, edgecolor=INK, linewidth=0.4)
        for name, style in styles.items()
    }


def marks(styles: dict[str, Look]) -> dict[str, Artist]:
    return {
        name: Line2D([], [], ls="", marker=style.marker, c=style.colour, mec=INK, mew=0.4, ms=5)
        for name, style in styles.items()
    }


def scatter_marks(
    axes: Axes,
    x: "pd.Series[float]",
    y: "pd.Series[float]",
    series: "pd.Series[str]",
    styles: dict[str, Look],
) -> None:
    sns.scatterplot(
        x=x.to_numpy(float),
        y=y.to_numpy(float),
        hue=series.to_numpy(),
        style=series.to_numpy(),
        palette={name: style.colour for name, style in styles.items()},
        markers={name: style.marker for name, style in styles.items()},
        s=27,
        edgecolor=INK,
        linewidth=0.4,
        zorder=2,
        legend=False,
        ax=axes,
    )


def _heading(data: pd.DataFrame, column: str | None, name: str) -> str:
    """A word explains itself; a number or a flag needs its column's label."""
    if column is None:
        return ""
    speaks = any(letter.isalpha() for letter in name) and name not in ("true", "false", "n/a")
    plain = {"true": "yes", "false": "no"}.get(name, name)
    if name.isdecimal() and (unit := _WITH_UNIT.fullmatch(label(column))):
        return f"{unit[1]}: {name} {unit[2]}{'s' * (name != '1')}"
    return name if speaks else f"{label(column)}: {plain}"


@dataclass(frozen=True)
class Grid:
    """The rows of data in each panel, the panels' places, and their sizes in inches."""

    rows: int
    columns: int
    cells: dict[tuple[int, int], tuple[str, pd.DataFrame]]
    width: float
    panel_height: float

    @property
    def panel_width(self) -> float:
        return (self.width - _MARGIN_INCHES) / self.columns - 0.1

    def title(self, place: tuple[int, int]) -> str:
        """A row's heading gets a line of its own if it cannot stand beside the column's."""
        text, letters = self.cells[place][0], int(self.panel_width / CHARACTER_INCHES) + 1
        return wrap(text if len(text) > letters - 2 else text.replace("\n", ", "), letters)

    @property
    def height(self) -> float:
        lines = max(len(self.title(place).splitlines()) for place in self.cells)
        return self.rows * (self.panel_height + 0.13 * lines + 0.1 * bool(lines)) + 0.45


def _grid(data: pd.DataFrame, chart: Panels, columns: int, width: float, height: float) -> Grid:
    across, down = categories(data, chart.column), categories(data, chart.row)
    is_turned = len(across) != columns and len(down) == columns
    cells = {}
    for key, part in data.groupby([names(data, chart.row), names(data, chart.column)], sort=False):
        row, column = map(str, key)
        y, x = down.index(row), across.index(column)
        headings = (_heading(data, chart.column, column), _heading(data, chart.row, row))
        place = (x, y) if is_turned else divmod(y * len(across) + x, columns)
        cells[place] = ("\n".join(filter(None, headings)), part)
    return Grid(max(row for row, _ in cells) + 1, columns, cells, width, height)


def in_column(data: pd.DataFrame, chart: Panels, least: float, height: float) -> Grid | None:
    """As wide as a paper's column, if a page is high enough. A panel needs the `least` width."""
    count = len(categories(data, chart.column)) * len(categories(data, chart.row))
    columns = 2 if count > 1 and least <= HALF_COLUMN_INCHES else 1
    grid = _grid(data, chart, columns, COLUMN_INCHES, height)
    return grid if grid.height <= _MOST_INCHES_HIGH else None


def across_page(data: pd.DataFrame, chart: Panels, most_columns: int, height: float) -> Grid:
    columns = len(categories(data, chart.column))
    if chart.row is None:
        columns = math.ceil(columns / math.ceil(columns / most_columns))
    return _grid(data, chart, columns, max(PAGE_INCHES, columns * 1.1), height)


def panel_height(chart: Panels, data: pd.DataFrame) -> float:
    """A lone panel is higher than one of several."""
    count = len(categories(data, chart.column)) * len(categories(data, chart.row))
    return 1.8 if count == 1 else 1.5 if count == 2 else 1.25 if count <= 8 else 1.0


def _legend_inches(lengths: list[int], rows: int) -> float:
    """Of entries with so many letters, set in columns as matplotlib sets them."""
    columns = np.array_split(lengths, math.ceil(len(lengths) / rows))
    return sum(float(column.max()) * CHARACTER_INCHES + 0.35 for column in columns)


class Canvas:
    def __init__(self, grid: Grid, share_x: bool, share_y: bool) -> None:
        self.width, self.panel_width = grid.width, grid.panel_width
        self.figure = Figure(figsize=(self.width, grid.height), layout="constrained")
        self.rows = grid.rows
        self._grid = grid
        self._axes: dict[tuple[int, int], Axes] = {}
        places = self.figure.add_gridspec(grid.rows, grid.columns)
        for row, column in grid.cells:
            first = next(iter(self._axes.values()), None)
            axes = self.figure.add_subplot(
                places[row, column],
                sharex=first if share_x else None,
                sharey=first if share_y else None,
            )
            axes.set_title(grid.title((row, column)))
            if share_y and (row, column - 1) in grid.cells:
                axes.tick_params(labelleft=False)
            self._axes[row, column] = axes

    def panels(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        for place, axes in self._axes.items():
            yield axes, self._grid.cells[place][1]

    def name_axes(self, x: str, y: str) -> None:
        upright = int((self.figure.get_figheight() - 0.35) / CHARACTER_INCHES)
        if len(self._axes) == 1:
            (axes,) = self._axes.values()
            axes.set_xlabel(wrap(label(x), int(self.panel_width / CHARACTER_INCHES)))
            axes.set_ylabel(wrap(label(y), upright))
            return
        for axes in self._axes.values():  # or each drawing seeks a place for their empty labels
            axes.xaxis.set_label_coords(0, 0)
            axes.yaxis.set_label_coords(0, 0)
        self.figure.supxlabel(wrap(label(x), int(self.width / CHARACTER_INCHES) - 4))
        if y:
            self.figure.supylabel(wrap(label(y), upright))

    def grow(self, inches: float) -> None:
        self.figure.set_figheight(self.figure.get_figheight() + inches)

    def legend(self, title: str | None, entries: dict[str, Artist]) -> None:
        """Above the panels, where it covers no data."""
        shown = {wrap(name, 46): handle for name, handle in entries.items() if name}
        if not shown:
            return
        title = None if title in _SELF_EVIDENT else title
        lengths = [max(map(len, name.split("\n"))) for name in shown]
        rows = next(
            (n for n in range(1, len(shown)) if _legend_inches(lengths, n) <= self.width),
            len(shown),
        )
        legend = self.figure.legend(
            shown.values(),
            [" "] * len(shown),
            title=wrap(label(title), int(self.width / CHARACTER_INCHES)) if title else None,
            loc="outside upper center",
            ncols=math.ceil(len(shown) / rows),
            columnspacing=1.2,
            handlelength=1.8,
            handletextpad=0.5,
            borderpad=0.25,
        )
        # Given at once, a name that starts with an underscore would be left out.
        for text, name in zip(legend.get_texts(), shown, strict=True):
            text.set_text(name)
        lines = sum(name.count("\n") for name in shown)
        self.grow(0.15 * (rows + bool(title)) + 0.11 * lines)
