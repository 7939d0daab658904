"""One value of `accel`. A shipped design and a user's are the same kind of thing."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from opgain.accelerators.cells import Bill
from opgain.base.errors import ImpossibleError, InputError
from opgain.model.job import Machine
from opgain.model.workload import Params
from opgain.plugins.model import Device, Extension, SuiteEntry
from opgain.workloads.build import Build
from opgain.workloads.case import Case


class FieldUnknownError(InputError):
    """A design is as large as its field, and the point has none."""


@dataclass(frozen=True)
class Accelerator:
    """All that a `[suite]` table says. The `module` that it may name has a subclass as `MODEL`."""

    plugin: Extension | Device
    entry: SuiteEntry

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def kind(self) -> Literal["instruction", "device"]:
        return "device" if isinstance(self.plugin, Device) else "instruction"

    @property
    def multiplies_fast(self) -> bool:
        return self.kind == "instruction"

    def tuned_multiplier(self, machine: Machine) -> str | None:
        return None

    def unused(self, case: Case) -> Collection[str]:
        if case.text("mul").startswith("comb"):
            raise ImpossibleError(
                f"mul={case.text('mul')} uses no word multiply for accel={self.name} to "
                "replace; choose karatsuba, schoolbook or montgomery, or accel=none."
            )
        return ()

    def adapt(self, build: Build, case: Case, machine: Machine) -> Build:
        """The driver defines `word_mul` and `word_mac`, and includes field/word_products.h."""
        sources = [str(path.resolve()) for path in self.entry.sources]
        return self.attached(build.with_parts(word_mul=sources))

    def attached(self, build: Build, **parameters: str) -> Build:
        """`parameters` are what a device's model needs beyond its machine keys."""
        if self.kind == "instruction":
            return build
        return replace(build, devices={self.plugin.name: parameters})

    def bill(self, params: Params, machine: Machine) -> Bill | None:
        """The cells that it consists of. None if its file declares its cost."""
        return None
