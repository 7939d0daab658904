"""The cells that the CKM, the FFCP and the MALU consist of."""

from opgain.devices.cells import (
    BUS_BITS,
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
from opgain.devices.karatsuba import gate_counts
from opgain.devices.malu import MAX_MICROCODE
from opgain.devices.plan import Plan
from opgain.devices.settings import Settings
from opgain.errors import InputError
from opgain.job import Machine
from opgain.workloads.base import Params
from opgain.workloads.benchmarks import find_curve
from opgain.workloads.coprocessors import FFCP, MALU, FormulaDevice

# Between two window entries: four sources against a destination each way, and the destinations.
_HAZARD_CHECKS = 9
# A state of the FFCP's multiplication, beside its segment: load, shift and a pattern of three bits.
_STATE_FLAGS = 5


def ckm_bill(params: Params, machine: Machine) -> Bill:
    width = Settings("ckm", machine).integer("width")
    return {
        "units": gate_counts(width),
        "registers": combined(register(2 * width), {"flip_flop": 2 * width - 1}),
        "interface": bus_interface(2 * width),
    }


def ffcp_bill(params: Params, machine: Machine) -> Bill:
    """The datapath of Ernst's Fig. 6, with the reduction wired for the curve's polynomial."""
    settings = Settings("ffcp", machine)
    plan = _plan(FFCP, params, machine)
    m, lower_terms = plan.task.field.m, len(plan.task.field.middle) + 1
    segments, width = settings.integer("segments"), plan.parameters["width"]
    states = segments * (segments + 1) // 2
    bill = {
        "units": combined(
            gate_counts(width),
            times(2, multiplexer(segments, width)),
            {"xor2": 2 * width, "and2": 2 * width},  # the operand accumulators
            {"xor2": width, "and2": 2 * width, "mux2": 2 * width},  # the patterns
            {"xor2": (3 + lower_terms) * width},  # adding a pattern, and the interleaved reduction
            {"xor2": m + lower_terms * m},  # the adder and the squarer
            multiplexer(3, m),  # which of the three results is fed back
        ),
        "registers": combined(
            register(2 * m), multiplexer(2, m), {"flip_flop": 2 * width}, register(m)
        ),
        "control": combined(
            counter(states), memory(states, address_bits(segments) + _STATE_FLAGS, "rom_bit")
        ),
        "interface": bus_interface(m),
    }
    if settings.flag("extended"):
        bill["memory"] = _two_port_memory(plan.parameters["registers"], m)
        bill["control"] = combined(bill["control"], register(8 * plan.configuration[0]))
    return bill


def malu_bill(params: Params, machine: Machine) -> Bill:
    settings = Settings("malu", machine)
    plan = _plan(MALU, params, machine)
    units = settings.integer("units")
    columns = plan.parameters["chain"] * (settings.integer("width") + 1)
    digit = min(settings.integer("digit"), columns)
    # Each cell of the array adds a_i b_j and m_i p_j, so any polynomial will do.
    array: Cells = {"and2": 2 * digit * columns, "xor2": 2 * digit * columns}
    bracket: Cells = {} if settings.text("operation") == "AB+C" else {"xor2": 1, "mux2": 1}
    # A and C load or shift, B loads, and the running sum is cleared. P is shared.
    unit_registers = combined(
        register(3 * columns), multiplexer(2, 2 * columns), {"flip_flop": columns, "and2": columns}
    )
    bill = {
        "units": times(units, combined(array, times(columns, bracket))),
        "registers": combined(times(units, unit_registers), register(columns)),
        "control": combined(
            register(BUS_BITS * settings.integer("queue")),
            counter(-(-columns // digit)),
            _malu_window(settings),
        ),
        "interface": bus_interface(columns),
    }
    if settings.flag("memory"):  # each unit reads a copy of its own, and all write every copy
        copies = times(units, memory(settings.integer("words"), columns))
        bill["memory"] = combined(copies, multiplexer(units + 1, columns))
    if settings.flag("microcode"):
        store = memory(plan.parameters["microcode_words"], BUS_BITS)
        bill["microcode"] = combined(store, times(3, counter(MAX_MICROCODE)))
    return bill


def _malu_window(settings: Settings) -> Cells:
    """A single unit has no use for a window, nor has a device without a data memory."""
    units, entries = settings.integer("units"), settings.integer("window")
    if units == 1 or not settings.flag("memory"):
        return register(BUS_BITS)
    checks = _HAZARD_CHECKS * entries * (entries - 1) // 2
    return combined(
        register(BUS_BITS * entries),
        times(entries, multiplexer(units + 1, BUS_BITS)),  # closing the gaps that a group leaves
        times(checks, comparator(address_bits(settings.integer("words")))),
        times(units, multiplexer(entries, BUS_BITS)),
    )


def _two_port_memory(words: int, bits: int) -> Cells:
    """The second port has a decoder and amplifiers of its own, and two transistors in each cell."""
    one_port = memory(words, bits)
    return combined(one_port, {**one_port, "ram_bit": 0}, {"nand2": words * bits // 2})


def _plan(device: FormulaDevice, params: Params, machine: Machine) -> Plan:
    if params.get("curve") is None:
        raise InputError(f"The cost of accel={device.name} depends on the field; give a curve.")
    return device.plan(find_curve(str(params["curve"]))[1], machine)
