"""All that the rest of opgain may ask of an instruction set."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from opgain.base.errors import ImpossibleError
from opgain.model.instruction_sets import INSTRUCTION_SETS
from opgain.targets.dialect import Dialect
from opgain.targets.own_stack import StartUp
from opgain.targets.patterns import Encoding, Taken, decoder_rows
from opgain.targets.program import ElfHeader, Program


class Ask(Protocol):
    """Gives the compiler options that only print something, and returns the answer."""

    def __call__(self, *options: str) -> str: ...


# Every hosted runtime has these, from benchmarks/runtime/hosted/.
HOSTED = (
    "files.c",
    "clock.c",
    "process.c",
    "atomics.c",
    "print.c",
    "scan.c",
    "getline.c",
    "locks.c",
)


@dataclass(frozen=True)
class Runtime:
    """What a program is linked with."""

    sources: tuple[Path, ...]
    compiler_flags: tuple[str, ...]
    """They find the library's headers."""
    libraries: tuple[str, ...]
    archive: Path
    """Stands for all the libraries in telling whether they have changed."""
    linker_flags: tuple[str, ...] = ()
    absent_libraries: tuple[str, ...] = ()
    """Archives that do not exist, though the compiler asks for them in a user's own build."""


class Toolchain(ABC):
    """A family's compiler, start-up code and libraries."""

    prefix: str
    """What the names of its programs start with."""
    compiler_packages: str
    binutils_package: str
    cxx_package: str | None
    """Debian's package of the C++ library, if there is one."""

    @abstractmethod
    def c_library(self, ask: Ask) -> Path:
        """Its archive. Raises InputError, with the package to install, if it is missing."""

    @abstractmethod
    def hosted_runtime(self, ask: Ask) -> Runtime:
        """For users' programs."""

    @abstractmethod
    def freestanding_runtime(self, ask: Ask) -> Runtime:
        """For the suite: the least that will do. It stays as it is, as its size moves cycles."""

    def has_cxx_library(self, ask: Ask) -> bool:
        """It is a package of its own, and C++ that uses none of it links without."""
        return bool(self.cxx_package) and Path(ask("-print-file-name=libstdc++.a")).is_absolute()


class Operands(Protocol):
    """An extension's instruction, as far as its encoding depends on it."""

    @property
    def mnemonic(self) -> str: ...
    @property
    def operands(self) -> tuple[str, ...]: ...
    @property
    def sources(self) -> tuple[str, ...]: ...
    @property
    def results(self) -> tuple[str, ...]: ...
    def is_immediate(self, operand: str) -> bool: ...
    def width(self, operand: str) -> int: ...


class Encodings(ABC):
    """Where a family has room for extensions' instructions."""

    pattern_entry: str
    """The entry of `extension.toml` that fixes an instruction's encoding."""
    register_bits: int
    pattern_bits: int
    """The low bits of a word that a pattern gives. Any above them are the word's condition."""
    always: int = 0
    """Those further bits, in a word that has no condition."""
    field_ends: Sequence[int]
    """The bits below which a printed pattern has a space."""
    has_carry: bool
    room: str = ""
    """Ends the sentence "no free pattern has room for its 26 bits of operands"."""

    @abstractmethod
    def taken(self) -> Sequence[Taken]:
        """What the instruction set owns."""

    @abstractmethod
    def candidates(self, instruction: Operands) -> Iterator[Encoding]:
        """The patterns that the instruction could be given, the best first."""

    def traps(self, register_shifts: Sequence[int]) -> Sequence[Taken]:
        """Undefined words that compilers rely on, and that an instruction with its registers in
        these fields would define."""
        return ()

    def can_extend(self, word: int) -> bool:
        """Whether an extension's pattern counts for this word, if it matches."""
        return True


