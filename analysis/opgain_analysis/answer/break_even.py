"""Where two designs change places along a numeric axis."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, islice, product
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from opgain_analysis.answer.contest import Contest, Gap, with_axes
from opgain_analysis.answer.crossings import Crossing, Lead, crossings
from opgain_analysis.answer.doubts import Call, close_calls
from opgain_analysis.answer.entry import Entry, Setting, anchor_of, common_name, paired, rank_of
from opgain_analysis.answer.estimates import ERROR
from opgain_analysis.answer.goals import TIME, Goal
from opgain_analysis.answer.legal_values import legal_between, number
from opgain_analysis.stats import t95
from opgain_analysis.wording import exact, some

MOST_DESIGNS = 64
"""With more in one setting, variants of one accelerator are not compared with each other."""
_TIE = 1e-12
_LEVEL = {None}
_WORDED_KINDS = ("text", "file", "flag")

_Meeting = tuple[float, Entry, Entry, list[tuple[float, float]]]
"""A value, two designs there, and their amounts seed by seed."""


class Curve:
    """One design along an axis, in one setting."""

    __slots__ = ("axis", "entries", "first", "level")

    def __init__(self, axis: str, entries: dict[float | None, Entry]) -> None:
        self.axis = axis
        self.entries = entries
        """By the axis's value. Under None if the axis does not apply: the curve is then level."""
        self.first = first = next(iter(entries.values()))
        is_idle = all(axis in e.unused and e.amounts == first.amounts for e in entries.values())
        self.level = first if is_idle else entries.get(None)
        """The entry that holds at every value: the axis does not apply, or made no difference."""

    def at(self, value: float) -> Entry | None:
        return self.entries.get(value) or self.level or self.further.get(value)

    @property
    def further(self) -> Mapping[float, Entry | None]:
        """Its further points, which are all variations of its first entry."""
        return self.first.further.get(self.axis, {})

    @property
    def name(self) -> str:
        return common_name(self.entries.values())

    @property
    def rank(self) -> int:
        return max(map(rank_of, {entry.kind for entry in self.entries.values()}))


