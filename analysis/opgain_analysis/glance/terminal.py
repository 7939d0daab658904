"""The opening table and findings as plain text, with bars for a figure."""

import textwrap
from collections.abc import Iterator, Sequence

import pandas as pd

from opgain_analysis.content import Table
from opgain_analysis.glance.marks import GUESSED, guess_marks
from opgain_analysis.table_view import View, view_of
from opgain_analysis.wording import rounded

_WIDTH = 100
_MOST_ROWS = 16
_LONGEST_BAR = 20
_HEADINGS = {
    "speedup": "speed-up",
    "microseconds": "µs",
    "lut_cost": "LUTs",
    "square_micrometres": "µm²",
    "mhz": "MHz",
    "nanojoules": "nJ",
}
_REMARKS = ("best", "note")


def _shortlist(data: pd.DataFrame) -> pd.DataFrame:
    """The first row, those that are marked and the fastest, in their own order."""
    data = data.reset_index(drop=True)
    times = data["microseconds"].astype(float).fillna(float("inf")).tolist()
    is_plain = data["best"].isna().tolist()
    order = sorted(data.index, key=lambda row: (row > 0, is_plain[row], times[row]))
    return data.loc[sorted(order[:_MOST_ROWS])]


def _bars(data: pd.DataFrame) -> list[str]:
    """A column of text: speed-ups if there are any, and otherwise times."""
    column = "speedup" if data["speedup"].notna().any() else "microseconds"
    values = data[column].astype(float).fillna(0)
    lengths = (_LONGEST_BAR * values / (values.max() or 1)).round().astype(int)
    bars = ["#" * n or "." * (value > 0) for n, value in zip(lengths, values, strict=True)]
    return ["speed-up" if column == "speedup" else "time", *bars]


def _grid(data: pd.DataFrame) -> Iterator[str]:
    plain = data.drop(columns=GUESSED)
    marks = pd.DataFrame(guess_marks(data), plain.index, plain.columns)
    columns = []
    for name, cells in plain.drop(columns=list(_REMARKS)).dropna(axis=1, how="all").items():
        texts = [mark + rounded(cell) for mark, cell in zip(marks[name], cells, strict=True)]
        texts.insert(0, _HEADINGS.get(str(name), str(name)))
        side = str.ljust if name == "design" else str.rjust
        columns.append([side(text, max(map(len, texts))) for text in texts])
    remarks = ["; ".join(row.dropna()) for _, row in plain[list(_REMARKS)].iterrows()]
    columns += [[bar.ljust(_LONGEST_BAR) for bar in _bars(data)], ["", *remarks]]
    return ("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def _asked_grid(shown: View) -> Iterator[str]:
    """As the page has it. A title that several columns share stands above the first of them."""
    titles = [text for title, count in shown.groups for text in (title, *[""] * (count - 1))]
    lines = [*filter(None, [titles]), shown.columns, *shown.rows] if shown.rows else []
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [str.rjust if is_numeric else str.ljust for is_numeric in shown.numeric]
    for line in lines:
        cells = zip(sides, line, widths, strict=True)
        yield "  ".join(side(text, width) for side, text, width in cells).rstrip()


def _rows(table: Table) -> tuple[Iterator[str], int]:
    """The lines, and how many rows they leave out."""
    if table.as_asked:
        asked = view_of(table, _MOST_ROWS)
        return _asked_grid(asked), asked.omitted
    shown = _shortlist(table.data)
    return _grid(shown), len(table.data) - len(shown)


def _wrapped(text: str, first: str = "") -> list[str]:
    indent = " " * len(first)
    return textwrap.wrap(
        text, _WIDTH, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
    )


def glance_lines(table: Table | None, findings: Sequence[str]) -> Iterator[str]:
    """`table` has the columns of `tables/designs.csv`."""
    if table and table.data["cycles"].notna().any():
        lines, rest = _rows(table)
        yield from _wrapped(table.caption)
        yield ""
        yield from lines
        if rest:
            yield f"and {rest:,} more in tables/{table.name}.csv"
        yield ""
        for note in table.notes:
            yield from _wrapped(note)
        yield from [""] * bool(table.notes)
    # Unwrapped, so that a search finds each whole.
    yield from (f"- {finding}" for finding in findings)
    yield from [""] * bool(findings)
