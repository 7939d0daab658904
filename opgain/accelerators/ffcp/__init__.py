"""Ernst's finite-field coprocessor."""

from opgain.accelerators.cells import (
    Bill,
)
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.ffcp.bill import ffcp_bill
from opgain.accelerators.ffcp.microcode import ffcp_plan
from opgain.accelerators.formula_device import FormulaDevice
from opgain.accelerators.lowering.plan import FormulaFirmware, Multiplication


class Ffcp(FormulaDevice):
    families = ("weierstrass", "genus2")

    def compile(self, task: Multiplication, keys: DeviceKeys) -> FormulaFirmware:
        return ffcp_plan(task, keys)

    def cells(self, firmware: FormulaFirmware, keys: DeviceKeys) -> Bill:
        return ffcp_bill(firmware, keys)


MODEL = Ffcp
