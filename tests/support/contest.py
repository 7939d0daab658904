"""Microbenchmarks of the operands, the register ports and the device bus, worked out by hand."""

from fractions import Fraction
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support.gem5 import repeated, simulate, write_regions
from support.plugins import write_main

from opgain.runner.one_run import plan_job, single_point

FIXTURES = Path(__file__).parent.parent / "plugins"
OPERANDS, CARRYING, MOVER = (FIXTURES / name for name in ("operands", "carrying", "mover"))
INDEXING = FIXTURES / "indexing"
PROGRAMS = FIXTURES / "programs"


class Benchmark(NamedTuple):
    """`cycles` are those of each `body` of a series, on xscale with `settings`."""

    body: str
    cycles: float
    settings: tuple = ()
    setup: str = ""


def settings(**values):
    return tuple((key.replace("__", "."), value) for key, value in values.items())


def nops(count):
    return repeated(count, "mov r3, #0")


def transfer(length, address="r4"):
    return f"str {address}, [r9]; mov r1, #{length}; str r1, [r9, #4]"


# The unit `special` has a latency of 3, `carrier` of 2, and `poly_mul` of 3. r5 is a copy of r4.
INSTRUCTIONS = {
    "load": Benchmark("ldsum r0, r1, [r4]", 2),  # the access and the meaning
    "load, increment": Benchmark("ldnext r0, r1, [r5]!", 3),
    "two words loaded": Benchmark("ldwide [r5]!", 4),
    "chase through a load": Benchmark("ldsum r5, r4, [r5]", 1 + 3),
    "store, increment": Benchmark("stsum [r5]!, r1, r2; mov r3, #0", 4),
    "one word of a bank": Benchmark("xstep #1, r1", 3),
    "three words of a bank": Benchmark("xstep #1, r1; xstep #2, r1; xstep #9, r1", 3),
    "words that a register picks": Benchmark(
        "laneput r1, r3; laneput r2, r3", 2 * 3, setup="mov r1, #0; mov r2, #49"
    ),
    "whole banks": Benchmark("lanemix", 3),
    "carry": Benchmark("sumc r0, r1, r2", 2),
    "carry to and from ARM's": Benchmark("sumc r0, r1, r2; adcs r3, r1, r2", 2 + 1),
    "computed latency": Benchmark("slow r0, r0, r1", 3 + 7, setup="mov r1, #7"),
    "computed interval": Benchmark("slow r0, r2, r1", 1 + 7, setup="mov r1, #7"),
    "two computed latencies": Benchmark(
        "slow r0, r0, r1; slow r0, r0, r2", 3 + 0 + 3 + 200, setup="mov r1, #0; mov r2, #200"
    ),
    "one write port": Benchmark("mulgf r0, r1, r2, r3", 2, settings(core__write_ports=1)),
    "its latency": Benchmark("mulgf r0, r1, r0, r3", 3 + 1, settings(core__write_ports=1)),
    "ARM's pay too": Benchmark("umull r0, r1, r2, r3", 2, settings(core__write_ports=1)),
    "narrow ones do not": Benchmark(
        "add r0, r1, r2", 1, settings(core__read_ports=2, core__write_ports=1)
    ),
    "four sources, two results": Benchmark(
        "macgf r0, r1, r2, r3; macgf r6, r7, r2, r3",
        2 * (1 + 1 + 1),
        settings(core__read_ports=2, core__write_ports=1),
    ),
    "one read port": Benchmark("mla r0, r1, r2, r3", 3, settings(core__read_ports=1)),
    "ports of two slots": Benchmark(
        "mulgf r0, r1, r2, r3", 1, settings(core__write_ports=1, core__width=2)
    ),
}

