"""Sorts a sweep's runs into designs, and into the settings under which they can be compared."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Any

import pandas as pd

from opgain_analysis.answer.entry import Entry, Setting, common_name, gains
from opgain_analysis.answer.estimates import COST_COLUMNS, Price
from opgain_analysis.answer.goals import TIME, Goal
from opgain_analysis.answer.legal_values import number
from opgain_analysis.answer.margins import MARGIN_COLUMNS, Margin
from opgain_analysis.answer.units import FPGA, GATES, LUTS, CostUnit
from opgain_analysis.axes import brief, is_numeric
from opgain_analysis.cells import cells_of, columns_of, records
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import ESTIMATED_CLOCK, TOO_FAST
from opgain_analysis.unused_keys import CLOCKS, counters_of_use, was_unused
from opgain_analysis.wording import is_empty

_OWN_KEY = re.compile(r"(coprocessor|extension)\.[^.]+\..+")
_UNIT_PACE = re.compile(r"units\.[^.]+\.(latency|interval)")
_FACTS = ("design", "design_kind", "accel", *COST_COLUMNS)
_MEASURES = ("run", "baseline_run", "seed", "flags")
_BLOCK_ROWS = 1024

Gap = tuple[str, float, float, int, int]
"""An axis, two of its values, and the first run of each of two designs."""


class Contest:
    """The designs of a sweep. `design_axes` tell them apart; the `shared_axes` are the setting."""

    def __init__(self, sweep: SweepResults, goal: Goal = TIME) -> None:
        self.sweep, self.goal = sweep, goal
        self._distance_along = lru_cache(None, typed=True)(self._distance_from_usual)
        self.column = goal.column_of(sweep)
        self.unit = LUTS if sweep.fpga_families else GATES
        self.design_axes = [axis for axis in sweep.axes if self._belongs_to_design(axis)]
        self.shared_axes = [axis for axis in sweep.axes if axis not in self.design_axes]
        self.entries = self._entries() if sweep.manifest["baseline"] else []
        self._mark_followers(self.design_axes)
        self._tell_names_apart()
        self._level_unswept_axes()
        self.own_clocks: list[str] = []
        self._give_designs_their_clocks()
        self.entries = [entry for entry in self.entries if entry.amounts]
        self.add_further(records(columns_of(sweep.further, sweep.further.columns)))
        gaps = sweep.manifest.get("further", {}).get("impossible", ())
        self.impossible: set[Gap] = set(map(tuple, gaps))
        """Where no value in between is possible for both designs."""

    def add_further(self, runs: Iterable[Mapping[str, Any]]) -> None:
        """Rows of `further.csv`. A point fails if one of its seeds does."""
        runs = list(runs)
        varied = {run["varies_run"] for run in runs}
        entries = self.entries if runs else ()
        by_run = {run: entry for entry in entries for run in entry.runs if run in varied}
        for run in runs:
            if run["varies_run"] not in by_run:  # it has no energy
                continue
            entry, seed = by_run[run["varies_run"]], self._seeds[run["varies_run"]]
            axis, value = run["axis"], float(run["value"])
            points = entry.further.setdefault(axis, {})
            if run["status"] != "ok" or not run.get(self.column):
                points[value] = None
            elif point := points.setdefault(value, _moved(entry, axis, value)):
                _add_amount(point, seed, run, self.column)
                _add_flags(point, run)
                if axis in self.sweep.manifest["baseline"]:
                    point.baseline_amounts = entry.baseline_amounts
                elif entry.is_baseline:
                    point.is_baseline, point.baseline_amounts = True, point.amounts

    @cached_property
    def _seeds(self) -> "pd.Series[Any]":
        results = self.sweep.results
        return pd.Series(cells_of(results["seed"]), results["run"], dtype=object)

    def settings(self, axes: Sequence[str] | None = None) -> Iterator[tuple[Setting, list[Entry]]]:
        """Each combination of `axes`, with its entries and those that ignore some of it."""
        axes = self.shared_axes if axes is None else axes
        places: dict[tuple[Any, ...], list[Entry]] = defaultdict(list)
        for entry in self.entries:
            places[entry.at(axes)].append(entry)
        masks = {tuple(value is None for value in place) for place in places if None in place}

        def covered(place: tuple[Any, ...]) -> set[tuple[Any, ...]]:
            return {other for mask in masks if (other := _blanked(place, mask)) in places} - {place}

        partial = {other for place in places for other in covered(place)} if masks else ()
        for place, entries in places.items():
            if place not in partial:
                others = [entry for one in covered(place) for entry in places[one]] if masks else []
                entries_here = sorted(entries + others, key=lambda entry: entry.runs[0])
                yield dict(zip(axes, place, strict=True)), entries_here

    def ranked_settings(self) -> Iterator[tuple[Setting, dict[Entry, float]]]:
        """The settings whose baseline finished, with each design's gain there."""
        return (
            (setting, gains(entries))
            for setting, entries in self.settings()
            if any(self._has_baseline_of(entry, setting) for entry in entries)
        )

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
            total += self._distance_along(axis, setting.get(axis))
        return total

    def _distance_from_usual(self, axis: str, value: Any) -> float:
        usual = self.sweep.usual(axis)
        if is_empty(value) or value == usual:
            return 0
        numbers = all(isinstance(one, int | float) and one > 0 for one in (value, usual))
        return 1 + (abs(math.log(float(value or 1) / usual)) / 100 if numbers else 0)

    def _has_baseline_of(self, entry: Entry, setting: Setting) -> bool:
        is_here = entry.is_baseline or entry.at(setting) == tuple(setting.values())
        return bool(entry.baseline_amounts) and (is_here or entry.kind == "software")

    def _belongs_to_design(self, axis: str) -> bool:
        if axis == "accel" or _OWN_KEY.fullmatch(axis):
            return True
        if axis == FPGA:  # one family's LUTs are not another's
            return False
        if axis in self.sweep.manifest["baseline"] and not is_numeric(self.sweep.results[axis]):
            return True
        rows = self.sweep.speedups
        return bool(rows["is_baseline"].any() and rows.loc[rows["is_baseline"], axis].isna().all())

    def _entries(self) -> list[Entry]:
        sweep, axes = self.sweep, self.sweep.axes
        if self.goal is not TIME and not sweep.has_energy:
            return []
        entries: dict[tuple[Any, ...], Entry] = {}
        counters = (name for axis in axes for name in counters_of_use(axis))
        measures = (*_MEASURES, self.column, *self.goal.gain_factors, sweep.duration)
        margins = () if self.goal is TIME else MARGIN_COLUMNS
        columns = [*axes, *_FACTS, *self.unit.beside, *measures, *margins, *counters]
        rows = _priced_in_luts(sweep.finished) if self.unit is LUTS else sweep.finished
        may_be_unused = frozenset(filter(counters_of_use, axes))
        for run in records(columns_of(rows, dict.fromkeys(columns))):
            if not (run[sweep.duration] or 0) > 0:
                continue
            place = tuple(map(run.__getitem__, axes))
            if (entry := entries.get(place)) is None:
                entry = entries[place] = _new_entry(run, axes, self.unit, self.goal)
                entry.unused = may_be_unused
                entry.is_named = bool(sweep.names) and sweep.name_of(entry.values) is not None
            _add_run(entry, run, self.column)
        _share_amounts(entries.values())
        return list(entries.values())

    def _mark_followers(self, axes: Iterable[str]) -> None:
        """A design whose unset clock changes along another axis is still one design."""
        for axis in axes:
            runs = set(self.sweep.manifest.get("followed", {}).get(axis, ()))
            for entry in self.entries:
                if entry.runs[0] in runs:
                    entry.followed = _shared(entry.followed | {axis})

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
            for entry in entries if telling else ():
                given = {a: entry.values[a] for a in telling if entry.values[a] is not None}
                if alone and isinstance(entry.values[telling[0]], str):
                    entry.name = entry.values[telling[0]]
                elif given:
                    entry.name = f"{name} ({brief(given)})"

    def _level_unswept_axes(self) -> None:
        """A design that ran at one value of an axis counts at all of them, if it provably may.

        It may if it is the baseline, and the axis is a clock or one that `baseline` names; or if
        it never used the bus or the unit that the axis belongs to.
        """
        designs = self._designs()
        for axis in self.shared_axes:
            for entries in designs.values():
                is_fixed = (axis in self.sweep.manifest["baseline"] or axis in CLOCKS) and all(
                    entry.is_baseline for entry in entries
                )
                is_immune = all(axis in entry.unused for entry in entries)
                if (is_fixed or is_immune) and len({e.values[axis] for e in entries}) == 1:
                    for entry in entries:
                        entry.values[axis] = None

    def _give_designs_their_clocks(self) -> None:
        """Designs that share no clock would never meet, so there the clock is the design's own.

        The same goes for the latency of a unit that the baseline does not use.
        """
        baselines = [entry for entry in self.entries if entry.is_baseline]
        clocks = [
            axis
            for axis in self.shared_axes
            if axis in CLOCKS
            or (_UNIT_PACE.fullmatch(axis) and all(axis in one.unused for one in baselines))
        ]
        others = [axis for axis in self.shared_axes if axis not in clocks]
        settings = [entries for _, entries in self.settings(others)] if clocks else []
        own = [clock for clock in clocks if not all(self._share(clock, one) for one in settings)]
        for clock in own:
            self.own_clocks.append(clock)
            self.shared_axes.remove(clock)
            self.design_axes.append(clock)
            self._mark_followers([clock])
            for entry in self.entries:
                if clock in entry.unused:
                    entry.values[clock] = None
                elif entry.values[clock] is not None:
                    entry.name = _with_clock(entry.name, clock, entry.values[clock])
        if own:  # those that differed only in a clock which they do not use
            first = {tuple(entry.values.values()): entry for entry in reversed(self.entries)}
            self.entries = list(reversed(first.values()))
            self.entries.sort(key=lambda entry: entry.runs[0])

    def _share(self, clock: str, entries: Iterable[Entry]) -> bool:
        """Whether all their designs ran at one value of the clock, if at others too."""
        values = defaultdict(set)
        for entry in entries:
            if entry.values[clock] is not None:
                values[entry.at(self.design_axes)].add(entry.values[clock])
        return not values or bool(set.intersection(*values.values()))


