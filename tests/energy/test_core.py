"""Ibex's netlist, driven by a run. One core serves all, since its synthesis takes 20 seconds."""

import json
import pickle
from dataclasses import replace

import pytest
from support import riscv_programs
from support.added_instructions import MIXED, random_program, word
from support.riscv_programs import assemble
from support.runner import command

from opgain.backends import get_backend
from opgain.base.errors import RunError
from opgain.devices.in_core.energy.design import core_design, why_unmeasured
from opgain.devices.in_core.energy.measure import Plan, measure_core
from opgain.devices.members import Members
from opgain.hardware.synthesiser import Synthesiser
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins
from opgain.plugins.scaffold import new_plugin
from opgain.runner.one_run import plan_job, single_point

SETTINGS = {"synthesis.script": "direct", "extension.mixed.twist": 77}
LOOP = """
    li s0, {turns}
    li s1, 0x9e3779b9
1:  {body}
    addi s0, s0, -1
    bnez s0, 1b
"""
HOT = "add s1, s1, s2; rori s2, s1, 7; xor s3, s1, s2; sw s3, -4(sp); lw s4, -4(sp); not s2, s4"
COLD = "div s5, zero, s0"


@pytest.fixture(scope="module")
def plugins():
    return load_plugins([MIXED])


@pytest.fixture(scope="module")
def instructions(plugins):
    (mixed,) = (one for one in plugins.encoded("rv32imc") if one.name == "mixed")
    return {item.mnemonic: item for item in mixed.added_to(True)}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    (file := tmp_path_factory.mktemp("core") / "program.elf").write_bytes(assemble("exit"))
    return plan_job(single_point(file, machine="ibex", extensions=[MIXED], settings=SETTINGS))


@pytest.fixture(scope="module")
def core(plugins, job):
    machine = {**resolve_machine("ibex", SETTINGS, plugins.keys()), **job.machine}
    design = core_design(Members(plugins).all_named("mixed"), plugins, machine, {})
    return pickle.loads(pickle.dumps(design.measured(Synthesiser.of(machine))))


@pytest.fixture
def energy_of(core, job):
    def measured(program, settings=None, clock_gating=True, **options):
        elf = program if isinstance(program, bytes) else assemble(f"{program}\nexit")
        run = replace(job, elf=elf, machine={**job.machine, **(settings or {})})
        energy = measure_core(core, run, clock_gating, **options)
        assert energy.cycles == get_backend("builtin").run([run])[0].regions[0].cycles
        return energy

    return measured


def waits(code, data):
    return {"memory.code_wait": code, "memory.data_wait": data}


@pytest.mark.parametrize(("code_wait", "data_wait"), [(0, 0), (2, 1)])
def test_every_instruction_runs_as_on_the_simulator(energy_of, code_wait, data_wait):
    names = [*riscv_programs.FULL_SIZE, *riscv_programs.COMPRESSED]
    names = [name for name in names if not name.startswith("clmul")]
    program = riscv_programs.random_program(code_wait, len(names), mnemonics=names)
    energy = energy_of(program, waits(code_wait, data_wait))
    assert (energy.interval, energy.simulated_cycles) == (0, energy.cycles)
    assert 50 < energy.picojoules / energy.cycles < 1000


FEW_WINDOWS = Plan(windows=48, most_windows=48, whole=0)


@pytest.mark.parametrize(("code_wait", "data_wait"), [(0, 0), (1, 2)])
def test_windows_begin_with_the_runs_hidden_words_and_a_modules_own_state(
    energy_of, instructions, code_wait, data_wait
):
    """Each window ends by comparing the registers, which take what the units hold."""
    program, few = random_program(instructions, 1), replace(FEW_WINDOWS, window=8, windows=24)
    energy = energy_of(program, waits(code_wait, data_wait), plan=replace(few, most_windows=24))
    assert energy.simulated_cycles < energy.cycles / 4


