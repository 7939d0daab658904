"""A folder of build products, named by the content that went into them."""

import fcntl
import hashlib
import json
import os
import re
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.files import write_whole
from opgain.base.stored_only import begin_work
from opgain.base.watch import current_watch, once_a_sweep
from opgain.toolchain.compilation import Compilation
from opgain.toolchain.tools import Tool

__all__ = ["BuildCache", "Compilation", "digest"]

_FORMAT = 1
_GENERATED = re.compile(r"/[0-9a-f]{32}/[^/]+$")
_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".inc")
_RECENT_OBJECTS = 32


def digest(*parts: object) -> str:
    """Of bytes, and of values whose `repr` is stable."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(len(data).to_bytes(8, "little") + data)
    return total.hexdigest()[:32]


Recipe = Callable[[Path], Sequence[Path]]
"""Writes `product` in the scratch folder that it is given, and returns the files on which
that depends, even by their absence."""


@dataclass
class _Variants:
    """The recent objects of compilations that differ only in the values of macros."""

    first: threading.Lock = field(default_factory=threading.Lock)
    tried: bool = False
    made: deque[tuple[frozenset[str], Compilation, bytes]] = field(
        default_factory=lambda: deque(maxlen=_RECENT_OBJECTS)
    )
    """Each after the macros that it used, and its compilation with the values of those alone."""

    def find(self, compilation: Compilation) -> bytes | None:
        for used, other, data in tuple(self.made):
            if compilation.without_values(used) == other:
                return data
        return None


@dataclass(frozen=True)
class _Seen:
    digests: dict[str, str | None] = field(default_factory=dict)
    listings: dict[Path, list[str]] = field(default_factory=dict)
    identities: dict[Tool, object] = field(default_factory=dict)
    shipped: dict[Compilation, bytes] = field(default_factory=dict)
    users: dict[Compilation, _Variants] = field(default_factory=dict)


class BuildCache:
    """Any number of processes may share the folder. Make one of these for each build, since it
    remembers what it saw of the sources. The builds of one sweep share that memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen = once_a_sweep((_Seen, folder), _Seen)
        self._watch = current_watch()

    def product(self, key: str, recipe: Recipe) -> bytes:
        """Runs the recipe unless it has run for this key and what it read is unchanged."""
        found = self._lookup(key)
        if found is not None:
            return found
        with self._writing(), self._lock(key):
            found = self._lookup(key)
            return self._make(key, recipe) if found is None else found

    def uncached(self, recipe: Recipe) -> bytes:
        return self._follow(recipe)[0]

    def objects(self, compilations: Sequence[Compilation]) -> list[bytes]:
        found = [self._stored(one) if one.shipped else None for one in compilations]
        if None not in found:
            return [data for data in found if data is not None]

        def build(compilation: Compilation, data: bytes | None) -> bytes:
            if compilation.shipped:
                return data or self.product(self._key(compilation), compilation.compile)
            return self._users_object(compilation)

        if len(compilations) == 1:
            return [build(compilations[0], None)]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            return list(pool.map(build, compilations, found))
        finally:
            pool.shutdown(cancel_futures=True)

    def generated(
        self, files: Mapping[str, str | bytes], links: Mapping[str, Path] | None = None
    ) -> Path:
        """A folder that holds these files and symbolic links."""
        folder = self._folder / digest(dict(files), links)
        with self._writing():
            for name, text in files.items():
                path, data = folder / name, text.encode() if isinstance(text, str) else text
                if not path.is_file() or path.read_bytes() != data:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_whole(path, data)
            for name, target in (links or {}).items():
                with suppress(FileExistsError):
                    (folder / name).symlink_to(target)
        return folder

    def preprocessed(self, compilation: Compilation) -> str | None:
        """C as the compiler proper gets it, a character for each byte. None if it reads more."""
        with self._writing():
            found = compilation.preprocess(self._folder)
        self._report(found.files)
        text = found.text.removesuffix(compilation.source.read_bytes())
        return text.decode("latin-1") if found.is_whole and compilation.reusable else None

    def identity(self, tool: Tool) -> object:
        if tool not in self._seen.identities:
            self._seen.identities[tool] = tool.identity()
        return self._seen.identities[tool]

    def _stored(self, shipped: Compilation) -> bytes | None:
        data = self._seen.shipped.get(shipped)
        if data is None and (data := self._lookup(self._key(shipped))) is not None:
            self._seen.shipped[shipped] = data
        return data

    def _users_object(self, compilation: Compilation) -> bytes:
        """Every parameter of a sweep is a macro, and a source that ignores one is built once."""
        plain = compilation.without_values()
        if plain == compilation:
            return self._from_text(compilation, with_used_macros=False)[0]
        variants = self._seen.users.setdefault(plain, _Variants())

        def make() -> bytes:
            data, used = self._from_text(compilation, with_used_macros=True)
            if used is not None:
                variants.made.append((used, compilation.without_values(used), data))
            return data

        if compilation.reusable and not variants.tried:
            with variants.first:  # only the first build tells whether the others are needed
                if not variants.tried:
                    try:
                        return make()
                    finally:
                        variants.tried = True
        return variants.find(compilation) or make()

    def _from_text(
        self, compilation: Compilation, with_used_macros: bool
    ) -> tuple[bytes, frozenset[str] | None]:
        """No list of files is ever complete, so the key is what the compiler made of them.

        Also returns the macros whose values count, if that is known.
        """
        started = time.time_ns()
        with self._writing():
            preprocessed = compilation.preprocess(self._folder, with_used_macros)
        self._report(preprocessed.files)
        if not (compilation.reusable and preprocessed.is_whole):
            return self.uncached(compilation.compile), None
        used = preprocessed.used_macros if with_used_macros else None
        described = compilation if used is None else compilation.without_values(used)
        described = self._unassembled(described) if compilation.to_assembly else described
        key = digest(self.identity(compilation.compiler), described, preprocessed.text)
        data = self._lookup(key)
        if data is None:
            data = self.uncached(compilation.compile)
            if not _changed_since(started, preprocessed.files):
                with self._writing():
                    self._keep(key, data, {})
        return data, used

    def _unassembled(self, compilation: Compilation) -> Compilation:
        """Without the folders that we wrote. They reach the compiler only through the preprocessed
        text, so assembly that uses no intrinsic serves whichever extensions are loaded."""
        include = tuple(one for one in compilation.include if one.parent != self._folder)
        ours = (f"{self._folder}/", f"-B{self._folder}/")
        flags = tuple(flag for flag in compilation.flags if not flag.startswith(ours))
        return replace(compilation, include=include, flags=flags)

    def _report(self, paths: Iterable[Path | str]) -> None:
        """Tells the sweep what was read, but for what we wrote ourselves."""
        if self._watch is not None:
            ours = f"{self._folder}/"
            for name in map(str, paths):
                if not (name.startswith(ours) or _GENERATED.search(name)):
                    self._watch.saw(name)

    def _key(self, compilation: Compilation) -> str:
        # A new header can also hide one of the system's, which the compiler does not list.
        searched = (compilation.source.parent, *compilation.include)
        headers = [self._headers(folder) for folder in searched]
        return digest(self.identity(compilation.compiler), compilation, headers)

    def _headers(self, folder: Path) -> list[str]:
        listings = self._seen.listings
        if folder not in listings:
            try:
                names = sorted(entry.name for entry in os.scandir(folder))
            except OSError:
                names = []
            listings[folder] = [name for name in names if name.endswith(_HEADER_SUFFIXES)]
        return listings[folder]

    def _digest_of(self, path: str) -> str | None:
        digests = self._seen.digests
        if path not in digests:
            digests[path] = _file_digest(path)
        return digests[path]

    def _lookup(self, key: str) -> bytes | None:
        try:
            heading, _, data = (self._folder / f"{key}.built").read_bytes().partition(b"\n")
            entry = json.loads(heading)
            intact = entry["format"] == _FORMAT and entry["product"] == digest(data)
            fresh = all(self._digest_of(path) == seen for path, seen in entry["read"].items())
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None
        if not (intact and fresh):
            return None
        self._report(path for path, seen in entry["read"].items() if seen)
        return data

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        with (
            self._writing(),
            tempfile.TemporaryDirectory(prefix="scratch-", dir=self._folder) as name,
        ):
            yield Path(name)

    def _follow(self, recipe: Recipe) -> tuple[bytes, Sequence[Path]]:
        begin_work()
        with self._scratch() as scratch:
            read = recipe(scratch)
            self._report(read)
            product = scratch / "product"
            if not product.is_file():
                raise InputError("The compiler wrote nothing; take -E, -S and the like off cflags.")
            return product.read_bytes(), read

    def _make(self, key: str, recipe: Recipe) -> bytes:
        started = time.time_ns()
        data, read = self._follow(recipe)
        seen = {str(path): _file_digest(path) for path in read}
        if not _changed_since(started, read):
            self._keep(key, data, seen)
        return data

    def _keep(self, key: str, data: bytes, seen: Mapping[str, str | None]) -> None:
        heading = json.dumps({"format": _FORMAT, "product": digest(data), "read": seen})
        write_whole(self._folder / f"{key}.built", heading.encode() + b"\n" + data)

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


def _changed_since(moment: int, paths: Iterable[Path]) -> bool:
    """Of a file saved while the compiler ran, we cannot tell which version it saw."""
    for path in paths:
        with suppress(OSError):
            if moment <= path.stat().st_ctime_ns <= time.time_ns():
                return True
    return False


def _file_digest(path: Path | str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (a Path takes as long again)
            return digest(file.readall())
    except OSError:
        return None
