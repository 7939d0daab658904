"""Shares a list of studies with a second process, as far as all of their runs are stored.

A study that simulates keeps every core busy, but one that reads the store uses only one. So this
process works from the front of the list, and a fork of it from the back until they meet. The fork
stops at the first study that lacks anything or fails, and leaves that to this process, which can
show its progress and its errors.
"""

import multiprocessing
import os
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from opgain_analysis.forks import begin_fork, can_fork

from opgain.base.stored_only import NotStored, forbid_work

_Done = TypeVar("_Done")
Task = Callable[[bool], _Done]
"""Is told whether it runs in this process, where it may show its progress."""


@contextmanager
def from_both_ends(tasks: Sequence[Task[_Done]], cores: int) -> Iterator[Iterator[_Done]]:
    """What each task gives, in their order."""
    with ExitStack() as stack:
        results = (task(True) for task in tasks)
        if cores > 1 and len(tasks) > 1 and can_fork():
            with suppress(OSError):  # no room for a process, and nothing is lost but time
                results = _from_the_front(tasks, *stack.enter_context(_forked(tasks)))
        yield results


@contextmanager
def _forked(tasks: Sequence[Task[_Done]]) -> Iterator[tuple[int, Connection]]:
    """A pipe with a byte to take for each task but the first, and one for the fork's results."""
    context = multiprocessing.get_context("fork")
    with ExitStack() as stack:
        turns, filling = os.pipe()
        stack.callback(os.close, turns)
        os.write(filling, bytes(len(tasks) - 1))
        os.close(filling)
        receiving, sending = context.Pipe(duplex=False)
        stack.enter_context(receiving)
        fork = context.Process(target=_from_the_back, args=(tasks, turns, sending))
        with sending:
            fork.start()
        stack.callback(fork.join)
        stack.callback(fork.kill)
        yield turns, receiving


def _from_the_front(
    tasks: Sequence[Task[_Done]], turns: int, results: Connection
) -> Generator[_Done, None, None]:
    yield tasks[0](True)
    done = 1
    while os.read(turns, 1):
        yield tasks[done](True)
        done += 1
    theirs: list[bytes] = []
    with suppress(EOFError, OSError):  # it was killed
        theirs = results.recv() if done < len(tasks) else []
    for task in tasks[done : len(tasks) - len(theirs)]:
        yield task(True)
    yield from map(pickle.loads, reversed(theirs))


def _from_the_back(tasks: Sequence[Task[_Done]], turns: int, results: Connection) -> None:
    begin_fork()
    forbid_work()
    done: list[bytes] = []
    with suppress(NotStored, Exception):
        while os.read(turns, 1):
            done.append(pickle.dumps(tasks[-1 - len(done)](False)))
    results.send(done)
