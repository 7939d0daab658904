"""What a forked process must observe. Only a fork needs no `__main__` guard in the caller."""

import gc
import multiprocessing
import os
import signal
import sys
import threading


def can_fork() -> bool:
    """It is safe only without threads."""
    is_alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and is_alone


def begin_fork(niceness: int = 0) -> None:
    """A forked process shares its parent's lock on the folder, so it must not outlive it."""
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
    os.nice(niceness)
    gc.freeze()  # or each collection would walk, and so copy, all of the parent's objects
