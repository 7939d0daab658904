"""Processes that draw figures, on every core, while their caller goes on."""

import multiprocessing
import os
from collections.abc import Mapping
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Protocol, Self

from opgain_analysis.content import Figure
from opgain_analysis.errors import ReportError
from opgain_analysis.forks import begin_fork, can_fork

ENDINGS = (".png", ".pdf")
_FIGURES_PER_PROCESS = 2

Images = list[bytes]
"""A figure's files, in the order of ENDINGS."""


def _draw(figure: Figure) -> Images:
    from opgain_analysis.draw import images

    return images(figure.chart, figure.data, ENDINGS)


class Archive(Protocol):
    """Keeps figures beyond any one folder, by their fingerprints."""

    def get(self, mark: str) -> Images | None: ...

    def put(self, mark: str, images: Images) -> None: ...


class Drawers:
    """Each figure is known by a fingerprint of its content. With a `niceness`, they give way to
    the caller's other work. What the `archive` has is not drawn again."""

    def __init__(self, niceness: int = 0, archive: Archive | None = None) -> None:
        self._niceness = niceness
        self._archive = archive
        self.may_fork = True
        self._found: dict[str, Images] = {}
        self._pool: ProcessPoolExecutor | None = None
        self._started: dict[str, Future[Images]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def start(self, figures: Mapping[str, Figure]) -> None:
        """Does nothing where processes would not pay, or cannot be had."""
        new = [mark for mark in figures if mark not in self._started and not self._has(mark)]
        self._pool = self._pool or self._open(len(new))
        with suppress(BrokenProcessPool):  # `finish` says so
            for mark in new:
                if self._pool:
                    self._started[mark] = self._pool.submit(_draw, figures[mark])

    def finish(self, mark: str, figure: Figure) -> Images:
        if mark in self._found:
            return self._found[mark]
        try:
            images = self._started[mark].result() if mark in self._started else _draw(figure)
        except BrokenProcessPool:
            raise ReportError(
                "A process that drew figures was killed; run `opgain report` on the folder."
            ) from None
        if self._archive:
            self._archive.put(mark, images)
        return images

    def _has(self, mark: str) -> bool:
        if self._archive and mark not in self._found and (images := self._archive.get(mark)):
            self._found[mark] = images
        return mark in self._found

    def _open(self, figures: int) -> ProcessPoolExecutor | None:
        processes = min(os.cpu_count() or 1, figures // _FIGURES_PER_PROCESS)
        if processes < 2 or not (self.may_fork and can_fork()):
            return None
        import opgain_analysis.draw  # noqa: F401  (once, and not in every process)

        context = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(processes, context, begin_fork, (self._niceness,))
