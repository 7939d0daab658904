"""Workers on a Dask cluster. A task carries all that it needs, so no file system is shared."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from opgain.backends import get_backend
from opgain.base.errors import InputError, OpgainError, RunError
from opgain.base.version import VERSION
from opgain.execution.process import Worker
from opgain.execution.task import Reply, Task

CONNECT_SECONDS = 10
_LEAST_CAPACITY = 512  # an adaptive cluster grows only for tasks that it can see


def _mismatch_finder(backend: str, identity: str) -> Callable[[], str | None]:
    """A check to run on a worker. Being a closure it travels as code, and so it also runs where
    opgain is missing or of another version."""
    version = VERSION

    def mismatch() -> str | None:
        try:
            import opgain
        except ImportError:
            return f"has no opgain; install version {version} there"
        theirs = getattr(opgain, "__version__", "of no known version")
        if theirs != version:
            return f"has opgain {theirs}; install version {version} there"
        from opgain.execution.cluster import backend_mismatch

        return backend_mismatch(backend, identity)

    return mismatch


def backend_mismatch(backend: str, identity: str) -> str | None:
    try:
        if get_backend(backend).identity() == identity:
            return None
    except OpgainError as error:
        return f"cannot run the back end: {str(error).rstrip('.')}"
    return f"has another build of the back end '{backend}'; install the same one on both"


def _run_remotely(mismatch: Callable[[], str | None], task: Task) -> Reply | str:
    # A worker may have joined after the sweep began.
    if reason := mismatch():
        return reason
    worker = Worker()
    try:
        return worker.run(task)
    finally:
        worker.close()


class ClusterPool:
    def __init__(self, scheduler: object, backend: str, identity: str) -> None:
        """`scheduler` is an address, or a Dask client, which stays open."""
        self._owned = isinstance(scheduler, str)
        self._client: Any = _connect(scheduler) if isinstance(scheduler, str) else scheduler
        if not hasattr(self._client, "submit"):
            raise InputError("The scheduler must be an address or a Dask client.")
        self._futures: set[Any] = set()
        self._mismatch = _mismatch_finder(backend, identity)
        try:
            self.size = max(self._count_threads(), 1)
        except BaseException:
            self.close()
            raise
        self.capacity = max(4 * self.size, _LEAST_CAPACITY)

    def submit(self, task: Task, done: Callable[[Reply | BaseException], None]) -> None:
        # Bound here, because Dask would search arguments for tasks of its own.
        call = partial(_run_remotely, self._mismatch, replace(task, store=None))
        try:
            future = self._client.submit(call, pure=False)
        except Exception as error:
            raise _lost(error) from None
        self._futures.add(future)
        future.add_done_callback(lambda _: done(self._collect(future, task)))

    def close(self) -> None:
        futures, self._futures = list(self._futures), set()
        if self._owned:
            self._client.close()
        elif futures and self._client.status == "running":
            self._client.cancel(futures)

    def _count_threads(self) -> int:
        try:
            reasons = self._client.run(self._mismatch)
            threads: int = sum(self._client.nthreads().values())
        except OSError as error:
            raise _lost(error) from None
        for address, reason in sorted(reasons.items()):
            if reason:
                raise InputError(f"The worker at {address} {reason}.")
        if not threads:
            logging.getLogger("opgain").warning("The cluster has no workers yet; waiting for one.")
        return threads

    def _collect(self, future: Any, task: Task) -> Reply | BaseException:
        from distributed import KilledWorker

        try:
            reply: Reply | str = future.result()
        except KilledWorker:
            return Reply.failure(task, "Each worker of the cluster that took this run died.")
        except BaseException as error:  # Dask's CancelledError is no Exception
            return _lost(error)
        finally:
            self._futures.discard(future)
            future.release()
        return InputError(f"A worker of the cluster {reply}.") if isinstance(reply, str) else reply


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'opgain[cluster]'.") from None
    connect: Any = Client
    try:
        return connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"No Dask scheduler answers at '{address}'; give the address that `dask scheduler` "
            "prints, such as tcp://HOST:8786."
        ) from None


def _lost(error: BaseException) -> RunError:
    cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
    return RunError(
        f"The cluster failed ({cause}). Finished points are stored; run the sweep again."
    )
