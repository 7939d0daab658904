"""The two-stage core, and cores without caches, with answers that can be worked out by hand."""

import pytest
from support import assembly, riscv_programs
from support.assembly import PROBE, job_for
from support.timing_programs import timing_program

import opgain
from opgain import insight
from opgain.backends import get_backend
from opgain.backends.builtin import BuiltinBackend
from opgain.base.errors import ImpossibleError
from opgain.model.machine import resolve_machine

ARM = {"core.isa": "armv5te"}


def region(body, settings, machine):
    if resolve_machine(machine, settings)["core.isa"] == "armv5te":
        elf = assembly.assemble(f"sub r4, sp, #64\nbegin\n{body}\nfinish\nexit")
    else:
        elf = riscv_programs.assemble(f".option norvc\nli a1, 3\nbegin\n{body}\nfinish\nexit")
    (outcome,) = BuiltinBackend().run([job_for(elf, settings, machine)])
    assert outcome.error is None
    return outcome.regions[0]


def cost(line, settings=None, machine="ibex"):
    """Cycles of each further repeat, by cause."""
    short, long = (region(f".rept {n}\n{line}\n.endr", settings or {}, machine) for n in (12, 24))
    stack = {
        name.removeprefix("cycles."): (count - short.counters[name]) / 12
        for name, count in long.counters.items()
        if name.startswith("cycles.") and count != short.counters[name]
    }
    assert sum(stack.values()) == pytest.approx((long.cycles - short.cycles) / 12)
    return stack


@pytest.mark.parametrize(
    ("line", "settings", "stalls"),
    [
        ("add a0, a0, a0", {}, {}),
        ("clmul a0, a0, a1", {}, {}),
        ("clmul a0, a0, a1", {"units.poly_mul.latency": 4}, {"unit": 3}),
        ("clmul a0, a0, a1", {"units.poly_mul.interval": 3}, {"unit": 2}),
        ("rori a0, a0, 3", {}, {"unit": 1}),
        ("mul a0, a0, a0", {}, {"unit": 2}),
        ("mulhu a0, a0, a0", {}, {"unit": 3}),
        ("div a0, a0, a1", {}, {"unit": 36}),
        ("div a0, a0, zero", {}, {"unit": 1}),
        ("rori a0, a0, 3", {"two_stage.rotate": 0}, {}),
        ("mulh a0, a0, a0", {"two_stage.high_product": 5}, {"unit": 7}),
        ("rem a0, a0, zero", {"two_stage.zero_divisor": 9}, {"unit": 8}),
        ("lw a0, -8(sp)", {}, {"memory": 1}),
        ("sw a0, -8(sp)", {"memory.data_wait": 3}, {"memory": 4}),
        ("bnez zero, 1f\n1:", {}, {}),
        ("beqz zero, 1f\n1:", {}, {"branch": 2}),
        ("beqz zero, 1f\n1:", {"branch.penalty": 0}, {"branch": 1}),
        ("j 1f\n1:", {}, {"branch": 1}),
        ("add a0, a0, a0", {"memory.code_wait": 2}, {"fetch": 2}),
        ("mul a0, a0, a0", {"memory.code_wait": 2}, {"unit": 2}),
        ("add r0, r0, r0, lsl #2", ARM, {}),
        ("mul r0, r1, r0", ARM, {"unit": 2}),
        ("umull r0, r1, r2, r3", ARM, {"unit": 3}),  # two results, and one write port
        ("b 1f\n1:", ARM, {"branch": 1}),
        ("ldr r0, [r4]", {**ARM, "memory.data_wait": 2}, {"memory": 3}),
    ],
)
def test_cycles_of_an_instruction(line, settings, stalls):
    assert cost(line, settings) == {"base": 1, **stalls}


def test_further_accesses_of_an_instruction_need_no_cycle_for_their_address():
    assert cost("lw a0, -7(sp)") == {"base": 2, "memory": 1}
    assert cost("ldmia r4, {r0-r3}", ARM) == {"base": 4, "memory": 1}


