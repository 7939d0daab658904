"""The cycles that an in-order core loses waiting for an extension's results."""

import pytest
from support.assembly import measure
from support.runner import command

PRODUCT = ".inst 0xe0532495"  # mulgf r2, r3, r5, r4
USE, OTHER = "eor r6, r6, r2", "mov r7, #1"


def run(body, latency, machine="xscale", **settings):
    loop = f"mov r10, #100; begin; 1: {body}; subs r10, #1; bne 1b; finish"
    return measure(loop, {"units.poly_mul.latency": latency, **settings}, machine=machine)


@pytest.mark.parametrize("machine", ["xscale", "gem5"])
@pytest.mark.parametrize(("between", "waits"), [(0, 3), (1, 2), (3, 0)])
def test_the_waits_are_what_the_latency_adds(machine, between, waits):
    body = "; ".join([PRODUCT, *[OTHER] * between, USE])
    settings = {"units.alu.count": 4}
    slow, fast = (run(body, latency, machine, **settings) for latency in (4, 1))
    assert fast.counters["waited.extensions"] == 0
    assert slow.counters["waited.extensions"] == pytest.approx(100 * waits, abs=3)
    # On gem5, one cycle of a wait overlaps the bubble after the loop's branch.
    added = max(waits - 1, 0) if machine == "gem5" else waits
    assert slow.cycles - fast.cycles == pytest.approx(100 * added, abs=15)


def test_a_busy_unit_and_a_plain_multiply_are_not_counted():
    body = f"{PRODUCT}; {PRODUCT}; mul r6, r4, r5; add r6, r6, r6"
    assert run(body, 1, **{"units.poly_mul.interval": 5}).counters["waited.extensions"] == 0


def test_out_of_order_there_is_no_such_figure():
    region = run(f"{PRODUCT}; {USE}", 4, **{"core.order": "out-of-order"})
    assert "waited.extensions" not in region.counters


@pytest.mark.parametrize(("latency", "is_said"), [(1, False), (6, True)])
def test_run_says_so(latency, is_said, tmp_path, capsys):
    program = tmp_path / "chain.c"
    program.write_text("""#include <opgain.h>
        int main(int x, char **unused) {
            opgain_begin(0);
            for (int i = 0; i < 1000; i++) x = mulgf(x, x) + i;
            OPGAIN_KEEP(x);
            opgain_end(0);
        }""")
    ended = command(capsys, "run", program, "-s", f"units.poly_mul.latency={latency}")
    assert ended.status == 0
    assert ("wait for an extension's results" in ended.out) is is_said
