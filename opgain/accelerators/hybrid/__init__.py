"""Edwards and Hessian ladders on a static schedule, with hybrid-double multipliers."""

from collections.abc import Collection

from opgain.accelerators.accelerator import Accelerator
from opgain.accelerators.cells import (
    Bill,
)
from opgain.accelerators.hybrid.bill import hybrid_bill
from opgain.accelerators.hybrid.microcode import LadderCurve, check_curve, hybrid_design
from opgain.accelerators.scheduled import (
    HOST_FIELD,
    WHOLE_MULTIPLICATION,
    costed_case,
)
from opgain.base.errors import ImpossibleError
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.workloads.build import Build
from opgain.workloads.case import Case

_LADDER_PARTS = {"weierstrass": "ec_mul", "edwards": "edwards_mul", "hessian": "hessian_mul"}


def ladder_curve(case: Case) -> LadderCurve:
    if case.benchmark.startswith(("field-", "point-")):
        raise ImpossibleError(
            f"accel=hybrid does only whole scalar multiplications; run kp or a protocol, or give "
            f"{case.benchmark} another accel."
        )
    if not isinstance(case.curve, LadderCurve):
        raise ImpossibleError(
            f"accel=hybrid cannot work on {case.curve.name}; choose an Edwards or Hessian curve, "
            "or one that has an Edwards form, such as B-163."
        )
    check_curve(case.curve)
    return case.curve


class Hybrid(Accelerator):
    def unused(self, case: Case) -> Collection[str]:
        """The protocols leave some field arithmetic to the host, and kp leaves none."""
        ladder_curve(case)
        return *WHOLE_MULTIPLICATION, *(HOST_FIELD if case.benchmark == "kp" else ())

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        firmware = hybrid_design(ladder_curve(case), machine)
        build = build.with_parts(**{_LADDER_PARTS[case.family]: ("drivers/hybrid.c",)})
        return self.attached(build, **firmware.parameters)

    def bill(self, params: Params, machine: Machine) -> Bill:
        return hybrid_bill(ladder_curve(costed_case("kp", params)), machine)


MODEL = Hybrid
