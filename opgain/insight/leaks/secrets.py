"""The seeds that stand for the secret, and a job for each."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from opgain.backends import get_backend
from opgain.base.errors import InputError, RunError
from opgain.base.wording import listed, shown
from opgain.curves.suite.case import INPUTS, PUBLIC
from opgain.experiment import Experiment
from opgain.experiment.catalogue import SuiteWorkload
from opgain.model.job import Job, Outcome
from opgain.model.workload import Launch, Params
from opgain.runner.plan import Planner

_LARGEST_SEED = 2**63 - 1
_WIDTHS = (31, 23, 31, 15)


def choose_seeds(count: int, first: int | None) -> list[int]:
    """From `first` on. Without it, half are large, for a program that uses the seed as it is."""
    if first is not None:
        return [(first + step) % (_LARGEST_SEED + 1) for step in range(count)]
    seeds = dict.fromkeys(range(1, count - count // 2 + 1))
    number = 0
    while len(seeds) < count:
        drawn = int.from_bytes(hashlib.shake_128(str(number).encode()).digest(4))
        seeds[drawn % (1 << _WIDTHS[number % len(_WIDTHS)])] = None
        number += 1
    return list(seeds)


@dataclass(frozen=True)
class Secret:
    seed: int
    params: Params
    launch: Launch


class Secrets:
    """The experiment has one point. Raises InputError if its seed cannot reach the program."""

    def __init__(self, experiment: Experiment, seeds: Sequence[int], public: Sequence[str]) -> None:
        planner = Planner(experiment, get_backend("builtin"))
        point = planner.point(next(planner.choices()))
        self._workload = experiment.workloads[point.software.workload]
        self._params, self._machine = point.software.params, point.hardware.keys
        if self._params["seed"] is None:
            raise InputError(
                f"Nothing was checked: the seed never reaches the program. {self.mend}"
            )
        self._check_public(public, seeds[-1])
        self.all = [self._secret(seed, public) for seed in seeds]
        first = self.all[0].launch
        if all(one.launch == first for one in self.all):
            raise InputError("Nothing was checked: every input is public, so none is a secret.")
        if any(
            replace(one.launch, args=first.args, stdin=first.stdin) != first for one in self.all
        ):
            raise InputError("The seed changes how the program is built, so no two runs compare.")
        words = zip(*(one.launch.args for one in self.all), strict=True)
        self._lengths = [max(len(os.fsencode(word)) for word in column) for column in words]

    @property
    def mend(self) -> str:
        if isinstance(self._workload, SuiteWorkload):
            return "Leave out the parameter scalar, and keep at least one input secret."
        return "Put {seed} in its arguments, and make the secret from that before the region."

    def job(self, secret: Secret, like: Job) -> Job:
        """Zeros after each argument put it, and the stack, at one address for every seed."""
        args = tuple(
            word + "\0" * (length - len(os.fsencode(word)))
            for word, length in zip(secret.launch.args, self._lengths, strict=True)
        )
        return replace(like, args=args, stdin=secret.launch.stdin, profile=False)

    def check(self, secret: Secret, outcome: Outcome) -> None:
        """Raises RunError if the run failed or gave a wrong answer."""
        if outcome.error is not None:
            raise RunError(outcome.error)
        if outcome.exit_code:
            raise RunError(f"The program exited with status {outcome.exit_code}.")
        verdict = self._workload.check(secret.params, outcome.stdout)
        if verdict.verified is False:
            raise RunError(f"The answer is wrong: {verdict.reason}.")

    def _secret(self, seed: int, public: Sequence[str]) -> Secret:
        params = {**self._params, "seed": seed, **({PUBLIC: " ".join(public)} if public else {})}
        return Secret(seed, params, self._workload.launch(params, self._machine))

    def _check_public(self, names: Sequence[str], seed: int) -> None:
        if not names:
            return
        if not isinstance(self._workload, SuiteWorkload):
            raise InputError(
                "--public is for the benchmarks. In your own program, only {seed} changes: give "
                "public inputs as further arguments, as in `-- {seed} 42`, or in a file."
            )
        seed += 1  # public inputs are those of seed 1, so that would not tell
        plain = self._secret(seed, ()).launch

        def is_input(name: str) -> bool:
            return name in INPUTS and self._secret(seed, [name]).launch != plain

        if unknown := [name for name in names if not is_input(name)]:
            raise InputError(
                f"{self._workload.name} has no input {shown(unknown[0])}; "
                f"choose {listed(list(filter(is_input, INPUTS)))}."
            )
