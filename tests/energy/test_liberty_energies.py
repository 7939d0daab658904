"""Energies of the cells of tiny.lib, worked out by hand in femtojoules."""

import re
from pathlib import Path

import numpy as np
import pytest
from support.circuits import MULTIPLIER, block_of, osu

from opgain.base.errors import InputError
from opgain.hardware.energy.cell_model import CellModels
from opgain.hardware.energy.cell_prices import cell_prices
from opgain.hardware.energy.circuit import ClockGate
from opgain.hardware.energy.functions import truth_table, variable
from opgain.hardware.energy.gates import Gates
from opgain.hardware.energy.pricing import price
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import circuit_of
from opgain.hardware.liberty import read_libraries
from opgain.hardware.library import load_library, osu_cells
from opgain.hardware.mapped import Instance
from opgain.hardware.synthesiser import Synthesiser

FILE = Path(__file__).with_name("tiny.lib")
TINY = FILE.read_text()
A, B, C, Y, INNER, OTHER = range(2, 8)


def run(cells, text=TINY, **inputs):
    """The inputs a, b and c are ideal: they have no slew and no delay."""
    instances = [Instance("", name, pins) for name, pins in cells]
    gates = Gates("top", instances, {"a": [A], "b": [B], "c": [C]}, {"y": [Y]}, "NOT", {A, B, C})
    models = CellModels(read_libraries(text, FILE), FILE.name)
    return Simulator(price(gates, models, ClockGate(0, 0, 0))).run(inputs)


def femtojoules(*values):
    return pytest.approx(np.array(values) / 1000)


def test_a_toggle_costs_its_load_and_the_cells_energy_at_that_load_and_slew():
    cells = [("NOT", {"A": A, "Y": INNER}), *[("NOT", {"A": INNER, "Y": y}) for y in (Y, OTHER)]]
    cycles = run(cells, a=[1, 0, 0])
    # The input drives 1 fF. The first cell drives 2 fF, and falls in 30 ps.
    assert cycles.picojoules == femtojoules(2 + (4 + 4) + 2 * (10 + 3), 2 + (4 + 12) + 2 * 4, 0)
    assert cycles.leakage_nanowatts == pytest.approx(0.3)


def test_a_pin_and_the_leakage_follow_their_conditions():
    cycles = run([("AND", {"A": A, "B": B, "Y": Y})], a=[1, 0, 0, 1, 1], b=[0, 0, 1, 1, 0])
    assert cycles.picojoules == femtojoules(6 + 0.5, 4 + 0.5, 4, 6 + 7 + 1, 4 + 9)
    assert cycles.leakage_nanowatts == pytest.approx([0.3, 0.3, 0.3, 0.7, 0.3])


@pytest.mark.parametrize(("delay", "glitch"), [(60, 8 + 9), (99, 8 + 9), (101, 0)])
def test_a_glitch_costs_energy_only_if_it_outlasts_the_cells_delay(delay, glitch):
    cells = [("NOT", {"A": A, "Y": INNER}), ("AND", {"A": A, "B": INNER, "Y": Y})]
    cycles = run(cells, TINY.replace('"60"', f'"{delay}"'), a=[1])
    assert cycles.picojoules == femtojoules(8 + (4 + 4) + glitch)
    assert list(cycles.toggles) == [4 if glitch else 2]
    assert list(cycles.outputs["y"]) == [0]


def test_a_cell_with_two_outputs_loads_and_leaks_once():
    cycles = run([("HALF_ADDER", {"A": A, "B": B, "S": Y})], a=[1, 1, 0], b=[0, 1, 1])
    assert cycles.picojoules == femtojoules(2 + 20, 2 + 20 + 5, 2 + 30 + 5)
    assert cycles.leakage_nanowatts == pytest.approx(0.5)


def test_a_flip_flop_pays_for_its_clock_its_data_and_its_set_and_reset():
    cells = [("FLIP_FLOP", {"CK": OTHER, "D": A, "RN": B, "SN": C, "Q": Y})]
    cycles = run(cells, a=[0, 0, 1, 1, 0, 0, 0, 0], b=[0, 1, 1, 1, 0, 1, 1, 1], c=[1] * 6 + [0, 1])
    assert list(cycles.outputs["y"]) == [0, 0, 0, 1, 0, 0, 1, 1]
    low, high = 20 + 2 * 25, 20 + 40 + 20
    assert cycles.clock_picojoules == femtojoules(low, low, low, high, low, low, high, high)
    data, reset = 2 + (2 + 6) / 2, 8
    assert cycles.picojoules - cycles.clock_picojoules == femtojoules(
        reset + 3, reset, data, 50 + 3, data + reset + 80 + 3, reset, reset + 80 + 3, reset
    )


