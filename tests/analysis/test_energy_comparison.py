"""`opgain compare` in energy, on real runs that are given made-up energies."""

import json
from dataclasses import replace

import pytest
from support.runner import command

from opgain.cli import compare
from opgain.model.energy import Energy

PLAIN = Energy(600, 0, 200, "measured", None)
FAST = Energy(100, 60, 40, "measured", "measured")


@pytest.fixture
def compared(monkeypatch, capsys):
    measure = compare.measure_point

    def run(second, *options):
        def with_energy(*arguments):
            run = measure(*arguments)
            is_plain = run.design_kind == "software"
            keys = {"energy.clock_gating": is_plain, "energy.isolate_operands": True}
            return replace(run, energy=PLAIN if is_plain else second, machine=run.machine | keys)

        monkeypatch.setattr(compare, "measure_point", with_energy)
        done = command(capsys, "compare", "field-mul", "--to", "accel=mulgf", *options)
        assert done.status == 0, done.err
        return done.out

    return run


def test_the_text_has_the_shares_and_what_is_assumed(compared):
    lines = [" ".join(line.split()) for line in compared(FAST).splitlines()]
    assert {
        "From 800 nJ to 200 nJ, an energy gain of 4.000.",
        "design (nJ) 0.000 60.000",
        "total (nJ) 800.000 200.000 -75.0%",
        "clock gating: on; then off",
        "operand isolation: on",
    } <= set(lines)


def test_json_has_power_and_the_product(compared):
    found = json.loads(compared(FAST, "--json"))
    energy, speedup = found["energy"], found["speedup"]
    assert (energy["gain"], energy["is_sure"]) == (4, True)
    assert energy["energy_delay_gain"] == pytest.approx(4 * speedup)
    before, after = energy["before"], energy["after"]
    assert before["energy_delay"] / after["energy_delay"] == pytest.approx(4 * speedup)
    assert after["milliwatts"] / before["milliwatts"] == pytest.approx(speedup / 4)


@pytest.mark.parametrize(
    ("second", "gain", "words"),
    [
        (replace(FAST, design=None), None, "design's share is unknown; give it Verilog or a cost"),
        (replace(FAST, core=None), None, "core's share is unknown; set energy.core_picojoules"),
        (replace(FAST, interval=601), 4, "Sampling could change the order"),
        (replace(FAST, design=500, estimated=500), 1.25, "of the second run is estimated"),
    ],
)
def test_a_verdict_that_is_not_sure_says_why(compared, second, gain, words):
    energy = json.loads(compared(second, "--json"))["energy"]
    assert (energy["gain"], energy["is_sure"]) == (gain, False)
    assert words in energy["verdict"]
