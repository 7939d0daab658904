"""The names of a program's functions as people read them: demangled, and no two alike."""

import ctypes
import io
from collections import Counter
from functools import cache, lru_cache

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from opgain.base.compiled import load_simulator
from opgain.targets.elf import read_program
from opgain.targets.program import Function


@lru_cache(maxsize=64)
def shown_functions(elf: bytes) -> tuple[Function, ...]:
    """Static functions of one name get their file's, as in `helper (a.c)`."""
    functions = read_program(elf).functions
    names = [demangled(function.name) for function in functions]
    counts = Counter(names)
    files = _files_of_statics(elf) if len(counts) < len(names) else {}
    seen: Counter[str] = Counter()
    shown = []
    for function, name in zip(functions, names, strict=True):
        if counts[name] > 1 and (file := files.get(function.start)):
            name = f"{name} ({file})"
        seen[name] += 1
        shown.append(function._replace(name=f"{name} ({seen[name]})" if seen[name] > 1 else name))
    return tuple(shown)


def demangled(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    library = _cxx_library()
    text = library["__cxa_demangle"]
    text.restype = ctypes.c_void_p
    address = text(symbol.encode(errors="replace"), None, None, None)
    if not address:
        return symbol
    name = ctypes.string_at(address).decode(errors="replace")
    library.free(ctypes.c_void_p(address))
    return name


@cache
def _cxx_library() -> ctypes.CDLL:
    """The simulator brings it along, so a worker needs no binutils."""
    return ctypes.CDLL(load_simulator().__file__)


def _files_of_statics(elf: bytes) -> dict[int, str]:
    """By address. A file's local symbols follow the symbol that names it."""
    symbols = ELFFile(io.BytesIO(elf)).get_section_by_name(".symtab")
    assert isinstance(symbols, SymbolTableSection)
    files, file = {}, ""
    for symbol in symbols.iter_symbols():
        kind, binding = symbol["st_info"]["type"], symbol["st_info"]["bind"]
        if kind == "STT_FILE":
            file = symbol.name.rpartition("/")[2]
        elif kind == "STT_FUNC" and binding == "STB_LOCAL":
            files[symbol["st_value"] & ~1] = file
    return files
