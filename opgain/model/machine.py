"""Machine descriptions: files that extend one another, and settings on top."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from opgain.base.errors import ImpossibleError, InputError, located
from opgain.base.keys import Key, Value, find_key
from opgain.base.paths import data_path, is_file, user_path
from opgain.base.textfile import flatten, read_toml
from opgain.base.wording import find_name, listed, shown
from opgain.model.core_keys import CORE_KEYS, DIVIDER_KEYS, unit_keys
from opgain.model.design_keys import DESIGN_KEYS
from opgain.model.energy_keys import ENERGY_KEYS, settle_energy_keys
from opgain.model.instruction_sets import DEFAULT_ISA, INSTRUCTION_SETS
from opgain.model.migration import migrated

EXTENDS_LIMIT = 16

_TWO_STAGES: Mapping[str, Value] = {
    "core.order": "in-order",
    "core.width": 1,
    "icache.size": 0,
    "dcache.size": 0,
    "branch.predictor": "none",
}
_THREE_STAGES: Mapping[str, Value] = {
    **_TWO_STAGES,
    "core.address_uops": False,
    "core.word_pairs": False,
    "core.predication": "skip",
}
_SMALL_CORES = {"two-stage": _TWO_STAGES, "three-stage": _THREE_STAGES}
_WITHOUT_A_CACHE: Mapping[str, Value] = {"l2.size": 0, "memory.bandwidth": "unlimited"}
_ALWAYS_SET = {key.name for key in CORE_KEYS if key.default is not None}


@dataclass(frozen=True)
class MachineFile:
    name: str
    description: str
    values: Mapping[str, Value]
    """What the file and those that it extends set. Defaults are not yet filled in."""
    by_hand: frozenset[str]
    """The keys that a user's file sets. What a shipped file sets is only a default."""


def shipped_machines() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_path("configs", "machines").glob("*.toml"))}


def machine_keys(extra_keys: Iterable[Key] = ()) -> dict[str, Key]:
    """Every machine's keys, and those that plug-ins add."""
    return {key.name: key for key in (*CORE_KEYS, *DESIGN_KEYS, *ENERGY_KEYS, *extra_keys)}


def find_machine(word: object, folder: Path = Path()) -> str:
    """The name of a shipped machine, or else the path of a file, which starts at `folder`."""
    shipped = shipped_machines()
    if isinstance(word, str) and (name := find_name(word, shipped)):
        return name
    if isinstance(word, str | Path) and "\0" not in str(word):
        for path in (user_path(str(word), folder), user_path(f"{word}.toml", folder)):
            if is_file(path):
                return f"./{path}" if find_name(str(path), shipped) else str(path)
    choices = listed((*shipped, "the path of a machine file"))
    raise InputError(f"There is no machine {shown(word)}; give {choices}.")


def find_machine_key(word: str, keys: Mapping[str, Key]) -> Key:
    try:
        return find_key(word, keys, "machine key")
    except InputError as error:
        group, _, rest = word.casefold().partition(".")
        owner = f"{group}.{rest.partition('.')[0]}."
        brought = group in ("units", "extension", "coprocessor") and "." in rest
        if brought and not any(name.casefold().startswith(owner) for name in keys):
            raise InputError(f"{error} An extension's keys exist once it is loaded.") from None
        raise


def parse_settings(
    settings: Mapping[str, object], keys: Mapping[str, Key], folder: Path = Path()
) -> dict[str, Value]:
    """Checks each setting against its key, and gives it its proper name and type."""
    values: dict[str, Value] = {}
    for word, given in flatten(settings).items():
        key = find_machine_key(word, keys)
        if key.name in values:
            raise InputError(f"{key.name} is given twice; keep one.")
        values[key.name] = key.parse(given, folder)
    return values


def load_machine(word: str | Path, keys: Mapping[str, Key]) -> MachineFile:
    return _load(find_machine(word), keys, ())


def _load(found: str, keys: Mapping[str, Key], children: tuple[Path, ...]) -> MachineFile:
    path = shipped_machines().get(found, Path(found))
    if path.resolve() in children:
        raise InputError(f"extends leads back to {path}; a machine cannot extend itself.")
    if len(children) > EXTENDS_LIMIT:
        raise InputError(f"extends is nested deeper than the limit of {EXTENDS_LIMIT} files.")
    table = read_toml(path)
    with located(path):
        if not table:
            raise InputError('sets nothing; begin it with a line such as extends = "xscale".')
        parent, description = (
            table.pop(word) if (word := find_name(name, table)) else None
            for name in ("extends", "description")
        )
        own = migrated(parse_settings(table, keys, path.parent))
        if parent is not None:
            parent = find_machine(parent, path.parent)
    values, by_hand = own, frozenset(() if found in shipped_machines() else own)
    if parent is not None:
        inherited = _load(parent, keys, (*children, path.resolve()))
        values, by_hand = {**inherited.values, **own}, inherited.by_hand | by_hand
    return MachineFile(path.stem, str(description or ""), values, by_hand)


