"""The plug-ins of one run or sweep."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TypeVarTuple

from opgain.base.errors import InputError
from opgain.base.keys import Key, Value
from opgain.base.textfile import read_text
from opgain.base.wording import shown, suggest
from opgain.model.design_keys import IMPLEMENTATION
from opgain.model.instruction_sets import DEFAULT_ISA
from opgain.model.job import Machine, Plugin
from opgain.model.machine import isa_of
from opgain.plugins.build import build_device, build_extension
from opgain.plugins.device_use import devices_used
from opgain.plugins.encoding import place
from opgain.plugins.intrinsics import intrinsics_header
from opgain.plugins.macros import assembler_macros
from opgain.plugins.model import Device, Extension
from opgain.targets import DEFAULT_TARGET, TARGETS, Target

_Inputs = TypeVarTuple("_Inputs")
# A sweep builds on several threads. These are no part of a set, so that one can be pickled.
_building: dict[tuple[str, ...], Lock] = {}


@dataclass(frozen=True, eq=False)
class PluginSet:
    """Each plug-in is built when first needed, and once, until `forget_builds`."""

    extensions: tuple[Extension, ...]
    """With their encodings on the default instruction set, if they are for it."""
    devices: tuple[Device, ...]
    added: tuple[Extension | Device, ...]
    """Those of the above that were asked for. Such a device is in every job."""
    _encoded: dict[str, tuple[Extension, ...]] = field(default_factory=dict, repr=False)
    _libraries: dict[tuple[str, ...], bytes] = field(default_factory=dict, repr=False)
    _texts: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def members(self) -> tuple[Extension | Device, ...]:
        return (*self.extensions, *self.devices)

    def forget_builds(self) -> None:
        """So that the next sweep sees an edit to a user's sources."""
        added = {plugin.name for plugin in self.added}
        for variant in [variant for variant in self._libraries if variant[0] in added]:
            del self._libraries[variant]
        self._texts.clear()
        for plugin in self.added:
            plugin.reading.forget()

    def member(self, name: str) -> Extension | Device:
        return next(plugin for plugin in self.members if plugin.name == name)

    def encoded(self, isa: str = DEFAULT_ISA) -> tuple[Extension, ...]:
        """The extensions that an instruction set has. Raises InputError if one cannot fit it."""
        family = TARGETS[isa].family
        if family not in self._encoded:
            is_placed = family == DEFAULT_TARGET.family
            placed = self.extensions if is_placed else place(self.extensions, family)
            self._encoded[family] = tuple(one for one in placed if one.serves(family))
        return self._encoded[family]

    def targets_of(self, plugin: Extension | Device) -> tuple[Target, ...]:
        """Those that it exists on: it is meant for them, and the loaded extensions fit them."""
        found = []
        for target in TARGETS.values():
            with suppress(InputError):
                if plugin.name in (one.name for one in (*self.encoded(target.name), *self.devices)):
                    found.append(target)
        return tuple(found)

    def keys(self) -> tuple[Key, ...]:
        """The machine keys that the plug-ins bring."""
        units = (key for owner in self.extensions for unit in owner.units for key in unit.keys)
        own = (key for owner in self.members for key in owner.keys)
        return (*units, *own)

    def for_job(
        self,
        machine: Machine,
        devices: Mapping[str, Mapping[str, str]] | None = None,
        added_cycles: Mapping[str, Mapping[str, int]] | None = None,
    ) -> tuple[Plugin, ...]:
        """`devices` names the shipped ones to attach, each with parameters beyond its keys.

        `added_cycles` has, by extension and unit, what its instructions take beyond the latency.
        """
        wanted = devices or {}
        known = [device.name for device in self.devices]
        if unknown := [name for name in wanted if name not in known]:
            raise InputError(f"There is no device {shown(unknown[0])}.{suggest(unknown[0], known)}")
        attached = {*wanted, *(plugin.name for plugin in self.added)}
        return (
            *(
                self._extension(extension, machine, (added_cycles or {}).get(extension.name, {}))
                for extension in self.encoded(isa_of(machine))
            ),
            *(
                self._device(device, machine, wanted.get(device.name, {}))
                for device in self.devices
                if device.name in attached
            ),
        )

    def compared(self, device: Device, machine: Machine, more: Mapping[str, str]) -> Plugin:
        """The device's Verilog in step with its model, whichever of them the machine runs."""
        return self._device(device, {**machine, IMPLEMENTATION.name: "both"}, more)

    def used(self, counters: Mapping[str, int]) -> tuple[Extension | Device, ...]:
        """What a region with these counters used."""
        executed = (one for one, names in self._counter_names if any(map(counters.get, names)))
        names = devices_used([one.name for one in self.devices], counters)
        return (*executed, *(one for one in self.devices if one.name in names))

    @cached_property
    def _counter_names(self) -> list[tuple[Extension, list[str]]]:
        return [
            (extension, [f"executed.{item.mnemonic}" for item in extension.instructions])
            for extension in self.extensions
        ]

    def unused(self, counters: Mapping[str, int]) -> tuple[str, ...]:
        """The added plug-ins that a region with these counters did not use."""
        if not self.added:
            return ()
        used = {plugin.name for plugin in self.used(counters)}
        return tuple(plugin.name for plugin in self.added if plugin.name not in used)

    def intrinsics(self, isa: str = DEFAULT_ISA) -> str:
        extensions = [one.with_clocked(self._clocked(one)) for one in self.encoded(isa)]
        return intrinsics_header(extensions, self.devices)

    def assembler_macros(
        self,
        patched: bool,
        isa: str = DEFAULT_ISA,
        bitmanip: bool = True,
        known: Collection[str] = (),
    ) -> str:
        """`known` names the standard extensions that the assembler is told of, which need none."""
        from opgain.toolchain.binutils import patched_assembler  # a stored run needs none of it

        native = patched_assembler().extensions if patched else ()
        extensions = [
            replace(one, instructions=one.added_to(bitmanip))
            for one in self.encoded(isa)
            if one.always_loaded or one.name not in known
        ]
        return assembler_macros(extensions, native, TARGETS[isa].syntax)

    def standard_extensions(
        self, isa: str = DEFAULT_ISA, named: Collection[str] = ()
    ) -> tuple[str, ...]:
        """Those that every core has, so that a baseline may use them, and those that are named."""
        standard = (one for one in self.encoded(isa) if one.standard)
        return tuple(sorted(one.name for one in standard if one.always_loaded or one.name in named))

    def _is_shipped(self, plugin: Extension | Device) -> bool:
        return all(plugin.name != one.name for one in self.added)

    def _clocked(self, extension: Extension) -> tuple[str, ...]:
        """The mnemonics of its clocked instructions. A shipped one has none, and needs no tool."""
        if not extension.verilog or self._is_shipped(extension):
            return ()
        from opgain.plugins.verilog.clocked import clocked_mnemonics  # slow to import

        return extension.reading.once("clocked", lambda: tuple(clocked_mnemonics(extension)))

    def _extension(
        self, extension: Extension, machine: Machine, added_cycles: Mapping[str, int]
    ) -> Plugin:
        extension = extension.slowed(added_cycles) if added_cycles else extension
        constants = extension.constants(machine)
        implementation = extension.implementation_on(machine)
        family = extension.instructions[0].family
        variant = (extension.name, family, implementation, *constants.values(), repr(added_cycles))
        clocked = self._clocked(extension)
        if implementation == "model":
            _require_latencies(extension, clocked)
            shipped = self._is_shipped(extension)
            library = self._library(variant, build_extension, extension, constants, shipped)
            return Plugin(extension.name, library, is_stateless=shipped)

        from opgain.plugins.verilog.build import extension_library  # slow to import
        from opgain.plugins.verilog.clocked_state import run_parameters

        library = self._library(variant, extension_library, extension, machine)
        parameters = run_parameters(extension, clocked, machine) if clocked else {}
        return Plugin(extension.name, library, parameters)

    def _device(self, device: Device, machine: Machine, more: Mapping[str, str]) -> Plugin:
        parameters = {
            key.name.rpartition(".")[2]: self._parameter(key, value)
            for key in device.keys
            if (value := machine.get(key.name, key.default)) is not None
        }
        parameters |= more
        implementation = device.implementation_on(machine)
        if implementation == "model":
            library = self._library((device.name,), build_device, device, self._is_shipped(device))
            return Plugin(device.name, library, parameters)

        from opgain.plugins.verilog.build import device_library, harness_parameters

        # A module's parameters are fixed when it is compiled.
        variant = (device.name, implementation, *map(repr, parameters.items()))
        library = self._library(variant, device_library, device, machine, more)
        return Plugin(device.name, library, parameters | harness_parameters(machine))

    def _library(
        self, variant: tuple[str, ...], build: Callable[[*_Inputs], bytes], *inputs: *_Inputs
    ) -> bytes:
        if variant not in self._libraries:
            with _building.setdefault(variant, Lock()):
                if variant not in self._libraries:
                    self._libraries[variant] = build(*inputs)
        return self._libraries[variant]

    def _parameter(self, key: Key, value: Value) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if key.kind != "file" or value in key.choices:
            return str(value)
        if str(value) not in self._texts:
            self._texts[str(value)] = read_text(Path(str(value)))
        return self._texts[str(value)]


def _require_latencies(extension: Extension, clocked: Collection[str]) -> None:
    for one in extension.instructions:
        if one.mnemonic in clocked and not one.computes_latency:
            raise InputError(
                f"{extension.file}: {one.mnemonic} is clocked, and its C alone does not know its "
                "cycles; run the Verilog too, or let the C write extra_latency."
            )
