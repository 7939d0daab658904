"""Energy in a run and in a sweep: its memory, its columns, the store, and what is refused."""

import json
import subprocess
import sys

import pytest
from support.energy import MEASURED, measured
from support.plugins import write_main
from support.runner import command

import opgain
from opgain.backends.gem5 import Gem5Backend
from opgain.base.errors import ImpossibleError, InputError
from opgain.hardware.library import osu_cells
from opgain.runner.energy.assumptions import with_assumptions
from opgain.runner.energy.inputs import energy_inputs
from opgain.runner.energy.meter import Meter

# In the region, 100 words are loaded and 300 stored.
COPY = """
    static volatile uint32_t from[100], to[300];
    opgain_begin(0);
    for (int i = 0; i < 100; i++) {
        const uint32_t word = from[i];
        to[i] = word, to[i + 100] = word, to[i + 200] = word;
    }
    opgain_end(0);
    from[0] = 1;
"""
SWEEP = {
    "workload": "field-mul",
    "baseline": {"accel": "none"},
    "params": {"accel": ["none", "mulgf"]},
    "set": MEASURED,
    "columns": {"picojoules_per_cycle": "1000 * nanojoules / cycles"},
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return write_main(tmp_path_factory.mktemp("energy") / "copy.c", COPY)


def words(program, machine):
    """Read and written."""
    keys = ("energy.read_picojoules", "energy.write_picojoules")
    prices = (dict(zip(keys, pair, strict=True)) for pair in ((1000, 0), (0, 1000)))
    runs = [measured(program, machine=machine, settings=one) for one in prices]
    return runs[0], *(run.energy.memory for run in runs)


@pytest.mark.parametrize("machine", ["ibex", "cortex-m4"])
def test_memory_counts_words_and_two_short_instructions_share_one(machine, copy):
    run, read, written = words(copy, machine)
    assert written == 300
    assert run.instructions / 2 < read - 100 < run.instructions


def test_a_line_that_moves_is_read_and_written(copy):
    run, read, written = words(copy, "xscale")
    moved = 8 * (run.counters["icache.misses"] + run.counters["dcache.misses"])
    assert (read, written) == (run.instructions + run.counters["loads"] + moved, 300 + moved)


def test_a_core_without_a_figure_leaves_the_total_empty(copy, capsys):
    ended = command(capsys, "run", copy, "-s", "energy.measure=true", "--json")
    figures = json.loads(ended.out)
    assert figures["core_nanojoules"] is figures["nanojoules"] is figures["energy_delay"] is None
    assert figures["design_nanojoules"] == 0 < figures["memory_nanojoules"]
    assert (
        figures["keys"]["energy.clock_gating"] is figures["keys"]["energy.isolate_operands"] is True
    )
    text = command(capsys, "run", copy, "-s", "energy.measure=true", "-s", "energy.clock_gating=no")
    assert "unknown: it is not Ibex; set energy.core_picojoules" in text.out
    assert "the clock is not gated, and a unit's operands are isolated" in text.out


def test_the_columns_add_up():
    results = opgain.sweep(opgain.parse_experiment(SWEEP), jobs=1)
    software, mulgf = (row for _, row in results.iterrows())
    assert mulgf.core_nanojoules == pytest.approx(0.1 * mulgf.cycles)
    shares = mulgf.core_nanojoules + mulgf.design_nanojoules + mulgf.memory_nanojoules
    assert mulgf.nanojoules == pytest.approx(shares)
    assert mulgf.milliwatts == pytest.approx(shares / mulgf.microseconds)
    assert mulgf.energy_delay == pytest.approx(shares * mulgf.microseconds)
    assert mulgf.energy_gain == pytest.approx(software.nanojoules / shares)
    assert mulgf.picojoules_per_cycle == pytest.approx(1000 * shares / mulgf.cycles)
    assert software.energy_source == "core declared, memory counted"
    assert (mulgf["energy.clock_gating"], mulgf["energy.read_picojoules"]) == (True, 115)


def test_a_price_or_a_clock_simulates_no_gate_again(monkeypatch):
    def run(**settings):
        return measured("field-mul", params={"accel": "mulgf"}, settings=settings)

    first = run(**{"core.mhz": 100})
    monkeypatch.setattr(Meter, "_orders", lambda _, jobs: pytest.fail(str(jobs)) if jobs else ())
    repriced = run(**{"core.mhz": 100, "energy.core_picojoules": 7, "energy.read_picojoules": 1})
    assert repriced.from_store
    assert repriced.energy.design == first.energy.design
    slower = run(**{"core.mhz": 50})
    assert first.energy.design < slower.energy.design < 1.01 * first.energy.design


def test_a_library_of_ones_own_prices_the_design_and_scales_the_memory(tmp_path):
    (cells := tmp_path / "cells.lib").write_text(
        osu_cells().read_text().replace("voltage : 1.8", "voltage : 0.9")
    )
    usual, own = (
        measured("field-mul", params={"accel": "mulgf"}, settings=settings)
        for settings in ({}, {"synthesis.liberty": cells})
    )
    assert own.machine["energy.read_picojoules"] == pytest.approx(115 / 4, abs=0.1)
    assert own.energy.design < 0.9 * usual.energy.design


def test_what_cannot_give_energy_is_refused():
    with pytest.raises(ImpossibleError, match="gem5 does not record what switches"):
        with_assumptions(MEASURED, Gem5Backend)
    with pytest.raises(ImpossibleError, match=r"cannot go with synthesis\.fpga"):
        measured("field-mul", settings={"synthesis.fpga": "ecp5"})
    with pytest.raises(InputError, match="milliwatts is a column of opgain's"):
        opgain.sweep(opgain.parse_experiment(SWEEP | {"columns": {"milliwatts": "cycles"}}))


def test_a_run_that_does_not_ask_has_no_energy_and_loads_none_of_it():
    code = (
        "import opgain, sys; run = opgain.run('field-mul', params={'accel': 'mulgf'});"
        "assert 'nanojoules' not in run.as_dict() and run.energy is None;"
        "print([name for name in sys.modules if '.energy.' in name or name == 'numpy'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_the_inputs_of_a_record_follow_the_design():
    one, two = (
        energy_inputs(opgain.parse_experiment(SWEEP | {"set": {"units.poly_mul.count": count}}))
        for count in (1, 2)
    )
    assert one["method"] == two["method"]
    assert one["mulgf"] != two["mulgf"]
