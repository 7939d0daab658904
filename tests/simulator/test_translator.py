"""Host code must give exactly what the interpreter gives: results, counts, faults and messages."""

import dataclasses
import pickle
import platform
import random
import subprocess
import sys

import pytest
from support import contest, riscv_programs, thumb_forms
from support.arm_forms import DATA, FORMS, source_of
from support.assembly import PROBE, assemble, job_for
from support.builds import build_of, job_of
from support.kernels import NAMES, kernel
from support.plugins import write_main
from support.random_loops import random_loop, random_settings, with_wrong_paths
from support.riscv_programs import random_source
from support.thumb_loops import random_thumb_loop
from support.timing_programs import timing_source

from opgain import _simulator
from opgain.backends import builtin
from opgain.curves.reference.standard_curves import STANDARD_CURVES
from opgain.curves.suite.weierstrass import WEIERSTRASS
from opgain.model.core_keys import CORE_KEYS

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="there is no translator"
)

CHOICES = {key.name: key.choices for key in CORE_KEYS}
CONDITIONS = ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"]
NO_MISSES = {"dcache.size": 0, "icache.size": 0, "memory.bandwidth": "unlimited"}
WRONG_PATHS = {"core.order": "out-of-order", "core.width": 4, "branch.rules": "gem5"}


def run(job, translate_after):
    (result,) = builtin._simulate(
        job, [job.machine], builtin.MEMO_BYTES, None, b"", translate_after
    )
    return builtin._outcome(job, result, 0), result.translated_instructions


def compare(job, share=0.0):
    """`share` is the least part of the instructions that must have run as host code."""
    job = dataclasses.replace(job, profile=True)
    expected, translated = run(job, None)
    assert translated == 0
    found, translated = run(job, 0)
    assert found == expected
    assert run(job, 3)[0] == expected
    if share:
        assert expected.error is None
        assert translated >= share * expected.total_instructions
    return expected


def random_front(rng):
    """Caches and predictors so small that their entries keep giving way."""
    settings = {
        "branch.predictor": rng.choice(["bimodal"] * 4 + list(CHOICES["branch.predictor"])),
        "branch.rules": rng.choice(CHOICES["branch.rules"]),
        "branch.entries": rng.choice([1, 8, 2048]),
        "branch.btb_sets": rng.choice([1, 4, 512]),
        "branch.btb_ways": rng.choice([1, 2, 4]),
        "branch.return_stack": rng.choice([0, 1, 3, 8]),
        "branch.predict_pc_writes": rng.random() < 0.7,
    }
    line = rng.choice([16, 32, 64, 256])
    for cache in "icache", "dcache":
        settings[f"{cache}.size"] = rng.choice([0, 1024, 1024, 4096, 32768])
        settings[f"{cache}.ways"] = rng.choice([1, 2, 4])
        settings[f"{cache}.line"] = line
    return settings


def test_the_translator_is_built():
    assert _simulator.HAS_TRANSLATOR, "install libxbyak-dev, and build again"


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
def test_every_form_of_arm(form):
    # A first touch of memory goes to the interpreter, so everything is done again.
    source, _, _ = source_of(form, seed=2)
    again = "ldr r0, =rounds; ldr r1, [r0]; subs r1, #1; str r1, [r0]; bne _start; exit"
    source = source.replace("\nexit\n", f"\n{again}\n") + "\nrounds: .word 3"
    compare(job_for(assemble(source, f"-Wl,-Tdata={DATA:#x}"), NO_MISSES), share=0.1)


@pytest.mark.parametrize("form", thumb_forms.FORMS, ids=lambda form: form.__name__)
def test_every_form_of_thumb(form):
    again = "ldr r0, =rounds; ldr r1, [r0]; subs r1, #1; str r1, [r0]; bne _start; exit"
    source = thumb_forms.source_of(form, seed=2, end=again)[0] + "\nrounds: .word 3"
    share = 0 if form is thumb_forms.exclusive else 0.1  # STREX is left to the interpreter
    compare(thumb_forms.thumb_job(source, NO_MISSES), share)


