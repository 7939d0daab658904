"""The look that all figures share: sized for a paper's column or page, and safe in any vision."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullFormatter, NullLocator

from opgain_analysis.draw.font import families

COLUMN_INCHES = 3.33
"""Of ACM's page, which is narrower than IEEE's."""
PAGE_INCHES = 7.0
CHARACTER_INCHES = 0.058
INK = "#222222"
FLAG_HATCH = "xxxx"

SETTINGS: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "axes.labelsize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 7.5,
    "axes.titlepad": 4,
    "figure.labelsize": 7.5,
    "font.family": families(),
    "font.size": 7.5,
    "grid.color": "#dddddd",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.title_fontsize": 7,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "axes.titley": 1.0,  # spares a search for each title's place
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "savefig.dpi": 220,
    "text.parse_math": False,  # a `$` in a user's name is a dollar
    "xtick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.width": 0.6,
}

# Of the palette for colour-blind readers, the hues of Okabe and Ito, which stay furthest apart.
_PALETTE = sns.color_palette("colorblind").as_hex()
_BLUE, _ORANGE, _GREEN, _RED, _PURPLE, _, _, _GREY, _YELLOW, _SKY = _PALETTE
_COLOURS = (_BLUE, _ORANGE, _GREEN, _PURPLE, _SKY, _RED, _YELLOW, _GREY)
_LOG_STEPS = ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3))
_LANE_LETTERS = 26
_MARKERS = "osD^vP<X>*h"
_DASHES = ((), (3.7, 1.6), (6.4, 1.6, 1, 1.6), (1, 1.65))
_HATCHES = ("", "////", "....", "\\\\\\\\")


@dataclass(frozen=True)
class Look:
    """How one series is told from the others."""

    colour: str
    marker: str
    dashes: tuple[float, ...]
    hatch: str

    @property
    def line_colour(self) -> str:
        """Yellow fills a bar well, but a thin yellow line is lost on white."""
        return INK if self.colour == _YELLOW else self.colour


def look(index: int) -> Look:
    lap, place = divmod(index, len(_COLOURS))
    return Look(
        _COLOURS[place],
        _MARKERS[index % len(_MARKERS)],
        _DASHES[(index + lap) % len(_DASHES)],
        _HATCHES[lap % len(_HATCHES)],
    )


def wrap(text: str, width: int) -> str:
    """Breaks long lines, keeping the breaks that the text has."""
    return "\n".join(
        textwrap.fill(line, width, break_on_hyphens=False, max_lines=4, placeholder="…")
        for line in text.split("\n")
    )


def lane_names(names: Sequence[str]) -> list[str]:
    """To stand left of horizontal bars, and leave them half a column."""
    return [wrap(name, max(_LANE_LETTERS, len(name) // 3 + 1)) for name in names]


def _tick(value: float, _position: int | None) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{round(value, 10):,g}".replace("-", "−")


def log_scale(axes: Axes, side: str, values: "pd.Series[float]", from_decade: bool = True) -> None:
    """A logarithmic scale has no place for 0, so there it starts with a short linear stretch.

    That ends at the least other value, or at the power of ten below it.
    """
    set_scale, axis = (
        (axes.set_xscale, axes.xaxis) if side == "x" else (axes.set_yscale, axes.yaxis)
    )
    values = values.astype(float)
    positive = values[(values > 0) & (values < np.inf)]
    if positive.empty:
        return
    if not (values == 0).any():
        set_scale("log")
        return
    low, high = np.log10([positive.min(), positive.max()])
    low = np.floor(low) if from_decade else low
    set_scale("symlog", linthresh=10**low, linscale=max(0.27, (high - low) / 5))
    decades = np.arange(np.ceil(low - 1e-9), high + 0.05, 1 + (high - low) // 5)
    ticks = 10**decades if len(decades) > 1 else np.unique([positive.min(), positive.max()])
    axis.set_major_locator(FixedLocator([0, *ticks]))
    axis.set_minor_locator(NullLocator())


def number_axis(axis: Axis) -> None:
    """Plain numbers on the ticks. Call it once the data are drawn."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "symlog":
        axis.set_major_formatter(FuncFormatter(_tick))
        return
    if axis.get_scale() == "log":
        spread = high / low
        frame = axis.axes.get_position().transformed(axis.axes.figure.transFigure)
        is_x = axis is axis.axes.xaxis
        room = (frame.width / 0.3 if is_x else frame.height / 0.14) / axis.axes.figure.dpi
        fitting = (one for one in _LOG_STEPS if len(one) * np.log10(spread) <= room)
        steps = next(fitting, (1,))
        axis.set_major_locator(LogLocator(subs=steps))
        axis.set_minor_formatter(NullFormatter())
        axis.set_major_formatter(FuncFormatter(_tick))
        return
    top = max(abs(low), abs(high))
    size, suffix = (1e6, "M") if top >= 1e6 else (1e3, "k") if top >= 1e4 else (1, "")
    axis.set_major_formatter(
        FuncFormatter(
            lambda value, _: f"{round(value / size, 10):,g}{suffix if value else ''}".replace(
                "-", "−"
            )
        )
    )
