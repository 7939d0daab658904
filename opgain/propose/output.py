"""A proposal's folder, in which nothing of a user's is replaced unasked."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from opgain.base.errors import InputError
from opgain.propose.experiment_file import FILE
from opgain.propose.folder import NAME
from opgain.runner.output.folder import claimed

_TABLES = ("speedup", "instructions", "programs")
_NAMES = (
    *(
        NAME,
        FILE,
        "report.html",
        "figures/speedup.png",
        "figures/speedup.pdf",
        "figures/.drawn.json",
    ),
    *(f"tables/{name}.{ending}" for name in _TABLES for ending in ("csv", "tex")),
)


@contextmanager
def held(folder: Path, inputs: Iterable[str], force: bool) -> Iterator[None]:
    """Refuses the folder before the work, and not after it."""
    taken = [name for name in (*_NAMES, *inputs) if os.path.lexists(folder / name)]
    if taken and not force:
        raise InputError(
            f"{folder / taken[0]}: exists already; choose another folder with -o, or add --force."
        )
    with claimed(folder, NAME, "builtin", force=True):
        yield


def clear(folder: Path) -> None:
    """Takes out an earlier proposal, no part of which may pass for a part of the new one."""
    for path in (folder / name for name in _NAMES):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
