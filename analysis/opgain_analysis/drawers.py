"""Processes that draw figures, on every core, while their caller goes on."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Self

from opgain_analysis.content import Figure
from opgain_analysis.errors import ReportError

ENDINGS = (".png", ".pdf")
_FIGURES_PER_PROCESS = 2

Images = list[bytes]
"""A figure's files, in the order of ENDINGS."""


def _draw(figure: Figure) -> Images:
    from opgain_analysis.draw import images

    return images(figure.chart, figure.data, ENDINGS)


def _begin(niceness: int) -> None:
    """A forked process shares its parent's lock on the folder, so it must not outlive it."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
    os.nice(niceness)
    gc.freeze()  # or each collection would walk, and so copy, all of the parent's objects


class Drawers:
    """Each figure is known by a fingerprint of its content. With a `niceness`, they give way to
    the caller's other work."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._pool: ProcessPoolExecutor | None = None
        self._started: dict[str, Future[Images]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self, figures: Mapping[str, Figure]) -> None:
        """Does nothing where processes would not pay, or cannot be had."""
        self._pool = self._pool or self._open(len(figures))
        with suppress(BrokenProcessPool):  # `finish` says so
            for mark, figure in figures.items():
                if self._pool and mark not in self._started:
                    self._started[mark] = self._pool.submit(_draw, figure)

    def finish(self, mark: str, figure: Figure) -> Images:
        try:
            return self._started[mark].result() if mark in self._started else _draw(figure)
        except BrokenProcessPool:
            raise ReportError(
                "A process that drew figures was killed; run `opgain report` on the folder."
            ) from None

    def _open(self, figures: int) -> ProcessPoolExecutor | None:
        processes = min(os.cpu_count() or 1, figures // _FIGURES_PER_PROCESS)
        # Only a fork needs no `__main__` guard in the caller, and it is safe only without threads.
        if processes < 2 or sys.platform != "linux" or threading.active_count() > 1:
            return None
        import opgain_analysis.draw  # noqa: F401  (once, and not in every process)

        context = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(processes, context, _begin, (self._niceness,))
