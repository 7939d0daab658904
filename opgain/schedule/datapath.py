"""The field units and register-file ports that a schedule must share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from opgain.base.errors import InputError

MAX_UNITS = 64
MAX_LATENCY = 1_000_000
MAX_DEGREE = 10_000

OPERATIONS: Mapping[str, tuple[str, ...]] = {
    "multiplier": ("mul",),
    "hybrid": ("mul", "mul3"),
    "adder": ("add",),
    "squarer": ("sqr",),
    "rotator": ("sqr",),
    "inverter": ("inv",),
    "solver": ("solve",),
    "tracer": ("trace",),
    "converter": ("normal", "polynomial"),
}
"""What each kind of unit computes. A rotator does any number of squarings in one operation."""


@dataclass(frozen=True)
class Unit:
    """`count` equal units. None is pipelined: each holds one operation until it ends."""

    kind: str
    count: int
    latency: int

    def __post_init__(self) -> None:
        if self.kind not in OPERATIONS:
            raise InputError(
                f"There is no unit {self.kind!r}; the kinds are {', '.join(OPERATIONS)}."
            )
        if not 0 <= self.count <= MAX_UNITS:
            raise InputError(f"The count of {self.kind} must be from 0 to {MAX_UNITS}.")
        if not 1 <= self.latency <= MAX_LATENCY:
            raise InputError(f"The latency of {self.kind} must be from 1 to {MAX_LATENCY:,}.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.kind}{number}" for number in range(1, self.count + 1))


@dataclass(frozen=True)
class Datapath:
    """Units around one register file, for the field GF(2^degree).

    An operation reads its operands in the cycle it starts. Its result is written
    `latency + access` cycles later, and can be read in that same cycle.
    """

    degree: int
    units: tuple[Unit, ...]
    access: int = 0
    issue_ports: int = 0
    """How many operations may start in one cycle; 0 for any number."""
    write_ports: int = 0
    """How many results may be written in one cycle; 0 for any number."""

    def __post_init__(self) -> None:
        if not 2 <= self.degree <= MAX_DEGREE:
            raise InputError(f"The field's degree must be from 2 to {MAX_DEGREE:,}.")
        if not 0 <= self.access <= MAX_LATENCY:
            raise InputError(f"The access cycles must be from 0 to {MAX_LATENCY:,}.")
        if min(self.issue_ports, self.write_ports) < 0:
            raise InputError("A number of ports cannot be negative.")
        kinds = [unit.kind for unit in self.units]
        if len(set(kinds)) < len(kinds):
            raise InputError("A datapath lists each kind of unit once, with its count.")
        if self.count("squarer") and self.count("rotator"):
            raise InputError(
                "A datapath has squarers (polynomial basis) or rotators (normal basis), not both; "
                "set the count of one to 0."
            )

    @cached_property
    def latencies(self) -> Mapping[str, int]:
        """Of every single unit, by its name."""
        return {name: unit.latency for unit in self.units for name in unit.names}

    @cached_property
    def choices(self) -> Mapping[str, Mapping[str, int]]:
        """For each operation, the units that can do it and for how long it holds them."""
        able: dict[str, dict[str, int]] = {}
        for unit in self.units:
            for name in unit.names:
                for operation in OPERATIONS[unit.kind]:
                    able.setdefault(operation, {})[name] = unit.latency + self.access
        return able

    def count(self, kind: str) -> int:
        return sum(unit.count for unit in self.units if unit.kind == kind)

    def shortest(self, operation: str) -> int:
        return min(self.choices[operation].values())
