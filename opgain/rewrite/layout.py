"""A rewritten file whose alignment is still open, since only the linker knows where it will lie."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from opgain.base.errors import InputError
from opgain.rewrite.alignment import Stretch, aligned
from opgain.rewrite.image import Assembler, marked, spans_in
from opgain.targets.dialect import Dialect
from opgain.toolchain.cache import digest


@dataclass(frozen=True)
class Layout:
    lines: Sequence[str]
    stretches: Sequence[Stretch]

    @property
    def heads(self) -> list[int]:
        """The lines whose addresses it takes to decide."""
        return [one.head for one in self.stretches if one.rule == "aligned"]

    def first_object(self, assembler: Assembler, dialect: Dialect, name: str) -> bytes:
        """In which nothing has moved. If there are `heads`, they are marked under the name."""
        lines = aligned(self.lines, self.stretches, (), dialect)
        spans = [(head, head + 1) for head in self.heads]
        return self._object(assembler, marked(lines, spans, name) if spans else "\n".join(lines))

    def final_object(self, assembler: Assembler, dialect: Dialect, name: str, elf: bytes) -> bytes:
        """`elf` was linked from the first."""
        lines = aligned(self.lines, self.stretches, self._odd(name, elf), dialect)
        return self._object(assembler, "\n".join(lines))

    def _object(self, assembler: Assembler, text: str) -> bytes:
        try:
            return _assembled(assembler, text)
        except InputError:  # a long form has put a label out of reach
            return _assembled(assembler, "\n".join(self.lines))

    def _odd(self, name: str, elf: bytes) -> Collection[int]:
        try:
            spans = spans_in(ELFFile(io.BytesIO(elf)), name)
        except InputError:  # the program is stripped
            return ()
        return {head for head, span in zip(self.heads, spans, strict=True) if span[0] % 4}


def _assembled(assembler: Assembler, text: str) -> bytes:
    def recipe(scratch: Path) -> list[Path]:
        (scratch / "product").write_bytes(assembler.object(text))
        return []

    if reads_files(text.encode("latin-1")):
        return assembler.object(text)
    it = assembler.compilation
    return assembler.cache.product(
        digest("assembled", it.compiler.identity(), it.flags, text), recipe
    )


def reads_files(assembly: bytes) -> bool:
    """Then its object does not follow from its text."""
    return b".incbin" in assembly or b".include" in assembly
