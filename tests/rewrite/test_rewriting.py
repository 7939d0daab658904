"""`rewrite=true` from end to end."""

import csv
import json
import re
import subprocess
from functools import partial
from pathlib import Path

import pytest
from support.runner import command

import opgain
from opgain.base.errors import InputError
from opgain.experiment import parse_experiment
from opgain.rewrite.proof import solver
from opgain.runner.one_run import plan_job, single_point
from opgain.runner.sweep import run_sweep

KINDS = Path(__file__).parent / "kinds"
PROGRAM = KINDS / "program.c"
REWRITE = {"accel": "kinds", "rewrite": True}
FOUND = {
    ("products", "montgomery"),
    ("fields", "field"),
    ("looked_up", "substitute"),
    ("shifted_out", "lfsr"),
    ("mixed", "quarter"),
    ("gathered", "gather"),
    ("scattered", "scatter"),
    ("rarely_other", "field"),
}

run = partial(opgain.run, machine="ibex", extensions=[KINDS])


@pytest.fixture
def cli(capsys):
    return partial(command, capsys)


@pytest.fixture(scope="module")
def rewritten():
    return run(PROGRAM, params=REWRITE)


def used(measured):
    return {(place.function, place.instruction) for place in measured.rewriting.used}


def program(folder, text, name="program.c"):
    (folder / name).write_text(f"#include <stdint.h>\n#include <stdio.h>\n{text}\n")
    return folder / name


def test_every_kind_of_instruction_is_found_and_nothing_else_is_touched(rewritten):
    plain = run(PROGRAM)
    assert used(rewritten) == FOUND
    assert {place.verdict for place in rewritten.rewriting.used} == {"proved"}
    assert rewritten.stdout == plain.stdout
    assert rewritten.cycles < 0.9 * plain.cycles
    assert rewritten.counters["executed.substitute"] == 61
    assert rewritten.stalls().get("fetch", 0) <= plain.stalls().get("fetch", 0)
    assert rewritten.flags == ()


def test_later_code_keeps_its_alignment_though_the_linker_shortens_what_is_removed():
    params = {"opt": "O0"}
    measured, plain = run(PROGRAM, params=params | REWRITE), run(PROGRAM, params=params)
    assert ("looked_up", "substitute") in used(measured)
    assert measured.cycles < plain.cycles
    assert measured.stalls()["fetch"] <= plain.stalls()["fetch"]


def test_a_place_has_its_line(rewritten):
    (place,) = (one for one in rewritten.rewriting.places if one.instruction == "substitute")
    assert "box[x & 15]" in PROGRAM.read_text().splitlines()[place.line - 1]
    assert place.file == "program.c"


def test_a_profile_has_lines(rewritten):
    profiled = run(PROGRAM, params=REWRITE, profile=True)
    assert (profiled.program, profiled.cycles) == (rewritten.program, rewritten.cycles)
    lines = {(one.function, one.line) for one in profiled.lines()}
    assert {("fields", 21), ("mixed", 46), ("gathered", 55)} <= lines
    assert ("mixed", 45) not in lines  # it is part of the new instruction


def test_a_refuted_place_is_left_alone_and_the_rest_of_its_block_is_not(rewritten):
    own = [one for one in rewritten.rewriting.places if one.function == "rarely_other"]
    assert {one.instruction: one.verdict for one in own} == {"nearly": "refuted", "field": "proved"}
    assert not rewritten.counters.get("executed.nearly")


def test_without_the_solver_places_are_only_tested(monkeypatch):
    def missing():
        raise InputError("It is not installed.")

    monkeypatch.setattr(solver, "solver_version", missing)
    measured = run(PROGRAM, params=REWRITE)
    assert used(measured) == FOUND
    assert {place.verdict for place in measured.rewriting.used} == {"only tested"}


def test_the_command_reports_in_text_and_in_json(cli):
    point = (str(PROGRAM), "-m", "ibex", "--extension", str(KINDS))
    text = cli("run", *point, "-p", "accel=kinds", "-p", "rewrite=true").out
    assert re.search(r"looked_up +program.c:\d+ +substitute +proved +1", text)
    assert "tally cannot be matched: it has hidden state" in text
    compared = cli("compare", *point, "--to", "accel=kinds", "--to", "rewrite=true", "--json")
    assert json.loads(compared.out)["rewrite_after"]["summary"] == "9 places: 9 proved"


def test_a_sweep_rewrites_for_each_machine(tmp_path):
    definition = {
        "workload": str(PROGRAM),
        "machine": "ibex",
        "baseline": {"accel": "none"},
        "params": {"accel": ["none", "kinds"], "rewrite": [False, True]},
        "set": {"units.kinds.latency": [1, 8]},
    }
    experiment = parse_experiment(definition, name="sweep", extensions=[KINDS])
    table = run_sweep(experiment, output=tmp_path, report=False, break_evens=False, jobs=1).table()
    fast, slow = table[table["rewrite"].fillna(False)].itertuples()
    assert fast.speedup > slow.speedup > 1
    with (tmp_path / "rewrites.csv").open() as file:
        places = [row for row in csv.DictReader(file) if row["verdict"] == "proved"]
    assert [row["instruction"] for row in places if row["run"] == str(slow.run)] == ["montgomery"]


