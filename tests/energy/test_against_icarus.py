"""Delays against OpenSTA's SDF, and toggles against Icarus Verilog with that SDF."""

import re

import pytest
from support.circuits import ACCUMULATOR, MULTIPLIER, block_of, columns, osu, random_rows
from support.icarus import icarus_toggles, input_delays, opensta_sdf, picoseconds

from opgain.hardware.energy.annotation import Annotated
from opgain.hardware.energy.cell_logic import STORED
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.energy.simulator import Simulator
from opgain.hardware.energy.store import circuit_of, gates_of


@pytest.fixture(scope="module", params=[MULTIPLIER, ACCUMULATOR], ids=["combinational", "clocked"])
def block(request, tmp_path_factory):
    return block_of(tmp_path_factory.mktemp("design"), request.param)


def test_every_delay_is_openstas(block, tmp_path):
    gates, library = gates_of(block, osu()), osu().library
    netlist, sdf = Annotated(gates, cell_models(library)), opensta_sdf(gates, library, tmp_path)
    ours, theirs = [], []
    for number, paths in re.findall(r"(?s)INSTANCE c(\d+)\)(.*?)\n \)", sdf):
        cell = netlist.cells[int(number)]
        # OpenSTA does not time a set or a reset.
        for pin, output, delays in re.findall(r"IOPATH (?![RS] Q)(\w+) (\w+) (.*)", paths):
            for way in cell.model.choices[output, STORED if pin == "CLK" else pin].ways:
                ours.append(cell.delay(output, way))
                theirs.append(picoseconds(delays)[way.output_edge])
    for net, delays in input_delays(sdf).items():
        ours += netlist.wire(net).arrivals
        theirs += delays
    assert len(ours) > 2 * len(gates.instances)
    assert ours == pytest.approx(theirs, abs=1)  # OpenSTA rounds from single precision


def test_the_toggles_are_those_of_icarus(block, tmp_path):
    circuit = circuit_of(block, osu())
    rows = random_rows(circuit, 200)
    theirs = icarus_toggles(gates_of(block, osu()), osu().library, rows, tmp_path)
    ours = Simulator(circuit).run(columns(rows)).toggles.tolist()
    assert sum(theirs) > 10_000
    # Row by row, so that errors cannot cancel.
    assert sum(abs(a - b) for a, b in zip(ours, theirs, strict=True)) <= 0.005 * sum(theirs)
