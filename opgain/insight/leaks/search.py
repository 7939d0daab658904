"""Runs a program on each secret, and then compares the runs that differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Unpack

from opgain.backends.observer import Observation, Observer
from opgain.base.errors import InputError, RunError
from opgain.insight.inspection import RunOptions
from opgain.insight.leaks.findings import OPERANDS, SELECTION, Difference, Finding, locate
from opgain.insight.leaks.pairs import Pairing
from opgain.insight.leaks.secrets import Secrets, choose_seeds
from opgain.model.job import Job, Region
from opgain.model.results import OK
from opgain.runner.one_run import measure_point, plan_job, single_point, source_map
from opgain.workloads.words import Words

DEFAULT_SECRETS = 16
MOST_SECRETS = 4096
_SAMPLES = ((1 << 12, None), (1 << 18, 3), (1 << 63, None))
"""So many blocks, of so many secrets. Sampling is slow, and the first blocks nearly always tell."""


@dataclass(frozen=True)
class Leaks:
    leaks: tuple[Finding, ...]
    cautions: tuple[Finding, ...]
    """Divisions of secret operands that took the same time for these secrets."""
    seeds: tuple[int, ...]
    regions: tuple[int, ...]
    """Empty if the program marks none, and so was compared whole."""
    cycles: tuple[int, int]
    """The fewest and the most of the first of them."""
    has_lines: bool


def leaks(
    workload: Words,
    *,
    secrets: int = DEFAULT_SECRETS,
    public: Sequence[str] = (),
    region: int | None = None,
    **options: Unpack[RunOptions],
) -> Leaks:
    """Compares the marked regions of runs on several seeds. The options are those of `run`.

    `public` names inputs of a benchmark that stay fixed. Raises InputError if the seed changes
    nothing in the regions, and RunError if a run fails or answers wrongly.
    """
    if not 2 <= secrets <= MOST_SECRETS:
        raise InputError(f"Choose from 2 to {MOST_SECRETS:,} secrets, not {secrets}.")
    experiment = single_point(workload, **options)
    is_given = "seed" in (options.get("params") or ())
    seeds = choose_seeds(secrets, int(experiment.values("seed")[0]) if is_given else None)
    experiment = experiment.override(params={"seed": seeds[0]})
    inputs = Secrets(experiment, seeds, public)
    measured = measure_point(experiment, "builtin")
    if measured.status != OK:
        raise RunError(measured.status)
    if region is not None and region not in measured.regions:
        known = ", ".join(map(str, sorted(measured.regions)))
        raise InputError(f"The program has no region {region}; it has {known}.")
    search = _Search(inputs, plan_job(experiment, measured=measured), region)
    differences = search.differences()
    found = [it for it in differences if it.what not in (OPERANDS, SELECTION)]
    if not differences and not search.works_on_the_seed():
        raise InputError(
            f"Nothing was checked: the marked code worked on the same values for all {secrets} "
            f"seeds. {inputs.mend}"
        )
    slow = {it.address for it in found}
    doubtful = [it for it in differences if it.what == OPERANDS and it.address not in slow]
    where = source_map(experiment, measured) if found or doubtful else None
    cycles = [run.outcome.regions[search.regions[0]].cycles for run in search.runs]
    return Leaks(
        tuple(locate(found, where)) if where else (),
        tuple(locate(doubtful, where)) if where else (),
        tuple(seeds),
        () if search.observer.whole_program else tuple(search.regions),
        (min(cycles), max(cycles)),
        where is None or where.has_lines,
    )


class _Search:
    def __init__(self, inputs: Secrets, job: Job, region: int | None) -> None:
        self._inputs, self._like = inputs, job
        self.observer = Observer(region)
        self.runs = list(map(self._observe, range(len(inputs.all))))
        if not any(run.saw_region for run in self.runs):
            self.observer = Observer(region, whole_program=True)
            self.runs = list(map(self._observe, range(len(inputs.all))))
        self._sites = self.observer.sites()
        marked = [
            number
            for number, it in sorted(self.runs[0].outcome.regions.items())
            if region in (None, number)
            and it.instructions != self.runs[0].outcome.total_instructions
            and all(number in run.outcome.regions for run in self.runs)
        ]
        self.regions = marked or [0]

    def differences(self) -> list[Difference]:
        pairing = Pairing([run.digests for run in self.runs], [kind for _, kind in self._sites])
        found: list[Difference] = []
        explained: set[int] = set()
        while pair := pairing.take(explained):
            for site, what, calls in self.observer.compare(*map(self._job, pair)):
                found.append(self._difference(what, site, pair, calls))
                explained |= set() if what == SELECTION else {site}
        if pairing.must_leak and not _has_leak(found):
            raise RunError("The program ran differently when it ran again on the same seeds.")
        found += self._transfers()
        return found + ([] if _has_leak(found) else list(self._unexplained_times(found)))

    def works_on_the_seed(self) -> bool:
        for blocks, most in _SAMPLES:
            first, is_whole = self.observer.sample(self._job(0), blocks)
            others = range(1, len(self.runs))[:most]
            if any(self.observer.sample(self._job(run), blocks)[0] != first for run in others):
                return True
            if is_whole and most is None:
                break
        return False

    def _job(self, run: int) -> Job:
        return self._inputs.job(self._inputs.all[run], self._like)

    def _observe(self, run: int) -> Observation:
        secret, observed = self._inputs.all[run], self.observer.observe(self._job(run))
        try:
            self._inputs.check(secret, observed.outcome)
        except RunError as error:
            is_large = self._inputs.all[0].seed == 1 and secret.seed > len(self._inputs.all)
            advice = " If it takes only small seeds, add -p seed=1." if is_large else ""
            raise RunError(f"With seed {secret.seed}: {error}{advice}") from None
        return observed.without_output()

    def _difference(
        self, what: str, site: int, pair: tuple[int, int], calls: Sequence[int] = ()
    ) -> Difference:
        first, second = (self._inputs.all[run].seed for run in pair)
        return Difference(what, self._sites[site][0], tuple(calls), (first, second))

    def _transfers(self) -> Iterator[Difference]:
        """DMA, by the store that came before it, where that store itself did not differ."""
        first = self.runs[0]
        for run, other in enumerate(self.runs):
            if other.all_transfers == first.all_transfers:
                continue
            for site in first.transfers.keys() | other.transfers.keys():
                differs = first.transfers.get(site) != other.transfers.get(site)
                if differs and first.digest(site) == other.digest(site):
                    yield self._difference("dma", site, (0, run))

    def _unexplained_times(self, found: Sequence[Difference]) -> Iterator[Difference]:
        """A device whose work the core never awaits, or conditions that only count together."""
        devices = [site for site, (_, kind) in enumerate(self._sites) if kind == "device"]
        for number in self.regions:
            first, *others = (run.outcome.regions[number] for run in self.runs)
            for run, other in enumerate(others, 1):
                if devices and _counters(first, "busy") != _counters(other, "busy"):
                    yield self._difference("device", devices[0], (0, run))
                    return
                if first.cycles != other.cycles and _counters(first, "mis") == _counters(
                    other, "mis"
                ):
                    yield from (it._replace(what="condition") for it in found if _selects(it))
                    return


def _selects(difference: Difference) -> bool:
    return difference.what == SELECTION


def _has_leak(differences: Sequence[Difference]) -> bool:
    return any(it.what not in (OPERANDS, SELECTION) for it in differences)


def _counters(region: Region, word: str) -> dict[str, int]:
    return {name: count for name, count in region.counters.items() if word in name}
