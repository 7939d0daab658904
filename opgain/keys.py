"""A machine key or workload parameter: its type, range, default and meaning, stated once."""

from dataclasses import dataclass
from typing import Literal

Value = bool | int | float | str
Kind = Literal["flag", "integer", "bytes", "number", "choice", "text", "file"]


@dataclass(frozen=True)
class Key:
    name: str
    kind: Kind
    default: Value | None
    """None where the value follows from other keys, or is optional."""
    meaning: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    power_of_two: bool = False
