"""Finds plug-ins' folders, reads them, and checks that they can live together."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import data_path, is_file, user_path
from opgain.base.wording import find_name, listed
from opgain.plugins.device_file import DEVICE_FILE, place_devices, read_device
from opgain.plugins.encoding import place
from opgain.plugins.extension_file import EXTENSION_FILE, read_extension
from opgain.plugins.model import MAX_TOTAL_STATE, Description, Device, Extension
from opgain.plugins.plugin_set import PluginSet
from opgain.targets.armv5te import spellings

_ALWAYS_LOADED = ("mulgf", "zbc")
_FILES = (EXTENSION_FILE, DEVICE_FILE)


def shipped_extensions() -> dict[str, Path]:
    """The folder of each, by name."""
    files = sorted(data_path("extensions").glob(f"*/{EXTENSION_FILE}"))
    return {file.parent.name: file.parent for file in files}


def find_plugin(entry: str | Path, relative_to: Path = Path()) -> Path:
    """The folder that a user means by its path, by its description's, or by a shipped name."""
    path = user_path(str(entry), relative_to)
    if path.name in _FILES and is_file(path):
        return path.parent.resolve()
    if any(is_file(path / name) for name in _FILES):
        return path.resolve()
    shipped = shipped_extensions()
    if name := find_name(str(entry), shipped):
        return shipped[name].resolve()
    raise InputError(
        f"{path}: there is no {listed(_FILES)} there; name a folder that has one, such as "
        f"'opgain extension new' writes, or one of {listed(shipped, 'and')}."
    )


def load_plugins(extra: Iterable[str | Path] = ()) -> PluginSet:
    """MULGF, Zbc, the shipped devices, and the extensions and devices that `extra` names."""
    asked = [_description(find_plugin(entry)) for entry in extra]
    shipped = [
        *(data_path("extensions", name).resolve() / EXTENSION_FILE for name in _ALWAYS_LOADED),
        *sorted(data_path("coprocessors").resolve().glob(f"*/{DEVICE_FILE}")),
    ]
    files = list(dict.fromkeys([*shipped, *asked]))
    extensions = [read_extension(file) for file in files if file.name == EXTENSION_FILE]
    devices = [read_device(file) for file in files if file.name == DEVICE_FILE]
    # A design of the user's may take any of Zbc's names. The core then still has its instructions.
    zbc = extensions[_ALWAYS_LOADED.index("zbc")]
    others = [plugin for plugin in (*extensions, *devices) if plugin is not zbc]
    if zbc.file not in asked and any(set(_names(zbc)) & set(_names(one)) for one in others):
        extensions.remove(zbc)
    _refuse_shared_names(sorted([*extensions, *devices], key=lambda p: files.index(p.file)))
    _refuse_too_much_state(extensions)
    encoded, attached = place(extensions), place_devices(devices)
    everything: list[Extension | Device] = [*encoded, *attached]
    return PluginSet(encoded, attached, tuple(p for p in everything if p.file in asked))


def advice_on_undefined(word: int, isa: str = "armv5te") -> str:
    """A sentence to append to a back end's error, if a shipped extension has the instruction."""
    if isa == "armv5te" and word >> 28 == 0xF:  # ARM's unconditional space, where no extension lies
        return ""
    for extension in load_plugins(shipped_extensions().values()).encoded(isa):
        for item in extension.instructions:
            if word & item.bits.mask == item.bits.match and extension.name not in _ALWAYS_LOADED:
                return f" If it is meant as {item.mnemonic}, add --extension {extension.name}."
    return ""


def _description(folder: Path) -> Path:
    first, *others = (folder / name for name in _FILES if is_file(folder / name))
    if others:
        raise InputError(f"{folder}: has both {listed(_FILES, 'and')}; give each its own folder.")
    return first


def _names(plugin: Description) -> list[tuple[str, str]]:
    names = [("name", plugin.name), *(("accel", entry.name) for entry in plugin.suite)]
    if isinstance(plugin, Extension):
        names += [("unit", unit.name) for unit in plugin.units]
        names += [("macro", macro) for macro in plugin.constants({})]
        for item in plugin.instructions:
            words = sorted(spellings(item.mnemonic)) if plugin.serves("arm") else [item.mnemonic]
            if item.intrinsic not in ("", item.mnemonic):
                words.append(item.intrinsic)
            names += [("mnemonic", word) for word in words]
    return names


def _refuse_shared_names(plugins: Sequence[Description]) -> None:
    owners: dict[tuple[str, str], Description] = {}
    for plugin in plugins:
        for kind, name in _names(plugin):
            if (kind, name) in owners:
                raise InputError(
                    f"{plugin.file}: the {kind} {name} is already used in "
                    f"{owners[kind, name].file}; choose another."
                )
            owners[kind, name] = plugin


def _refuse_too_much_state(extensions: Sequence[Extension]) -> None:
    total = sum(extension.state_words for extension in extensions)
    if total > MAX_TOTAL_STATE:
        raise InputError(
            f"{extensions[-1].file}: the extensions have {total} hidden words between them, and "
            f"the most is {MAX_TOTAL_STATE}; load fewer."
        )
