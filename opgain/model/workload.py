"""What the runner needs to know of a workload."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from opgain.base.keys import Key, Value
from opgain.model.job import DEFAULT_HEAP_BYTES, DEFAULT_STACK_BYTES, Machine

Params = Mapping[str, Value | None]
"""Resolved parameters. None marks one that does not apply to the point."""

OPT = Key(
    "opt",
    "choice",
    "O2",
    "The compiler's optimisation level",
    choices=("O0", "O1", "O2", "O3", "Os"),
)


@dataclass(frozen=True)
class Command:
    """How a project's own build compiles one file, without what is only for the host."""

    file: Path
    folder: Path | None
    include: tuple[Path, ...] = ()
    flags: tuple[str, ...] = ()
    target: str = ""
    """The program or library that it is for, if the object's path tells."""
    output: str = ""
    is_named: bool = False
    """Whether the user chose it, so that it goes before its rivals."""


@dataclass(frozen=True)
class Project:
    """A compile_commands.json, which may build several programs and libraries."""

    file: Path
    names: tuple[str, ...]
    """What the user chose of it."""
    commands: tuple[Command, ...]
    shared: Command
    """For sources of the user's beside it: the headers and macros that its files have."""
    is_narrowed: bool = False
    """Whether it is known that these are just the program's files."""


@dataclass(frozen=True)
class Sources:
    """A program to compile for the simulated core. Start-up code and `<opgain.h>` come with it."""

    files: tuple[Path, ...]
    include: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    """Put after `-O2` and the instruction set's flags, so they can override those."""
    freestanding: bool = False
    """Whether it does with `read`, `write`, `_exit` and the `mem` functions for a C library."""
    folder: Path | None = None
    """Where relative paths in `cflags` start."""
    accel: tuple[str, ...] = ()
    """The names in its `accel`. The compiler may use the standard extensions among them."""
    rewrite: tuple[str, ...] = ()
    """The names of what to put into the compiled code."""
    project: Project | None = None
    """Gives further files. `include`, `defines` and `cflags` override what it says of them."""


@dataclass(frozen=True)
class Allowance:
    """What a program may use."""

    files: Mapping[str, Path] = field(default_factory=dict)
    """Under the names by which it opens them."""
    stack_bytes: int = DEFAULT_STACK_BYTES
    heap_bytes: int = DEFAULT_HEAP_BYTES
    folder: Path = Path()
    """Where a relative name would lead on the host."""


@dataclass(frozen=True)
class Launch:
    """How to run one point."""

    program: Sources | Path
    """A path names a ready ELF file."""
    stdin: bytes = b""
    args: tuple[str, ...] = ()
    devices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The shipped devices it uses, each with parameters to add to its `coprocessor.NAME.*` keys."""
    allowance: Allowance = field(default_factory=Allowance)


@dataclass(frozen=True)
class Verdict:
    verified: bool | None
    """None where nothing could be checked."""
    output: Mapping[str, str] = field(default_factory=dict)
    """The answer, as hex strings."""
    reason: str = ""
    """Why the answer is wrong."""


class Workload(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def summary(self) -> str:
        """One line, which says what region 0 includes."""

    @property
    def parameters(self) -> tuple[Key, ...]: ...

    def resolve(self, given: Mapping[str, Value]) -> Params:
        """Adds defaults to values that already fit their keys, and blanks what does not apply.

        Raises ImpossibleError for a combination that cannot run.
        """

    def launch(self, params: Params, machine: Machine) -> Launch:
        """Reads only `coprocessor.*`, `extension.*` and `bus.bytes`, so that it can be reused.

        Raises ImpossibleError if the device so described cannot serve the point.
        """

    def check(self, params: Params, stdout: bytes) -> Verdict: ...

    def activity(self, function: str) -> str:
        """The heading under which a profile counts this function's own cycles."""

    def operation_counts(self, calls: Mapping[str, int]) -> Mapping[str, int]:
        """Counts such as field multiplications, from the calls of each function in a region."""
