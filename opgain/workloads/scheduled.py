"""accel=hecc and accel=hybrid: devices that do a whole scalar multiplication on a schedule."""

from collections.abc import Collection
from dataclasses import replace

from opgain.errors import ImpossibleError
from opgain.job import Machine
from opgain.reference.genus2 import Genus2Curve
from opgain.schedule.hecc import hecc_design
from opgain.schedule.hybrid import LadderCurve, check_curve, hybrid_design
from opgain.workloads.build import Build
from opgain.workloads.case import Case

_SCALAR_MULTIPLICATION = ("coords", "method", "window")
_HOST_FIELD = ("mul", "sqr", "inv")
_LADDER_PARTS = {"weierstrass": "ec_mul", "edwards": "edwards_mul", "hessian": "hessian_mul"}


def genus2_curve(case: Case) -> Genus2Curve:
    if not isinstance(case.curve, Genus2Curve):
        raise ImpossibleError(
            f"accel=hecc works on genus-2 curves alone; run hecc-kp, or give {case.benchmark} "
            "another accel."
        )
    return case.curve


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


class _Hecc:
    def unused(self, case: Case) -> Collection[str]:
        genus2_curve(case)
        return *_SCALAR_MULTIPLICATION, *_HOST_FIELD

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        design = hecc_design(genus2_curve(case).field, machine)
        build = build.with_parts(genus2_mul=("drivers/hecc.c",))
        return replace(build, devices={"hecc": design.parameters})


class _Hybrid:
    def unused(self, case: Case) -> Collection[str]:
        """The protocols leave some field arithmetic to the host, and kp leaves none."""
        ladder_curve(case)
        return *_SCALAR_MULTIPLICATION, *(_HOST_FIELD if case.benchmark == "kp" else ())

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        design = hybrid_design(ladder_curve(case), machine)
        build = build.with_parts(**{_LADDER_PARTS[case.family]: ("drivers/hybrid.c",)})
        return replace(build, devices={"hybrid": design.parameters})


HECC = _Hecc()
HYBRID = _Hybrid()
