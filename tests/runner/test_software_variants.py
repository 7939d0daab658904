"""Which runs are flagged `extension-unused`."""

import pytest
from support.plugins import MIX, write_extension, write_main
from support.runner import command

import opgain

PROGRAM = """volatile uint32_t n = 5, m = 7;
opgain_begin(0);
#if defined ACCEL_MIX && !defined FORGET || PARAM_WAY == 2
const uint32_t sum = mix(n, m);
#elif defined ACCEL_ADDS || PARAM_WAY == 1
const uint32_t sum = n + n + n + m;
#else
const uint32_t sum = 3 * n + m;
#endif
opgain_end(0);
printf("%lu", sum);"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    write_extension(folder / "mix")
    write_main(folder / "main.c", PROGRAM)
    return folder


def program(*defines, way=0):
    return {"sources": ["main.c"], "defines": list(defines), "params": {"way": way}}


def flagged(folder, column, **table):
    table = {"extensions": ["mix"], "program": {"main": program()}, **table}
    rows = opgain.sweep(opgain.parse_experiment(table, folder=folder), jobs=1)
    assert set(rows.status) == {"ok"}
    return list(rows[column][rows["flags"].str.contains("extension-unused")])


def test_a_second_software_variant_is_not_but_a_misspelt_one_is(folder):
    params = {"accel": ["none", "adds", "mix", "mixx"]}
    assert flagged(folder, "accel", params=params, baseline={"accel": "none"}) == ["mixx"]


def test_a_misspelt_one_needs_no_baseline_but_plain_software_may_have_any_name(folder):
    assert flagged(folder, "accel", params={"accel": ["none", "mix", "mixx"]}) == ["mixx"]
    assert flagged(folder, "accel", params={"accel": ["plain", "mix"]}) == []


@pytest.mark.parametrize(("accel", "found"), [("mulfg", ["mulfg"]), ("plain", [])])
def test_a_shipped_accelerators_name_may_be_misspelt_too(folder, accel, found):
    assert flagged(folder, "accel", params={"accel": accel}, extensions=[]) == found


@pytest.mark.parametrize("extensions", [["mix"], []])
@pytest.mark.parametrize("baseline", [{"baseline": {"accel": "none"}}, {}])
def test_software_variants_alone_are_not(folder, extensions, baseline):
    params = {"accel": ["none", "adds"]}
    assert flagged(folder, "accel", params=params, extensions=extensions, **baseline) == []


@pytest.mark.parametrize(("last", "warns"), [("adds", True), ("mix", False)])
def test_a_sweep_says_if_no_variant_used_the_extension(folder, last, warns):
    table = {"extensions": ["mix"], "program": {"main": program()}}
    experiment = opgain.parse_experiment(
        table | {"params": {"accel": ["none", last]}}, folder=folder
    )
    warnings = opgain.run_sweep(experiment, jobs=1).warnings
    assert ("No run used mix, so no gain comes from it." in warnings) is warns


def test_it_does_not_say_so_if_the_runs_that_used_it_failed(folder):
    write_main(folder / "wrong.c", PROGRAM.replace("mix(n, m)", "mix(n, m) + 1"))
    table = {"extensions": ["mix"], "program": {"main": program() | {"sources": ["wrong.c"]}}}
    table |= {"params": {"accel": ["none", "mix"]}, "baseline": {"accel": "none"}}
    done = opgain.run_sweep(opgain.parse_experiment(table, folder=folder), jobs=1)
    assert len(done.failures) == 1
    assert not [warning for warning in done.warnings if "No run used" in warning]


def test_a_variant_that_is_named_after_the_extension_must_use_it(folder):
    table = {"program": {"main": program("FORGET", way=1)}, "params": {"accel": ["none", "mix"]}}
    assert flagged(folder, "accel", baseline={"accel": "none"}, **table) == ["mix"]


@pytest.mark.parametrize(("ways", "unused"), [([0, 1, 2], []), ([0, 1], [1])])
def test_another_parameter_may_choose_the_variant(folder, ways, unused):
    assert flagged(folder, "way", params={"way": ways}, baseline={"way": 0}) == unused


def test_each_variant_may_be_a_program(folder):
    programs = {"plain": program(), "adds": program(way=1), "with": program(way=2)}
    programs["copy"] = program()
    baseline = {"workload": "plain"}
    assert flagged(folder, "workload", program=programs, baseline=baseline) == ["copy"]


def test_points_that_are_joined_in_one_row_count_once(tmp_path):
    write_extension(tmp_path / "mix", "[units.mix]\n" + MIX.replace('"alu"', '"mix"'))
    table = {
        "workload": str(write_main(tmp_path / "main.c", PROGRAM, "#define PARAM_WAY 0")),
        "params": {"accel": ["none", "mix"]},
        "set": {"units.mix.latency": [1, 2]},
    }
    done = opgain.run_sweep(opgain.parse_experiment(table, extensions=[tmp_path / "mix"]), jobs=1)
    assert done.simulated + done.stored == done.manifest["runs"] == 3


def test_single_runs(folder, capsys):
    def flags(**params):
        options = {"extensions": [folder / "mix"], "params": {"way": 0, **params}}
        return opgain.run(folder / "main.c", **options).flags

    assert "extension-unused" in flags()
    assert "extension-unused" not in flags(accel="adds") + flags(accel="none")
    assert "extension-unused" in flags(accel="mixx")
    compare = ("compare", folder / "main.c", "--extension", folder / "mix", "-p", "way=0", "--to")
    assert command(capsys, *compare, "accel=adds").err == ""
    assert "(extension-unused)" in command(capsys, *compare, "accel=mixx").err
