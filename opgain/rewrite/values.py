"""The parts of a block's graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from opgain.rewrite.expressions import Expression
from opgain.rewrite.facts import Fact
from opgain.rewrite.steps import Step


@dataclass(eq=False, slots=True, repr=False)
class Value:
    number: int
    place: int | None
    """Where the compiler keeps it. None for the word that a store sends to memory."""
    fact: Fact
    maker: "Operation | None"
    """None if it comes into the block."""
    term: Expression | None = None
    """None if it is no pure function of other values."""
    operands: Mapping[int, "Value"] = field(default_factory=dict)
    """What each ("in", k) of `term` stands for."""
    inputs: tuple["Value", ...] = ()
    """Those that `term` uses, and that are not constant."""
    loaded: Expression | None = None
    """In terms of ("loaded", bytes), if an extension's instruction may make its maker's access."""
    demanded: int = 0
    users: list["Operation"] = field(default_factory=list)
    is_kept: bool = False
    """Whether it is needed after the block."""

    def __repr__(self) -> str:
        return f"Value({self.number}, place={self.place})"


@dataclass(eq=False, slots=True, repr=False)
class Access:
    """A plain load or store, which an extension's instruction may make instead."""

    operation: "Operation"
    address: Expression
    """Over the operation's `reads`."""
    bytes: int
    stores: bool
    stored: Value | None = None


@dataclass(eq=False, slots=True, repr=False)
class Operation:
    number: int
    step: Step
    reads: dict[int, Value]
    writes: dict[int, Value] = field(default_factory=dict)
    access: Access | None = None
    reads_table: bool = False
    holds: list[Value] = field(default_factory=list)
    """Values that must stay in their registers until it is done, though it does not read them."""

    @property
    def results(self) -> list[Value]:
        stored = self.access and self.access.stored
        return [*self.writes.values(), stored] if stored else list(self.writes.values())

    @property
    def must_stay(self) -> bool:
        """Whether it matters even if none of its results does."""
        stores = any(one.stored for one in self.step.effect.transfers)
        return self.step.is_pinned or (stores and self.access is None)

    def __repr__(self) -> str:
        return f"Operation({self.number}, {self.step.text!r})"
