"""Runs a job again on the built-in simulator, for what its energy rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from opgain.backends.builtin import record_activity
from opgain.model.job import Job

OTHER = 0xFFFF_FFFF
"""In place of an instruction of the tapped unit."""

# As in simulator/execute/operand_log.hpp. An event outside region 0 reads as -1.
_ROW = np.dtype(
    [
        *(("event", "i8"), ("loaded", "u8"), ("stored", "u8")),
        *(("instruction", "u4"), ("cycles", "u4")),
        *(("source", "u4", 4), ("immediate", "u4", 4), ("result", "u4", 2)),
        *(("carry_in", "u4"), ("carry_out", "u4")),
    ]
)


@dataclass(frozen=True)
class Tap:
    """A unit. Its events are the instructions of region 0 that it sees, counted from 0."""

    mnemonics: tuple[str, ...]
    sees_others: bool = False
    keeps_state: bool = False
    """If so, all of its own instructions are recorded, even those outside the region."""


@dataclass(frozen=True)
class Operands:
    rows: NDArray[np.void]
    before: NDArray[np.uint32]
    """The extension's hidden words, by row."""
    after: NDArray[np.uint32]
    """Only those that the instruction writes mean anything."""


def count_events(job: Job, tap: Tap) -> int:
    return record_activity(job, (tap.mnemonics, tap.sees_others, False, []))[1].operands()[0]


def record_operands(job: Job, tap: Tap, windows: Sequence[range], lead: int) -> Operands:
    """Of the events in the windows, and of `lead` more before each."""
    spans = [(max(window.start - lead, 0), window.stop) for window in windows]
    _, activity = record_activity(job, (tap.mnemonics, tap.sees_others, tap.keeps_state, spans))
    _, packed_rows, packed_states = activity.operands()
    rows, words = np.frombuffer(packed_rows, _ROW), np.frombuffer(packed_states, np.uint32)
    states = words.reshape(len(rows), 2, len(words) // max(2 * len(rows), 1))
    return Operands(rows, states[:, 0], states[:, 1])


def with_parameters(job: Job, device: str, more: Mapping[str, str]) -> Job:
    plugins = tuple(
        replace(one, parameters={**one.parameters, **more}) if one.name == device else one
        for one in job.plugins
    )
    return replace(job, plugins=plugins)
