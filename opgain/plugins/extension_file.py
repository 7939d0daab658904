"""Reads `extension.toml`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgain.base.errors import InputError, located
from opgain.base.keys import Key
from opgain.base.textfile import known_entries, read_toml
from opgain.base.wording import find_name, listed, shown
from opgain.model.core_keys import unit_keys
from opgain.plugins import description as read
from opgain.plugins.address import split_operands
from opgain.plugins.declared_cost import read_cost
from opgain.plugins.encoding import parse_pattern
from opgain.plugins.model import (
    MAX_IMMEDIATES,
    MAX_RESULTS,
    MAX_SOURCES,
    Extension,
    Instruction,
    Unit,
)
from opgain.plugins.operand_lists import State, read_operands, read_state
from opgain.targets import DEFAULT_TARGET, FAMILIES

EXTENSION_FILE = "extension.toml"

_CORE_UNITS = ("alu", "mul", "poly_mul")
_FLAGS = tuple(Key(name, "flag", False, "") for name in ("always_loaded", "standard", "in_ibex"))
_ENTRIES = (
    *read.COMMON_ENTRIES,
    *(flag.name for flag in _FLAGS),
    *("only", "chosen_by", "state", "constants", "units", "instruction"),
)
_INSTRUCTION_ENTRIES = (
    "syntax",
    *(target.encodings.pattern_entry for target in FAMILIES.values()),
    *("intrinsic", "datapath", "keeps_state"),
    *("reads", "writes", "immediates", "signed", "bytes", "scale", "increment", "unit"),
)
_KEEPS_STATE = Key("keeps_state", "flag", False, "")
_ONLY = Key("only", "choice", None, "", choices=tuple(FAMILIES))
_C_WORDS = (
    "asm auto bool break case char const continue default do double else enum extern false float "
    "for goto if inline int long main register restrict return short signed sizeof static struct "
    "switch true typedef typeof union unsigned void volatile while"
)


def read_extension(file: Path) -> Extension:
    table = read_toml(file)
    with located(file):
        read.check_format(table)
        entries = known_entries(table, _ENTRIES, "the file")
        common = read.read_common(entries, file, (".c",))
        prefix = f"extension.{common.name}"
        constants = read.read_keys(entries.get("constants", {}), "constants", prefix, file.parent)
        constants = tuple(map(_as_constant, constants))
        state = read_state(entries.get("state", []))
        described = read.named(entries.get("units", {}), "units")
        units = tuple(_read_unit(name, entry, constants) for name, entry in described.items())
        only = str(_ONLY.parse(entries["only"])) if "only" in entries else None
        tables = entries.get("instruction", [])
        instructions = read_instructions(tables, state, tuple(described), only)
        if not common.verilog:
            _refuse_without_verilog(instructions)
        always_loaded, standard, in_ibex = (
            bool(one.parse(entries.get(one.name, False))) for one in _FLAGS
        )
        chooser = entries.get("chosen_by")
        extension = Extension(
            **vars(replace(common, keys=constants)),
            instructions=instructions,
            state=state.names,
            banks=state.banks,
            units=units,
            only=only,
            always_loaded=always_loaded,
            standard=standard,
            in_ibex=in_ibex,
            chosen_by=None if chooser is None else read.identifier(chooser, "chosen_by"),
        )
        return replace(extension, cost=read_cost(entries, extension.own_keys, constants))


def _refuse_without_verilog(instructions: Sequence[Instruction]) -> None:
    """Only a clocked module has state of its own, which may be all that an instruction changes."""
    for instruction in instructions:
        with located(instruction.mnemonic):
            if not instruction.writes_something:
                raise InputError(
                    "it writes nothing; list a register or a hidden word under writes."
                )
            if instruction.keeps_state:
                raise InputError("keeps_state is for clocked Verilog; list its words under state.")


def _as_constant(key: Key) -> Key:
    low, high = -(1 << 31), (1 << 32) - 1
    ends = (key.default, key.low or 0, key.high or 0)
    if key.kind not in ("integer", "bytes", "flag") or not all(
        isinstance(end, int) and low <= end <= high for end in ends
    ):
        raise InputError(
            f"constants.{key.name.rpartition('.')[2]} needs a default, which like low and high "
            "must be a whole number that fits 32 bits, or true or false."
        )
    if key.kind == "flag":
        return key
    return replace(
        key, low=low if key.low is None else key.low, high=high if key.high is None else key.high
    )


def _read_unit(name: str, table: object, constants: tuple[Key, ...]) -> Unit:
    if name in (*_CORE_UNITS, "mem"):
        raise InputError(
            f"every machine has the unit {name}; take [units.{name}] out, or rename it."
        )
    entries = known_entries(table, ("count", "latency", "interval", "cost"), f"units.{name}")
    keys = []
    for key in unit_keys(name):
        given = entries.get(key.name.rpartition(".")[2], key.default)
        keys.append(replace(key, default=key.parse(given)))
    stated = tuple(key.name for key in keys if key.name.rpartition(".")[2] in entries)
    with located(f"units.{name}"):
        return Unit(name, tuple(keys), read_cost(entries, (*constants, *keys), keys), stated)


def read_instructions(
    given: object, state: State, units: tuple[str, ...], only: str | None
) -> tuple[Instruction, ...]:
    tables = given if isinstance(given, list) else [given]
    if not 0 < len(tables) <= read.MOST_ENTRIES:
        raise InputError(f"give it from 1 to {read.MOST_ENTRIES} [[instruction]] tables.")
    instructions = []
    for number, table in enumerate(tables, 1):
        entries = known_entries(table, _INSTRUCTION_ENTRIES, f"instruction {number}")
        with located(f"instruction {number}"):
            mnemonic, operands = _read_syntax(entries, only)
        with located(mnemonic):
            instructions.append(_read_instruction(entries, mnemonic, operands, state, units))
    # Sweeping an idle unit's keys would change nothing, and look like a finding.
    if idle := [unit for unit in units if all(item.unit != unit for item in instructions)]:
        raise InputError(f"no instruction runs on the unit {idle[0]}; use it or take it out.")
    return tuple(instructions)


def check_mnemonic(given: object, only: str | None = None) -> str:
    words = [given]
    if isinstance(given, str) and only and FAMILIES[only].syntax.has_dots:
        words = [*given.split(".")]
    mnemonic = ".".join(read.identifier(word, "the mnemonic") for word in words).lower()
    for target in FAMILIES.values():
        if target.is_named_by(only) and (other := target.syntax.clashing_mnemonic(mnemonic)):
            raise InputError(
                f"the mnemonic {mnemonic} would hide {target.title}'s {other}; choose another."
            )
    if mnemonic in _C_WORDS.split() or mnemonic.startswith("opgain_"):
        raise InputError(f"the mnemonic {mnemonic} is reserved in C; choose another.")
    return mnemonic


def _read_syntax(entries: Mapping[str, Any], only: str | None) -> tuple[str, tuple[str, ...]]:
    if "syntax" not in entries:
        raise InputError('it needs a syntax, such as syntax = "mix Rd, Rn, #shift".')
    first, _, rest = read.text(entries["syntax"], "syntax").partition(" ")
    mnemonic = check_mnemonic(re.sub(r"\{(c|cond)\}$", "", first, flags=re.IGNORECASE), only)
    parts = split_operands(rest)
    if len(parts) > MAX_SOURCES + MAX_RESULTS + MAX_IMMEDIATES:
        raise InputError(f"{mnemonic} has more operands than an instruction can hold.")
    return mnemonic, tuple(parts)


def _read_instruction(
    entries: Mapping[str, Any],
    mnemonic: str,
    operands: tuple[str, ...],
    state: State,
    units: tuple[str, ...],
) -> Instruction:
    unit = _read_unit_name(entries, (*units, *_CORE_UNITS))
    instruction = read_operands(entries, mnemonic, operands, state, unit)
    if "intrinsic" in entries:
        instruction = replace(
            instruction, intrinsic=read.identifier(entries["intrinsic"], "intrinsic")
        )
    if "datapath" in entries:
        instruction = replace(
            instruction, datapath=read.identifier(entries["datapath"], "datapath")
        )
    if _KEEPS_STATE.parse(entries.get(_KEEPS_STATE.name, False)):
        instruction = replace(instruction, keeps_state=True)
    given = {
        family: parse_pattern(read.text(entries[entry], entry), instruction.on(family))
        for family, target in FAMILIES.items()
        if (entry := target.encodings.pattern_entry) in entries
    }
    return replace(instruction, given_encodings=given).on(DEFAULT_TARGET.family)


def _read_unit_name(entries: Mapping[str, Any], units: Sequence[str]) -> str:
    given = read.text(entries.get("unit", ""), "unit")
    if unit := find_name(given, units):
        return unit
    raise InputError(
        f"unit must be {listed(units)}, or have a [units.NAME] table; it is {shown(given)}."
    )
