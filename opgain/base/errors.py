"""The failures that reach a user as one sentence, never as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class OpgainError(Exception):
    """The text names the file, the key and the mend."""

    exit_status = 1


class InputError(OpgainError):
    """Something the user gave, or must install, is wrong or missing."""

    exit_status = 2


class ImpossibleError(InputError):
    """Values that are valid alone but not together. A sweep lists the point and leaves it out."""


class ChangedInputError(OpgainError):
    """A file changed during a sweep. It ends the sweep, where an InputError may fail one point."""

    exit_status = 2


class RunError(OpgainError):
    """A run failed or gave a wrong answer."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Puts `place`, usually a file, before the text of an InputError raised inside."""
    try:
        yield
    except InputError as error:
        if not place or str(error).startswith(f"{place}:"):
            raise
        raise type(error)(f"{place}: {error}") from None
