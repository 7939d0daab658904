"""Finds plug-ins' folders, reads them, and checks that they can live together."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.paths import data_path, is_file, user_path
from opgain.base.textfile import read_toml
from opgain.base.wording import find_name, listed
from opgain.model.instruction_sets import DEFAULT_ISA
from opgain.plugins.device_file import DEVICE_FILE, place_devices, read_device
from opgain.plugins.encoding import place
from opgain.plugins.extension_file import EXTENSION_FILE, read_extension
from opgain.plugins.model import MAX_TOTAL_STATE, Description, Device, Extension, Instruction
from opgain.plugins.plugin_set import PluginSet
from opgain.targets import DEFAULT_TARGET, FAMILIES, TARGETS

_FILES = (EXTENSION_FILE, DEVICE_FILE)
_Name = tuple[str, str]
"""What kind of thing has it, and the name."""
_shared: ContextVar[dict[tuple[Path, ...], PluginSet] | None] = ContextVar("plugins", default=None)


def shipped_extensions() -> dict[str, Path]:
    """The folder of each, by name."""
    files = sorted(data_path("extensions").glob(f"*/{EXTENSION_FILE}"))
    return {file.parent.name: file.parent for file in files}


@cache
def _shipped_with(entry: str) -> dict[str, Path]:
    """The shipped folders whose description sets this flag."""
    folders = {name: folder.resolve() for name, folder in shipped_extensions().items()}
    return {
        name: one for name, one in folders.items() if read_toml(one / EXTENSION_FILE).get(entry)
    }


def standard_names() -> tuple[str, ...]:
    return tuple(_shipped_with("standard"))


def with_standard(plugins: PluginSet, names: Iterable[str]) -> PluginSet:
    """With the standard extensions among these names, unless a plug-in already has the name."""
    standard = _shipped_with("standard")
    taken = {name for one in plugins.members for name in (one.name, *(e.name for e in one.suite))}
    taken.update(_shipped_with("always_loaded"))
    found = dict.fromkeys(find_name(name, standard) for name in names)
    folders = [standard[name] for name in found if name and name not in taken]
    # They go first, so that a clash of names is laid at the door of the user's file.
    added = (plugin.file.parent for plugin in plugins.added)
    return load_plugins([*folders, *added]) if folders else plugins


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


def is_plugin(entry: object) -> bool:
    """Whether `find_plugin` would find it."""
    try:
        find_plugin(str(entry))
    except InputError:
        return False
    return True


@contextmanager
def sharing_plugins() -> Iterator[None]:
    """Meanwhile, experiments that name the same folders get one set, read and built once."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def load_plugins(extra: Iterable[str | Path] = ()) -> PluginSet:
    """The shipped devices, the extensions that are always loaded, and what `extra` names."""
    asked, shared = tuple(_description(find_plugin(entry)) for entry in extra), _shared.get()
    if shared is None:
        return _load(asked)
    if asked not in shared:
        shared[asked] = _load(asked)
    return shared[asked]


def _load(asked: Sequence[Path]) -> PluginSet:
    ours = [folder.resolve() / EXTENSION_FILE for folder in shipped_extensions().values()]
    shipped = [
        *(folder / EXTENSION_FILE for folder in _shipped_with("always_loaded").values()),
        *sorted(data_path("coprocessors").resolve().glob(f"*/{DEVICE_FILE}")),
    ]
    files = list(dict.fromkeys([*shipped, *asked]))
    extensions = [_read(file, file in ours) for file in files if file.name == EXTENSION_FILE]
    devices = [read_device(file) for file in files if file.name == DEVICE_FILE]
    wanted = {name for one in (*extensions, *devices) if one.file in asked for name in _names(one)}
    remains = (
        _giving_way(one, wanted) if one.standard and one.file not in asked else one
        for one in extensions
    )
    extensions = [one for one in remains if one.instructions]
    _refuse_shared_names(sorted([*extensions, *devices], key=lambda p: files.index(p.file)))
    _refuse_too_much_state(extensions)
    encoded, attached = place(extensions, DEFAULT_TARGET.family), place_devices(devices)
    everything: list[Extension | Device] = [*encoded, *attached]
    return PluginSet(encoded, attached, tuple(p for p in everything if p.file in asked))


def advice_on_undefined(word: int, isa: str = DEFAULT_ISA) -> str:
    """A sentence to append to a back end's error, if a shipped extension has the instruction."""
    if not TARGETS[isa].encodings.can_extend(word):
        return ""
    for extension in load_plugins(shipped_extensions().values()).encoded(isa):
        for item in extension.instructions:
            if word & item.bits.mask != item.bits.match:
                continue
            if extension.standard and not extension.always_loaded:
                name = extension.name
                return f" It is {item.mnemonic} of {name}; to have that, add --extension {name}."
            if not extension.always_loaded:
                return f" If it is meant as {item.mnemonic}, add --extension {extension.name}."
            if extension.standard:
                return (
                    f" It is {item.mnemonic} of {extension.name}, which gives way to a plug-in of "
                    "yours with the same name; rename that."
                )
    return ""


def _read(file: Path, is_shipped: bool) -> Extension:
    """A user's copy of a shipped folder is loaded when asked for, under a name of the user's."""
    extension = read_extension(file)
    if not is_shipped:
        return replace(extension, always_loaded=False, standard=False, in_ibex=False)
    instructions = (replace(item, standard=extension.standard) for item in extension.instructions)
    return replace(extension, instructions=tuple(instructions))


def _giving_way(standard: Extension, wanted: set[_Name]) -> Extension:
    """What is left of a standard extension, some of whose names a user's plug-in may have."""
    if wanted.isdisjoint(_names(standard)):
        return standard
    kept = (item for item in standard.instructions if wanted.isdisjoint(_mnemonics(standard, item)))
    # Its driver needs all of its instructions.
    rest = replace(standard, instructions=tuple(kept), suite=())
    return rest if wanted.isdisjoint(_names(rest)) else replace(rest, instructions=())


def _description(folder: Path) -> Path:
    first, *others = (folder / name for name in _FILES if is_file(folder / name))
    if others:
        raise InputError(f"{folder}: has both {listed(_FILES, 'and')}; give each its own folder.")
    return first


def _names(plugin: Description) -> list[_Name]:
    names = [("name", plugin.name), *(("accel", entry.name) for entry in plugin.suite)]
    if isinstance(plugin, Extension):
        names += [("unit", unit.name) for unit in plugin.units]
        names += [("macro", macro) for macro in plugin.constants({})]
        names += [name for item in plugin.instructions for name in _mnemonics(plugin, item)]
    return names


def _mnemonics(extension: Extension, item: Instruction) -> list[_Name]:
    syntaxes = (target.syntax for family, target in FAMILIES.items() if extension.serves(family))
    words = sorted({word for syntax in syntaxes for word in syntax.spellings(item.mnemonic)})
    return [
        ("mnemonic", one) for one in dict.fromkeys([*words, item.symbol, item.intrinsic]) if one
    ]


def _refuse_shared_names(plugins: Sequence[Description]) -> None:
    owners: dict[_Name, Description] = {}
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
