"""A table as people read it, on the page or in LaTeX."""

from dataclasses import dataclass

import pandas as pd

from opgain_analysis.axes import is_numeric
from opgain_analysis.glance.marks import GUESSED, guess_marks
from opgain_analysis.wording import label, rounded


@dataclass(frozen=True)
class View:
    columns: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    omitted: int


def view(data: pd.DataFrame, most_rows: int) -> View:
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
    return View(
        [label(str(column)) for column in filled.columns],
        [is_numeric(values) for _, values in filled.items()],
        [
            [mark + rounded(cell) for mark, cell in zip(before, row, strict=True)]
            for before, row in zip(marks, shown.itertuples(index=False), strict=False)
        ],
        len(data) - len(shown),
    )
