"""Ibex's netlist between two memories, which answer as the run's did and check what it asks."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from opgain.hardware.energy.circuit import Circuit
from opgain.hardware.energy.simulator import Simulator

if TYPE_CHECKING:
    from opgain._simulator import Access

FIRMWARE = 0xFFFF_FF80
"""Where opgain_ibex.sv starts."""

_LANE_BITS = [sum(0xFF << 8 * n for n in range(4) if lanes >> n & 1) for lanes in range(16)]


class Difference(Exception):  # noqa: N818
    """Its text completes "The netlist ..."."""


class Expected(NamedTuple):
    cycle: int
    access: "Access"
    answer_in: int


class Board:
    """Each memory serves one request at a time, as in simulator/rtl/board.hpp."""

    def __init__(self, circuit: Circuit, simulator: Simulator, code_wait: int) -> None:
        self._native, self._code_wait = simulator.native, code_wait
        ports = {**circuit.inputs, **circuit.outputs}
        self._pins = {name: port.word for name, port in ports.items()}
        self._native.set_input(self._pins["reset_n"], 1)
        self.load({})

    def load(self, code: Mapping[int, int]) -> None:
        """Both memories start idle."""
        self._code = code
        self._expected: deque[Expected] = deque()
        # An answer comes in the cycle that starts with 1 here, and 0 is an idle memory.
        self._code_answer_in = self._data_answer_in = 0
        self._fetching = FIRMWARE - 4
        self._serving: Access | None = None
        # These three are of the last cycle: the addresses of words, if any.
        self.arrived: int | None = None
        self.asked: int | None = None
        self.jumped_to: int | None = None

    def expect(self, accesses: Iterable[Expected]) -> None:
        self._expected.extend(accesses)

    def pass_quiet_cycles(self, most: int) -> int:
        """Leaves out cycles in which the core can only wait for data. Returns how many."""
        if self._code_answer_in or self.arrived is not None:
            return 0
        passed = max(min(most, self._data_answer_in - 2), 0)
        self._data_answer_in -= passed
        return passed

    def tick(self, cycle: int, is_timed: bool) -> None:
        native, pins = self._native, self._pins
        drive, code_in, data_in = native.set_input, self._code_answer_in, self._data_answer_in
        drive(pins["code_grant"], code_in <= 1)
        drive(pins["code_answer"], code_in == 1)
        drive(pins["data_grant"], data_in <= 1)
        drive(pins["data_answer"], data_in == 1)
        # Between its reads, a memory holds the last word.
        self.arrived = self._fetching if code_in == 1 else None
        if code_in == 1:
            word = self._code.get(self._fetching)
            drive(pins["code_word"], word or 0)
            drive(pins["code_error"], word is None)
        if data_in == 1 and self._serving and not self._serving.writes:
            drive(pins["data_word"], self._serving.word)
        if is_timed:
            native.step()
        else:
            native.skip()
        self._code_answer_in, self._data_answer_in = max(code_in - 1, 0), max(data_in - 1, 0)
        self.asked = self.jumped_to = None
        if code_in <= 1 and native.output(pins["code_request"]):
            self._serve_code(native.output(pins["code_address"]))
        if data_in <= 1 and native.output(pins["data_request"]):
            self._serve_data(cycle)
        elif self._expected and self._expected[0].cycle <= cycle:
            raise Difference(f"makes no access, where the run {_deed(self._expected[0].access)}")

    def _serve_code(self, address: int) -> None:
        if address != self._fetching + 4:
            self.jumped_to = address
        self.asked = self._fetching = address
        self._code_answer_in = 1 if address >= FIRMWARE else 1 + self._code_wait

    def _serve_data(self, cycle: int) -> None:
        output, pins = self._native.output, self._pins
        writes, lanes = bool(output(pins["data_writes"])), output(pins["data_lanes"])
        stored = output(pins["data_stored"]) if writes else 0
        made = _described(output(pins["data_address"]), lanes, writes, stored)
        if not self._expected or self._expected[0].cycle != cycle:
            raise Difference(f"{made}, where the run makes no access")
        _, self._serving, self._data_answer_in = self._expected.popleft()
        if made != _deed(self._serving):
            raise Difference(f"{made}, where the run {_deed(self._serving)}")


def _deed(access: "Access") -> str:
    return _described(access.address, access.lanes, access.writes, access.word)


def _described(address: int, lanes: int, writes: bool, word: int) -> str:
    place = f"{address:#x}" if lanes == 15 else f"the bytes {lanes:04b} of {address:#x}"
    return f"writes {word & _LANE_BITS[lanes]:#x} to {place}" if writes else f"reads {place}"
