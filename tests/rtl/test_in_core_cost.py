"""What an instruction costs inside Ibex. The shipped cores are recorded, so no test makes one."""

import json
import subprocess
from dataclasses import replace

import pytest

import opgain
from opgain.base.errors import InputError
from opgain.cli import main
from opgain.devices.ibex import recorded_core
from opgain.devices.in_core import recorded
from opgain.devices.in_core.cost import CoreCost, recorded_cost
from opgain.hardware.synthesiser import Synthesiser
from opgain.hardware.verilator import VERILATOR
from opgain.studies import recorded_cores

IN_CORE = {"synthesis.in_core": True}


def run(accel, **settings):
    keys = IN_CORE | {name.replace("__", "."): value for name, value in settings.items()}
    return opgain.run("field-mul", params={"accel": accel}, machine="ibex", settings=keys)


def test_the_records_are_of_todays_verilog_and_script():
    for name, block in recorded_cores.blocks():
        inputs = Synthesiser.of({}).key(block)
        assert recorded.core_named(name).inputs == inputs, "run make synthesis-reference"


def test_the_command_writes_a_whole_core_and_prices_it(tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["synth", "mulgf", "--in-core", "--json", "--write", str(tmp_path)])
    assert stop.value.code == 0
    figures, cost = json.loads(capsys.readouterr().out), recorded_cost("mulgf", 1)
    assert figures["gates"] == cost.whole.gates
    assert figures["added_gates"] == figures["gates"] - recorded_core().gates
    assert figures["mhz"] == round(cost.whole.mhz, 2)
    lint = [VERILATOR.find(), "--lint-only", "--top-module", "opgain_ibex", "-f", "files.f"]
    done = subprocess.run(lint, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Apache License" in (tmp_path / "LICENSE").read_text()
    assert "was modified by opgain" in (tmp_path / "ibex_id_stage.sv").read_text()[:500]


def test_software_gets_the_plain_cores_clock():
    software = run("none")
    assert software.machine["core.mhz"] == int(recorded_core().mhz)
    assert software.gates == 0


def test_an_instruction_pays_for_the_gates_that_it_adds_to_the_core(monkeypatch):
    """As if Zbc added 9,000, which noise cannot explain."""
    large = replace(recorded_cost("zbc", 1).whole, gates=recorded_core().gates + 9000)
    real = recorded.core_of
    monkeypatch.setattr(
        recorded, "core_of", lambda key: large if key == large.inputs else real(key)
    )
    measured = run("zbc")
    assert (measured.gates, measured.estimated_gates, measured.flags) == (9000, 9000, ())


def test_the_noise_covers_what_isolation_seems_to_cost():
    for design, latency in recorded_cores.DESIGNS:
        name = recorded.core_name(design, latency)
        one, other = map(recorded.core_named, (name, name + recorded.NOT_ISOLATED))
        assert one.inputs != other.inputs
        assert abs(one.gates - other.gates) <= recorded.noise(recorded_core()).gates


@pytest.mark.parametrize(("latency", "mhz"), [(1, 62), (2, 125)])
def test_a_slow_instruction_pays_in_time(latency, mhz, monkeypatch):
    """As if MULGF made a path of 16 ns, which a latency of 2 may spread over two cycles."""
    slow = [recorded.core_named(recorded.core_name("mulgf", cycles)) for cycles in (1, 2)]
    known = {core.inputs: replace(core, nanoseconds=16) for core in slow}
    real = recorded.core_of
    monkeypatch.setattr(recorded, "core_of", lambda inputs: known.get(inputs) or real(inputs))
    measured = run("mulgf", units__poly_mul__latency=latency)
    assert (measured.microseconds, measured.flags) == (measured.cycles / mhz, ())


def test_a_clock_set_by_hand_stays_and_is_flagged():
    measured = run("mulgf", core__mhz=200, units__poly_mul__latency=1)
    assert (measured.machine["core.mhz"], measured.flags) == (200, ("too-fast",))


def test_a_difference_within_the_noise_is_not_charged():
    plain = recorded_core()
    noise = recorded.noise(plain)
    assert noise.gates > 0 < noise.nanoseconds

    def cost(share):
        gates, path = 100 + share * noise.gates, share * noise.nanoseconds
        whole = replace(plain, gates=plain.gates + gates, nanoseconds=plain.nanoseconds + path)
        return CoreCost(plain, whole)

    for within in (cost(0.9), cost(-0.9)):
        assert (within.charged_gates(100), within.charged_nanoseconds) == (100, plain.nanoseconds)
    assert cost(2).charged_gates(100) == 100 + 2 * noise.gates
    assert cost(2).charged_nanoseconds == pytest.approx(plain.nanoseconds + 2 * noise.nanoseconds)


@pytest.mark.parametrize(
    ("machine", "settings", "reason"),
    [
        ("xscale", {}, "start from the machine ibex"),
        ("ibex", {"core.write_ports": 2}, "core.write_ports is 1 and not 2"),
        ("ibex", {"synthesis.fpga": "ecp5"}, "cannot go with synthesis.fpga"),
    ],
)
def test_another_core_is_refused(machine, settings, reason):
    with pytest.raises(InputError, match=reason):
        opgain.run("field-mul", machine=machine, settings=IN_CORE | settings)


@pytest.mark.parametrize(
    ("design", "reason"), [("ckm", "outside the core"), ("sqrgf", "no Verilog")]
)
def test_what_cannot_be_built_in_is_refused(design, reason, capsys):
    with pytest.raises(SystemExit):
        main(["synth", design, "--in-core"])
    assert reason in capsys.readouterr().err
