"""Reads `device.toml`, and gives each device its window on the bus."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from opgain.base.errors import InputError, located
from opgain.base.keys import Key
from opgain.base.textfile import known_entries, read_toml
from opgain.plugins.declared_cost import read_cost
from opgain.plugins.description import COMMON_ENTRIES, check_format, read_common, read_keys
from opgain.plugins.model import BUS_BASE, BUS_SIZE, DEVICE_WINDOW, Device

DEVICE_FILE = "device.toml"

_ENTRIES = (*COMMON_ENTRIES, "base", "keys")
_WINDOWS = range(BUS_BASE, BUS_BASE + BUS_SIZE, DEVICE_WINDOW)
_USERS_WINDOWS = _WINDOWS[len(_WINDOWS) // 2 :]


def read_device(file: Path) -> Device:
    table = read_toml(file)
    with located(file):
        check_format(table)
        entries = known_entries(table, _ENTRIES, "the file")
        common = read_common(entries, file, (".cpp", ".cc"))
        keys = read_keys(entries.get("keys", {}), "keys", f"coprocessor.{common.name}", file.parent)
        if common.name == "mhz":
            raise InputError("coprocessor.mhz is a machine key already; choose another name.")
        base = _read_base(entries["base"]) if "base" in entries else None
        cost = read_cost(entries, keys)
    return Device(**vars(replace(common, keys=keys, cost=cost)), base=base)


def _read_base(given: object) -> int:
    base = int(Key("base", "integer", None, "").parse(given))
    if base not in _WINDOWS:
        raise InputError(
            f"base must be a multiple of {DEVICE_WINDOW:#x} from {_WINDOWS[0]:#x} to "
            f"{_WINDOWS[-1]:#x}, not {base:#x}."
        )
    return base


def place_devices(devices: Sequence[Device]) -> tuple[Device, ...]:
    """The same devices, each at an address of its own."""
    owners: dict[int, str] = {}
    for device in sorted(devices, key=lambda device: device.base is None):
        base = device.base or _free_base(device, owners)
        if base in owners:
            raise InputError(
                f"{device.file}: base {base:#x} belongs to the device {owners[base]}; "
                "change it, or leave it out to have a free one picked."
            )
        owners[base] = device.name
    bases = {name: base for base, name in owners.items()}
    return tuple(replace(device, base=bases[device.name]) for device in devices)


def _free_base(device: Device, owners: dict[int, str]) -> int:
    # Starting from the name keeps the choice the same, as a rule, whatever else is loaded.
    first = zlib.crc32(device.name.encode()) % len(_USERS_WINDOWS)
    for base in chain(_USERS_WINDOWS[first:], _USERS_WINDOWS[:first]):
        if base not in owners:
            return base
    raise InputError(f"{device.file}: the bus has no free address; load fewer devices.")
