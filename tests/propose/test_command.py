"""`opgain propose`, from a C file to the real core."""

import contextlib
import io
import json
import re
import shlex
import tomllib

import pytest

import opgain
from opgain.base.paths import data_path
from opgain.cli import main, synth_in_core
from opgain.hardware.verilator import VERILATOR

TUTORIAL = data_path("docs", "tutorial.md").read_text()
CRC = re.search(r"cat > crc.c <<'END'\n(.*?)^END", TUTORIAL, re.M | re.S)[1]
LOOP = """\
#include <opgain.h>
#include <stdio.h>
#include <stdlib.h>
#include <kernel.h>
int a[256], b[256];
int main(int argc, char **argv)
{
    srand(atoi(argv[argc - 1]));
    for (int i = 0; i < 256; i++)
        a[i] = rand(), b[i] = rand();
    unsigned sum = 0;
    opgain_begin(0);
    for (int i = 0; i < 256; i++)
        sum += TERM(i);
    OPGAIN_KEEP(sum);
    opgain_end(0);
    printf("%u\\n", sum);
}
"""


def command(*words, folder):
    """The status, and what was printed on both streams."""
    out, error = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(error),
        pytest.raises(SystemExit) as stop,
    ):
        main(list(words))
    return stop.value.code, out.getvalue(), error.getvalue()


def proposed(*words, folder):
    status, out, error = command(
        "propose", "-m", "ibex", "-o", "found", "--json", "-j", "1", *words, folder=folder
    )
    assert status == 0, error
    return json.loads(out)


def write_loop(folder, term):
    (folder / "headers").mkdir()
    (folder / "headers/kernel.h").write_text(f"#define TERM(i) ({term})\n")
    (folder / "loop.c").write_text(LOOP)
    return "loop.c", "-I", "headers"


@pytest.fixture(scope="module")
def crc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crc")
    (folder / "crc.c").write_text(CRC)
    return folder, proposed("crc.c", folder=folder)


def test_a_step_of_a_crc_becomes_one_instruction(crc):
    folder, found = crc
    (step,) = found["instructions"]
    assert step["executed"] == 8 * 1024
    assert "0xedb88320" in step["sentence"]
    assert (step["latency"], step["caveat"], step["functions"]) == (1, None, ["main"])
    assert 1.5 < found["speedup"] == step["speedup"]
    assert 0 < found["gates"] == pytest.approx(step["gates"], abs=1)
    assert (folder / "found/figures/speedup.png").read_bytes().startswith(b"\x89PNG")
    assert step["mnemonic"] in (folder / "found/report.html").read_text()


def test_the_experiment_repeats_the_result_on_other_seeds(crc):
    folder, found = crc
    runs = opgain.sweep(folder / "found/experiment.toml", jobs=1).query("accel == 'proposed'")
    assert list(runs["seed"]) == found["seeds"] == [2, 3, 4]
    assert (found["found_with_seed"], found["same_on_every_seed"]) == (1, [])
    assert runs["verified"].all()
    assert runs["speedup"].prod() ** (1 / 3) == pytest.approx(found["speedup"])
    assert set(runs["gates"]) == {found["gates"]}


def test_the_tutorials_commands_run_it_on_the_real_core_and_write_that_core(crc, monkeypatch):
    folder, _ = crc
    run, synth = (
        shlex.split(line)
        for line in re.findall(r"^opgain (\w+ .*found/proposed .*)", TUTORIAL, re.M)
    )
    real, model = (
        json.loads(command(*run, "--json", *more, folder=folder)[1])
        for more in ((), ("--backend", "builtin", "-m", "ibex"))
    )
    assert (real["backend"], real["design"]) == ("rtl", "proposed")
    assert (real["cycles"], real["stdout"]) == (model["cycles"], model["stdout"])

    # Other tests synthesise a whole core, which takes a minute.
    monkeypatch.setattr(synth_in_core, "_in_cells", lambda *_: {})
    assert command(*synth, "--json", folder=folder)[0] == 0
    options = ["--lint-only", "--top-module", "opgain_ibex", "-f", "files.f"]
    done = VERILATOR.attempt(options, "lint the core", folder / "my-core")
    assert (done.returncode, done.stderr) == (0, "")


