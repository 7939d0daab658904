"""Sees to it that one sweep uses one version of every file that it reads."""

import hashlib
import os
import time
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from opgain.base.errors import ChangedInputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Stamp = tuple[int, int, int, int]

_current: "ContextVar[InputWatch | None]" = ContextVar("watch", default=None)


def current_watch() -> "InputWatch | None":
    return _current.get()


def once_a_sweep(key: Hashable, find: Callable[[], _Result]) -> _Result:
    """For what follows from files, which a watch holds to one version. Without one, finds anew."""
    watch = current_watch()
    return find() if watch is None else watch.once(key, find)


class InputWatch:
    """Programs are built as the sweep goes, so an edit could reach some points and not others."""

    def __init__(self) -> None:
        self._started = time.time_ns()
        self._seen: dict[str, tuple[_Stamp, bytes | None]] = {}
        self._found: dict[Hashable, object] = {}

    def once(self, key: Hashable, find: Callable[[], _Result]) -> _Result:
        if key not in self._found:
            self._found.setdefault(key, find())  # of two threads, the first decides
        return cast(_Result, self._found[key])

    def over(self, function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        """The function, with whatever it reads or has compiled reported here."""

        def watched(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            token = _current.set(self)
            try:
                return function(*args, **kwargs)
            finally:
                _current.reset(token)

        return watched

    def saw(self, path: Path | str) -> None:
        """Call it after the file was read. Raises ChangedInputError."""
        name = str(path)
        if name in self._seen:
            self._check(name)
        elif stamp := _stamp(name):
            content = _content(name)
            if self._is_recent(stamp[-1]) and self._is_new(name, content):
                raise _changed(name)
            self._seen[name] = stamp, content

    def check_all(self) -> None:
        """A build does not report a file that is gone, or that no longer compiles."""
        for name in list(self._seen):
            self._check(name)

    def _is_recent(self, moment: int) -> bool:
        # A time still to come is a file server's wrong clock, and no edit.
        return self._started <= moment <= time.time_ns()

    def _is_new(self, name: str, content: bytes | None) -> bool:
        """Of a file whose status changed before it was first read, as a hard link to it also does.

        It may have been written, or put in the place of a file that earlier points used.
        """
        path = Path(name).resolve()
        try:
            status, folder = path.stat(), path.parent.stat()
        except OSError:
            return True
        if self._is_recent(status.st_mtime_ns):
            return True
        namesakes = (seen for one, seen in list(self._seen.items()) if Path(one).name == path.name)
        may_hide = any(other != content for _, other in namesakes)
        return self._is_recent(folder.st_mtime_ns) and (status.st_nlink == 1 or may_hide)

    def _check(self, name: str) -> None:
        stamp, content = self._seen[name]
        now = _stamp(name)
        if now != stamp:
            if now is None or content is None or _content(name) != content:
                raise _changed(name)
            self._seen[name] = now, content


def _stamp(name: str) -> _Stamp | None:
    """None unless it is a plain file."""
    try:
        status = os.stat(name)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if status.st_mode >> 12 != 0o10:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _content(name: str) -> bytes | None:
    """Tells a file that was only saved again, or linked to, from one that was edited."""
    try:
        with Path(name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return None


def _changed(name: str) -> ChangedInputError:
    return ChangedInputError(
        f"{os.path.normpath(name)}: changed while opgain was using it, and results of two versions "
        "must not be compared; run the command again."
    )
