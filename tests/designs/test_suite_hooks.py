"""The manual's examples, which join the benchmarks through each hook."""

import re
import shutil
from pathlib import Path

import pytest
from support.runner import command

import opgain
from opgain.accelerators import Accelerators
from opgain.curves.designs import zbc
from opgain.curves.designs.c_constants import c_constants
from opgain.plugins import load_plugins

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "benchmarks.md").read_text()


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    shutil.copytree(ROOT / "docs" / "examples" / "gfmul", folder / "gfmul")
    for name, text in re.findall(r"```\w+\n(?:#|//) (\w+/[\w.]+)\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def sweep(examples, workload, settings=None, **params):
    table = {"workload": workload, "params": params, "set": settings or {}}
    experiment = opgain.parse_experiment(table, extensions=sorted(examples.iterdir()))
    return opgain.run_sweep(experiment, jobs=1)


def edited(examples, tmp_path, file, old, new):
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    assert old in (examples / file).read_text()
    (tmp_path / file).write_text((examples / file).read_text().replace(old, new))
    return (tmp_path / file).parent


def test_every_hook_gives_right_answers_in_generic_and_tuned_code(examples):
    designs = ["clmul", "gfmul", "gfsqr", "gfladder"]
    rows = sweep(examples, "kp", accel=designs, code=["generic", "tuned"]).table()
    assert list(rows["status"]) == ["ok"] * 8
    assert rows["verified"].all()
    assert set(rows["flags"]) == {""}
    assert list(rows["design"][::2]) == designs
    assert list(rows["gates"][::2]) == [3400 + 380 * 3, *[12000 + 2300 * 8] * 3]
    assert list(rows["mul"][::2].isna()) == [False, True, False, False]
    assert list(rows["sqr"][::2].isna()) == [False, False, True, False]
    # The tuned ladder has 6 products and 4 squares a bit, and must leave none to software.
    products = rows.set_index(["code", "accel"])["bus.accesses"]["tuned"] / (3 * 6 + 1)
    assert products["gfmul"] > 6 * 155
    assert products["gfsqr"] > 4 * 155 + 162


def test_a_users_word_multiply_is_the_shipped_ones_equal(examples, tmp_path):
    halves = (ROOT / "extensions" / "mulgf" / "halves.h").read_text().replace("mulgf %", "clmul %")
    edited(examples, tmp_path, "clmul/driver.c", "#include", f"{halves}#include")
    rows = sweep(tmp_path, "kp", accel=["mulgf", "clmul"], code=["generic", "tuned"]).table()
    assert list(rows["executed.clmul"][2:]) == list(rows["executed.mulgf"][:2])
    assert rows["cycles"][2] == pytest.approx(rows["cycles"][0], rel=0.01)
    assert rows["cycles"][3] == rows["cycles"][1]


def test_a_hook_serves_other_families_or_says_why_not(examples):
    done = sweep(examples, ["hecc-kp", "field-mul"], accel=["gfmul", "gfladder"])
    assert list(done.table()["verified"]) == [True, True]
    assert "it serves weierstrass curves" in done.skipped[0]
    assert "only whole scalar multiplications" in done.skipped[1]


def test_the_command_runs_a_users_accel_and_catches_a_wrong_one(examples, tmp_path, capsys):
    words = ("run", "field-mul", "-p", "accel=clmul", "--extension")
    assert "clmul: instruction, 4,540 gates" in command(capsys, *words, examples / "clmul").out
    wrong = edited(examples, tmp_path, "clmul/driver.c", "clmul(a, b)", "clmul(a, b | 1)")
    assert "The answer is wrong" in command(capsys, *words, wrong).sentence(1)


def test_a_driver_sees_the_swept_value_of_its_key(examples, tmp_path):
    call = "    product(f, r, a, b);"
    edited(examples, tmp_path, "gfmul/multiply.c", call, f"if (OPGAIN_GFMUL_DIGIT == 8)\n{call}")
    rows = sweep(tmp_path, "field-mul", {"coprocessor.gfmul.digit": [8, 9]}, accel="gfmul").table()
    assert list(rows["verified"]) == [True, False]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("driver.c", "word_mul", "wordmul", "driver.c must define word_mul"),
        ("extension.toml", "word-multiply", "multiply", "suite.replaces must be word-multiply, "),
        ("extension.toml", "[suite]", "[suite]\nsources = 'x.c'", "x.c does not exist"),
        ("extension.toml", "[suite]", "[suite]\nname = 'ckm'", "the accel ckm is already used"),
        ("extension.toml", "[suite]", "[suite]\nmodule = 'opgain.no'", "cannot be loaded"),
        ("extension.toml", '[suite]\nreplaces = "word-multiply"', "", r"add a \[suite\] table"),
    ],
)
def test_a_bad_entry_is_refused_with_its_file(examples, tmp_path, file, old, new, message):
    folder = edited(examples, tmp_path, f"clmul/{file}", old, new)
    with pytest.raises(opgain.InputError, match=rf"extension\.toml: .*{message}"):
        opgain.run("field-mul", params={"accel": "clmul"}, extensions=[folder])


