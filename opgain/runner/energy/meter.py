"""Gives finished runs their energy. Each question is a job, which is stored like any other."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from opgain.backends import get_backend
from opgain.backends.builtin import ANSWER
from opgain.base.errors import RunError
from opgain.base.progress import progress_bar
from opgain.devices.design import Designs
from opgain.devices.energy.shares import Question
from opgain.execution.dispatch import Dispatcher, Order
from opgain.execution.store import Store, execution_key, job_key
from opgain.execution.task import Pool
from opgain.model.design import CLOCK, CORE_CLOCK
from opgain.model.job import Job, Outcome, Probe
from opgain.model.results import Run
from opgain.runner.energy.account import Account
from opgain.runner.plan import Planner, Point
from opgain.toolchain.cache import digest

_CLOCKS = (CORE_CLOCK, CLOCK, "bus.mhz")
_METHOD = ("devices/energy", "devices/in_core/energy", "hardware/energy", "runner/energy")


@dataclass(eq=False)
class _Waiting:
    place: int
    run: Run
    account: Account
    outcomes: dict[int, Outcome] = field(default_factory=dict)


class Meter:
    def __init__(
        self,
        planner: Planner,
        designs: Designs,
        open_pool: Callable[[str, str], Pool],
        threads: int,
        progress: bool,
    ) -> None:
        """`open_pool` takes a back end's name and identity."""
        self._planner, self._designs, self._open_pool = planner, designs, open_pool
        self._threads, self._progress = threads, progress
        self._backend = get_backend("builtin")
        self._identity = self._backend.identity()

    def measured(
        self, finished: Sequence[tuple[Point, Job, Run]]
    ) -> Generator[tuple[int, Run], None, None]:
        """Each run with its energy, or else as a failure, after its place in `finished`."""
        askers: dict[str, list[tuple[_Waiting, int]]] = defaultdict(list)
        jobs: dict[str, tuple[Job, Question]] = {}
        account_of = self._planner.watch.over(Account)
        for place, (point, job, run) in enumerate(finished):
            account = account_of(point, run, self._planner.experiment.plugins, self._designs)
            waiting, job = _Waiting(place, run, account), _at_lowest_clocks(job, run)
            for number, question in enumerate(account.questions):
                asking = replace(job, core=b"", probe=Probe(digest(_method(), question.inputs)))
                key = job_key(self._identity, execution_key(asking), asking)
                jobs.setdefault(key, (asking, question))
                askers[key].append((waiting, number))
        with closing(self._answers(jobs)) as answers:
            for key, outcome, from_store in answers:
                for waiting, number in askers[key]:
                    waiting.outcomes[number] = outcome
                    if not from_store:
                        waiting.run = replace(waiting.run, from_store=False)
                    if len(waiting.outcomes) == len(waiting.account.questions):
                        yield waiting.place, self._planner.watch.over(_settled)(waiting)

    def _answers(
        self, jobs: dict[str, tuple[Job, Question]]
    ) -> Generator[tuple[str, Outcome, bool], None, None]:
        store, missing = Store.default(), {}
        for key, asking in jobs.items():
            if outcome := store.get(key):
                yield key, outcome, True
            else:
                missing[key] = asking
        orders = list(self._orders(missing))
        dispatcher: Dispatcher[str] = Dispatcher(
            self._backend,
            self._identity,
            lambda: self._open_pool(self._backend.name, self._identity),
            len(orders),
            self._planner.experiment.time_limit,
        )
        for delivery in dispatcher.deliver(orders):
            yield delivery.tag, delivery.outcome, delivery.from_store

    def _orders(self, jobs: dict[str, tuple[Job, Question]]) -> Iterator[Order[str]]:
        """Synthesises their netlists, several at a time. Runs of one design share one."""
        questions = {job.probe: question for job, question in jobs.values()}
        pool = ThreadPoolExecutor(self._threads)
        try:
            with progress_bar("Netlists for energy", self._progress and bool(jobs)) as show:
                over = self._planner.watch.over
                futures = {
                    probe: pool.submit(over(one.prepare)) for probe, one in questions.items()
                }
                for done, future in enumerate(futures.values()):
                    show(done, len(futures))
                    future.result()
        finally:
            pool.shutdown(cancel_futures=True)
        for key, (job, _) in jobs.items():
            assert job.probe
            probe = replace(job.probe, measure=futures[job.probe].result())
            yield Order(key, replace(job, probe=probe), key)


def _settled(waiting: _Waiting) -> Run:
    outcomes = dict(sorted(waiting.outcomes.items()))
    try:
        if error := next((one.error for one in outcomes.values() if one.error), None):
            raise RunError(error)
        answers = {number: json.loads(one.files[ANSWER]) for number, one in outcomes.items()}
        return replace(waiting.run, energy=waiting.account.energy(answers))
    except RunError as failure:
        return replace(waiting.run, status=str(failure), flags=(), _design=None, code_bytes=None)


def _at_lowest_clocks(job: Job, run: Run) -> Job:
    """Only the clocks' ratios change what switches, and only if a device is attached."""
    if run.read_clock:
        return job
    has_device = any(name.startswith("bus.accesses.") for name in run.counters)
    clocks = {name: int(job.machine[name]) if has_device else 1 for name in _CLOCKS}
    common = math.gcd(*clocks.values())
    lowest = {name: mhz // common for name, mhz in clocks.items()}
    return replace(job, machine={**job.machine, **lowest})


@cache
def _method() -> str:
    """A stored answer must not outlive the code that gave it."""
    package = Path(__file__).parents[2]
    files = [file for folder in _METHOD for file in sorted((package / folder).glob("*.py"))]
    return digest(*(file.read_bytes() for file in [*files, package / "backends" / "activity.py"]))
