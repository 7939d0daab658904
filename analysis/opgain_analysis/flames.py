"""Flame graphs of a sweep's runs, laid out from `stacks.csv`."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from opgain_analysis.errors import ReportError
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import read_table

_MOST_GRAPHS = 12
_NARROWEST = 0.002  # of the graph: two pixels
_COLOURS = ("#f6c177", "#f4a988", "#f9d98c", "#eeb48f", "#f7cfa0", "#f0bd60", "#f5b9a6")


@dataclass(frozen=True)
class Box:
    function: str
    depth: int
    start: int
    cycles: int
    """With callees."""
    own_cycles: int

    @property
    def colour(self) -> str:
        """A function has the same in every graph."""
        return _COLOURS[zlib.crc32(self.function.encode(errors="replace")) % len(_COLOURS)]


@dataclass(frozen=True)
class Flame:
    run: int
    label: str
    cycles: int
    boxes: list[Box]

    @property
    def height(self) -> int:
        return max(box.depth for box in self.boxes) + 1


def read_flames(folder: Path, sweep: SweepResults) -> list[Flame]:
    """Of region 0 in the first run of each workload and design, and then of further settings."""
    if "stacks" not in sweep.manifest.get("tables", ()):
        return []
    stacks = read_table(folder, "stacks")
    try:
        by_run = stacks[stacks["region"] == 0].groupby("run")
        runs = sweep.results[sweep.results["run"].isin(list(by_run.groups))]
        runs = runs.dropna(subset="cycles").drop_duplicates(["workload", *sweep.axes])
        repeats = runs.groupby(["workload", "design"], dropna=False).cumcount()
        chosen = runs.loc[repeats.sort_values(kind="stable").index[:_MOST_GRAPHS]]
        return [
            _flame(run, sweep.axes, by_run.get_group(run["run"])) for _, run in chosen.iterrows()
        ]
    except (KeyError, ValueError, TypeError):
        raise ReportError(
            f"{folder / 'stacks.csv'} is damaged, or is not that of results.csv; "
            "run the sweep again."
        ) from None


def _flame(run: "pd.Series", axes: list[str], stacks: pd.DataFrame) -> Flame:
    values = [f"{axis} = {_value(run[axis])}" for axis in axes if pd.notna(run[axis])]
    boxes = lay_out(stacks)
    cycles = sum(box.cycles for box in boxes if box.depth == 0)
    if cycles != run["cycles"]:
        raise ValueError("the stacks do not add up")
    shown = [box for box in boxes if box.depth == 0 or box.cycles >= _NARROWEST * cycles]
    return Flame(int(run["run"]), ", ".join(values) or str(run["workload"]), cycles, shown)


def _value(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def lay_out(stacks: pd.DataFrame) -> list[Box]:
    """Callees lie on their caller from its left end, the widest first."""
    rows = stacks.sort_values("stack")
    numbers = list(map(int, rows["stack"]))
    names = dict(zip(numbers, map(str, rows["function"]), strict=True))
    own = dict(zip(numbers, map(int, rows["cycles"]), strict=True))
    parents = dict(zip(numbers, map(int, rows["parent"].fillna(-1)), strict=True))
    totals, children = {-1: 0, **own}, defaultdict(list)
    for number in reversed(numbers):  # a parent has a lower number than its children
        totals[parents[number]] += totals[number]
        children[parents[number]].append(number)
    boxes, waiting = [], [(-1, 0, 0)]
    while waiting:
        parent, depth, start = waiting.pop()
        for number in sorted(children[parent], key=lambda one: (-totals[one], names[one])):
            boxes.append(Box(names[number], depth, start, totals[number], own[number]))
            waiting.append((number, depth + 1, start))
            start += totals[number]
    return boxes
