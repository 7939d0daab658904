"""Extensions inside the real core. One core has them all, since each build takes seconds."""

from dataclasses import replace

import pytest
from support.added_instructions import MIXED, random_program, word
from support.riscv_programs import assemble

import opgain
from opgain.agreement.retirements import compare_with_rtl
from opgain.backends import get_backend
from opgain.backends.rtl.verilog import ibex_folder
from opgain.base.errors import OpgainError
from opgain.devices.in_core import running
from opgain.devices.in_core.core import PATCH, patched
from opgain.devices.in_core.cost import core_block
from opgain.devices.in_core.export import write_core
from opgain.devices.in_core.instructions import instructions_of, timed
from opgain.devices.members import Members
from opgain.hardware.verilator import VERILATOR
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.runner.one_run import plan_job, single_point

EXTENSIONS = (MIXED, "zbs", "zicond", "zbkb", "zbkx", "zkne", "zknd", "zknh")
SETTINGS = {"extension.mixed.twist": 77, "units.poly_mul.latency": 2}


@pytest.fixture(scope="module")
def instructions():
    encoded = load_plugins(EXTENSIONS).encoded("rv32imc")
    return {item.mnemonic: item for one in encoded for item in one.added_to(True)}


def job_of(elf, folder, extensions=EXTENSIONS, settings=SETTINGS):
    (file := folder / "program.elf").write_bytes(elf)
    point = single_point(file, extensions=extensions, settings=settings, profile=True)
    return plan_job(point, "rtl")


@pytest.fixture(scope="module")
def job(instructions, tmp_path_factory):
    return job_of(random_program(instructions, 0), tmp_path_factory.mktemp("mixed"))


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_retire_in_the_same_cycles(job, instructions, seed):
    waits = {"memory.code_wait": seed % 4, "memory.data_wait": seed % 3}
    elf = random_program(instructions, seed)
    found = compare_with_rtl(replace(job, elf=elf, machine={**job.machine, **waits}))
    assert found.differences == ()
    assert found.instructions > 1000


def outcome_of(job, body, backend="rtl"):
    return get_backend(backend).run([replace(job, elf=assemble(f"{body}\nexit"))])[0]


@pytest.mark.parametrize(
    ("mnemonic", "cycles"),
    [("fetch", 1), ("blend", 1 + 3), ("split", 3 + 1), ("mulgf", 2 + 1), ("macgf", 1 + 2 + 1)],
)
def test_cycles_are_the_latency_and_the_further_uses_of_ports(job, instructions, mnemonic, cycles):
    """Even where the sources are all x0, and so is a result."""
    instruction = instructions[mnemonic]
    operands = dict.fromkeys(instruction.operands, 0) | dict.fromkeys(instruction.results[1:], 9)
    body = f"begin\n{word(instruction, **operands)}\nfinish"
    for backend in ("rtl", "builtin"):
        empty = outcome_of(job, "begin\nfinish", backend).regions[0].cycles
        assert outcome_of(job, body, backend).regions[0].cycles - empty == cycles


@pytest.mark.parametrize(("value", "index", "reason"), [(0xDEAD, 0, "dead value"), (1, 3, "bank")])
def test_an_assertion_or_a_bad_index_ends_the_run_as_elsewhere(
    job, instructions, value, index, reason
):
    body = f"li x8, {value}; li x9, {index}\n{word(instructions['stash'], Ra=8, Rb=9)}"
    assert reason in outcome_of(job, body).error
    assert outcome_of(job, body).error == outcome_of(job, body, "builtin").error


def test_an_assertion_does_not_see_the_operands_of_other_instructions(job):
    assert outcome_of(job, "li x8, 0xdead; add x9, x8, x8").error is None


