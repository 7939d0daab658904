"""The size of a program. It needs only headers, so a stored run loads no ELF library for it."""

import struct

_TABLES = struct.Struct("<28xII6xHHHH")  # offsets, then each table's entry size and count
_SECTION = struct.Struct("<4xII8xI")  # type, flags, size
_SEGMENT = struct.Struct("<I12xI4xI")  # type, size in the file, flags
_SHT_NOBITS, _SHF_WRITE, _SHF_ALLOC, _SHF_EXECINSTR = 8, 1, 2, 4
_PT_LOAD, _PF_X, _PF_W = 1, 1, 2


def code_bytes(elf: bytes) -> int:
    """Code and constants of a checked 32-bit ELF file, as `size` gives them under `text`."""
    segments_at, sections_at, segment_size, segments, section_size, sections = _TABLES.unpack_from(
        elf
    )
    if sections:
        headers = (
            _SECTION.unpack_from(elf, sections_at + n * section_size) for n in range(sections)
        )
        return sum(
            size
            for kind, flags, size in headers
            if flags & _SHF_ALLOC
            and kind != _SHT_NOBITS
            and (flags & _SHF_EXECINSTR or not flags & _SHF_WRITE)
        )
    headers = (_SEGMENT.unpack_from(elf, segments_at + n * segment_size) for n in range(segments))
    return sum(
        size
        for kind, size, flags in headers
        if kind == _PT_LOAD and (flags & _PF_X or not flags & _PF_W)
    )
