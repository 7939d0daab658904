"""Recorded operands as the values of a block's ports."""

from collections.abc import Mapping, Sequence

import numpy as np

from opgain.backends.activity import OTHER, Operands
from opgain.devices.energy.bench import Mask
from opgain.devices.energy.wiring import Bit, Wiring
from opgain.hardware.energy.circuit import WORD_BITS as PORT_WORD
from opgain.hardware.energy.simulator import Words
from opgain.plugins.verilog.operands import WORD_BITS, OperandPort

_SHARED = ("source", "immediate")
"""The operands that come over wires which all instructions drive."""


def inputs_of(
    operands: Operands, wirings: Sequence[Wiring], widths: Mapping[str, int]
) -> dict[str, Words]:
    """By port. One that a row's instruction does not drive keeps its value."""
    kinds = operands.rows["instruction"]
    inputs = {}
    for port, width in widths.items():
        values = np.zeros((len(kinds), -(-width // PORT_WORD)), np.uint64)
        is_driven = np.zeros(len(kinds), bool)
        drivers = {n: one.inputs[port] for n, one in enumerate(wirings) if port in one.inputs}
        if shared := [bits for bits in drivers.values() if _is_shared(bits)]:
            drivers[OTHER] = shared[0]
        for kind, bits in drivers.items():
            rows = kinds == kind
            values[rows] = port_values(operands, rows, bits, width)
            is_driven |= rows
        last = np.maximum.accumulate(np.where(is_driven, np.arange(len(kinds)), 0))
        inputs[port] = values[last]
    return inputs


def port_values(operands: Operands, rows: Mask, bits: Sequence[Bit | None], width: int) -> Words:
    values = np.zeros((int(rows.sum()), -(-width // PORT_WORD)), np.uint64)
    words: dict[tuple[OperandPort, int], Words] = {}
    for place, bit in enumerate(bits[:width] if len(values) else ()):
        value: Words | np.uint64 = np.uint64(bit == 1)
        if isinstance(bit, tuple):
            word, offset = divmod(bit[1], WORD_BITS)
            if (bit[0], word) not in words:
                words[bit[0], word] = operand_word(operands, rows, bit[0], word)
            value = words[bit[0], word] >> np.uint64(offset) & np.uint64(1)
        values[:, place // PORT_WORD] |= value << np.uint64(place % PORT_WORD)
    return values


def operand_word(operands: Operands, rows: Mask, port: OperandPort, word: int) -> Words:
    """32 bits of an operand, from each of the rows."""
    own, is_input = operands.rows[rows], port.direction == "input"
    if port.member == "state":
        places = (
            (port.index or 0)
            + word
            + (own[port.chooser[0]][:, port.chooser[1]] if port.chooser else 0)
        )
        values = (operands.before if is_input else operands.after)[np.flatnonzero(rows), places]
    elif port.member == "memory":
        values = own["loaded" if is_input else "stored"] >> np.uint64(WORD_BITS * word) & np.uint64(
            0xFFFF_FFFF
        )
    elif port.member == "carry":
        values = own["carry_in" if is_input else "carry_out"]
    else:
        values = own[port.member][:, port.index]
    return np.asarray(values, np.uint64)


def ones_in(words: Words) -> Words:
    """By row."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.asarray(np.unpackbits(octets, axis=1).sum(axis=1), np.uint64)


def _is_shared(bits: Sequence[Bit | None]) -> bool:
    members = {bit[0].member for bit in bits if isinstance(bit, tuple)}
    return bool(members) and members <= set(_SHARED)
