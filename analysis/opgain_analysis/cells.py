"""A table's cells as plain Python values, for steps that go row by row. pandas is slow at those."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

Columns = Mapping[str, Sequence[Any]]


def cells_of(column: "pd.Series[Any]") -> list[Any]:
    """With None in the empty cells. Equal cells are one object, which saves much memory."""
    codes, values = column.factorize()
    choices = np.array([*values.tolist(), None], dtype=object)
    return list(choices[codes])


def columns_of(rows: pd.DataFrame, names: Iterable[str]) -> dict[str, list[Any]]:
    """A column that the table lacks is empty."""
    empty = [None] * len(rows)
    return {name: cells_of(rows[name]) if name in rows else empty for name in names}


def records(columns: Columns) -> Iterator[dict[str, Any]]:
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def taken(columns: Columns, places: Sequence[int]) -> Columns:
    return {name: [cells[place] for place in places] for name, cells in columns.items()}


def flag_counts(cells: Iterable[str | None]) -> Counter[str]:
    """Of the column `flags`, in the order in which they first appear."""
    return Counter(flag for cell in cells if cell for flag in str(cell).split())
