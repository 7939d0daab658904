"""Living within `ulimit -v`, which counts what is reserved and never touched too."""

import os
import resource

NEEDED = 2 << 30
_THREAD_STACK = 2 << 20
_ARENA_MAX = -8  # glibc's name for the option of mallopt


def limit() -> int | None:
    soft, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if soft == resource.RLIM_INFINITY else soft


def economise() -> None:
    """Each thread reserves about 100 MiB, and there may be one for each of many cores."""
    if limit() is None:
        return
    import ctypes
    import threading

    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"):
        os.environ.setdefault(name, "1")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_ARENA_MAX, 1)
    threading.stack_size(_THREAD_STACK)