def test_units_are_those_of_each_file():
    heading = TINY[: TINY.index("  /* It rises")].replace("(1, ff)", "(10, ff)")
    heading = heading.replace('"1pW"', '"1nW"').replace('"1V"', '"1000mV"')
    start, end = TINY.index("  cell (AND)"), TINY.index("  cell (HALF_ADDER)")
    two_files = f"{TINY[:start]}}}\n{heading}{TINY[start:end]}}}\n"
    cells = [("NOT", {"A": A, "Y": INNER}), ("AND", {"A": "1", "B": INNER, "Y": Y})]
    cycles = run(cells, two_files, a=[1])
    assert cycles.picojoules == femtojoules(2 + (40 + 4) + 90)
    assert cycles.leakage_nanowatts == pytest.approx(300.1)


def test_leakage_that_is_not_stated_is_not_zero():
    text = TINY.replace("cell_leakage_power : 100;", "")
    assert np.isnan(run([("NOT", {"A": A, "Y": Y})], text, a=[1]).leakage_nanowatts).all()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("internal_power", "other", "it has no internal_power"),
        ("_power (", "_other (", "it has no internal_power"),
        ("nom_voltage : 2;", "", "its library states no nom_voltage"),
        ("capacitive_load_unit (1, ff);", "", "its library states no capacitive_load_unit"),
        ("capacitance : 1;", "", "its pin A has no capacitance"),
        ('"10, 20", ', "", "its rise_power does not fit the template by_slew_and_load"),
        ('"10, 20"', '"10, nan"', "'nan' is no number"),
        ('"0, 100"', '"0, 0"', "an index of its rise_power does not rise"),
        ("A'", "(A", "'(A' lacks a bracket"),
        ("A'", "!Z", "'!Z' is no expression of its pins"),
    ],
)
def test_a_cell_that_cannot_be_priced_is_refused(old, new, reason):
    with pytest.raises(InputError, match=re.escape(f"cell NOT cannot be measured, since {reason}")):
        run([("NOT", {"A": A, "Y": Y})], TINY.replace(old, new), a=[1])


def test_a_cell_whose_output_has_no_energy_is_refused():
    text = TINY.replace('internal_power () { power (scalar) { values ("5"); } }', "")
    with pytest.raises(InputError, match="it has no internal_power for C"):
        run([("HALF_ADDER", {"A": A, "B": B, "S": Y})], text, a=[1])


def test_a_latch_and_a_loop_are_refused():
    with pytest.raises(InputError, match="neither a gate nor a plain flip-flop"):
        run([("LATCH", {"G": A, "D": B, "Q": Y})], a=[1])
    with pytest.raises(InputError, match="a loop without a clock"):
        run([("NOT", {"A": INNER, "Y": Y}), ("NOT", {"A": Y, "Y": INNER})], a=[1])


def test_a_library_without_power_data_is_refused(tmp_path):
    (library,) = read_libraries(osu_cells().read_text(), osu_cells())
    (file := tmp_path / "timing.lib").write_text("\n".join(library.lines({"internal_power"})))
    with pytest.raises(InputError, match=r"timing\.lib: the energy of the cell \w+ cannot be"):
        circuit_of(block_of(tmp_path, MULTIPLIER), Synthesiser(load_library(file)))


def test_a_bills_cells_are_priced_with_their_own_pins():
    prices = cell_prices(osu().library)
    # By DFFPOSX1's tables at their first indices: D's charge and its own energy, and then Q's.
    toggle = (0.00882947 + 0.00881001) / 4 * 1.8**2 + (0.045424 + 0.08841 + 0.040752 + 0.064773) / 2
    clock = (0.0279235 + 0.0274634) / 2 * 1.8**2 + 0.006865 + 0.11034
    assert prices["flip_flop"] == pytest.approx((toggle, clock, 0.160725), rel=1e-5)
    assert 0 < prices["inverter"][0] < prices["nand2"][0] < prices["xor2"][0] < prices["xor3"][0]


@pytest.mark.parametrize(
    ("text", "same"),
    [("a b + c", "(a&b)|c"), ("a & b ^ c", "a*(b^c)"), ("!a b'", "!(a|b)"), ("a(b+0)1", "b&a")],
)
def test_operators_bind_as_liberty_has_it(text, same):
    names = {name: variable(bit, 8) for bit, name in enumerate("abc")}
    assert truth_table(text, names, 8) == truth_table(same, names, 8) != 0
