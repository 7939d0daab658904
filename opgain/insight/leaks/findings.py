"""From differences between runs to findings in the user's source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from opgain.model.location import Location

if TYPE_CHECKING:
    from opgain.toolchain.source_map import SourceMap

OPERANDS, SELECTION = "operands", "selection"
"""These two differences are no leaks."""

# By what simulator/leaks/comparison.cpp or search.py calls a difference: its kind and its reason.
_MEANINGS = {
    "branch": ("branch", "taken for one secret and not for another"),
    "target": ("branch", "its target differs"),
    "entry": ("branch", "the secret decides whether the region is entered here"),
    "address": ("address", "the address differs"),
    "skipped-access": ("address", "a condition skips the access"),
    "dma": ("address", "the addresses of the DMA that follows differ"),
    "division": ("latency", "the division's time differs"),
    "extension": ("latency", "the extension's time differs"),
    "condition": ("latency", "its time follows its condition on this core"),
    "device": ("latency", "the device's time differs"),
    "polling": ("latency", "the polled device's time differs"),
    OPERANDS: ("latency", "the division's operands differ, though its time did not"),
}

_NOT_OWN = ("benchmarks/runtime/", "/usr/")
_SHIPPED = ("benchmarks/", "coprocessors/", "extensions/")
_LIBRARY_NAMES = ("_", "mem", "str", "bcmp")


class Difference(NamedTuple):
    what: str
    address: int
    calls: tuple[int, ...]
    """The last call first."""
    seeds: tuple[int, int]


@dataclass(frozen=True)
class Finding:
    kind: str
    """`branch`, `address` or `latency`."""
    function: str
    file: str | None
    line: int | None
    reason: str
    caller: Location | None
    """For library code, where the user's source calls it."""
    addresses: tuple[int, ...]
    """Of the instructions."""
    seeds: tuple[int, int]
    """Two that differ there."""


def locate(differences: Sequence[Difference], where: "SourceMap") -> list[Finding]:
    """One for each reason and line, or for a library each reason, function and caller."""
    places = where.locate({address for it in differences for address in (it.address, *it.calls)})
    found: dict[object, Finding] = {}
    for it in sorted(differences, key=lambda it: it.address):
        kind, reason = _MEANINGS[it.what]
        own, caller = next(filter(_is_own, places[it.address]), None), None
        if own is None:
            own = places[it.address][-1]
            caller = _caller(own, [place for call in it.calls for place in places[call]])
        new = Finding(kind, *own, reason, caller, (), it.seeds)
        key = kind, reason, own.function, caller or own.place
        known = found.get(key, new)
        found[key] = replace(known, addresses=tuple({*known.addresses, it.address}))
    findings = (replace(it, addresses=tuple(sorted(it.addresses))) for it in found.values())
    return sorted(findings, key=_order)


def _order(it: Finding) -> tuple[str, int, int]:
    _, file, line = it.caller or (it.function, it.file, it.line)
    return file or "", line or 0, it.addresses[0]


def _is_own(place: Location) -> bool:
    """A library's files are not on this machine, if it names any."""
    file = place.file
    if file is None or file.startswith(_NOT_OWN):
        return False
    return file.startswith(_SHIPPED) or Path(file).is_file()


def _caller(callee: Location, callers: Iterable[Location]) -> Location | None:
    callers = list(callers)
    if own := next(filter(_is_own, callers), None):
        return own
    if not callee.function.startswith(_LIBRARY_NAMES):  # with no sources, only names tell
        return None
    return next((it for it in callers if not it.function.startswith(_LIBRARY_NAMES)), None)
