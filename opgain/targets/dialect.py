"""All that rewriting compiled code asks of an instruction set.

A place is an index of the simulator's `Cpu::r`. A line is one instruction without its comment.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence


class Dialect(ABC):
    """The assembly language that GCC writes, and its calling convention."""

    comment: str
    """Starts one."""
    names: Mapping[int, str]
    """Of the places that hold ordinary words, which an extension's instruction may name."""
    zero: int | None = None
    """The register that always holds it."""
    temporaries: frozenset[int]
    """Places that mean nothing once their instruction is done."""
    stack_pointer: int
    link: int
    reserved: frozenset[int]
    """Registers that every function may read, and that never hold a value in passing."""
    preserved: frozenset[int]
    """Registers that a function must hand back as it found them."""
    system_call_reads: frozenset[int]
    unwinding: tuple[str, ...] = (".cfi_",)
    """How the directives start that describe the instruction before them."""
    preamble: tuple[str, ...] = ()
    """Directives without which the assembler would not take its lines."""
    linker_shortens: bool = False
    """Whether the linker may shorten or delete an instruction that names a symbol."""
    filler: str | None = None
    """A short instruction that does nothing."""

    @property
    def scratch(self) -> frozenset[int]:
        """Registers that a call may overwrite."""
        return frozenset(self.names) - self.preserved - self.reserved

    def places(self, register: int, words: int) -> Sequence[int]:
        """The ordinary registers among so many, from the one that GCC gives this number."""
        return [place for place in range(register, register + words) if place in self.names]

    @abstractmethod
    def renamed(self, line: str, reads: Mapping[int, int], writes: Mapping[int, int]) -> str:
        """With other registers in place of those that it reads and writes."""

    def is_rigid(self, line: str) -> bool:
        """Whether it must keep its registers, as one with a list of them may."""
        return False

    def is_tied(self, line: str) -> bool:
        """Whether a register that it both reads and writes must be renamed alike in both."""
        return False

    def apart(self, line: str) -> Collection[int]:
        """Registers that it reads, and in which no result may come to lie."""
        return ()

    def stays(self, line: str) -> bool:
        """Whether it must keep its very place, so that nothing moves past it."""
        return False

    @abstractmethod
    def copy(self, to: int, source: int) -> str:
        """A line that changes no flag."""

    def is_prefix(self, line: str) -> bool:
        """Whether it only tells how to decode the next lines. A rewritten block drops it."""
        return False

    def prefixes(self, lines: Sequence[str | None]) -> list[str | None]:
        """For each line of a rewritten block, any prefix to go before it.

        Only the lines that need one are given, and None stands for each other.
        """
        return [None] * len(lines)

    def widened(self, line: str) -> str | None:
        """Lines that assemble a short instruction in its long form, which takes no longer."""
        return None
