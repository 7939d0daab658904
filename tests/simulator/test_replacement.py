"""The caches must drop the lines that a plain list of last uses would."""

import pytest
from support.assembly import measure

ACCESSES = 20_000
SEED = 0x2545F491
LINE = 32
# Half of the accesses go to an eighth of the lines, and a quarter are stores.
PROGRAM = f"""
    sub r8, sp, #65536; bic r8, r8, #255; ldr r10, ={ACCESSES}; ldr r11, ={SEED}
    begin
1:  eor r11, r11, r11, lsl #13; eor r11, r11, r11, lsr #17; eor r11, r11, r11, lsl #5
    mov r2, r11, lsr #19; tst r11, #1; moveq r2, r2, lsr #3
    tst r11, #6; strbeq r3, [r8, r2]; ldrbne r3, [r8, r2]
    subs r10, r10, #1; bne 1b
    finish"""


def accesses():
    value = SEED
    for _ in range(ACCESSES):
        value ^= value << 13 & 0xFFFFFFFF
        value ^= value >> 17
        value ^= value << 5 & 0xFFFFFFFF
        yield (value >> (19 if value & 1 else 22)) // LINE, value & 6 == 0


@pytest.mark.parametrize(
    ("sets", "ways"), [(64, 1), (32, 2), (16, 4), (8, 8), (4, 16), (4, 32), (2, 64), (1, 128)]
)
def test_the_least_recently_used_line_gives_way(sets, ways):
    held = [{} for _ in range(sets)]  # whether each line is dirty, oldest first
    misses = write_backs = 0
    for line, stores in accesses():
        lines = held[line % sets]
        misses += line not in lines
        lines[line] = lines.pop(line, False) or stores
        if len(lines) > ways:
            write_backs += lines.pop(next(iter(lines)))

    shape = {"dcache.size": sets * ways * LINE, "dcache.ways": ways, "dcache.line": LINE}
    counters = measure(PROGRAM, shape).counters
    assert (counters["dcache.misses"], counters["dcache.writebacks"]) == (misses, write_backs)


@pytest.mark.parametrize(("kib", "passes_that_miss"), [(1024, 1), (2048, 3)])
def test_a_cache_of_65536_lines_holds_just_that_many(kib, passes_that_miss):
    walk = f"""
        sub r8, sp, #4 << 20; bic r8, r8, #255; mov r10, #3
        begin
    1:  mov r1, #{kib << 10}
    2:  ldr r0, [r8, r1]; subs r1, r1, #16; bne 2b
        subs r10, r10, #1; bne 1b
        finish"""
    shape = {"dcache.size": 1 << 20, "dcache.ways": 4, "dcache.line": 16, "icache.line": 16}
    assert measure(walk, shape).counters["dcache.misses"] == passes_that_miss * kib * 64
