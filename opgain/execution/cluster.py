"""Workers on a Dask cluster. A task carries all that it needs, so no file system is shared."""

import inspect
import logging
import pickle
import sys
import threading
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from opgain.base.errors import InputError, RunError
from opgain.base.version import VERSION
from opgain.execution import admission
from opgain.execution.remote import pack
from opgain.execution.task import Reply, Task

CONNECT_SECONDS = 10
_NOISY_LOGGERS = ("distributed", "distributed.client", "tornado.application", "asyncio")
_LEAST_CAPACITY = 512  # an adaptive cluster grows only for tasks that it can see


PYTHON = ".".join(map(str, sys.version_info[:2]))
_SOURCE = inspect.getsource(admission)
# Only built-in functions, text and bytes travel, which any Python can read.
_CALL = "exec(source, scope) or scope[function](*arguments, *blobs)"


def _scope(function: str, *arguments: object) -> dict[str, object]:
    return {"source": _SOURCE, "scope": {}, "function": function, "arguments": arguments}


class _Blobs:
    """Large programs and inputs. The cluster has one copy of each while a task needs it."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._futures: dict[bytes, Any] = {}
        self._users: Counter[bytes] = Counter()
        self._lock = threading.Lock()

    def take(self, blobs: Sequence[bytes]) -> list[Any]:
        with self._lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            for blob in blobs:
                if blob not in self._futures:
                    # Unlike scattered data, a task's result survives the loss of its worker.
                    self._futures[blob] = self._client.submit(bytes, blob, pure=False)
            self._users.update(blobs)
            return [self._futures[blob] for blob in blobs]

    def give_back(self, blobs: Sequence[bytes]) -> None:
        with self._lock:
            for blob in blobs:
                self._users[blob] -= 1
                if not self._users[blob]:
                    del self._users[blob], self._futures[blob]


class ClusterPool:
    def __init__(self, scheduler: object, backend: str, identity: str) -> None:
        """`scheduler` is an address, or a Dask client, which stays open."""
        self._futures: set[Any] = set()
        self._expected = (PYTHON, VERSION, backend, identity)
        with ExitStack() as stack:
            self._client: Any = scheduler
            if isinstance(scheduler, str):
                self._client = stack.enter_context(_connection(scheduler))
            elif not hasattr(scheduler, "submit"):
                raise InputError("The scheduler must be an address or a Dask client.")
            self.size = max(self._count_threads(), 1)
            self._resources = stack.pop_all()
        self._blobs = _Blobs(self._client)
        self.capacity = max(4 * self.size, _LEAST_CAPACITY)

    def submit(self, task: Task, done: Callable[[Reply | BaseException], None]) -> None:
        packed, blobs = pack(replace(task, store=None))
        # Bound here, because Dask would search arguments for tasks of its own.
        call = partial(eval, _CALL, _scope("run", self._expected, packed))
        try:
            shared = {"blobs": self._blobs.take(blobs)}
            future = self._client.submit(call, shared, key=f"opgain-{uuid.uuid4().hex}")
        except Exception as error:
            raise _lost(error) from None
        self._futures.add(future)
        future.add_done_callback(lambda _: done(self._collect(future, task, blobs)))

    def close(self) -> None:
        futures, self._futures = list(self._futures), set()
        with self._resources:
            if futures and self._client.status == "running":
                self._client.cancel(futures)

    def _count_threads(self) -> int:
        try:
            check = partial(eval, _CALL, _scope("refusal", *self._expected), {"blobs": ()})
            reasons = self._client.run(check)
            threads: int = sum(self._client.nthreads().values())
        except OSError as error:
            raise _lost(error) from None
        for address, reason in sorted(reasons.items()):
            if reason:
                raise InputError(f"The worker at {address} {reason}.")
        if not threads:
            logging.getLogger("opgain").warning("The cluster has no workers yet; waiting for one.")
        return threads

    def _collect(self, future: Any, task: Task, blobs: Sequence[bytes]) -> Reply | BaseException:
        from distributed import KilledWorker

        try:
            reply: bytes | str = future.result()
        except KilledWorker:
            return Reply.failure(task, "Each worker of the cluster that took this run died.")
        except BaseException as error:  # Dask's CancelledError is no Exception
            return _lost(error)
        finally:
            self._futures.discard(future)
            future.release()
            self._blobs.give_back(blobs)
        if isinstance(reply, str):
            return InputError(f"A worker of the cluster {reply}.")
        unpacked: Reply = pickle.loads(reply)
        return unpacked


@contextmanager
def _connection(address: str) -> Iterator[Any]:
    """A client of our own. Dask is muted, since it logs tracebacks for what we report."""
    with ExitStack() as stack:
        client = _connect(address)
        for logger in map(logging.getLogger, _NOISY_LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        stack.callback(client.close)
        yield client


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'opgain[cluster]'.") from None
    connect: Any = Client
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")  # we refuse those that matter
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
