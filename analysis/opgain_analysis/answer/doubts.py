"""Whether sampling, synthesis or an estimate could change the order of two designs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from opgain_analysis.answer.estimates import caveat, true_range
from opgain_analysis.answer.margins import (
    CORE_NOISE,
    ESTIMATE_FACTOR,
    EXACT,
    STEERED_CORE_ERROR,
    Margin,
    overlap,
)
from opgain_analysis.wording import some


@dataclass(frozen=True, slots=True)
class Score:
    """What a design takes of time or energy, in any unit that its rivals share."""

    name: str
    amount: float
    margin: Margin = EXACT
    estimated_clock: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.margin.around(self.amount)
        if self.estimated_clock:  # its error is stated for the speed
            slowest, fastest = true_range(1)
            return low / fastest, high / slowest
        return low, high

    @property
    def sampled(self) -> tuple[float, float]:
        return Margin(self.margin.sampled).around(self.amount)

    @property
    def measured(self) -> tuple[float, float]:
        """The bounds if all estimates were right."""
        return replace(self.margin, estimated=0, steered=0).around(self.amount)


Call = tuple[Score, Score]


class Doubtful(Protocol):
    @property
    def margin(self) -> Margin: ...

    @property
    def estimated_clock(self) -> bool: ...


def is_exact(one: Doubtful) -> bool:
    """The order of two such is never in doubt."""
    return not one.estimated_clock and (one.margin is EXACT or one.margin == EXACT)


def close_calls(winners: Iterable[Score], rivals: Iterable[Score]) -> list[Call]:
    """The pairs that could stand in either order."""
    rivals = list(rivals)
    inexact = [rival for rival in rivals if not is_exact(rival)]
    return [
        (winner, rival)
        for winner in winners
        for rival in (inexact if is_exact(winner) else rivals)
        if winner is not rival and overlap(winner.bounds, rival.bounds)
    ]


def doubt_of(calls: Iterable[Call]) -> str:
    """To follow a verdict that rests on the order of these pairs. Empty for none."""
    sampled: list[Score] = []
    noisy: list[Score] = []
    others: list[Score] = []
    for one, other in calls:
        if overlap(one.sampled, other.sampled):
            sampled += one, other
        elif overlap(one.measured, other.measured):
            noisy += one, other
        else:
            others += one, other
    text = ""
    if names := _names(sampled):
        text += f" Sampling could change the order: the 95% intervals of {some(names)} overlap."
    if names := _names(noisy):
        text += (
            f" Synthesis alone moves a core's energy by up to {CORE_NOISE:.0%}, which could change "
            f"the order of {some(names)}."
        )
    if names := _names(one for one in others if one.margin.estimated):
        text += (
            f" Some energy of {some(names)} is estimated, and an error of a factor of "
            f"{ESTIMATE_FACTOR} could change the order."
        )
    if names := _names(one for one in others if one.margin.steered):
        text += (
            f" The core's energy with {some(names)} is partly estimated, and an error of "
            f"{STEERED_CORE_ERROR:.0%} could change the order."
        )
    return text + caveat(_names(one for one in others if one.estimated_clock), "clock")


def _names(scores: Iterable[Score]) -> list[str]:
    return list(dict.fromkeys(one.name for one in scores))
