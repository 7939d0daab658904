"""Ernst's finite-field coprocessor."""

from collections.abc import Sequence
from pathlib import Path

from opgain.accelerators.cells import Bill
from opgain.accelerators.device_keys import DeviceKeys
from opgain.accelerators.ffcp.bill import ffcp_bill
from opgain.accelerators.ffcp.microcode import ffcp_firmware
from opgain.accelerators.lowering.firmware import FormulaFirmware, multiplication_on
from opgain.accelerators.microcoded import Microcoded
from opgain.model.job import Machine
from opgain.workloads.case import Curve


class Ffcp(Microcoded[FormulaFirmware]):
    def driver(self, machine: Machine) -> Sequence[Path]:
        engine = (
            "extended_driver.c" if DeviceKeys(self.name, machine).flag("extended") else "driver.c"
        )
        return (*self.entry.sources, self.plugin.file.parent / engine)

    def compile(self, curve: Curve, keys: DeviceKeys) -> FormulaFirmware:
        return ffcp_firmware(
            multiplication_on(curve, keys.text("method"), keys.path("formulas")), keys
        )

    def cells(self, curve: Curve, firmware: FormulaFirmware, keys: DeviceKeys) -> Bill:
        return ffcp_bill(firmware, keys)


MODEL = Ffcp
