"""The built-in simulator as a back end."""

import dataclasses
import json
import math
import os
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from opgain.backends.libraries import loadable_path
from opgain.base.compiled import load_simulator
from opgain.base.errors import OpgainError, RunError
from opgain.base.keys import Value
from opgain.model.job import ErrorKind, FunctionCost, Job, Machine, Outcome, Region
from opgain.model.location import UNNAMED
from opgain.model.machine import check_resolved, isa_of
from opgain.model.profile import NO_ROOM, CallCost, InstructionCost, Profile, StackCost
from opgain.targets.program import Function, name_at

if TYPE_CHECKING:
    from opgain import _simulator
    from opgain._simulator import (
        Activity,
        Block,
        ExcerptRequest,
        Excerpts,
        Inspection,
        KeptWork,
        Result,
    )
else:
    _simulator = load_simulator()

STALL_CAUSES = tuple(_simulator.CAUSES)
MEMO_BYTES = 192 << 20
"""For remembered timings, shared by the machines that run together. When a machine's outgrow its
share, they are learnt afresh."""
KEPT_BYTES = 32 << 20
"""For what a worker keeps from one job to the next."""
TRANSLATE_AFTER = 32
"""Runs of a block in the interpreter, which cost about as much as turning it into host code."""
ANSWER = "probe.json"
"""The file in which an outcome has the figures of its probe."""
_NO_REGION = _NONE = 0xFFFF_FFFF


class BuiltinBackend:
    name = "builtin"
    default_machine = "xscale"
    batch_size = 16
    has_real_core = False
    gives_energy = True
    kept: "KeptWork | None" = None
    _is_probing = False

    def __init__(
        self,
        memo_bytes: int = MEMO_BYTES,
        translate_after: int | None = TRANSLATE_AFTER,
        kept_bytes: int = 0,
    ) -> None:
        """With `memo_bytes` 0 the plain model times every instruction, and with `translate_after`
        None the interpreter runs them all: slower, no different. With `kept_bytes`, a job starts
        from the blocks and memos of this object's earlier jobs: faster, no different, and for one
        thread at a time."""
        self.kept = _simulator.KeptWork(kept_bytes) if kept_bytes else None
        self._translate_after = translate_after
        self._memo_bytes = memo_bytes

    def identity(self) -> str:
        return f"builtin {_simulator.SOURCE_HASH[:16]}"

    def check(self, machine: Machine) -> None:
        """Every valid machine can be modelled."""

    def heartbeat(self) -> int | None:
        return None if self._is_probing else _simulator.heartbeat()

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        for group in _groups(jobs):
            machines = [jobs[index].machine for index in group]
            outcomes.update(zip(group, self._run_once(jobs[group[0]], machines), strict=True))
        return [outcomes[index] for index in range(len(jobs))]

    def log_retirements(self, job: Job) -> tuple[Outcome, bytes]:
        """Without the memo. The log holds each instruction's address and cycle, in 32 bits each."""
        core = self._core_library(job, [job.machine])
        inspection = _simulator.Inspection(_NO_REGION, False, 0, 0, logs_retirements=True)
        started = time.thread_time()
        (result,) = _simulate(job, [job.machine], 0, inspection, core)
        return _outcome(job, result, time.thread_time() - started), result.retirements

    def _core_library(self, job: Job, machines: Sequence[Machine]) -> bytes:
        """The path of a Verilated core that takes the models' place, or nothing."""
        return b""

    def _run_once(self, job: Job, machines: Sequence[Machine]) -> list[Outcome]:
        if job.probe:
            return [self._probe(dataclasses.replace(job, machine=one)) for one in machines]
        try:
            _program_of(job)  # reading it is no part of the time
            core = self._core_library(job, machines)
            started = time.thread_time()
            results = _simulate(
                job, machines, self._memo_bytes, None, core, self._translate_after, kept=self.kept
            )
        except OpgainError as error:
            return [Outcome(error=str(error))] * len(machines)
        seconds = (time.thread_time() - started) / len(machines)
        return [_outcome(job, result, seconds) for result in results]

    def _probe(self, job: Job) -> Outcome:
        measure = job.probe and job.probe.measure
        assert measure
        started, self._is_probing = time.thread_time(), True
        try:
            answer = json.dumps(list(measure(dataclasses.replace(job, probe=None)))).encode()
        except OpgainError as error:
            return Outcome(error=str(error))
        finally:
            self._is_probing = False
        return Outcome(files={ANSWER: answer}, host_seconds=time.thread_time() - started)


