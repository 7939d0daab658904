"""Lets a process use what is stored, and stops it before it would build or simulate anything."""

from threading import Event

_forbidden = Event()


class NotStored(BaseException):
    """No error, so nothing on the way may take it for a failed run or a failed build."""


def forbid_work() -> None:
    """For the rest of this process."""
    _forbidden.set()


def begin_work() -> None:
    if _forbidden.is_set():
        raise NotStored
