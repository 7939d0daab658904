"""Synthesised circuits in the gate-level simulator: their answers, clocks and ways to run."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from support.circuits import ACCUMULATOR, MULTIPLIER, block_of, columns, osu, random_rows

from opgain.hardware import flow
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.energy.enables import Enables
from opgain.hardware.energy.pricing import price
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import circuit_of, gates_of


@pytest.fixture(scope="module")
def block(tmp_path_factory):
    return block_of(tmp_path_factory.mktemp("mac"), ACCUMULATOR)


@pytest.fixture(scope="module")
def mac(block):
    return circuit_of(block, osu())


def accumulated(rows):
    x, state = 0, {"sum": 5, "adds": 0, "last": 0, "pair": 0}
    for row in rows:
        state["sum"] = state["sum"] if row["reset_n"] else 5
        yield dict(state)
        if row["add"] and row["reset_n"]:
            state["sum"] = (state["sum"] + x * row["b"]) % 2**14
        state["adds"] = 0 if row["clear"] else (state["adds"] + row["add"]) % 16
        state["last"] = ~row["b"] % 16
        if row["load"]:
            x = row["a"]
            state["pair"] = row["a"] % 4 if row["add"] else state["pair"]


@pytest.mark.parametrize("timed", [True, False])
def test_a_clocked_circuit_does_what_its_verilog_says(mac, timed):
    rows = random_rows(mac, 300)
    rows[170]["reset_n"] = 0
    outputs = Simulator(pickle.loads(pickle.dumps(mac))).run(columns(rows), timed=timed).outputs
    assert {name: list(one) for name, one in outputs.items()} == columns(list(accumulated(rows)))


def test_a_combinational_circuit_multiplies_and_has_no_clock(tmp_path):
    circuit = circuit_of(block_of(tmp_path, MULTIPLIER), osu())
    cycles = Simulator(circuit).run({"a": [1023, 1023, 77], "b": 1001})
    assert list(cycles.outputs["y"]) == [1023 * 1001, 1023 * 1001, 77 * 1001]
    assert list(cycles.picojoules > 0) == [True, False, True]
    assert not cycles.clock_picojoules.any()


def test_ports_may_be_wide_constant_or_wired_through(tmp_path):
    text = """module wide (input [129:0] a, output [130:0] y, output [63:0] same);
        assign y = {1'b1, ~a}; assign same = a[63:0]; endmodule"""
    simulator = Simulator(circuit_of(block_of(tmp_path, text), osu()))
    for given in ([2**129 + 2**63 + 5], np.array([[2**63 + 5, 0, 2]], np.uint64)):
        outputs = simulator.run({"a": given}).outputs
        assert outputs["y"].tolist() == [[2**63 - 6, 2**64 - 1, 0b101]]
        assert outputs["same"].tolist() == [2**63 + 5]


def test_the_netlist_is_the_one_whose_gates_are_reported(block, mac):
    synthesiser = osu()
    settings = synthesiser.library, synthesiser.cells.inverter, synthesiser.script
    alone = flow.synthesise(block.module, block.clock, *settings)
    assert synthesiser.result(block).netlist == alone
    assert mac.cells == alone.cells


def test_a_gated_register_is_clocked_only_when_its_enable_holds(mac):
    assert (mac.flip_flops, mac.gated_flip_flops, mac.clock_gates) == (30, 24, 3)
    models = cell_models(osu().library)
    plain, with_reset = (models[name].clock_energies[0] for name in ("DFFPOSX1", "DFFSR"))
    assert plain == pytest.approx(0.006865 + 0.11034 + (0.0279235 + 0.0274634) / 2 * 1.8**2)
    rows = random_rows(mac, 150)
    shut, opened = mac.clock_gate.picojoules, mac.clock_gate.open_picojoules
    expected = [
        6 * plain
        + 3 * shut
        + row["load"] * (6 * plain + opened)
        + row["add"] * (14 * with_reset + opened)
        + (row["add"] | row["clear"]) * (4 * plain + opened)
        for row in rows
    ]
    gated, ungated = (Simulator(mac, gating).run(columns(rows)) for gating in (True, False))
    assert gated.clock_picojoules == pytest.approx(expected)
    assert ungated.clock_picojoules == pytest.approx(16 * plain + 14 * with_reset)
    rest = ungated.picojoules - ungated.clock_picojoules
    assert gated.picojoules - gated.clock_picojoules == pytest.approx(rest)
    more = gated.leakage_nanowatts - ungated.leakage_nanowatts
    assert more == pytest.approx(3 * 0.160725)


def test_a_wrong_enable_cannot_pass_unseen(block, mac):
    gates = gates_of(block, osu())
    never = Enables(banks=[(0, gates.enables.banks[0][1])])
    circuit = price(replace(gates, enables=never), cell_models(osu().library), mac.clock_gate)
    with pytest.raises(RuntimeError, match="while its clock was gated off"):
        Simulator(circuit).run(columns(random_rows(mac, 20)))


def test_a_repeated_row_costs_what_its_cycles_do(mac):
    rows = random_rows(mac, 80)
    repeats = [1 + 3 * (number % 4) for number in range(len(rows))]
    held = Simulator(mac).run(columns(rows), repeats)
    each = Simulator(mac).run({k: np.repeat(v, repeats) for k, v in columns(rows).items()})
    starts = np.cumsum([0, *repeats])
    assert held.picojoules == pytest.approx(np.add.reduceat(each.picojoules, starts[:-1]))
    assert list(held.outputs["sum"]) == list(each.outputs["sum"][starts[1:] - 1])


@pytest.mark.parametrize("timed", [True, False])
def test_an_idle_circuit_can_wait_for_ages(mac, timed):
    simulator = Simulator(mac)
    simulator.run({"reset_n": 1}, repeats=10**15, timed=timed)
    one, ages = simulator.run({}, repeats=[1, 10**15]).picojoules
    assert ages == pytest.approx(one * 10**15)
    assert one > 0


def test_skipping_and_restoring_lead_to_the_same_energies(mac):
    rows = random_rows(mac, 200)
    whole = Simulator(mac).run(columns(rows))
    skipping, other = Simulator(mac), Simulator(mac)
    skipping.run(columns(rows[:101]), timed=False)
    other.run(columns(random_rows(mac, 7, seed=2)))
    other.restore(skipping.save())
    for simulator in (skipping, other):
        assert list(simulator.run(columns(rows[101:])).picojoules) == list(whole.picojoules[101:])
    with pytest.raises(ValueError, match="another circuit"):
        other.restore(b"")


def test_a_closed_loop_gives_the_prices_of_an_open_one(mac):
    rows = random_rows(mac, 100)
    whole, simulator, sums = Simulator(mac).run(columns(rows)), Simulator(mac), []
    for row in rows:
        for name, value in row.items():
            simulator.native.set_input(mac.inputs[name].word, value)
        simulator.native.step()
        sums.append(simulator.native.output(mac.outputs["sum"].word))
    assert sums == list(whole.outputs["sum"])
    assert list(simulator.take().picojoules) == list(whole.picojoules)


def test_flip_flops_can_be_set_by_name(mac):
    simulator, number = Simulator(mac), mac.flip_flop_names.index("sum[7]")
    simulator.run({"reset_n": 1})
    simulator.native.invert_flip_flops([number])
    assert simulator.native.flip_flops()[number] == 1
    assert list(simulator.run({}).outputs["sum"]) == [128 + 5]


def test_a_group_has_its_registers_and_the_gates_that_feed_only_them(block, mac):
    split = circuit_of(block, osu(), {"counter": "^adds"})
    rows = [{**row, "add": 0, "clear": int(n == 50)} for n, row in enumerate(random_rows(mac, 99))]
    cycles = Simulator(split).run(columns(rows))
    assert cycles.picojoules == pytest.approx(Simulator(mac).run(columns(rows)).picojoules)
    counter = cycles.by_group[:, split.groups.index("counter")]
    assert counter[:50] == pytest.approx(mac.clock_gate.picojoules)
    assert counter[50] > 5 * mac.clock_gate.picojoules