def test_two_compressed_instructions_share_a_fetch():
    pair = ".option rvc\nc.add a0, a0\nc.add a0, a0\n.option norvc"
    assert cost(pair, {"memory.code_wait": 1}) == {"base": 2}


@pytest.mark.parametrize("words", [3, 4, 8])
def test_code_is_read_ahead_during_a_division(words):
    """A further word in the buffer lasts for two instructions, while fetch brings one more."""
    line = "div a0, a0, a1\n.rept 8\nnop\n.endr"
    settings = {"memory.code_wait": 1, "two_stage.prefetch_words": words}
    shallow = cost(line, settings | {"two_stage.prefetch_words": 2})
    assert cost(line, settings).get("fetch", 0) == max(0, shallow["fetch"] - 2 * (words - 2))


def test_marks_are_not_counted():
    measured = region("nop", {}, "ibex")
    assert (measured.instructions, measured.cycles) == (2, 2)  # with the end mark's id


@pytest.mark.parametrize("seed", range(6))
def test_the_memo_changes_nothing(seed):
    settings = {
        "memory.code_wait": seed,
        "memory.data_wait": seed % 3,
        "two_stage.prefetch_words": 2 + seed,
        "units.mul.interval": 1 + 2 * seed,
        "bus.latency": 1 + seed,
    }
    job = job_for(timing_program(seed, uses_probe=True), settings, "ibex", (PROBE,), profile=True)
    plain, *others = (BuiltinBackend(size).run([job])[0] for size in (0, 20_000, 1 << 24))
    assert plain.error is None
    assert [(each.regions, each.stdout) for each in others] == [(plain.regions, plain.stdout)] * 2


@pytest.mark.parametrize("isa", ["armv5te", "rv32imc"])
def test_a_benchmark_is_annotated_and_traced(isa):
    options = {"machine": "ibex", "settings": {"core.isa": isa}, "params": {"accel": "mulgf"}}
    run = opgain.run("field-mul", profile=True, **options)
    assert run.verified
    assert "waited.extensions" not in run.counters  # no order of instructions could hide them
    assert sum(each.cycles for each in run.functions()) == run.cycles
    assert sum(each.cycles for each in insight.annotate("field-mul", **options)) == run.cycles
    assert insight.trace("field-mul", count=20, **options).count("\nR\t") >= 20


@pytest.mark.parametrize("machine", ["xscale", "gem5"])
def test_other_cores_can_do_without_caches(machine):
    def cycles(line, settings):
        return sum(cost(line, {"icache.size": 0, "dcache.size": 0, **settings}, machine).values())

    assert cycles("add r0, r0, r0", {}) == 1
    assert cycles("add r0, r0, r0", {"memory.code_wait": 3}) == pytest.approx(4)
    chase = "ldr r0, [r4]\nadd r4, r4, r0"
    assert cycles(chase, {"memory.data_wait": 5}) - cycles(chase, {"memory.data_wait": 2}) == 3


def test_a_cache_that_is_not_there_has_no_counters():
    counters = region("ldr r0, [r4]", {"dcache.size": 0}, "xscale").counters
    assert [name for name in counters if "cache." in name] == ["icache.misses"]


@pytest.mark.parametrize(
    "setting",
    [
        {"core.width": 2},
        {"core.order": "out-of-order"},
        {"dcache.size": 4096},
        {"l2.size": 65536},
        {"branch.predictor": "bimodal"},
    ],
)
def test_what_two_stages_cannot_be_is_refused(setting):
    with pytest.raises(ImpossibleError, match=next(iter(setting))):
        resolve_machine("ibex", setting)


@pytest.mark.parametrize("setting", [{"icache.size": 0}, {"dcache.size": 0}])
def test_gem5_refuses_a_core_without_a_cache(setting):
    with pytest.raises(ImpossibleError, match=next(iter(setting))):
        get_backend("gem5").check(resolve_machine("gem5", setting))


def test_gem5_refuses_two_stages():
    with pytest.raises(ImpossibleError, match=r"core\.pipeline"):
        get_backend("gem5").check(resolve_machine("ibex", ARM))
