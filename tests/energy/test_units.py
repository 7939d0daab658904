"""An instruction's unit is driven by the run's own operands, and must give the run's results."""

from pathlib import Path

import numpy as np
import pytest
from support.energy import measured
from support.plugins import MIX, write_extension, write_main
from support.verilog import write_instruction

import opgain
from opgain.accelerators.blocks import extension_blocks
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import circuit_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.plugins import load_plugins

KIT = Path(__file__).with_name("kit")
CLOCKED = Path(__file__).parents[1] / "verilog" / "clocked"
ON_ITS_OWN = 'implementation = "model"\n[units.mix]\n' + MIX.replace('"alu"', '"mix"')
# Arguments: how many, and masks of the operands in the first three quarters and in the last.
LOOP = """
    const uint32_t count = strtoul(argv[1], 0, 0);
    const uint32_t masks[] = {strtoul(argv[2], 0, 0), strtoul(argv[3], 0, 0)};
    uint32_t x = 1, sum = mix(0x12345678, argc);
    opgain_begin(0);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t mask = masks[4 * i >= 3 * count];
        x = x * 1664525 + 1013904223;
        sum ^= mix(x & mask, x >> 7 & mask);
    }
    OPGAIN_KEEP(sum);
    opgain_end(0);
    printf("%lx", sum);
"""
ONES = 0xFFFF_FFFF


@pytest.fixture(scope="module")
def mix(tmp_path_factory):
    folder = write_extension(tmp_path_factory.mktemp("energy") / "mix", ON_ITS_OWN)
    write_instruction(folder, "assign out_Rd = 3 * in_Rn + in_Rm;", description=ON_ITS_OWN)
    return folder


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    return write_main(tmp_path_factory.mktemp("energy") / "loop.c", LOOP)


def by_hand(folder, count, early=ONES, late=ONES, copies=1):
    """The nanojoules of the unit for all of the loop's operands, worked out here."""
    x, operands = 1, []
    for i in range(count):
        x, mask = (x * 1664525 + 1013904223) & ONES, late if 4 * i >= 3 * count else early
        operands.append((x & mask, x >> 7 & mask))
    (block,) = extension_blocks(load_plugins([folder]).added[0], {})
    circuit, words = circuit_of(block, Synthesiser.of({})), np.array(operands, np.uint64)
    turns = (words[copy::copies] for copy in range(copies))
    runs = (Simulator(circuit).run({"in_Rn": one[:, 0], "in_Rm": one[:, 1]}) for one in turns)
    return sum(run.picojoules.sum() for run in runs) / 1000


@pytest.mark.parametrize("machine", ["xscale", "cortex-m4", "ibex"])
def test_a_unit_spends_what_its_operands_make_it(machine, mix, loop):
    energy = measured(loop, 500, ONES, ONES, machine=machine, extensions=[mix]).energy
    assert energy.design == pytest.approx(by_hand(mix, 500), rel=1e-3)  # the rest is leakage
    assert (energy.design_source, energy.estimated, energy.interval) == ("measured", 0, 0)


def test_zeros_leave_only_the_leakage_which_runs_for_the_whole_time(mix, loop):
    fast, slow = (
        measured(loop, 500, 0, 0, extensions=[mix], settings={"core.mhz": mhz}).energy.design
        for mhz in (100, 25)
    )
    assert 0 < fast < by_hand(mix, 500) / 1000
    assert slow == pytest.approx(4 * fast, rel=0.2)  # the unit's latency follows the clock


def test_copies_take_the_instructions_in_turn(mix, loop):
    run = measured(loop, 500, ONES, ONES, extensions=[mix], settings={"units.mix.count": 3})
    assert run.energy.design == pytest.approx(by_hand(mix, 500, copies=3), rel=1e-3)


def test_a_long_run_with_phases_is_sampled(mix, loop):
    energy = measured(loop, 100_000, 0xF, ONES, extensions=[mix]).energy
    whole = by_hand(mix, 100_000, early=0xF)
    assert 0 < energy.interval < 0.03 * whole
    assert energy.design == pytest.approx(whole, rel=0.03)


@pytest.mark.parametrize("machine", ["xscale", "cortex-m4", "ibex"])
def test_without_isolation_it_sees_the_other_instructions(machine, mix, loop):
    """Its own operands are zeros, and the generator's are not."""
    options = {"machine": machine, "extensions": [mix]}
    run = measured(loop, 500, 0, 0, settings={"energy.isolate_operands": False}, **options)
    each = by_hand(mix, 500) / 500
    assert 500 * each < run.energy.design < run.instructions * each


def test_a_netlist_that_differs_from_the_run_fails_it(loop, tmp_path):
    folder = write_extension(tmp_path / "mix", ON_ITS_OWN)
    write_instruction(folder, "assign out_Rd = in_Rn;", description=ON_ITS_OWN)
    assert opgain.run(loop, args=["1", "8", "8"], extensions=[folder]).cycles
    sentence = "for mix with Rm = 0x0 and Rn = 0x8, its out_Rd is 0x8 where the run had 0x18"
    with pytest.raises(opgain.RunError, match=sentence):
        measured(loop, 8, 8, 8, extensions=[folder])


def test_hidden_words_and_memory_operands_reach_the_netlist(tmp_path):
    body = """
        static uint64_t words[64];
        uint32_t out = 0;
        for (int i = 0; i < 64; i++) words[i] = (uint64_t)rand() << 33 | rand();
        const uint64_t *next = words;
        opgain_begin(0);
        for (int i = 0; i < 64; i++) {
            bankput(i & 3, fetchsum(-3, &next));
            bankout(&out);
        }
        opgain_end(0);
        printf("%lx", out);"""
    program = write_main(tmp_path / "p.c", body)
    gated, ungated = (
        measured(program, extensions=[KIT], settings={"energy.clock_gating": gating})
        for gating in (True, False)
    )
    (*_, hidden) = extension_blocks(load_plugins([KIT]).added[0], {})
    circuit = circuit_of(hidden, Synthesiser.of({}))
    saving = -np.diff([Simulator(circuit, on).run({}, 2).picojoules[0] / 2 for on in (False, True)])
    unwritten = 5 * gated.cycles - 2 * 64
    more = 1000 * (ungated.energy.design - gated.energy.design)
    assert more == pytest.approx(unwritten * saving[0], rel=0.05)


def test_instructions_that_share_a_datapath_drive_its_own_ports(tmp_path):
    body = """
        uint32_t sum = 0, a, b;
        for (int i = 0; i < 50; i++) {
            __asm__ volatile("czero.eqz %0, %2, %3; czero.nez %1, %2, %3"
                             : "=&r"(a), "=&r"(b) : "r"(rand()), "r"(i & 2));
            sum += a - b;
        }
        printf("%lx", sum);"""
    program = write_main(tmp_path / "p.c", body)
    run = measured(program, machine="ibex", extensions=["zicond"], params={"accel": "zicond"})
    assert run.energy.design_source == "measured"
    assert run.energy.design > 100 * 0.001  # a picojoule for each


def test_a_clocked_unit_spends_for_each_cycle_of_its_handshake():
    short, middle, long = (
        measured(CLOCKED / "program.c", cycles, 5, 20, extensions=[CLOCKED]).energy.design
        for cycles in (1, 129, 257)
    )
    assert short < middle / 10
    assert long - middle == pytest.approx(middle - short, rel=0.1)
