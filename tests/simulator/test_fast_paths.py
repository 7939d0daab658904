"""The memo and shared executions must give exactly what the plain model gives."""

import random

import pytest
from support.assembly import PROBE, assemble, job_for
from support.kernels import NAMES, kernel

from opgain.backends.builtin import BuiltinBackend
from opgain.model.core_keys import CORE_KEYS

# One machine of each test leaves these as gem5 has them, which chance would seldom do.
KIND = ("in_order.", "out_of_order.", "core.address_uops", "core.word_pairs", "core.predication")
DEFAULTS = {key.name: key.default for key in CORE_KEYS}
SHARED = ("icache.", "dcache.", "branch.", "l2.", "memory.bandwidth")


def random_settings(rng):
    settings = {}
    for key in CORE_KEYS:
        if key.kind == "flag":
            settings[key.name] = rng.random() < 0.5
        elif key.kind == "choice":
            settings[key.name] = rng.choice(key.choices)
        elif not key.power_of_two and rng.random() < 0.5:
            least = max(int(key.low), 1)
            usual = key.default if isinstance(key.default, int) else 0
            settings[key.name] = rng.randint(least, min(int(key.high), 2 * (usual or 2) + 2))
    return settings | {
        "dcache.size": rng.choice([1024, 4096]),
        "icache.size": rng.choice([64, 1024]),
        "core.isa": "armv5te",
        "core.pipeline": DEFAULTS["core.pipeline"],
        "icache.ways": 2,
        "l2.size": rng.choice([0, 2048]),
    }


def random_loop(rng, with_device):
    """Its branches, conditions, misses and store-to-load distances all depend on random data."""

    def reg():
        return f"r{rng.randint(2, 6)}"

    def condition():
        return rng.choice(["", "", "", "eq", "cs", "mi", "gt"])

    makers = [
        lambda: f"eor{condition()} {reg()}, {reg()}, {reg()}, ror #7",
        lambda: f"adds{condition()} {reg()}, {reg()}, r11",
        lambda: f"mla{condition()} r7, {reg()}, {reg()}, {reg()}; mov {reg()}, r7",
        lambda: ".inst 0xe0732495",
        lambda: f"and r7, {reg()}, #12; ldr{condition()} {reg()}, [r8, r7]",
        lambda: f"and r7, {reg()}, #12; str{condition()} {reg()}, [r8, r7]",
        lambda: f"ldrb {reg()}, [r8, r11, lsr #19]",
        lambda: f"strb {reg()}, [r8, r11, lsr #19]",
        lambda: f"pld [r8, r11, lsr #{rng.choice([19, 19, 3])}]",
        lambda: f"add r7, r8, r11, lsr #19; bic r7, #3; {rng.choice(['ldm', 'stm'])} r7, {{r2-r6}}",
        lambda: f"stm{condition()} r8, {{r3, r5, r6}}",
        lambda: f"ldm{condition()} r8, {{r2, r4, r5}}",
        lambda: f"{rng.choice(['ldrd', 'strd'])} r4, r5, [r8, #8]",
        lambda: "swp r2, r3, [r8]",
        lambda: f"tst r11, #{1 << rng.randrange(8)}; beq 2f; sub {reg()}, {reg()}, #1; 2:",
        lambda: f"bl{condition()} called",
        lambda: "begin 1; mul r2, r3, r4; finish 1",
        *[lambda: f"{rng.choice(['ldr', 'str'])}{condition()} {reg()}, [r9]"] * with_device,
    ]
    body = "\n".join(rng.choice(makers)() for _ in range(rng.randint(4, 30)))
    return f"""
        sub r8, sp, #16384
        ldr r9, =0xd00f0000
        ldr r10, =1500
        ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13
        eor r11, r11, r11, lsr #17
        eor r11, r11, r11, lsl #5
        {body}
        subs r10, r10, #1
        bne 1b
        exit
    function called
        push {{r4, lr}}
        pop {{r4, pc}}"""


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


@pytest.mark.parametrize("name", NAMES)
def test_kernels(name):
    wide = {"core.order": "out-of-order", "core.width": 4}
    jobs = [job_for(kernel(name), wide), job_for(kernel(name), {"core.width": 2}, "gem5")]
    assert regions(jobs) == regions(jobs, memo_bytes=0)


def test_a_program_that_keeps_finding_new_paths_is_timed_through_their_renumbering():
    # Each of 20 loads misses half of the time, which makes a million paths through one block.
    loads = "; ".join(
        f"and r2, r11, #{1 << n}; ldr r2, [r8, r2, ror #{n + 22 & 31}]" for n in range(20)
    )
    elf = assemble(f"""
        sub r8, sp, #16384; ldr r10, =130000; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        {loads}
        subs r10, r10, #1; bne 1b
        exit""")
    job = job_for(elf, {"dcache.size": 1024, "dcache.ways": 1})
    ((found,),) = [each.values() for each in regions([job])]
    assert found.instructions == 3 + 130000 * 45 + 3
    assert found.counters["loads"] == 2 + 130000 * 20
    assert [{0: found}] == regions([job], memo_bytes=0)


def test_one_machine_that_lacks_a_unit_does_not_fail_the_others():
    elf = assemble("mul r2, r3, r4; exit")
    outcomes = BuiltinBackend().run([job_for(elf, {"units.mul.count": n}) for n in (1, 0, 2)])
    assert [outcome.error is None for outcome in outcomes] == [True, False, True]
