"""How much the cache holds, and making it smaller."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from opgain.base.errors import RunError
from opgain.base.keys import Key
from opgain.base.paths import cache_dir
from opgain.execution.store import DAY, Entry, Shelf, Store

_DAYS = Key("older-than", "number", None, "Days since a result was last used", 0)
_SIZE = Key("max-size", "bytes", None, "What the results may take", 0)


@dataclass(frozen=True)
class Usage:
    folder: Path
    files: int
    bytes: int


def cache_usage() -> dict[str, Usage]:
    """What the stored `results`, the `verdicts` on their answers, drawn `figures` and compiled
    `programs` take."""
    stores = {shelf: Store.default(shelf) for shelf in get_args(Shelf)}
    return {
        **{shelf: _usage(store.folder, store.entries()) for shelf, store in stores.items()},
        "programs": _usage(cache_dir() / "programs", _programs()),
    }


def prune_cache(
    *,
    older_than: float | None = None,
    max_size: int | str | None = None,
    everything: bool = False,
) -> Usage:
    """Removes damaged results, those unused for `older_than` days, and then the least recently
    used until the rest fit in `max_size` bytes. `everything` removes compiled programs too.
    Returns what went."""
    entries = [entry for shelf in get_args(Shelf) for entry in Store.default(shelf).entries()]
    oldest = 0.0 if older_than is None else time.time() - float(_DAYS.parse(older_than)) * DAY
    room = float("inf") if max_size is None else int(_SIZE.parse(max_size))
    doomed = list(_programs()) if everything else []
    for entry in sorted(entries, key=lambda entry: -entry.last_used):
        wanted = not everything and entry.last_used >= oldest and entry.is_sound()
        room -= entry.size if wanted else 0
        if not wanted or room < 0:
            doomed.append(entry)
    for entry in doomed:
        try:
            entry.path.unlink(missing_ok=True)
        except OSError as error:
            raise RunError(f"{entry.path}: cannot be removed ({error.strerror}).") from None
    return _usage(cache_dir(), doomed)


def _programs() -> Iterator[Entry]:
    """With the plug-ins that were built or unpacked for them, and the results of synthesis."""
    folders = (cache_dir() / name for name in ("programs", "libraries", "plugins", "synthesis"))
    for path in (path for folder in folders for path in folder.rglob("*")):
        with suppress(FileNotFoundError):
            if not path.is_dir():
                status = path.lstat()  # a link to the assembler counts as a link
                yield Entry(path, status.st_size, status.st_mtime)


def _usage(folder: Path, entries: Iterable[Entry]) -> Usage:
    sizes = [entry.size for entry in entries]
    return Usage(folder, len(sizes), sum(sizes))
