"""Compiled C, linked by itself so that it can be run on terms."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Symbol, SymbolTableSection

from opgain.rewrite.actions import Action, Source, action_of, source_of
from opgain.rewrite.proof.verbs import GUARDS, UnsupportedError
from opgain.targets import Target
from opgain.toolchain import cross
from opgain.toolchain.cache import BuildCache, digest

if TYPE_CHECKING:
    from opgain._simulator import Decoder

PROBE = "opgain_probe_"
"""What the names of the functions to be run start with."""
PORTS = 0x6000_0000
"""The address of the words through which those take operands and give results."""
FLAGS = (
    *("-fno-jump-tables", "-ffunction-sections", "-fdata-sections", "-fno-pic"),
    *("-fno-stack-protector", "-fno-lto", "-g0", "-w"),
)

_START = 0x1_0000
_NOWHERE = 0x8000
_SCRIPT = f"""SECTIONS {{
    . = {_START:#x};
    .text : {{ KEEP(*(.text.{PROBE}*)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }}
    .data ALIGN(0x10000) : {{ *(.data .data.* .sdata .sdata.*) }}
}}
"""
# The compiler calls these two by itself, as for a table that starts as zeros.
_LIBRARY = """
typedef __SIZE_TYPE__ size;
__attribute__((weak)) void *memset(char *to, int byte, size count)
{ while (count--) to[count] = byte; return to; }
__attribute__((weak)) void *memcpy(char *to, const char *from, size count)
{ while (count--) to[count] = from[count]; return to; }
"""


class Instruction(NamedTuple):
    actions: Sequence[Action]
    target: Source | None
    end: int
    calls: bool

    @property
    def goes_on(self) -> bool:
        """Whether the next one can follow it."""
        first = self.actions[0].verb if self.actions else ""
        return first != "undefined" and (self.target is None or self.calls or first in GUARDS)


def symbols_of(elf: bytes) -> list[Symbol]:
    table = ELFFile(io.BytesIO(elf)).get_section_by_name(".symtab")
    return list(table.iter_symbols()) if isinstance(table, SymbolTableSection) else []


def link_alone(compiled: bytes, target: Target, cache: BuildCache) -> bytes:
    """What it needs from other files is given an address where nothing is."""
    compiler = cross.compiler(target)
    folders = [one for one in cross.runtime(target, True).libraries if one.startswith("-L")]

    def library(scratch: Path) -> list[Path]:
        (scratch / "library.c").write_text(_LIBRARY)
        flags = ("-O1", "-fno-builtin", *target.flags, *FLAGS)
        compiler.run([*flags, "-c", "library.c", "-o", "product"], "compile memset", scratch)
        return []

    def link(scratch: Path) -> list[Path]:
        missing = (one.name for one in symbols_of(compiled) if one["st_shndx"] == "SHN_UNDEF")
        provided = "".join(f'PROVIDE("{name}" = {_NOWHERE:#x});\n' for name in missing if name)
        (scratch / "script").write_text(_SCRIPT + provided, encoding="utf-8")
        (scratch / "probes.o").write_bytes(compiled)
        (scratch / "library.o").write_bytes(cache.product(digest(*tools, _LIBRARY), library))
        options = f"-Wl,--gc-sections,--build-id=none,--unresolved-symbols=ignore-all,-e{_START}"
        inputs = ("-Tscript", "probes.o", "library.o", *folders, "-lgcc", "-o", "product")
        compiler.run([*target.flags, "-static", "-nostdlib", options, *inputs], "link", scratch)
        return []

    tools = compiler.identity(), target.flags, FLAGS
    return cache.product(digest(*tools, _SCRIPT, _LIBRARY, compiled), link)


class Image:
    """Its code and its constants. Whatever can be written is left out."""

    def __init__(self, elf: bytes, decoder: "Decoder") -> None:
        text = ELFFile(io.BytesIO(elf)).get_section_by_name(".text")
        is_constant = text is not None and not text["sh_flags"] & SH_FLAGS.SHF_WRITE
        self._content: bytes = text.data() if text is not None and is_constant else b""
        self.probes: dict[str, int] = {
            one.name.removeprefix(PROBE): one["st_value"] & ~1
            for one in symbols_of(elf)
            if one.name.startswith(PROBE)
        }
        self._decoder = decoder
        self._instructions: dict[int, Instruction] = {}

    def holds(self, address: int) -> bool:
        return 0 <= address - _START < len(self._content)

    def word(self, address: int) -> int:
        return int.from_bytes(self._content[address - _START :][:4], "little")

    def instruction(self, address: int) -> Instruction:
        """Decodes up to the next jump, as an instruction may depend on those before it."""
        if not self.holds(address):
            raise UnsupportedError("a call into another file")
        size = 64
        while address not in self._instructions:
            content = self._content[address - _START :][: size + 4].ljust(size + 4, b"\0")
            run: dict[int, Instruction] = {}
            for found in self._decoder.decode(content, address, [(address, address + size)])[0]:
                start, _, length, _, _, _, calls, *_ = found.outline
                actions = tuple(map(action_of, found.actions))
                target = source_of(found.target) if found.target else None
                run[start] = Instruction(actions, target, start + length, calls)
                if not (run[start].goes_on and self.holds(start + length)):
                    self._instructions = run | self._instructions
                    break
            size *= 4
        return self._instructions[address]
