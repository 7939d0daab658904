"""Reads an experiment file. docs/experiments.md describes the format."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from opgain.base.errors import InputError, located
from opgain.base.keys import Key
from opgain.base.textfile import known_entries, read_toml
from opgain.base.wording import find_name, shown, suggest
from opgain.experiment.axes import Axes, AxisReader
from opgain.experiment.derived import read_columns
from opgain.experiment.model import COSTS, Experiment, Plot
from opgain.experiment.names import read_names
from opgain.experiment.standard import with_those_named
from opgain.experiment.table_shapes import ShapeReader
from opgain.model.columns import FIGURES, LABELS, is_counter
from opgain.model.machine import machine_keys
from opgain.model.workload import Workload
from opgain.plugins import find_plugin, load_plugins
from opgain.workloads import program_from_table

FORMAT = 1
_GRID = ("workload", "machine", "params", "set")
_TOP = (
    *_GRID,
    *("format", "title", "description", "seeds", "baseline", "extensions", "profile"),
    *("instruction_limit", "time_limit", "grid", "program", "plot", "columns", "costs"),
    *("names", "table"),
)
_PLOT = ("x", "y", "colour", "color", "facets", "kind", "title")
_FORMAT = Key("format", "integer", FORMAT, "The version of the file's format", 1)
_PROFILE = Key("profile", "flag", False, "Whether to measure each function")
_PLOT_KIND = Key("kind", "choice", None, "How a figure is drawn", choices=("bar", "line"))


def load_experiment(path: str | Path, *, extensions: Iterable[str | Path] = ()) -> Experiment:
    """Reads and checks an experiment file. `extensions` are loaded beside those that it names."""
    path = Path(path)
    table = read_toml(path)
    with located(path):
        return replace(_parse(table, path.stem, path, extensions), file=path)


def parse_experiment(
    table: Mapping[str, object],
    *,
    name: str = "experiment",
    folder: str | Path = ".",
    extensions: Iterable[str | Path] = (),
) -> Experiment:
    """The experiment that a file with these tables, lying in `folder`, would describe."""
    return _parse(table, name, Path(folder, name.replace("/", "-") or "experiment"), extensions)


def _parse(table: object, name: str, origin: Path, extensions: Iterable[str | Path]) -> Experiment:
    top = known_entries(table, _TOP, "An experiment")
    if _FORMAT.parse(top.get("format", FORMAT)) != FORMAT:
        raise InputError(f"format {top['format']} is newer than this opgain; upgrade it.")
    named = [
        find_plugin(_text("extensions", entry), origin.parent)
        for entry in _several(top.get("extensions"))
    ]
    grid = {name: top.get(name) for name in ("params", "grid", "baseline")}
    plugins = with_those_named(load_plugins([*named, *extensions]), grid)
    programs = _programs(top.get("program", {}), origin)
    reader = AxisReader(machine_keys(plugins.keys()), origin.parent, dict(programs), plugins)
    grids = _grids(top, reader, tuple(programs))
    baseline = reader.point(top.get("baseline"), "baseline")
    if "seed" in baseline:
        raise InputError("baseline cannot name a seed, since speed-ups are paired by seed.")
    derived = read_columns(top.get("columns", {}), [*reader.parameters(), *reader.keys])
    figures = [*FIGURES, *(column.name for column in derived)]
    names = read_names(top.get("names", {}), reader, grids, baseline)
    shapes = ShapeReader(reader, grids, names, [column.name for column in derived], bool(baseline))
    experiment = Experiment(
        name,
        grids,
        reader.workloads,
        plugins,
        baseline,
        tuple(_plot(plot, reader, figures) for plot in _several(top.get("plot"))),
        _text("title", top.get("title", "")),
        _text("description", top.get("description", "")),
        bool(_PROFILE.parse(top.get("profile", False))),
        derived=derived,
        names=names,
        shapes=shapes.read(top.get("table", {})),
    )
    return experiment.override(
        instruction_limit=top.get("instruction_limit"),
        time_limit=top.get("time_limit"),
        costs=str(COSTS.parse(top["costs"], origin.parent)) if "costs" in top else None,
    )


def _programs(tables: object, origin: Path) -> dict[str, Workload]:
    if not tables:
        return {}
    if not isinstance(tables, Mapping) or not all(isinstance(t, Mapping) for t in tables.values()):
        raise InputError("program must hold named tables; write [program.NAME].")
    return {name: program_from_table(name, table, origin) for name, table in tables.items()}


def _grids(top: dict[str, Any], reader: AxisReader, programs: tuple[str, ...]) -> tuple[Axes, ...]:
    tables = [top, *(known_entries(grid, _GRID, "[[grid]]") for grid in _several(top.get("grid")))]
    levels = [reader.workload(table.get("workload")) for table in tables]
    if not levels[0] and programs:
        levels[0] = {"workload": programs}
    if not levels[0] and not (levels[1:] and all(levels[1:])):
        raise InputError('workload is missing; add a line such as workload = "kp".')
    seeds = reader.seeds(top.get("seeds"))
    for table, axes in zip(tables, levels, strict=True):
        axes |= reader.machine(table.get("machine"))
        for entry, content in table.items():
            if entry in ("params", "set"):
                _refuse_strays(entry, content, reader)
                axes |= reader.params(content) if entry == "params" else reader.settings(content)
        if seeds and "seed" in axes:
            raise InputError("seeds and the parameter seed are both given; keep one.")
    return tuple({**levels[0], **grid, **seeds} for grid in levels[1:] or [{}])


def _refuse_strays(heading: str, content: object, reader: AxisReader) -> None:
    """In TOML, a line meant for the top level belongs to whichever table stands above it."""
    for word in content if isinstance(content, Mapping) else ():
        if word in _TOP and word not in reader.parameters():
            raise InputError(f"{word} stands under [{heading}]; move it above the first table.")


def _plot(table: object, reader: AxisReader, figures: list[str]) -> Plot:
    entries = known_entries(table, _PLOT, "[plot]")
    parameters = [key.name for workload in reader.workloads.values() for key in workload.parameters]
    inputs = [*LABELS, "design", "design_kind", *parameters, *reader.keys]

    def column(entry: str, given: object) -> str:
        word = _text(f"plot.{entry}", given)
        known = figures if entry == "y" else [*inputs, *(figures if entry == "x" else ())]
        if name := find_name(word, known):
            return name
        if entry in ("x", "y") and is_counter(word):
            return word
        kind = "measured column" if entry == "y" else "parameter or machine key"
        raise InputError(
            f"plot.{entry} is {shown(word)}, which is no {kind}.{suggest(word, known)}"
        )

    def optional(*spellings: str) -> str | None:
        return next((column(name, entries[name]) for name in spellings if name in entries), None)

    facets = tuple(column("facets", word) for word in _several(entries.get("facets")))
    if len(facets) > 2:
        raise InputError("plot.facets takes at most two names: for columns, then for rows.")
    return Plot(
        optional("x"),
        optional("y"),
        optional("colour", "color"),
        facets,
        str(_PLOT_KIND.parse(entries["kind"])) if "kind" in entries else None,
        _text("plot.title", entries["title"]) if "title" in entries else None,
    )


def _several(given: object) -> list[object]:
    """A list, where a single value may stand for a list of one."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _text(name: str, given: object) -> str:
    return str(Key(name, "text", None, "").parse(given))