def flag_loop(rng):
    """Flags that are set, partly set, read and overwritten within one block."""

    def instruction():
        rd, rn, rm, rs = (f"r{rng.randint(2, 6)}" for _ in range(4))
        condition = rng.choice(CONDITIONS + [""] * 20)
        shift = rng.choice(["lsl", "lsr", "asr", "ror"])
        operand = rng.choice(
            [
                *(rm, rm, f"{rm}, rrx", f"{rm}, {shift} {rs}", f"{rm}, lsr #32"),
                f"{rm}, {shift} #{rng.choice([1, 7, 31])}",
                f"#{rng.choice([0, 1, 255, 0x80000000, 0x3F000])}",
            ]
        )
        suffix = rng.choice(["s", ""]) + condition
        binary = rng.choice(["and", "eor", "sub", "rsb", "add", "adc", "sbc", "rsc", "orr", "bic"])
        return rng.choice(
            [
                *[f"{binary}{suffix} {rd}, {rn}, {operand}"] * 5,
                *[f"{rng.choice(['tst', 'teq', 'cmp', 'cmn'])}{condition} {rn}, {operand}"] * 3,
                f"{rng.choice(['mov', 'mvn'])}{suffix} {rd}, {operand}",
                f"mul{suffix} r7, {rn}, {rm}",
                f"mla{suffix} r7, {rn}, {rm}, {rs}; smlabt{condition} {rd}, r7, {rm}, {rs}",
                f"{rng.choice(['umull', 'smlal'])}{suffix} r7, {rd}, {rm}, {rs}",
                f"clz{condition} {rd}, {rm}",
                f"{rng.choice(['qadd', 'qdsub', 'smulwt'])}{condition} {rd}, {rn}, {rm}",
                f"msr{condition} cpsr_f, {rm}",
                f"mrs r7, cpsr; add r9, r7, r9, ror #3; eor {rd}, {rd}, r11",
                f"ldr{condition} {rd}, [r8, r12]; add r9, r9, {rd}",
                f"str{condition} {rd}, [r8, r12]",
            ]
        )

    body = "\n".join(
        instruction() + "; add r9, r2, r9, ror #1" * rng.randrange(2) for _ in range(150)
    )
    return f"""
        sub r8, sp, #16384; mov r10, #200; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        mov r12, r11, lsr #21; mov r12, r12, lsl #2; eor r2, r2, r11; add r4, r4, r11, lsr #27
        {body}
        ldr r0, =sums; stm r0, {{r2-r7, r9}}; print sums, 28
        subs r10, r10, #1; bne 1b
        exit
    .data; sums: .space 28"""


@pytest.mark.parametrize("seed", range(20))
def test_flags(seed):
    elf = assemble(flag_loop(random.Random(seed)))
    compare(job_for(elf, {"dcache.size": 4096}), share=0.5)


@pytest.mark.parametrize("seed", range(24))
def test_flags_that_outlast_their_block_or_a_hand_back(seed):
    rng = random.Random(seed)
    is_thumb = seed % 3 == 0

    def instruction():
        rd, rn, rm = (f"r{rng.randint(2, 5)}" for _ in range(3))
        condition = rng.choice(CONDITIONS)
        guard = f"it {condition}; " * is_thumb
        return rng.choice(
            [
                *[f"cmp {rn}, {rng.choice([rm, '#1', f'{rm}, lsl #2'])}"] * 4,
                f"{rng.choice(['adds', 'ands', 'adc', 'add', 'eor'])} {rd}, {rn}, {rm}",
                f"movs {rd}, {rm}, ror #5; add {rd}, #77",
                f"{guard}cmp{condition} {rn}, {rm}",
                f"{guard}eor{condition} {rd}, {rd}, r11",
                f"{guard}ldr{condition} {rd}, [r8]; str r11, [r8]",
                # Only the interpreter drops a preload of no memory. A misaligned word cuts a block.
                "pld [r6]",
                f"{guard}ldr{condition} {rd}, [r8, #{int(is_thumb)}]",
                *[f"b{condition} 2f; add r9, r9, {rd}; 2:"] * 3,
                "b 2f; 2:",
                "bl nothing",
            ]
        )

    body = "\n".join(instruction() for _ in range(80))
    source = f"""
        sub r8, sp, #64; mov r6, #0; mov r10, #100; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        eor r2, r2, r11; add r3, r3, r11, lsl #9; mov r4, r11, lsr #30
        {body}
        ldr r0, =sums; stm r0, {{r2-r5, r9}}; print sums, 20
        subs r10, r10, #1; bne 1b
        exit
    nothing: bx lr
    .data; .balign 4; sums: .space 20"""
    job = thumb_forms.thumb_job(source, NO_MISSES) if is_thumb else job_for(assemble(source))
    compare(job, share=0.2)


