"""Which cycles of a long run to simulate, and what they say of all the others.

The run is cut into equal strata, so that no phase is passed over. Each gives one window from a
place that a hash chooses, so that the sample is the same every time and keeps step with no loop.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

Measure = Callable[[list[range]], ArrayLike]
"""Gives a row of sums for each range. The first is the one whose precision matters."""

_NORMAL_95 = 1.96
_SPARE = 1.25
"""A second sample is this much larger than seems needed, so that a third seldom is."""


@dataclass(frozen=True)
class Estimate:
    totals: tuple[float, ...]
    interval: float
    """Half the width of the first total's 95% interval."""
    simulated: int


def sampled_total(
    length: int,
    measure: Measure,
    *,
    window: int = 64,
    windows: int = 512,
    most_windows: int = 4096,
    whole: int = 40_000,
    precision: float = 0.02,
) -> Estimate:
    """Over `length` cycles. It samples on until the interval is within `precision` of the total."""
    found: Estimate | None = None
    count, taken = windows, 0
    while True:
        if length <= max(whole, count * window):
            (totals,) = np.asarray(measure([range(length)]), dtype=float).reshape(1, -1)
            return Estimate(tuple(totals.tolist()), 0.0, length)
        plan = windows_of(length, count, window, seed=taken)
        latest = estimate_of(length, plan, measure(plan))
        found = _pooled(found, latest) if found else latest
        taken += count
        allowed = precision * abs(found.totals[0])
        if found.interval <= allowed or taken >= most_windows:
            return found
        needed = taken * _SPARE * (found.interval / allowed) ** 2 if allowed else most_windows
        count = max(min(math.ceil(needed), most_windows) - taken, windows // 2, 2)


def windows_of(length: int, count: int, window: int, seed: int = 0) -> list[range]:
    """In order. There are fewer than `count` only if they cover all."""
    plan = []
    for number, (first, end) in enumerate(_strata(length, count, window)):
        digest = hashlib.blake2b(f"{seed} {number}".encode(), digest_size=8).digest()
        start = (first + int.from_bytes(digest, "little") % (end - first)) * window
        plan.append(range(start, min(start + window, length)))
    return plan


def estimate_of(length: int, windows: Sequence[range], values: ArrayLike) -> Estimate:
    """From all the windows that `windows_of` gave, with a value or a row of them for each."""
    sizes = np.array([len(one) for one in windows])
    window, count = int(sizes.max()), len(windows)
    strata = _strata(length, count, window)
    stands_for = np.array([min(end * window, length) - first * window for first, end in strata])
    rates = np.asarray(values, dtype=float).reshape(count, -1) / sizes[:, None]
    # A stratum has one window, so its spread is judged by how much neighbours differ.
    spread = float(np.mean(np.diff(rates[:, 0]) ** 2)) / 2 if count > 1 else 0.0
    variance = spread * float(np.sum(stands_for * (stands_for - sizes).astype(float)))
    totals = (math.fsum(column) for column in (rates * stands_for[:, None]).T)
    return Estimate(tuple(totals), _NORMAL_95 * math.sqrt(variance), int(sizes.sum()))


def _strata(length: int, count: int, window: int) -> list[tuple[int, int]]:
    """Counted in windows."""
    places = -(-length // window)
    count = min(count, places)
    return list(pairwise(places * number // count for number in range(count + 1)))


def _pooled(one: Estimate, other: Estimate) -> Estimate:
    simulated = one.simulated + other.simulated
    a, b = one.simulated / simulated, other.simulated / simulated
    totals = tuple(a * x + b * y for x, y in zip(one.totals, other.totals, strict=True))
    return Estimate(totals, math.hypot(a * one.interval, b * other.interval), simulated)
