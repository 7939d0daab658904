"""The cells of the hybrid-double processor."""

from typing import NamedTuple

from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.hybrid.normal_basis import basis_type
from opgain.curves.designs.hybrid.row_sums import row_sum_gates
from opgain.curves.designs.scheduled import ScheduledFirmware, scheduled_bill
from opgain.hardware.cells import (
    Bill,
    Cells,
    buffers,
    combined,
    counter,
    gate,
    memory,
    multiplexer,
    register,
    times,
)

_GROUP_ROWS = 16  # as in hybrid_multiplier.sv


class MultiplierSize(NamedTuple):
    """The upper bounds of the hybrid-double paper's Table 1."""

    cycles: int
    and_gates: int
    xor_gates: int
    flip_flops: int


def normal_multipliers(m: int, digit: int) -> dict[str, MultiplierSize]:
    """By the paper's names: parallel or serial input and output, and the hybrid-double."""
    d, extra_terms = min(digit, m), basis_type(m) - 1
    q = -(-m // d)
    shared = (d * (m - 1) - d * (d - 1) // 2) * extra_terms
    return {
        "PISO": MultiplierSize(q, d * m, shared + d * (m - 1), 2 * m),
        "PIPO": MultiplierSize(q, d * m, d * (m - 1) // 2 * extra_terms + d * m, 3 * m),
        "SIPO": MultiplierSize(q, d * m, shared + d * m, 2 * m),
        "hybrid": MultiplierSize(q + 1, 2 * d * m, 2 * shared + 2 * d * m - d, 4 * m + d),
    }


def hybrid_bill(firmware: ScheduledFirmware, keys: DeviceKeys, field_units: bool = True) -> Bill:
    """Without `field_units`, it leaves out the multipliers, which have Verilog."""
    m = firmware.datapath.degree
    digit, pipelined = min(keys.integer("digit"), m), keys.integer("pipeline_cycles") > 1
    multipliers = combined(
        times(firmware.datapath.count("multiplier"), _single(m, digit, pipelined)),
        times(firmware.datapath.count("hybrid"), _double(m, digit, pipelined)),
    )
    units = combined(
        multipliers if field_units else {},
        {"xor2": m + (m - 1)},  # the adder and the tracer
        multiplexer(len(firmware.microcode.rotations), m),
        combined({"xor2": 1}, register(m), counter(m)),  # the solver
        combined({"and2": m, "xor2": m}, times(2, register(m)), counter(m)),  # the converter
    )
    # There is no bus: each unit's inputs and each register are wired to what the schedule needs.
    ports = combined(*(multiplexer(inputs, m) for inputs in firmware.microcode.fan_ins()))
    matrices = memory(2 * m, m, "rom_bit")
    return {**scheduled_bill(firmware, units, ports, m), "memory": matrices}


def _single(m: int, digit: int, pipelined: bool) -> Cells:
    return combined(
        _array(m, digit, skew=m // 2),
        _registers(m, digit, operands=2),
        {"flip_flop": m * pipelined},
    )


def _double(m: int, digit: int, pipelined: bool) -> Cells:
    groups = -(-m // _GROUP_ROWS)
    return combined(
        times(2, _array(m, digit, skew=0)),
        _registers(m, digit, operands=3),
        {"flip_flop": digit * (1 + groups * pipelined)},
    )


def _array(m: int, digit: int, skew: int) -> Cells:
    sums = row_sum_gates(m, digit, skew)
    # Each bit of one operand feeds a product in each row, and each of the other some of the sums.
    loads = combined(buffers(digit), buffers(sums // m))
    return combined({"xor2": sums + digit * m, "nand2": digit * m}, times(m, loads))


def _registers(m: int, digit: int, operands: int) -> Cells:
    """The operands, which load or turn, and the accumulator, which starts from zero."""
    return combined(times(operands + 1, register(m)), gate(m), counter(-(-m // digit)))
