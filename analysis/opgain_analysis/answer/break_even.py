"""Where two designs change places along a numeric axis."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, product
from statistics import fmean, stdev
from typing import Any

import pandas as pd

from opgain_analysis.answer.contest import Contest, Entry, Setting, common_name, paired, with_axes
from opgain_analysis.stats import t95
from opgain_analysis.wording import exact, listed

MOST_DESIGNS = 64
"""With more in one setting, variants of one accelerator are not compared with each other."""
_TIE = 1e-12
_WORDED_AXES = ("workload", "machine", "accel")


@dataclass(frozen=True, eq=False)
class Curve:
    """One design along an axis, in one setting."""

    entries: dict[float | None, Entry]
    """By the axis's value. Under None if the axis does not apply, so that the curve is level."""

    def at(self, value: float) -> Entry | None:
        return self.entries.get(value) or self.entries.get(None)

    @cached_property
    def name(self) -> str:
        return common_name(self.entries.values())

    @cached_property
    def rank(self) -> int:
        return max(entry.rank for entry in self.entries.values())

    @property
    def first(self) -> Entry:
        return next(iter(self.entries.values()))


@dataclass(frozen=True)
class Lead:
    """The time that a design saves over its rival, at one value of the axis."""

    value: float
    mean: float
    reach: float = 0.0
    """Half the width of its 95% interval over the seeds."""


@dataclass(frozen=True)
class Crossing:
    value: float
    below: float
    """The nearest measured value on that side at which the two differ."""
    above: float
    leads_below: bool
    ties: tuple[float, ...] = ()
    """Measured values at which both take the same time."""
    interval: tuple[float, float] | None = None
    is_uncertain: bool = False
    """Whether the interval reaches beyond the sweep."""


@dataclass(frozen=True, eq=False)
class Race:
    """All designs along one axis, in one setting of the others."""

    axis: str
    setting: Setting
    values: tuple[float, ...]
    """All that the sweep tried, whether their runs finished or not."""
    curves: tuple[Curve, ...]

    def leads(self, design: Curve, rival: Curve) -> list[Lead]:
        """At the values where both finished the same seeds."""
        if set(design.entries) == set(rival.entries) == {None}:
            return []
        found = []
        for value in self.values:
            ours, theirs = design.at(value), rival.at(value)
            if ours and theirs and (pairs := paired(ours.times, theirs.times)):
                saved = [other - one for one, other in pairs]
                mean, count = fmean(saved), len(saved)
                spread = stdev(saved) / math.sqrt(count) * t95(count - 1) if count > 1 else 0.0
                least = _TIE * pairs[0][0]
                found.append(Lead(value, mean * (abs(mean) > least), spread * (spread > least)))
        return found

    def pairs(self) -> Iterator[tuple[Curve, Curve]]:
        """A design, and a rival that is plainer or came earlier."""
        groups = defaultdict(list)
        for number, curve in enumerate(sorted(self.curves, key=lambda curve: curve.rank)):
            is_crowded = len(self.curves) > MOST_DESIGNS
            groups[curve.first.values.get("accel") if is_crowded else number].append(curve)
        for rivals, designs in combinations(groups.values(), 2):
            yield from product(designs, rivals)

    @cached_property
    def fastest(self) -> dict[float, Curve]:
        """At each value where a run finished."""
        found = {}
        for value in self.values:
            times = {curve: entry.time for curve in self.curves if (entry := curve.at(value))}
            if times:
                found[value] = min(times, key=times.__getitem__)
        return found

    @cached_property
    def break_evens(self) -> list["BreakEven"]:
        return [
            BreakEven(self, design, rival, crossing)
            for design, rival in self.pairs()
            for crossing in crossings(self.leads(design, rival), is_clock(self.axis))
        ]


@dataclass(frozen=True, eq=False)
class BreakEven:
    race: Race
    design: Curve
    rival: Curve
    crossing: Crossing

    @property
    def faster_below(self) -> Curve:
        return self.design if self.crossing.leads_below else self.rival

    @property
    def faster_above(self) -> Curve:
        return self.rival if self.crossing.leads_below else self.design

    @property
    def interpolation(self) -> str:
        if self.crossing.ties:
            return "none"
        return "reciprocal" if is_clock(self.race.axis) else "linear"

    def doubts(self) -> list[str]:
        crossing, notes = self.crossing, []
        if len(crossing.ties) > 1:
            notes.append(f"level from {exact(crossing.ties[0])} to {exact(crossing.ties[-1])}")
        between = [v for v in self.race.values if crossing.below < v < crossing.above]
        if missing := [value for value in between if value not in crossing.ties]:
            notes.append(f"no finished pair of runs at {listed(map(exact, missing))}")
        if crossing.is_uncertain:
            notes.append("the seeds' spread leaves it uncertain")
        ends = product((self.design, self.rival), (crossing.below, crossing.above))
        if any(entry.flagged for curve, value in ends if (entry := curve.at(value))):
            notes.append("rests on flagged runs")
        return notes


