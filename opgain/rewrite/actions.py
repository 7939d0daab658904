"""Decoded instructions, with actions as simulator/execute/action.hpp defines them."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from opgain._simulator import Action as NativeAction
    from opgain._simulator import Decoded as NativeDecoded
    from opgain._simulator import Source as NativeSource

# The flags are places too, after those of Cpu::r.
NEGATIVE, ZERO, CARRY, OVERFLOW, SATURATED = FLAGS = range(64, 69)
FLAG_NAMES = dict(zip(FLAGS, ("negative", "zero", "carry", "overflow", "saturated"), strict=True))


class Source(NamedTuple):
    register: int | None = None
    shift: str = "none"
    amount: int = 0
    value: int = 0


class Action(NamedTuple):
    verb: str
    rd: int | None = None
    rd2: int | None = None
    a: Source = Source()
    b: Source = Source()
    sets: tuple[str, ...] = ()
    test: str = "equal"
    is_signed: bool = False
    b_is_unsigned: bool = False
    accumulates: bool = False
    adds_apart: bool = False
    lanes: str = "wrapped"
    only_if: int | None = None
    shifts_by_byte: bool = False
    bytes: int = 4
    registers: tuple[int, ...] = ()


class Decoded(NamedTuple):
    address: int
    word: int
    size: int
    extension: str
    """The mnemonic, if it is an extension's."""
    context: int
    """Not 0 if it depends on a prefix."""
    cycles: float
    calls: bool
    returns: bool
    reads: int
    writes: int
    """The registers of an extension's instruction, a bit each."""
    actions: tuple[Action, ...]
    target: Source | None
    """Where it jumps to once its actions are done, unless its guard fails."""
    relocated: bool
    """Whether its constants depend on where things come to lie."""
    raw: "NativeDecoded"

    @property
    def is_guarded(self) -> bool:
        return bool(self.actions) and self.actions[0].verb in ("if_flags", "if_compared")


def source_of(source: "NativeSource") -> Source:
    return Source(source.register, source.shift, source.amount, source.value)


def action_of(action: "NativeAction") -> Action:
    fields: dict[str, Any] = {name: getattr(action, name) for name in Action._fields}
    fields |= {name: source_of(fields[name]) for name in ("a", "b")}
    fields |= {name: tuple(fields[name]) for name in ("sets", "registers")}
    return Action(**fields)
