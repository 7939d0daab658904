"""Sakiyama's superscalar coprocessor of multiply-add units."""

from collections.abc import Sequence
from pathlib import Path

from opgain.accelerators.cells import Bill
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.lowering.firmware import FormulaFirmware, multiplication_on
from opgain.accelerators.malu.bill import malu_bill
from opgain.accelerators.malu.microcode import malu_firmware
from opgain.accelerators.malu.units import malu_units
from opgain.accelerators.microcoded import Microcoded
from opgain.accelerators.structure import Structure
from opgain.model.job import Machine
from opgain.workloads.case import Curve


class Malu(Microcoded[FormulaFirmware]):
    def driver(self, machine: Machine) -> Sequence[Path]:
        engine = (
            "driver.c" if DeviceKeys(self.name, machine).flag("memory") else "streamed_driver.c"
        )
        return (*self.entry.sources, self.plugin.file.parent / engine)

    def compile(self, curve: Curve, keys: DeviceKeys) -> FormulaFirmware:
        return malu_firmware(
            multiplication_on(curve, keys.text("method"), keys.path("formulas")), keys
        )

    def cells(self, curve: Curve, firmware: FormulaFirmware, keys: DeviceKeys) -> Bill:
        return malu_bill(firmware, keys)

    def hardware(self, curve: Curve, firmware: FormulaFirmware, keys: DeviceKeys) -> Structure:
        units = malu_units(firmware.multiplication.field.m, firmware.parameters["chain"], keys)
        return Structure(units, malu_bill(firmware, keys, field_units=False))


MODEL = Malu
