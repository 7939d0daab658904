"""A memory operand, and how `extension.toml` writes one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from opgain.base.errors import InputError
from opgain.base.wording import find_name, listed, shown
from opgain.plugins import description as read
from opgain.plugins.model import MemoryOperand

_SIZES = (1, 2, 4, 8)
_FARTHEST = 1 << 24
_ADDRESS = re.compile(r"\s*\[([^\[\],]*)(?:,([^\[\]]*))?\]\s*(!?)\s*")
_NUMBER = re.compile(r"#?\s*[-+]?\d\w*")


class WrittenAddress(NamedTuple):
    base: str
    added: str | int | None
    """An operand's name, or a fixed number."""
    increments: bool

    @property
    def operands(self) -> tuple[str, ...]:
        return (self.base, self.added) if isinstance(self.added, str) else (self.base,)


def split_operands(text: str) -> list[str]:
    """At the commas that are not within brackets."""
    return re.split(r",(?![^\[\]]*\])", text) if text else []


def read_address(part: str) -> WrittenAddress | None:
    """None if this operand of the syntax is no address."""
    if not (found := _ADDRESS.fullmatch(part)):
        return None
    base, text = read.identifier(found[1], "an operand"), found[2]
    added: str | int | None = None
    if text is not None and "," in text:
        raise InputError(
            f"{shown(part.strip())} adds more than one thing to {base}; "
            "for a scaled index, write [Rp, Rq] and scale = 4."
        )
    if text is not None and _NUMBER.fullmatch(text := text.strip()):
        added = read.integer(text.removeprefix("#"), "the offset", -_FARTHEST, _FARTHEST)
    elif text is not None:
        added = read.identifier(text.removeprefix("#"), "an operand")
    return WrittenAddress(base, added, bool(found[3]))


def read_memory_operand(
    entries: Mapping[str, Any],
    address: WrittenAddress | None,
    operands: Sequence[str],
    widths: Mapping[str, int],
) -> MemoryOperand | None:
    """As a load. `widths` has those of the immediates."""
    if address is None:
        for entry in ("bytes", "scale", "increment"):
            if entry in entries:
                raise InputError(f"{entry} needs a memory operand, such as [Rn], in the syntax.")
        return None
    size = _one_of_the_sizes(entries, "bytes", 4)
    added, after = address.added, address.increments and address.added is None
    if after:
        others = [name for name in operands if name != address.base]
        added = _increment(entries.get("increment", size), others)
    elif "increment" in entries:
        raise InputError(
            f"increment is for [{address.base}]!, which moves on after the access. "
            f"To move on before it, write [{address.base}, #4]! and no increment."
        )
    memory = MemoryOperand(address.base, False, size, address.increments, after=after)
    if not isinstance(added, str):
        if "scale" in entries:
            raise InputError("scale needs a register or an immediate that is added to the address.")
        if added == 0:
            raise InputError(f"it adds 0 to {address.base}; write [{address.base}].")
        return replace(memory, constant=added or 0)
    memory = replace(memory, scale=_one_of_the_sizes(entries, "scale", 1))
    if added in widths:
        return replace(memory, immediate=added, immediate_bits=widths[added])
    return replace(memory, index=added)


def _one_of_the_sizes(entries: Mapping[str, Any], entry: str, default: int) -> int:
    size = read.integer(entries.get(entry, default), entry, 1, max(_SIZES))
    if size not in _SIZES:
        raise InputError(f"{entry} must be {listed(map(str, _SIZES))}, not {size}.")
    return size


def _increment(given: object, operands: Sequence[str]) -> str | int:
    if not isinstance(given, str) or _NUMBER.fullmatch(given := given.strip()):
        number = given.removeprefix("#") if isinstance(given, str) else given
        return read.integer(number, "increment", -_FARTHEST, _FARTHEST)
    if name := find_name(given.removeprefix("#"), operands):
        return name
    raise InputError(
        f"increment is {shown(given)}; it must be a number, or another operand of the syntax."
    )
