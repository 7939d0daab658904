"""The genus-2 coprocessor: double-and-add with affine formulas."""

from opgain.job import Machine
from opgain.reference.field import BinaryField
from opgain.schedule.datapath import Datapath, Unit
from opgain.schedule.design import Design, DeviceKeys
from opgain.schedule.microcode import Phase, assemble
from opgain.schedule.programs import shipped

# In the order of benchmarks/drivers/hecc.c.
ACCUMULATOR = ("u1", "u0", "v1", "v0")
BASE = ("a1", "a0", "b1", "b0")


def hecc_datapath(degree: int, machine: Machine) -> Datapath:
    keys = DeviceKeys("hecc", machine)
    units = (
        Unit("multiplier", keys.integer("multipliers"), -(-degree // keys.integer("digit"))),
        Unit("adder", 1, 1),
        Unit("squarer", 1, 1),
        Unit("inverter", 1, 2 * degree),
    )
    ports = keys.integer("issue_ports"), keys.integer("write_ports")
    return Datapath(degree, units, keys.integer("access_cycles"), *ports)


def hecc_design(field: BinaryField, machine: Machine) -> Design:
    keys = DeviceKeys("hecc", machine)
    programs = {**shipped("hecc"), **keys.replacements("double", "add")}
    for program in programs.values():
        program.require(ACCUMULATOR, BASE, ACCUMULATOR)
    double, add = programs["double"], programs["add"]
    datapath = hecc_datapath(field.m, machine)
    phase = Phase("kp", ((double,), (double, add)))
    microcode = assemble((phase,), ACCUMULATOR + BASE, ACCUMULATOR, datapath, keys.strategy())
    parameters = {"modulus": f"{field.modulus:x}", "microcode": microcode.text({})}
    return Design(datapath, microcode, parameters)
