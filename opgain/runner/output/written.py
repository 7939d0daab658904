"""A finished sweep's tables as compressed text, which takes far less memory than its rows."""

import csv
import gzip
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO

from opgain_analysis.tables import to_cell

from opgain.runner.output.further import Further


class _Echo:
    def write(self, line: str) -> str:
        return line


_WRITER = csv.writer(_Echo(), lineterminator="\n")


def line_of(cells: Iterable[object]) -> str:
    line: str = _WRITER.writerow(cells)
    return line


def guarded(values: Iterable[object]) -> list[object]:
    return [to_cell(value) if isinstance(value, (str, bool)) else value for value in values]


def compressed(lines: Iterable[str]) -> bytes:
    content = io.BytesIO()
    with gzip.open(content, "wt", 1, "utf-8", "backslashreplace", newline="") as file:
        file.writelines(lines)
    return content.getvalue()


def further_table(further: Further) -> bytes:
    names = list(further.columns)
    return compressed(line_of(guarded(row[: len(names)])) for row in (names, *further.runs))


@dataclass(frozen=True)
class Written:
    names: Sequence[str]
    """The tables that an output folder gets."""
    tables: Mapping[str, bytes]
    """The others too, which have only their headings."""
    files: Sequence[tuple[int, str, bytes]]
    """What the back end kept: the run, a name, and the compressed content."""

    def open(self, name: str) -> IO[str]:
        return gzip.open(io.BytesIO(self.tables[name]), "rt", encoding="utf-8", newline="")

    def with_further(self, further: Further) -> "Written":
        last = [name for name in self.names if name == "rewrites"]
        first = [name for name in self.names if name not in last]
        return replace(
            self,
            names=[*first, *["further"] * bool(further.runs), *last],
            tables={**self.tables, "further": further_table(further)},
        )