def test_the_results_are_the_cores_own(job, instructions, tmp_path):
    """The plug-in has another constant than the core was built with."""
    plugins = load_plugins(EXTENSIONS).for_job(job.machine | {"extension.mixed.twist": 78})
    body = word(instructions["blend"], Rd=8, Ra=0, Rb=0, Rc=0, shift=0)
    error = outcome_of(replace(job, plugins=plugins), body).error
    assert "gives 0xffffffb4 on the real Ibex and 0xffffffb3 by itself" in error


@pytest.mark.parametrize("body", ["add a0, a0, a0", "clmul a0, a0, a0", "zext.h a0, a0"])
def test_what_ibex_has_runs_on_the_unmodified_core(body, tmp_path):
    assert job_of(assemble(f"{body}\nexit"), tmp_path, ["zbkb"], {}).core == b""


def test_an_extension_without_verilog_is_refused():
    with pytest.raises(OpgainError, match=r"sqrgf, which the real Ibex lacks.*needs Verilog"):
        opgain.run("field-sqr", params={"sqr": "sqrgf"}, extensions=["sqrgf"], backend="rtl")


def test_an_interval_beyond_the_latency_is_refused():
    settings = {"units.poly_mul.interval": 2}
    with pytest.raises(OpgainError, match="interval cannot be 2"):
        opgain.run("field-mul", params={"accel": "mulgf"}, settings=settings, backend="rtl")


def test_a_memory_operand_is_refused(tmp_path):
    folder = tmp_path / "peek"
    folder.mkdir()
    (folder / "extension.toml").write_text(
        '[[instruction]]\nsyntax = "peek Rd, [Rp]"\nreads = ["[Rp]"]\nwrites = ["Rd"]\nunit = "alu"'
    )
    (folder / "peek.c").write_text("#include <stdint.h>\nuint32_t peek(uint32_t w) { return w; }")
    (source := tmp_path / "main.c").write_text(
        "#include <opgain.h>\nuint32_t word;\nint main(void) { return peek(&word); }"
    )
    with pytest.raises(OpgainError, match="with a memory operand cannot be built in"):
        opgain.run(source, extensions=[folder], backend="rtl")


@pytest.mark.parametrize("bitmanip", [True, False])
def test_the_written_core_passes_lint(bitmanip, tmp_path):
    plugins = load_plugins(EXTENSIONS)
    machine = resolve_machine("ibex", {"core.bitmanip": bitmanip}, plugins.keys())
    members = Members(plugins).all_named("mixed+macgf+zbc+zbkb+zkne+zknd+zknh")
    added = timed(instructions_of(members, plugins, machine), machine, {})
    write_core(core_block(added, bitmanip), "Ibex with many", tmp_path)
    lint = ["--lint-only", "--top-module", "opgain_ibex", "-f", "files.f"]
    done = VERILATOR.attempt(lint, "lint the core", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_patch_only_adds_lines_and_none_is_ibexs():
    original = (ibex_folder() / "rtl" / f"{PATCH.stem}.sv").read_text()
    body = [line for line in PATCH.read_text().splitlines()[2:] if not line.startswith("@@")]
    assert all(line.startswith("+") for line in body)
    assert patched(original).count("\n") == original.count("\n") + len(body)
    theirs = {"".join(line.split()) for line in original.splitlines()}
    assert {"".join(line[1:].split()) for line in body} & theirs <= {"", "//", ");"}


@pytest.mark.parametrize("key", ["core.bitmanip", "energy.isolate_operands"])
def test_a_key_that_changes_the_verilog_gives_another_core(key, instructions, monkeypatch):
    monkeypatch.setattr(running, "library_of", lambda module: repr(module.content()).encode())
    plugins = load_plugins(EXTENSIONS)
    machine = resolve_machine("ibex", SETTINGS, plugins.keys())
    builder = running.CoreBuilder(Members(plugins))
    elf = assemble(word(instructions["mulgf"], **dict.fromkeys(instructions["mulgf"].operands, 8)))
    one, other = (builder.library(elf, {**machine, key: value}, {}) for value in (True, False))
    assert one != other
