"""A job that starts from the work of earlier jobs must end exactly as a fresh one does."""

import random
import struct
from dataclasses import replace

import pytest
from support import contest
from support.assembly import PROBE, assemble, job_for
from support.random_loops import random_loop, random_settings, with_wrong_paths
from support.thumb_forms import thumb_job
from support.thumb_loops import random_thumb_loop

from opgain.backends import get_backend
from opgain.backends.builtin import KEPT_BYTES, BuiltinBackend

READ_INPUT = "mov r0, #0; sub r1, sp, #8; mov r2, #8; mov r7, #3; svc 0; ldmdb sp, {r10, r11}"
NO_STORE_SETS = {"out_of_order.store_sets": False}


def given(job, r10=0, r11=0, **fields):
    return replace(job, stdin=struct.pack("<II", r10, r11), **fields)


def untimed(outcomes):
    return [replace(outcome, host_seconds=0) for outcome in outcomes]


def compare(batches, kept_bytes=KEPT_BYTES):
    """Returns the outcomes, and how many of them came from a timer that had run before."""
    backend, outcomes = BuiltinBackend(kept_bytes=kept_bytes), []
    for batch in batches:
        fresh = untimed(BuiltinBackend().run(batch))
        assert untimed(backend.run(batch)) == fresh
        assert backend.kept.size <= kept_bytes
        outcomes += fresh
    return outcomes, backend.kept.reused_timers


def seeded_loop(rng, with_device):
    """Its input gives its length and its random numbers."""
    body = random_loop(rng, with_device, slow_branches=3).replace("ldr r10, =1500", READ_INPUT)
    return assemble(body.replace("ldr r11, =0x2545f491", ""))


def seeded_batches(rng, jobs, count):
    for _ in range(count):
        rounds, seed = rng.choice([1, 2, 5, 40, 200]), rng.getrandbits(32)
        yield [given(job, rounds, seed) for job in rng.sample(jobs, rng.randint(1, len(jobs)))]


@pytest.mark.parametrize("seed", range(16))
def test_random_programs_with_random_inputs_on_random_machines(seed):
    rng = random.Random(seed)
    extra = (PROBE,) * (seed % 3 == 0)
    machines = [(random_settings(rng) | NO_STORE_SETS, "gem5") for _ in range(2)]
    machines += [(with_wrong_paths(rng) | NO_STORE_SETS, "gem5"), (with_wrong_paths(rng), "gem5")]
    machines += [({"core.width": 2}, "xscale"), ({"core.order": "out-of-order"}, "xscale")]
    machines += [({"core.width": 2, "bus.latency": 9}, "xscale")]
    elves = [seeded_loop(rng, bool(extra)) for _ in range(2)]
    jobs = [job_for(elf, *machine, extra=extra) for elf in elves for machine in machines]
    outcomes, reused = compare(seeded_batches(rng, jobs, 18))
    assert {outcome.error for outcome in outcomes} == {None}
    assert reused > len(outcomes) / 2


@pytest.mark.parametrize("seed", range(4))
def test_thumb_on_small_cores(seed):
    rng = random.Random(seed)
    extra = (PROBE,) * (seed % 2)
    body = random_thumb_loop(rng, with_device=bool(extra), rounds=60)
    jobs = [thumb_job(body, {}, machine, extra=extra) for machine in ("cortex-m4", "ibex")]
    jobs.append(thumb_job(body, with_wrong_paths(rng) | NO_STORE_SETS, "gem5", extra=extra))
    outcomes, reused = compare([jobs] * 8)
    assert {outcome.error for outcome in outcomes} == {None}
    assert reused == 3 * 7


def test_dma_that_takes_turns_with_the_core():
    keys = {"memory.bandwidth": "bus", "dcache.size": 1024, "bus.posted_writes": 3}
    jobs = [
        contest.job_for(contest.PROGRAMS / "dma.c", [contest.MOVER], **keys, **{"bus.latency": n})
        for n in (1, 7)
    ]
    outcomes, reused = compare([[replace(job, profile=False) for job in jobs]] * 4)
    assert {(outcome.error, outcome.exit_code) for outcome in outcomes} == {(None, 0)}
    assert reused == 7


def test_little_room_is_kept_to():
    rng = random.Random(1)
    elves = [seeded_loop(rng, False) for _ in range(3)]
    jobs = [job_for(elf, {"memory.latency": 10 * n}) for elf in elves for n in range(1, 7)]
    outcomes, reused = compare(seeded_batches(rng, jobs, 12), kept_bytes=3 << 20)
    assert 0 < reused < len(outcomes) - len(jobs)


def test_no_job_finds_what_another_left_in_memory():
    # It adds up a word of each page of its data, heap and stack, and then marks some of them.
    elf = assemble(f"""
        {READ_INPUT}
        mov r0, #0; mov r7, #45; svc 0; mov r8, r0; add r0, r0, r11; svc 0
        mov r6, #0
        ldr r2, =data; bl visit; mov r2, r8; bl visit; sub r2, sp, r11; sub r2, r2, #16; bl visit
        mov r0, r6; mov r7, #1; svc 0
    visit:
        mov r3, #0
    1:  ldr r4, [r2, r3]; orr r6, r6, r4; mov r4, #1; tst r3, r10; streq r4, [r2, r3]
        add r3, r3, #4096; cmp r3, r11; blo 1b
        bx lr
        .ltorg
        .bss
    data: .space 1 << 20""")
    rng, job = random.Random(1), job_for(elf)
    sizes = [rng.choice([1, 1, 3, 20, 256]) << 12 for _ in range(80)]
    outcomes, reused = compare([given(job, rng.getrandbits(3) << 12, size)] for size in sizes)
    assert {(outcome.error, outcome.exit_code) for outcome in outcomes} == {(None, 0)}
    assert reused == 79


def test_jobs_after_one_that_fails():
    elf = assemble(f"""
        {READ_INPUT}
        begin; cmp r10, #1; ldreq r2, [r11]; cmp r10, #2; bne 1f; mul r2, r3, r4
    1:  cmp r10, #3; beq 1b; cmp r10, #4; bxeq r11; cmp r10, #5; beq 2f; finish
    2:  exit""")
    jobs = [job_for(elf, {"units.mul.count": n}, instruction_limit=5000) for n in (1, 0)]
    rng = random.Random(1)
    cases = [rng.choice([0, 0, 0, 0, 1, 2, 2, 3, 4, 5]) for _ in range(80)]
    outcomes, reused = compare(
        [given(job, case) for job in rng.sample(jobs, rng.randint(1, 2))] for case in cases
    )
    assert len({outcome.error for outcome in outcomes}) == 6
    assert reused > 10


def test_code_that_the_input_writes_is_decoded_again():
    body = f"""{READ_INPUT}
        str r10, slot; b slot
    slot: nop; mov r7, #1; svc 0"""
    job = job_for(assemble(body, "-Wl,-N,--no-warn-rwx-segments"))
    outcomes, _ = compare([given(job, 0xE3A0_0000 | n)] for n in range(3))  # mov r0, #n
    assert [outcome.exit_code for outcome in outcomes] == [0, 1, 2]


def test_profiles_among_other_jobs():
    rng = random.Random(2)
    job = job_for(seeded_loop(rng, False))
    outcomes, reused = compare([given(job, 30, n + 1, profile=n % 3 == 2)] for n in range(12))
    assert outcomes[-1].regions[0].functions
    assert reused == 7


def test_only_a_back_end_that_is_asked_keeps_work():
    assert get_backend("builtin").kept is None
    assert get_backend("builtin", keeps_work=True).kept.size == 0