def is_clock(axis: str) -> bool:
    """Time is linear in a clock's period, and not in its frequency."""
    return axis.endswith(".mhz")


def _root(first: float, second: float, here: float, there: float, reciprocal: bool) -> float:
    share = here / (here - there)
    if reciprocal:
        return 1 / (1 / first + share * (1 / second - 1 / first))
    return first + share * (second - first)


def _sure_until(leads: Sequence[Lead], reciprocal: bool) -> float | None:
    """`leads` run away from a crossing, the first lying beyond it. Where their side is sure."""
    side = math.copysign(1, leads[1].mean)
    for near, far in pairwise(leads):
        if (margin := side * far.mean - far.reach) > 0:
            return _root(far.value, near.value, margin, side * near.mean - near.reach, reciprocal)
    return None


def crossings(leads: Sequence[Lead], reciprocal: bool = False) -> Iterator[Crossing]:
    """Every change of sign, in order. A tie that the same design leaves ahead is none."""
    decided = [index for index, lead in enumerate(leads) if lead.mean]
    for start, end in pairwise(decided):
        before, after = leads[start], leads[end]
        if (before.mean > 0) == (after.mean > 0):
            continue
        ties = tuple(lead.value for lead in leads[start + 1 : end])
        root = _root(before.value, after.value, before.mean, after.mean, reciprocal)
        low = high = None
        if has_spread := bool(before.reach or after.reach):
            low = _sure_until(leads[start + 1 :: -1], reciprocal)
            high = _sure_until(leads[end - 1 :], reciprocal)
        interval = None if low is None or high is None else (low, high)
        yield Crossing(
            ties[0] if ties else root,
            before.value,
            after.value,
            before.mean > 0,
            ties,
            interval,
            has_spread and interval is None,
        )


def _number(value: Any) -> float | None:
    """A key may take words beside its numbers, such as `unlimited`."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if math.isfinite(number) and str(value) not in ("True", "False") else None


def races(contest: Contest, axis: str) -> list[Race]:
    """Empty unless the axis has two numbers and the sweep two designs."""
    tried = {_number(value) for value in contest.sweep.results[axis].dropna().unique()}
    values = tuple(sorted(value for value in tried if value is not None))
    if len(values) < 2 or axis in _WORDED_AXES:
        return []
    design_axes = [other for other in contest.design_axes if other != axis]
    found = []
    for setting, entries in contest.settings([a for a in contest.shared_axes if a != axis]):
        curves: dict[tuple[Any, ...], dict[float | None, Entry]] = defaultdict(dict)
        for entry in entries:
            value = entry.values[axis]
            if value is None or _number(value) is not None:
                curves[entry.at(design_axes)][_number(value)] = entry
        if len(curves) > 1:
            found.append(Race(axis, setting, values, tuple(map(Curve, curves.values()))))
    return found


def all_races(contest: Contest) -> list[Race]:
    return [race for axis in contest.sweep.axes for race in races(contest, axis)]


def _row(one: BreakEven) -> tuple[dict[str, Any], Setting]:
    race, crossing = one.race, one.crossing
    low, high = crossing.interval or (None, None)
    own = {
        "design": one.design.name,
        "rival": one.rival.name,
        "axis": race.axis,
        "value": crossing.value,
        "faster_below": one.faster_below.name,
        "faster_above": one.faster_above.name,
        "measured_below": crossing.below,
        "measured_above": crossing.above,
        "interpolation": one.interpolation,
        "value_low": low,
        "value_high": high,
        "note": "; ".join(one.doubts()) or None,
    }
    designs = {axis: value for axis, value in one.design.first.values.items() if value is not None}
    return own, {**one.rival.first.values, **designs, **race.setting, race.axis: None}


def break_even_table(found: Sequence[Race], axes: Sequence[str]) -> pd.DataFrame:
    return with_axes(
        (_row(one) for race in found for one in race.break_evens),
        ("design", "rival", "axis", "value"),
        axes,
        (
            *("faster_below", "faster_above", "measured_below", "measured_above"),
            *("interpolation", "value_low", "value_high", "note"),
        ),
    )
