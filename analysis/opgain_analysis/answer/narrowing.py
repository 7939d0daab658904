"""Chooses the further points that narrow a sweep's break-evens, one round after another."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import Curve, Race, is_clock
from opgain_analysis.answer.contest import Gap
from opgain_analysis.answer.crossings import RESOLUTION, Lead, root
from opgain_analysis.answer.entry import Entry
from opgain_analysis.answer.legal_values import legal_between

MOST_PAIRS = 250
"""Of designs in a setting. The findings' own come first, and are followed in any case."""
_MOST_ROUNDS = 40
_MOST_FAILURES = 4
"""Inside one bracket."""
_MOST_ASKED = 1024
"""Impossible values in a row, on each side of a wanted one."""

IsPossible = Callable[[Entry, str, float], bool]
_Pair = tuple[Race, Curve, Curve]


@dataclass(frozen=True)
class FurtherPoint:
    """An entry of the sweep with one axis at another value."""

    entry: Entry
    axis: str
    value: float


class Narrowing:
    """Give each round's runs to `answer.contest.add_further` before asking for the next."""

    def __init__(self, answer: Answer, is_possible: IsPossible) -> None:
        self.impossible: set[Gap] = answer.contest.impossible
        self._is_possible = is_possible
        self._pairs = _pairs(answer)
        self._drawn = {told[0].race for told in answer.told.values()}

    def rounds(self) -> Iterator[list[FurtherPoint]]:
        """Interpolation ends a straight line in one round, and halving makes sure of any other."""
        for count in range(_MOST_ROUNDS):
            points = (one for pair in self._pairs for one in self._next(*pair, count % 2 == 1))
            if not (wanted := list(dict.fromkeys(points))):
                return
            yield wanted

    def _next(self, race: Race, design: Curve, rival: Curve, halve: bool) -> Iterator[FurtherPoint]:
        # A figure shows gains, so it needs the baseline there too.
        reference = [race.reference] if race in self._drawn and race.reference else []
        for low, high in _open_gaps(race, design, rival):
            for value in self._values(race, (design, rival), low, high, halve):
                for curve in (design, rival, *reference):
                    is_new = not curve.at(value) and value not in curve.further
                    if is_new and self._is_possible(curve.first, race.axis, value):
                        yield FurtherPoint(curve.first, race.axis, value)

    def _values(
        self, race: Race, pair: tuple[Curve, Curve], low: Lead, high: Lead, halve: bool
    ) -> list[float]:
        failed = {
            value
            for value in race.values_of(*pair)
            if low.value < value < high.value and race.has_failed(value, *pair)
        }
        if len(failed) >= _MOST_FAILURES:
            return []

        def is_open(value: float) -> bool:
            lacking = (curve for curve in pair if not curve.at(value))
            return value not in failed and all(
                self._is_possible(curve.first, race.axis, value) for curve in lacking
            )

        if halve or failed:
            target = _middle(low.value, high.value)
        else:
            target = root(low.value, high.value, low.mean, high.mean, is_clock(race.axis))
        legal = legal_between(race.column, low.value, high.value)
        candidates = _fractions(low.value, high.value, target) if legal is None else legal
        below, above = (islice(side, _MOST_ASKED) for side in _sides(candidates, target))
        if failed:  # hardware that fails at some sizes tends to work at powers of two
            powers = legal_between({"power_of_two": True}, low.value, high.value) or ()
            if found := _nearest(*_sides(powers, target), is_open):
                return found
        if halve or failed:
            found = _nearest(below, above, is_open)
        else:
            found = [one for side in (below, above) for one in islice(filter(is_open, side), 1)]
        if not (found or failed) and legal is not None and len(legal) <= _MOST_ASKED:
            self.impossible.add(race.gap(*pair, low.value, high.value))
        return found


def _pairs(answer: Answer) -> list[_Pair]:
    told = [(one.race, one.design, one.rival) for ones in answer.told.values() for one in ones]
    races = sorted(answer.races, key=lambda race: answer.contest.distance(race.setting))
    others = ((race, *pair) for race in races for pair in race.pairs() if _open_gaps(race, *pair))
    return list(dict.fromkeys([*told, *islice(others, MOST_PAIRS)]))


def _open_gaps(race: Race, design: Curve, rival: Curve) -> list[tuple[Lead, Lead]]:
    """A point that is too fast may still end a bracket whose break-even could be built."""
    found = race.crossings(design, rival, with_too_fast=True)
    gaps = (gap for crossing in found for gap in crossing.gaps)
    return [(low, high) for low, high in gaps if not (low.too_fast and high.too_fast)]


def _middle(low: float, high: float) -> float:
    return math.sqrt(low * high) if low > 0 else (low + high) / 2


def _fractions(low: float, high: float, target: float) -> list[float]:
    """Short decimals around the target, close enough that two of them end the search."""
    step = 10 ** math.floor(math.log10(RESOLUTION / 2 * (abs(target) or high - low)))
    steps = range(round(target / step) - _MOST_FAILURES, round(target / step) + _MOST_FAILURES)
    return [value for count in steps if low < (value := float(f"{count * step:.9g}")) < high]


def _sides(values: Sequence[float], target: float) -> tuple[Iterator[float], Iterator[float]]:
    """Those below the target and the rest, each from the nearest on."""
    place = bisect_left(values, target)
    below, above = range(place - 1, -1, -1), range(place, len(values))
    return map(values.__getitem__, below), map(values.__getitem__, above)


def _nearest(
    below: Iterator[float], above: Iterator[float], is_open: Callable[[float], bool]
) -> list[float]:
    outwards = (one for both in zip_longest(below, above) for one in both if one is not None)
    return list(islice(filter(is_open, outwards), 1))