@pytest.mark.parametrize("seed", range(12))
def test_a_condition_that_several_instructions_share(seed):
    rng = random.Random(seed)

    def group():
        rd, rn, rm = (f"r{rng.randint(2, 5)}" for _ in range(3))
        pair = rng.choice(range(0, len(CONDITIONS), 2))
        first, second, third = (CONDITIONS[pair + rng.randrange(2)] for _ in range(3))
        setters = [f"cmp {rn}, {rm}", f"adds r6, {rn}, {rm}", f"mlas r6, {rn}, {rm}, {rd}"]
        setters += [f"movs r6, {rn}, ror #3", f"msr cpsr_f, {rn}", "ldr r6, [sp]", "add r9, r9, #1"]
        return f"""
            {rng.choice(setters)}; eor{first} {rd}, {rd}, r11; add{second} r9, r9, {rn}
            {rng.choice(setters + [""] * 4)}; add{third} r9, {rm}, r9, ror #1"""

    elf = assemble(f"""
        mov r10, #100; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        eor r2, r2, r11; add r3, r3, r11, lsl #9; mov r4, r11, lsr #30
        {"".join(group() for _ in range(40))}
        subs r10, r10, #1; bne 1b
        ldr r0, =sum; str r9, [r0]; print sum, 4
        exit
    .data; sum: .space 4""")
    compare(job_for(elf), share=0.9)


@pytest.mark.parametrize("seed", range(60))
def test_random_loops_on_random_machines(seed):
    rng = random.Random(seed)
    with_device = seed % 4 == 0
    elf = assemble(random_loop(rng, with_device))
    for settings in random_settings(rng), random_front(rng):
        assert compare(job_for(elf, settings, "gem5", extra=(PROBE,) * with_device)).error is None


@pytest.mark.parametrize("seed", range(30))
def test_thumbs_random_loops_on_random_machines(seed):
    rng = random.Random(seed)
    with_device = seed % 3 == 0
    body = random_thumb_loop(rng, with_device)
    for settings in random_settings(rng), random_front(rng), with_wrong_paths(rng):
        job = thumb_forms.thumb_job(body, settings, "gem5", extra=(PROBE,) * with_device)
        assert compare(job).error is None


@pytest.mark.parametrize("seed", range(24))
def test_wrong_paths_start_from_the_same_registers_and_flags(seed):
    rng = random.Random(seed)
    with_device = seed % 4 == 0
    elf = assemble(random_loop(rng, with_device, slow_branches=6))
    job = job_for(elf, with_wrong_paths(rng), "gem5", extra=(PROBE,) * with_device)
    assert compare(job).error is None


@pytest.mark.parametrize("seed", range(30))
def test_many_words_at_once_while_lines_are_on_their_way(seed):
    rng = random.Random(seed)

    def access():
        last = rng.randint(1, 7)
        words = f"{{r0-r{last}{rng.choice(['', ', r9', ', r9, r12, lr'])}}}"
        place = f"add r8, sp, r11, lsr #{rng.choice([21, 25])}; bic r8, r8, #3"
        return rng.choice(
            [
                f"{rng.choice(['ldm', 'stm'])}{rng.choice(['ia', 'ib', 'da', 'db'])} r8!, {words}",
                f"{rng.choice(['ldm', 'stm'])}{rng.choice(['', 'mi'])} r8, {words}",
                f"{rng.choice(['ldrb', 'strb', 'ldrsb'])} r0, [r8, #{rng.randrange(8)}]",
                f"{rng.choice(['ldrh', 'strh', 'ldrsh'])} r0, [r8, #{2 * rng.randrange(4)}]",
                f"movs r11, r11, ror #7; {place}",
                "mul r0, r1, r2",
            ]
        )

    body = "\n".join(access() for _ in range(25))
    elf = assemble(f"""
        sub sp, sp, #16384; mov r10, #500; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        mov r8, sp
        {body}
        subs r10, r10, #1; bne 1b
        exit""")
    cache = {"dcache.size": 2048, "dcache.ways": 2, "dcache.line": rng.choice([16, 32, 64])}
    settings = cache | {"icache.line": cache["dcache.line"], "core.order": "out-of-order"}
    for machine in "xscale", "gem5":
        compare(job_for(elf, settings | {"core.width": 4}, machine), share=0.05)


