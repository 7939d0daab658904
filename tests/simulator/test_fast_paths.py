"""The memo and shared executions must give exactly what the plain model gives."""

import random

import pytest
from support.assembly import PROBE, assemble, job_for
from support.kernels import NAMES, kernel
from support.random_loops import random_loop, random_settings, with_wrong_paths
from support.thumb_forms import thumb_job
from support.thumb_loops import random_thumb_loop

from opgain.backends.builtin import BuiltinBackend

# One machine of each test leaves these as gem5 has them, which chance would seldom do.
KIND = ("in_order.", "out_of_order.", "core.address_uops", "core.word_pairs", "core.predication")
SHARED = ("icache.", "dcache.", "branch.", "l2.", "memory.bandwidth")
# Any of these can give a core a rule that keeps it from lean runs.
NOT_LEAN = (
    *("in_order.issue", "core.word_pairs", "core.forwarding", "core.device_accesses"),
    *(f"out_of_order.{key}" for key in ("fetch", "window", "st", "wrong_path", "retire_delay")),
)


def regions(jobs, **options):
    outcomes = BuiltinBackend(**options).run(jobs)
    assert [outcome.error for outcome in outcomes] == [None] * len(jobs)
    return [outcome.regions for outcome in outcomes]


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_on_random_machines(seed):
    rng = random.Random(seed)
    with_device = seed % 4 == 0
    elf = assemble(random_loop(rng, with_device))
    machines = [random_settings(rng) for _ in range(4)]
    for machine in machines[1:3]:
        machine.update((k, v) for k, v in machines[0].items() if k.startswith(SHARED))
    machines[3] = {key: value for key, value in machines[3].items() if not key.startswith(KIND)}
    extra = (PROBE,) * with_device
    jobs = [job_for(elf, machine, "gem5", extra=extra, profile=True) for machine in machines]

    expected = [regions([job], memo_bytes=0)[0] for job in jobs]
    assert regions(jobs) == expected
    assert regions(jobs, memo_bytes=30_000) == expected  # fills up again and again


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_with_a_device_behind_the_queues(seed):
    rng = random.Random(seed)
    elf = assemble(random_loop(rng, with_device=True))
    for order in ("in-order", "out-of-order"):
        machine = random_settings(rng) | {"core.order": order, "core.device_accesses": "queued"}
        if seed % 3:
            machine = {key: value for key, value in machine.items() if not key.startswith(KIND)}
        jobs = [job_for(elf, machine, "gem5", extra=(PROBE,), profile=True)]
        expected = regions(jobs, memo_bytes=0)
        assert regions(jobs) == expected
        assert regions(jobs, memo_bytes=30_000) == expected
        for region in expected[0].values():
            stack = [count for name, count in region.counters.items() if name.startswith("cycles.")]
            assert sum(stack) == region.cycles


@pytest.mark.parametrize("seed", range(24))
def test_random_programs_with_wrong_paths(seed):
    rng = random.Random(seed)
    with_device = seed % 4 == 0
    elf = assemble(random_loop(rng, with_device, slow_branches=6))
    machines = [with_wrong_paths(rng) for _ in range(2)]
    shared = (*SHARED, "out_of_order.wrong_path")
    machines[1].update((k, v) for k, v in machines[0].items() if k.startswith(shared))
    extra = (PROBE,) * with_device
    jobs = [job_for(elf, machine, "gem5", extra=extra, profile=True) for machine in machines]

    expected = [regions([job], memo_bytes=0)[0] for job in jobs]
    assert regions(jobs) == expected
    assert regions(jobs, memo_bytes=30_000) == expected


@pytest.mark.parametrize("seed", range(30))
def test_thumbs_random_programs_on_random_machines(seed):
    rng = random.Random(seed)
    extra = (PROBE,) * (seed % 3 == 0)
    body = random_thumb_loop(rng, with_device=bool(extra))
    machines = [(random_settings(rng), "gem5"), (with_wrong_paths(rng), "gem5")]
    machines += [({}, "xscale"), ({}, "ibex")]
    jobs = [thumb_job(body, *machine, extra=extra, profile=True) for machine in machines]

    expected = [regions([job], memo_bytes=0)[0] for job in jobs]
    assert regions(jobs) == expected
    assert regions(jobs, memo_bytes=30_000) == expected


@pytest.mark.parametrize("seed", range(36))
def test_lean_runs_of_random_programs_on_cores_like_simplescalars(seed):
    rng = random.Random(seed)
    extra = (PROBE,) * (seed % 4 == 0)
    machines = []
    for order in ("in-order", "out-of-order") * 2:
        settings = random_settings(rng) | {"core.order": order, "branch.rules": "simplescalar"}
        settings |= {"core.width": rng.choice([1, 2, 3, 4, 8]), "icache.size": 4096}
        dropped = (
            (*NOT_LEAN, "units.", "core.read", "core.write") if len(machines) < 3 else NOT_LEAN
        )
        machines.append({k: v for k, v in settings.items() if not k.startswith(dropped)})
    if seed % 3 == 0:
        body = random_thumb_loop(rng, with_device=bool(extra))
        jobs = [thumb_job(body, machine, "xscale", extra=extra) for machine in machines]
    else:
        elf = assemble(random_loop(rng, bool(extra), slow_branches=4))
        jobs = [job_for(elf, machine, "xscale", extra=extra) for machine in machines]

    expected = regions(jobs, memo_bytes=0)
    assert regions(jobs) == expected
    assert regions(jobs, memo_bytes=1) == expected  # the memo rests nearly all the time


