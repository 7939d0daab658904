"""What the devices hecc and hybrid have in common: their keys, programs and microcode."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgain.errors import InputError
from opgain.formula import Formula
from opgain.keys import Value, listed
from opgain.plugins import load_plugins
from opgain.schedule.controller import Strategy
from opgain.schedule.datapath import Datapath
from opgain.schedule.microcode import Microcode
from opgain.schedule.placement import as_policy
from opgain.schedule.programs import read_programs


@dataclass(frozen=True)
class Design:
    """A device as it is built for one curve."""

    datapath: Datapath
    microcode: Microcode
    parameters: Mapping[str, str]
    """What its model needs beyond its machine keys."""


@dataclass(frozen=True)
class DeviceKeys:
    """The keys `coprocessor.DEVICE.*` of a machine. Those that it lacks have their defaults."""

    device: str
    machine: Mapping[str, Value | None]

    def get(self, key: str) -> Value | None:
        name = f"coprocessor.{self.device}.{key}"
        value = self.machine.get(name)
        return _defaults().get(name) if value is None else value

    def integer(self, key: str, unset: int = 0) -> int:
        value = self.get(key)
        return unset if value is None else int(value)

    def strategy(self) -> Strategy:
        policy = as_policy(self.get("policy"))
        return Strategy(policy, bool(self.get("overlap")), self.integer("control_cycles"))

    def replacements(self, *names: str) -> Mapping[str, Formula]:
        """The user's programs, which must have these names."""
        path = self.get("formulas")
        programs = {} if path is None else read_programs(Path(str(path)))
        for name in programs:
            if name not in names:
                lines = listed([f"`program {name}`" for name in names])
                raise InputError(
                    f"{path}: {self.device} runs no program {name}; begin it with {lines}."
                )
        return programs


@cache
def _defaults() -> Mapping[str, Value | None]:
    return {key.name: key.default for device in load_plugins().devices for key in device.keys}