@pytest.mark.parametrize("seed", range(24))
def test_lone_words_that_miss_stay_in_host_code(seed):
    rng = random.Random(seed)
    kinds = ["ldr", "str", "ldrb", "strb", "ldrsh", "strh", "ldrmi", "strcs"]
    body = "\n".join(
        f"movs r11, r11, ror #7; mov r8, r11, lsr #20; add r8, sp, r8, lsl #2\n"
        f"{rng.choice(kinds)} r0, [r8]; {rng.choice(['', 'bmi 2f', 'ldr r1, [r8, #64]'])}\n2:"
        for _ in range(8)
    )
    elf = assemble(f"""
        sub sp, sp, #32768; mov r10, #1024; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        {body}
        subs r10, r10, #1; bne 1b
        exit""")
    settings = {
        "dcache.size": 2048,
        "dcache.ways": rng.choice([1, 4, 32]),
        "l2.size": rng.choice([0, 8192]),
        "memory.bandwidth": rng.choice(CHOICES["memory.bandwidth"]),
        "core.order": rng.choice(CHOICES["core.order"]),
    }
    counters = (
        compare(job_for(elf, settings, rng.choice(["xscale", "gem5"])), 0.95).regions[0].counters
    )
    assert counters["dcache.misses"] > counters["dcache.accesses"] / 2


def scattered(deeds, rounds, bits):
    """Each deed finds a random multiple of 8, of so many bits, added to an address in r8."""
    body = "\n".join(
        f"mov r11, r11, ror #7; mov r8, r11, lsr #{35 - bits}; add r8, sp, r8, lsl #3; {deed}"
        for deed in deeds
    )
    return assemble(f"""
        sub sp, sp, #{2 << bits}; ldr r10, ={rounds}; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        {body}
        subs r10, r10, #1; bne 1b
        exit""")


@pytest.mark.parametrize(
    ("ways", "line"), [(1, 16), (2, 32), (4, 64), (1, 256), (8, 16), (32, 32), (64, 16), (128, 16)]
)
def test_a_load_waits_for_a_store_whose_line_has_left_the_cache_since(ways, line):
    # The stores' values come late, and the rounds are enough for all to be translated again.
    late = "mul r1, r0, r0; mul r0, r1, r1"
    size = max(ways * line, 256)
    rivals = "; ".join([f"ldr r2, [r8, #{size // ways}]!"] * min(ways, 8))
    deeds = [
        f"{late}; {store} r0, [r8, #4]; mov r9, r8; {rivals}; {load} r0, [r9, #4]"
        for store, load in (("str", "ldr"), ("strb", "ldr"), ("strh", "ldrb"))
    ]
    deeds += [f"{late}; str r0, [r8]", "ldr r0, [r8]", "ldrh r0, [r8]"]
    shape = {"dcache.size": size, "dcache.ways": ways, "dcache.line": line}
    core = {"core.order": "out-of-order", "core.width": 4, "core.window": 128, "core.lsq": 64}
    memory = {"memory.latency": 1, "memory.bandwidth": "unlimited", "memory.bus_bytes": 64}
    settings = shape | core | memory | {"icache.line": line, "units.mul.latency": 40}
    outcome = compare(job_for(scattered(deeds, 11_000, 14), settings), share=0.99)
    assert outcome.regions[0].counters["dcache.misses"] > 55_000


@pytest.mark.parametrize(
    "settings",
    [
        {"dcache.size": 1024, "dcache.ways": 32},
        {"dcache.size": 1024, "dcache.ways": 1, "dcache.line": 16, "icache.line": 16},
        {"icache.size": 256, "icache.ways": 2},
        {"icache.size": 256, "icache.ways": 2, "dcache.size": 1024, "l2.size": 4096},
    ],
)
def test_misses_of_code_of_preloads_and_of_several_words_stay_in_host_code(settings):
    deeds = ["pld [r8]", "ldrd r0, r1, [r8]", "strd r0, r1, [r8]", "ldm r8, {r0-r7, r9, r12}"]
    deeds += ["stm r8, {r0-r2}", "tst r11, #1; beq 2f; ldm r8, {r0, r1}; 2:"]
    compare(job_for(scattered(deeds * 4, 1024, 14), settings), share=0.9)