# r9 is the device `mover`, r8 its scratch words and r7 the bus's word to sleep on.
BURST = "stm r8, {r0-r3}"
WAIT = "ldr r0, [r7]"
READ, FILL = "str r0, [r9, #8]", "str r0, [r9, #12]"
FOUR_WRITES = f"{repeated(4, 'str r0, [r8]')}; {nops(40)}"
COLD = "add r6, r4, #0x8000; " + transfer(256, "r6")
WARM = transfer(256) + "; " + "; ".join(f"ldr r0, [r4, #{32 * line}]" for line in range(8))
START, LATENCY, WAKE = 10, 24, 12
DEVICES = {
    "four words": Benchmark(BURST, 4 * 10),
    "burst": Benchmark(BURST, 10 + 3, settings(bus__burst=True)),
    "burst read": Benchmark("ldm r8, {r0-r3}", 10 + 3, settings(bus__burst=True)),
    "no burst of two instructions": Benchmark(
        "str r0, [r8]; str r0, [r8, #4]", 2 * 10, settings(bus__burst=True)
    ),
    "burst of bytes": Benchmark(BURST, 10 + 15, settings(bus__burst=True, bus__bytes=1)),
    "burst on a slow bus": Benchmark(BURST, 2 * 13, settings(bus__burst=True, bus__mhz=50)),
    "8 bytes wide": Benchmark(BURST, 2 * 10, settings(bus__bytes=8)),
    "8 bytes wide, burst": Benchmark(BURST, 10 + 1, settings(bus__burst=True, bus__bytes=8)),
    "16 bytes wide": Benchmark(BURST, 10, settings(bus__bytes=16)),
    "no posted writes": Benchmark(FOUR_WRITES, 4 * 10 + 40),
    # The fourth has room once the second has ended.
    "two posted writes": Benchmark(FOUR_WRITES, 2 * 10 + 1 + 40, settings(bus__posted_writes=2)),
    "four posted writes": Benchmark(FOUR_WRITES, 4 + 40, settings(bus__posted_writes=4)),
    "posted writes fill the bus": Benchmark("str r0, [r8]", 10, settings(bus__posted_writes=4)),
    "a read waits for them": Benchmark(
        "str r0, [r8]; str r0, [r8]; ldr r0, [r8]", 3 * 10, settings(bus__posted_writes=4)
    ),
    "interrupt": Benchmark(f"str r1, [r9, #16]; {WAIT}", START + 100 + WAKE, setup="mov r1, #100"),
    "slow interrupt": Benchmark(
        f"str r1, [r9, #16]; {WAIT}",
        START + 2 * 100 + 40,
        settings(bus__interrupt_latency=40, coprocessor__mhz=50),
        "mov r1, #100",
    ),
    "DMA": Benchmark(f"{READ}; {WAIT}", START + LATENCY + 63 + WAKE, setup=COLD),
    "the core runs on": Benchmark(
        f"{READ}; {nops(60)}; {WAIT}", START + LATENCY + 63 + WAKE, setup=COLD
    ),
    "DMA on a wide memory bus": Benchmark(
        f"{READ}; {WAIT}", START + LATENCY + 15 + WAKE, settings(memory__bus_bytes=16), COLD
    ),
    "DMA alone on a shared bus": Benchmark(
        f"{READ}; {WAIT}", START + LATENCY + 63 + WAKE, settings(memory__bandwidth="bus"), COLD
    ),
    "DMA of cached lines": Benchmark(
        f"{READ}; {WAIT}", START + LATENCY + 63 + 8 * 5 + WAKE, settings(bus__snoop_latency=5), WARM
    ),
    "the core misses what DMA wrote": Benchmark(
        f"{FILL}; {WAIT}; ldr r0, [r4]",
        START + 2 + LATENCY + 7 + WAKE + LATENCY + 7,
        setup=transfer(32),
    ),
}
BENCHMARKS = INSTRUCTIONS | DEVICES

# gem5's cycles where its cores have habits of their own.
ON_GEM5 = {
    "in-order": {
        # Each access of an instruction goes out a cycle after the last is answered, and takes one.
        "burst": 13 + 4,
        "burst read": 13 + 2,
        "no burst of two instructions": 20 + 2,
        "burst of bytes": 25 + 4,
        "burst on a slow bus": 26 + 4,
        "8 bytes wide": 20 + 4 + 2,
        "8 bytes wide, burst": 11 + 4 + 2,
        "16 bytes wide": 10 + 4 + 3,
        # The load waits for the sleep, as on xscale.
        "the core misses what DMA wrote": 87,
    },
    "out-of-order": {
        # A read starts only when it is the oldest.
        "burst read": 13 + 2 * 6,
        "a read waits for them": 30 + 5,
        # Writes are posted in any case, in the store queue.
        "no posted writes": 44,
        "two posted writes": 44,
        # A load had run ahead, so the core starts again.
        "the core misses what DMA wrote": 87 + 5 + 9,
    },
}

