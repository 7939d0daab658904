"""Which two runs to compare next. Digests tell where runs differ, but not which difference is a
cause and which only follows from one."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

_HARMLESS_ALONE = ("condition", "operand")
_PARTNERS = 3
_FEWEST_PAIRS = 2
"""One site may leak for several callers, and in another pair for each."""


class Pairing:
    def __init__(self, digests: Sequence[bytes], kinds: Sequence[str]) -> None:
        """A run's digests may be fewer than the sites, since later runs find further ones."""
        runs: dict[bytes, int] = {}
        compared = np.array(kinds) != "gap"
        for run, packed in enumerate(digests):
            row = np.frombuffer(packed.ljust(8 * len(kinds), b"\0"), np.uint64)
            runs.setdefault((row * compared).tobytes(), run)
        table = np.array([np.frombuffer(row, np.uint64) for row in runs])
        self._sites = np.flatnonzero((table != table[0]).any(axis=0))
        self._table, self._runs = table[:, self._sites], list(runs.values())
        self._leaks = ~np.isin(np.array(kinds)[self._sites], _HARMLESS_ALONE)
        self._weights: NDArray[np.float64] = np.where(self._leaks, 1, 0.5)
        self._left = [
            (first, second)
            for second in range(len(runs))
            for first in sorted({0, *range(max(second - _PARTNERS, 0), second)})
            if first != second
        ]
        # A pair costs as much as three seeds' first runs, which should stay the larger part.
        self._most, self._taken = max(len(digests) // 4, min(len(digests) // 2, 3)), 0

    @property
    def must_leak(self) -> bool:
        return bool(self._leaks.any())

    def take(self, explained: Collection[int]) -> tuple[int, int] | None:
        """The pair that differs at most of the sites which are still in doubt."""
        in_doubt = ~np.isin(self._sites, list(explained))
        if not self._left or self._taken == self._most:
            return None
        if not in_doubt.any() and self._taken >= _FEWEST_PAIRS:
            return None
        weights = self._weights * np.where(in_doubt, 1, 1e-3)
        if self._taken == 0 and self.must_leak:
            weights *= self._leaks
        first, second = max(self._left, key=lambda pair: weights[self._differing(*pair)].sum())
        self._left.remove((first, second))
        self._weights[self._differing(first, second)] /= 4
        self._taken += 1
        return self._runs[first], self._runs[second]

    def _differing(self, first: int, second: int) -> NDArray[np.bool_]:
        return np.asarray(self._table[first] != self._table[second], np.bool_)
