"""Describes what a release offers to programs: Python names, commands, keys and columns.

After a release, `python tests/support/surface.py tests/release/surface-COMMIT.json` freezes it.
"""

import dataclasses
import inspect
import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import typer

import opgain
from opgain.cli import app

BEYOND_THE_TOP_LEVEL = [
    "opgain.agreement:compare_backends",
    "opgain.devices.cost:design_cost",
    "opgain.devices.cost:Cost",
    "opgain.plugins:load_plugins",
    "opgain.schedule:Datapath",
    "opgain.schedule:Schedule",
    "opgain.schedule:Unit",
    "opgain.schedule:read_programs",
    "opgain.schedule:schedule",
    "opgain_analysis:Plot",
    "opgain_analysis:ReportError",
    "opgain_analysis:build_report",
    "opgain_analysis.tables:read_table",
]
BUILT_BY_USERS = {"Datapath", "Unit", "Plot"}


def arguments(function):
    """Each as its name, whether it can be given by position, and its default's text."""
    return [
        [
            name,
            one.kind in (one.POSITIONAL_OR_KEYWORD, one.VAR_POSITIONAL),
            None if one.default is one.empty else repr(one.default),
        ]
        for name, one in inspect.signature(function).parameters.items()
    ]


def members(owner):
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    names = {*dir(owner), *(field.name for field in fields)}
    return sorted(name for name in names - set(dir(Exception)) if not name.startswith("_"))


def python_surface(names):
    functions, classes = {}, {}
    for name in names:
        found = resolve_name(name)
        if inspect.isclass(found):
            classes[name] = members(found)
            for member in classes[name]:
                if inspect.isfunction(getattr(found, member, None)):
                    functions[f"{name}.{member}"] = arguments(getattr(found, member))
        if inspect.isfunction(found) or getattr(found, "__name__", "") in BUILT_BY_USERS:
            functions[name] = arguments(found)
    return {"functions": functions, "classes": classes}


def commands(command=None, path="opgain"):
    """The flags of each command, with whether each takes a value."""
    command = command or typer.main.get_command(app)
    found = {
        path: {
            flag: not option.is_flag
            for option in command.params
            for flag in (*option.opts, *option.secondary_opts)
            if flag.startswith("-")
        }
    }
    if hasattr(command, "list_commands"):
        context = typer.Context(command)
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


def results_columns():
    experiment = opgain.parse_experiment(
        {
            "workload": "kp",
            "profile": True,
            "baseline": {"accel": "none"},
            "params": {"curve": "B-163", "accel": ["none", "mulgf", "ckm", "ffcp", "malu"]},
        }
    )
    done = opgain.run_sweep(experiment)
    columns = {
        name: list(done.table(name).columns)
        for name in ("results", "regions", "profiles", "operations")
    }
    return {**columns, "manifest": list(done.manifest)}


if __name__ == "__main__":
    public = [f"opgain:{name}" for name in opgain.__all__] + BEYOND_THE_TOP_LEVEL
    surface = {**python_surface(public), "commands": commands(), "columns": results_columns()}
    sections = (
        f' "{section}": {{\n'
        + ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in entries.items())
        + "\n }"
        for section, entries in surface.items()
    )
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(sections) + "\n}\n")