def test_nothing_in_the_folder_is_replaced_unasked(tmp_path):
    (tmp_path / "crc.c").write_text(CRC)
    (tmp_path / "found/proposed").mkdir(parents=True)
    for name in ("notes.txt", "proposed/mine.c"):
        (tmp_path / "found" / name).write_text("mine")
    status, _, error = command("propose", "crc.c", "-m", "ibex", "-o", "found", folder=tmp_path)
    assert status == 2
    assert "found/proposed: exists already" in error
    assert (tmp_path / "found/proposed/mine.c").read_text() == "mine"

    found = proposed("crc.c", "--force", "--budget", "0", folder=tmp_path)
    assert (tmp_path / "found/notes.txt").read_text() == "mine"
    assert not (tmp_path / "found/proposed/mine.c").exists()
    assert found["gates"] == 0


def test_nothing_is_worth_adding_to_a_sum_of_loads(tmp_path):
    found = proposed(*write_loop(tmp_path, "a[i]"), "--", "ignored", "7", folder=tmp_path)
    assert (found["speedup"], found["gates"], found["instructions"]) == (1, 0, [])
    assert found["findings"][0].startswith("Nothing is worth adding for loop on ibex")
    assert found["same_on_every_seed"] == ["loop"]
    assert not (tmp_path / "found/proposed").exists()
    program = tomllib.loads((tmp_path / "found/experiment.toml").read_text())["program"]["loop"]
    assert program == {
        "sources": ["../loop.c"],
        "include": ["../headers"],
        "args": ["ignored", "7"],
    }


def test_a_faster_multiplier_is_called_a_copy(tmp_path):
    write_loop(tmp_path, "a[i] * 0x9e3779b9u")
    # So many idle sources enter the steps as objects, and only the last run compiles them.
    for number in range(8):
        (tmp_path / f"idle{number}.c").write_text(f"int idle{number}(int a) {{ return a + 1; }}")
    found = proposed(".", "-I", "headers", folder=tmp_path)
    (step,) = found["instructions"]
    assert step["speedup"] == found["speedup"] > 1
    assert "faster copy" in step["caveat"]
    assert "multiply" in step["caveat"]


def test_wider_ports_bring_a_memory_operand(tmp_path):
    ports = ("-s", "core.read_ports=3", "-s", "core.write_ports=2")
    found = proposed(*write_loop(tmp_path, "a[i]"), *ports, folder=tmp_path)
    (step,) = found["instructions"]
    assert step["sentence"] == (
        "Loads the word at Rp, then sets Rd to it plus Ra, then adds 4 to Rp."
    )
    # A load, two sums and a taken branch, of which the sums go.
    assert found["speedup"] == pytest.approx(7 / 5, rel=0.01)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["crc.c", "--instructions", "0"], "--instructions"),
        (["crc.c", "--budget", "-1"], "budget"),
        (["crc.c", "-p", "accel=zbs"], "starts from plain software"),
        (["crc.c", "-I", "absent"], "not a folder"),
        (["crc.c", "-D", "1x"], "NAME=VALUE"),
        (["kp", "-D", "X"], "for your own sources"),
        (["crc.c", "kp", "--", "1"], "for one program"),
        (["crc.c", "two.toml"], "names its own programs"),
        (["two.toml:absent"], "has no program"),
        (["ready.elf"], "name its sources"),
    ],
)
def test_bad_input_gets_a_sentence_and_leaves_no_folder(tmp_path, words, message):
    (tmp_path / "crc.c").write_text(CRC)
    (tmp_path / "ready.elf").write_bytes(b"\x7fELF")
    (tmp_path / "two.toml").write_text('workload = ["crc.c", "kp"]')
    status, _, error = command("propose", "-m", "ibex", "-o", "found", *words, folder=tmp_path)
    assert status == 2
    assert message in error
    assert not (tmp_path / "found").exists()
