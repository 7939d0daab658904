"""The energy of an extension's blocks, driven by the operands of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from opgain.backends.activity import OTHER, Operands, Tap, count_events, record_operands
from opgain.devices.energy.bench import (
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
from opgain.devices.energy.stimulus import inputs_of, ones_in, operand_word, port_values
from opgain.devices.energy.wiring import Wiring
from opgain.hardware.energy.circuit import Circuit
from opgain.hardware.energy.sampling import sampled_total
from opgain.model.job import Job
from opgain.plugins.verilog.operands import WORD_BITS, OperandPort

_sampled = partial(sampled_total, window=16, whole=16_384)
_LEAD = 4
"""Events before a window, which leave on a unit's ports what the run had left there."""
_PAUSE = 4
"""Cycles after a result, in which a clocked module comes to rest."""


@dataclass(frozen=True)
class CombinationalUnit:
    circuit: Circuit
    wirings: Sequence[Wiring]
    copies: int
    is_isolated: bool

    def measure(self, job: Job) -> Spending:
        """Isolated copies take the instructions in turn. Others all see every operand."""
        tap = Tap(tuple(one.mnemonic for one in self.wirings), not self.is_isolated)
        turns = self.copies if self.is_isolated else 1

        def sums(windows: list[range]) -> Amounts:
            operands = record_operands(job, tap, windows, _LEAD * turns)
            total = np.zeros((len(windows), 2))
            for turn in range(turns):
                own = _some(operands, operands.rows["event"] % turns == turn)
                widths = {name: port.width for name, port in self.circuit.inputs.items()}
                repeats = np.ones(len(own.rows), np.int64)
                driven = Bench(self.circuit, False).drive(
                    inputs_of(own, self.wirings, widths), repeats
                )
                _check(self.circuit, self.wirings, own, driven, np.arange(len(own.rows)))
                numbers = in_windows(own.rows["event"], windows)
                total += window_sums(numbers, len(windows), driven.picojoules, driven.nanowatts)
            return total

        if not (events := count_events(job, tap)):
            return Spending(nanowatts=self.copies * Bench(self.circuit, False).rest()[1])
        found, alike = _sampled(events, sums), self.copies // turns
        picojoules, leakage = found.totals
        return Spending(alike * picojoules, alike * found.interval, self.copies * leakage / events)


@dataclass(frozen=True)
class ClockedUnit:
    circuit: Circuit
    wirings: Sequence[Wiring]
    copies: int
    is_isolated: bool
    clock_gating: bool
    keeps_state: bool
    reset: str
    in_valid: str
    out_valid: str
    """These three as the module spells them."""

    def measure(self, job: Job, cycles: int) -> Spending:
        """One copy runs all instructions. Otherwise the copies rest, for the region's `cycles`."""
        mnemonics = tuple(one.mnemonic for one in self.wirings)
        tap = Tap(mnemonics, not self.is_isolated, self.keeps_state)
        benches = [Bench(self.circuit, self.clock_gating, self.reset)]

        def sums(windows: list[range]) -> Amounts:
            benches.append(Bench(self.circuit, self.clock_gating, self.reset))
            return self._sums(benches[-1], record_operands(job, tap, windows, _LEAD), windows)

        picojoules = driven_cycles = interval = 0.0
        if events := count_events(job, tap):
            found = _sampled(events, sums, whole=2048, window=4)
            (picojoules, driven_cycles), interval = found.totals, found.interval
        resting, nanowatts = benches[-1].rest({self.in_valid: 0})
        picojoules += resting * (self.copies * cycles - driven_cycles)
        return Spending(picojoules, interval, self.copies * nanowatts)

    def _sums(self, bench: Bench, operands: Operands, windows: list[range]) -> Amounts:
        """An instruction has three rows: that of `in_valid`, the wait for its result, a pause."""
        is_own = operands.rows["instruction"] != OTHER
        waits = np.where(is_own, operands.rows["cycles"].astype(np.int64) - 1, 0)
        pauses = is_own * (_PAUSE if self.is_isolated else 0)
        lengths = np.stack([np.ones_like(waits), waits, pauses], axis=1).ravel()
        kept = np.flatnonzero(lengths)
        events, phases, repeats = kept // 3, kept % 3, lengths[kept]

        handshake = (self.reset, self.in_valid)
        ports = self.circuit.inputs.items()
        widths = {name: port.width for name, port in ports if name not in handshake}
        inputs = {k: v[events] for k, v in inputs_of(operands, self.wirings, widths).items()}
        inputs[self.in_valid] = ((phases == 0) & is_own[events]).astype(np.uint64)
        numbers = in_windows(operands.rows["event"], windows)[events]
        driven = bench.drive(inputs, repeats, numbers >= 0)

        answers = np.searchsorted(kept, 3 * np.arange(len(is_own)) + (waits > 0))
        valid = driven.outputs[self.out_valid][answers]
        if (row := first_difference(valid, np.ones_like(valid), is_own)) is not None:
            when = _execution(self.wirings, operands, row)
            raise disagreement(
                self.circuit, self.out_valid, when, valid[row], np.ones(1, np.uint64)
            )
        _check(self.circuit, self.wirings, operands, driven, answers)

        # Without isolation, the copies that run nothing still see the other instructions.
        alike = np.where(is_own[events], 1, self.copies)
        return window_sums(numbers, len(windows), alike * driven.picojoules, alike * repeats)


