"""Sakiyama's superscalar coprocessor of multiply-add units."""

from opgain.accelerators.cells import (
    Bill,
)
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.formula_device import FormulaDevice
from opgain.accelerators.lowering.plan import FormulaFirmware, Multiplication
from opgain.accelerators.malu.bill import malu_bill
from opgain.accelerators.malu.microcode import malu_plan


class Malu(FormulaDevice):
    def compile(self, task: Multiplication, keys: DeviceKeys) -> FormulaFirmware:
        return malu_plan(task, keys)

    def cells(self, firmware: FormulaFirmware, keys: DeviceKeys) -> Bill:
        return malu_bill(firmware, keys)


MODEL = Malu
