"""The tables that a sweep with `profile = true` has beside `profiles` and `operations`."""

import json
import zlib
from collections.abc import Iterator

from opgain.model.results import Run

COLUMNS = {
    "lines": ("function", "file", "line", "inlined", "instructions", "cycles"),
    "mix": ("kind", "instructions", "cycles"),
    "stacks": ("stack", "parent", "function", "cycles"),
}


def packed(run: Run, region: int) -> dict[str, bytes]:
    """A region's rows of each table that has any. A sweep keeps them all until it ends."""
    stacks = [(place, *node) for place, node in enumerate(run.stacks(region))]
    tables = {"lines": run.lines(region), "mix": run.mix(region), "stacks": stacks}
    return {
        name: zlib.compress(json.dumps(rows).encode(), 1) for name, rows in tables.items() if rows
    }


def unpacked(rows: bytes) -> Iterator[list[object]]:
    yield from json.loads(zlib.decompress(rows))
