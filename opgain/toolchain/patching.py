"""Applies and removes a folder of add-only patches, all or nothing.

A patch without context lines applies to any file, any number of times. So every target is known
by its hash, and a file counts as patched only if taking our lines out again gives that hash.
"""

import hashlib
import os
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opgain.base.errors import InputError
from opgain.base.paths import data_path

_HUNK = re.compile(rb"@@ -(\d+),0 \+\d+(?:,(\d+))? @@\n")

Insertions = Mapping[int, list[bytes]]
"""The lines to add after each line of the original, by its number, in rising order."""


class ReleasedFile(NamedTuple):
    """A file as an earlier release's patches left it."""

    name: str
    sha256: str
    added: Sequence[Sequence[int]] = ()
    """For each run of added lines, the line of the original before it, and its length."""


@dataclass(frozen=True)
class PatchSet:
    product: str
    version: str
    version_file: str
    version_pattern: str
    originals: Mapping[str, str]
    """The SHA-256 of each file that gets lines."""
    insertions: Mapping[str, Insertions]
    new_files: Mapping[str, bytes]
    released: Sequence[ReleasedFile] = ()

    def digest(self) -> str:
        content = (self.originals, self.insertions, self.new_files)
        return hashlib.sha256(repr(content).encode()).hexdigest()

    def apply(self, tree: Path) -> bool:
        """Adds whatever the tree lacks. False if it was already patched."""
        self._check_version(tree)
        wanted: dict[str, bytes | None] = {
            name: _insert(self._original(tree, name), insertions)
            for name, insertions in self.insertions.items()
        }
        self._check_new_files(tree)
        return _write_all(tree, wanted | dict(self.new_files))

    def undo(self, tree: Path) -> bool:
        """Takes out whatever of ours the tree has. False if it had nothing."""
        self._check_version(tree)
        wanted: dict[str, bytes | None] = {
            name: self._original(tree, name) for name in self.insertions
        }
        self._check_new_files(tree)
        return _write_all(tree, wanted | dict.fromkeys(self.new_files))

    def _check_version(self, tree: Path) -> None:
        text = (_read(tree / self.version_file) or b"").decode(errors="replace")
        found = re.search(self.version_pattern, text)
        if not found:
            raise InputError(
                f"{tree} is not a source tree of {self.product}: "
                f"it has no version in {self.version_file}."
            )
        if found[1] != self.version:
            raise InputError(
                f"{tree} holds {self.product} {found[1]}, but the patches are for {self.version}; "
                "nothing was changed."
            )

    def _original(self, tree: Path, name: str) -> bytes:
        content = _read(tree / name)
        if content is not None:
            earlier = self._released(name, content)
            ours = _runs(content, earlier.added) if earlier else self.insertions[name]
            for candidate in (content, _remove(content, ours)):
                if hashlib.sha256(candidate).hexdigest() == self.originals[name]:
                    return candidate
        fault = "is missing" if content is None else "has been edited"
        if content is not None and b"\r\n" in content:
            fault = "has Windows line ends"
        raise InputError(
            f"{tree / name} {fault}; restore it as in {self.product} {self.version}. "
            "Nothing was changed."
        )

    def _released(self, name: str, content: bytes) -> ReleasedFile | None:
        known = name, hashlib.sha256(content).hexdigest()
        return next((file for file in self.released if file[:2] == known), None)

    def _check_new_files(self, tree: Path) -> None:
        for name, content in self.new_files.items():
            found = _read(tree / name)
            if found is not None and found != content and not self._released(name, found):
                raise InputError(
                    f"{tree / name} was edited, or comes from another release of opgain; "
                    "move it out of the tree. Nothing was changed."
                )


def load_patches(folder_name: str) -> PatchSet:
    """A shipped folder of `*.patch` files, with the `patches.toml` that describes them."""
    folder = data_path(folder_name)
    manifest = tomllib.loads((folder / "patches.toml").read_text(encoding="utf-8"))
    insertions: dict[str, Insertions] = {}
    for patch in sorted(folder.glob("*.patch")):
        insertions |= parse_patch(patch.read_bytes())
    new_files = {
        f"{destination}/{source.name}": source.read_bytes()
        for pattern, destination in manifest["copies"].items()
        for source in sorted(data_path().glob(pattern))
        if source.is_file()
    }
    return PatchSet(
        **manifest["target"],
        originals=manifest["originals"],
        insertions=insertions,
        new_files=new_files,
        released=[
            ReleasedFile(name, **file)
            for release in manifest.get("released", ())
            for name, file in release.items()
        ],
    )


def parse_patch(patch: bytes) -> dict[str, Insertions]:
    """The output of `diff -U0`, by file. Raises ValueError if it does anything but add lines."""
    files: dict[str, Insertions] = {}
    insertions: dict[int, list[bytes]] | None = None
    lines = iter(_split(patch))
    for line in lines:
        if line.startswith(b"--- a/"):
            name = line.removeprefix(b"--- a/").decode().strip()
            if next(lines, b"") != f"+++ b/{name}\n".encode():
                raise ValueError(f"the patch renames {name}")
            files[name] = insertions = {}
        elif insertions is not None:  # what comes before the first file is a description
            hunk = _HUNK.fullmatch(line)
            added = [next(lines, b"") for _ in range(int(hunk[2] or 1))] if hunk else [line]
            if not hunk or not all(text.startswith(b"+") for text in added):
                raise ValueError(f"the patch does more than add lines, at {line!r}")
            insertions[int(hunk[1])] = [text[1:] for text in added]
    return files


def _split(content: bytes) -> list[bytes]:
    # Unlike splitlines, and like diff, this ends lines at line feeds only.
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _insert(content: bytes, insertions: Insertions) -> bytes:
    lines = _split(content)
    for after, added in reversed(list(insertions.items())):
        lines[after:after] = added
    return b"".join(lines)


def _runs(content: bytes, added: Sequence[Sequence[int]]) -> Insertions:
    """The insertions that a patched file has at these places."""
    lines, shift, runs = _split(content), 0, {}
    for after, length in added:
        runs[after] = lines[after + shift : after + shift + length]
        shift += length
    return runs


def _remove(content: bytes, insertions: Insertions) -> bytes:
    """The content as it is, unless it has every one of the insertions."""
    lines = _split(content)
    for after, added in insertions.items():
        if lines[after : after + len(added)] != added:
            return content
        del lines[after : after + len(added)]
    return b"".join(lines)


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _write_all(tree: Path, wanted: Mapping[str, bytes | None]) -> bool:
    """None deletes a file. On any failure, what was written is put back."""
    changed: dict[Path, bytes | None] = {}
    try:
        for name, content in wanted.items():
            path = tree / name
            if (before := _read(path)) != content:
                changed[path] = before
                _write(path, content)
    except BaseException as failure:
        for done, before in changed.items():
            with suppress(OSError):
                _write(done, before)
        if isinstance(failure, OSError):
            raise InputError(
                f"{path} cannot be written: {failure.strerror}. Nothing was changed."
            ) from None
        raise
    return bool(changed)


def _write(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
        with suppress(OSError):  # it goes with the last of our files
            path.parent.rmdir()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