@pytest.mark.parametrize(("size", "ways"), [(1 << 20, 2), (1 << 24, 1024)])
def test_caches_whose_slots_need_more_than_16_bits(size, ways):
    deeds = ["ldr r0, [r8]", "str r0, [r8]", "ldm r8, {r0-r5}"]
    shape = {"size": size, "ways": ways, "line": 16}
    settings = {f"{cache}.{key}": shape[key] for cache in ("icache", "dcache") for key in shape}
    compare(job_for(scattered(deeds, 16_384, 21), settings), share=0.9)


@pytest.mark.parametrize("seed", range(40))
def test_calls_returns_and_computed_jumps(seed):
    rng = random.Random(seed)

    def jump(depth):
        callee = f"f{rng.randrange(depth + 1, 7)}"
        test = f"tst r11, #{rng.choice([1, 6, 0xF0, 0xFF])}; mov r11, r11, ror #3"
        condition = rng.choice(["", "eq", "ne"])
        return f"{test}; " + rng.choice(
            [
                f"bl{condition} {callee}",
                f"adr r2, {callee}; adreq r2, f6; blx{condition} r2",
                f"b{condition} 2f; 2:",
                "adr r2, 2f; addeq r2, r2, #4; bx r2; 2: nop",
                f"add{condition} pc, pc, #0; nop",
                *["popeq {r4, pc}", "popne {r4, lr}; bxne lr"] * (depth > 0),
            ]
        )

    functions = "\n".join(
        f"function f{n}; push {{r4, lr}}; {jump(n)}; {jump(n)}; "
        + rng.choice(["pop {r4, pc}", "pop {r4, lr}; bx lr", "pop {r4, lr}; mov pc, lr"])
        for n in range(1, 6)
    )
    elf = assemble(f"""
        mov r10, #500; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        bl f1; {jump(0)}; {jump(0)}; bl f2
        subs r10, r10, #1; bne 1b
        exit
        {functions}
    function f6; bx lr""")
    for _ in range(4):
        compare(job_for(elf, random_front(rng)), share=0.3)
    compare(job_for(elf, random_front(rng) | WRONG_PATHS, "gem5"), share=0.3)


def repeated(source, rounds):
    again = "la a0, rounds; lw a1, (a0); addi a1, a1, -1; sw a1, (a0)"
    again += "; beqz a1, 9f; tail _start; 9: exit"
    return source.replace("\nexit\n", f"\n{again}\n") + f"\n.balign 4\nrounds: .word {rounds}"


@pytest.mark.parametrize("isa", ["rv32im", "rv32imc"])
def test_every_instruction_of_riscv(isa):
    elf = riscv_programs.assemble(repeated(random_source(1, 3000, isa), 3), isa)
    compare(job_for(elf, {"core.isa": isa} | NO_MISSES), share=0.1)


@pytest.mark.parametrize("seed", range(12))
def test_riscv_on_random_machines(seed):
    rng = random.Random(seed)
    with_device = seed % 3 == 0
    elf = riscv_programs.assemble(repeated(timing_source(seed, 30, with_device), 12))
    extra = (PROBE,) * with_device
    compare(job_for(elf, {"core.isa": "rv32imc"} | random_front(rng), extra=extra), share=0.1)
    compare(job_for(elf, {}, "ibex", extra=extra), share=0.1)
    settings = {"core.isa": "rv32imc"} | random_front(rng) | WRONG_PATHS
    compare(job_for(elf, settings, "gem5", extra=extra), share=0.1)


