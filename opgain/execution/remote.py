"""A task on its way to a Dask worker, and on that worker."""

import io
import pickle
import threading
from collections.abc import Callable, Sequence

from opgain.backends import get_backend
from opgain.base.errors import OpgainError
from opgain.execution.process import Worker
from opgain.execution.task import Task

_LARGE = 32 << 10
_POLL_SECONDS = 0.2


def pack(task: Task) -> tuple[bytes, list[bytes]]:
    """The task, and apart from it its large programs and inputs, which other tasks share."""
    blobs: dict[bytes, int] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if isinstance(value, bytes) and len(value) >= _LARGE:
                return blobs.setdefault(value, len(blobs))
            return None

    packed = io.BytesIO()
    Packer(packed).dump(task)
    return packed.getvalue(), list(blobs)


def unpack(packed: bytes, blobs: Sequence[bytes]) -> Task:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, number: int) -> bytes:
            return bytes(blobs[number])

    task: Task = Unpacker(io.BytesIO(packed)).load()
    return task


def backend_mismatch(backend: str, identity: str) -> str | None:
    try:
        if get_backend(backend).identity() == identity:
            return None
    except OpgainError as error:
        return f"cannot run the back end: {str(error).rstrip('.')}"
    return f"has another build of the back end '{backend}'; install the same one on both"


def serve(packed: bytes, blobs: Sequence[bytes]) -> bytes:
    worker, ended, is_wanted = Worker(), threading.Event(), _is_wanted()

    # Dask cannot interrupt a task. It only notes that nobody waits for it any more.
    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            if not is_wanted():
                worker.close()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        return pickle.dumps(worker.run(unpack(packed, blobs)))
    finally:
        ended.set()
        worker.close()


def _is_wanted() -> Callable[[], bool]:
    """A test of the task that this thread runs, for another thread to make."""
    from distributed import get_worker

    host = get_worker()
    state = host.state.tasks[host.get_current_task()]
    return lambda: state.state != "cancelled" and not host.status.name.startswith("clos")
