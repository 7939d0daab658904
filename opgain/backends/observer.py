"""Runs jobs on the built-in simulator, as seen by an observer of time and addresses."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from opgain.backends.builtin import witness_job
from opgain.base.compiled import load_simulator
from opgain.base.errors import RunError
from opgain.model.job import Job, Outcome

if TYPE_CHECKING:
    from opgain import _simulator
else:
    _simulator = load_simulator()


@dataclass(frozen=True)
class Observation:
    outcome: Outcome
    saw_region: bool
    digests: bytes
    """64 bits for each site that was known by then."""
    transfers: Mapping[int, Sequence[int]]
    """Digests of DMA's addresses, by the site of the last store to a device."""
    all_transfers: Sequence[int]

    def digest(self, site: int) -> int:
        return int.from_bytes(self.digests[8 * site : 8 * site + 8])

    def without_output(self) -> "Observation":
        return replace(self, outcome=replace(self.outcome, stdout=b"", stderr=b"", written={}))


class Observer:
    """Of jobs that differ in their input alone. Without a region, it sees all that are marked."""

    def __init__(self, region: int | None, whole_program: bool = False) -> None:
        self._region, self.whole_program = region, whole_program
        self._survey = _simulator.Survey()

    def sites(self) -> list[tuple[int, str]]:
        """The address and kind of each, as in simulator/leaks/event.hpp."""
        return self._survey.sites()

    def observe(self, job: Job) -> Observation:
        witness = self._witness()
        outcome = witness_job(job, witness)
        digests = self._survey.take_digests()
        return Observation(
            outcome, witness.saw_region, digests, witness.transfers, witness.all_transfers
        )

    def sample(self, job: Job, blocks: int) -> tuple[int, bool]:
        """A digest of the values that the first blocks work on, and whether they were all."""
        witness = self._witness(sampled_blocks=blocks)
        outcome = witness_job(job, witness)
        if outcome.error is not None and not witness.is_cut_short:
            raise RunError(outcome.error)
        return witness.sample, not witness.is_cut_short

    def compare(self, first: Job, second: Job) -> list[tuple[int, str, list[int]]]:
        """Runs two observed jobs side by side. Gives each difference's site, name and calls."""
        # A further byte makes a library of its own, so that no static variable is shared.
        copies = tuple(replace(one, library=one.library + b"\0") for one in second.plugins)
        jobs = first, replace(second, plugins=copies)
        channels = _simulator.Channel(), _simulator.Channel()
        with ThreadPoolExecutor(3) as pool:
            try:
                runs = pool.map(self._send, jobs, channels)
                differences = pool.submit(self._survey.compare, *channels).result()
            finally:
                for channel in channels:
                    channel.close()
            if error := next(filter(None, runs), None):
                raise RunError(error)
        return [(it.site, it.what, it.calls) for it in differences]

    def _send(self, job: Job, channel: "_simulator.Channel") -> str | None:
        try:
            return witness_job(job, self._witness(channel)).error
        finally:
            channel.close()

    def _witness(
        self, channel: "_simulator.Channel | None" = None, sampled_blocks: int = 0
    ) -> "_simulator.Witness":
        return _simulator.Witness(
            self._survey, self._region, self.whole_program, channel, sampled_blocks
        )
