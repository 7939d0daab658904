"""Parts without Verilog are priced from their gates and their activity, and marked."""

import re

import pytest
from support.energy import measured
from support.plugins import MIX, write_extension, write_main

from opgain.devices.energy.rates import rates_of
from opgain.hardware.synthesiser import Synthesiser
from opgain.plugins.scaffold import new_plugin

LOOP = """
    uint32_t sum = 0, mask = atoi(argv[1]);
    opgain_begin(0);
    for (int i = 0; i < 2000; i++)
        sum += mix((rand() << 16 ^ rand()) & mask, (rand() << 16 ^ rand()) & mask);
    opgain_end(0);
    printf("%lx", sum);
"""


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    return write_main(tmp_path_factory.mktemp("energy") / "loop.c", LOOP)


def test_declared_gates_switch_as_their_operands_do(loop, tmp_path):
    folder = write_extension(tmp_path / "mix", f"cost = 500\n{MIX}")
    random, quarter = (measured(loop, mask, extensions=[folder]).energy for mask in (-1, 255))
    each = 500 * rates_of(Synthesiser.of({}), True).logic / 1000
    assert random.design == random.estimated == pytest.approx(2000 * each, rel=0.05)
    assert quarter.design == pytest.approx(2000 * each * 4.79 / 16, rel=0.05)  # the larger of two
    assert random.source == "core declared, design estimated, memory counted"


def test_a_design_with_nothing_to_price_by_is_empty(loop, tmp_path):
    figures = measured(loop, 1, extensions=[write_extension(tmp_path / "mix")]).as_dict()
    assert figures["design_nanojoules"] is figures["nanojoules"] is figures["milliwatts"] is None
    assert figures["core_nanojoules"] > 0
    assert "design unknown" in figures["energy_source"]


def test_a_bill_comes_near_its_netlist():
    real, billed = (
        measured("field-mul", params={"accel": "mulgf"}, settings={"synthesis.gates": gates}).energy
        for gates in (True, False)
    )
    assert (real.design_source, billed.design_source) == ("measured", "estimated")
    assert 1 / 2 < billed.design / real.design < 2


@pytest.mark.parametrize(
    ("accel", "curve", "keys"),
    [("malu", "genus2-83", {"digit": 2, "units": 2}), ("hecc", "genus2-83", {"digit": 2})],
)
def test_field_units_get_the_operands_of_their_model(accel, curve, keys):
    """The run would fail if their results differed."""
    settings = {f"coprocessor.{accel}.{name}": value for name, value in keys.items()}
    energy = measured("hecc-kp", params={"accel": accel, "curve": curve}, settings=settings).energy
    assert energy.design_source == "partly estimated"
    assert 0 < energy.estimated < energy.design / 2


@pytest.mark.parametrize("dma", [False, True])
def test_a_device_that_only_declares_a_cost_is_priced_by_it(tmp_path, dma):
    new_plugin(folder := tmp_path / "engine", device=True, dma=dma)

    def energy(gates):
        text = (folder / "device.toml").read_text()
        (folder / "device.toml").write_text(re.sub(r"(?m)^cost = .*", f"cost = {gates}", text))
        options = {"machine": "ibex", "params": {"accel": "engine"}, "extensions": [folder]}
        return measured(folder / "benchmark.c", **options).energy

    small, large = energy(1000), energy(3000)
    assert small.source == "core declared, design estimated, memory counted"
    assert large.design == large.estimated == pytest.approx(3 * small.design)
    assert small.design > 0
