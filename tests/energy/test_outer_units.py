"""Ibex with units outside its netlist. One core serves all, since its synthesis takes long."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from support.added_instructions import random_use, word
from support.riscv_programs import assemble
from support.runner import command

from opgain.base.errors import RunError
from opgain.devices.in_core.energy import outer_units
from opgain.devices.in_core.energy.design import core_design
from opgain.devices.in_core.energy.measure import Plan, measure_core
from opgain.devices.members import Members
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.plugins.scaffold import new_plugin
from opgain.runner.one_run import plan_job, single_point

OUTER = Path(__file__).with_name("outer")
INDEXING = Path(__file__).parents[1] / "plugins" / "indexing"
NAMES = ("outer", "indexing", "sqrgf", "inner")
SETTINGS = {"synthesis.script": "direct"}
BASE, INDEX = 6, 7


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The template in Verilog is built in beside the others."""
    new_plugin(inner := tmp_path_factory.mktemp("outer") / "inner", verilog=True)
    description = shutil.copytree(INDEXING, inner.with_name("indexing")) / "extension.toml"
    description.write_text(f"cost = 500\n{description.read_text()}")
    return [OUTER, description.parent, "sqrgf", inner]


@pytest.fixture(scope="module")
def plugins(folders):
    return load_plugins(folders)


@pytest.fixture(scope="module")
def instructions(plugins):
    named = (one for one in plugins.encoded("rv32imc") if one.name in NAMES)
    return {item.mnemonic: item for one in named for item in one.instructions}


@pytest.fixture(scope="module")
def energy_of(tmp_path_factory, folders, plugins):
    (file := tmp_path_factory.mktemp("outer") / "program.elf").write_bytes(assemble("exit"))
    job = plan_job(single_point(file, machine="ibex", extensions=folders, settings=SETTINGS))
    machine = {**resolve_machine("ibex", SETTINGS, plugins.keys()), **job.machine}
    design = core_design(list(map(Members(plugins).named, NAMES)), plugins, machine, {})
    assert [one.extension.name for one in design.added] == ["inner"]
    core = design.measured(Synthesiser.of(machine))

    def measured(elf, settings=None, **options):
        run = replace(job, elf=elf, machine={**job.machine, **(settings or {})})
        return measure_core(core, run, True, **options)

    return measured


def with_data(lines, rng):
    words = ", ".join(str(rng.getrandbits(32)) for _ in range(256))
    return assemble("\n".join([*lines, f"exit; .data; .balign 8; data: .word {words}"]))


def use_of(instruction, rng):
    if not (memory := instruction.memory):
        return random_use(instruction, rng)
    names = [name for name in instruction.operands if not instruction.is_immediate(name)]
    operands = {name: rng.getrandbits(instruction.width(name)) for name in instruction.operands}
    operands |= dict(zip(names, rng.sample(range(8, 16), len(names)), strict=True))
    operands |= {memory.base: BASE} | ({memory.index: INDEX} if memory.index else {})
    operands |= {memory.immediate: 4} if memory.immediate else {}
    offset, index = 256 + memory.bytes * rng.randrange(32), 4 * rng.randrange(9)
    return f"la x{BASE}, data + {offset}; li x{INDEX}, {index}; {word(instruction, **operands)}"


def random_program(instructions, seed):
    rng, lines = random.Random(seed), []
    for instruction in rng.sample([*instructions.values()] * 8, 8 * len(instructions)):
        lines += [f"li x{rng.randrange(8, 16)}, {rng.getrandbits(32)}"] * rng.randrange(2)
        lines.append(use_of(instruction, rng))
    return with_data(lines, rng)


@pytest.mark.parametrize(("code_wait", "data_wait"), [(0, 0), (1, 2)])
def test_every_shape_of_instruction_runs_as_on_the_simulator(
    energy_of, instructions, code_wait, data_wait
):
    """The replay compares each access and the registers, in the whole run and in windows."""
    program = random_program(instructions, code_wait)
    waits = {"memory.code_wait": code_wait, "memory.data_wait": data_wait}
    whole = energy_of(program, waits)
    sample = energy_of(program, waits, plan=Plan(window=8, windows=48, most_windows=48, whole=0))
    assert sample.simulated_cycles < whole.simulated_cycles == whole.cycles
    assert sample.picojoules == pytest.approx(whole.picojoules, rel=0.15)


def test_a_result_that_is_not_the_runs_gives_no_energy(energy_of, instructions, monkeypatch):
    monkeypatch.setattr(outer_units, "RESULTS", outer_units.RESULTS[::-1])
    square = word(instructions["sqrgf"], RdLo=8, RdHi=9, Rn=10)
    with pytest.raises(RunError, match="has 0x0 in register 8, where the run has 0x5"):
        energy_of(assemble(f"li x10, 3; {square}; exit"))


@pytest.mark.parametrize(
    ("own", "mnemonic", "operands", "error"),
    [
        ("xor x8, x9, x8", "plainxor", {"Rd": 8, "Ra": 9, "Rb": 8}, 0.1),
        ("lw x8, 0(x6)", "plainload", {"Rd": 8, "Rp": 6}, 0.25),
        ("sw x9, 0(x6)", "plainstore", {"Rp": 6, "Ra": 9}, 0.25),
    ],
)
def test_a_copy_of_an_instruction_of_the_core_costs_about_the_same(
    energy_of, instructions, own, mnemonic, operands, error
):
    """Steering from outside adds glitches, of which docs/measurements.md gives the size."""

    def in_a_loop(instruction):
        start = ".option norvc; la x6, data; li x10, 60; begin"
        loop = f"1: lw x9, 4(x6); {instruction}; addi x6, x6, 8; addi x10, x10, -1; bnez x10, 1b"
        return energy_of(with_data([start, loop, "finish"], random.Random(1)))

    real, copy = in_a_loop(own), in_a_loop(word(instructions[mnemonic], **operands))
    assert copy.cycles == real.cycles
    assert copy.picojoules == pytest.approx(real.picojoules, rel=error)


def test_a_run_says_what_is_estimated(energy_of, instructions, folders, tmp_path, capsys):
    (program := tmp_path / "program.elf").write_bytes(elf := random_program(instructions, 2))
    options = [word for folder in folders for word in ("--extension", folder)]
    options += ["-s", "synthesis.script=direct", "-s", "energy.measure=true"]
    ended = command(capsys, "run", program, "-m", "ibex", "--json", *options)
    figures = json.loads(ended.out)
    source = "core partly estimated, design partly estimated, memory counted"
    assert figures["energy_source"] == source
    alone = energy_of(elf)
    in_core = (alone.picojoules - alone.unit_picojoules) / 1000
    assert figures["core_nanojoules"] == pytest.approx(in_core, rel=0.01)
    measured = figures["design_nanojoules"] - figures["estimated_nanojoules"]
    assert measured == pytest.approx(alone.unit_picojoules / 1000, abs=1e-5)
    assert 0 < figures["estimated_nanojoules"] < figures["nanojoules"]


@pytest.mark.parametrize(
    ("name", "settings", "source"),
    [
        ("mulgf", {}, "measured"),
        ("mulgf", {"units.poly_mul.interval": 2}, "measured with a unit outside"),
        ("sqrgf", {}, "measured with a unit outside"),
        ("outer", {}, "partly estimated"),
    ],
)
def test_only_a_unit_that_cannot_be_built_in_stays_outside(plugins, name, settings, source):
    machine = resolve_machine("ibex", settings, plugins.keys())
    assert core_design([Members(plugins).named(name)], plugins, machine, {}).source == source