@dataclass(frozen=True, eq=False)
class Race:
    """All designs along one axis, in one setting of the others."""

    axis: str
    setting: Setting
    values: tuple[float, ...]
    """All of the user's, whether their runs finished or not."""
    curves: tuple[Curve, ...]
    column: Mapping[str, Any]
    """What the manifest says of the axis."""
    impossible: Collection[Gap]
    """Where every value in between is impossible for one of the two designs."""

    @property
    def goal(self) -> Goal:
        return self.curves[0].first.goal

    def values_of(self, *curves: Curve) -> Sequence[float]:
        """With those of their further points."""
        further = [curve.further for curve in curves if curve.first.further]
        return sorted(set(self.values).union(*further)) if further else self.values

    def has_failed(self, value: float, *curves: Curve) -> bool:
        return any(value in curve.further and not curve.at(value) for curve in curves)

    def gap(self, design: Curve, rival: Curve, low: float, high: float) -> Gap:
        return self.axis, low, high, design.first.runs[0], rival.first.runs[0]

    def _meetings(self, design: Curve, rival: Curve, with_too_fast: bool) -> Iterator[_Meeting]:
        """At the values where both finished the same seeds, further points included."""
        if design.entries.keys() == rival.entries.keys() == _LEVEL:
            return
        for value in self.values_of(design, rival):
            ours, theirs = design.at(value), rival.at(value)
            counts = ours and theirs and (with_too_fast or not (ours.too_fast or theirs.too_fast))
            if ours and theirs and counts and (pairs := paired(ours.amounts, theirs.amounts)):
                yield value, ours, theirs, pairs

    def leads(self, design: Curve, rival: Curve, with_too_fast: bool = False) -> list[Lead]:
        found: list[Lead] = []
        for value, ours, theirs, pairs in self._meetings(design, rival, with_too_fast):
            follows = bool(found) and self._are_neighbours(design, rival, found[-1].value, value)
            mean, reach = _saved(pairs)
            noise = math.hypot(*(one.amount * one.margin.sampled for one in (ours, theirs)))
            too_fast = ours.too_fast or theirs.too_fast
            found.append(Lead(value, mean, max(reach, noise), follows, too_fast, noise))
        return found

    def compares(self, design: Curve, rival: Curve) -> bool:
        """Whether they have two leads or more."""
        return bool(next(islice(self._meetings(design, rival, False), 1, None), None))

    def crossings(
        self, design: Curve, rival: Curve, with_too_fast: bool = False
    ) -> Iterable[Crossing]:
        """Most pairs never change places, which takes far less to see than their leads do."""
        ahead = behind = False
        for _, _, _, pairs in self._meetings(design, rival, with_too_fast):
            for one, other in pairs:
                ahead, behind = ahead or one < other, behind or one > other
            if ahead and behind:
                return crossings(self.leads(design, rival, with_too_fast), is_clock(self.axis))
        return ()

    def _are_neighbours(self, design: Curve, rival: Curve, low: float, high: float) -> bool:
        between = legal_between(self.column, low, high)
        if between is not None and not between:
            return True
        either = (self.gap(design, rival, low, high), self.gap(rival, design, low, high))
        return any(gap in self.impossible for gap in either)

    @cached_property
    def reference(self) -> Curve | None:
        """The curve whose baseline gives the gains."""
        owners = {entry: curve for curve in self.curves for entry in curve.entries.values()}
        anchor = anchor_of(owners)
        return owners[anchor] if anchor else None

    def pairs(self) -> Iterator[tuple[Curve, Curve]]:
        """A design, and a rival that is plainer or came earlier."""
        curves = sorted(self.curves, key=lambda curve: curve.rank)
        if len(curves) <= MOST_DESIGNS:
            yield from ((design, rival) for rival, design in combinations(curves, 2))
            return
        groups = defaultdict(list)
        for curve in curves:
            groups[curve.first.values.get("accel")].append(curve)
        for rivals, designs in combinations(groups.values(), 2):
            yield from product(designs, rivals)

    @property
    def leaders(self) -> dict[float, Curve]:
        """At each of the user's values where a run finished that could be built."""
        found = {}
        for value in self.values:
            entries = {curve: curve.at(value) for curve in self.curves}
            amounts = {
                curve: one.amount for curve, one in entries.items() if one and not one.too_fast
            }
            if amounts:
                found[value] = min(amounts, key=amounts.__getitem__)
        return found

    def close_calls(self, design: Curve, rival: Curve) -> Iterator[Call]:
        """The two at each of the user's values where either could be ahead."""
        for value in self.values:
            ours, theirs = design.at(value), rival.at(value)
            if ours and theirs and not (ours.too_fast or theirs.too_fast):
                yield from close_calls([ours.score], [theirs.score])

    @cached_property
    def break_evens(self) -> list["BreakEven"]:
        return [
            BreakEven(self, design, rival, crossing)
            for design, rival in self.pairs()
            for crossing in self.crossings(design, rival)
        ]


