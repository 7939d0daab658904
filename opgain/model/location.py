"""A place in a program's source."""

from typing import NamedTuple

NO_LINES = "The program has no source lines; give its sources, or build it with -g and without -s."
UNNAMED = "(unnamed)"
"""Stands for code that lies in no function."""


class Location(NamedTuple):
    function: str
    file: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        """Such as `main.c:12`. Empty for code that has no line."""
        return f"{self.file}:{self.line}" if self.file else ""
