"""The worker process: tasks come in on standard input, and replies go out.

Native code runs only here, so an extension that crashes or hangs costs one point and no more.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Sequence
from functools import cache

from opgain.backends import Backend, get_backend
from opgain.base.errors import OpgainError, RunError
from opgain.base.paths import cache_dir
from opgain.execution.task import Reply, Task
from opgain.model.job import Job, Outcome

HUNG_STATUS = 124
_TICK = 0.25


def _place_in_python() -> tuple[int, int]:
    """Where the main thread is. Reading a large ELF file is progress too."""
    frame = sys._current_frames()[threading.main_thread().ident or 0]
    return id(frame.f_code), frame.f_lasti


class _Watchdog(threading.Thread):
    """Ends the process when its simulation stands still, or when its parent is gone."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.parent = os.getppid()
        self.watched: tuple[Backend, float] | None = None
        """The back end that is running, and for how many seconds it may stand still."""

    def run(self) -> None:
        last, still = None, 0.0
        while os.getppid() == self.parent:
            time.sleep(_TICK)
            watched = self.watched
            count = watched[0].heartbeat() if watched else None
            beat = None if count is None else (count, _place_in_python())
            # Ticks are counted and the clock is not read, so a suspended process is not hung.
            still = still + _TICK if beat is not None and beat == last else 0.0
            last = beat
            if watched and still >= watched[1]:
                os._exit(HUNG_STATUS)
        os.killpg(0, signal.SIGKILL)  # the group holds this process and its gem5, if any


@cache
def _backend(name: str, identity: str) -> Backend:
    backend = get_backend(name, keeps_work=True)
    if backend.identity() != identity:
        raise RunError(f"The back end {name} was rebuilt while opgain ran; start opgain again.")
    return backend


def _simulate(task: Task, jobs: Sequence[Job], watchdog: _Watchdog, wait: float) -> list[Outcome]:
    try:
        backend = _backend(task.backend, task.identity)
        watchdog.watched = (backend, wait)
        return backend.run(jobs)
    except Exception as error:
        if len(jobs) > 1:
            return [one for job in jobs for one in _simulate(task, [job], watchdog, wait)]
        if isinstance(error, OpgainError):
            return [Outcome(str(error))]
        if isinstance(error, OSError) and error.strerror:
            place = error.filename or f"the cache at {cache_dir()} or the temporary folder"
            return [Outcome(f"The back end cannot use {place} ({error.strerror}).")]
        return [Outcome(f"The back end failed with {type(error).__name__}: {error}.")]
    finally:
        watchdog.watched = None


def _serve(task: Task, watchdog: _Watchdog, patience: float) -> Reply:
    start = time.perf_counter()
    outcomes = []
    stored = task.store is not None
    for batch in task.batches:
        keys, jobs = zip(*batch, strict=True)
        for key, outcome in zip(keys, _simulate(task, jobs, watchdog, patience), strict=True):
            outcomes.append(outcome)
            if task.store and outcome.error is None:
                try:
                    task.store.put(key, outcome)
                except OSError:
                    stored = False
    return Reply(tuple(outcomes), time.perf_counter() - start, stored)


def main() -> None:
    tasks, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # An extension may print, or read: keep it away from the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    watchdog = _Watchdog()
    watchdog.start()
    try:
        while True:
            task, patience = pickle.load(tasks)
            replies.write(pickle.dumps(_serve(task, watchdog, patience)))
            replies.flush()
    except (EOFError, pickle.UnpicklingError, BrokenPipeError):
        os._exit(0)  # the parent has no more use for this process
