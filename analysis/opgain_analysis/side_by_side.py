"""Turns the values of one column of a table into columns of their own."""

from collections.abc import Mapping, Sequence

import pandas as pd

from opgain_analysis.axes import spread, uncapitalised
from opgain_analysis.glance.marks import GUESSED
from opgain_analysis.wording import exact

Headings = dict[str, tuple[str, str]]


def side_by_side(
    data: pd.DataFrame,
    keys: Sequence[str],
    across: str,
    measures: Sequence[str],
    titles: Mapping[str, str],
) -> tuple[pd.DataFrame, Headings]:
    """A row for each value of the `keys`, and a column for each measure and value of `across`.

    Guesses and notes stay with their rows.
    """
    data = data.reset_index(drop=True)
    data = spread(data, across, data[across].isna())
    lines = data.groupby(list(keys), sort=False, dropna=False).ngroup() if keys else data.index * 0
    data = data.set_index(pd.Index(lines))
    table = data.loc[~data.index.duplicated(), list(keys)]
    parts = list(data.groupby(across, sort=False, dropna=False))
    headings: Headings = {}
    guesses: dict[object, list[str]] = {line: [] for line in table.index}
    for measure in measures:
        for number, (value, rows) in enumerate(parts):
            name, first = f"{measure}@{number}", rows[~rows.index.duplicated()]
            table[name] = first[measure]
            by = "" if isinstance(value, str) else f", by {uncapitalised(titles[across])}"
            headings[name] = titles[measure] + by, exact(value)
            for line, guessed in first[GUESSED].dropna().items() if GUESSED in first else ():
                guesses[line] += [name] * (measure in guessed.split())
    if GUESSED in data:
        own = data[GUESSED].groupby(level=0).first().fillna("")
        table[GUESSED] = [" ".join([own[line], *guesses[line]]) for line in table.index]
    if "note" in data:
        noted = data[data["note"].notna()]
        notes = [
            f"{exact(v)}: {note}" for v, note in zip(noted[across], noted["note"], strict=True)
        ]
        table["note"] = pd.Series(notes, noted.index, dtype=object).groupby(level=0).agg("; ".join)
    return table, headings
