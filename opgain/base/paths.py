"""Where the shipped data and the user's cache are, and paths as users write them."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the data folders inside the package; a checkout has them beside it.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def data_path(*parts: str) -> Path:
    """A shipped file or folder, named as in the checkout: `data_path("configs", "machines")`."""
    return _DATA.joinpath(*parts)


def user_cache() -> Path:
    """The user's cache, for what is slow to build and the same for every store."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opgain"


def cache_dir() -> Path:
    """The folder of the result store and of compiled programs. `OPGAIN_CACHE` moves it."""
    moved = os.environ.get("OPGAIN_CACHE")
    return Path(moved).expanduser().absolute() if moved else user_cache()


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