@pytest.mark.parametrize("seed", range(48))
def test_host_code_for_the_timing_of_random_programs(seed):
    rng = random.Random(seed)
    extra = (PROBE,) * (seed % 6 == 0)
    machines = []
    for order in ("in-order", "out-of-order", "out-of-order"):
        width = rng.choice([1, 2, 4, 8])
        settings = random_settings(rng) | {"core.order": order, "branch.rules": "simplescalar"}
        dropped = (*NOT_LEAN, "core.read", "core.write", "memory.write_buffer", "dcache.")
        settings = {k: v for k, v in settings.items() if not k.startswith(dropped)}
        settings |= {
            "core.width": width,
            "core.fetch_queue": rng.choice([width, 2 * width, 2 * width, 16]),
            "units.alu.count": rng.choice([1, 2, 4]),
            "units.mem.count": rng.choice([1, 2]),
            "units.mem.latency": rng.choice([1, 1, 3]),
            "icache.size": 4096,
            "dcache.size": 4096,
            "dcache.ways": rng.choice([1, 4]),
            "dcache.mshrs": rng.choice([2, "unlimited"]),
            "memory.latency": rng.choice([4, 24, 700]),
        }
        machines.append(settings)
    if seed % 4 == 1:
        body = random_thumb_loop(rng, with_device=bool(extra))
        jobs = [thumb_job(body, machine, "xscale", extra=extra) for machine in machines]
    else:
        source = random_loop(rng, bool(extra), slow_branches=4, rounds=6000, prefetches=False)
        jobs = [job_for(assemble(source), machine, "xscale", extra=extra) for machine in machines]

    expected = regions(jobs, memo_bytes=0)
    assert regions(jobs, memo_bytes=1) == expected  # the memo rests nearly all the time
    assert regions(jobs, memo_bytes=100_000) == expected  # they take turns


@pytest.mark.parametrize("latency", [24, 120, 2000])
def test_a_memo_so_large_that_scouts_run_ahead(latency):
    # The longer latencies outgrow a byte of a snapshot, and the 16 bits of an effect's slots.
    visit = """
        eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        ldrb r2, [r8, r11, lsr #19]; tst r11, #1; beq 2f; strb r2, [r8, r11, lsr #20]; 2:"""
    chain = "; ".join(f"add r2, r2, #{1024 * n}; ldrb r2, [r8, r2]" for n in range(6))
    elf = assemble(f"""
        sub r8, sp, #16384; ldr r10, =12000; ldr r11, =0x2545f491
    1:  {visit * 3}
        tst r11, #0x3f0; bne 3f; {chain}
    3:  subs r10, r10, #1; bne 1b
        exit""")
    wide = {"core.order": "out-of-order", "core.width": 8, "core.window": 64}
    memory = {"dcache.size": 4096, "dcache.ways": 1, "memory.latency": latency}
    jobs = [job_for(elf, wide | memory)]
    assert regions(jobs) == regions(jobs, memo_bytes=0)


@pytest.mark.parametrize("name", NAMES)
def test_kernels(name):
    wide = {"core.order": "out-of-order", "core.width": 4}
    jobs = [job_for(kernel(name), wide), job_for(kernel(name), {"core.width": 2}, "gem5")]
    jobs.append(job_for(kernel(name), wide, "gem5"))
    assert regions(jobs) == regions(jobs, memo_bytes=0)


def random_misses(loads, rounds, then=""):
    """A loop of one block, in which each load misses half of the time."""
    accesses = "; ".join(
        f"and r2, r11, #{1 << n}; ldr r2, [r8, r2, ror #{n + 22 & 31}]" for n in range(loads)
    )
    return assemble(f"""
        sub r8, sp, #16384; ldr r10, ={rounds}; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        {accesses}; {then}
        subs r10, r10, #1; bne 1b
        exit""")


def test_a_program_that_keeps_finding_new_paths_is_timed_through_their_renumbering():
    elf = random_misses(loads=20, rounds=130000)  # a million paths
    job = job_for(elf, {"dcache.size": 1024, "dcache.ways": 1})
    ((found,),) = [each.values() for each in regions([job])]
    assert found.instructions == 3 + 130000 * 45 + 3
    assert found.counters["loads"] == 2 + 130000 * 20
    assert [{0: found}] == regions([job], memo_bytes=0)


def test_more_hot_paths_than_the_host_code_has_room_for():
    elf = random_misses(loads=11, rounds=200000, then="add r3, r3, r2; " * 20)
    settings = {"core.order": "out-of-order", "core.width": 4}
    jobs = [job_for(elf, settings | {"dcache.size": 1024, "dcache.ways": 1}, "xscale")]
    assert regions(jobs, memo_bytes=1) == regions(jobs, memo_bytes=0)


def test_accesses_that_meet_a_fill_from_hundreds_of_fills_ago():
    # Prefetches wait for nothing, so all are in flight. The load meets the line of any, or of none.
    elf = assemble("""
        sub r8, sp, #65536; ldr r10, =200; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        eor r8, r8, #32768; mov r2, #0
    2:  pld [r8, r2]; add r2, r2, #32; cmp r2, #400 * 32; bne 2b
        mov r2, r11, lsr #23; ldr r3, [r8, r2, lsl #5]; ldr r3, [r8, r3]
        add r4, r8, #16384; ldr r4, [r4, r3]
        subs r10, r10, #1; bne 1b
        exit""")
    settings = {"core.order": "out-of-order", "core.width": 4, "units.alu.count": 4}
    jobs = [job_for(elf, settings | {"memory.latency": 1000, "dcache.size": 16384})]
    assert regions(jobs) == regions(jobs, memo_bytes=0)


def test_one_machine_that_lacks_a_unit_does_not_fail_the_others():
    elf = assemble("mul r2, r3, r4; exit")
    outcomes = BuiltinBackend().run([job_for(elf, {"units.mul.count": n}) for n in (1, 0, 2)])
    assert [outcome.error is None for outcome in outcomes] == [True, False, True]
