"""One file of assembly, linked alone at pretend addresses and decoded."""

import io
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from opgain.base.errors import InputError
from opgain.rewrite.actions import Action, Decoded, Source, action_of, source_of
from opgain.toolchain.cache import BuildCache, Compilation

if TYPE_CHECKING:
    from opgain._simulator import Decoder

Span = tuple[int, int]
"""The first of some lines or addresses, and the one after the last."""

# The linker takes it for debugging information, and so lets it name code that is dropped.
_SPANS = ".debug_opgain_spans"
_ALONE = (
    *("-nostdlib", "-static", "-Wl,--no-relax,--emit-relocs,--noinhibit-exec,-e,0"),
    "-Wl,--unresolved-symbols=ignore-all,-Ttext-segment=0x1000000",
)
_ELSEWHERE = 0x10_0000
_WEAK = 2
_SYMBOL = np.dtype("<u4, <u4, <u4, u1, u1, <u2")


@dataclass(frozen=True)
class Assembler:
    """Assembles what a compilation has made, as that would have."""

    compilation: Compilation
    cache: BuildCache

    def object(self, text: str) -> bytes:
        return self._run(text, "-c")

    def linked(self, text: str) -> bytes:
        return self._run(text, *_ALONE)

    def _run(self, text: str, *action: str) -> bytes:
        it = self.compilation

        def recipe(scratch: Path) -> list[Path]:
            source = scratch / f"{it.source.stem}.s"
            source.write_bytes(text.encode("latin-1"))
            include = (f"-I{folder}" for folder in it.include)
            arguments = [*include, *self._flags(), str(source), *action, f"-o{scratch}/product"]
            it.compiler.run(arguments, f"assemble {it.name or it.source}", it.folder or scratch)
            return []

        return self.cache.uncached(recipe)

    def _flags(self) -> Iterator[str]:
        flags = iter(self.compilation.flags)
        for flag in flags:
            if flag in ("-Xassembler", "-I", "-B"):
                yield from (flag, next(flags))
            elif flag.startswith(("-m", "-Wa,", "-B", "-I")):
                yield flag


def marked(lines: Sequence[str], spans: Sequence[Span], name: str = "") -> str:
    """With a table of the addresses at which these lines come to lie, for `spans_in`."""
    lines = list(lines)
    for number, (start, end) in enumerate(spans):
        lines[start] = f".Lopgain_from{number}:\n{lines[start]}"
        lines[end - 1] += f"\n.Lopgain_to{number}:"
    lines.append(f'.section {_SPANS}{name},"",%progbits')
    lines += (f".4byte .Lopgain_from{number}, .Lopgain_to{number}" for number in range(len(spans)))
    return "\n".join((*lines, ""))


def spans_in(file: ELFFile, name: str = "") -> list[Span]:
    section = file.get_section_by_name(_SPANS + name)
    if section is None:
        raise InputError("The linker dropped the places of instructions; take -s off cflags.")
    words = np.frombuffer(section.data(), "<u4").tolist()
    return list(zip(words[::2], words[1::2], strict=True))


class Image:
    def __init__(self, elf: bytes) -> None:
        self._file = ELFFile(io.BytesIO(elf))
        self._sections: list[tuple[int, bytes, bool]] = []
        """Those that cannot be written: address, content, and whether it is code."""
        self._relocated: list[int] = []
        self._weak: list[Span] = []
        sections = list(self._file.iter_sections())
        for section in sections:
            kind, flags = section["sh_type"], section["sh_flags"]
            if kind in ("SHT_REL", "SHT_RELA"):
                if sections[section["sh_info"]]["sh_flags"] & SH_FLAGS.SHF_ALLOC:
                    words = np.frombuffer(section.data(), "<u4")
                    self._relocated += words[:: section["sh_entsize"] // 4].tolist()
            elif kind == "SHT_SYMTAB":
                symbols = np.frombuffer(section.data(), _SYMBOL)
                weak = symbols[symbols["f3"] >> 4 == _WEAK].tolist()
                self._weak = [(start, start + size) for _, start, size, *_ in weak]
            elif flags & SH_FLAGS.SHF_ALLOC and not flags & SH_FLAGS.SHF_WRITE:
                is_code = bool(flags & SH_FLAGS.SHF_EXECINSTR)
                self._sections.append((section["sh_addr"], section.data(), is_code))
        self._relocated.sort()

    def read_only(self, address: int, size: int) -> bytes | None:
        """None unless the bytes are the same in every program that has this file."""
        is_weak = any(start < address + size and address < end for start, end in self._weak)
        return None if is_weak or self._is_relocated(address, size) else self._bytes(address, size)

    def decode(self, decoder: "Decoder") -> list[tuple[Decoded, ...] | None]:
        """The instructions of each marked span. None for one that is no plain run of code."""
        spans = spans_in(self._file)
        found: list[tuple[Decoded, ...] | None] = [None] * len(spans)
        known: dict[bytes, tuple[Action, ...]] = {}
        for base, data, is_code in self._sections:
            inside = {
                number: span
                for number, span in enumerate(spans)
                if is_code and base <= span[0] <= span[1] <= base + len(data)
            }
            if not inside:
                continue
            # What changes with the code's address, is an address.
            moved = [(start + _ELSEWHERE, end + _ELSEWHERE) for start, end in inside.values()]
            here = decoder.decode(data, base, list(inside.values()))
            there = decoder.decode(data, base + _ELSEWHERE, moved)
            for number, code, twins in zip(inside, here, there, strict=True):
                instructions = []
                for it, twin in zip(code, twins, strict=True):
                    key, outline = it.key, it.outline
                    target = None if it.target is None else source_of(it.target)
                    if key not in known:
                        known[key] = tuple(map(action_of, it.actions))
                    moves = key != twin.key
                    # What the linker changes in a direct jump is no operand.
                    is_direct = target is not None and target.register is None
                    relocated = moves or (not is_direct and self._is_relocated(*outline[0:3:2]))
                    one = Decoded(*outline, known[key], target, relocated, it)
                    instructions.append(self._without_pool(one) if moves else one)
                found[number] = tuple(instructions)
        return found

    def _without_pool(self, it: Decoded) -> Decoded:
        """A load from a pool of literals is a move of its word."""
        *guard, load = it.actions
        registers = (load.a.register, load.b.register)
        if (load.verb, load.bytes, len(load.registers), registers) != ("load", 4, 1, (None, None)):
            return it
        address = load.a.value + load.b.value & 0xFFFF_FFFF
        word = self._bytes(address, 4)
        if word is None or it.target is not None:
            return it
        move = Action("move", load.registers[0], b=Source(value=int.from_bytes(word, "little")))
        return it._replace(actions=(*guard, move), relocated=self._is_relocated(address, 4))

    def _bytes(self, address: int, size: int) -> bytes | None:
        for start, data, _ in self._sections:
            if start <= address and address + size <= start + len(data):
                return data[address - start : address - start + size]
        return None

    def _is_relocated(self, address: int, size: int) -> bool:
        place = bisect_left(self._relocated, address)
        return place < len(self._relocated) and self._relocated[place] < address + size
