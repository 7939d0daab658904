"""A rewritten file whose alignment is still open, since only the linker knows where it will lie."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
    def asked(self) -> list[int]:
        """The lines whose addresses and sizes it takes to decide."""
        heads = (one.head for one in self.stretches if one.rule == "aligned")
        return [*heads, *(gone.blank for one in self.stretches for gone in one.gone)]

    def first_object(self, assembler: Assembler, dialect: Dialect, name: str) -> bytes:
        """In which nothing has moved. If any lines are `asked`, it is not for running."""
        lines = aligned(self.lines, self._resized({}), (), dialect)
        for gone in (gone for one in self.stretches for gone in one.gone):
            lines[gone.blank] = gone.text
        spans = [(line, line + 1) for line in self.asked]
        return self._object(assembler, marked(lines, spans, name) if spans else "\n".join(lines))

    def final_object(self, assembler: Assembler, dialect: Dialect, name: str, elf: bytes) -> bytes:
        """`elf` was linked from the first."""
        try:
            spans = dict(zip(self.asked, spans_in(ELFFile(io.BytesIO(elf)), name), strict=True))
        except InputError:  # the program is stripped
            spans = {}
        odd = {line for line, (start, _) in spans.items() if start % 4}
        stretches = self._resized({line: end - start for line, (start, end) in spans.items()})
        return self._object(assembler, "\n".join(aligned(self.lines, stretches, odd, dialect)))

    def _resized(self, lost: Mapping[int, int]) -> list[Stretch]:
        """`lost` has the bytes that have really gone from each blank line."""
        return [
            replace(one, changes_parity=not one.changes_parity)
            if sum(gone.size - lost.get(gone.blank, 0) for gone in one.gone) % 4
            else one
            for one in self.stretches
        ]

    def _object(self, assembler: Assembler, text: str) -> bytes:
        try:
            return _assembled(assembler, text)
        except InputError:  # a long form has put a label out of reach
            return _assembled(assembler, "\n".join(self.lines))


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
