"""The accels ckm, ffcp and malu: which driver a build gets, and what that driver reads."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from opgain.devices.ffcp import ffcp_plan
from opgain.devices.malu import malu_plan
from opgain.devices.plan import Plan, Task, curve_task
from opgain.devices.settings import Settings
from opgain.errors import ImpossibleError
from opgain.job import Machine
from opgain.workloads.build import Build
from opgain.workloads.case import Case, Curve
from opgain.workloads.word_multiply import WordMultiply

# For each family, the part that multiplies and the driver's file that replaces it.
_MULTIPLIERS = {
    "weierstrass": ("ec_mul", "drivers/formula_ec.c"),
    "composite": ("composite_mul", "drivers/formula_composite.c"),
    "genus2": ("genus2_mul", "drivers/formula_genus2.c"),
}


@dataclass(frozen=True)
class Ckm(WordMultiply):
    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        if Settings("ckm", machine).integer("width") >= 32:
            build = super().adapt(build, case, machine)
        else:
            narrow = ("drivers/ckm_narrow.c",)
            build = build.with_parts(word_mul=narrow, driver=narrow)
        return replace(build, devices={"ckm": {}})


@dataclass(frozen=True)
class FormulaDevice:
    """A coprocessor that takes over whole scalar multiplications."""

    name: str
    families: tuple[str, ...]
    compile: Callable[[Task, Settings], Plan]

    def unused(self, case: Case) -> Collection[str]:
        if case.benchmark.startswith(("field-", "point-")):
            raise ImpossibleError(
                f"accel={self.name} runs whole scalar multiplications, and {case.benchmark} has "
                "none; choose kp, hecc-kp or a protocol, or another accel."
            )
        if case.family not in self.families:
            raise ImpossibleError(
                f"accel={self.name} has no formulas for {case.curve.name}, a curve of the family "
                f"{case.family}; it serves {', '.join(self.families)} curves."
            )
        # A protocol's other steps are still software.
        software = ("mul", "sqr", "inv") if case.benchmark.endswith("kp") else ()
        return ("method", "coords", "window", *software)

    def plan(self, curve: Curve, machine: Machine) -> Plan:
        settings = Settings(self.name, machine)
        task = curve_task(curve, settings.text("method"), settings.path("formulas"))
        return self.compile(task, settings)

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        plan = self.plan(case.curve, machine)
        part, source = _MULTIPLIERS[case.family]
        parts = {part: (source,), "driver": ("drivers/formula_mul.c", plan.engine)}
        parameters = {name: str(value) for name, value in plan.parameters.items()}
        return replace(
            build.with_parts(**parts),
            driver_input=plan.driver_input(),
            devices={self.name: parameters},
        )


CKM = Ckm("drivers/ckm.c")
FFCP = FormulaDevice("ffcp", ("weierstrass", "genus2"), ffcp_plan)
MALU = FormulaDevice("malu", tuple(_MULTIPLIERS), malu_plan)