class Syntax(ABC):
    """A family's assembly language, as GNU `as` reads it."""

    registers: Mapping[str, int]
    """The number of each register that an extension's instruction may name."""
    register_range: str
    conditions: Mapping[str, int] = {"": 0}
    """The bits that each ending of a mnemonic sets in its word."""
    word_directive: str
    """Assembles a number as an instruction."""
    has_dots: bool = False
    """Whether an extension's mnemonic may hold one."""
    macros: str
    """They define `opgain_immediate`, and `opgain_native` if the assembler can be patched."""
    carry_from: Sequence[str] = ()
    carry_to: Sequence[str] = ()
    """Lines that move the carry flag from and to the register {0}, which holds 0 or 1."""

    def is_conditional(self, ending: str) -> bool:
        return self.conditions[ending] != self.conditions[""]

    def condition_checks(self, mnemonic: str, ending: str) -> tuple[str, ...]:
        """Lines that refuse a condition where it would not hold, if the word cannot carry it."""
        return ()

    def spelling(self, mnemonic: str) -> str:
        """How an extension's mnemonic is written."""
        return mnemonic

    def spellings(self, mnemonic: str) -> set[str]:
        """The names that an extension's mnemonic takes from other extensions."""
        return {mnemonic + ending for ending in self.conditions}

    def clashing_mnemonic(self, mnemonic: str) -> str | None:
        """One of the instruction set's own that this one's macros would hide."""
        return None

    def like_objdump(self, text: str) -> str:
        """Restyles the simulator's disassembly of an extension's instruction."""
        return text


class CounterUse(NamedTuple):
    word: int
    """The instruction as the real core must get it."""
    counts_instructions: bool
    is_high_half: bool
    register: int
    """That takes the count; 0 for none."""


class RealCore(ABC):
    """A family's machine code, for a core of which there is Verilog."""

    no_operation: int

    @abstractmethod
    def full_size_words(self, code: bytes) -> Iterator[int]:
        """Its instructions of 32 bits."""

    @abstractmethod
    def start_at(self, address: int, stops_cycles: bool, stops_instructions: bool) -> list[int]:
        """Code that sets which counters run, and jumps. It may change any register."""

    @abstractmethod
    def counter_use(self, word: int) -> CounterUse | None:
        """If the instruction reads the count of cycles or of instructions."""


@dataclass(frozen=True)
class Target:
    """A value of `core.isa`."""

    name: str
    title: str
    toolchain: Toolchain
    encodings: Encodings
    syntax: Syntax
    flags_with: Callable[[Sequence[str]], tuple[str, ...]]
    """The compiler's flags, for a core that also has these standard extensions."""
    recognises: Callable[[ElfHeader], bool]
    """Whether a file is for this target, before all others."""
    elf_flaw: Callable[[ElfHeader], str | None]
    """Why a file that it recognises cannot run, to follow the file's name."""
    start_up: StartUp
    also_runs: tuple[str, ...] = ()
    bitmanip: tuple[str, ...] = ()
    """The standard extensions that its decoder has with `core.bitmanip`."""
    wider_family: str | None = None
    """Another family whose name stands for this one too, in an extension's `only`."""
    at_reset: Callable[[Program], Program] = lambda program: program
    """The program as the core finds it, where the file says more than its headers do."""
    conventions: Mapping[str, "Target"] = field(default_factory=dict, compare=False)
    """The same core under each flag that changes how functions are called, and so the runtime."""
    dialect: Dialect | None = field(default=None, compare=False, repr=False)
    """None if its compiled code cannot be rewritten."""
    real_core: RealCore | None = field(default=None, compare=False)

    @property
    def family(self) -> str:
        """The name of its folder, by which plug-ins know it too."""
        return INSTRUCTION_SETS[self.name].family

    @property
    def flags(self) -> tuple[str, ...]:
        return self.flags_with(self.bitmanip)

    def with_bitmanip(self, bitmanip: bool) -> "Target":
        return self if bitmanip else replace(self, bitmanip=())

    def has_instruction(self, mnemonic: str) -> bool:
        return any(row.owner == mnemonic for row in decoder_rows(self.name, bool(self.bitmanip)))

    def machine_code(self) -> RealCore:
        if self.real_core is None:
            raise ImpossibleError(f"No real core runs {self.title} code.")
        return self.real_core

    def tool(self, name: str) -> str:
        return f"{self.toolchain.prefix}-{name}"

    def is_named_by(self, family: str | None) -> bool:
        """None names every target."""
        return family in (None, self.family, self.wider_family)

    def under(self, flags: Sequence[str]) -> "Target":
        """With the calling convention that a user's flags choose."""
        return next((other for flag, other in self.conventions.items() if flag in flags), self)

    def runs(self, code: "Target") -> bool:
        return code.name in (self.name, *self.also_runs)
