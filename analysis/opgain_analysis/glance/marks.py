"""How a table marks the figures that are guesses."""

import pandas as pd

GUESSED = "guessed"
"""A column that names, in each row, the columns whose figures were not measured."""
GUESS = "~"


def guess_marks(data: pd.DataFrame) -> list[list[str]]:
    """What to put before each cell of every column but GUESSED."""
    guesses = data[GUESSED].astype(object).fillna("") if GUESSED in data else [""] * len(data)
    columns = [column for column in data.columns if column != GUESSED]
    return [[GUESS * (column in str(row).split()) for column in columns] for row in guesses]
