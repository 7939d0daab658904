"""The cells that hecc and hybrid are built from. docs/hecc.md and docs/hybrid.md list them."""

from typing import NamedTuple

from opgain.devices.cells import (
    Bill,
    Cells,
    address_bits,
    bus_interface,
    combined,
    comparator,
    counter,
    memory,
    multiplexer,
    register,
    times,
)
from opgain.job import Machine
from opgain.reference.field import BinaryField
from opgain.schedule.design import Design, DeviceKeys
from opgain.schedule.hecc import hecc_design
from opgain.schedule.hybrid import hybrid_design
from opgain.schedule.normal_basis import basis_type
from opgain.workloads import suite
from opgain.workloads.base import Params
from opgain.workloads.benchmarks import find_curve
from opgain.workloads.case import Case
from opgain.workloads.scheduled import genus2_curve, ladder_curve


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


def hecc_bill(params: Params, machine: Machine) -> Bill:
    curve = genus2_curve(_case("hecc-kp", params))
    m, design = curve.field.m, hecc_design(curve.field, machine)
    datapath = design.datapath
    digit = min(DeviceKeys("hecc", machine).integer("digit"), m)
    multiplier = combined(
        {"and2": digit * m, "xor2": digit * (m + len(curve.field.middle))},
        times(3, register(m)),
        counter(-(-m // digit)),
    )
    inverter = combined({"and2": 6 * m, "xor2": 6 * m}, times(4, register(m + 1)), counter(m + 1))
    units = combined(
        times(datapath.count("multiplier"), multiplier),
        inverter,
        {"xor2": m + _squarer_xors(curve.field), "flip_flop": 2 * m},
    )
    stations = len(datapath.latencies)
    reads = 2 * min(datapath.issue_ports or stations, stations)
    writes = min(datapath.write_ports or stations, stations)
    # Each unit picks among the operand buses, and each write port among the units and the host.
    buses = combined(
        times(2 * stations, multiplexer(reads // 2, m)), times(writes, multiplexer(stations + 1, m))
    )
    count = design.microcode.register_count
    ports = combined(
        buses, times(reads, multiplexer(count + 1, m)), times(count, multiplexer(writes, m))
    )
    return _bill(design, units, ports, curve.order.bit_length())


def hybrid_bill(params: Params, machine: Machine) -> Bill:
    curve = ladder_curve(_case("kp", params))
    m, design = curve.field.m, hybrid_design(curve, machine)
    sizes = normal_multipliers(m, DeviceKeys("hybrid", machine).integer("digit"))
    units = combined(
        times(design.datapath.count("multiplier"), _multiplier_cells(sizes["PIPO"])),
        times(design.datapath.count("hybrid"), _multiplier_cells(sizes["hybrid"])),
        {"xor2": m + (m - 1)},  # the adder and the tracer
        multiplexer(len(design.microcode.rotations), m),
        combined({"xor2": 1}, register(m), counter(m)),  # the solver
        combined({"and2": m, "xor2": m}, times(2, register(m)), counter(m)),  # the converter
    )
    # There is no bus: each unit's inputs and each register are wired to what the schedule needs.
    ports = combined(*(multiplexer(inputs, m) for inputs in design.microcode.fan_ins()))
    matrices = memory(2 * m, m, "rom_bit")
    return {**_bill(design, units, ports, m), "memory": matrices}


def _case(benchmark: str, params: Params) -> Case:
    name = params.get("curve") or suite()[benchmark].resolve({})["curve"]
    family, curve = find_curve(str(name))
    return Case(benchmark, family.name, curve, params)


def _multiplier_cells(size: MultiplierSize) -> Cells:
    return combined({"and2": size.and_gates, "xor2": size.xor_gates}, register(size.flip_flops))


def _squarer_xors(field: BinaryField) -> int:
    """Squaring is linear: one gate for each entry of its matrix beyond the first of each row."""
    return sum(field.sqr(1 << i).bit_count() for i in range(field.m)) - field.m


def _bill(design: Design, units: Cells, ports: Cells, scalar_bits: int) -> Bill:
    m, microcode = design.datapath.degree, design.microcode
    words, width, cycles = microcode.rom_shape(design.datapath)
    stations = len(design.datapath.latencies)
    # Two routines may be running, and each unit remembers where its result goes.
    sequencer = combined(counter(words), counter(cycles), comparator(address_bits(cycles)))
    return {
        "units": units,
        "registers": combined(
            times(microcode.register_count, register(m)), register(scalar_bits), ports
        ),
        "microcode": memory(words, width, "rom_bit"),
        "control": combined(
            times(2, sequencer),
            counter(scalar_bits),
            times(stations, register(address_bits(microcode.register_count))),
            {"and2": (m - 1) * len(microcode.outputs)},  # the tests for zero
        ),
        "interface": bus_interface(len(microcode.outputs) * m),
    }
