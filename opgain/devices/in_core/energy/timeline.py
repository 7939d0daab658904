"""Where the cycles of region 0 lie in a run, and the excerpts that cover a sample of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opgain.backends.builtin import excerpts_of
from opgain.model.job import Job

if TYPE_CHECKING:
    from opgain._simulator import Excerpts

WARM_UP = 16
"""Cycles that are replayed before a window, to fill the pipeline and the buses."""
_FIRST_LEAD = 256
_GROWTH = 16


class Piece(NamedTuple):
    """Cycles of the run that belong to one window."""

    start: int
    end: int
    window: int


class Spans:
    """Stretches of a run's cycles, which a sample sees laid end to end."""

    def __init__(self, packed: bytes) -> None:
        self.starts, self.ends = np.frombuffer(packed, dtype=np.int64).reshape(-1, 2).T
        self._offsets = np.concatenate([[0], np.cumsum(self.ends - self.starts)])
        self.cycles = int(self._offsets[-1])

    def pieces(self, windows: Sequence[range]) -> list[Piece]:
        found = []
        for number, window in enumerate(windows):
            first = int(np.searchsorted(self._offsets, window.start, "right")) - 1
            for span in range(first, int(np.searchsorted(self._offsets, window.stop))):
                offset, after = self._offsets[span : span + 2].tolist()
                shift = int(self.starts[span]) - offset
                start, end = max(window.start, offset), min(window.stop, after)
                found.append(Piece(start + shift, end + shift, number))
        return found


class Timeline:
    """Long waits for the bus are apart, since one of their cycles is much like another."""

    def __init__(self, job: Job) -> None:
        found = excerpts_of(job)
        self.awake, self.idle = Spans(found.awake), Spans(found.idle)
        self._waits = Spans(found.idle_anywhere)
        self._follows_modules = found.modules_keep_state
        self._job, self._lead = job, _FIRST_LEAD

    def excerpts(self, pieces: Sequence[Piece]) -> "Excerpts":
        """Runs the job again, and slows down ahead of each piece."""
        starts = np.array([piece.start for piece in pieces], dtype=np.int64)
        while True:
            wanted = [
                (early, piece.start, piece.end)
                for early, piece in zip(self._watched_from(starts).tolist(), pieces, strict=True)
            ]
            found = excerpts_of(self._job, wanted, self._lead, WARM_UP, self._follows_modules)
            if not found.missed:
                return found
            # This ends, since a lead as long as the run watches it from its first instruction.
            self._lead *= _GROWTH

    def _watched_from(self, starts: NDArray[np.int64]) -> NDArray[np.int64]:
        early = starts - self._lead
        if self._waits.cycles:  # an instruction must be watched from its start
            wait = np.maximum(np.searchsorted(self._waits.starts, early, "right") - 1, 0)
            before = np.minimum(self._waits.starts[wait] - self._lead, early)
            early = np.where(early <= self._waits.ends[wait], before, early)
        return np.maximum(np.minimum.accumulate(early[::-1])[::-1], 0)
