"""Finds the core's registers among the netlist's flip-flops, which keep their names."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opgain.base.errors import InputError

Bits = Mapping[int, int]
"""The number of each bit's flip-flop. Synthesis drops a bit that is constant or never read."""

ADDED = re.compile(r"\.opgain_instructions\.")
INSTRUCTION = re.compile(r"if_stage_i\.instr_rdata_(?:alu_)?id_o\[(?P<bit>\d+)\]$")
COMPRESSED = re.compile(r"if_stage_i\.instr_is_compressed_id_o$")

_REGISTER = re.compile(r"registers\.g_rf_flops\[(\d+)\]\.rf_reg_q\[(\d+)\]")
_COUNTER = re.compile(r"\.m(cycle|instret)_counter_i\.counter_q\[(\d+)\]$")
_OF_UNITS = re.compile(r"\.the_opgain_(\w+)_units\.(?:hidden\[(\d+)\]$)?")
_REGISTER_BITS, _COUNTER_BITS = 31 * 32, 64


@dataclass(frozen=True)
class FlipFlops:
    registers: Bits
    """Bit n of register r is 32 r + n."""
    counters: tuple[Bits, Bits]
    """Of cycles, and of instructions."""
    hidden: Mapping[str, Bits]
    """By extension."""
    of_modules: Sequence[int]
    """What clocked units hold themselves, of which the run knows nothing."""


def flip_flops_of(names: Sequence[str]) -> FlipFlops:
    registers, of_modules = {}, []
    counters: tuple[dict[int, int], dict[int, int]] = ({}, {})
    hidden: dict[str, dict[int, int]] = defaultdict(dict)
    for number, name in enumerate(names):
        if found := _REGISTER.fullmatch(name):
            registers[32 * int(found[1]) + int(found[2])] = number
        elif found := _OF_UNITS.search(name):
            if found[2]:
                hidden[found[1]][int(found[2])] = number
            else:
                of_modules.append(number)
        elif found := _COUNTER.search(name):
            counters[found[1] == "instret"][int(found[2])] = number
    if len(registers) != _REGISTER_BITS or any(len(one) != _COUNTER_BITS for one in counters):
        raise InputError(
            "This Yosys gives Ibex's registers other names than opgain knows, so a run cannot be "
            "loaded into them; install the right one with: pip install 'opgain[synthesis]'."
        )
    return FlipFlops(registers, counters, dict(hidden), of_modules)