def inspect_job(job: Job, region: int, skip: int, count: int) -> "Result":
    """Costs by address in a region that is not empty, and the stages of a window of it."""

    def attempt(whole_program: bool) -> "Result":
        inspection = _simulator.Inspection(region, whole_program, skip, count)
        return _simulate(job, [job.machine], 0, inspection)[0]

    marked = attempt(whole_program=False)
    return marked if marked.costs else attempt(whole_program=True)


def blocks_of(job: Job, region: int = 0) -> "list[Block]":
    """Each block that ran in the region, with its actions and how often it ran.

    Blocks overlap where code is entered or left in the middle. The marks are in none.
    """
    (result,) = _simulate(job, [job.machine], MEMO_BYTES, lists_blocks=True)
    if result.error is not None:
        raise RunError(result.error.decode(errors="replace"))
    if region not in result.regions:
        raise RunError(f"The program has no region {region}.")
    return result.regions[region].blocks


def excerpts_of(
    job: Job,
    wanted: Sequence[tuple[int, int, int]] = (),
    longest_block: int = 1,
    warm_up: int = 0,
    follows_modules: bool = False,
) -> "Excerpts":
    """Parts of a run on a two-stage core. simulator/run/excerpts.hpp explains the arguments."""
    request = _simulator.ExcerptRequest(wanted, longest_block, warm_up, follows_modules)
    (result,) = _simulate(job, [job.machine], MEMO_BYTES, excerpts=request)
    if result.error is not None:
        raise RunError(result.error.decode(errors="replace"))
    return result.excerpts


def record_activity(
    job: Job, tap: tuple[Sequence[str], bool, bool, Sequence[tuple[int, int]]] | None = None
) -> "tuple[Outcome, Activity]":
    """`tap` has the arguments of `Activity.tap`. Raises RunError if the job fails."""
    activity, translate_after = _simulator.Activity(), None if tap else TRANSLATE_AFTER
    if tap:
        activity.tap(*tap)
    (result,) = _simulate(
        job, [job.machine], MEMO_BYTES, translate_after=translate_after, activity=activity
    )
    if result.error is not None:
        raise RunError(result.error.decode(errors="replace"))
    return _outcome(job, result, 0), activity


def witness_job(job: Job, witness: "_simulator.Witness") -> Outcome:
    (result,) = _simulate(job, [job.machine], MEMO_BYTES, witness=witness)
    return _outcome(job, result, 0)


def _simulate(
    job: Job,
    machines: Sequence[Machine],
    memo_bytes: int,
    inspection: "Inspection | None" = None,
    core_library: bytes = b"",
    translate_after: int | None = TRANSLATE_AFTER,
    lists_blocks: bool = False,
    excerpts: "ExcerptRequest | None" = None,
    activity: "Activity | None" = None,
    witness: "_simulator.Witness | None" = None,
    kept: "KeptWork | None" = None,
) -> "list[Result]":
    """Runs the job on each of the machines, in place of its own."""
    settings = [_settings(tuple(each), *each.values()) for each in machines]
    return _simulator.run(
        _program_of(job),
        settings,
        [os.fsencode(argument) for argument in ("program", *job.args)],
        job.stdin,
        [(loadable_path(plugin), dict(plugin.parameters)) for plugin in job.plugins],
        job.instruction_limit,
        job.profile,
        math.ceil(memo_bytes / len(machines)),
        inspection,
        [(os.fsencode(name), content) for name, content in job.files.items()],
        core_library,
        translate_after,
        lists_blocks,
        excerpts,
        activity,
        witness=witness,
        kept=kept,
    )


