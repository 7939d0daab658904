"""From an address to its function, file and line, and to the callers that it was inlined in."""

import io
import os
import re
import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from opgain.base.paths import cache_dir, data_path, user_cache
from opgain.model.location import Location
from opgain.targets import TARGETS
from opgain.targets.names import shown_functions
from opgain.targets.program import name_at
from opgain.toolchain import cross

_ADDRESS = re.compile(r"^0x([0-9a-f]+)\n", re.MULTILINE)
_PLACE = re.compile(r"(?!\?\?)(.+):([1-9]\d*)(?: \(discriminator \d+\))?")
_PARTS_KEPT = 3
_INTRINSICS = "opgain_intrinsics.h"  # the line that uses one says more than this file's
_SHIPPED = ("benchmarks", "extensions", "coprocessors")


class SourceMap:
    def __init__(self, elf: bytes, isa: str, folder: Path | None = None) -> None:
        """`folder` is where the compiler ran, if that is known."""
        self._elf, self._target, self._folder = elf, TARGETS[isa], folder
        self._known: dict[int, tuple[Location, ...]] = {}
        self._files: dict[str, str] = {}

    @cached_property
    def has_lines(self) -> bool:
        """Whether `main` has, or else any code. The C library may bring lines of its own."""
        mains = [one for one in shown_functions(self._elf) if one.name == "main"]
        if not mains:
            return self._has_table
        return self.locate([mains[0].start])[mains[0].start][0].file is not None

    def locate(self, addresses: Iterable[int]) -> dict[int, tuple[Location, ...]]:
        """The innermost place comes first, and the last is in the function that holds the code."""
        wanted = list(addresses)
        if new := sorted(set(wanted) - self._known.keys()):
            found = self._read(new) if self._has_table else {}
            for address in new:
                *inlined, outer = found.get(address) or [Location("")]
                inlined = [one for one in inlined if one.file != _INTRINSICS]
                holder = name_at(address, shown_functions(self._elf))
                self._known[address] = (*inlined, outer._replace(function=holder))
        return {address: self._known[address] for address in wanted}

    @cached_property
    def _has_table(self) -> bool:
        return ELFFile(io.BytesIO(self._elf)).get_section_by_name(".debug_line") is not None

    def _read(self, addresses: list[int]) -> dict[int, list[Location]]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "program").write_bytes(self._elf)
            (folder / "addresses").write_text("\n".join(map(hex, addresses)))
            listing = cross.line_reader(self._target).run(
                ["-afiC", "-e", "program", "@addresses"], "read the program's lines", folder
            )
        _, *parts = _ADDRESS.split(listing)
        found = {}
        for address, text in zip(parts[::2], parts[1::2], strict=True):
            lines = text.removesuffix("\n").split("\n")
            found[int(address, 16)] = list(map(self._location, lines[::2], lines[1::2]))
        return found

    def _location(self, function: str, place: str) -> Location:
        found = _PLACE.fullmatch(place)
        if not found:
            return Location(function)
        if found[1] not in self._files:
            self._files[found[1]] = _shown_file(found[1], self._folder)
        return Location(function, self._files[found[1]], int(found[2]))


def have_same_code(one: bytes, other: bytes) -> bool:
    return _code(one) == _code(other)


def _code(elf: bytes) -> list[tuple[int, bytes]]:
    sections = ELFFile(io.BytesIO(elf)).iter_sections()
    return [
        (it["sh_addr"], it.data()) for it in sections if it["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
    ]


def _shown_file(name: str, folder: Path | None) -> str:
    """From the working folder or from opgain's own. A file that opgain wrote has its bare name."""
    path = Path(os.path.normpath(name))
    if folder and (folder / path).is_file():
        path = Path(os.path.normpath(folder.absolute() / path))
    if any(path.is_relative_to(cache) for cache in (cache_dir(), user_cache())):
        return path.name
    if not path.is_file():  # as with a library, whose builder's folders mean nothing here
        return "/".join([part for part in path.parts if part not in ("/", "..")][-_PARTS_KEPT:])
    for top in map(data_path, _SHIPPED):
        if path.is_relative_to(top):
            return str(path.relative_to(top.parent))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
