"""Puts a job's plug-ins where a simulator can load them."""

import ctypes
import hashlib
import os
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from opgain.base.files import write_whole
from opgain.base.paths import cache_dir
from opgain.model.job import Plugin


def library_path(plugin: Plugin) -> Path:
    """A file named by its content, so that an edited plug-in is never taken for a loaded one."""
    path = cache_dir() / "libraries" / f"{_digest(plugin.library)}.so"
    if not (path.is_file() and path.read_bytes() == plugin.library):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, plugin.library)
    return path


def loadable_path(plugin: Plugin) -> bytes:
    """For this process's simulator, which loads a plug-in afresh for each run unless it is held."""
    if plugin.is_stateless:
        with suppress(OSError):  # the simulator says why it cannot be loaded
            return _held(plugin.name, plugin.library)[0]
    return os.fsencode(library_path(plugin))


@cache
def _held(name: str, library: bytes) -> tuple[bytes, ctypes.CDLL]:
    """Loading and unloading takes a tenth of a short run."""
    path = library_path(Plugin(name, library))
    return os.fsencode(path), ctypes.CDLL(str(path))


@lru_cache(maxsize=64)
def _digest(library: bytes) -> str:
    return hashlib.sha256(library).hexdigest()[:32]
