"""Edwards and Hessian ladders on a static schedule, with hybrid-double multipliers."""

from collections.abc import Collection
from types import MappingProxyType

from opgain.accelerators.structure import Structure
from opgain.base.errors import ImpossibleError
from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.hybrid.bill import hybrid_bill
from opgain.curves.designs.hybrid.microcode import (
    LadderCurve,
    check_curve,
    hybrid_datapath,
    hybrid_firmware,
)
from opgain.curves.designs.hybrid.normal_basis import basis_type
from opgain.curves.designs.hybrid.units import hybrid_units
from opgain.curves.designs.paths import hybrid_path
from opgain.curves.designs.scheduled import Scheduled, ScheduledFirmware
from opgain.curves.suite.case import Case, Curve
from opgain.hardware.cells import Bill
from opgain.model.job import Machine
from opgain.schedule.datapath import Datapath


class Hybrid(Scheduled):
    usual_curve = "B-163"
    usual_degree = 163
    stations = MappingProxyType(
        {"single multiplier": ("multiplier", "ab"), "hybrid multiplier": ("hybrid", "abc")}
    )

    def unused(self, case: Case) -> Collection[str]:
        check_curve(_ladder_curve(case.curve))
        return super().unused(case)

    def datapath(self, degree: int, machine: Machine) -> Datapath:
        return hybrid_datapath(degree, machine)

    def compile(self, curve: Curve, keys: DeviceKeys) -> ScheduledFirmware:
        return hybrid_firmware(_ladder_curve(curve), keys.given)

    def cells(self, curve: Curve, firmware: ScheduledFirmware, keys: DeviceKeys) -> Bill:
        return hybrid_bill(firmware, keys)

    def hardware(self, curve: Curve, firmware: ScheduledFirmware, keys: DeviceKeys) -> Structure:
        rest = hybrid_bill(firmware, keys, field_units=False)
        path = hybrid_path(firmware.datapath, basis_type(firmware.datapath.degree), keys)
        return Structure(hybrid_units(firmware.datapath, keys), rest, path)


def _ladder_curve(curve: Curve) -> LadderCurve:
    if not isinstance(curve, LadderCurve):
        raise ImpossibleError(
            f"accel=hybrid cannot work on {curve.name}; choose an Edwards or Hessian curve, "
            "or one that has an Edwards form, such as B-163."
        )
    return curve


MODEL = Hybrid
