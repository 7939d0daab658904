"""A genus-2 scalar multiplication on a static schedule."""

from collections.abc import Collection

from opgain.accelerators.accelerator import Accelerator
from opgain.accelerators.cells import (
    Bill,
)
from opgain.accelerators.hecc.bill import hecc_bill
from opgain.accelerators.hecc.microcode import hecc_design
from opgain.accelerators.scheduled import (
    HOST_FIELD,
    WHOLE_MULTIPLICATION,
    costed_case,
)
from opgain.base.errors import ImpossibleError
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.reference.genus2 import Genus2Curve
from opgain.workloads.build import Build
from opgain.workloads.case import Case


def genus2_curve(case: Case) -> Genus2Curve:
    if not isinstance(case.curve, Genus2Curve):
        raise ImpossibleError(
            f"accel=hecc works on genus-2 curves alone; run hecc-kp, or give {case.benchmark} "
            "another accel."
        )
    return case.curve


class Hecc(Accelerator):
    def unused(self, case: Case) -> Collection[str]:
        genus2_curve(case)
        return *WHOLE_MULTIPLICATION, *HOST_FIELD

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        firmware = hecc_design(genus2_curve(case).field, machine)
        build = build.with_parts(genus2_mul=("drivers/hecc.c",))
        return self.attached(build, **firmware.parameters)

    def bill(self, params: Params, machine: Machine) -> Bill:
        return hecc_bill(genus2_curve(costed_case("hecc-kp", params)), machine)


MODEL = Hecc
