"""Takes Ibex's netlist through the excerpts of a run, and prices the cycles that were asked for."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from opgain.base.errors import RunError
from opgain.devices.in_core.energy.board import FIRMWARE, Board, Difference, Expected
from opgain.devices.in_core.energy.design import MeasuredCore
from opgain.devices.in_core.energy.outer_units import OuterUnits
from opgain.devices.in_core.energy.state import CoreState
from opgain.devices.in_core.energy.timeline import Piece
from opgain.hardware.energy.simulator import Simulator
from opgain.model.job import Machine
from opgain.model.machine import isa_of
from opgain.targets import TARGETS

if TYPE_CHECKING:
    from opgain._simulator import Excerpts, Passage, Step

_RESET_CYCLES = 4
_LONGEST_START = 32
"""In cycles, but for the wait states of the first instruction."""
_NO_WINDOW = -1
_NEVER = Piece(1 << 62, 1 << 62, _NO_WINDOW)


class Replay:
    def __init__(self, core: MeasuredCore, machine: Machine, clock_gating: bool) -> None:
        self._core, self._code = core, TARGETS[isa_of(machine)].machine_code()
        self._code_wait, self._data_wait = (
            int(machine[f"memory.{port}_wait"] or 0) for port in ("code", "data")
        )
        self._simulator = Simulator(core.circuit, clock_gating)
        self._simulator.native.skip(_RESET_CYCLES)  # an added unit may have a synchronous reset
        self._board = Board(core.circuit, self._simulator, self._code_wait)
        self._state = CoreState(core.flip_flops, self._simulator)
        self._outer_units = OuterUnits(core.outer, self._simulator)
        self._pieces: deque[Piece] = deque()
        # These two have an item for each cycle that was priced.
        self._windows: list[int] = []
        self._fetches: list[bool] = []

    def sums(self, excerpts: "Excerpts", pieces: Sequence[Piece]) -> NDArray[np.float64]:
        """For each window: picojoules, those in the units, nanowatts of leakage, and fetches."""
        self._pieces, self._windows, self._fetches = deque([*pieces, _NEVER]), [], []
        self._state.begin_run(excerpts.hidden_words)
        for passage in excerpts.passages:
            state, code = passage.state, self._real_code(passage)
            for start, steps in self._legs(passage, state):
                self._play(start, steps, state, code)
        prices = self._simulator.take()
        in_units = prices.by_group[:, 1:].sum(axis=1)
        windows = np.array(self._windows) + 1
        sums = [
            np.bincount(windows, column, pieces[-1].window + 2)[1:]
            for column in (prices.picojoules, in_units, prices.leakage_nanowatts, self._fetches)
        ]
        if np.count_nonzero(windows) != sum(piece.end - piece.start for piece in pieces):
            raise RunError("The program ran differently when it was run again for its energy.")
        return np.stack(sums, axis=1)

    def _real_code(self, passage: "Passage") -> dict[int, int]:
        code = passage.code
        for address, word in {step.address: step.word for step in passage.steps}.items():
            if (use := self._code.counter_use(word)) and use.word != word:
                for half in (0, 2):
                    at, byte = divmod(address + half, 4)
                    kept = code[4 * at] & ~(0xFFFF << 8 * byte)
                    code[4 * at] = kept | (use.word >> 8 * half & 0xFFFF) << 8 * byte
        return code

    def _legs(self, passage: "Passage", state: list[int]) -> Iterator[tuple[int, list["Step"]]]:
        """The core starts afresh after a system call, and after an instruction that it lacks."""
        start, steps = passage.start, list["Step"]()
        for step in passage.steps:
            is_lacking = step.is_extension and not self._core.has(step.word)
            if not is_lacking:
                steps.append(step)
            if is_lacking or step.calls_system:
                if steps:
                    yield start, steps
                if self._window_of(step.last) != _NO_WINDOW and is_lacking:
                    raise RunError(
                        f"The instruction at {step.address:#x} is not one of the design's, so the "
                        "core whose energy is measured lacks it; name its extension in accel."
                    )
                _apply(step, state)
                start, steps = step.last + 1, []
        if steps:
            yield start, steps

    def _play(
        self, start: int, steps: list["Step"], state: list[int], code: dict[int, int]
    ) -> None:
        step = steps[0]
        try:
            self._jump_to(step, start, state, code)
            self._state.load(state)
            cycle = step.first
            for step in steps:
                self._run(step, cycle, state)
                cycle = step.last + 1
            self._simulator.native.skip()  # the edge that writes the last result
            self._state.end_leg(state)
        except Difference as difference:
            raise RunError(
                f"Ibex's netlist does not run the program as the simulator did, so it gives no "
                f"energy: by the instruction at {step.address:#x}, in cycle {step.first}, it "
                f"{difference}.{self._core.advice}"
            ) from None

    def _jump_to(self, step: "Step", start: int, state: list[int], code: dict[int, int]) -> None:
        """From reset. Its last cycles stand for the instruction's wait, if that is measured."""
        stub = self._code.start_at(step.address, bool(state[-1] & 1), bool(state[-1] & 2))
        stub += [self._code.no_operation] * 4
        code.update((FIRMWARE + 4 * number, word) for number, word in enumerate(stub))
        self._state.reset()
        self._board.load(code)
        windows = [self._window_of(cycle) for cycle in range(start, step.first)]
        is_timed = any(window != _NO_WINDOW for window in windows)
        for _ in range(_LONGEST_START + 2 * self._code_wait):
            self._tick(0, _NO_WINDOW, is_timed)
            if self._board.arrived == _last_word(step):
                if is_timed:
                    self._windows[-len(windows) :] = windows
                return
        raise Difference("does not start")

    def _run(self, step: "Step", cycle: int, state: list[int]) -> None:
        board, first, last = self._board, step.first, step.last
        for waiting in range(cycle, first):
            self._follow(waiting, step.address)
        if step.waited and board.arrived != _last_word(step):
            raise Difference("has not just fetched it")
        cycles = range(0)
        if accesses := step.accesses:
            apart = 1 + self._data_wait
            cycles = range(first, last, apart)[: len(accesses)]
            answers = [*cycles[1:], last]
            board.expect(
                Expected(asked, access, answer - asked)
                for asked, access, answer in zip(cycles, accesses, answers, strict=True)
            )
        target, cycle = None if step.calls_system else step.next, first
        is_outer = step.is_extension and self._outer_units.begin(step, state, cycles)
        while cycle <= last:
            if is_outer:
                self._outer_units.drive(cycle - first)
            self._follow(cycle, target)
            cycle += 1
            if accesses and cycle > first + 2 and not is_outer:
                cycle += board.pass_quiet_cycles(self._piece_from(cycle).start - cycle)
        if is_outer:
            self._outer_units.end()
        if not step.calls_system:
            _apply(step, state)
        if (use := self._code.counter_use(step.word)) and use.register:
            self._state.set_counter(use, state[use.register])

    def _follow(self, cycle: int, target: int | None) -> None:
        window = self._window_of(cycle)
        self._tick(cycle, window, window != _NO_WINDOW)
        jumped_to = self._board.jumped_to
        if jumped_to is not None and target is not None and jumped_to != target & ~3:
            raise Difference(f"fetches {jumped_to:#x}, where the run goes on at {target:#x}")

    def _tick(self, cycle: int, window: int, is_timed: bool) -> None:
        self._board.tick(cycle, is_timed)
        if is_timed:
            self._windows.append(window)
            self._fetches.append(self._board.asked is not None)

    def _window_of(self, cycle: int) -> int:
        piece = self._piece_from(cycle)
        return piece.window if piece.start <= cycle else _NO_WINDOW

    def _piece_from(self, cycle: int) -> Piece:
        while self._pieces[0].end <= cycle:
            self._pieces.popleft()
        return self._pieces[0]


def _last_word(step: "Step") -> int:
    return (step.address + step.size - 1) & ~3


def _apply(step: "Step", state: list[int]) -> None:
    for place, value in step.changes:
        state[place] = value
