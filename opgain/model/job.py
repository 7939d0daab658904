"""What a back end is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from opgain.base.keys import Value
from opgain.model.profile import Profile

Machine = Mapping[str, Value]
"""A resolved machine: every key under its dotted name, such as `units.alu.count`."""

DEFAULT_INSTRUCTION_LIMIT = 2_000_000_000
DEFAULT_STACK_BYTES = 8 << 20
DEFAULT_HEAP_BYTES = 256 << 20


@dataclass(frozen=True)
class Plugin:
    """A shared object that follows `plugin.h`."""

    name: str
    library: bytes = field(repr=False)
    parameters: Mapping[str, str] = field(default_factory=dict)
    """For its device. Never a path, since the job may run on another computer."""
    is_stateless: bool = field(default=False, compare=False)
    """Whether its code is known to keep nothing between calls, so that it may stay loaded."""


Measure = Callable[["Job"], Sequence[float]]


@dataclass(frozen=True)
class Probe:
    """Makes a job give figures of its own, such as a unit's energy, in place of its regions."""

    key: str
    """Of all that decides them, beside the rest of the job."""
    measure: Measure | None = field(default=None, compare=False, repr=False)
    """It gets the job without its probe, and needs no tool. It is None in a mere key."""


@dataclass(frozen=True)
class Job:
    """One simulation, with everything it needs."""

    elf: bytes = field(repr=False)
    machine: Machine
    stdin: bytes = b""
    args: tuple[str, ...] = ()
    """The arguments after the program's name."""
    plugins: tuple[Plugin, ...] = ()
    instruction_limit: int = DEFAULT_INSTRUCTION_LIMIT
    profile: bool = False
    """Whether to fill `Region.functions` and `Region.profile`."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """All that the program can open, by the names under which it finds them."""
    stack_bytes: int = DEFAULT_STACK_BYTES
    heap_bytes: int = DEFAULT_HEAP_BYTES
    core: bytes = field(default=b"", repr=False)
    """For the back end `rtl`: the shared object of a core that has the program's extensions."""
    probe: Probe | None = None
    """For the built-in simulator alone."""


@dataclass(frozen=True)
class FunctionCost:
    """A function's own share of a region, without its callees'."""

    name: str
    cycles: int
    instructions: int
    calls: int
    """Entries at its first instruction from a call or from another function."""


@dataclass(frozen=True)
class Region:
    """The sum over all repeats of one marked region. Regions may nest."""

    cycles: int
    instructions: int
    entries: int
    counters: Mapping[str, int]
    """What a back end cannot measure is absent. See docs/timing-model.md for the names."""
    functions: tuple[FunctionCost, ...] = ()
    profile: Profile = field(default=Profile(), repr=False)


class ErrorKind(StrEnum):
    """What a caller may act on, whatever the back end's wording."""

    OTHER = "other"
    INSTRUCTION_LIMIT = "instruction-limit"
    UNDEFINED_INSTRUCTION = "undefined-instruction"


@dataclass(frozen=True)
class Outcome:
    """The end of a job. With an `error` or a probe it has no regions; otherwise region 0."""

    error: str | None = None
    exit_code: int | None = None
    stdout: bytes = b""
    stderr: bytes = b""
    regions: Mapping[int, Region] = field(default_factory=dict)
    total_instructions: int | None = None
    """Of the whole program."""
    host_seconds: float = 0.0
    """Processor time of the simulation alone."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What the back end wants kept with the point, such as gem5's `stats.txt`."""
    error_kind: ErrorKind = ErrorKind.OTHER
    undefined_word: int = 0
    """With `ErrorKind.UNDEFINED_INSTRUCTION`."""
    written: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files that the program made or changed, by its own names for them."""
    missing_files: tuple[str, ...] = ()
    """Those that it looked for in vain."""
    read_clock: bool = False
    heap_ran_out: bool = False
