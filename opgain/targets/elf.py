"""Reads a program from its ELF file, and refuses what no back end can run."""

import io
import struct
from contextlib import suppress
from functools import cache, lru_cache

from elftools.common.exceptions import ELFError
from elftools.construct.core import ConstructError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import AttributesSection, SymbolTableSection

from opgain.base.errors import InputError
from opgain.base.wording import listed
from opgain.targets import DEFAULT_TARGET, FAMILIES, TARGETS
from opgain.targets.own_stack import with_own_stack
from opgain.targets.program import ElfHeader, Function, Program, Segment
from opgain.targets.target import Target

_LOAD_HEADER = struct.Struct("<8I")
_E_PHOFF, _E_PHNUM = 28, 44


@lru_cache(maxsize=64)
def read_program(elf: bytes, name: str = "The program", isa: str | None = None) -> Program:
    """Raises InputError, with a sentence that starts with `name`. `isa` is the core's, if known."""
    wanted = TARGETS[isa] if isa else DEFAULT_TARGET
    also = ""
    if not elf.startswith(b"\x7fELF"):
        raise InputError(f"{name} is not an ELF file; {_rebuild(wanted)}.")
    try:
        file = ELFFile(io.BytesIO(elf))
        header = _header(file)
        found = next((one for one in TARGETS.values() if one.recognises(header)), None)
        wanted = found if found and not isa else wanted
        flaw = _flaw(file, len(elf), found) or (found.elf_flaw(header) if found else None)
        if found and found.family != wanted.family:
            wanted, also = (found, f", and set core.isa = {found.name}") if flaw else (wanted, "")
        if flaw is None and found and not wanted.runs(found):
            raise InputError(
                f"{name} is {found.title} code, and the core's instruction set is {wanted.name}; "
                f"set core.isa = {found.name}, or {_rebuild(wanted)}."
            )
        if flaw is None:
            program = Program(header.entry, _segments(file), _functions(file))
            return with_own_stack(wanted.at_reset(program), wanted.start_up)
    except (ELFError, ConstructError, ValueError, OverflowError, AssertionError):
        flaw = "is truncated or damaged"
    raise InputError(f"{name} {flaw}; {_rebuild(wanted)}{also}.")


def with_every_segment(elf: bytes, isa: str) -> bytes:
    """With a header for the RAM of its own stack, for a simulator that reads the file itself."""
    file = ELFFile(io.BytesIO(elf))
    added = read_program(elf, isa=isa).segments[len(_segments(file)) :]
    if not added:
        return elf
    start, size, count = file["e_phoff"], file["e_phentsize"], file["e_phnum"]
    rights = P_FLAGS.PF_R | P_FLAGS.PF_W
    headers = (
        _LOAD_HEADER.pack(1, 0, one.address, one.address, 0, one.size, rights, 1).ljust(size, b"\0")
        for one in added
    )
    whole = bytearray(elf + bytes(-len(elf) % 4))
    struct.pack_into("<I", whole, _E_PHOFF, len(whole))
    struct.pack_into("<H", whole, _E_PHNUM, count + len(added))
    return b"".join((whole, elf[start : start + size * count], *headers))


@lru_cache(maxsize=64)
def full_size_words(elf: bytes, isa: str) -> frozenset[int]:
    """Every instruction of 32 bits in the code of a program that has been read."""
    file, code = ELFFile(io.BytesIO(elf)), TARGETS[isa].machine_code()
    # A segment of code may hold constants too, so sections are better where the file has them.
    sections = [one for one in file.iter_sections() if one["sh_flags"] & SH_FLAGS.SHF_EXECINSTR]
    segments = (one for one in file.iter_segments() if one["p_flags"] & P_FLAGS.PF_X)
    parts = (part.data() for part in sections or segments)
    return frozenset(word for part in parts for word in code.full_size_words(part))


def _rebuild(target: Target) -> str:
    flags = "opgain extension flags" + ("" if target is DEFAULT_TARGET else f" --isa {target.name}")
    return f"give its sources, or build it with `{flags} | xargs {target.tool('gcc')} FILE.c`"


def _header(file: ELFFile) -> ElfHeader:
    attributes = cache(lambda: _attributes(file))
    return ElfHeader(file["e_machine"], file["e_flags"], file["e_entry"], attributes)


def _attributes(file: ELFFile) -> dict[str, object]:
    """Those of the whole file, up to the first whose tag is too new to be read."""
    found: dict[str, object] = {}
    with suppress(ELFError, ConstructError, StopIteration):
        section = next(one for one in file.iter_sections() if isinstance(one, AttributesSection))
        for attribute in next(
            next(section.iter_subsections()).iter_subsubsections()
        ).iter_attributes():
            found[attribute.tag] = attribute.value
    return found


def _flaw(file: ELFFile, size: int, found: Target | None) -> str | None:
    if found is None:
        known = listed(target.title for target in FAMILIES.values())
        return f"is for another processor ({file.get_machine_arch()}), not 32-bit {known}"
    if file.elfclass != 32:
        return f"is for 64-bit {FAMILIES[found.family].title}, and must be for 32 bits"
    if not file.little_endian:
        return "is big-endian"
    headers = [segment.header for segment in file.iter_segments()]
    if file["e_type"] == "ET_DYN" or any(h.p_type in ("PT_INTERP", "PT_DYNAMIC") for h in headers):
        return "is dynamically linked, and must be static"
    loaded = [header for header in headers if header.p_type == "PT_LOAD"]
    if file["e_type"] != "ET_EXEC" or not loaded:
        return "is not a linked executable"
    if file["e_shoff"] + file["e_shnum"] * file["e_shentsize"] > size or any(
        h.p_offset + h.p_filesz > size or h.p_filesz > h.p_memsz for h in loaded
    ):
        return "is truncated or damaged"
    return None


def _segments(file: ELFFile) -> tuple[Segment, ...]:
    return tuple(
        Segment(
            segment["p_vaddr"],
            segment["p_memsz"],
            segment.data(),
            bool(segment["p_flags"] & P_FLAGS.PF_W),
            bool(segment["p_flags"] & P_FLAGS.PF_X),
            segment["p_paddr"],
        )
        for segment in file.iter_segments("PT_LOAD")
        if segment["p_memsz"]
    )


def _functions(file: ELFFile) -> tuple[Function, ...]:
    """A function runs up to the next one, since hand-written assembly often states no size."""
    symbols = file.get_section_by_name(".symtab")
    if not isinstance(symbols, SymbolTableSection):
        return ()
    section_ends = {
        index: section["sh_addr"] + section["sh_size"]
        for index, section in enumerate(file.iter_sections())
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
    }
    candidates = []
    for symbol in symbols.iter_symbols():
        kind, binding = symbol["st_info"]["type"], symbol["st_info"]["bind"]
        # Local labels, such as the mapping symbols $a and $d, lie inside functions.
        is_function = kind == "STT_FUNC" or (kind == "STT_NOTYPE" and binding != "STB_LOCAL")
        start, limit = symbol["st_value"] & ~1, section_ends.get(symbol["st_shndx"], 0)
        if is_function and symbol.name and start < limit < 1 << 32:
            # Of several names for one address, a function's own and least internal one is kept.
            rank = (kind != "STT_FUNC", symbol.name.startswith("_"), symbol.name)
            candidates.append((start, rank, limit))
    functions: list[Function] = []
    for start, (*_, name), limit in sorted(candidates):
        if functions and functions[-1].start == start:
            continue
        if functions and functions[-1].end > start:
            functions[-1] = functions[-1]._replace(end=start)
        functions.append(Function(name, start, limit))
    return tuple(functions)
