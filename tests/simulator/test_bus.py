"""Device accesses, through the test device `probe`."""

import struct

import pytest
from support.assembly import PROBE, simulate

CORES = [{}, {"core.order": "out-of-order", "core.width": 8, "units.alu.count": 8}]


def on_probe(body, settings=None, **options):
    """Runs `body` with the device's base in r9, and returns the outcome and r2 to r5."""
    outcome = simulate(
        f"ldr r9, =0xd00f0000; begin; {body}; finish; push {{r2-r5}};"
        "mov r0, #1; mov r1, sp; mov r2, #16; mov r7, #4; svc 0",
        settings,
        extra=(PROBE,),
        **options,
    )
    return outcome, outcome.stdout and struct.unpack("<4I", outcome.stdout)


@pytest.mark.parametrize("core", CORES)
def test_each_access_arrives_once_in_order_and_never_from_a_wrong_path(core):
    _, registers = on_probe(
        """mov r6, #20
        1: ldr r2, [r9, #0x10]
        subs r6, r6, #1
        ldrmi r2, [r9, #0x10]
        bne 1b
        strb r2, [r9, #1]
        ldr r3, [r9, #0x14]
        ldr r4, [r9, #0x100 + 4 * 20]
        ldr r5, [r9]""",
        core,
    )
    assert registers == (19, 21, 1 << 24 | 1 << 16 | 1, 19 << 8)


def test_accesses_are_not_cached_and_are_counted():
    outcome, _ = on_probe("str r2, [r9]; ldr r2, [r9]; ldrh r2, [r9]")
    counters = outcome.regions[0].counters
    assert counters["dcache.accesses"] == 0
    assert (counters["bus.accesses"], counters["bus.bytes_moved"]) == (3, 10)
    assert (counters["bus.transfer_cycles"], counters["bus.wait_cycles"]) == (30, 0)
    assert (counters["device.probe.reads"], counters["device.probe.writes"]) == (2, 1)


def test_the_core_works_while_the_device_does_and_then_waits_out_the_rest():
    def run(work):
        loop = f"mov r6, #{work}; 1: subs r6, r6, #1; bne 1b"
        outcome, registers = on_probe(f"mov r2, #1000; str r2, [r9, #4]; {loop}; ldr r2, [r9, #8]")
        assert outcome.regions[0].counters["bus.wait_cycles"] == registers[0]
        return outcome.regions[0].cycles, registers[0]

    (short_cycles, short_wait), (long_cycles, long_wait) = run(100), run(200)
    assert short_cycles == long_cycles
    assert short_wait - long_wait == 2 * 100


def test_a_device_sees_its_own_clock():
    settings = {"coprocessor.mhz": 300, "core.address_uops": False}
    _, (first, second, *_) = on_probe("ldr r2, [r9, #12]; ldr r3, [r9, #12]", settings)
    assert second - first == 3 * 10


@pytest.mark.parametrize("machine", ["xscale", "gem5"])
def test_a_multiple_transfer_is_one_access_for_each_word(machine):
    outcome, registers = on_probe("add r9, r9, #12; ldm r9!, {r2-r4}; mov r5, r9", machine=machine)
    assert registers[1:] == (0, 2, 0xD00F0018)
    assert outcome.regions[0].counters["bus.accesses"] == 3


def test_a_devices_error_ends_the_run_with_its_text_and_the_place():
    outcome, _ = on_probe("ldr r2, [r9, #0x40]")
    assert "in _start was refused by the device probe: nothing can be read at" in outcome.error
