"""Sorts a sweep's runs into designs, and into the settings under which they can be compared."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

import pandas as pd

from opgain_analysis.axes import brief, is_numeric
from opgain_analysis.sweep import SweepResults
from opgain_analysis.wording import is_empty

Setting = dict[str, Any]
"""Axis to value. None where the axis does not apply."""

_OWN_KEY = re.compile(r"(coprocessor|extension)\.[^.]+\..+")
_KEYS_IN_NAME = re.compile(r" \((.*?)\)(?= \+ | \(|$)")
_KINDS = ("software", "instruction", "device")
_FACTS = ("design", "design_kind", "gates", "gates_source", "accel", "bus.accesses")


@dataclass(eq=False)
class Entry:
    """One point of the sweep, with all its finished seeds."""

    values: Setting
    name: str
    kind: str | None
    gates: float | None
    gates_source: str | None
    is_baseline: bool = False
    flagged: bool = False
    uses_bus: bool = False
    runs: list[int] = field(default_factory=list)
    times: dict[Hashable, float] = field(default_factory=dict)
    """By seed."""
    baseline_times: dict[Hashable, float] = field(default_factory=dict)

    def at(self, axes: Iterable[str]) -> tuple[Any, ...]:
        return tuple(self.values[axis] for axis in axes)

    @property
    def time(self) -> float:
        return fmean(self.times.values())

    @property
    def rank(self) -> int:
        """Software, then instructions, then devices."""
        return _KINDS.index(self.kind) if self.kind in _KINDS else 1


def paired(
    first: Mapping[Hashable, float], second: Mapping[Hashable, float]
) -> list[tuple[float, float]]:
    """The times of the seeds that both finished. A program that takes no seed meets them all."""
    if None in first or None in second:
        return [(one, other) for one in first.values() for other in second.values()]
    return [(time, second[seed]) for seed, time in first.items() if seed in second]


def speedups(entries: Sequence[Entry]) -> dict[Entry, float]:
    """Over one baseline for all, so that their order is that of their times.

    A design that ignores an axis stands in several settings, whose baselines differ.
    """
    anchors = [entry for entry in entries if entry.baseline_times]
    if not anchors:
        return {}
    anchor = min(anchors, key=lambda entry: (not entry.is_baseline, entry.rank))
    ratios = {entry: paired(anchor.baseline_times, entry.times) for entry in entries}
    return {
        entry: math.exp(fmean(math.log(base / time) for base, time in pairs))
        if len(pairs) > 1
        else pairs[0][0] / pairs[0][1]
        for entry, pairs in ratios.items()
        if pairs
    }


def common_name(entries: Iterable[Entry]) -> str:
    """`MALU (digit 4)` for `MALU (units 1, digit 4)` and `MALU (units 3, digit 4)`."""
    entries = list(entries)
    names = [entry.name for entry in entries if not entry.flagged] or [entries[0].name]
    listings = [", ".join(_KEYS_IN_NAME.findall(name)) for name in names]
    shared = set.intersection(*(set(listing.split(", ")) for listing in listings))

    def kept(match: re.Match[str]) -> str:
        items = [item for item in match[1].split(", ") if item in shared]
        return f" ({', '.join(items)})" if items else ""

    return _KEYS_IN_NAME.sub(kept, names[0])


class Contest:
    """The designs of a sweep. `design_axes` tell them apart; the `shared_axes` are the setting."""

    def __init__(self, sweep: SweepResults) -> None:
        self.sweep = sweep
        self.design_axes = [axis for axis in sweep.axes if self._belongs_to_design(axis)]
        self.shared_axes = [axis for axis in sweep.axes if axis not in self.design_axes]
        self.entries = self._entries() if sweep.manifest["baseline"] else []
        self._tell_names_apart()
        self._level_unswept_axes()

    def settings(self, axes: Sequence[str] | None = None) -> list[tuple[Setting, list[Entry]]]:
        """Each combination of `axes`, with its entries and those that ignore some of it."""
        axes = self.shared_axes if axes is None else axes
        places: dict[tuple[Any, ...], list[Entry]] = defaultdict(list)
        for entry in self.entries:
            places[entry.at(axes)].append(entry)
        masks = {tuple(value is None for value in place) for place in places}
        covered = {
            place: {other for mask in masks if (other := _blanked(place, mask)) in places}
            for place in places
        }
        partial = {other for place in places for other in covered[place] if other != place}
        return [
            (
                dict(zip(axes, place, strict=True)),
                sorted(
                    (entry for other in covered[place] for entry in places[other]),
                    key=lambda entry: entry.runs[0],
                ),
            )
            for place in places
            if place not in partial
        ]

    def ranked_settings(self) -> list[tuple[Setting, dict[Entry, float]]]:
        """The settings whose baseline finished, with each design's speed-up there."""
        return [
            (setting, speedups(entries))
            for setting, entries in self.settings()
            if any(self._has_baseline_of(entry, setting) for entry in entries)
        ]

    def family_name(self, entry: Entry) -> str:
        """Its design's name, without the keys that change with the setting."""
        return self._family_names[entry.at(self.design_axes)]

    @cached_property
    def _family_names(self) -> dict[tuple[Any, ...], str]:
        return {place: common_name(entries) for place, entries in self._designs().items()}

    def _designs(self) -> dict[tuple[Any, ...], list[Entry]]:
        designs = defaultdict(list)
        for entry in self.entries:
            designs[entry.at(self.design_axes)].append(entry)
        return designs

    def distance(self, setting: Mapping[Any, Any]) -> float:
        """How unusual a setting is: 0 for the machine's own values and the parameters' defaults."""
        total = 0.0
        for axis in self.shared_axes:
            value, usual = setting.get(axis), self.sweep.usual(axis)
            if is_empty(value) or value == usual:
                continue
            numbers = all(isinstance(one, int | float) and one > 0 for one in (value, usual))
            total += 1 + (abs(math.log(float(value or 1) / usual)) / 100 if numbers else 0)
        return total

    def _has_baseline_of(self, entry: Entry, setting: Setting) -> bool:
        is_here = entry.is_baseline or entry.at(setting) == tuple(setting.values())
        return bool(entry.baseline_times) and (is_here or entry.kind == "software")

    def _belongs_to_design(self, axis: str) -> bool:
        if axis == "accel" or _OWN_KEY.fullmatch(axis):
            return True
        if axis in self.sweep.manifest["baseline"] and not is_numeric(self.sweep.results[axis]):
            return True
        rows = self.sweep.speedups
        return bool(rows["is_baseline"].any() and rows.loc[rows["is_baseline"], axis].isna().all())

    def _entries(self) -> list[Entry]:
        sweep, axes = self.sweep, self.sweep.axes
        rows = sweep.finished[sweep.finished[sweep.duration] > 0]
        measures = ["run", "baseline_run", "seed", "speedup", "flagged", sweep.duration]
        columns = list(dict.fromkeys([*axes, *_FACTS, *measures]))
        cells = rows.reindex(columns=columns).astype(object)
        entries: dict[tuple[Any, ...], Entry] = {}
        for values in cells.where(cells.notna(), None).to_numpy().tolist():
            run = dict(zip(columns, values, strict=True))
            place = tuple(values[: len(axes)])
            if place not in entries:
                entries[place] = _new_entry(run, axes)
            _add_run(entries[place], run, float(run[sweep.duration]))
        return list(entries.values())

    def _tell_names_apart(self) -> None:
        """As when two programs are compared, or in a folder from before designs had names."""
        namesakes = defaultdict(list)
        for entry in self.entries:
            namesakes[entry.name].append(entry)
        for name, entries in namesakes.items():
            telling = [
                axis
                for axis in self.design_axes
                if len({entry.values[axis] for entry in entries} - {None}) > 1
            ]
            alone = len(namesakes) == 1 and len(telling) == 1
            for entry in entries:
                given = {a: entry.values[a] for a in telling if entry.values[a] is not None}
                if alone and isinstance(entry.values[telling[0]], str):
                    entry.name = entry.values[telling[0]]
                elif given:
                    entry.name = f"{name} ({brief(pd.Series(given, dtype=object))})"

    def _level_unswept_axes(self) -> None:
        """A design that ran at one value of an axis counts at all of them, if it provably may.

        It may if it is the baseline, which names that value, or if it never used the bus.
        """
        designs = self._designs()
        for axis in self.shared_axes:
            of_devices = axis.startswith(("bus.", "coprocessor."))
            for entries in designs.values():
                is_fixed = axis in self.sweep.manifest["baseline"] and all(
                    entry.is_baseline for entry in entries
                )
                is_immune = of_devices and not any(entry.uses_bus for entry in entries)
                if (is_fixed or is_immune) and len({e.values[axis] for e in entries}) == 1:
                    for entry in entries:
                        entry.values[axis] = None


