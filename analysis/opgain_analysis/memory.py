"""Keeps the steps of a large sweep from piling up memory."""

import ctypes
import gc
from contextlib import suppress

MANY_RUNS = 5000
"""From here on, what one step leaves behind is worth giving back before the next."""


def give_back(runs: int, *, collects: bool = True) -> None:
    """Rows refer to each other, as do the parts of an answer, so only a collection frees them."""
    if runs < MANY_RUNS:
        return
    if collects:
        gc.collect()
    # Python's small objects cannot use what arrays have freed, unless the system has it again.
    with suppress(AttributeError):  # only glibc has this
        ctypes.CDLL(None).malloc_trim(0)