@dataclass(frozen=True)
class HiddenWords:
    """The registers that an extension's modules leave to the core."""

    circuit: Circuit
    """Of accelerators/hidden_word.sv."""
    copies: int
    clock_gating: bool
    writes: Sequence[tuple[str, Sequence[OperandPort]]]
    """Each mnemonic with its outputs that are hidden words."""

    def measure(self, job: Job, cycles: int) -> Spending:
        tap = Tap(tuple(mnemonic for mnemonic, _ in self.writes))
        resting, nanowatts = Bench(self.circuit, self.clock_gating).rest()
        picojoules, interval = resting * self.copies * cycles, 0.0
        if events := count_events(job, tap) if self.writes else 0:
            found = _sampled(events, partial(self._sums, job, tap, resting), whole=4096, window=4)
            picojoules, interval = picojoules + found.totals[0], found.interval
        return Spending(picojoules, interval, self.copies * nanowatts)

    def _sums(self, job: Job, tap: Tap, resting: float, windows: list[range]) -> Amounts:
        """A write takes four cycles here: two put the old value in, and two are priced."""
        operands, total = record_operands(job, tap, windows, 0), np.zeros((len(windows), 1))
        bench = Bench(self.circuit, self.clock_gating)
        for kind, (_, ports) in enumerate(self.writes):
            rows = operands.rows["instruction"] == kind
            numbers = in_windows(operands.rows["event"][rows], windows)
            words = ((one, n) for one in ports for n in range(one.bits // WORD_BITS))
            for port, word in words if len(numbers) else ():
                old = operand_word(operands, rows, replace(port, direction="input"), word)
                new = operand_word(operands, rows, port, word)
                inputs = {
                    "next": np.stack([old, old, new, new], axis=1).ravel(),
                    "write": np.tile(np.array([1, 0, 1, 0], np.uint64), len(old)),
                }
                driven = bench.drive(inputs, np.ones(4 * len(old), np.int64))
                extra = driven.picojoules.reshape(-1, 4)[:, 2:].sum(axis=1) - 2 * resting
                total += window_sums(numbers, len(windows), extra)
        return total


@dataclass(frozen=True)
class UnitWithoutVerilog:
    wirings: Sequence[Wiring]
    interval: int
    """Cycles for which an instruction keeps it at work, beyond any that it computes."""
    is_isolated: bool

    def measure(self, job: Job) -> tuple[float, float]:
        """How often its logic switches as on random operands, and the interval of that."""
        tap = Tap(tuple(one.mnemonic for one in self.wirings), not self.is_isolated)
        ports = [item for one in self.wirings for item in one.inputs.items()]
        widths = {name: len(bits) for name, bits in sorted(ports, key=lambda item: len(item[1]))}

        def sums(windows: list[range]) -> Amounts:
            operands = record_operands(job, tap, windows, _LEAD)
            is_own = operands.rows["instruction"] != OTHER
            # One new operand is enough to switch all of the logic.
            shares = np.zeros(len(is_own))
            for name, values in inputs_of(operands, self.wirings, widths).items():
                toggles = ones_in(values ^ np.vstack([np.zeros_like(values[:1]), values[:-1]]))
                shares = np.maximum(shares, toggles / (max(widths[name], WORD_BITS) / 2))
            first = np.minimum(shares, 1) if widths else is_own
            further = is_own * (operands.rows["cycles"] + self.interval - 2.0)
            numbers = in_windows(operands.rows["event"], windows)
            return window_sums(numbers, len(windows), first + further)

        if not (events := count_events(job, tap)):
            return 0, 0
        found = _sampled(events, sums)
        return found.totals[0], found.interval


def _some(operands: Operands, rows: Mask) -> Operands:
    return Operands(operands.rows[rows], operands.before[rows], operands.after[rows])


def _check(
    circuit: Circuit, wirings: Sequence[Wiring], operands: Operands, driven: Driven, answers: Counts
) -> None:
    """`answers` has, for each row of `operands`, the row of `driven` with its results."""
    for kind, wiring in enumerate(wirings):
        rows = operands.rows["instruction"] == kind
        for port in (port for port in wiring.outputs if port in circuit.outputs):
            bits, width = wiring.outputs[port], circuit.outputs[port].width
            used = port_values(operands, rows, [int(bit is not None) for bit in bits], width)
            got = driven.outputs[port][answers[rows]] & used
            wanted = port_values(operands, rows, bits, width)
            if (row := first_difference(got, wanted, np.ones(len(got), bool))) is not None:
                when = _execution(wirings, operands, int(np.flatnonzero(rows)[row]))
                raise disagreement(circuit, port, when, got[row], wanted[row])


def _execution(wirings: Sequence[Wiring], operands: Operands, row: int) -> str:
    own = operands.rows[row]
    wiring = wirings[own["instruction"]]
    read = {bit[0] for bits in wiring.inputs.values() for bit in bits if isinstance(bit, tuple)}
    given = sorted(
        f"{port.operand} = {int(own[port.member][port.index]):#x}"
        for port in read
        if port.member in ("source", "immediate")
    )
    return f"for {wiring.mnemonic}" + f" with {' and '.join(given)}" * bool(given)
