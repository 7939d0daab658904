"""A device is driven by its own bus cycles, idle ones included."""

from dataclasses import replace
from pathlib import Path

import pytest
from support.energy import measured
from support.plugins import write_main

import opgain
from opgain.accelerators.structure import whole_structure
from opgain.devices.energy import bus, shares
from opgain.hardware.energy.circuit import Port
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import circuit_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.plugins import load_plugins
from opgain.runner.one_run import plan_job, single_point

DEVICES = Path(__file__).parents[1] / "verilog" / "devices"
PROBE, REGISTERS = DEVICES / "probe", DEVICES / "registers"
CLOCKS = {"core.mhz": 100, "coprocessor.mhz": 100}
# Arguments: how many writes, a mask of their data, and turns of an idle loop after each.
WRITES = """
    const uint32_t count = atoi(argv[1]), mask = strtoul(argv[2], 0, 0), pause = atoi(argv[3]);
    uint32_t x = 1;
    opgain_write32(OPGAIN_REGISTERS_BASE, 0);
    opgain_begin(0);
    for (uint32_t i = 0; i < count; i++) {
        x = x * 1664525 + 1013904223;
        opgain_write32(OPGAIN_REGISTERS_BASE, x & mask);
        for (uint32_t turn = 0; turn < pause; turn++) OPGAIN_KEEP(turn);
    }
    printf("%lx", opgain_read32(OPGAIN_REGISTERS_BASE));
    opgain_end(0);
"""


@pytest.fixture(scope="module")
def writes(tmp_path_factory):
    return write_main(tmp_path_factory.mktemp("energy") / "writes.c", WRITES)


def registers(program, *args, **settings):
    return measured(program, *args, extensions=[REGISTERS], settings=CLOCKS | settings)


def registers_block():
    return whole_structure(load_plugins([REGISTERS]).added[0], {}).blocks[0]


def test_its_data_decide_what_it_spends(writes):
    zeros, ones = (registers(writes, 200, mask, 0).energy for mask in (0, 0xFFFF_FFFF))
    assert zeros.design_source == "measured"
    # Each write changes about 16 flip-flops, at some tenths of a picojoule each.
    assert 0.1 < 1000 * (ones.design - zeros.design) / (200 * 16) < 1


@pytest.mark.parametrize(("gating", "mhz"), [(True, 100), (False, 100), (False, 25)])
def test_each_idle_cycle_of_its_own_clock_costs_what_it_spends_at_rest(gating, mhz, writes):
    keys = {"energy.clock_gating": gating, "coprocessor.mhz": mhz}
    short, long = (registers(writes, 3, 0xFF, pause, **keys) for pause in (100, 1_000_000))
    simulator = Simulator(circuit_of(registers_block(), Synthesiser.of({})), gating)
    simulator.run({registers_block().interfaces[0].port("ARESETn"): 1}, 10)
    each = simulator.run({}, 100).picojoules[0] / 100
    idle = (long.cycles - short.cycles) * mhz / 100
    assert 1000 * (long.energy.design - short.energy.design) == pytest.approx(idle * each, rel=0.01)


def probed(program, *args):
    """What a worker would get: the job, and the device as it is measured."""
    point = single_point(
        program, args=list(map(str, args)), extensions=[REGISTERS], settings=CLOCKS
    )
    run = registers(program, 1, 0, 0)
    setting = shares.Setting(run.params, run.machine, run.region(), point.plugins, {})
    measure = shares._on_bus(point.plugins.added[0], registers_block(), setting)
    return plan_job(point), measure.args[0]


def test_a_sample_of_its_cycles_is_close_to_all_of_them(writes, monkeypatch):
    job, device = probed(writes, 3000, 0xFFFF_FFFF, 9)
    sample, sampled_total = device.measure(job), bus.sampled_total
    monkeypatch.setattr(
        bus, "sampled_total", lambda *given, **_: sampled_total(*given, whole=10**9)
    )
    whole = device.measure(job)
    assert sample.interval > 0 == whole.interval
    assert sample.picojoules == pytest.approx(whole.picojoules, rel=0.03)


def test_a_netlist_that_differs_from_the_run_fails_it(writes):
    job, device = probed(writes, 1, 0xFF, 0)
    inputs = device.circuit.inputs
    data, strobes = device.ports["WDATA"], device.ports["AWADDR"]
    crossed = {**inputs, data: Port(inputs[strobes].word, 32), strobes: inputs[data]}
    faulty = replace(device, circuit=replace(device.circuit, inputs=crossed))
    with pytest.raises(opgain.RunError, match=r"not what ran.* in its cycle \d+, its s_axi_\w+ is"):
        faulty.measure(job)


def test_dma_is_memory_and_a_sleeping_core_spends_nothing(tmp_path):
    body = "opgain_begin(0); start(200, 15, IRQ); opgain_wait_for_interrupt(); opgain_end(0);"
    program = tmp_path / "p.c"
    program.write_text(f'#include "{PROBE}/driver.h"\nint main(void) {{ {body} return 0; }}')
    prices = {"energy.read_picojoules": 1000, "energy.write_picojoules": 0}
    gated, ungated = (
        measured(
            program,
            machine="ibex",
            extensions=[PROBE],
            settings=prices | {"energy.clock_gating": gating},
        )
        for gating in (True, False)
    )
    assert 200 < gated.energy.memory <= 200 + gated.instructions
    assert ungated.energy.core == pytest.approx(0.1 * ungated.cycles)
    assert gated.energy.core < 0.1 * (gated.cycles - 200)
    assert 0 < gated.energy.design < ungated.energy.design
