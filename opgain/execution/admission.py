"""Decides whether a Dask worker can run a sweep's tasks.

This file travels to the worker as text, since it must also run where Python or opgain is of
another version, or opgain is missing. Bytecode would crash another Python.
"""

from __future__ import annotations

import sys


def refusal(python: str, version: str, backend: str, identity: str) -> str | None:
    """Completes "The worker ...", unless it matches."""
    theirs = ".".join(map(str, sys.version_info[:2]))
    if theirs != python:
        return f"has Python {theirs}; run it with Python {python}"
    try:
        import opgain
    except ImportError:
        return f"has no opgain; install version {version} there"
    theirs = getattr(opgain, "__version__", "of no known version")
    if theirs != version:
        return f"has opgain {theirs}; install version {version} there"
    try:
        from opgain.execution.remote import backend_mismatch
    except ImportError:
        return "has another build of opgain; install the same one on both"
    return backend_mismatch(backend, identity)


def run(expected: tuple[str, str, str, str], task: bytes, *blobs: bytes) -> bytes | str:
    """The reply, or a refusal: a worker may have joined after the sweep began."""
    reason = refusal(*expected)
    if reason:
        return reason
    from opgain.execution.remote import serve

    return serve(task, blobs)
