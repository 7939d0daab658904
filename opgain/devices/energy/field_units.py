"""The energy of a block of a device that is otherwise a model, driven by that model's operands."""

import string
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from opgain.accelerators.feed import Feed
from opgain.base.errors import RunError
from opgain.devices.energy.bench import (
    Amounts,
    Bench,
    disagreement,
    first_difference,
    in_windows,
    window_sums,
)
from opgain.devices.energy.bus import stretches_of
from opgain.devices.energy.spending import Spending
from opgain.hardware.energy.circuit import WORD_BITS, Circuit
from opgain.hardware.energy.sampling import sampled_total
from opgain.hardware.energy.simulator import Words
from opgain.model.job import Job

_RESET, _DONE, _RESULT = "reset_n", "done", "result"
_LONGEST_OPERATION = 100_000


@dataclass(frozen=True)
class FieldUnit:
    device: str
    circuit: Circuit
    feed: Feed
    copies: int
    clock_gating: bool

    def measure(self, job: Job) -> Spending:
        """With clock gating, its controller stops its clock between two operations."""
        with tempfile.TemporaryDirectory(prefix="opgain-") as folder:
            file = Path(folder, "operations")
            file.touch()  # the device may be no part of the job
            stretches = stretches_of(job, self.device, "opgain_operation_log", file)
            # A command may arrive in the last cycle of a slow clock that the region overlaps.
            windows = [range(first, end + 1) for first, end in stretches.tolist()]
            operations = self._operations(file, windows)
        reset = _RESET if _RESET in self.circuit.inputs else None
        bench = Bench(self.circuit, self.clock_gating, reset)
        picojoules = cycles = interval = 0.0
        if operations:
            sums = partial(self._sums, bench, operations, self._wait(bench, operations[0]))
            found = sampled_total(len(operations), sums, window=2, windows=96, whole=256)
            (picojoules, cycles), interval = found.totals, found.interval
        resting, nanowatts = bench.rest()
        if not self.clock_gating:
            picojoules += resting * max(self.copies * int(np.diff(stretches).sum()) - cycles, 0)
        return Spending(picojoules, interval, self.copies * nanowatts)

    def _operations(self, file: Path, stretches: Sequence[range]) -> list[str]:
        """Those of the region, one copy's after another's. Each has its result and its operands."""
        with file.open(encoding="ascii") as lines:
            logged = (line.split(maxsplit=2) for line in lines)
            own = [one for one in logged if one[0].rstrip(string.digits) == self.feed.station]
        inside = in_windows(np.array([int(one[1]) for one in own], np.int64), stretches) >= 0
        kept = (one for one, is_inside in zip(own, inside, strict=True) if is_inside)
        return [one[2] for one in sorted(kept, key=lambda one: one[0])]

    def _inputs(self, operations: Sequence[str]) -> dict[str, Words]:
        """Each operation has a row for each step, and one in which it waits for the result."""
        steps = self.feed.steps
        held = {port: 0 for step in steps for port in step.operands}
        flags = dict.fromkeys((flag for step in steps for flag in step.flags), 0)
        rows = []
        for operation in operations:
            _, *operands = (int(word, 16) << self.feed.shift for word in operation.split())
            for step in steps:
                held |= {port: operands[place] for port, place in step.operands.items()}
                rows.append(held | flags | dict.fromkeys(step.flags, 1))
            rows.append(held | flags)
        widths = {port: self.circuit.inputs[port].width for port in rows[0]}
        return {port: _words([row[port] for row in rows], widths[port]) for port in widths}

    def _wait(self, bench: Bench, operation: str) -> int:
        """The cycles after the last step, up to the one that shows the result."""
        untimed = np.zeros(len(self.feed.steps) + 1, bool)
        driven = bench.drive(self._inputs([operation]), np.ones(len(untimed), np.int64), untimed)
        for cycles in range(1, _LONGEST_OPERATION):
            if _DONE not in driven.outputs or driven.outputs[_DONE][-1, 0]:
                return cycles
            driven = bench.drive({}, np.ones(1, np.int64), untimed[:1])
        raise RunError(f"The netlist of {self.circuit.name} never raises {_DONE}.")

    def _sums(
        self, bench: Bench, operations: Sequence[str], wait: int, windows: list[range]
    ) -> Amounts:
        """The operation before a window leaves the unit as the run had left it."""
        places = np.unique([n for one in windows for n in range(max(one.start - 1, 0), one.stop)])
        chosen = [operations[place] for place in places]
        lengths = [*[1] * len(self.feed.steps), wait]
        repeats = np.tile(np.array(lengths, np.int64), len(chosen))
        numbers = np.repeat(in_windows(places, windows), len(lengths))
        driven = bench.drive(self._inputs(chosen), repeats, numbers >= 0)

        got = driven.outputs[_RESULT][len(lengths) - 1 :: len(lengths)]
        results = [int(one.split()[0], 16) << self.feed.shift for one in chosen]
        wanted = _words(results, self.circuit.outputs[_RESULT].width)
        if (row := first_difference(got, wanted, np.ones(len(got), bool))) is not None:
            when = f"after its operation {places[row] + 1}"
            raise disagreement(self.circuit, _RESULT, when, got[row], wanted[row])
        return window_sums(numbers, len(windows), driven.picojoules, repeats)


def _words(values: Sequence[int], width: int) -> Words:
    count = -(-width // WORD_BITS)
    packed = b"".join((value % 2**width).to_bytes(8 * count, "little") for value in values)
    return np.frombuffer(packed, "<u8").reshape(-1, count)
