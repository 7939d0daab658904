"""Sakiyama's superscalar coprocessor of multiply-add units."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from opgain.accelerators.structure import Structure
from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.lowering.firmware import FormulaFirmware, multiplication_on
from opgain.curves.designs.malu.bill import malu_bill
from opgain.curves.designs.malu.microcode import malu_firmware
from opgain.curves.designs.malu.units import malu_feed, malu_units
from opgain.curves.designs.microcoded import Microcoded
from opgain.curves.designs.paths import malu_path
from opgain.curves.suite.case import Curve
from opgain.hardware.block import Block
from opgain.hardware.cells import Bill
from opgain.model.job import Machine

if TYPE_CHECKING:
    from opgain.accelerators.feed import Feed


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
        chain = firmware.parameters["chain"]
        units = malu_units(firmware.multiplication.field.m, chain, keys)
        path = malu_path(min(keys.integer("digit"), chain * (keys.integer("width") + 1)))
        return Structure(units, malu_bill(firmware, keys, field_units=False), path)

    def feed(self, block: Block) -> "Feed":
        return malu_feed(block)

    def uses(self, counters: Mapping[str, int], fed: Collection[str]) -> Mapping[str, float]:
        instructions, words = counters["ops.instruction"], counters["bytes_in"] / 4
        stations = [count for name, count in counters.items() if name.startswith("unit.")]
        steps = sum(stations) / len(stations)
        return {
            "units": steps,
            "registers": 0 if fed else steps,  # without the units' own, it only holds P
            "memory": counters["cycles.read"] + counters["cycles.write"],
            "control": instructions + words,
            "microcode": instructions,
        }


MODEL = Malu