def _with_clock(name: str, clock: str, value: Any) -> str:
    """`FIR (taps 4, coprocessor clock 449 MHz)`. A clock from synthesis goes without saying."""
    if (mhz := number(value)) is None:
        return name
    words = brief({clock: mhz})
    return f"{name[:-1]}, {words})" if name.endswith(")") else f"{name} ({words})"


@cache
def _shared(axes: frozenset[str]) -> frozenset[str]:
    """A sweep may have a million entries, so they share all that they can."""
    return axes


@lru_cache(1024)
def _price(*cells: Any) -> Price:
    return Price.of(dict(zip(COST_COLUMNS, cells, strict=True)))


@lru_cache(1024)
def _resources(*items: tuple[str, float | None]) -> Mapping[str, float | None]:
    return dict(items)


def _share_amounts(entries: Iterable[Entry]) -> None:
    """Where there is one seed, many are equal."""
    known: dict[Hashable, dict[Hashable, float]] = {}
    for entry in entries:
        if len(entry.runs) == 1:
            entry.amounts, entry.baseline_amounts = (
                known.setdefault(tuple(one.items()), one)
                for one in (entry.amounts, entry.baseline_amounts)
            )


def _blanked(place: tuple[Any, ...], mask: tuple[bool, ...]) -> tuple[Any, ...]:
    return tuple(None if blank else value for value, blank in zip(place, mask, strict=True))


