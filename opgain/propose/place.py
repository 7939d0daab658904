"""A place in a program at which one instruction could do the work of several."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgain.propose.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    shape: Shape
    """With this place's own constants, and no immediates or ties."""
    block: int
    function: str
    weight: float
    """What one cycle less in its block saves, as a share of all cycles."""
    cycles: float
    """Of the instructions that it makes needless."""
    # These three have a bit for each instruction of the block.
    removed: int
    vanished: int
    """Those of the removed whose results are then never made."""
    needed: int
    """Those that make its operands."""
    copies: Mapping[tuple[int, int], float]
    """The cycles that it would take to give a result the register of an input."""