def test_a_sample_agrees_with_all_cycles_on_a_program_with_phases(energy_of):
    phases = [(COLD, 40), (HOT, 25), (COLD, 30), (HOT, 250)]
    program = "".join(LOOP.format(body=body, turns=turns) for body, turns in phases)
    whole = energy_of(program)
    sample = energy_of(program, plan=replace(FEW_WINDOWS, window=32))
    assert sample.simulated_cycles < whole.cycles / 3
    assert sample.picojoules == pytest.approx(whole.picojoules, rel=0.03)
    assert abs(sample.picojoules - whole.picojoules) < sample.interval


def test_a_window_far_into_a_run_costs_what_its_cycles_cost_early(energy_of):
    short = energy_of(LOOP.format(body=HOT, turns=100))
    few = replace(FEW_WINDOWS, windows=16, most_windows=16)
    long = energy_of(LOOP.format(body=HOT, turns=1_000_000), plan=few)
    assert long.picojoules / 10_000 == pytest.approx(short.picojoules, rel=0.05)


def test_only_region_0_counts_however_often_it_is_entered(energy_of):
    def with_outside(body):
        return energy_of(LOOP.format(body=f"begin; {COLD}; finish; {body}", turns=8))

    alone, among_others = with_outside(""), with_outside(f"begin 1; {HOT}; finish 1;" * 9)
    assert alone.cycles == among_others.cycles == 8 * (37 + 1)
    assert among_others.picojoules == pytest.approx(alone.picojoules, rel=0.15)


def test_system_calls_and_counters_give_the_runs_values(energy_of):
    counters = "csrr s2, mcycle; rdcycle s3; rdinstret s4; csrr s5, mcycleh; rdtime s6"
    stores = "; ".join(f"sw s{number}, -4(sp)" for number in range(2, 7))
    body = f"{counters}; {stores}; print _start, 1; sw a0, -4(sp); csrwi mcycleh, 5"
    assert energy_of(LOOP.format(body=body, turns=3), waits(1, 0)).interval == 0


def test_fetches_are_those_of_the_real_core(energy_of):
    """A branch that is taken drops the two words that were read beyond it."""
    loop = ".option norvc; li s0, 100; begin; 1: addi s0, s0, -1; bnez s0, 1b; finish"
    assert energy_of(loop).fetches == pytest.approx(100 * (2 + 2), abs=3)


def test_an_isolated_unit_spends_only_on_its_own_instructions(energy_of, instructions):
    blend = word(instructions["blend"], Rd=20, Ra=9, Rb=18, Rc=19, shift=1)
    unused, used = (energy_of(LOOP.format(body=f"{HOT}; {x}", turns=20)) for x in ("", blend))
    assert 0 < unused.unit_picojoules < 0.02 * unused.picojoules  # its clock gates
    added = used.unit_picojoules - unused.unit_picojoules
    assert 0.05 < added / (used.picojoules - unused.picojoules) < 1


def test_an_ungated_clock_costs_the_same_in_every_cycle(energy_of):
    program = LOOP.format(body=COLD, turns=3)
    gated, ungated = (energy_of(program, clock_gating=gating) for gating in (True, False))
    assert ungated.picojoules > 3 * gated.picojoules


def test_a_run_gets_its_shares_from_the_netlist(energy_of, instructions, tmp_path, capsys):
    (program := tmp_path / "program.elf").write_bytes(elf := random_program(instructions, 2))
    for gating in (True, False):
        keys = SETTINGS | {"energy.measure": True, "energy.clock_gating": gating}
        options = [f"--set={key}={value}" for key, value in keys.items()]
        ended = command(capsys, "run", program, "-mibex", "--extension", MIXED, "--json", *options)
        figures, alone = json.loads(ended.out), energy_of(elf, clock_gating=gating)
        leaked = alone.leakage_nanowatts * figures["microseconds"] / 1e6
        in_units = alone.unit_picojoules / 1000
        assert figures["energy_source"] == "core measured, design measured, memory counted"
        assert figures["design_nanojoules"] == pytest.approx(in_units)
        assert figures["core_nanojoules"] == pytest.approx(
            alone.picojoules / 1000 - in_units + leaked
        )
        assert figures["memory_nanojoules"] > 0.115 * alone.fetches


