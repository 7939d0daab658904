"""One value of `accel`. A shipped design and a user's are the same kind of thing."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from opgain.accelerators.structure import Structure, whole_structure
from opgain.base.errors import InputError
from opgain.hardware.block import Block
from opgain.hardware.cells import Bill
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.plugins.model import Device, Extension, SuiteEntry

if TYPE_CHECKING:
    from opgain.accelerators.feed import Feed


class FieldUnknownError(InputError):
    """A design is as large as its field, and the point has none."""


class Accelerator:
    """All that a `[suite]` table says. The `module` that it may name has a subclass as `MODEL`."""

    sized_by: ClassVar[tuple[str, ...]] = ()
    """The workload's parameters that decide its hardware. `bill` and `structure` get no others."""
    parts_of_the_core: ClassVar[tuple[str, ...]] = ()
    """Those that its bill leaves to the core. A user's table of costs may still charge for them."""

    def __init__(self, plugin: Extension | Device, entry: SuiteEntry) -> None:
        self.plugin = plugin
        self.entry = entry

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def kind(self) -> Literal["instruction", "device"]:
        return "device" if isinstance(self.plugin, Device) else "instruction"

    def driver(self, machine: Machine) -> Sequence[Path]:
        """The driver's files. A module may choose them by the design's keys."""
        return self.entry.sources

    def bill(self, params: Params, machine: Machine) -> Bill | None:
        """The cells that it consists of. None if its file declares its cost."""
        return None

    def structure(self, params: Params, machine: Machine) -> Structure | None:
        """What synthesis gets of it. None if it has no Verilog."""
        return whole_structure(self.plugin, machine)

    def feed(self, block: Block) -> "Feed | None":
        """How the operands that its model logs drive a block. Without it, that is estimated."""
        return None

    def uses(self, counters: Mapping[str, int], fed: Collection[str]) -> Mapping[str, float]:
        """How often parts of its bill work, by its device's counters. docs/cost.md has the rest.

        The stations in `fed` are measured, and so are not in the bill.
        """
        return {}


def structure_of(
    plugin: Extension | Device, accelerator: Accelerator | None, params: Params, machine: Machine
) -> Structure | None:
    """`accelerator` is the one that the plug-in serves as, if any."""
    return (
        accelerator.structure(params, machine) if accelerator else whole_structure(plugin, machine)
    )
