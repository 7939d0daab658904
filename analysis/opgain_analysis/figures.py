"""Keeps `figures/` current: draws what changed, on every core, and removes what is stale."""

import hashlib
import json
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib.metadata import version
from pathlib import Path

from opgain_analysis.chapters import encode, to_json
from opgain_analysis.content import Figure
from opgain_analysis.errors import ReportError

ENDINGS = (".png", ".pdf")
_LEDGER = ".drawn.json"
_FIGURES_PER_PROCESS = 2


@cache
def _drawing_code() -> bytes:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    code = b"".join(source.read_bytes() for source in sources)
    return hashlib.sha256(code + version("matplotlib").encode()).digest()


def _fingerprint(figure: Figure) -> str:
    stored = encode(figure)
    drawn = to_json([stored["chart"], stored["columns"], stored["rows"]])
    return hashlib.sha256(_drawing_code() + drawn.encode()).hexdigest()


def _files(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}{ending}" for ending in ENDINGS]


def _read_ledger(folder: Path) -> dict[str, str]:
    try:
        ledger = json.loads((folder / _LEDGER).read_text(encoding="utf-8"))
        return {name: mark for name, mark in ledger.items() if Path(name).name == name}
    except (OSError, ValueError, AttributeError):
        return {}


def _draw(figure: Figure, folder: Path) -> None:
    from opgain_analysis.draw import draw

    draw(figure.chart, figure.data, _files(folder, figure.name))


def _end_with_parent() -> None:
    """A forked process shares its parent's lock on the folder, so it must not outlive it."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _draw_all(figures: Sequence[Figure], folder: Path) -> None:
    processes = min(os.cpu_count() or 1, len(figures) // _FIGURES_PER_PROCESS)
    # Only a fork needs no `__main__` guard in the caller, and it is safe only without threads.
    if processes < 2 or sys.platform != "linux" or threading.active_count() > 1:
        for figure in figures:
            _draw(figure, folder)
        return
    import opgain_analysis.draw  # noqa: F401  (once, and not in every process)

    context = multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(processes, context, _end_with_parent) as pool:
            list(pool.map(_draw, figures, [folder] * len(figures)))
    except BrokenProcessPool:
        raise ReportError(
            "A process that drew figures was killed; run `opgain report` on the folder."
        ) from None


def refresh(figures: Sequence[Figure], folder: Path) -> None:
    """Removes no file but those that an earlier call drew."""
    folder.mkdir(exist_ok=True)
    before = _read_ledger(folder)
    now = {figure.name: _fingerprint(figure) for figure in figures}
    changed = [
        figure
        for figure in figures
        if before.get(figure.name) != now[figure.name]
        or not all(file.is_file() for file in _files(folder, figure.name))
    ]
    for name in before.keys() - now.keys():
        for file in _files(folder, name):
            file.unlink(missing_ok=True)
    # Until the drawing ends, the ledger must not vouch for a file that may be half written.
    unvouched = {**now, **{figure.name: "" for figure in changed}}
    (folder / _LEDGER).write_text(json.dumps(unvouched), encoding="utf-8")
    _draw_all(changed, folder)
    (folder / _LEDGER).write_text(json.dumps(now), encoding="utf-8")
