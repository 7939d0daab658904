"""The plug-ins of one run or sweep."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.keys import Key, Value
from opgain.base.textfile import read_text
from opgain.base.wording import shown, suggest
from opgain.model.job import Machine, Plugin
from opgain.plugins.build import build_device, build_extension
from opgain.plugins.intrinsics import intrinsics_header
from opgain.plugins.macros import assembler_macros
from opgain.plugins.model import Device, Extension


@dataclass(frozen=True, eq=False)
class PluginSet:
    """Each plug-in is built when first needed, and once: load again to see an edit."""

    extensions: tuple[Extension, ...]
    devices: tuple[Device, ...]
    added: tuple[Extension | Device, ...]
    """Those of the above that were asked for. Such a device is in every job."""
    _libraries: dict[tuple[str, ...], bytes] = field(default_factory=dict, repr=False)
    _texts: dict[str, str] = field(default_factory=dict, repr=False)

    def keys(self) -> tuple[Key, ...]:
        """The machine keys that the plug-ins bring."""
        units = (key for owner in self.extensions for unit in owner.units for key in unit.keys)
        own = (key for owner in (*self.extensions, *self.devices) for key in owner.keys)
        return (*units, *own)

    def for_job(
        self, machine: Machine, devices: Mapping[str, Mapping[str, str]] | None = None
    ) -> tuple[Plugin, ...]:
        """`devices` names the shipped ones to attach, each with parameters beyond its keys."""
        wanted = devices or {}
        known = [device.name for device in self.devices]
        if unknown := [name for name in wanted if name not in known]:
            raise InputError(f"There is no device {shown(unknown[0])}.{suggest(unknown[0], known)}")
        attached = {*wanted, *(plugin.name for plugin in self.added)}
        return (
            *(self._extension(extension, machine) for extension in self.extensions),
            *(
                self._device(device, machine, wanted.get(device.name, {}))
                for device in self.devices
                if device.name in attached
            ),
        )

    def unused(self, counters: Mapping[str, int]) -> tuple[str, ...]:
        """The added plug-ins that a region with these counters did not use."""
        return tuple(plugin.name for plugin in self.added if not _used(plugin, counters))

    def cost(self, machine: Machine) -> float | None:
        """The NAND2 equivalents that the added plug-ins declare, if any does."""
        costs = [plugin.cost for plugin in self.added if plugin.cost is not None]
        costs += [
            unit.cost * int(machine[f"units.{unit.name}.count"])
            for plugin in self.added
            if isinstance(plugin, Extension)
            for unit in plugin.units
            if unit.cost is not None
        ]
        return sum(costs) if costs else None

    def intrinsics(self) -> str:
        return intrinsics_header(self.extensions, self.devices)

    def assembler_macros(self, patched: bool) -> str:
        return assembler_macros(self.extensions, patched)

    def _extension(self, extension: Extension, machine: Machine) -> Plugin:
        constants = extension.constants(machine)
        variant = (extension.name, *constants.values())
        if variant not in self._libraries:
            self._libraries[variant] = build_extension(extension, constants)
        return Plugin(extension.name, self._libraries[variant])

    def _device(self, device: Device, machine: Machine, more: Mapping[str, str]) -> Plugin:
        if (device.name,) not in self._libraries:
            self._libraries[device.name,] = build_device(device)
        parameters = {
            key.name.rpartition(".")[2]: self._parameter(key, value)
            for key in device.keys
            if (value := machine.get(key.name, key.default)) is not None
        }
        return Plugin(device.name, self._libraries[device.name,], {**parameters, **more})

    def _parameter(self, key: Key, value: Value) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if key.kind != "file" or value in key.choices:
            return str(value)
        if str(value) not in self._texts:
            self._texts[str(value)] = read_text(Path(str(value)))
        return self._texts[str(value)]


def _used(plugin: Extension | Device, counters: Mapping[str, int]) -> bool:
    if isinstance(plugin, Extension):
        return any(counters.get(f"executed.{item.mnemonic}") for item in plugin.instructions)
    # A device need not count anything, and then only the bus can tell.
    own = [count for name, count in counters.items() if name.startswith(f"device.{plugin.name}.")]
    return any(own) or bool(counters.get("bus.accesses"))
