"""The failures that reach a user as one sentence, never as a traceback."""


class OpgainError(Exception):
    """The text names the file, the key and the mend."""

    exit_status = 1


class InputError(OpgainError):
    """Something the user gave, or must install, is wrong or missing."""

    exit_status = 2


class ImpossibleError(InputError):
    """Values that are valid alone but not together. A sweep lists the point and leaves it out."""


class RunError(OpgainError):
    """A run failed or gave a wrong answer."""
