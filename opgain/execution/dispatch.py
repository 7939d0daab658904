"""Takes jobs one by one, and gives back outcomes: from the store, or else from a pool."""

import logging
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Generic, TypeVar

from opgain.backends import Backend
from opgain.base.errors import OpgainError
from opgain.base.stored_only import begin_work
from opgain.execution.store import Store, execution_key, job_key
from opgain.execution.task import Pool, Reply, Task
from opgain.model.job import Job, Outcome

Tag = TypeVar("Tag")

_TASK_SECONDS = 0.05  # long enough to hide the cost of a message, short enough to share work
_TASK_JOBS = 256
_OPEN_BATCHES = 16


@dataclass(frozen=True, slots=True)
class Order(Generic[Tag]):
    tag: Tag
    job: Job
    family: Hashable
    """Jobs of one family take about equally long."""


@dataclass(frozen=True, slots=True)
class Delivery(Generic[Tag]):
    tag: Tag
    outcome: Outcome
    from_store: bool


_Batch = list[tuple[str, Order[Tag]]]


class Dispatcher(Generic[Tag]):
    """Everything streams, so workers are busy while later jobs are still being prepared."""

    def __init__(
        self,
        backend: Backend,
        identity: str,
        open_pool: Callable[[], Pool],
        most_jobs: int,
        time_limit: float | None = None,
    ) -> None:
        self._backend = backend
        self._identity = identity
        self._open_pool = open_pool
        self._most_jobs = most_jobs
        self._time_limit = time_limit
        self._store = Store.default()
        self._opened: Pool | None = None
        self._open_batches: dict[str, _Batch[Tag]] = {}
        self._next_task: list[_Batch[Tag]] = []
        self._next_seconds = 0.0
        self._seconds_per_job: dict[Hashable, float] = {}
        self._replies: SimpleQueue[tuple[list[_Batch[Tag]], Reply | BaseException]] = SimpleQueue()
        self._awaited = 0
        self._unsaved: list[tuple[str, Outcome]] = []

    def deliver(self, orders: Iterable[Order[Tag]]) -> Iterator[Delivery[Tag]]:
        """An outcome for each order, in no particular sequence."""
        try:
            for order in orders:
                execution = execution_key(order.job)
                key = job_key(self._identity, execution, order.job)
                if outcome := self._store.get(key):
                    yield Delivery(order.tag, outcome, from_store=True)
                else:
                    begin_work()
                    self._add(execution, key, order)
                while self._awaited and (
                    self._awaited >= self._pool.capacity or not self._replies.empty()
                ):
                    yield from self._receive()
            for batch in self._open_batches.values():
                self._queue(batch)
            self._send()
            while self._awaited:
                yield from self._receive()
        finally:
            if self._opened:
                self._opened.close()
            self._save_leftovers()

    @property
    def _pool(self) -> Pool:
        self._opened = self._opened or self._open_pool()
        return self._opened

    def _add(self, execution: str, key: str, order: Order[Tag]) -> None:
        batch = self._open_batches.setdefault(execution, [])
        batch.append((key, order))
        # A small sweep is cut finer than the back end would like, so that every worker gets some.
        share = math.ceil(self._most_jobs / (3 * self._pool.size - 2))
        if self._time_limit or len(batch) >= min(self._backend.batch_size, share):
            self._queue(self._open_batches.pop(execution))
        elif len(self._open_batches) > _OPEN_BATCHES:
            self._queue(self._open_batches.pop(next(iter(self._open_batches))))

    def _queue(self, batch: _Batch[Tag]) -> None:
        """Batches that are known to be short travel together."""
        known = self._seconds_per_job.get(batch[0][1].family, math.inf)
        seconds = math.inf if self._time_limit else max(known, _TASK_SECONDS / _TASK_JOBS)
        if seconds * len(batch) >= _TASK_SECONDS:
            self._send()
        self._next_task.append(batch)
        self._next_seconds += seconds * len(batch)
        if self._next_seconds >= _TASK_SECONDS:
            self._send()

    def _send(self) -> None:
        batches, self._next_task, self._next_seconds = self._next_task, [], 0.0
        if batches:
            jobs = tuple(tuple((key, order.job) for key, order in batch) for batch in batches)
            task = Task(self._backend.name, self._identity, jobs, self._time_limit, self._store)
            self._pool.submit(task, partial(self._note_reply, batches))
            self._awaited += 1

    def _note_reply(self, batches: list[_Batch[Tag]], reply: Reply | BaseException) -> None:
        self._replies.put((batches, reply))

    def _receive(self) -> list[Delivery[Tag]]:
        batches, reply = self._replies.get()
        self._awaited -= 1
        if isinstance(reply, BaseException):
            raise reply
        orders = [order for batch in batches for order in batch]
        deliveries = []
        for (key, order), outcome in zip(orders, reply.outcomes, strict=True):
            # A failure is not kept, since its cause may be the host's and may pass.
            if outcome.error is None:
                self._seconds_per_job[order.family] = reply.seconds / len(orders)
                if not reply.stored:
                    self._save(key, outcome)
            deliveries.append(Delivery(order.tag, outcome, from_store=False))
        return deliveries

    def _save(self, key: str, outcome: Outcome) -> None:
        try:
            self._store.put(key, outcome)
        except OSError as error:
            if not self._unsaved:
                logging.getLogger("opgain").warning(
                    "Cannot write to the store at %s (%s). Runs go on, but a repeat will simulate "
                    "them again; make room, or move the store with OPGAIN_CACHE.",
                    self._store.folder,
                    error.strerror,
                )
            self._unsaved.append((key, outcome))

    def _save_leftovers(self) -> None:
        """Keeps replies that an interruption left unread, and what the store refused before."""
        while not self._replies.empty():
            with suppress(OpgainError):
                self._receive()
        for key, outcome in self._unsaved:
            try:
                self._store.put(key, outcome)
            except OSError:
                return