def _saved(pairs: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The mean of what the first amounts save, and the reach of its interval."""
    saved = [other - one for one, other in pairs]
    mean, count = fmean(saved), len(saved)
    reach = stdev(saved) / math.sqrt(count) * t95(count - 1) if len(set(saved)) > 1 else 0.0
    least = _TIE * pairs[0][0]
    return mean * (abs(mean) > least), reach * (reach > least)


@dataclass(frozen=True, eq=False, slots=True)
class BreakEven:
    race: Race
    design: Curve
    rival: Curve
    crossing: Crossing

    @property
    def better_below(self) -> Curve:
        return self.design if self.crossing.leads_below else self.rival

    @property
    def better_above(self) -> Curve:
        return self.rival if self.crossing.leads_below else self.design

    @property
    def interpolation(self) -> str:
        if self.crossing.ties or not self.crossing.is_measured:
            return "none"
        return "reciprocal" if is_clock(self.race.axis) else "linear"

    def doubts(self) -> list[str]:
        crossing, notes = self.crossing, []
        if len(crossing.ties) > 1:
            notes.append(f"level from {exact(crossing.ties[0])} to {exact(crossing.ties[-1])}")
        if not crossing.is_measured:
            notes.append("not measured more closely")
        notes += self._unusable()
        if crossing.is_uncertain:
            is_sampled = any(lead.noise and lead.noise == lead.reach for lead in crossing.leads)
            cause = "sampling" if is_sampled else "the seeds' spread"
            notes.append(f"{cause} leaves it uncertain")
        ends = product((self.design, self.rival), (crossing.below, crossing.above))
        entries = [entry for curve, value in ends if (entry := curve.at(value))]
        if any(entry.margin.estimated or entry.margin.steered for entry in entries):
            notes.append("rests on an estimate of energy")
        if self.design.first.margin.noise or self.rival.first.margin.noise:
            notes.append("the noise of synthesis could move it")
        if any(entry.estimated_clock for entry in entries):
            notes.append(f"an estimated clock's error of up to {ERROR:.0%} could move it")
        elif any(entry.flagged for entry in entries):
            notes.append("rests on flagged runs")
        return notes

    def _unusable(self) -> Iterator[str]:
        """The values inside the bracket that were tried, and do not narrow it."""
        crossing, curves = self.crossing, (self.design, self.rival)
        failed, too_fast = [], []
        for value in self.race.values_of(*curves):
            if crossing.below < value < crossing.above and value not in crossing.ties:
                entries = [curve.at(value) for curve in curves]
                is_tried = value in self.race.values or self.race.has_failed(value, *curves)
                if any(entry and entry.too_fast for entry in entries):
                    too_fast.append(exact(value))
                elif is_tried:
                    failed.append(exact(value))
        if failed:
            yield f"no finished pair of runs at {some(failed)}"
        if too_fast:
            yield f"too fast to be built at {some(too_fast)}"


def is_clock(axis: str) -> bool:
    """Time is linear in a clock's period, and not in its frequency."""
    return axis.endswith(".mhz")


def races(contest: Contest, axis: str) -> list[Race]:
    """Empty unless the axis has two numbers and the sweep two designs."""
    sweep = contest.sweep
    tried = {number(value) for value in sweep.results[axis].dropna().unique()}
    values = tuple(sorted(value for value in tried if value is not None))
    column = sweep.manifest.get("columns", {}).get(axis, {})
    if len(values) < 2 or column.get("kind") in _WORDED_KINDS:
        return []
    design_axes = [other for other in contest.design_axes if other != axis]
    found, as_number = [], lru_cache(None, typed=True)(number)
    for setting, entries in contest.settings([a for a in contest.shared_axes if a != axis]):
        designs = defaultdict(list)
        for entry in entries:
            designs[entry.at(design_axes)].append(entry)
        lines = (
            _line(one, axis, axis in contest.own_clocks, as_number) for one in designs.values()
        )
        curves = tuple(Curve(axis, line) for line in lines if line)
        if len(curves) > 1:
            found.append(Race(axis, setting, values, curves, column, contest.impossible))
    return found


def _line(
    entries: Sequence[Entry],
    axis: str,
    is_own_clock: bool,
    as_number: Callable[[Any], float | None],
) -> dict[float | None, Entry]:
    """A design that has but one clock of its own meets the others at all of theirs."""
    if is_own_clock and len(entries) == 1:
        return {None: entries[0]}
    return {
        place: entry
        for entry in entries
        if (place := as_number(entry.values[axis])) is not None or entry.values[axis] is None
    }


def all_races(contest: Contest) -> list[Race]:
    return [race for axis in contest.sweep.axes for race in races(contest, axis)]


def _row(one: BreakEven) -> tuple[dict[str, Any], Setting]:
    race, crossing = one.race, one.crossing
    low, high = crossing.interval if crossing.is_measured and crossing.interval else (None, None)
    own = {
        "design": one.design.name,
        "rival": one.rival.name,
        "axis": race.axis,
        "value": crossing.value,
        f"{race.goal.better}_below": one.better_below.name,
        f"{race.goal.better}_above": one.better_above.name,
        "measured_below": crossing.below,
        "measured_above": crossing.above,
        "interpolation": one.interpolation,
        "value_low": low,
        "value_high": high,
        "note": "; ".join(one.doubts()) or None,
    }
    rivals, designs = (_stated(curve.first) for curve in (one.rival, one.design))
    return own, {**rivals, **designs, **race.setting, race.axis: None}


def _stated(entry: Entry) -> Setting:
    values = zip(entry.values, entry.at(entry.values), strict=True)
    return {axis: value for axis, value in values if value is not None}


def break_even_table(found: Sequence[Race], axes: Sequence[str], goal: Goal = TIME) -> pd.DataFrame:
    return with_axes(
        (_row(one) for race in found for one in race.break_evens),
        ("design", "rival", "axis", "value"),
        axes,
        (
            *(f"{goal.better}_below", f"{goal.better}_above", "measured_below", "measured_above"),
            *("interpolation", "value_low", "value_high", "note"),
        ),
    )
