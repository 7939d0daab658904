"""A program means the same on both of gem5's cores as on the built-in simulator."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support.gem5 import (
    job_for,
    needs_gem5,
    on_both_cores,
    repeated,
    same_on_both,
    simulate,
    write_regions,
)
from support.plugins import PROBE
from support.runner import command

import opgain

pytestmark = needs_gem5
PROGRAMS = Path(__file__).parent / "programs"


@on_both_cores
@pytest.mark.parametrize("width", [1, 4])
def test_the_c_library_works(order, width):
    job = job_for(
        PROGRAMS / "library.c", order, {"core.width": width}, args=["-x", "", "a b"], stdin=b"41\n"
    )
    outcome = same_on_both(job)
    assert outcome.stdout == b"program|-x||a b|\n42 6148914691236517205 0.333 jumped 5\n"
    assert (outcome.stderr, outcome.exit_code) == (b"to stderr\n", 3)
    assert b"system.cpu.numCycles" in outcome.files["stats.txt"]


def caches(size, ways, line):
    shape = {"size": size, "ways": ways, "line": line}
    return {f"{cache}cache.{key}": value for cache in "id" for key, value in shape.items()}


EXTREMES = {
    "least": {
        **{"core.window": 3, "core.lsq": 1, "core.fetch_queue": 1, "core.mhz": 1},
        **{"units.alu.count": 1, "units.mem.count": 1, "branch.entries": 1, "branch.btb_sets": 1},
        **caches(64, 1, 16),
    },
    "most": {
        **{"core.width": 8, "core.window": 512, "core.lsq": 256, "core.fetch_queue": 64},
        **{"units.alu.count": 8, "units.mem.count": 8, "core.mhz": 10_000},
        **{"branch.entries": 1 << 20, "branch.btb_sets": 65536, **caches(1 << 24, 1024, 128)},
    },
    "slowest": {
        **{"branch.penalty": 256, "memory.latency": 2000, "memory.bus_bytes": 1, "core.mhz": 1},
        **{"units.mul.latency": 256, "units.mem.latency": 9, "core.window": 512, "core.width": 3},
    },
}


@on_both_cores
@pytest.mark.parametrize("machine", EXTREMES)
def test_machines_at_the_ends_of_the_ranges_work(order, machine):
    job = job_for("field-mul", order, EXTREMES[machine], params={"accel": "mulgf"})
    same_on_both(job)


@on_both_cores
def test_mulgf_macgf_and_swp_under_every_condition(order):
    outcome = same_on_both(job_for(PROGRAMS / "conditions.c", order, {"core.width": 4}))
    assert outcome.stdout.startswith(b"5555555555555555\n")  # all ones, squared
    assert outcome.regions[0].counters["executed.macgf"] > 0


@on_both_cores
def test_a_region_of_100_instructions_reports_100_whatever_ran_before(order, tmp_path):
    # Each region ends with the instruction that names it. O3 does not count gem5's own NOP.
    hundred = repeated(33, "push {r0-r3}\n.inst 0xe320f000\npop {r0-r3}")
    program = write_regions(tmp_path / "p.S", repeated(500, "add r1, r1, #1"), hundred)
    assert same_on_both(job_for(program, order)).regions[1].instructions == 100


@on_both_cores
def test_nested_and_repeated_regions_add_up(order):
    params = {"method": "wnaf", "accel": "mulgf", "scalar": "b7"}
    regions = same_on_both(job_for("kp", order, params=params)).regions
    assert 0 < regions[1].cycles < regions[0].cycles


@on_both_cores
def test_the_command_line_checks_the_answer_and_leaves_unmeasured_figures_out(order, capsys):
    words = ["field-mul", "-p", "accel=mulgf", "-s", f"core.order={order}", "--backend", "gem5"]
    run = json.loads(command(capsys, "run", *words, "--json").out)
    assert (run["verified"], run["machine"], run["backend"]) == (True, "gem5", "gem5")
    assert run["instructions"] == opgain.run("field-mul", params={"accel": "mulgf"}).instructions
    assert not [name for name in run["counters"] if name.startswith("cycles.")]


FAILURES = {
    ".inst 0xe7f000f0": "is undefined: 0xe7f000f0",
    ".inst 0xe6ef0070": "is undefined: 0xe6ef0070",  # UXTB, which gem5's own decoder knows
    ".inst 0xe0500392": "mulgf of the extension mulgf",
    "mov r7, #5\nsvc 0": "system call 5",
    "mov r0, #0\nldr r0, [r0]": "reads 0x00000000",
    "ldr r0, [r4, #2]": "misaligned",
    "ldrd r0, r1, [r4, #4]": "misaligned",
    "str r0, [pc]": "read-only",
    "mov r0, #0\nbx r0": "jumps to 0x00000000",
    "mov r0, #0xd0000000\nldr r0, [r0]": "no device",
    "mov r0, #1\nmov r1, #0\nmov r2, #4\nmov r7, #4\nsvc 0": "reads 0x00000000",
    "mov r0, #7\n.inst 0xee5b0110": "ends region 7",
    "add r0, pc, #1\nbx r0\nnop": "Thumb",
    "b .": "instruction limit",
}


@on_both_cores
@pytest.mark.parametrize("code", FAILURES)
def test_a_fault_is_named_with_its_place(order, code, tmp_path):
    job = job_for(write_regions(tmp_path / "p.S", code), order, instruction_limit=5000)
    outcome = simulate(job)
    assert FAILURES[code] in outcome.error
    assert " in main" in outcome.error
    assert not outcome.regions
    assert simulate(job, "builtin").error is not None


@on_both_cores
def test_faults_on_a_wrong_path_are_harmless(order, tmp_path):
    codes = [*FAILURES, "mulgf r0, r1, r2, r3"]
    # The multiplication delays the branch, which is first guessed not taken.
    skips = [f"mov r0, #0\nmuls r1, r0, r0\nbeq 1f\n{code}\n1:" for code in codes]
    settings = {"core.width": 4, "units.mul.latency": 8, "units.poly_mul.count": 0}
    same_on_both(job_for(write_regions(tmp_path / "p.S", "\n".join(skips)), order, settings))


@on_both_cores
@pytest.mark.parametrize(("unit", "code"), [("poly_mul", "mulgf"), ("mul", "umull")])
def test_a_missing_unit_is_named(order, unit, code, tmp_path):
    program = write_regions(tmp_path / "p.S", f"{code} r0, r1, r2, r3")
    assert (
        f"units.{unit}.count is 0"
        in simulate(job_for(program, order, {f"units.{unit}.count": 0})).error
    )


def test_an_exported_run_gives_the_same_cycles_without_opgain(tmp_path, capsys):
    folder = tmp_path / "my run"
    line = command(capsys, "gem5", "export", "field-mul", "-p", "accel=ckm", "-o", folder).out
    subprocess.run(line, shell=True, check=True, capture_output=True)
    report = json.loads((folder / "m5out" / "opgain.json").read_text())
    run = opgain.run("field-mul", params={"accel": "ckm"}, backend="gem5")
    assert report["regions"]["0"]["cycles"] == run.cycles


def test_compare_reports_each_point_and_a_sweep_keeps_gem5s_statistics(tmp_path, capsys):
    file = tmp_path / "small.toml"
    file.write_text(
        'machine = "xscale"\nworkload = "field-mul"\nbaseline = { accel = "none" }\n'
        '[params]\naccel = ["none", "mulgf"]\n[set]\nbranch.btb_ways = [1, 2]\n'
    )
    ended = command(capsys, "gem5", "compare", file, "-o", tmp_path / "both", "-j", "1")
    assert ended.status == 0
    assert "Over 2 points" in ended.out
    assert "times the processor time" in ended.out
    assert "cannot model 2 points" in ended.err
    assert (tmp_path / "both" / "figures" / "gem5-cycles.png").exists()

    experiment = opgain.load_experiment(file).override(machine="gem5")
    sweep = opgain.run_sweep(experiment, backend="gem5", output=tmp_path / "one", report=False)
    assert (sweep.stored, sweep.manifest["skipped"]) == (2, 2)
    assert "simSeconds" in (tmp_path / "one" / "files" / "1" / "stats.txt").read_text()


def under_another_script(tmp_path, program, order, *options, extensions=()):
    job = job_for(program, order, extensions=extensions)
    (tmp_path / "p.elf").write_bytes(job.elf)
    (tmp_path / "last.so").write_bytes(job.plugins[-1].library)
    words = [os.environ["OPGAIN_GEM5"], "--listener-mode=off", PROGRAMS / "plain_script.py", order]
    return subprocess.run(
        [*words, *options], cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False
    )


@on_both_cores
def test_mulgf_runs_under_any_script_that_gives_it_a_unit(order, tmp_path):
    program = tmp_path / "without-swap.c"
    program.write_text("#define WITHOUT_SWAP\n" + (PROGRAMS / "conditions.c").read_text())
    done = under_another_script(tmp_path, program, order, "unit")
    expected = simulate(job_for(program, order), "builtin").stdout.decode()
    assert (done.returncode, (tmp_path / "m5out" / "output").read_text()) == (0, expected)


def test_our_swp_which_is_not_atomic_is_kept_from_other_scripts(tmp_path):
    program = tmp_path / "swap.c"
    program.write_text("""int main(void) {
        int cell = 1, old;
        __asm__ volatile("swp %0, %1, [%2]" : "=&r"(old) : "r"(2), "r"(&cell) : "memory");
        return old == 1 && cell == 2 ? 42 : 0;
    }""")
    assert simulate(job_for(program, "in-order")).exit_code == 42
    assert under_another_script(tmp_path, program, "in-order").returncode != 42


@on_both_cores
def test_a_script_without_the_unit_fails_and_names_its_class(order, tmp_path):
    done = under_another_script(tmp_path, PROGRAMS / "conditions.c", order)
    assert done.returncode != 0
    assert "No functional unit serves the op class PolyMult" in done.stderr


@on_both_cores
def test_a_device_is_strictly_ordered_under_any_script(order, tmp_path):
    done = under_another_script(
        tmp_path, PROGRAMS / "ordering.c", order, "device", extensions=[PROBE]
    )
    expected = simulate(job_for(PROGRAMS / "ordering.c", order, extensions=[PROBE]), "builtin")
    assert done.returncode == 0
    assert (tmp_path / "m5out" / "output").read_bytes() == expected.stdout


def test_a_writeback_that_overruns_its_buffer_is_fatal(tmp_path):
    program = write_regions(tmp_path / "p.S", repeated(400, "add r0, r1, r2"))
    done = under_another_script(tmp_path, program, "out-of-order", "narrow")
    assert "Raise forwardComSize" in done.stderr
