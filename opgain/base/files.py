"""Writes a file so that no reader, and no crash, ever sees a part of it."""

import os
import stat
from contextlib import suppress
from pathlib import Path

DRAFT_SUFFIX = ".part"


def write_whole(path: Path, data: bytes) -> None:
    """A file that is there already keeps its permissions."""
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        mode = None
    write_new(str(path), data, mode)


def write_new(path: str, data: bytes, mode: int | None = None) -> None:
    """It takes text, since for a small file `Path` costs as much as the writing."""
    folder, slash, _ = path.rpartition("/")
    draft = f"{folder}{slash}.{os.urandom(8).hex()}{DRAFT_SUFFIX}"
    try:
        with open(draft, "wb") as file:  # noqa: PTH123
            file.write(data)
            if mode is not None:
                os.fchmod(file.fileno(), mode)
        os.replace(draft, path)  # noqa: PTH105
    except BaseException:
        with suppress(FileNotFoundError):
            Path(draft).unlink()
        raise
