"""The failure that reaches a user as one sentence."""


class ReportError(Exception):
    """The folder cannot be read, or a plot cannot be drawn as it was asked for."""
