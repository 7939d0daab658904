"""Plain text for a terminal or a pipe."""

import json
import re
import sys
from collections.abc import Iterable, Sequence

# A name from a user's file must not be able to steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", *, error: bool = False) -> None:
    if error:
        sys.stdout.flush()
    text = _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
    print(text, file=sys.stderr if error else sys.stdout)


def say_json(content: object) -> None:
    print(json.dumps(content, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "") -> None:
    """`align` has a < or > for each column; those beyond its end are to the right."""
    lines = [[_cell(value) for value in row] for row in (header, *rows) if row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = (align or "<").ljust(len(widths), ">")
    for line in lines:
        cells = (f"{cell:{sides[i]}{widths[i]}}" for i, cell in enumerate(line))
        say("  ".join(cells).rstrip())


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.3f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
