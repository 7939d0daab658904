"""Marked regions, counters and cycles by function."""

import pytest
from support.assembly import measure, simulate

CORES = [
    {"core.order": order, "core.width": width}
    for order in ("in-order", "out-of-order")
    for width in (1, 4)
]
CALLS = """
    mov r4, #10
    begin
1:  bl outer
    subs r4, r4, #1
    bne 1b
    finish
    exit
function outer
    push {lr}
    bl looping
    pop {lr}
    b sibling
    .word 0
function looping
    eors r5, r5, #1
    bne looping
function sibling
    bx lr
"""


@pytest.mark.parametrize("machine", ["xscale", "gem5"])
@pytest.mark.parametrize("core", CORES)
def test_a_region_of_100_instructions_reports_100_whatever_ran_before(core, machine):
    body = ".rept 777; nop; .endr; begin; .rept 33; push {r2, r3}; cmp sp, #0; moveq r2, #0; .endr"
    assert measure(body + "; finish", core, machine=machine).instructions == 100


def test_without_marks_region_0_is_the_whole_program():
    outcome = simulate("nop; begin 1; nop; finish 1")
    assert outcome.regions[0].instructions == outcome.total_instructions == 7
    assert outcome.regions[1].instructions == 2


def test_repeats_add_up_and_regions_nest():
    regions = simulate(
        "begin; mov r4, #5; 1: begin 7; nop; finish 7; subs r4, r4, #1; bne 1b; finish"
    ).regions
    assert (regions[7].entries, regions[7].instructions) == (5, 5 * 2)
    assert regions[0].instructions == 1 + 5 * 5 + 1
    assert regions[0].cycles > regions[7].cycles > 0


def test_a_mark_drains_the_pipeline():
    def cycles(before):
        return measure(f"{before}; begin; nop; finish", {"units.mul.latency": 100}).cycles

    assert cycles("mul r2, r3, r4") == cycles("nop")


def test_caches_stay_as_they_are_across_a_mark():
    body = "ldr r2, [sp]; begin; ldr r2, [sp]; ldr r2, [sp, #-256]; finish"
    counters = measure(body).counters
    assert (counters["dcache.accesses"], counters["dcache.misses"]) == (2, 1)


def test_counters_count_words_units_and_extension_instructions():
    counters = measure(
        "begin; push {r2-r4}; ldr r2, [sp]; mul r2, r3, r4; .inst 0xe0532495; .inst 0x00532495;"
        "b 1f; 1: finish"
    ).counters
    expected = {
        "loads": 1,
        "stores": 3,
        "branches": 1,
        "branch.mispredictions": 1,
        "issued.mem": 4,
        "issued.mul": 1,
        "issued.poly_mul": 1,
        "issued.alu": 4 + 2 + 3,  # addresses; the base's copy and write-back; skipped, b, mov
        "uops": 15,
        "executed.mulgf": 1,
        "executed.macgf": 0,
    }
    assert {name: counters[name] for name in expected} == expected


@pytest.mark.parametrize("core", CORES)
def test_the_functions_own_costs_add_up_and_no_mapping_symbol_has_any(core):
    region = measure(CALLS, core, profile=True)
    assert sum(function.cycles for function in region.functions) == region.cycles
    assert {f.name: (f.instructions, f.calls) for f in region.functions} == {
        "_start": (31, 0),
        "outer": (40, 10),
        "looping": (40, 10),  # a jump to its own start is no call
        "sibling": (20, 20),  # fallen into, and tail-called
    }


def test_profiling_changes_no_figure():
    plain, profiled = measure(CALLS), measure(CALLS, profile=True)
    assert (plain.cycles, plain.counters) == (profiled.cycles, profiled.counters)
