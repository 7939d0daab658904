"""One point of a sweep as a design, and how such points compare."""

import math
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean
from typing import Any

from opgain_analysis.answer.doubts import Score
from opgain_analysis.answer.estimates import Price
from opgain_analysis.answer.goals import TIME, Goal
from opgain_analysis.answer.legal_values import number
from opgain_analysis.answer.margins import EXACT, Margin
from opgain_analysis.answer.units import GATES, CostUnit

Setting = dict[str, Any]
"""Axis to value. None where the axis does not apply."""

_KEYS_IN_NAME = re.compile(r" \((.*?)\)(?= \+ | \(|$)")
_KINDS = ("software", "instruction", "device")


@dataclass(eq=False, slots=True)
class Entry:
    """One point of the sweep, with all its finished seeds."""

    values: Setting
    name: str
    kind: str | None
    price: Price | None = None
    gates_source: str | None = None
    unit: CostUnit = GATES
    """Of `price`."""
    resources: Mapping[str, float | None] = field(default_factory=dict)
    """The values of the unit's further columns."""
    unused: frozenset[str] = frozenset()
    """The axes that made no difference to it, as the bus's keys make none to software."""
    followed: frozenset[str] = frozenset()
    """The axes that were left unset for it, whose values follow the others' and name no design."""
    is_baseline: bool = False
    is_named: bool = False
    """Whether the experiment names it."""
    flagged: bool = False
    too_fast: bool = False
    estimated_clock: bool = False
    runs: list[int] = field(default_factory=list)
    goal: Goal = TIME
    amounts: dict[Hashable, float] = field(default_factory=dict)
    """By seed, the time or the energy that it takes."""
    margin: Margin = EXACT
    baseline_amounts: dict[Hashable, float] = field(default_factory=dict)
    further: dict[str, dict[float, "Entry | None"]] = field(default_factory=dict)
    """By axis and value, this design at the further points of a break-even. None if one failed."""

    def at(self, axes: Iterable[str]) -> tuple[Any, ...]:
        if not self.followed:
            return tuple(map(self.values.__getitem__, axes))
        return tuple(None if axis in self.followed else self.values[axis] for axis in axes)

    @property
    def gates(self) -> float | None:
        return self.price.gates if self.price else None

    @property
    def amount(self) -> float:
        return math.fsum(self.amounts.values()) / len(self.amounts)

    @property
    def score(self) -> Score:
        return Score(self.name, self.amount, self.margin, self.estimated_clock)

    @property
    def rank(self) -> int:
        return rank_of(self.kind)


def rank_of(kind: str | None) -> int:
    """Software, then instructions, then devices."""
    return _KINDS.index(kind) if kind in _KINDS else 1


def paired(
    first: Mapping[Hashable, float], second: Mapping[Hashable, float]
) -> list[tuple[float, float]]:
    """The amounts of the seeds that both finished. A program that takes no seed meets them all."""
    if None in first or None in second:
        return [(one, other) for one in first.values() for other in second.values()]
    return [(one, second[seed]) for seed, one in first.items() if seed in second]


def anchor_of(entries: Iterable[Entry]) -> Entry | None:
    """The one whose baseline serves them all; of a baseline at several clocks, the fastest."""

    def order(entry: Entry) -> tuple[bool, int, float]:
        return not entry.is_baseline, entry.rank, -(number(entry.values.get("core.mhz")) or 0)

    return min((entry for entry in entries if entry.baseline_amounts), key=order, default=None)


def gains(entries: Sequence[Entry]) -> dict[Entry, float]:
    """Over one baseline for all, so that their order is that of their amounts.

    A design that ignores an axis stands in several settings, whose baselines differ.
    """
    anchor = anchor_of(entries)
    if anchor is None:
        return {}
    ratios = {entry: paired(anchor.baseline_amounts, entry.amounts) for entry in entries}
    return {
        entry: math.exp(fmean(math.log(base / own) for base, own in pairs))
        if len(pairs) > 1
        else pairs[0][0] / pairs[0][1]
        for entry, pairs in ratios.items()
        if pairs
    }


def _stems(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(_KEYS_IN_NAME.sub("", name) for name in names))


def common_name(entries: Iterable[Entry]) -> str:
    """`FIR (taps 4)` for `FIR (lanes 1, taps 4)` and `FIR (lanes 3, taps 4)`."""
    entries = list(entries)
    names = [entry.name for entry in entries if not entry.flagged] or [entries[0].name]
    return _common_name(tuple(dict.fromkeys(names)), any(entry.is_named for entry in entries))


@lru_cache(1024)
def _common_name(names: tuple[str, ...], is_named: bool) -> str:
    if is_named and len(stems := _stems(names)) > 1:
        return " or ".join(stems) if len(stems) == 2 else f"{stems[0]} to {stems[-1]}"
    listings = [", ".join(_KEYS_IN_NAME.findall(name)) for name in names]
    shared = set.intersection(*(set(listing.split(", ")) for listing in listings))

    def kept(match: re.Match[str]) -> str:
        items = [item for item in match[1].split(", ") if item in shared]
        return f" ({', '.join(items)})" if items else ""

    return _KEYS_IN_NAME.sub(kept, names[0])
