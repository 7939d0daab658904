"""One library, spelt in each way that Liberty allows, gives one area, one path and one energy."""

import re
from pathlib import Path

import pytest

from opgain.base.errors import InputError
from opgain.hardware import flow
from opgain.hardware.energy.cell_model import cell_models
from opgain.hardware.liberty import Group, read_libraries
from opgain.hardware.library import load_library, osu_cells
from opgain.hardware.verilog import Module

ADDER = """module adder (input clk, input [5:0] a, output logic [5:0] q);
  always_ff @(posedge clk) q <= q + a;
endmodule"""
FEW, GATES = ("BUFX2", "DFFPOSX1", "INVX1"), ("NAND2X1", "NOR2X1", "XOR2X1")


def some_cells(*names):
    heading, *cells = re.split(r"(?m)^(?=cell \()", osu_cells().read_text().rstrip()[:-1])
    return (
        heading + "".join(one for one in cells if re.match(r"cell \((\w+)", one)[1] in names) + "}"
    )


@pytest.fixture(scope="module")
def plain():
    return some_cells(*FEW, *GATES)


def library_of(folder, *texts):
    files = [folder / f"cells{number}.lib" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(text.encode())
    return load_library(":".join(map(str, files)))


def figures(folder, *texts):
    library = library_of(folder, *texts)
    (folder / "adder.sv").write_text(ADDER)
    module = Module("adder", (folder / "adder.sv",))
    netlist = flow.synthesise(module, "clk", library, "INVX1", "balanced")
    energy = cell_models(library)["DFFPOSX1"].clock_energies[0]
    return netlist.area, netlist.cells, netlist.nanoseconds, energy


@pytest.fixture(scope="module")
def expected(plain, tmp_path_factory):
    found = figures(tmp_path_factory.mktemp("plain"), plain)
    assert 0.5 < found[2] < 2
    return pytest.approx(found)


def in_picoseconds_and_femtofarads(text):
    """With these two units, each index, time, capacitance and energy is a thousand times larger."""

    def scale(group):
        for place, one in enumerate(group.statements):
            if isinstance(one, Group):
                scale(one)
            elif re.search("^index|^values|capacitance|^min_pulse", one[0]):
                scaled = re.sub(r"[\d.]+(e-\d+)?", lambda old: f"{float(old[0]) * 1e3:f}", one[1])
                group.statements[place] = one[0], scaled

    [library] = read_libraries(text, Path("cells.lib"))
    scale(library)
    return "\n".join(library.lines()).replace('"1ns"', '"1.0 ps"').replace("(1,pf)", '(1, "fF")')


def test_files_in_different_units_are_one_library(expected, tmp_path):
    """The first file also has too few kinds of gate for ABC to keep it."""
    gates = in_picoseconds_and_femtofarads(some_cells(*GATES))
    assert figures(tmp_path, some_cells(*FEW), gates) == expected


def test_a_time_unit_may_have_a_point_and_a_space(plain, expected, tmp_path):
    assert figures(tmp_path, in_picoseconds_and_femtofarads(plain)) == expected


def test_a_comment_may_hold_a_quote_and_an_address(plain, expected, tmp_path):
    comment = r'comment : "12\" wafers; see http://example.org"; time_unit'
    assert figures(tmp_path, plain.replace("time_unit", comment)) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r'", \\\n +"', ", "),
        (r"\\\n", "\\\\ \r\n"),
        (r"\(A B\)", "(A \\\\\nB)"),
        (r"direction : input", "direction : input \\\\\n"),
        (r'"(\(!A\))"', r"\1"),
        (r"\Z", "\r\n\x1a"),
    ],
    ids=["one-row", "space-after-backslash", "in-a-string", "after-a-value", "no-quotes", "dos"],
)
def test_the_tools_get_one_spelling(old, new, plain, tmp_path):
    spelt, changes = re.subn(old, new, plain)
    assert changes
    assert library_of(tmp_path, spelt).cells() == library_of(tmp_path, plain).cells()


def test_a_group_may_describe_two_pins(plain, tmp_path):
    pins = re.search(r"cell \(NOR2X1.*?(pin\(A\)(.*?\})\s*pin\(B\).*?\})", plain, re.S)
    apart = library_of(tmp_path, plain.replace(pins[1], f"pin(A){pins[2]} pin(B){pins[2]}")).cells()
    assert library_of(tmp_path, plain.replace(pins[1], f"pin(A, B){pins[2]}")).cells() == apart


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("area : 56", "area : 7 * 8", r"cells0.lib: the area of the cell XOR2X1 is '7 \* 8'"),
        ("/*", "include_file (more.lib); /*", "cells0.lib:1: opgain does not follow include_file"),
        ('"0.032849, ', '"', "a cell_fall of the cell NAND2X1 has 24 values"),
        ('"1ns"', '"1 cycle"', "its time_unit is '1 cycle'"),
        ("(1,pf)", "(1,farad)", "its capacitive_load_unit is"),
        ("table_lookup", "generic_cmos", "its delay_model is 'generic_cmos'"),
    ],
)
def test_what_the_tools_would_misread_is_refused(old, new, cause, plain, tmp_path):
    with pytest.raises(InputError, match=cause):
        library_of(tmp_path, plain.replace(old, new, 1)).cells()