def misaligned_thumb(rng):
    def deed():
        access = rng.choice(["ldr", "ldr", "ldrh", "ldrsh", "ldrb", "str", "str", "strh", "strb"])
        near = f"#{rng.randrange(8)}"
        place = rng.choice([f"[r8, {near}]", f"[r8], {near}", f"[r8, {near}]!", "[r8, r4]"])
        condition = rng.choice(CONDITIONS)
        return rng.choice(
            [
                *[f"{access} r2, {place}; add r9, r2, r9, ror #3"] * 4,
                f"cmp r2, r11; ite {condition}; {access}{condition} r3, {place}; "
                f"eor{CONDITIONS[CONDITIONS.index(condition) ^ 1]} r3, r3, r9",
                f"cmp r3, r9; {access} r3, {place}; b{condition} 2f; add r9, r9, r3; 2:",
                "mul r2, r9, r11; mul r2, r2, r9",
                "mov r11, r11, ror #7; add r8, sp, r11, lsr #20; and r4, r11, #7",
                "mov r0, #0; strh r0, [r8]; tbh [r8, r0, lsl #1]",
            ]
        )

    body = "\n".join(deed() for _ in range(30))
    return f"""
        sub sp, sp, #8192; mov r10, #2000; ldr r11, =0x2545f491
    1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
        add r8, sp, r11, lsr #20; eor r9, r9, r11; add r2, r2, r11; sub r3, r3, r9
        {body}
        subs r10, r10, #1; bne 1b
        ldr r0, =sums; stm r0, {{r2, r3, r9}}; print sums, 12
        exit
    .data; .balign 4; sums: .space 12"""


def misaligned_riscv(rng):
    def deed():
        access = rng.choice(["lw", "lw", "lh", "lhu", "lbu", "sw", "sw", "sh", "sh", "sb"])
        return rng.choice(
            [
                *[f"{access} a2, {rng.randrange(6)}(s2); add s3, s3, a2"] * 5,
                "mul a2, s3, s1; mul a2, a2, s3",
                "bltu a2, s1, 2f; xor s3, s3, s1; 2:",
                "srli t0, s1, 9; xor s1, s1, t0; mul t0, s1, s1; srli t0, t0, 20; add s2, sp, t0",
            ]
        )

    body = "\n".join(deed() for _ in range(30))
    return f"""
        li t0, 8192; sub sp, sp, t0; li s0, 2000; li s1, 0x2545f491
    1:  slli t0, s1, 13; xor s1, s1, t0; srli t0, s1, 17; xor s1, s1, t0; slli t0, s1, 5
        xor s1, s1, t0; srli t0, s1, 20; add s2, sp, t0; xor s3, s3, s1; add a2, a2, s1
        {body}
        addi s0, s0, -1; bnez s0, 1b
        la t0, sum; sw s3, (t0); print sum, 4
        exit
    .data; .balign 4; sum: .space 4"""


# A load's wait for a store shows in the cycles only on such a core.
WIDE_CORE = {"core.order": "out-of-order", "core.width": 4, "units.mul.latency": 12}


@pytest.mark.parametrize("seed", range(12))
def test_thumbs_misaligned_accesses_stay_in_host_code(seed):
    rng = random.Random(seed)
    body = misaligned_thumb(rng)
    compare(thumb_forms.thumb_job(body, {}, "cortex-m4"), share=0.9)
    compare(thumb_forms.thumb_job(body, random_front(rng) | WIDE_CORE, "xscale"), share=0.9)
    compare(thumb_forms.thumb_job(body, with_wrong_paths(rng), "gem5"), share=0.9)


@pytest.mark.parametrize("seed", range(12))
def test_riscvs_misaligned_accesses_stay_in_host_code(seed):
    rng = random.Random(seed)
    elf = riscv_programs.assemble(misaligned_riscv(rng))
    compare(job_for(elf, {}, "ibex"), share=0.9)
    for settings in NO_MISSES, random_front(rng):
        compare(job_for(elf, {"core.isa": "rv32imc"} | settings | WIDE_CORE), share=0.9)


@pytest.mark.parametrize(
    ("deed", "wrong", "message"),
    [
        ("ldr r0, [r2]", "0xbefffffd", "outside the program's memory"),
        ("strh r0, [r2]", "0xbeffffff", "outside the program's memory"),
        ("ldr r0, [r2]; str r0, [r2]", "0x8001", "read-only"),
        ("ldr r0, [r2]", "0xd0000001", ""),
    ],
)
def test_faults_of_hot_misaligned_accesses(deed, wrong, message):
    source = f"""
        mov r10, #50
    1:  ldr r2, =data + {int(wrong, 16) % 4}; ldr r3, ={wrong}
        subs r10, r10, #1; it eq; moveq r2, r3
        {deed}
        b 1b
    .data; .balign 8; data: .space 64"""
    assert message in compare(thumb_forms.thumb_job(source, {})).error


