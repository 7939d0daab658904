"""Where the lead of one design over another changes its sign."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from opgain_analysis.wording import exact, rounded

RESOLUTION = 0.01
"""A bracket this narrow, as a share of its ends, is a measured break-even."""


@dataclass(frozen=True, slots=True)
class Lead:
    """The time or energy that a design saves over its rival, at one value of the axis."""

    value: float
    mean: float
    reach: float = 0.0
    """Half the width of its 95% interval, over the seeds or from sampling."""
    is_neighbour: bool = False
    """Whether no legal value lies between it and the lead before."""
    too_fast: bool = False
    noise: float = 0.0
    """The reach from sampling alone."""

    @property
    def is_noise(self) -> bool:
        return abs(self.mean) < self.noise


def is_narrow(low: float, high: float) -> bool:
    return high - low <= RESOLUTION * min(abs(low), abs(high))


@dataclass(frozen=True, slots=True)
class Crossing:
    leads: tuple[Lead, ...]
    """From the last at which one design is ahead, through any ties, to the other's first."""
    guess: float
    """By interpolation, which is worth only as much as the bracket is narrow."""
    interval: tuple[float, float] | None = None
    is_uncertain: bool = False
    """Whether the interval reaches beyond the sweep."""

    @property
    def below(self) -> float:
        return self.leads[0].value

    @property
    def above(self) -> float:
        return self.leads[-1].value

    @property
    def leads_below(self) -> bool:
        return self.leads[0].mean > 0

    @property
    def ties(self) -> tuple[float, ...]:
        """Measured values at which both take the same amount."""
        return tuple(lead.value for lead in self.leads[1:-1])

    @property
    def gaps(self) -> list[tuple[Lead, Lead]]:
        """Where further points would narrow it."""
        ends = dict.fromkeys([self.leads[:2], self.leads[-2:]])
        return [
            (low, high)
            for low, high in ends
            if not (high.is_neighbour or is_narrow(low.value, high.value))
            and not (low.is_noise and high.is_noise)
        ]

    @property
    def is_measured(self) -> bool:
        """Whether it is down to a tie, neighbouring legal values, 1% or sampling's noise."""
        return bool(self.ties) or not self.gaps

    @property
    def is_point(self) -> bool:
        """Whether one figure says it better than its bracket does."""
        return bool(self.ties) or (self.is_measured and not self.leads[-1].is_neighbour)

    @property
    def ends(self) -> tuple[float, float]:
        """The measured values that enclose it, which for a tie are the tie's own."""
        return (self.guess, self.guess) if self.ties else (self.below, self.above)

    @property
    def value(self) -> float | None:
        """None while the bracket is too wide to give a single figure."""
        return self.guess if self.is_measured else None

    @property
    def span(self) -> str:
        """`40`, or `37 to 38`."""
        if self.is_point:
            return exact(self.guess) if self.ties else rounded(self.guess)
        return f"{exact(self.below)} to {exact(self.above)}"

    @property
    def place(self) -> str:
        """`at 40`, or `between 37 and 38`."""
        if self.is_point:
            return f"at {self.span}"
        return f"between {exact(self.below)} and {exact(self.above)}"


def root(first: float, second: float, here: float, there: float, reciprocal: bool) -> float:
    """Where a lead that is `here` at the first value and `there` at the second would be zero."""
    share = here / (here - there)
    if reciprocal and first > 0:
        return 1 / (1 / first + share * (1 / second - 1 / first))
    return first + share * (second - first)


def _sure_until(leads: Sequence[Lead], reciprocal: bool) -> float | None:
    """`leads` run away from a crossing, the first lying beyond it. Where their side is sure."""
    side = math.copysign(1, leads[1].mean)
    for near, far in pairwise(leads):
        if (margin := side * far.mean - far.reach) > 0:
            return root(far.value, near.value, margin, side * near.mean - near.reach, reciprocal)
    return None


def crossings(leads: Sequence[Lead], reciprocal: bool = False) -> Iterator[Crossing]:
    """Every change of sign, in order. A tie that the same design leaves ahead is none."""
    decided = [index for index, lead in enumerate(leads) if lead.mean]
    for start, end in pairwise(decided):
        before, after = leads[start], leads[end]
        if (before.mean > 0) == (after.mean > 0):
            continue
        guess = root(before.value, after.value, before.mean, after.mean, reciprocal)
        low = high = None
        if has_spread := bool(before.reach or after.reach):
            low = _sure_until(leads[start + 1 :: -1], reciprocal)
            high = _sure_until(leads[end - 1 :], reciprocal)
        interval = None if low is None or high is None else (low, high)
        yield Crossing(
            tuple(leads[start : end + 1]),
            leads[start + 1].value if end > start + 1 else guess,
            interval,
            has_spread and interval is None,
        )
