"""What travels to a worker and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from opgain.execution.store import Store
from opgain.model.job import Job, Outcome

Batch = tuple[tuple[str, Job], ...]
"""Jobs that differ in their machine alone, each after its key in the store."""


@dataclass(frozen=True)
class Task:
    backend: str
    identity: str
    """What the back end's must be, since the jobs' keys were made with it."""
    batches: tuple[Batch, ...]
    time_limit: float | None = None
    store: Store | None = None
    """Where the worker itself keeps each outcome, the moment that it has it."""


@dataclass(frozen=True)
class Reply:
    outcomes: tuple[Outcome, ...]
    """One for each job, in order."""
    seconds: float = 0.0
    stored: bool = False

    @staticmethod
    def failure(task: Task, error: str) -> "Reply":
        return Reply(tuple(Outcome(error) for batch in task.batches for _ in batch))


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many tasks run at once."""

    @property
    def capacity(self) -> int:
        """How many tasks should be on their way, so that no worker waits."""

    def submit(self, task: Task, done: Callable[[Reply | BaseException], None]) -> None:
        """Calls `done` later, from another thread. An exception ends the sweep."""

    def close(self) -> None:
        """Stops whatever still runs."""
