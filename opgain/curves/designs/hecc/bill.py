"""The cells of the genus-2 coprocessor."""

from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.field_units import squarer_cells
from opgain.curves.designs.scheduled import ScheduledFirmware, scheduled_bill
from opgain.curves.reference.field import BinaryField
from opgain.curves.reference.genus2 import Genus2Curve
from opgain.hardware.cells import (
    Bill,
    Cells,
    buffers,
    combined,
    counter,
    gate,
    gated_sum,
    multiplexer,
    register,
    times,
)


def hecc_bill(
    curve: Genus2Curve, firmware: ScheduledFirmware, keys: DeviceKeys, field_units: bool = True
) -> Bill:
    """Without `field_units`, it leaves out what their Verilog has."""
    m, datapath = curve.field.m, firmware.datapath
    digit = min(keys.integer("digit"), m)
    units: Cells = {"xor2": m, "flip_flop": m}  # the adder
    if field_units:
        multipliers = times(datapath.count("multiplier"), _multiplier(curve.field, digit))
        squarer = combined(squarer_cells(curve.field), {"flip_flop": m})
        units = combined(multipliers, _inverter(m), squarer, units)
    stations = len(datapath.latencies)
    reads = 2 * min(datapath.issue_ports or stations, stations)
    writes = min(datapath.write_ports or stations, stations)
    # Each unit picks among the operand buses, and each write port among the units and the host.
    buses = combined(
        times(2 * stations, multiplexer(reads // 2, m)), times(writes, multiplexer(stations + 1, m))
    )
    count = firmware.microcode.register_count
    ports = combined(
        buses, times(reads, multiplexer(count + 1, m)), times(count, multiplexer(writes, m))
    )
    return scheduled_bill(firmware, units, ports, curve.order.bit_length())


def _multiplier(field: BinaryField, digit: int) -> Cells:
    m = field.m
    return combined(
        times(digit, gated_sum(m)),
        times(m, buffers(digit)),
        {"xor2": digit * len(field.middle)},  # the reduction
        times(3, register(m)),
        gate(m),
        counter(-(-m // digit)),
    )


def _inverter(m: int) -> Cells:
    """Two remainders and their cofactors. A step adds one of each pair to the other."""
    return combined(
        {"flip_flop": 4 * m + 2},
        times(2, gated_sum(m)),
        times(3, multiplexer(3, m)),  # what a step or the start gives r, s and v
        multiplexer(4, m),  # u may also stand still
        times(3, gate(m)),  # all but r start from a constant
        counter(m + 1),
        counter(2 * m),
    )
