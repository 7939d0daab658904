"""A sweep whose cost and budget are an FPGA's LUTs."""

import pytest
from support.plugins import MIX, write_extension, write_main
from support.runner import command
from support.verilog import MIX_HEADING, write_instruction

import opgain
from opgain.base.errors import InputError

VARIANTS = """
#ifndef ACCEL_FLIP
#define flip(n, m) (((n) & 0xffff) << 16 ^ (m))
#endif
#ifndef ACCEL_TIMES
#define times(n, m) (((n) & 0xff) * ((m) & 0xff))
#endif
#ifndef ACCEL_MIX
#define mix(n, m) (3 * (n) + (m))
#endif
"""
LOOP = """uint32_t x = argc; opgain_begin(0);
for (uint32_t i = 0; i < 99; i++) { x = flip(x, i); x += times(x, i); x = mix(x, i); }
OPGAIN_KEEP(x); opgain_end(0); printf("%lx", x);"""
CIRCUITS = {"flip": "{in_Rn[15:0], 16'b0} ^ in_Rm", "times": "in_Rn[7:0] * in_Rm[7:0]"}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("luts")
    extensions = [write_extension(folder / "mix", f"cost = 1\n{MIX}")]
    for name, value in CIRCUITS.items():
        heading, description = (text.replace("mix", name) for text in (MIX_HEADING, MIX))
        body = f"assign out_Rd = {value};"
        extensions.append(write_instruction(folder / name, body, heading, description))
    table = {
        "workload": write_main(folder / "main.c", LOOP, VARIANTS),
        "machine": "ibex",
        "params": {"accel": ["none", "flip", "times", "flip+times", "mix"]},
        "set": {"synthesis.fpga": "ecp5"},
        "baseline": {"accel": "none"},
    }
    return lambda **more: opgain.parse_experiment(table | more, extensions=extensions)


@pytest.fixture(scope="module")
def done(experiment):
    return opgain.run_sweep(experiment(), jobs=1, budget=20)


def test_a_dsp_is_charged_as_the_luts_that_would_replace_it(done):
    rows = done.table().set_index("accel")
    columns = ["luts", "flip_flops", "dsps", "block_rams"]
    assert rows.loc[["none", "flip", "times", "flip+times"], columns].to_numpy().tolist() == [
        [0, 0, 0, 0],
        [16, 0, 0, 0],
        [0, 0, 1, 0],
        [16, 0, 1, 0],
    ]
    cost = rows["lut_cost"]
    assert (cost["none"], cost["flip"], cost["flip+times"]) == (0, 16, 16 + cost["times"])
    assert cost["times"] > 32  # a LUT has inputs for two of the 64 partial products


def test_declared_gates_are_no_luts(done):
    mix = done.table().set_index("accel").loc["mix"]
    assert mix["gates"] == 1
    assert mix[["luts", "lut_cost"]].isna().all()
    assert done.table("pareto").set_index("design")["on_front"].isna()["mix"]


def test_the_budget_and_the_findings_speak_of_luts(done):
    front, text = done.table("pareto").set_index("design"), " ".join(done.findings + done.details)
    assert "budget of 20 LUTs, the fastest design is flip, with" in done.findings[0]
    assert {"lut_cost", "gates"} & set(done.table("designs")) == {"lut_cost"}
    assert "gates" not in front
    assert list(front.index[front["within_budget"].eq(True)]) == ["software", "flip"]
    assert "budget of 20 LUTs, the fastest design is flip at" in text
    assert "times could take 0 LUTs with 1 DSP" in text
    assert "gates" not in text


def test_each_family_is_a_setting_of_its_own_and_the_report_follows(experiment, tmp_path, capsys):
    both = experiment(set={"synthesis.fpga": ["ecp5", "ice40"]}, params={"accel": ["none", "flip"]})
    front = opgain.run_sweep(both, output=tmp_path, jobs=1).table("pareto")
    found = front[["synthesis.fpga", "design", "lut_cost"]].to_numpy().tolist()
    assert found == [
        [family, *design]
        for family in ("ecp5", "ice40")
        for design in (("software", 0), ("flip", 16))
    ]
    assert command(capsys, "report", tmp_path, "--budget", 15).status == 0
    page = (tmp_path / "report.html").read_text()
    assert "budget of 15 LUTs" in page
    assert "Cost (LUTs)" in page
    assert "Cost (NAND2" not in page


def test_a_users_column_may_be_named_luts_unless_opgain_counts_them(experiment):
    own = {"params": {"accel": "none"}, "columns": {"luts": "gates + 7"}}
    assert list(opgain.sweep(experiment(set={}, **own), jobs=1)["luts"]) == [7]
    with pytest.raises(InputError, match="luts is a column of opgain's"):
        opgain.sweep(experiment(**own), jobs=1)


def test_the_studies_refuse_luts(tmp_path, capsys):
    ended = command(capsys, "reproduce", "ernst", "-s", "synthesis.fpga=ecp5", "-o", tmp_path)
    assert "The studies count gates" in ended.sentence(2)
