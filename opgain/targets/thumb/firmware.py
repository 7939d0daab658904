"""ELF files for the Cortex-M: which can run, and what their vector tables say."""

import struct
from dataclasses import replace

from opgain.targets.own_stack import free_ram
from opgain.targets.program import ElfHeader, Program, Segment

_VECTORS = struct.Struct("<II")  # the top of the stack, and the reset handler
_HEADERS = struct.Struct("<28xI10xHH")  # the program headers: their offset, size and count
_SRAM = range(0x1000_0000, 0x4000_0000)


def flaw(file: ElfHeader) -> str | None:
    attributes = file.attributes()
    if attributes.get("TAG_ARM_ISA_USE") and attributes.get("TAG_CPU_ARCH_PROFILE") != ord("M"):
        return "is Thumb code for a core that also has ARM state, and not for a Cortex-M"
    return None


def at_reset(program: Program) -> Program:
    """Firmware starts at its reset handler, and owns the RAM below its initial stack pointer.

    Linker scripts seldom give the stack and the heap a section, and some name no entry.
    """
    segments = program.segments
    for stack_top, reset in filter(None, map(_first_words, segments)):
        is_code = any(one.executable and 0 <= reset - one.address < one.size for one in segments)
        if stack_top in _SRAM and stack_top % 4 == 0 and reset % 2 and is_code:
            # Without ENTRY the linker names the start of the code, which is even.
            entry = program.entry if program.entry % 2 else reset
            return replace(
                program, entry=entry, segments=(*segments, *free_ram(segments, stack_top))
            )
    return replace(program, entry=program.entry | 1)


def _first_words(segment: Segment) -> tuple[int, int] | None:
    """The two that would be a vector table's. The file's headers and padding may come first."""
    if segment.writable and not segment.executable:
        return None
    content = segment.content
    if content.startswith(b"\x7fELF") and len(content) >= _HEADERS.size:
        table_at, size, count = _HEADERS.unpack_from(content)
        padding = len(content) - len(content[table_at + size * count :].lstrip(b"\0"))
        content = content[padding - padding % 4 :]
    return _VECTORS.unpack_from(content) if len(content) >= _VECTORS.size else None
