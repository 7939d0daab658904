"""Which cells of a library synthesis may use, and the library as the tools get it."""

import math
import os.path
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgain.base.errors import InputError, located
from opgain.base.wording import shown
from opgain.hardware.liberty import Group
from opgain.hardware.liberty_forms import in_plain_form

# To a mapper, an isolation cell is an AND gate like any other, and a delay cell is a buffer.
_SPECIAL_ATTRIBUTES = (
    *("dont_use", "is_isolation_cell", "is_level_shifter", "always_on", "retention_cell"),
    *("switch_cell_type", "clock_gating_integrated_cell", "pad_cell", "is_macro_cell"),
    *("is_decap_cell", "is_filler_cell", "is_tap_cell", "antenna_diode_type"),
)
# No attribute marks a delay or probe cell, and some libraries mark nothing.
_SPECIAL_NAMES = (
    r"dly|delay|probe|lpflow|spare|decap|diode|antenna"
    r"|(?<![a-z])(iso|del[\dln]|hb\d|hold|lsbuf|lvl|fill)"
)
_LEFT_OUT = (
    "dont_use",  # ABC takes the attribute for true, whatever its value
    *("wire_load", "wire_load_selection", "default_wire_load", "default_wire_load_selection"),
)
# Neither tool uses these, which are most of a modern library's text.
_UNUSED = (
    *("internal_power", "leakage_power", "output_current_rise", "output_current_fall"),
    *(f"receiver_capacitance{part}" for part in ("", "1_rise", "1_fall", "2_rise", "2_fall")),
    *("ccsn_first_stage", "ccsn_last_stage", "input_ccb", "output_ccb"),
)
RULES = (_SPECIAL_ATTRIBUTES, _SPECIAL_NAMES, _LEFT_OUT)
"""All of this file that decides a result."""


@dataclass(frozen=True)
class Buffer:
    cell: str
    input: str
    output: str


@dataclass(frozen=True)
class UsableCells:
    texts: Sequence[str]
    """Liberty files that hold these cells alone."""
    areas: Mapping[str, float]
    outputs: Mapping[str, frozenset[str]]
    """The names of each cell's output pins."""
    flip_flops: Mapping[str, frozenset[str]]
    """Each with the name of its clock pin."""
    buffer: Buffer
    """The smallest."""


def usable_cells(libraries: Sequence[tuple[Path, Group]], title: str) -> UsableCells:
    _refuse_twins(libraries)
    names = [cell.name for _, library in libraries for cell in library.groups("cell")]
    family = os.path.commonprefix(names).rpartition("_")[0]  # noqa: RUF071  (no paths)
    kept = [part for file, library in libraries if (part := _usable_part(file, library, family))]
    # ABC drops what it has read for as long as that has fewer than three kinds of gate.
    first = next((one for one in kept if _kinds_of_gate(one) >= 3), None)
    kept.sort(key=lambda one: one is not first)
    # OpenSTA tells libraries apart by their names, which the files of one family may share.
    named = (replace(one, arguments=f"cells{number}") for number, one in enumerate(kept))
    texts = ["\n".join(one.lines({*_LEFT_OUT, *_UNUSED})) + "\n" for one in named]
    cells = [cell for one in kept for cell in one.groups("cell")]
    if not cells:
        raise InputError(f"{title}: it has no cell with an area and timing that may be used.")
    areas = {cell.name: area_of(cell) for cell in cells}
    buffers = [buffer for cell in cells if (buffer := _as_buffer(cell))]
    flip_flops = {
        cell.name: frozenset(re.findall(r"\w+", state.get("clocked_on")))
        for cell in cells
        for state in cell.groups("ff")
    }
    gates = [cell for cell in cells if len(_pins(cell, "input")) > 1 and not _has_state(cell)]
    for kind, found in (("logic gate", gates), ("buffer", buffers), ("flip-flop", flip_flops)):
        if not found:
            raise InputError(
                f"{title}: it has no {kind} that may be used; "
                "if the library comes as several files, give them all."
            )
    outputs = {cell.name: frozenset(pin.name for pin in _pins(cell, "output")) for cell in cells}
    smallest = min(buffers, key=lambda buffer: (areas[buffer.cell], buffer.cell))
    return UsableCells(texts, areas, outputs, flip_flops, smallest)


def _usable_part(file: Path, library: Group, family: str) -> Group | None:
    rest = [one for one in library.statements if not isinstance(one, Group) or one.kind != "cell"]
    with located(file):
        own = [cell for cell in library.groups("cell") if _is_usable(cell, family)]
        return in_plain_form(replace(library, statements=[*rest, *own])) if own else None


def _kinds_of_gate(library: Group) -> int:
    gates = (cell for cell in library.groups("cell") if not _has_state(cell))
    outputs = (_pins(cell, "output") for cell in gates)
    plain = (pins[0] for pins in outputs if len(pins) == 1 and not pins[0].get("three_state"))
    return len({pin.get("function") for pin in plain})


def _refuse_twins(libraries: Sequence[tuple[Path, Group]]) -> None:
    homes: dict[str, Path] = {}
    for file, library in libraries:
        for cell in library.groups("cell"):
            if cell.name in homes:
                raise InputError(
                    f"{file}: the cell {cell.name} is in {homes[cell.name]} too; "
                    "give the files of one corner alone."
                )
            homes[cell.name] = file


def _is_usable(cell: Group, family: str) -> bool:
    is_marked = any(cell.get(name).lower() not in ("", "false") for name in _SPECIAL_ATTRIBUTES)
    is_named = re.search(_SPECIAL_NAMES, cell.name.removeprefix(family).lower())
    is_timed = any(pin.groups("timing") for pin in _pins(cell, "output"))
    # An enable is left to the mapper as a multiplexer, since it buffers only the pins that it sees.
    is_plain = all(len(re.findall(r"\w+", one.get("next_state"))) == 1 for one in cell.groups("ff"))
    return not (is_marked or is_named) and is_timed and is_plain and 0 < area_of(cell) < math.inf


def area_of(cell: Group) -> float:
    try:
        return float(cell.get("area") or 0)
    except ValueError:
        raise InputError(
            f"the area of the cell {cell.name} is {shown(cell.get('area'))}; write a plain number."
        ) from None


def _has_state(cell: Group) -> bool:
    return any(map(cell.groups, ("ff", "latch", "statetable")))


def _pins(cell: Group, direction: str) -> list[Group]:
    return [pin for pin in cell.groups("pin") if pin.get("direction") == direction]


def _as_buffer(cell: Group) -> Buffer | None:
    match _pins(cell, "input"), _pins(cell, "output"):
        case [source], [sink] if sink.get("function").strip("() ") == source.name:
            return Buffer(cell.name, source.name, sink.name)
    return None
