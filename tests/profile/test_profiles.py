"""Call stacks, source lines and the mix of instructions, and the files that hold them."""

import json
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from opgain_analysis.errors import ReportError
from opgain_analysis.flames import read_flames
from opgain_analysis.report import write_report
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import read_table
from support.assembly import assemble
from support.runner import command

import opgain
from opgain.backends.builtin import BuiltinBackend
from opgain.base.paths import cache_dir
from opgain.execution.store import Store
from opgain.model.location import NO_LINES
from opgain.model.profile import NO_ROOM, Profile
from opgain.runner.one_run import measure_point, plan_job

DATA = Path(__file__).parent / "data"
CORES = {
    "in order": ("xscale", {}),
    "out of order": ("gem5", {"core.width": 4, "core.order": "out-of-order"}),
    "two stages": ("ibex", {}),
    "three stages": ("cortex-m4", {}),
}
on_every_core = pytest.mark.parametrize("core", CORES)


def experiment(core, sources=("calls.c", "other.c"), args=("jump",), **more):
    machine, settings = CORES[core]
    program = {"sources": [str(DATA / name) for name in sources], "args": list(args)}
    program["cflags"] = ["-msave-restore"] if machine == "ibex" else []
    definition = {"workload": "p", "program": {"p": program}, "profile": True, **more}
    parsed = opgain.parse_experiment(definition, name="p")
    return parsed.override(machine=machine, settings=settings)


@cache
def profiled(core):
    return measure_point(experiment(core), "builtin")


def stacks_of(run, region=0):
    """Own cycles by stack, from main on."""
    paths, cycles = [], {}
    for parent, function, own in run.stacks(region):
        paths.append(() if parent is None else paths[parent])
        if paths[-1] or function == "main":
            paths[-1] += (function,)
        if own:
            cycles[paths[-1]] = own
    return cycles


def ways_to(function, run, region=0):
    return {" ".join(stack[:-1]) for stack in stacks_of(run, region) if stack[-1] == function}


