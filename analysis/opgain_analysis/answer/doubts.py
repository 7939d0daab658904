"""Whether sampling, synthesis or an estimate could change the order of two designs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import product

from opgain_analysis.answer.estimates import caveat, true_range
from opgain_analysis.answer.margins import (
    CORE_NOISE,
    ESTIMATE_FACTOR,
    STEERED_CORE_ERROR,
    Margin,
    overlap,
)
from opgain_analysis.wording import some


@dataclass(frozen=True)
class Score:
    """What a design takes of time or energy, in any unit that its rivals share."""

    name: str
    amount: float
    margin: Margin = field(default_factory=Margin)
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


def close_calls(winners: Iterable[Score], rivals: Iterable[Score]) -> list[Call]:
    """The pairs that could stand in either order."""
    pairs = product(winners, rivals)
    return [(a, b) for a, b in pairs if a is not b and overlap(a.bounds, b.bounds)]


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
