"""A checksum of a column that survives a spreadsheet, which rounds numbers and respells flags."""

import math
import zlib
from collections.abc import Iterable
from functools import lru_cache

_GOLDEN = (math.sqrt(5) - 1) / 2
_ERROR_OF_A_CELL = 1e-8
"""A spreadsheet keeps nine digits or more."""


@lru_cache(4096)
def _size(cell: object) -> float:
    if cell is None or cell == "":
        return -0.5
    try:
        number = float(cell)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        number = math.nan
    if math.isfinite(number):
        return math.asinh(number)
    words = {"true": 1, "false": 0}
    text = str(cell).encode(errors="backslashreplace")
    return _size(words[cell]) if cell in words else zlib.crc32(text) / 2**28


def checksum(cells: Iterable[object]) -> float:
    """Each row has a weight of its own, so that cells which changed places are noticed."""
    return math.fsum((1 + row * _GOLDEN % 1) * size for row, size in enumerate(map(_size, cells)))


def agrees(found: float, recorded: object, rows: int) -> bool:
    return isinstance(recorded, int | float) and abs(found - recorded) <= _ERROR_OF_A_CELL * rows