def test_only_an_isolated_core_masks_its_operands(plugins):
    def text(is_isolated):
        settings = {"energy.measure": True, "energy.isolate_operands": is_isolated}
        keys = resolve_machine("ibex", settings, plugins.keys())
        design = core_design(Members(plugins).all_named("mixed"), plugins, keys, {})
        return design.block.module.snapshot.synthesised.code

    assert ["operand_a & {32{is_" in text(one) for one in (True, False)] == [True, False]


def test_a_sleep_spends_little_and_dma_changes_what_is_loaded(core, tmp_path):
    new_plugin(tmp_path / "engine", device=True, dma=True)
    source, params = tmp_path / "engine" / "benchmark.c", {"accel": "engine"}

    def measured(latency):
        point = single_point(
            source,
            machine="ibex",
            params=params,
            extensions=[tmp_path / "engine"],
            args=["1", "64"],
            settings={"bus.interrupt_latency": latency},
        )
        return measure_core(core, plan_job(point), clock_gating=True)

    short, long = measured(0), measured(100_000)
    slept = long.cycles - short.cycles
    assert slept == pytest.approx(100_000, abs=2)
    assert (long.fetches, long.simulated_cycles < 2000) == (short.fetches, True)
    asleep, awake = (long.picojoules - short.picojoules) / slept, short.picojoules / short.cycles
    assert 0 < asleep < awake / 3


@pytest.mark.parametrize(
    ("after", "settings", "difference"),
    [
        ("", {"extension.mixed.twist": 78}, "has 0xffffffb4 in register 8, where the run has 0x"),
        ("sw x8, -4(sp)", {"extension.mixed.twist": 78}, "writes 0xffffffb4 to 0x.* 0xffffffb3"),
        ("sw x8, -4(sp)", {"units.slow.latency": 2}, "makes no access, where the run writes"),
        ("sw x8, -4(sp)", {"units.slow.latency": 4}, "writes .*, where the run makes no access"),
        ("j 1f; .space 64; 1:", {"units.slow.latency": 5}, "fetches 0x.*, where the run goes on"),
        ("j 1f; .space 64; 1: beqz x0, 1f; 1:", {"units.slow.latency": 2}, "not just fetched"),
    ],
)
def test_a_netlist_that_differs_from_the_run_gives_no_energy(
    core, job, plugins, instructions, after, settings, difference
):
    blend = word(instructions["blend"], Rd=8, Ra=0, Rb=0, Rc=0, shift=0)
    machine = {**job.machine, **settings}
    other = replace(
        job,
        elf=assemble(f"begin; {blend}; {after}; finish; exit"),
        machine={key: value for key, value in machine.items() if key in job.machine},
        plugins=plugins.for_job({**SETTINGS, **machine}),
    )
    with pytest.raises(RunError, match=f"does not run the program .*{difference}"):
        measure_core(core, other, clock_gating=True)


def test_an_instruction_that_the_core_lacks_may_come_only_outside_the_region(energy_of):
    lacking = "li s1, 6; clmul s2, s1, s1"
    assert energy_of(f"{lacking}; begin; sw s2, -4(sp); finish").cycles == 2 + 1
    with pytest.raises(RunError, match="core whose energy is measured lacks it"):
        energy_of(lacking)


@pytest.mark.parametrize(
    ("machine", "settings", "reason"),
    [
        ("ibex", {"core.bitmanip": False, "memory.code_wait": 2}, None),
        ("xscale", {}, "it is not Ibex"),
        ("ibex", {"units.mul.latency": 1}, "units.mul.latency is 3 and not 1"),
        ("ibex", {"bus.posted_writes": 2}, "bus.posted_writes"),
    ],
)
def test_only_the_real_ibex_is_measured(machine, settings, reason):
    found = why_unmeasured(resolve_machine(machine, settings))
    assert found is None if reason is None else reason in found
