"""The table of cell costs and synthesis results: the shipped one, with the user's lines on top."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from opgain.devices.cells import Cells
from opgain.errors import InputError
from opgain.keys import suggest
from opgain.paths import data_path
from opgain.textfile import read_toml

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Synthesis:
    origin: str
    design: str
    part: str | None
    where: Mapping[str, object]
    gates: float

    def matches(self, point: Mapping[str, object]) -> bool:
        for key in self.where:
            if key not in point:
                raise InputError(
                    f"{self.origin}: {key} is not a parameter or machine key of this run."
                    f"{suggest(key, list(point))}"
                )
        return all(_spelling(point[key]) == _spelling(value) for key, value in self.where.items())


@dataclass(frozen=True)
class CostTable:
    cells: Mapping[str, float]
    synthesis: tuple[Synthesis, ...]

    def price(self, cells: Cells) -> float:
        return sum(self.cells[cell] * count for cell, count in cells.items())

    def synthesis_results(
        self, design: str, point: Mapping[str, object], parts: Collection[str]
    ) -> dict[str | None, float]:
        """By part, with None for the whole design. Of two results, the later one counts."""
        results = {}
        for result in self.synthesis:
            if result.design == design.lower() and result.matches(point):
                if result.part is not None and result.part not in parts:
                    raise InputError(
                        f"{result.origin}: {design} has no part {result.part}; leave `part` out"
                        + (f" or use one of {', '.join(parts)}." if parts else ".")
                    )
                results[result.part] = result.gates
        return results


def load_cost_table(path: Path | None = None) -> CostTable:
    return _shipped() if path is None else _read(path, _shipped())


@cache
def _shipped() -> CostTable:
    return _read(data_path("coprocessors", "costs.toml"), None)


def _read(path: Path, base: CostTable | None) -> CostTable:
    document = _table(read_toml(path), str(path), ("format", "cells", "synthesis"))
    if str(document.get("format", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(f"{path}: this version of opgain reads only format = {FORMAT_VERSION}.")
    given = _table(document.get("cells", {}), f"{path}, [cells]", base.cells if base else None)
    cells = {cell: _amount(value, f"{path}: cells.{cell}") for cell, value in given.items()}
    entries = document.get("synthesis", [])
    synthesis = tuple(
        _synthesis(entry, f"{path}, synthesis result {number}")
        for number, entry in enumerate(entries if isinstance(entries, list) else [entries], 1)
    )
    if base is None:
        return CostTable(cells, synthesis)
    return CostTable({**base.cells, **cells}, base.synthesis + synthesis)


def _synthesis(entry: object, origin: str) -> Synthesis:
    fields = _table(entry, origin, ("design", "part", "where", "gates"))
    for key in ("design", "gates"):
        if key not in fields:
            raise InputError(f"{origin}: add the key {key}.")
    return Synthesis(
        origin,
        _spelling(fields["design"]),
        _spelling(fields["part"]) if "part" in fields else None,
        dict(_dotted(_table(fields.get("where", {}), f"{origin}, where", None))),
        _amount(fields["gates"], f"{origin}: gates"),
    )


def _table(value: object, origin: str, known: Collection[str] | None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{origin}: write a table of `key = value` here.")
    table = {key.lower(): entry for key, entry in value.items()}
    for key in table:
        if known is not None and key not in known:
            advice = suggest(key, list(known)) or f" The keys are {', '.join(known)}."
            raise InputError(f"{origin}: there is no key {key}.{advice}")
    return table


def _dotted(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key.lower()}.")
        else:
            yield prefix + key.lower(), value


def _amount(value: object, origin: str) -> float:
    try:
        amount = float(str(value))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise InputError(f"{origin} must be a number of NAND2 equivalents, such as 2.5 or 31500.")
    return amount


def _spelling(value: object) -> str:
    """One text for 2, 2.0 and "2", and for any letter case."""
    return str(value).strip().lower().removesuffix(".0")
