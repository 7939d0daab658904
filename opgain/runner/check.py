"""Checks answers. The plain Python reference can take longer than the simulation, so a slow
verdict is kept, under the hash of the reference's source and of all that it judged."""

import hashlib
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from opgain.curves import reference, suite
from opgain.curves.suite.benchmarks import problem_of
from opgain.execution.store import Store, make_key, sha256
from opgain.experiment.catalogue import SuiteWorkload
from opgain.model.workload import Verdict, Workload
from opgain.runner.plan import Software

SLOW_SECONDS = 0.005
QUICK_PROBLEMS = 16
"""After so many of a family, none of them slow, the store is unlikely to have the others."""


def reference_sources() -> list[Path]:
    """Every file that can decide a verdict."""
    folders = (*reference.__path__, *suite.__path__)
    return [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]


@cache
def _reference_hash() -> str:
    digest = hashlib.sha256()
    for path in reference_sources():
        digest.update(path.read_bytes())
    return digest.hexdigest()


class Checker:
    def __init__(self, known: Mapping[str, Workload]) -> None:
        self._workloads = known
        self._store = Store.default("verdicts")
        self._quick: dict[Hashable, set[Hashable] | None] = {}
        """By family, the problems so far, or None once one was slow."""
        self.check = lru_cache(4096)(self._check)

    def _check(self, software: Software, stdout: bytes) -> Verdict:
        workload = self._workloads[software.workload]
        quick = self._quick.setdefault(software.family, set())
        if not isinstance(workload, SuiteWorkload) or len(quick or ()) >= QUICK_PROBLEMS:
            return workload.check(software.params, stdout)
        # Runs of one problem share a key, since only the first of them is slow to check.
        problem = software.workload, problem_of(software.params)
        key = make_key([_reference_hash(), problem, sha256(stdout)])
        if kept := self._store.read(key, lambda entry: Verdict(True, entry["output"])):
            self._quick[software.family] = None
            return kept
        start = time.thread_time()
        verdict = workload.check(software.params, stdout)
        if time.thread_time() - start < SLOW_SECONDS:
            if quick is not None:
                quick.add(problem)
        elif verdict.verified:
            self._quick[software.family] = None
            with suppress(OSError):  # nothing is lost but time
                self._store.write(key, {"output": dict(verdict.output)})
        return verdict