def _priced_in_luts(rows: pd.DataFrame) -> pd.DataFrame:
    """With the LUTs where the gates were. They are never estimated."""
    luts = rows[LUTS.column]
    source = pd.Series("synthesis", rows.index).where(luts.notna() & rows["gates_source"].notna())
    return rows.assign(gates=luts, gates_source=source, estimated_gates=0)


def _new_entry(run: Mapping[str, Any], axes: Sequence[str], unit: CostUnit, goal: Goal) -> Entry:
    accel = run["accel"] or "none"
    name = run["design"] or ("software" if accel == "none" else accel)
    values = {axis: run[axis] for axis in axes}
    entry = Entry(values, name, None, unit=unit, goal=goal)
    _take_cost(entry, run)
    return entry


def _take_cost(entry: Entry, run: Mapping[str, Any]) -> None:
    entry.price = None if run["gates"] is None else _price(*map(run.get, COST_COLUMNS))
    entry.kind, entry.gates_source = run["design_kind"], run["gates_source"]
    entry.resources = _resources(*[(name, run[name]) for name in entry.unit.beside])


def _moved(entry: Entry, axis: str, value: float) -> Entry:
    """The same design at another value of the axis, as yet without runs."""
    return Entry(entry.values | {axis: value}, entry.name, entry.kind, goal=entry.goal)


