"""The MALU's units in Verilog."""

from typing import TYPE_CHECKING

from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.field_units import field_unit
from opgain.hardware.block import Block
from opgain.hardware.verilog import literal

if TYPE_CHECKING:
    from opgain.accelerators.feed import Feed


def malu_units(degree: int, chain: int, keys: DeviceKeys) -> list[Block]:
    columns = chain * (keys.integer("width") + 1)
    parameters = {
        "columns": columns,
        "degree": degree,
        "digit": min(keys.integer("digit"), columns),
        "bracket": keys.text("operation") != "AB+C",
    }
    files = ("common/step_counter", "malu/malu_unit")
    return [field_unit("multiply-add unit", files, parameters, keys.integer("units"))]


def malu_feed(unit: Block) -> "Feed":
    """The model logs A, B, C, D and P."""
    from opgain.accelerators.feed import Feed, Step  # only energy needs them

    values = unit.module.parameters
    bracket = [Step(("take_d",), {"operand": 3})] * (values["bracket"] == literal(True))
    steps = (
        Step(("take_a",), {"operand": 0, "polynomial": 4}),
        Step(("take_b",), {"operand": 1}),
        *bracket,
        Step(("take_c", "start"), {"operand": 2}),
    )
    return Feed("malu", steps, int(values["columns"]) - 1 - int(values["degree"]))
