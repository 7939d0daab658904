"""Coprocessors that take over whole scalar multiplications, from compiled formula programs."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

from opgain.accelerators.accelerator import Accelerator, FieldUnknownError
from opgain.accelerators.cells import Bill
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.lowering.plan import FormulaFirmware, Multiplication, curve_task
from opgain.base.errors import ImpossibleError
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.workloads.benchmarks import find_curve
from opgain.workloads.build import Build
from opgain.workloads.case import Case, Curve

# For each family, the part that multiplies and the driver's file that replaces it.
_MULTIPLIERS = {
    "weierstrass": ("ec_mul", "drivers/formula_ec.c"),
    "composite": ("composite_mul", "drivers/formula_composite.c"),
    "genus2": ("genus2_mul", "drivers/formula_genus2.c"),
}


class FormulaDevice(Accelerator):
    families: ClassVar[tuple[str, ...]] = tuple(_MULTIPLIERS)

    def compile(self, task: Multiplication, keys: DeviceKeys) -> FormulaFirmware:
        raise NotImplementedError

    def cells(self, firmware: FormulaFirmware, keys: DeviceKeys) -> Bill:
        raise NotImplementedError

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

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        firmware = self._firmware(case.curve, machine)
        part, source = _MULTIPLIERS[case.family]
        parts = {part: (source,), "driver": ("drivers/formula_mul.c", firmware.engine)}
        build = replace(build.with_parts(**parts), driver_input=firmware.driver_input())
        sizes = {name: str(value) for name, value in firmware.parameters.items()}
        return self.attached(build, **sizes)

    def bill(self, params: Params, machine: Machine) -> Bill:
        if params.get("curve") is None:
            raise FieldUnknownError(
                f"The cost of accel={self.name} depends on the field; give a curve."
            )
        firmware = self._firmware(find_curve(str(params["curve"]))[1], machine)
        return self.cells(firmware, DeviceKeys(self.name, machine))

    def _firmware(self, curve: Curve, machine: Machine) -> FormulaFirmware:
        keys = DeviceKeys(self.name, machine)
        return self.compile(curve_task(curve, keys.text("method"), keys.path("formulas")), keys)