def _add_flags(entry: Entry, run: Mapping[str, Any]) -> None:
    if flags := (run["flags"] or "").split():
        entry.flagged = True
        entry.too_fast |= TOO_FAST in flags
        entry.estimated_clock |= ESTIMATED_CLOCK in flags


def _add_amount(entry: Entry, seed: Hashable, run: Mapping[str, Any], column: str) -> None:
    entry.amounts[seed] = float(run[column])
    if entry.goal is not TIME:
        entry.margin = Margin.widest([entry.margin, Margin.of(run)])


def _add_run(entry: Entry, run: Mapping[str, Any], column: str) -> None:
    # Where only some seeds reach the hardware, it must be paid for all the same.
    if entry.gates is not None and (run["gates"] is None or run["gates"] > entry.gates):
        _take_cost(entry, run)
    entry.runs.append(int(run["run"]))
    if run[column]:  # an energy that lacks a share is empty
        _add_amount(entry, run["seed"], run, column)
        if None not in (factors := [run[name] for name in entry.goal.gain_factors]):
            entry.baseline_amounts[run["seed"]] = float(run[column]) * math.prod(factors)
    entry.is_baseline |= run["baseline_run"] == run["run"]
    _add_flags(entry, run)
    if used := [axis for axis in entry.unused if not was_unused(axis, run)]:
        entry.unused = _shared(entry.unused.difference(used))


def with_axes(
    rows: Iterable[tuple[Mapping[str, Any], Setting]],
    leading: Sequence[str],
    axes: Sequence[str],
    trailing: Sequence[str],
) -> pd.DataFrame:
    """A table with the axes between its own columns. A parameter named as one is `params.NAME`."""
    names = [f"params.{axis}" if axis in (*leading, *trailing) else axis for axis in axes]
    cells = (
        [*map(own.get, leading), *map(setting.get, axes), *map(own.get, trailing)]
        for own, setting in rows
    )
    columns: list[list[Any]] = [[] for _ in (*leading, *names, *trailing)]
    while block := list(islice(cells, _BLOCK_ROWS)):  # a list for each row would take far more
        for column, more in zip(columns, zip(*block, strict=True), strict=True):
            column += more
    typed = (pd.Series(columns.pop(0), dtype=object).convert_dtypes() for _ in range(len(columns)))
    return pd.concat(typed, axis="columns", keys=[*leading, *names, *trailing])
