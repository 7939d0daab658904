"""The energy of a device's netlist, driven by its own bus cycles."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opgain.backends.activity import with_parameters
from opgain.backends.builtin import record_activity
from opgain.devices.energy.bench import (
    RESTING_CYCLES,
    Amounts,
    Bench,
    Counts,
    Driven,
    Mask,
    disagreement,
    first_difference,
    in_windows,
    window_sums,
)
from opgain.devices.energy.spending import Spending
from opgain.hardware.energy.circuit import Circuit
from opgain.hardware.energy.sampling import sampled_total
from opgain.model.design import CLOCK, CORE_CLOCK
from opgain.model.job import Job

_RESTS = np.uint64(1 << 63)
_MOST_LONG_RESTS = 512
# When an output means something: the ports that must then be high, and those that must be low.
_MEANINGFUL = {
    "PREADY": (("PENABLE",), ()),
    "PSLVERR": (("PENABLE", "PREADY"), ()),
    "PRDATA": (("PENABLE", "PREADY"), ("PWRITE",)),
    "AWREADY": (("AWVALID",), ()),
    "WREADY": (("WVALID",), ()),
    "ARREADY": (("ARVALID",), ()),
    "BRESP": (("BVALID",), ()),
    **dict.fromkeys(("RDATA", "RRESP"), (("RVALID",), ())),
    **dict.fromkeys(("dma_addr", "dma_we", "dma_be"), (("dma_req",), ())),
    "dma_wdata": (("dma_req", "dma_we"), ()),
    "dma_rready": (("dma_rvalid",), ()),
}


def stretches_of(job: Job, device: str, log: str, file: Path) -> Counts:
    """Runs it with a log in `file`. Gives each stretch of region 0, in the device's cycles."""
    _, activity = record_activity(with_parameters(job, device, {log: str(file)}))
    own, core = int(job.machine[CLOCK]), int(job.machine[CORE_CLOCK])
    edges = [cycle * own // core for stretch in activity.stretches for cycle in stretch]
    return np.array(edges, np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class DeviceOnBus:
    name: str
    circuit: Circuit
    ports: Mapping[str, str]
    """The module's names by ours, in the order of the log."""
    reset: str
    clock_gating: bool

    def measure(self, job: Job) -> Spending:
        """In the job, the device must be its Verilog."""
        # As in plugins/verilog/pin_log.hpp.
        fields = [("cycle", "u8"), ("unknown", "u8"), ("ports", "u4", len(self.ports))]
        with tempfile.TemporaryDirectory(prefix="opgain-") as folder:
            file = Path(folder, "pins")
            stretches = stretches_of(job, self.name, "opgain_pin_log", file)
            log = np.fromfile(file, np.dtype(fields, align=True))
        return _Replay(self, log, stretches).spending()


class _Replay:
    """Every cycle is run, so that the state is right, and a sample of them is timed.

    A sample would seldom hit the work of a device that mostly rests, so long rests are kept out of
    it. The first cycles of each stand for the whole.
    """

    def __init__(self, device: DeviceOnBus, log: NDArray[np.void], stretches: Counts) -> None:
        self._device, self._log = device, log
        self._starts = (log["cycle"] & ~_RESTS).astype(np.int64)
        self._rests = log["cycle"] & _RESTS != 0
        self._stretches = [range(first, end) for first, end in stretches.tolist()]
        edges = np.union1d(self._starts[self._starts < stretches.max()], stretches.ravel())
        lengths = np.diff(edges)
        inside = in_windows(edges[:-1], self._stretches) >= 0
        rests = np.flatnonzero(inside & self._rests[self._rows(edges)] & (lengths > 16))
        longest = np.sort(rests[np.argsort(-lengths[rests], kind="stable")[:_MOST_LONG_RESTS]])
        self._rest_lengths = lengths[longest]
        self._heads = [
            range(first, first + min(length, RESTING_CYCLES))
            for first, length in zip(
                edges[longest].tolist(), lengths[longest].tolist(), strict=True
            )
        ]
        self._edges = np.union1d(edges, [head.stop for head in self._heads]).astype(np.int64)
        inside[longest] = False
        self._firsts, self._lengths = edges[:-1][inside], lengths[inside]
        self._places = np.cumsum(self._lengths) - self._lengths
        self._resting = np.zeros(2)

    def spending(self) -> Spending:
        sampled, cycles = int(self._lengths.sum()), sum(map(len, self._stretches))
        if not cycles:
            return Spending()
        if not sampled:
            self._sums([])
            return Spending(float(self._resting[0]), 0, float(self._resting[1]) / cycles)
        found = sampled_total(sampled, self._sums, window=8, windows=1024, whole=16_384)
        picojoules, leakage = (self._resting + found.totals).tolist()
        return Spending(picojoules, found.interval, leakage / cycles)

    def _rows(self, edges: Counts) -> Counts:
        """Of the log, for each piece between the edges."""
        return np.searchsorted(self._starts, edges[:-1], "right") - 1

    def _sums(self, windows: list[range]) -> Amounts:
        """The windows count only the cycles that are in the region and in no long rest."""
        ends = np.array([end for one in windows for end in (one.start, one.stop)], np.int64)
        pieces = np.searchsorted(self._places, ends, "right") - 1
        edges = np.union1d(self._edges, self._firsts[pieces] + ends - self._places[pieces])
        firsts, repeats, rows = edges[:-1], np.diff(edges), self._rows(edges)

        numbers = heads = np.full(len(firsts), -1)
        if windows:
            pieces = np.searchsorted(self._firsts, firsts, "right") - 1
            offsets = firsts - self._firsts[pieces]
            is_sampled = (pieces >= 0) & (offsets < self._lengths[pieces])
            numbers = np.where(is_sampled, in_windows(self._places[pieces] + offsets, windows), -1)
        if self._heads:
            heads = in_windows(firsts, self._heads)

        driven = self._drive(rows, repeats, (numbers >= 0) | (heads >= 0))
        self._check(driven, rows, edges[1:] - 1)
        columns = driven.picojoules, driven.nanowatts * repeats
        scales = self._rest_lengths / np.array([len(head) for head in self._heads])
        self._resting = scales @ window_sums(heads, len(self._heads), *columns)
        return window_sums(numbers, len(windows), *columns)

    def _drive(self, rows: Counts, repeats: Counts, timed: Mask) -> Driven:
        device = self._device
        inputs = {
            own: self._log["ports"][rows, place].astype(np.uint64)
            for place, own in enumerate(device.ports.values())
            if own in device.circuit.inputs and own != device.reset
        }
        bench = Bench(device.circuit, device.clock_gating, device.reset)
        return bench.drive(inputs, repeats, timed)

    def _check(self, driven: Driven, rows: Counts, cycles: Counts) -> None:
        device, names = self._device, list(self._device.ports)
        values, unknown = self._log["ports"][rows], self._log["unknown"][rows]
        for place, (ours, own) in enumerate(device.ports.items()):
            if own not in driven.outputs:
                continue
            checked = ~self._rests[rows] & (unknown >> np.uint64(place) & np.uint64(1) == 0)
            high, low = _MEANINGFUL.get(ours, ((), ()))
            for name in (*high, *low):
                checked &= (values[:, names.index(name)] != 0) == (name in high)
            got, wanted = driven.outputs[own], values[:, place, np.newaxis].astype(np.uint64)
            if (row := first_difference(got, wanted, checked)) is not None:
                when = f"in its cycle {cycles[row]}"
                raise disagreement(device.circuit, own, when, got[row], wanted[row])
