"""The command line: what it prints, and how it ends."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pytest
from support.runner import COMMAND, PUPPET, command

import opgain
from opgain.runner.one_run import plan_job, single_point

ROOT = Path(__file__).parents[2]


@pytest.fixture
def cli(capsys):
    return partial(command, capsys)


def test_json_has_the_promised_fields(cli):
    ended = cli("run", "kp", "-p", "accel=mulgf", "-p", "scalar=1", "-s", "core.mhz=50", "--json")
    result = json.loads(ended.out)
    assert (ended.status, result["verified"], result["exit_code"]) == (0, True, 0)
    assert int(result["output"]["x"], 16) == 0x3F0EBA16286A2D57EA0991168D4994637E8343E36
    assert result["ipc"] == result["instructions"] / result["cycles"]
    assert result["microseconds"] == result["cycles"] / 50
    assert result["host_seconds"] > 0
    assert result["output"]["y"] in result["stdout"]


def test_a_program_gets_its_arguments_and_input(cli, tmp_path):
    (tmp_path / "input").write_text("A")
    ended = cli("run", PUPPET, "--stdin", tmp_path / "input", "--json", "--", "echo", "-1")
    result = json.loads(ended.out)
    assert (result["stdout"], result["verified"], result["flags"]) == ("65\n", None, ["unchecked"])


def test_the_profile_shows_calls_and_adds_up(cli):
    out = cli("run", PUPPET, "--profile", "--", "count", "1234").out
    assert re.search(r"^stir .* 1,234$", out, re.MULTILINE)
    total = re.search(r"^cycles +([\d,]+)$", out, re.MULTILINE)[1]
    for table in out.split("\n\n")[2:]:
        if "with callees" in table or table.startswith("For speedscope"):
            continue
        cycles = re.findall(r"([\d,]+) +[\d.]+%[^%\n]*$", table, re.MULTILINE)
        assert sum(int(count.replace(",", "")) for count in cycles) == int(total.replace(",", ""))


def test_compare_accounts_for_the_whole_difference(cli):
    words = ("compare", "field-mul", "-s", "core.width=2", "--to", "accel=mulgf")
    result = json.loads(cli(*words, "--json").out)
    before, after = (
        opgain.run("field-mul", params={"accel": accel}, settings={"core.width": 2}).cycles
        for accel in ("none", "mulgf")
    )
    assert result["speedup"] == before / after
    for table in ("stalls", "activities", "functions"):
        assert sum(change["before"] for change in result[table]) == before
        assert sum(change["after"] for change in result[table]) == after
    assert result["activities"][0]["name"] == "word multiply"
    assert f"from {before:,} to {after:,} cycles" in cli(*words).out


def test_compare_gives_the_gates_of_added_hardware(cli):
    gates = opgain.run("field-mul", params={"accel": "mulgf"}).gates
    line = f"design: software; then MULGF: instruction, {gates:,.0f} gates (synthesis)"
    assert line in cli("compare", "field-mul", "--to", "accel=mulgf").out.splitlines()
    assert "design:" not in cli("compare", "field-mul", "--to", "core.width=2").out


def test_compare_shows_no_gain_for_a_wrong_program(cli):
    ended = cli("compare", PUPPET, "--to", "accel=wrong", "--", "product", "7")
    assert "different output" in ended.sentence(1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run kp -s core.widht=2", "Did you mean 'core.width'"),
        ("run kp -s core.width=9", "from 1 to 8"),
        ("run kp -p field=163", "Choose curve, accel"),
        ("run kp -s core.width", "KEY=VALUE"),
        ("run kp -p accel=mulfg", "Did you mean 'mulgf'"),
        ("run kp -p accel=mulgf -p mul=comb4", "comb4"),
        ("run kp accel=mulgf", "-p NAME=VALUE"),
        ("run kp -m nothing.toml", "no machine 'nothing.toml'"),
        ("run kp --backend spike", "no back end 'spike'"),
        ("run kp --instruction-limit many", "instruction_limit must be"),
        ("run nothing.c", "no benchmark, program or file 'nothing.c'"),
        ("sweep nothing.toml", "nothing.toml: there is no such file"),
        ("sweep .", "cannot be read"),
        ("swep", "Did you mean 'sweep'"),
        ("list kyes", "Did you mean 'keys'"),
        ("cache prune --max-size big", "max-size must be"),
    ],
)
def test_bad_input_is_one_sentence_and_status_2(cli, words, message):
    assert message in cli(*words.split()).sentence(2)


def _changed(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement) :]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda elf: elf[:30], "truncated"),
        (lambda elf: elf[:2000], "truncated"),
        (lambda elf: _changed(elf, 24, bytes([elf[24] | 1])), "Thumb"),
        (lambda elf: _changed(elf, 16, b"\3"), "dynamic|position-independent"),
        (lambda elf: _changed(elf, 18, b"\3"), "processor|x86"),
        (lambda elf: b"#!/bin/sh\n", "ELF"),
    ],
)
def test_a_bad_elf_file_is_bad_input(cli, tmp_path, damage, message):
    path = tmp_path / "bad.elf"
    path.write_bytes(damage(plan_job(single_point(PUPPET)).elf))
    assert re.search(f"bad.elf.*({message})", cli("run", path).sentence(2))


def test_a_missing_compiler_is_named(cli, tmp_path, monkeypatch):
    shutil.copy(PUPPET, tmp_path / "uncompiled.c")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "gcc-arm-none-eabi" in cli("run", tmp_path / "uncompiled.c").sentence(2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-- undefined", "e7f000f0"),
        ("-- wild 2", "70000000"),
        ("--instruction-limit 1e5 -- long", "raise --instruction-limit"),
        ("-p accel=mulgf -s units.poly_mul.count=0 -- product", "poly_mul"),
    ],
)
def test_a_failed_run_is_one_sentence_and_status_1(cli, words, message):
    assert message in cli("run", PUPPET, *words.split()).sentence(1)


def test_a_raised_instruction_limit_lets_the_run_end(cli):
    assert cli("run", PUPPET, "--instruction-limit", "5e9", "--", "long").status == 0


def test_a_program_that_exits_with_an_error_has_no_timing(cli):
    ended = cli("run", PUPPET, "--json", "--", "exit", "3")
    assert "status 3: giving up" in ended.sentence(1)
    result = json.loads(ended.out)
    assert (result["exit_code"], result["cycles"]) == (3, None)


def test_a_parameter_that_changes_nothing_gets_a_note(cli):
    assert "window does not apply" in cli("run", "field-mul", "-p", "window=3").sentence(0)


def test_sweep_lists_what_failed_and_what_was_left_out(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trial.toml").write_text(
        f'seeds = 2\nset.dcache.size = [512, "1K"]\n'
        f'[program.wild]\nsources = ["{PUPPET}"]\nargs = ["wild", "{{seed}}"]'
    )
    ended = cli("sweep", "trial.toml", "--no-report")
    assert ended.status == 1
    assert "2 points (dcache.size=512): dcache.size of 512 bytes" in ended.err
    assert "Run 2 (seed=2): " in ended.err
    assert "1 failed" in ended.out
    assert Path("runs/trial/skipped.csv").exists()


def test_without_the_report_a_sweep_writes_its_tables(cli, tmp_path):
    (tmp_path / "two.toml").write_text(
        'workload = "field-mul"\nbaseline.accel = "none"\nparams.accel = ["none", "mulgf"]'
    )
    assert cli("sweep", tmp_path / "two.toml", "-o", tmp_path / "out", "--no-report").status == 0
    written = {path.suffix for path in (tmp_path / "out").rglob("*.*")}
    assert written == {".csv", ".tex", ".json"}
    assert "mulgf" in (tmp_path / "out/tables/pareto.csv").read_text()


def test_a_terminal_gets_a_progress_bar(cli, tmp_path, monkeypatch):
    (tmp_path / "[bold]trial.toml").write_text('workload = "field-mul"\nseeds = 3')
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    shown = cli("sweep", tmp_path / "[bold]trial.toml", "-o", tmp_path, "--no-report").err
    assert "[bold]trial" in shown
    assert "3/3" in shown


def test_the_version_is_the_package_s(cli):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert cli("--version").out == f"opgain {project['version']}\n"
    assert opgain.__version__ == project["version"]


def test_every_command_and_public_name_loads(cli):
    ended = cli("--help")
    assert ended.status == 0
    assert all(f"\n  {name} " in ended.out for name in ("run", "sweep", "reproduce", "gem5"))
    assert all(getattr(opgain, name) for name in opgain.__all__)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("opgain ru", "run"),
        ("opgain run ecdsa-s", "ecdsa-sign"),
        ("opgain run kp -s core.wid", "core.width="),
        ("opgain run kp -p accel=mac", "accel=macgf"),
    ],
)
def test_the_shell_completes_commands_workloads_and_keys(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_OPGAIN_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert cli().out.split() == [offered]


def test_list_shows_keys_with_their_ranges(cli):
    assert "core.width = 1  (a whole number from 1 to 8)" in cli("list").out
    keys = json.loads(cli("list", "keys", "--extension", "crc32", "--json").out)["keys"]
    assert "units.crc.latency" in [key["name"] for key in keys]


def test_a_stored_run_imports_nothing_heavy():
    opgain.run("field-mul")
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "run", "field-mul", "--json"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(ended.stdout)["from_store"]
    imported = set(re.findall(r"\| +(\w+)", ended.stderr))
    assert "typer" in imported
    assert not imported & {"pandas", "numpy", "matplotlib", "rich", "distributed"}


def test_the_examples_of_the_api_page_run(capsys):
    page = (ROOT / "docs" / "experiments.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert "mulgf" in capsys.readouterr().out
