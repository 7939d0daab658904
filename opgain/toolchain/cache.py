"""A folder of build products, named by the content that went into them."""

import fcntl
import hashlib
import json
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from opgain.base.errors import InputError
from opgain.toolchain.tools import Tool

_FORMAT = 1
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".inc")


def digest(*parts: object) -> str:
    """Of bytes, and of values whose `repr` is stable."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(len(data).to_bytes(8, "little") + data)
    return total.hexdigest()[:32]


@dataclass(frozen=True)
class Compilation:
    """One source file to turn into one object file."""

    compiler: Tool
    source: Path
    flags: tuple[str, ...]
    include: tuple[Path, ...] = ()
    name: str | None = None
    """What to call the source in an error, if not by its path."""
    gnu_assembler: bool = False
    """Whether the assembler can list the files that `.include` and `.incbin` read."""


Recipe = Callable[[Path], Sequence[Path]]
"""Writes `product` in the scratch folder that it is given, and returns the files on which
that depends, even by their absence."""


class BuildCache:
    """Any number of processes may share the folder. Make one of these for each build, since it
    remembers what it saw of the sources."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[str, str | None] = {}
        self._listings: dict[Path, list[str]] = {}

    def product(self, key: str, recipe: Recipe) -> bytes:
        """Runs the recipe unless it has run for this key and what it read is unchanged."""
        found = self._lookup(key)
        if found is not None:
            return found
        with self._writing(), self._lock(key):
            found = self._lookup(key)
            return self._make(key, recipe) if found is None else found

    def uncached(self, recipe: Recipe) -> bytes:
        with self._writing():
            return self._follow(recipe)[0]

    def objects(self, compilations: Sequence[Compilation]) -> list[bytes]:
        keys = [self._key(compilation) for compilation in compilations]
        found = [self._lookup(key) for key in keys]
        if None not in found:
            return [data for data in found if data is not None]

        def build(key: str, compilation: Compilation) -> bytes:
            return self.product(key, lambda scratch: _compile(compilation, scratch))

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            return list(pool.map(build, keys, compilations))
        finally:
            pool.shutdown(cancel_futures=True)

    def generated(self, files: Mapping[str, str], links: Mapping[str, Path] | None = None) -> Path:
        """A folder that holds these texts and symbolic links."""
        folder = self._folder / digest(dict(files), links)
        with self._writing():
            for name, text in files.items():
                path, data = folder / name, text.encode()
                if not path.is_file() or path.read_bytes() != data:
                    folder.mkdir(exist_ok=True)
                    _replace(path, data)
            for name, target in (links or {}).items():
                with suppress(FileExistsError):
                    (folder / name).symlink_to(target)
        return folder

    def _key(self, compilation: Compilation) -> str:
        # A new header can also hide one of the system's, which the compiler does not list.
        searched = (compilation.source.parent, *compilation.include)
        headers = [self._headers(folder) for folder in searched]
        return digest(compilation.compiler.version(), compilation, headers)

    def _headers(self, folder: Path) -> list[str]:
        if folder not in self._listings:
            try:
                names = sorted(entry.name for entry in os.scandir(folder))
            except OSError:
                names = []
            self._listings[folder] = [name for name in names if name.endswith(_HEADER_SUFFIXES)]
        return self._listings[folder]

    def _digest_of(self, path: str) -> str | None:
        if path not in self._digests:
            self._digests[path] = _file_digest(Path(path))
        return self._digests[path]

    def _lookup(self, key: str) -> bytes | None:
        try:
            heading, _, data = (self._folder / f"{key}.built").read_bytes().partition(b"\n")
            entry = json.loads(heading)
            intact = entry["format"] == _FORMAT and entry["product"] == digest(data)
            fresh = all(self._digest_of(path) == seen for path, seen in entry["read"].items())
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        return data if intact and fresh else None

    def _follow(self, recipe: Recipe) -> tuple[bytes, Sequence[Path]]:
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=self._folder) as scratch:
            read = recipe(Path(scratch))
            product = Path(scratch, "product")
            if not product.is_file():
                raise InputError("The compiler wrote nothing; take -E, -S and the like off cflags.")
            return product.read_bytes(), read

    def _make(self, key: str, recipe: Recipe) -> bytes:
        started = time.time_ns()
        data, read = self._follow(recipe)
        seen = {str(path): _file_digest(path) for path in read}
        changed = (path.stat().st_ctime_ns for path in read if seen[str(path)])
        # Of a file saved while the compiler ran, we cannot tell which version it saw.
        if not any(started <= moment <= time.time_ns() for moment in changed):
            heading = json.dumps({"format": _FORMAT, "product": digest(data), "read": seen})
            _replace(self._folder / f"{key}.built", heading.encode() + b"\n" + data)
        return data

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            yield
        except OSError as failure:
            raise InputError(
                f"Cannot build in {self._folder}: {failure.strerror or failure}; "
                "make room there, or name another folder in OPGAIN_CACHE."
            ) from None

    @contextmanager
    def _lock(self, key: str) -> Iterator[None]:
        """Only saves work: without it, two processes would write the same bytes."""
        path = self._folder / f"{key}.lock"
        with path.open("w") as lock:
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield
            finally:
                path.unlink(missing_ok=True)


def _file_digest(path: Path) -> str | None:
    try:
        return digest(path.read_bytes())
    except OSError:
        return None


def _replace(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _compile(compilation: Compilation, scratch: Path) -> list[Path]:
    source = compilation.source
    # __FILE__ must not carry the folder's name, whose length would move the program's data.
    folders = (*compilation.include, source.parent)
    arguments = [
        *(f"-I{folder}" for folder in compilation.include),
        *(f"-fmacro-prefix-map={folder}/=" for folder in folders),
        *compilation.flags,
        *(["-Wa,--MD,assembled.d"] if compilation.gnu_assembler else []),
        *("-MMD", "-MF", "compiled.d", "-c", str(source), "-o", "product"),
    ]
    compilation.compiler.run(arguments, f"compile {compilation.name or source}", scratch)
    listed = {scratch / name for rule in scratch.glob("*.d") for name in _prerequisites(rule)}
    read = {path for path in listed if path.is_file() and path.parent != scratch} - {source}
    # A header of the same name, put elsewhere on the search path, could hide one of these.
    searched = {*folders, *(path.parent for path in read)}
    names = {path.relative_to(top) for path in read for top in searched if path.is_relative_to(top)}
    return sorted({source, *read, *(top / name for top in searched for name in names)})


def _prerequisites(rule: Path) -> list[str]:
    """The names after the colon of a rule written for make."""
    text = os.fsdecode(rule.read_bytes()).partition(":")[2].replace("\\\n", " ")
    words = re.findall(r"(?:\\ |[^ \n])+", text)
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words]