@lru_cache(maxsize=256, typed=True)
def _settings(names: tuple[str, ...], *values: Value) -> _simulator.Settings:
    given = dict(zip(names, values, strict=True))
    machine = {name: value for name, value in given.items() if value is not None}
    machine["core.isa"] = isa_of(given)
    check_resolved(machine)
    return _simulator.Settings(machine)


def _groups(jobs: Sequence[Job]) -> list[list[int]]:
    """The indices of jobs that differ in their machine alone, and not in its instruction set."""
    groups: list[tuple[dict[str, object], list[int]]] = []
    for index, job in enumerate(jobs):
        rest = vars(job) | {"machine": isa_of(job.machine)}
        members = next((members for leader, members in groups if leader == rest), None)
        if members is None:
            groups.append((rest, [index]))
        else:
            members.append(index)
    return [members for _, members in groups]


def _program_of(job: Job) -> _simulator.Program:
    return _program(job.elf, isa_of(job.machine), job.stack_bytes, job.heap_bytes, job.profile)


@lru_cache(maxsize=64)
def _program(
    elf: bytes, isa: str, stack_bytes: int, heap_bytes: int, profile: bool
) -> _simulator.Program:
    from opgain.targets.elf import (
        read_program,  # pyelftools is slow to import, and a stored run needs none
    )

    program = read_program(elf, isa=isa)
    functions = _shown_functions(elf) if profile else program.functions
    return _simulator.Program(program.entry, program.segments, functions, stack_bytes, heap_bytes)


def _shown_functions(elf: bytes) -> tuple[Function, ...]:
    from opgain.targets.names import shown_functions  # it too imports pyelftools

    return shown_functions(elf)


def _outcome(job: Job, result: "Result", seconds: float) -> Outcome:
    error, functions = result.error, _shown_functions(job.elf) if job.profile else ()
    kind, word = result.error_kind
    return Outcome(
        error=None if error is None else error.decode(errors="replace"),
        exit_code=result.exit_code,
        stdout=result.stdout,
        stderr=result.stderr,
        regions={number: _region(region, functions) for number, region in result.regions.items()},
        total_instructions=result.instructions if error is None else None,
        host_seconds=seconds,
        error_kind=ErrorKind(kind),
        undefined_word=word,
        written={os.fsdecode(name): content for name, content in result.written},
        missing_files=tuple(map(os.fsdecode, result.missing_files)),
        read_clock=result.read_clock,
        heap_ran_out=result.heap_ran_out,
    )


def _region(region: _simulator.Region, functions: Sequence[Function]) -> Region:
    costs = tuple(
        FunctionCost(one.name, one.cycles, one.instructions, one.calls) for one in region.functions
    )
    profile = _profile(region.profile, functions) if region.profile else Profile()
    return Region(
        region.cycles, region.instructions, region.entries, region.counters, costs, profile
    )


def _profile(profile: _simulator.Profile, functions: Sequence[Function]) -> Profile:
    def named(index: int) -> str:
        if index == _NONE:
            return NO_ROOM
        return functions[index].name if index < len(functions) else UNNAMED

    def caller(address: int) -> tuple[int | None, str | None]:
        return (None, None) if address == _NONE else (address, name_at(address, functions))

    return Profile(
        tuple(
            InstructionCost(address, name_at(address, functions), kind or None, runs, cycles)
            for address, kind, runs, cycles in profile.instructions
        ),
        tuple(
            CallCost(*caller(address), named(function), calls, cycles)
            for address, function, calls, cycles in profile.calls
        ),
        tuple(
            StackCost(None if parent < 0 else parent, named(function), cycles)
            for parent, function, cycles in profile.stacks
        ),
    )