# The body of a main, and what the error says of it.
INSTRUCTION_FAULTS = {
    "return peek((uint32_t)&argc);": "is peek, whose meaning follows a pointer",
    "return quotient(1, argc - 1);": "is quotient, whose meaning divides by zero",
    "return laneget(49 + argc);": "is laneget with the index 50, in a bank of 50 hidden words",
    "return slow(0, 256);": "is slow, whose meaning asks for 256 extra cycles; the most is 255",
    "return ldsum(0, (char *)0xd0000000);": "has 0xd0000000 as its memory operand, which is on the",
    "return ldsum(0, (char *)0x40000000);": "reads 0x40000000, which is outside the program's",
}
_START = "volatile uint32_t *m = (uint32_t *)OPGAIN_MOVER_BASE; m[0] = {}; m[1] = {}; m[{}] = 0;"
_SLEEP = "opgain_wait_for_interrupt();"
DEVICE_FAULTS = {
    _SLEEP: "in main waits for an interrupt that nothing can raise",
    _START.format("(uint32_t)&argc", 4, 5) + _SLEEP: "an interrupt that nothing can raise",
    _START.format(
        0x40000000, 4, 2
    ): "mover: its DMA reads 0x40000000, which is outside the program",
    _START.format("(uint32_t)main", 4, 3): "which is read-only",
    _START.format("(uint32_t)&argc", 1 << 20, 2): "its DMA reads 0xbf000000, which is outside",
    _START.format("OPGAIN_MOVER_BASE", 4, 2): "its DMA reads 0xd00e0000, which is outside",
    _START.format("(uint32_t)&argc", 0, 2): "has no bytes",
    "opgain_write32(0xd1000000, 0);": "in main accesses 0xd1000000, which can only be read",
}

_ADDRESSES = "mov r5, r4; mov r7, #0xd1000000; sub r9, r7, #0xf20000; add r8, r9, #0x100"


def _times(name):
    return 48 if name in INSTRUCTIONS else 8


@cache
def _job(names):
    """Runs each benchmark as two regions, the second twice as long."""
    plugins = [OPERANDS, CARRYING] if names[0] in INSTRUCTIONS else [MOVER]
    bodies = [
        f"{BENCHMARKS[name].setup}; {repeated(times, BENCHMARKS[name].body)}"
        for name in names
        for times in (_times(name), 2 * _times(name))
    ]
    with TemporaryDirectory() as folder:
        source = write_regions(Path(folder, "p.s"), *(f"{_ADDRESSES}; {body}" for body in bodies))
        return job_for(source, plugins)


def job_for(program, plugins, machine="xscale", **keys):
    point = single_point(program, machine=machine, settings=keys, extensions=plugins, profile=True)
    return plan_job(point, "builtin")


@cache
def _regions(names, backend, keys):
    outcome = simulate(_job(names), backend, **dict(keys))
    assert outcome.error is None
    return outcome.regions


def cycles_each(name, backend="builtin", **machine):
    """The difference of two lengths cancels the pipeline's filling and draining."""
    own = BENCHMARKS[name].settings
    names = tuple(INSTRUCTIONS if name in INSTRUCTIONS else DEVICES)
    if backend == "gem5":  # for which a run is dearer than a build
        names = tuple(other for other in names if BENCHMARKS[other].settings == own)
    regions = _regions(names, backend, (*machine.items(), *own))
    number = 2 * names.index(name)
    return Fraction(regions[number + 1].cycles - regions[number].cycles, _times(name))


class Sharing(NamedTuple):
    dma_bytes: int = 16384
    misses: int = 50


SHARING = Sharing()


@cache
def sharing_job(machine="xscale"):
    """Region 1 is a chain of misses, all within one transfer. It prints that transfer's cycles."""
    body = f"""
    volatile uint32_t *m = (uint32_t *)OPGAIN_MOVER_BASE;
    for (int round = 0; round < 2; round++) {{
        const volatile uint32_t *at = far + round * 1024;
        m[0] = opgain_dma_address(buffer), m[1] = sizeof buffer, m[2] = 0;
        opgain_begin(2 - round);
        for (int i = 0; i < {SHARING.misses}; i++) at += 8 + *at;
        opgain_end(2 - round);
        opgain_wait_for_interrupt();
    }}
    printf("%lu", m[8]);
    return 0;
    """
    data = f"_Alignas(256) char buffer[{SHARING.dma_bytes}]; _Alignas(256) uint32_t far[2048];"
    with TemporaryDirectory() as folder:
        return job_for(write_main(Path(folder, "p.c"), body, data), [MOVER], machine)
