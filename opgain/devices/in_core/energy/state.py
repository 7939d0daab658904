"""Puts the run's registers into the netlist's flip-flops, and compares them afterwards."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from opgain.devices.in_core.energy.board import Difference
from opgain.devices.in_core.energy.flip_flops import Bits, FlipFlops
from opgain.hardware.energy.simulator import Simulator
from opgain.targets.target import CounterUse

_WORD_BITS = 32


class CoreState:
    """It takes the simulator just after reset, when registers, hidden words and counters are 0."""

    def __init__(self, flip_flops: FlipFlops, simulator: Simulator) -> None:
        self._flip_flops, self._simulator = flip_flops, simulator
        self._after_reset, self._zeros = simulator.save(), self._levels()
        self._own = np.array(flip_flops.of_modules, dtype=np.intp)
        self.begin_run({})

    def begin_run(self, hidden_words: Mapping[str, int]) -> None:
        """With each plug-in's first place in the run's state."""
        bits = dict(self._flip_flops.registers)
        for name, first in hidden_words.items():
            hidden = self._flip_flops.hidden.get(name, {})
            bits |= {_WORD_BITS * first + bit: number for bit, number in hidden.items()}
        self._bits, self._numbers = _arrays(bits)
        self._remembered = self._zeros[self._own]

    def reset(self) -> None:
        self._simulator.restore(self._after_reset)

    def load(self, state: Sequence[int]) -> None:
        """A module's own registers are as the last leg left them."""
        wanted = np.concatenate([self._wanted(state, self._bits, self._numbers), self._remembered])
        self._set(np.concatenate([self._numbers, self._own]), wanted)

    def set_counter(self, use: CounterUse, value: int) -> None:
        """In the cycle that reads it."""
        counter, low = self._flip_flops.counters[use.counts_instructions], 32 * use.is_high_half
        bits, numbers = _arrays({bit: counter[low + bit] for bit in range(_WORD_BITS)})
        self._set(numbers, self._wanted([value], bits, numbers))

    def end_leg(self, state: Sequence[int]) -> None:
        levels = self._levels()
        self._remembered = levels[self._own]
        wrong = self._bits[levels[self._numbers] != self._wanted(state, self._bits, self._numbers)]
        if wrong.size:
            place = int(wrong.min()) // _WORD_BITS
            flipped = sum(1 << bit % _WORD_BITS for bit in wrong.tolist() if bit // 32 == place)
            is_register = _WORD_BITS * place in self._flip_flops.registers
            name = f"register {place}" if is_register else "a hidden word"
            raise Difference(
                f"has {state[place] ^ flipped:#x} in {name}, where the run has {state[place]:#x}"
            )

    def _levels(self) -> NDArray[np.uint8]:
        return np.frombuffer(self._simulator.native.flip_flops(), np.uint8)

    def _wanted(
        self, words: Sequence[int], bits: NDArray[np.intp], numbers: NDArray[np.intp]
    ) -> NDArray[np.uint8]:
        every = np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little")
        return np.asarray(every[bits] ^ self._zeros[numbers])

    def _set(self, numbers: NDArray[np.intp], levels: NDArray[np.uint8]) -> None:
        differing = numbers[self._levels()[numbers] != levels]
        self._simulator.native.invert_flip_flops(differing.tolist())


def _arrays(bits: Bits) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.array(list(bits), np.intp), np.array(list(bits.values()), np.intp)