@pytest.mark.parametrize(
    ("result", "miss"),
    [
        ("x >> 1 ^ (-(x & 1) & y)", "lfsr fits in f (program.c:3), but takes 9 cycles, and would"),
        ("x >> 2 ^ (-(x & 1) & y)", "instructions would be lfsr if they shifted by 1, not 2"),
        ("x >> 1 | (-(x & 1) & y)", "% of random operands"),
    ],
)
def test_if_nothing_matches_the_nearest_miss_is_shown(tmp_path, result, miss):
    path = program(
        tmp_path,
        f"uint32_t f(uint32_t x, uint32_t y) {{ return {result}; }} int main() {{}}",
    )
    params, slow = {"accel": "lfsr", "rewrite": True}, {"units.kinds.latency": 9}
    measured = run(path, params=params, settings=slow)
    assert measured.rewriting.summary == "nothing matched"
    assert miss in measured.rewriting.nearest_miss
    assert measured.program == run(path).program


def test_a_program_that_comes_out_slower_gives_way_to_its_baseline(tmp_path):
    """It takes longer the smaller its function is."""
    path = program(
        tmp_path,
        """uint32_t f(uint32_t x, uint32_t y) { return x >> 1 ^ (-(x & 1) & y); }
        int main(void) { for (volatile int i = (char *)main - (char *)f; i < 40; i++); }""",
    )
    params = {"opt": "O1"}
    measured, plain = run(path, params=params | REWRITE), run(path, params=params)
    assert measured.rewriting.extra_cycles > 0
    assert (measured.cycles, measured.program) == (plain.cycles, plain.program)
    assert "left as it was" in measured.rewriting.summary


def test_another_answer_than_the_baselines_fails_the_run(tmp_path):
    path = program(
        tmp_path,
        """uint32_t f(uint32_t x, uint32_t y) { return x >> 1 ^ (-(x & 1) & y); }
        int main(void) { printf("%d", (char *)main - (char *)f); }""",
    )
    with pytest.raises(opgain.RunError, match="output differs from its baseline's"):
        run(path, params=REWRITE | {"opt": "O1"})


def test_cxx_is_rewritten_alike_with_debugging_information_which_stays_right(tmp_path):
    path = program(
        tmp_path,
        """template <int N> struct Register { uint32_t x;
        __attribute__((noinline)) uint32_t step(uint32_t y) { putchar('a');
            x = x >> 1 ^ (-(x & 1) & y);
            return x + N; } };
        int main(int count, char **) { Register<3> r{5u + count}; return r.step(count) != 6; }""",
        "program.cpp",
    )

    def elf(*cflags):
        definition = {
            "workload": "p",
            "program": {"p": {"sources": [str(path)], "cflags": list(cflags)}},
        }
        experiment = parse_experiment(definition, name="p", extensions=[KINDS])
        file = tmp_path / f"{len(cflags)}.elf"
        file.write_bytes(plan_job(experiment.override(machine="ibex", params=REWRITE)).elf)
        return file

    def dump(file, *options):
        words = ["riscv64-unknown-elf-objdump", *options, file]
        return subprocess.run(words, capture_output=True, text=True, check=True).stdout

    function = "--disassemble=_ZN8RegisterILi3EE4stepEm"
    plain, debugged = dump(elf(), function), dump(file := elf("-g"), "-l", function)
    words = partial(re.findall, r"\n +\w+:\t(\w+)")
    assert words(plain) == words(debugged)
    before = debugged[: re.search(r"\t\.(4byte|insn|word)", debugged).start()]
    assert re.findall(r"program.cpp:(\d+)", before)[-1] == "5"
    assert "DW_CFA_offset: r1" in dump(file, "--dwarf=frames")


def test_a_benchmark_takes_an_extension_that_has_no_driver():
    params = {"accel": "kinds"}
    assert run("field-sqr", params=params | {"rewrite": True}).verified
    with pytest.raises(InputError, match="set rewrite=true"):
        run("field-sqr", params=params)


@pytest.mark.parametrize(
    ("accel", "complaint"),
    [("crc32", "add --extension crc32"), ("ckm", "is a device"), ("kind", "Did you mean")],
)
def test_accel_must_name_instructions(accel, complaint):
    with pytest.raises(InputError, match=complaint):
        run(PROGRAM, params={"accel": accel, "rewrite": True})


def test_a_ready_elf_file_is_refused(tmp_path):
    (tmp_path / "ready.elf").write_bytes(plan_job(single_point(PROGRAM, machine="ibex")).elf)
    with pytest.raises(InputError, match="is a ready ELF file; give its sources"):
        run(tmp_path / "ready.elf", params=REWRITE)


@pytest.mark.parametrize("size", [1, 2])
def test_a_narrow_load_is_matched_with_its_upper_bits_zero(tmp_path, size):
    folder = tmp_path / "narrow"
    folder.mkdir()
    (folder / "extension.toml").write_text(
        '[[instruction]]\nsyntax = "fetch Rd, [Rp, Rq]"\nreads = ["[Rp]"]\nwrites = ["Rd"]\n'
        f'bytes = {size}\nscale = {size}\nunit = "alu"\n'
    )
    program(folder, "uint32_t fetch(uint32_t loaded) { return loaded; }", "narrow.c")
    text = f"""uint{8 * size}_t next[4] = {{2, 3, 1, 0}};
        __attribute__((noipa)) int follow(uint{8 * size}_t *p, int i) {{ return p[p[i]]; }}
        int main(void) {{ return follow(next, 1); }}"""
    params = {"accel": "narrow", "rewrite": True}
    measured = run(program(tmp_path, text), extensions=[folder], params=params)
    assert measured.counters["executed.fetch"] == 2
