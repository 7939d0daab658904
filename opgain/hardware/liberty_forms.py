"""Of the ways to say one thing in Liberty, picks the one that Yosys, ABC and OpenSTA all read.

They do not refuse the others. OpenSTA takes a unit that it does not know for seconds, and times a
cell whose table has the wrong shape as if it had no delay.
"""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from opgain.base.errors import InputError
from opgain.base.wording import shown
from opgain.hardware.liberty import Group

_TIME_UNIT = re.compile(r"(1|10|100)(?:\.0*)?\s*([munpf]?s)")
_LOAD_UNIT = re.compile(r'\([\s"]*(\d*\.?\d+(?:e[+-]?\d+)?|\d+\.)[\s"]*,[\s"]*([pf]f)[\s"]*\)')
_NUMBER = re.compile(r'[^\s,"()]+')
_EXPRESSIONS = ("function", "three_state", "next_state", "clocked_on", "clear", "preset", "when")
_TIMES = (
    *("cell_rise", "cell_fall", "rise_transition", "fall_transition"),
    *("rise_constraint", "fall_constraint"),
)


def in_plain_form(library: Group) -> Group:
    if (model := library.get("delay_model")) not in ("", "table_lookup"):
        raise InputError(f"its delay_model is {shown(model)}; give a library with table_lookup.")
    templates = {one.name: one for one in library.groups("lu_table_template")}
    statements: list[Group | tuple[str, str]] = []
    for one in library.statements:
        if not isinstance(one, Group):
            statements.append((one[0], _unit(one[0], library) or _without_slashes(one[1])))
        else:
            statements += _plain(one, templates, one.name) if one.kind == "cell" else [one]
    return replace(library, statements=statements)


def _without_slashes(text: str) -> str:
    """To ABC a comment starts even within a string, as in "http://"."""
    return text.replace("//", "  ").replace("/*", "  ")


def _unit(name: str, library: Group) -> str | None:
    """None if the attribute is no unit."""
    if name == "time_unit":
        if found := _TIME_UNIT.fullmatch(library.get(name).lower()):
            return f': "{found[1]}{found[2]}"'
        raise InputError(
            f'its time_unit is {shown(library.get(name))}; write "1ns", "100ps", "10ps" or "1ps".'
        )
    if name == "capacitive_load_unit":
        if found := _LOAD_UNIT.fullmatch(library.get(name).lower()):
            return f"({found[1]},{found[2]})"
        raise InputError(f"its {name} is {shown(library.get(name))}; write (1, pf) or (1, ff).")
    return None


def _plain(group: Group, templates: Mapping[str, Group], cell: str) -> Iterator[Group]:
    """One group for each pin that it names."""
    statements: list[Group | tuple[str, str]] = []
    for one in group.statements:
        if isinstance(one, Group):
            statements += _plain(one, templates, cell)
        elif one[0] in _EXPRESSIONS and '"' not in one[1]:
            statements.append((one[0], f': "{group.get(one[0])}"'))
        elif one[0] == "values" and group.kind in _TIMES:
            statements.append((one[0], _rows(group, templates, cell)))
        else:
            statements.append((one[0], _without_slashes(one[1])))
    for name in group.arguments.split(",") if group.kind == "pin" else [group.arguments]:
        yield Group(group.kind, name.strip(), statements)


def _rows(table: Group, templates: Mapping[str, Group], cell: str) -> str:
    template = templates.get(table.name, Group("", ""))
    sizes = [
        len(_NUMBER.findall(table.get(f"index_{axis}") or template.get(f"index_{axis}")))
        for axis in "123"
        if template.get(f"variable_{axis}")
    ] or [1]
    values = _NUMBER.findall(table.get("values"))
    if not values or len(values) != math.prod(sizes):
        raise InputError(
            f"a {table.kind} of the cell {cell} has {len(values)} values, which do not fit its "
            f"template {table.name}; mend it, or give the cell dont_use : true."
        )
    rows = (values[start : start + sizes[-1]] for start in range(0, len(values), sizes[-1]))
    return "(" + ", ".join(f'"{", ".join(row)}"' for row in rows) + ")"
