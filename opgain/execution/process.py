"""The parent's side of a worker process, and a pool of them on this computer."""

import atexit
import os
import pickle
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue

from opgain.base.errors import RunError
from opgain.execution.task import Reply, Task
from opgain.execution.worker import HUNG_STATUS

PATIENCE = 10.0
"""Seconds for which a simulation may stand still."""
RETRY_PATIENCE = 3.0
"""The same while looking for the guilty job among several that hung together."""


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Process:
    """Started afresh and not forked, so the caller needs no `__main__` guard."""

    def __init__(self) -> None:
        self.surroundings = _surroundings()
        start = (
            "import sys; sys.path[:] = sys.argv[1:]; import opgain.execution.worker as w; w.main()"
        )
        self.child = subprocess.Popen(
            [sys.executable, "-c", start, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def ask(self, task: Task, patience: float) -> Reply | str:
        """The reply, or why there is none; the process has then ended."""
        assert self.child.stdin and self.child.stdout  # noqa: PT018
        try:
            self.child.stdin.write(pickle.dumps((task, patience)))
            self.child.stdin.flush()
            if task.time_limit and not _readable(self.child.stdout.fileno(), task.time_limit):
                self.end()
                return f"The run passed the time limit of {task.time_limit:g} seconds."
            reply: Reply = pickle.load(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return _cause_of_death(self.end(), patience)
        return reply

    def kill(self) -> None:
        if self.child.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.child.pid, signal.SIGKILL)

    def end(self) -> int:
        self.kill()
        for pipe in (self.child.stdin, self.child.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
        return self.child.wait()


def _readable(descriptor: int, seconds: float) -> bool:
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def _surroundings() -> object:
    """What a process inherits, and so what must be unchanged for it to be used again."""
    return os.getpid(), os.getcwd(), dict(os.environ)  # noqa: PTH109


def _cause_of_death(status: int, patience: float) -> str:
    if status == HUNG_STATUS:
        return (
            f"The simulation stood still for {patience:g} seconds; "
            "look for an endless loop in the code of an extension or device."
        )
    if status == -signal.SIGKILL:
        return "The worker process was killed, perhaps for lack of memory; run it again."
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return (
        f"The worker process crashed ({cause}); "
        "look for a fault in the code of an extension or device."
    )


# Starting a process costs more than a short run, so those that have finished wait here.
_idle: list[_Process] = []
_idle_lock = threading.Lock()


def _take_process() -> _Process:
    surroundings = _surroundings()
    with _idle_lock:
        while _idle:
            process = _idle.pop()
            if process.surroundings == surroundings and process.child.poll() is None:
                return process
            process.end()
    return _Process()


@atexit.register
def end_idle_processes() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().end()


os.register_at_fork(after_in_child=_idle.clear)


class Worker:
    """Runs tasks in a process of its own, which it replaces if it dies."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._busy = False
        self._closed = False
        self._lock = threading.Lock()

    def run(self, task: Task, patience: float | None = None) -> Reply:
        reply = self._ask(task, patience or PATIENCE)
        if isinstance(reply, Reply):
            return reply
        jobs = [job for batch in task.batches for job in batch]
        if len(jobs) == 1:
            return Reply.failure(task, reply)
        replies = [self.run(replace(task, batches=((job,),)), RETRY_PATIENCE) for job in jobs]
        return Reply(
            tuple(one.outcomes[0] for one in replies),
            sum(one.seconds for one in replies),
            all(one.stored or one.outcomes[0].error for one in replies),
        )

    def close(self) -> None:
        """May be called from another thread, to interrupt `run`."""
        with self._lock:
            self._closed = True
            process, self._process = self._process, None
            if process and self._busy:
                process.kill()
            elif process:
                with _idle_lock:
                    _idle.append(process)

    def _ask(self, task: Task, patience: float) -> Reply | str:
        with self._lock:
            if self._closed:
                raise RunError("The sweep was stopped.")
            try:
                process = self._process = self._process or _take_process()
            except OSError as error:
                raise RunError(f"Cannot start a worker ({error.strerror}); lower --jobs.") from None
            self._busy = True
        reply = process.ask(task, patience)
        with self._lock:
            self._busy = False
            if self._closed or not isinstance(reply, Reply):
                self._process = None
                process.end()
        return reply


class LocalPool:
    """Workers on this computer, each started when there is first something for it to do."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.capacity = 4 * size
        self._queue: SimpleQueue[tuple[Task, Callable[[Reply | BaseException], None]] | None]
        self._queue = SimpleQueue()
        self._workers: list[tuple[Worker, threading.Thread]] = []

    def submit(self, task: Task, done: Callable[[Reply | BaseException], None]) -> None:
        self._queue.put((task, done))
        if len(self._workers) < self.size:
            worker = Worker()
            thread = threading.Thread(target=self._feed, args=(worker,), daemon=True)
            thread.start()
            self._workers.append((worker, thread))

    def close(self) -> None:
        for worker, _ in self._workers:
            worker.close()
            self._queue.put(None)
        for _, thread in self._workers:
            thread.join()

    def _feed(self, worker: Worker) -> None:
        while item := self._queue.get():
            task, done = item
            try:
                done(worker.run(task))
            except Exception as error:
                done(error)
