"""A user's wishes for one plot of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Plot:
    """Columns of `results.csv`. What is left out is chosen from the data."""

    x: str | None = None
    y: str | None = None
    colour: str | None = None
    facets: Sequence[str] = ()
    """Panels left to right, then top to bottom."""
    kind: str | None = None
    """`bar` or `line`."""
    title: str | None = None

    def placed(self) -> list[str]:
        """The columns that have a place, apart from `y`."""
        return [column for column in (self.x, self.colour, *self.facets) if column]
