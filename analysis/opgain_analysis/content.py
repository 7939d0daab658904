"""What a report can hold. Charts are described here and drawn elsewhere.

A chart names columns of its figure's data. A column's name is its label, so name columns for
the reader ("Bus latency (cycles)"); result columns such as `cycles` have labels already.
Categories appear in the order of their first row. Rows that fall on the same spot, as the seeds
of one point do, are drawn as their mean with a 95% interval.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

DESIGNS = "designs"
"""The name of the table that opens a report."""
MOST_FINDINGS = 5
LONGEST_FINDING = 150
"""In characters. Only long names from a user may make one longer."""


@dataclass(frozen=True, kw_only=True)
class Panels:
    """Splits a chart into a grid."""

    column: str | None = None
    """A panel for each value, left to right; wrapped if there is no `row`."""
    row: str | None = None
    share_y: bool = True
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By column, what to write in place of a category, such as `software` for `none`."""


@dataclass(frozen=True, kw_only=True)
class Series(Panels):
    x: str
    y: str
    colour: str | None = None
    log_y: bool = False
    level: float | None = None
    """Where to draw a horizontal line, such as a speed-up of 1."""
    mean: Literal["arithmetic", "geometric"] = "arithmetic"
    """Ratios take the geometric mean."""
    flag: str | None = None
    """A column that is true for rows to mark as doubtful."""
    first_colour: int = 0
    """Skips colours, so that a figure without the first series matches one with it."""


@dataclass(frozen=True, kw_only=True)
class Bars(Series):
    """Bars side by side, one for each `colour`. On a logarithmic scale they become marks."""

    published: str | None = None
    """A column of published values, drawn as marks over the bars where it is not empty."""


@dataclass(frozen=True, kw_only=True)
class Lines(Series):
    """A line for each `colour`, over a numeric `x`."""

    log_x: bool = False
    published: str | None = None
    """A column of published values, drawn as open marks where it is not empty."""
    verticals: tuple[float, ...] = ()
    """Values of `x` to mark with a line and their number."""
    brackets: tuple[tuple[float, float], ...] = ()
    """Ranges of `x` to mark likewise."""
    unmarked: str | None = None
    """A column that is true for rows which the line passes through without a mark."""
    time: str | None = None
    """For speed-ups: the column of times, which are then what is interpolated between marks."""
    reciprocal: bool = False
    """Whether those times are linear in 1 / `x`."""


@dataclass(frozen=True, kw_only=True)
class Stack(Panels):
    """Horizontal bars, one for each `bar`, whose parts add up to a total."""

    bar: str
    value: str
    part: str
    share_x: bool = True


@dataclass(frozen=True, kw_only=True)
class Scatter(Panels):
    """A mark for each row."""

    x: str
    y: str
    colour: str | None = None
    label: str | None = None
    """A column of texts to write beside the marks; empty ones are skipped."""
    front: str | None = None
    """A column that is true for the rows of a Pareto front, which is drawn as steps."""
    front_name: str = "Pareto front"
    limit: float | None = None
    """Where to draw a vertical line, such as a budget."""
    diagonal: bool = False
    """Whether to draw the line y = x, on equal scales."""
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True, kw_only=True)
class Gantt(Panels):
    """A box for each row, from `start` up to `end`, on the line of its `unit`."""

    unit: str
    start: str
    end: str
    colour: str | None = None
    label: str | None = None
    """A column of texts to write in the boxes that have room."""
    axis: str = "Cycle"


Chart = Bars | Lines | Stack | Scatter | Gantt


@dataclass(frozen=True)
class Finding:
    """A sentence or two computed from the data."""

    text: str
    headline: bool = False
    """Whether it is one short fact, fit to open the report."""
    brief: str = ""
    """One short fact that opens the report in its place. `text` is then among the details."""
    topic: str = ""
    """Which of the project's own questions it answers, if any."""

    @property
    def short(self) -> str:
        """Empty for a mere detail."""
        return self.brief or self.text * self.headline


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    """Its files are `figures/NAME.png`, `figures/NAME.pdf`, and those of a table.

    A table of the same name takes those over.
    """
    title: str
    caption: str
    data: pd.DataFrame = field(repr=False)
    chart: Chart
    opens: bool = False
    """Whether it shows the answer, and so opens the report."""
    facts: str = ""
    """What of the caption holds for the data too, however they are drawn."""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    """Its files are `tables/NAME.csv` and `tables/NAME.tex`."""
    title: str
    caption: str
    data: pd.DataFrame = field(repr=False)
    """Shown as it is, without its index."""
    opens: bool = False
    """Whether it is the table of designs that opens its chapter."""
    notes: tuple[str, ...] = ()
    """Shown under it: what its marks mean, and what could mislead."""
    shown: pd.DataFrame | None = field(default=None, repr=False, kw_only=True)
    """What the caption speaks of and a paper prints, if that is not all of the data."""
    headings: Mapping[str, tuple[str, str]] = field(default_factory=dict, kw_only=True)
    """For columns of `shown`: a title that it shares with its neighbours, if any, and its own."""
    as_asked: bool = field(default=False, kw_only=True)
    """Whether the experiment chose the rows or columns of `shown`."""


def remarked(exhibit: Figure | Table, remark: str) -> Figure | Table:
    """With a further sentence about its data, which the table of a figure's data gets too."""
    exhibit = replace(exhibit, caption=f"{exhibit.caption} {remark}".strip())
    if isinstance(exhibit, Figure):
        return replace(exhibit, facts=f"{exhibit.facts} {remark}".strip())
    return exhibit


@dataclass(frozen=True)
class Chapter:
    """One study's part of a report."""

    name: str
    title: str
    summary: str
    findings: tuple[Finding, ...] = ()
    exhibits: tuple[Figure | Table, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def headlines(self) -> tuple[str, ...]:
        """The few short findings that open it."""
        return tuple(filter(None, (one.short for one in self.findings)))[:MOST_FINDINGS]

    @property
    def details(self) -> tuple[str, ...]:
        """All else that it has to say."""
        return tuple(one.text for one in self.findings if one.text not in self.headlines)

    @property
    def opening_table(self) -> Table | None:
        return next((one for one in self.exhibits if isinstance(one, Table) and one.opens), None)

    @property
    def opening_figure(self) -> Figure | None:
        """The one that shows the answer, or else the first."""
        figures = (one for one in self.exhibits if isinstance(one, Figure))
        return min(figures, key=lambda figure: not figure.opens, default=None)
