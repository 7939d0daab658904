"""A progress bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_SECONDS = 30

Show = Callable[[int, int], None]
"""Takes the number of finished runs, and the total as far as it is known."""


@contextmanager
def progress_bar(label: str, enabled: bool) -> Iterator[Show]:
    if not enabled:
        yield lambda done, total: None
    elif sys.stderr.isatty() or "ipykernel" in sys.modules:
        yield from _bar(label)
    else:
        yield _log(label)


def _bar(label: str) -> Iterator[Show]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=True,
    ) as bar:
        task = bar.add_task(label)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _log(label: str) -> Show:
    last = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_SECONDS:
            last = time.monotonic()
            print(f"{label}: {done:,} of {total:,} runs", file=sys.stderr, flush=True)

    return show
