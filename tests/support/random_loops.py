"""Seeded random ARM loops, and random machines to run them on."""

from opgain.model.core_keys import CORE_KEYS

DEFAULTS = {key.name: key.default for key in CORE_KEYS}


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


def with_wrong_paths(rng):
    """Settings for the machine gem5, with caches that a wrong path often finds wanting."""
    settings = random_settings(rng)
    if rng.random() < 0.7:
        settings = {k: v for k, v in settings.items() if not k.startswith("out_of_order.")}
    return settings | {
        "core.order": "out-of-order",
        "core.window": rng.choice([16, 64]),
        "branch.rules": "gem5",
        "branch.predictor": "bimodal",
        "dcache.mshrs": rng.choice([1, 2, "unlimited"]),
        "out_of_order.wrong_path": rng.choice([8, 32, 255]),
    }


def random_loop(rng, with_device, slow_branches=0, rounds=1500, prefetches=True):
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
        lambda: f"pld [r8, r11, lsr #{rng.choice([19, 19, 3])}]" if prefetches else "nop",
        lambda: f"add r7, r8, r11, lsr #19; bic r7, #3; {rng.choice(['ldm', 'stm'])} r7, {{r2-r6}}",
        lambda: f"stm{condition()} r8, {{r3, r5, r6}}",
        lambda: f"ldm{condition()} r8, {{r2, r4, r5}}",
        lambda: f"{rng.choice(['ldrd', 'strd'])} r4, r5, [r8, #8]",
        lambda: "swp r2, r3, [r8]",
        lambda: f"tst r11, #{1 << rng.randrange(8)}; beq 2f; sub {reg()}, {reg()}, #1; 2:",
        *[lambda: f"mul r7, r11, {reg()}; tst r7, #64; bne 2f; {rng.choice(makers[:11])()}; 2:"]
        * slow_branches,
        lambda: f"bl{condition()} called",
        lambda: "begin 1; mul r2, r3, r4; finish 1",
        *[lambda: f"{rng.choice(['ldr', 'str'])}{condition()} {reg()}, [r9]"] * with_device,
        # Starts the device for a while; waits for that, and reads the cycle.
        *[lambda: "mov r7, r11, lsr #23; stmia r9!, {r2, r7}; sub r9, r9, #8"] * with_device,
        *[lambda: "ldrd r4, r5, [r9, #8]"] * with_device,
    ]
    body = "\n".join(rng.choice(makers)() for _ in range(rng.randint(4, 30)))
    return f"""
        sub r8, sp, #16384
        ldr r9, =0xd00f0000
        ldr r10, ={rounds}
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
