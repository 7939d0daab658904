"""A table as people read it, on the page or in LaTeX."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from opgain_analysis.axes import is_numeric
from opgain_analysis.content import Table
from opgain_analysis.glance.marks import GUESSED, guess_marks
from opgain_analysis.tables import RATIOS
from opgain_analysis.wording import label, rounded


@dataclass(frozen=True)
class View:
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    omitted: int
    groups: list[tuple[str, int]]
    """Titles above the headings, if any, each with the number of its columns."""


def _cells(values: "pd.Series[Any]", name: str) -> list[str]:
    """Among fractions, 1 reads `1.00`."""
    texts = list(map(rounded, values.astype(object)))
    if not is_numeric(values) or "." in name:
        return texts
    if name.partition("@")[0] in RATIOS or any("." in text for text in texts):
        return [f"{int(t):.{3 - len(t)}f}" if t.isdigit() and t != "0" else t for t in texts]
    return texts


def view(
    data: pd.DataFrame, most_rows: int, headings: Mapping[str, tuple[str, str]] | None = None
) -> View:
    """Without the columns that would tell a reader nothing."""
    idle = [name for name, cells in data.items() if cells.isna().all()]
    if "design" in data:
        idle += ["accel"]
    if "flagged" in data and not data["flagged"].any():
        idle += ["flagged"]
    filled = data.drop(columns=idle, errors="ignore") if len(data) else data
    marks = guess_marks(filled.head(most_rows))
    filled = filled.drop(columns=GUESSED, errors="ignore")
    shown = filled.head(most_rows)
    rows = zip(*(_cells(values, str(name)) for name, values in shown.items()), strict=True)
    titles = [(headings or {}).get(name, ("", label(str(name)))) for name in filled.columns]
    groups = [(group, len(list(run))) for group, run in groupby(group for group, _ in titles)]
    return View(
        [heading for _, heading in titles],
        [is_numeric(values) for _, values in filled.items()],
        [
            [mark + cell for mark, cell in zip(before, row, strict=True)]
            for before, row in zip(marks, rows, strict=False)
        ],
        len(data) - len(shown),
        groups if any(group for group, _ in groups) else [],
    )


def view_of(table: Table, most_rows: int) -> View:
    return view(table.data if table.shown is None else table.shown, most_rows, table.headings)
