"""A genus-2 scalar multiplication on a static schedule."""

from types import MappingProxyType

from opgain.accelerators.structure import Structure
from opgain.base.errors import ImpossibleError
from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.hecc.bill import hecc_bill
from opgain.curves.designs.hecc.microcode import hecc_datapath, hecc_firmware
from opgain.curves.designs.hecc.units import hecc_units
from opgain.curves.designs.paths import hecc_path
from opgain.curves.designs.scheduled import Scheduled, ScheduledFirmware
from opgain.curves.reference.genus2 import Genus2Curve
from opgain.curves.suite.case import Curve
from opgain.hardware.cells import Bill
from opgain.model.job import Machine
from opgain.schedule.datapath import Datapath


class Hecc(Scheduled):
    usual_curve = "genus2-83"
    usual_degree = 81
    stations = MappingProxyType(
        {
            "multiplier": ("multiplier", "ab"),
            "squarer": ("squarer", "a"),
            "inverter": ("inverter", "a"),
        }
    )

    def datapath(self, degree: int, machine: Machine) -> Datapath:
        return hecc_datapath(degree, machine)

    def compile(self, curve: Curve, keys: DeviceKeys) -> ScheduledFirmware:
        return hecc_firmware(_genus2(curve).field, keys.given)

    def cells(self, curve: Curve, firmware: ScheduledFirmware, keys: DeviceKeys) -> Bill:
        return hecc_bill(_genus2(curve), firmware, keys)

    def hardware(self, curve: Curve, firmware: ScheduledFirmware, keys: DeviceKeys) -> Structure:
        rest = hecc_bill(_genus2(curve), firmware, keys, field_units=False)
        field = _genus2(curve).field
        path = hecc_path(min(keys.integer("digit"), field.m), keys.integer("access_cycles") > 0)
        return Structure(hecc_units(field, keys), rest, path)


def _genus2(curve: Curve) -> Genus2Curve:
    if not isinstance(curve, Genus2Curve):
        raise ImpossibleError(f"accel=hecc works on genus-2 curves alone, not on {curve.name}.")
    return curve


MODEL = Hecc