@pytest.mark.parametrize("name", NAMES)
def test_kernels(name):
    compare(job_for(kernel(name), {"core.width": 2}, "gem5"), share=0.005)
    compare(job_for(kernel(name), WRONG_PATHS, "gem5"), share=0.005)


@pytest.mark.parametrize(
    ("isa", "params"),
    [
        ("armv5te", {"accel": "none"}),
        ("armv5te", {"accel": "mulgf", "code": "tuned"}),
        ("armv5te", {"accel": "malu"}),
        ("rv32imc", {"accel": "none"}),
        ("rv32imc", {"accel": "zbc", "code": "tuned"}),
    ],
)
def test_the_suite(isa, params):
    compare(
        job_of(
            build_of(WEIERSTRASS, "kp", STANDARD_CURVES["B-163"], scalar="1d2c3b4a5968", **params),
            isa,
        ),
        share=0.1,
    )


@pytest.mark.parametrize("isa", ["armv5te", "rv32imc"])
def test_every_kind_of_an_extensions_operand(isa):
    plugins = [contest.OPERANDS] + [contest.CARRYING] * (isa == "armv5te")
    job = contest.job_for(contest.PROGRAMS / "operands.c", plugins, **{"core.isa": isa})
    assert compare(job, share=0.1).exit_code == 0


@pytest.mark.parametrize("body", contest.INSTRUCTION_FAULTS)
def test_faults_of_meanings(body, tmp_path):
    job = contest.job_for(write_main(tmp_path / "p.c", body), [contest.OPERANDS])
    job = dataclasses.replace(job, machine=job.machine | NO_MISSES)
    assert contest.INSTRUCTION_FAULTS[body] in compare(job).error


def test_a_meaning_that_crashes_in_a_hot_loop(tmp_path):
    body = "unsigned sum = 0; for (int i = 500;; i--) { sum += quotient(sum, i); if (sum == 7) "
    job = contest.job_for(write_main(tmp_path / "p.c", body + "return 0; }"), [contest.OPERANDS])
    assert "in main is quotient, whose meaning divides by zero" in compare(job).error


@pytest.mark.parametrize(
    ("deed", "wrong", "message"),
    [
        ("ldr r0, [r2]", "#0", "outside the program's memory"),
        ("ldr r0, [r2]", "#0xff000000", "outside the program's memory"),
        ("ldrh r0, [r2]", "=data + 1", "misaligned"),
        ("ldrd r0, r1, [r2]", "=data + 4", "misaligned"),
        ("ldm r2, {r3-r9}", "=0xbefffff0", "outside the program's memory"),
        ("ldr r0, [r2]; str r0, [r2]", "=_start", "read-only"),
        ("ldr r0, [r2]", "=0xd0000000", "no device"),
        ("cmp r2, #1; adrne r2, 2f; bx r2; 2:", "#1", "Thumb"),
        ("cmp r2, #0; adrne r2, 2f; bx r2; 2:", "#0", "no code"),
        ("cmp r2, #0; 2: beq 2b", "#0", "instruction limit"),
    ],
)
def test_faults_in_hot_code(deed, wrong, message):
    elf = assemble(f"""
        mov r10, #50
    1:  subs r10, r10, #1; ldrne r2, =data; {"ldr" if "=" in wrong else "mov"}eq r2, {wrong}
        {deed}
        b 1b
    .data; .balign 8; data: .space 64""")
    assert message in compare(job_for(elf, instruction_limit=100_000)).error


def test_the_interpreter_takes_over_where_executable_memory_is_refused():
    # Linux 6.3 has PR_SET_MDWE, which is what systemd's MemoryDenyWriteExecute asks for.
    script = """
import ctypes, pickle, sys
from opgain.backends import builtin
job = pickle.load(sys.stdin.buffer)
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) != 0:
    sys.exit(77)
(result,) = builtin._simulate(job, [job.machine], builtin.MEMO_BYTES)
print(result.translated_instructions, result.regions[0].cycles)"""
    job = job_for(assemble("ldr r10, =5000; 1: subs r10, r10, #1; bne 1b; exit"))
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(job), capture_output=True, check=False
    )
    if done.returncode == 77:
        pytest.skip("this kernel cannot be asked to refuse it")
    outcome, translated = run(job, builtin.TRANSLATE_AFTER)
    assert translated > 9000
    assert done.stdout.split() == [b"0", b"%d" % outcome.regions[0].cycles], done.stderr
