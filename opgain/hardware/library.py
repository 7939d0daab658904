"""Cell libraries: the user's Liberty files, or Oklahoma State's 180 nm cells from Debian."""

import gzip
import hashlib
import io
import os
import sys
import tempfile
import threading
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from opgain.base.errors import InputError, located
from opgain.base.files import write_whole
from opgain.base.keys import paths_in
from opgain.base.paths import is_file, user_cache
from opgain.base.textfile import plain_text, read_bytes
from opgain.hardware.liberty import Group, read_libraries
from opgain.hardware.usable_cells import RULES, UsableCells, area_of, usable_cells
from opgain.model.design_keys import OSU_CELLS
from opgain.toolchain.tools import Tool

_OSU_PACKAGE = "qflow-tech-osu018"
_OSU_FILE = Path("usr/share/qflow/tech/osu018/osu018_stdcells.lib")
_OSU_SHA256 = "86f79b2000f1ac46715a9f6dfd5f5a596906418e9ee8a8611077bbaaad3de4e9"
# Areas that the library misstates: as it gives them, and as its layouts (the LEF file) have them.
_OSU_AREAS = {"OAI21X1": (23, 32), "NAND3X1": (36, 32)}
_OSU_NAND2 = 24
_LARGEST_LIBRARY = 1 << 30
_GZIP_MARK = b"\x1f\x8b"
_PARSING = threading.Lock()  # a large library takes seconds, so its blocks wait for one reading

_APT_GET = Tool("apt-get", "which fetches the cell library", "apt")
_DPKG_DEB = Tool("dpkg-deb", "which unpacks the cell library", "dpkg")


@dataclass(frozen=True)
class Library:
    name: str
    files: tuple[tuple[str, Path | None], ...]
    """Each with its SHA-256. The OSU cells have no path, as only a tool needs them installed."""

    @property
    def identity(self) -> tuple[object, ...]:
        return [sha256 for sha256, _ in self.files], _OSU_AREAS, RULES

    def cells(self) -> UsableCells:
        with _PARSING:
            return _cells(self)

    def groups(self) -> list[Group]:
        """The `library` groups of its files, whole. They are read anew each time."""
        with _PARSING:
            return [group for _, group in _groups(self)]


def load_library(word: str | Path = OSU_CELLS) -> Library:
    """`word` is a value of the key synthesis.liberty."""
    if word == OSU_CELLS:
        return Library("OSU 180 nm", ((_OSU_SHA256, None),))
    files = {}
    for path in paths_in(str(word)):
        status = path.stat() if is_file(path) else None
        revision = status and (status.st_ctime_ns, status.st_size)
        files[_sha256(path.absolute(), revision)] = path.absolute()
    return Library(", ".join(path.name for path in files.values()), tuple(sorted(files.items())))


@lru_cache(64)
def _sha256(path: Path, revision: object) -> str:
    return hashlib.sha256(_unpacked(path)).hexdigest()


def _unpacked(path: Path) -> bytes:
    data = read_bytes(path, _LARGEST_LIBRARY)
    if not data.startswith(_GZIP_MARK):
        return data
    try:
        with gzip.open(io.BytesIO(data)) as file:
            data = file.read(_LARGEST_LIBRARY + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path}: this gzip file is damaged or cut short.") from None
    if len(data) > _LARGEST_LIBRARY:
        raise InputError(f"{path}: unpacked, it is larger than {_LARGEST_LIBRARY >> 20} MiB.")
    return data


@lru_cache(4)
def _cells(library: Library) -> UsableCells:
    return usable_cells(_groups(library), library.name)


def _groups(library: Library) -> list[tuple[Path, Group]]:
    groups = []
    for sha256, given in library.files:
        path = given or osu_cells()
        data = _unpacked(path)
        if hashlib.sha256(data).hexdigest() != sha256:
            raise InputError(f"{path}: it has changed; run this again.")
        found = read_libraries(plain_text(data), path)
        if not any(group.groups("cell") for group in found):
            raise InputError(f"{path}: it has no cells; give a Liberty file, .lib or .lib.gz.")
        for group in found:
            if group.name == _OSU_FILE.stem:
                with located(path):
                    _take_layout_areas(group)
            groups.append((path, group))
    # The mapper's choice among equal cells follows their order, so that must not be the files'.
    groups.sort(key=lambda item: [cell.name for cell in item[1].groups("cell")])
    return groups


def _take_layout_areas(library: Group) -> None:
    """Left alone, the mapper would favour a cell that is 28% smaller on paper than on silicon."""
    cells = {cell.name: cell for cell in library.groups("cell")}
    # A copy may be scaled to another node.
    scale = area_of(cells["NAND2X1"]) / _OSU_NAND2 if "NAND2X1" in cells else 1
    for name, (stated, drawn) in _OSU_AREAS.items():
        if name in cells and abs(area_of(cells[name]) - stated * scale) < 0.01 * scale:
            cells[name].set("area", f"{drawn * scale:g}")


def _homes() -> list[Path]:
    """Where `install_osu_cells` may put the file: with the other tools if it can."""
    own = [Path(sys.prefix, "share", "opgain")] if sys.prefix != sys.base_prefix else []
    return [folder / _OSU_FILE.name for folder in (*own, user_cache() / "cells")]


def osu_cells() -> Path:
    for path in (*_homes(), "/" / _OSU_FILE):
        if is_file(path) and _is_osu(read_bytes(path, _LARGEST_LIBRARY)):
            return path
    raise InputError(
        "The OSU 180 nm cells are missing; 'opgain toolchain cells' fetches them, as "
        "'make synthesis-tools' does, or give a Liberty file of your own."
    )


def _is_osu(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == _OSU_SHA256


def install_osu_cells() -> Path:
    """Takes one file from Debian's package, which would bring a whole design flow with it."""
    try:
        return osu_cells()
    except InputError:
        data = _download()
    if not _is_osu(data):
        raise InputError(
            f"This system's {_OSU_PACKAGE} is not Debian 12's; give it with --liberty."
        )
    target = _homes()[0 if os.access(sys.prefix, os.W_OK) else -1]
    target.parent.mkdir(parents=True, exist_ok=True)
    write_whole(target, data)
    return target


def _download() -> bytes:
    task = f"fetch {_OSU_PACKAGE}"
    with tempfile.TemporaryDirectory(prefix="opgain-") as name:
        folder = Path(name)
        if _APT_GET.attempt(["download", _OSU_PACKAGE], task, folder).returncode != 0:
            # The system has no lists of packages, or old ones. Lists of our own need no root.
            (folder / "lists" / "partial").mkdir(parents=True)
            own = ["-o", f"Dir::State::lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
            _APT_GET.attempt([*own, "update"], task, folder)
            _APT_GET.run([*own, "download", _OSU_PACKAGE], task, folder)
        _DPKG_DEB.run(["-x", next(folder.glob("*.deb")), "files"], task, folder)
        return read_bytes(folder / "files" / _OSU_FILE, _LARGEST_LIBRARY)