def test_encodings_are_read_from_the_c():
    constants = c_constants("coprocessors", "malu", "registers.h")
    assert (constants["MALU_FIELD_R"], constants["MALU_MICROCODE"]) == (4, 0x4000)
    assert (constants["MALU_MAX_WORDS"], constants["DEVICE_ELEMENT_STRIDE"]) == (64, 0x80)


@pytest.mark.parametrize(
    "driver",
    [
        "#define DEFINE(name) uint64_t name(uint32_t a, uint32_t b) { return clmul(a, b); }\n"
        "DEFINE(word_mul)",
        "static inline uint64_t word_mul(uint32_t a, uint32_t b) { return clmul(a, b); }\n"
        "#if 0\nuint64_t word_mac(uint64_t sum, uint32_t a, uint32_t b) { return 0; }\n#endif",
    ],
)
def test_a_driver_defines_what_the_compiler_finds_in_it(examples, tmp_path, driver):
    folder = shutil.copytree(examples / "clmul", tmp_path / "clmul")
    (folder / "driver.c").write_text(f"#include <opgain.h>\n{driver}\n")
    plain, written = (
        opgain.run("field-mul", params={"accel": "clmul"}, extensions=[one])
        for one in (examples / "clmul", folder)
    )
    assert written.cycles == plain.cycles


def test_a_driver_sees_a_key_in_a_header_that_another_key_brings_in(examples, tmp_path):
    keys = "keys.slow = { default = false }\nkeys.rounds = { default = 1 }\nkeys.digit"
    folder = edited(examples, tmp_path, "gfmul/device.toml", "keys.digit", keys)
    (folder / "more").mkdir()
    (folder / "more" / "slow.h").write_text("for (int i = 1; i < OPGAIN_GFMUL_ROUNDS; i++)\n")
    again = '#if OPGAIN_GFMUL_SLOW\n#include "more/slow.h"\nproduct(f, &(gf){0}, a, b);\n#endif\n'
    source = folder / "multiply.c"
    source.write_text(source.read_text().replace("    product", f"{again}product"))
    settings = {"coprocessor.gfmul.slow": [False, True], "coprocessor.gfmul.rounds": [1, 3]}
    accesses = list(sweep(tmp_path, "field-mul", settings, accel="gfmul").table()["bus.accesses"])
    assert sorted(accesses) == [19, 19, 19, 57]


def test_a_stored_file_still_finds_a_shipped_module(examples, tmp_path):
    table = '[suite]\nmodule = "opgain.accelerators.zbc"'
    folder = edited(examples, tmp_path, "clmul/extension.toml", "[suite]", table)
    assert type(Accelerators(load_plugins([folder]))["clmul"]) is zbc.MODEL


def test_drivers_for_different_hooks_combine(examples):
    designs = ["gfsqr+clmul", "mulgf+gfmul", "mulgf+macgf"]
    done = sweep(examples, "point-double", accel=designs, code=["generic", "tuned"])
    rows = done.table()
    assert list(rows["verified"]) == [True] * 4
    assert list(rows["design"][:2]) == ["gfsqr + clmul"] * 2
    assert list(rows["gates"][:2]) == [12000 + 2300 * 8 + 3400 + 380 * 3] * 2
    assert list(rows["flags"]) == ["", "", "extension-unused", "extension-unused"]
    assert "The drivers of mulgf and macgf both define word_mul" in done.skipped[0]