def _blanked(place: tuple[Any, ...], mask: tuple[bool, ...]) -> tuple[Any, ...]:
    return tuple(None if blank else value for value, blank in zip(place, mask, strict=True))


def _new_entry(run: Mapping[str, Any], axes: Sequence[str]) -> Entry:
    accel = run["accel"] or "none"
    name = run["design"] or ("software" if accel == "none" else accel)
    values = {axis: run[axis] for axis in axes}
    return Entry(values, name, run["design_kind"], run["gates"], run["gates_source"])


def _add_run(entry: Entry, run: Mapping[str, Any], time: float) -> None:
    # Where only some seeds reach the hardware, it must be paid for all the same.
    if entry.gates is not None and (run["gates"] is None or run["gates"] > entry.gates):
        entry.gates, entry.gates_source = run["gates"], run["gates_source"]
        entry.kind = run["design_kind"]
    entry.runs.append(int(run["run"]))
    entry.times[run["seed"]] = time
    if run["speedup"] is not None:
        entry.baseline_times[run["seed"]] = time * run["speedup"]
    entry.is_baseline |= run["baseline_run"] == run["run"]
    entry.flagged |= bool(run["flagged"])
    entry.uses_bus |= run["bus.accesses"] != 0


def with_axes(
    rows: Iterable[tuple[Mapping[str, Any], Setting]],
    leading: Sequence[str],
    axes: Sequence[str],
    trailing: Sequence[str],
) -> pd.DataFrame:
    """A table with the axes between its own columns. A parameter named as one is `params.NAME`."""
    names = [f"params.{axis}" if axis in (*leading, *trailing) else axis for axis in axes]
    cells = [
        [*map(own.get, leading), *map(setting.get, axes), *map(own.get, trailing)]
        for own, setting in rows
    ]
    table = pd.DataFrame(cells, columns=[*leading, *names, *trailing], dtype=object)
    return table.convert_dtypes()
