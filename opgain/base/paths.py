"""Where the shipped data and the user's cache are, and paths as users write them."""

import os
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data folders inside the package; a checkout has them beside it.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
_PROBE_BYTES = 1 << 20
_ROOM_BYTES = 512 << 20  # what building the assembler takes


def data_path(*parts: str) -> Path:
    """A shipped file or folder, named as in the checkout: `data_path("configs", "machines")`."""
    return _DATA.joinpath(*parts)


def home_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or user_path("~/.cache")) / "opgain"


def user_cache() -> Path:
    """For what is slow to build and the same for every store: the home folder's, if it has room."""
    home = home_cache()
    if not os.environ.get("OPGAIN_CACHE") or _room(home) >= _ROOM_BYTES:
        return home
    return cache_dir() if _room(cache_dir()) > _room(home) else home


def shelter_matplotlib() -> None:
    """It keeps a list of fonts in the home folder. Call this before it is imported."""
    if user_cache() != home_cache():
        os.environ.setdefault("MPLCONFIGDIR", str(cache_dir() / "matplotlib"))


def cache_dir() -> Path:
    """The folder of the result store and of compiled programs. `OPGAIN_CACHE` moves it."""
    moved = os.environ.get("OPGAIN_CACHE")
    return Path(moved).expanduser().absolute() if moved else home_cache()


@cache
def _room(folder: Path) -> int:
    """In bytes. A quota shows only when something is written."""
    if not folder.is_absolute():  # the user has no home
        return 0
    probe = folder / f"probe-{os.urandom(8).hex()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            probe.write_bytes(bytes(_PROBE_BYTES))
        finally:
            probe.unlink(missing_ok=True)
        disk = os.statvfs(folder)
    except OSError:
        return 0
    return disk.f_bavail * disk.f_frsize


def user_path(text: str, folder: Path = Path()) -> Path:
    """A path as a person writes it: from `folder`, or from `~`."""
    try:
        return folder / Path(text).expanduser()
    except RuntimeError:  # ~name, where name is no user
        return folder / text


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name too long to be one
        return False
