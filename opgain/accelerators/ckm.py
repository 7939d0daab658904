"""Ernst's combinational Karatsuba multiplier, in place of the word multiply."""

from opgain.accelerators.accelerator import Accelerator
from opgain.accelerators.cells import BUS_BITS, Bill, bus_interface, combined, register
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.karatsuba import gate_counts
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.workloads.build import Build
from opgain.workloads.case import Case


class Ckm(Accelerator):
    def tuned_multiplier(self, machine: Machine) -> str:
        return "TUNED_CKM" if _width(machine) >= BUS_BITS else "TUNED_NARROW_CKM"

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        if _width(machine) >= BUS_BITS:
            return super().adapt(build, case, machine)
        narrow = ("drivers/ckm_narrow.c",)
        return self.attached(build.with_parts(word_mul=narrow, driver=narrow))

    def bill(self, params: Params, machine: Machine) -> Bill:
        width = _width(machine)
        return {
            "units": gate_counts(width),
            "registers": combined(register(2 * width), {"flip_flop": 2 * width - 1}),
            "interface": bus_interface(2 * width),
        }


def _width(machine: Machine) -> int:
    return DeviceKeys("ckm", machine).integer("width")


MODEL = Ckm
