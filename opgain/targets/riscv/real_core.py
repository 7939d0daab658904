"""RISC-V's machine code, as far as running it on a real core needs."""

from collections.abc import Iterator

from opgain.targets.target import CounterUse, RealCore

_LUI, _JALR, _SYSTEM, _CSRWI = 0x37, 0x67, 0x73, 0x5073
_SCRATCH = 1
_MCOUNTINHIBIT, _MCYCLE, _MINSTRET, _HIGH_HALF = 0x320, 0xB00, 0xB02, 0x80
# Ibex has only the machine's counters, so those stand in for cycle, time and instret.
_COUNTERS = {
    **dict.fromkeys((_MCYCLE, 0xC00, 0xC01), _MCYCLE),
    **dict.fromkeys((_MINSTRET, 0xC02), _MINSTRET),
}


class RiscvRealCore(RealCore):
    no_operation = 0x13

    def full_size_words(self, code: bytes) -> Iterator[int]:
        place = 0
        while place + 4 <= len(code):
            is_full_size = code[place] & 3 == 3
            if is_full_size:
                yield int.from_bytes(code[place : place + 4], "little")
            place += 4 if is_full_size else 2

    def start_at(self, address: int, stops_cycles: bool, stops_instructions: bool) -> list[int]:
        inhibited = stops_cycles | stops_instructions << 2
        # The jump extends its offset's sign.
        return [
            _MCOUNTINHIBIT << 20 | inhibited << 15 | _CSRWI,
            (address + 0x800) & 0xFFFF_F000 | _SCRATCH << 7 | _LUI,
            (address & 0xFFF) << 20 | _SCRATCH << 15 | _JALR,
        ]

    def counter_use(self, word: int) -> CounterUse | None:
        if word & 0x7F != _SYSTEM or not word >> 12 & 3:
            return None
        half = word >> 20 & _HIGH_HALF
        if (counter := _COUNTERS.get(word >> 20 ^ half)) is None:
            return None
        real = (counter | half) << 20 | word & 0xFFFFF
        return CounterUse(real, counter == _MINSTRET, bool(half), word >> 7 & 31)