def defaults(keys: Mapping[str, Key]) -> dict[str, Value]:
    return {name: key.default for name, key in keys.items() if key.default is not None}


def isa_of(machine: Mapping[str, Value]) -> str:
    return str(machine.get("core.isa", DEFAULT_ISA))


def has_bitmanip(machine: Mapping[str, Value]) -> bool:
    return bool(machine.get("core.bitmanip", True))


def complete(values: dict[str, Value], by_hand: Collection[str]) -> dict[str, Value]:
    """Adds the keys that follow from others. Raises ImpossibleError if some contradict."""
    values.setdefault("core.lsq", int(values["core.window"]) // 2)
    if INSTRUCTION_SETS[isa_of(values)].divides or any(key.name in values for key in DIVIDER_KEYS):
        for name, value in defaults({key.name: key for key in DIVIDER_KEYS}).items():
            values.setdefault(name, value)
    if 0 in (values["icache.size"], values["dcache.size"]) and "memory.bandwidth" not in by_hand:
        values["memory.bandwidth"] = "unlimited"
    settle_energy_keys(values)
    _check_together(values)
    return values


def check_resolved(machine: Mapping[str, Value]) -> None:
    """For a machine that a caller made by hand: the simulator itself checks no range."""
    if missing := _ALWAYS_SET - machine.keys():
        raise InputError(f"The machine has no value for {min(missing)}.")
    for name, value in machine.items():
        _check_value(name, value)
    _check_together(machine)


@lru_cache(maxsize=4096, typed=True)
def _check_value(name: str, value: Value) -> None:
    group, _, rest = name.partition(".")
    for key in unit_keys(rest.rpartition(".")[0]) if group == "units" else CORE_KEYS:
        if key.name == name and key.parse(value) != value:
            raise InputError(f"{name} must be written {key.parse(value)!r}, not {value!r}.")


def _check_together(values: Mapping[str, Value]) -> None:
    if (pipeline := str(values.get("core.pipeline"))) in _SMALL_CORES:
        _require(values, _SMALL_CORES[pipeline], f"With core.pipeline = {pipeline}, a core")
    for cache in ("icache", "dcache"):
        size, ways, line = (
            int(values[f"{cache}.size"]),
            int(values[f"{cache}.ways"]),
            int(values[f"{cache}.line"]),
        )
        if size == 0:
            _require(values, _WITHOUT_A_CACHE, f"With {cache}.size = 0, a core")
        elif ways * line > size:
            raise ImpossibleError(
                f"{cache}.size of {size} bytes cannot hold one set of {ways} ways of {line} bytes; "
                f"lower {cache}.ways or {cache}.line."
            )
    if values.get("l2.size"):
        _check_second_level(values)


def _require(values: Mapping[str, Value], needed: Mapping[str, Value], subject: str) -> None:
    for key, only in needed.items():
        if values.get(key, only) != only:
            has, needs = (str(value).lower() for value in (values[key], only))
            raise ImpossibleError(f"{subject} cannot have {key} = {has}; set that to {needs}.")


def _check_second_level(values: Mapping[str, Value]) -> None:
    size, ways, line = (int(values[key]) for key in ("l2.size", "l2.ways", "dcache.line"))
    if values["icache.line"] != line:
        raise ImpossibleError(
            "A second level serves one length of line; make icache.line and dcache.line the same."
        )
    if ways * line > size:
        raise ImpossibleError(
            f"l2.size of {size} bytes cannot hold one set of {ways} ways of {line} bytes; "
            "lower l2.ways."
        )


def resolve_machine(
    machine: str | Path = "xscale",
    settings: Mapping[str, object] | None = None,
    extra_keys: Iterable[Key] = (),
) -> dict[str, Value]:
    """Every key's value: the default, then the machine file's, then that of `settings`."""
    keys = machine_keys(extra_keys)
    file, given = load_machine(machine, keys), parse_settings(settings or {}, keys)
    return complete({**defaults(keys), **file.values, **given}, file.by_hand | given.keys())
