"""A compiled file as functions, and each function as steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from opgain.rewrite.actions import Decoded
from opgain.rewrite.effects import Effect
from opgain.targets.dialect import Dialect

if TYPE_CHECKING:
    from opgain.rewrite.image import Image


@dataclass(eq=False, slots=True)
class Step:
    """A line of assembly, a whole `asm` statement, or a select: a short branch with its arms."""

    number: int
    """Among the steps of its file."""
    line: int
    end: int
    """The file's lines from `line` up to this one are its own."""
    text: str
    """Without its comment."""
    source: str
    """Such as `sha.c:12`, or empty."""
    code: tuple[Decoded, ...]
    effect: Effect
    cycles: float
    """For a select, those of its quicker way."""
    is_barrier: bool = False
    """Nothing moves past it, and it is in no block."""
    is_pinned: bool = False
    """It stays, with its registers, and in its order among such steps."""
    volatile: bool = False
    is_aligned: bool = False
    """Whether the compiler knows its access to be."""
    saves: bool = False
    """Whether it builds or removes the function's frame."""
    unwinds: bool = False
    """Whether directives for unwinding follow it, as its last lines."""
    in_prefix: bool = False
    by_hand: bool = False
    size: int = 0
    """The bytes of its lines."""

    starts_block: bool = False
    """A directive stands before it."""
    is_entry: bool = False
    """Control can come to it in ways that are not followed."""
    falls_through: bool = True
    jumps_to: list["Step"] = field(default_factory=list)

    arms: tuple[tuple["Step", ...], tuple["Step", ...]] | None = None
    """Of a select: the steps if its branch is taken, and if not. `code` is the branch's."""
    ends_block: bool = False
    """Whether it is a select that leads to a label outside its block."""

    @property
    def relocated(self) -> bool:
        return any(one.relocated for one in self.code)

    @property
    def parts(self) -> tuple["Step", ...]:
        return (*self.arms[0], *self.arms[1]) if self.arms else ()


@dataclass(eq=False)
class Function:
    name: str
    steps: list[Step]
    listing: "Listing"


@dataclass(eq=False)
class Listing:
    lines: Sequence[str]
    image: "Image"
    dialect: Dialect
    functions: list[Function] = field(default_factory=list)