def line_of(text, file="calls.c"):
    lines = (DATA / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def assert_adds_up(run):
    for number, region in run.regions.items():
        own = {one.name: one.cycles for one in run.functions(number) if one.cycles}
        for parts in (run.stacks(number), run.lines(number)):
            sums = Counter()
            for part in parts:
                sums[part.function] += part.cycles
            assert +sums == own
        assert sum(own.values()) == sum(one.cycles for one in run.mix(number)) == region.cycles
        assert sum(one.instructions for one in run.mix(number)) == region.instructions


@on_every_core
def test_every_view_adds_up_to_the_region(core):
    run = profiled(core)
    assert_adds_up(run)
    for number in run.regions:
        on_stack = Counter()
        for stack, cycles in stacks_of(run, number).items():
            on_stack.update(dict.fromkeys(stack, cycles))
        assert on_stack.items() <= run.with_callees(number).items()
        assert on_stack["main"] == run.region(number).cycles


@on_every_core
def test_each_function_lies_on_its_callers(core):
    run = profiled(core)
    assert ways_to("fib", run) == {"main"}
    assert ways_to("at_bottom", run) == {"main ping pong ping"}
    assert ways_to("pong", run) == {"main ping"}
    assert ways_to("odd", run) == {"main even"}
    assert ways_to("by_tail", run) == {"main tail"}
    assert ways_to("by_pointer", run) == {"main"}
    assert ways_to("after_jump", run) == {"main guarded"}
    assert ways_to("between_marks", run, 1) == {"main"}
    assert len(run.stacks()) < 80
    calls = {one.name: one.calls for one in run.functions()}
    assert (calls["fib"], calls["twin (calls.c)"], calls["twin (other.c)"]) == (177, 1, 7)
    assert sum(one.calls for one in run.calls() if one.function == "fib") == 177


def test_millicode_counts_for_the_function_that_uses_it():
    stacks = stacks_of(profiled("two stages"))
    for verb in ("save", "restore"):
        assert any(one[:2] == ("main", "fib") and f"__riscv_{verb}" in one[-1] for one in stacks)
    for stack in stacks:
        ours = [name.startswith("__riscv") for name in stack]
        assert ours == sorted(ours)


@pytest.mark.parametrize("core", ["in order", "three stages"])
def test_an_exception_returns_to_the_call_that_catches_it(core):
    run = measure_point(experiment(core, ["throws.cpp"]), "builtin")
    assert ways_to("work::after(int)", run) == {"main work::descend(int)"}
    assert ways_to("__cxa_throw", run) == {
        "main work::descend(int) work::middle(int) work::descend(int)"
    }
    assert_adds_up(run)


@on_every_core
@pytest.mark.parametrize("args", [(), ("jump",)])
def test_the_plain_model_gives_the_same_profile_and_no_profile_the_same_cycles(core, args):
    job = plan_job(experiment(core, args=args))
    (fast,), (plain,) = BuiltinBackend().run([job]), BuiltinBackend(0, None).run([job])
    assert fast.regions == plain.regions
    assert job.elf == plan_job(experiment(core, profile=False)).elf
    (bare,) = BuiltinBackend().run([replace(job, profile=False)])
    assert bare.regions[0] == replace(fast.regions[0], functions=(), profile=Profile())


@on_every_core
def test_an_inlined_line_has_its_own_cycles(core):
    run = profiled(core)
    (cube,) = (one for one in run.lines() if one.inlined == "cube")
    assert (cube.function, Path(cube.file).name) == ("inlines", "calls.c")
    assert (cube.line, cube.instructions) == (line_of("n * n * sink"), 3 * 40)
    assert next(one for one in run.mix() if one.kind == "multiply").instructions == 2 * 40 + 1


@pytest.mark.parametrize("machine", ["xscale", "ibex", "cortex-m4"])
def test_the_suite_has_lines_and_the_cycles_that_annotate_shows(machine):
    run = opgain.run("field-mul", machine=machine, profile=True)
    listed = opgain.annotate("field-mul", machine=machine)
    assert {one.address: one.cycles for one in listed} == {
        one.address: one.cycles for one in run.region().profile.instructions
    }
    assert run.lines()[0].file.startswith("benchmarks/field/")
    assert str(cache_dir()) not in json.dumps(run.as_dict())


def test_the_mix_and_the_lack_of_lines_in_a_ready_file(tmp_path, capsys):
    path = tmp_path / "loop.elf"
    loop = "1: .inst 0xe0532492\n ldr r5, [sp]\n str r5, [sp]\n subs r4, r4, #1\n bne 1b"
    path.write_bytes(assemble(f"mov r4, #9\n begin\n{loop}\n finish\n exit"))
    run = opgain.run(path, profile=True)
    mix = {one.kind: one.instructions for one in run.mix()}
    assert mix.pop("arithmetic and logic") >= 9
    assert mix == dict.fromkeys(("mulgf", "load", "store", "conditional branch"), 9)
    assert run.has_lines is False
    for words in (("run", "--profile"), ("annotate",)):
        assert NO_LINES in command(capsys, *words, str(path)).out


def test_calls_in_any_order_do_not_fill_the_memory(tmp_path):
    names = [f"f{number}" for number in range(16)]
    body = "{ x = x * 1664525 + 1013904223; return n ? table[x >> 28](n - 1) ^ x : 0; }"
    path = tmp_path / "tangle.c"
    path.write_text(
        "volatile unsigned x; extern int (*table[])(int);\n"
        + "".join(f"__attribute__((noipa)) int {name}(int n) {body}\n" for name in names)
        + f"int (*table[])(int) = {{{', '.join(names)}}};\n"
        + "int main(void) { for (int i = 0; i < 9000; i++) f0(24); return 0; }"
    )
    run = opgain.run(path, profile=True)
    assert len(run.stacks()) < 100_100
    assert NO_ROOM in {one.function for one in run.stacks()}
    assert sum(one.cycles for one in run.stacks()) == run.cycles
    main = next(one for one in run.functions() if one.name == "main")
    assert run.with_callees()["f0"] == run.with_callees()["main"] - main.cycles


def test_a_stored_result_without_stacks_shows_none(tmp_path):
    run, store = profiled("in order"), Store(tmp_path)
    store.put("abcd", run._outcome)
    assert store.get("abcd").regions == run.regions
    entry = store.read("abcd", dict)
    for region in entry["regions"].values():
        del region["profile"]
    store.write("abcd", entry)
    old = replace(run, _outcome=store.get("abcd"))
    assert old.functions() == run.functions()
    assert not any((old.stacks(), old.with_callees(), old.lines(), old.mix(), old.profile_files))


def test_a_comparison_has_callees_and_the_mix():
    before, after = profiled("in order"), profiled("three stages")
    compared = opgain.compare(before, after)
    main = next(one for one in compared.with_callees if one.name == "main")
    assert (main.before, main.after) == (before.cycles, after.cycles)
    assert sum(one.after for one in compared.mix) == after.instructions


@pytest.mark.skipif(not shutil.which("callgrind_annotate"), reason="needs valgrind")
@pytest.mark.parametrize("inclusive", ["no", "yes"])
def test_callgrinds_own_reader_finds_our_figures(tmp_path, inclusive):
    run, file = profiled("two stages"), tmp_path / "callgrind.out"
    file.write_bytes(run.profile_files["callgrind.out.0"])
    words = ["callgrind_annotate", f"--inclusive={inclusive}", "--threshold=100", "--auto=no", file]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert not done.stderr
    rows = re.findall(r"^ *([\d,]+) \(.*?%\) +[^:\n]+:(.+)$", done.stdout, re.MULTILINE)
    read = {name: int(cycles.replace(",", "")) for cycles, name in rows}
    own = {one.name: one.cycles for one in run.functions()}
    assert read == (run.with_callees() if inclusive == "yes" else own)


def test_a_sweep_keeps_its_profiles_and_draws_them(tmp_path):
    opgain.run_sweep(experiment("in order", set={"core.width": [1, 2]}), output=tmp_path)
    cycles = list(read_table(tmp_path, "results")["cycles"])
    for name in ("lines", "mix", "stacks"):
        table = read_table(tmp_path, name).query("region == 0")
        assert list(table.groupby("run")["cycles"].sum()) == cycles
    view = json.loads((tmp_path / "files/2/profile.speedscope.json").read_text())["profiles"][0]
    assert sum(view["weights"]) == view["endValue"] == cycles[1]
    flames = read_flames(tmp_path, SweepResults.read(tmp_path))
    assert [(one.label, one.cycles) for one in flames] == [
        (f"core.width = {width}", cycles[width - 1]) for width in (1, 2)
    ]
    ping = next(box for box in flames[0].boxes if box.function == "ping")
    assert ping.cycles == profiled("in order").with_callees()["ping"]

    stacks = tmp_path / "stacks.csv"
    stacks.write_text(stacks.read_text().replace("pong", "<i>pong"))
    page = write_report(tmp_path, None).read_text()
    assert "&lt;i&gt;pong" in page
    assert "<i>pong" not in page
    stacks.write_text("\n".join(stacks.read_text().splitlines()[:4]))
    with pytest.raises(ReportError, match=r"stacks\.csv is damaged"):
        write_report(tmp_path, None)
