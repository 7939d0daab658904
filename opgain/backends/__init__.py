"""The simulators that can run a job."""

from collections.abc import Sequence
from typing import Protocol

from opgain.base.errors import InputError
from opgain.base.wording import listed
from opgain.model.job import Job, Machine, Outcome

BACKENDS = ("builtin", "gem5", "rtl")


class Backend(Protocol):
    name: str
    default_machine: str
    batch_size: int
    """How many jobs that differ in their machine alone are best given to one `run`."""
    has_real_core: bool
    """Whether a job must bring a core that has its program's extensions built in."""
    gives_energy: bool
    """Whether the built-in simulator, which records what switches, runs a job just as it does."""

    def identity(self) -> str:
        """Changes whenever results could. Raises InputError if the back end cannot run."""

    def check(self, machine: Machine) -> None:
        """Raises ImpossibleError for a value that this back end cannot honour."""

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        """An outcome for each job, in order. A failed job is an outcome, not an exception."""

    def heartbeat(self) -> int | None:
        """Keeps changing while `run` makes progress in another thread. None if it cannot tell."""


def get_backend(name: str, keeps_work: bool = False) -> Backend:
    """With `keeps_work` it may use what it has worked out for one job to speed up the next."""
    if name == "builtin":
        from opgain.backends.builtin import KEPT_BYTES, BuiltinBackend

        return BuiltinBackend(kept_bytes=KEPT_BYTES if keeps_work else 0)
    if name == "gem5":
        from opgain.backends.gem5 import Gem5Backend

        return Gem5Backend()
    if name == "rtl":
        from opgain.backends.rtl import RtlBackend

        return RtlBackend()
    raise InputError(f"There is no back end '{name}'; choose {listed(BACKENDS)}.")
