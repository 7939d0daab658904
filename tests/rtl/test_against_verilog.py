"""The machine ibex against the real core's Verilog. Nothing here is skipped or recorded."""

import random

import pytest
from support import riscv_programs
from support.assembly import PROBE, job_for
from support.timing_programs import timing_program

from opgain.agreement import retirements
from opgain.agreement.retirements import compare_with_rtl
from opgain.backends.builtin import BuiltinBackend
from opgain.runner.one_run import plan_job, single_point


def waits(code, data):
    return {"memory.code_wait": code, "memory.data_wait": data}


def assert_agrees(job):
    found = compare_with_rtl(job)
    assert found.differences == ()
    assert found.instructions > 500


@pytest.mark.parametrize("code", [0, 1, 2, 3, 7, 40])
@pytest.mark.parametrize("data", [0, 1, 5])
def test_random_programs(code, data):
    program = timing_program(seed=100 * code + data)
    assert_agrees(job_for(program, waits(code, data), "ibex", profile=True))


@pytest.mark.parametrize("isa", ["rv32im", "rv32imc"])
@pytest.mark.parametrize("wait", [0, 2])
def test_every_instruction(isa, wait):
    program = riscv_programs.random_program(wait, 600, isa)
    assert_agrees(job_for(program, {"core.isa": isa, **waits(wait, wait)}, "ibex"))


@pytest.mark.parametrize("seed", range(10))
def test_random_programs_with_a_device(seed):
    choose = random.Random(seed).choice
    settings = {
        **waits(choose([0, 1, 2, 6]), choose([0, 3])),
        "bus.latency": choose([1, 1, 2, 3, 10]),
        "bus.bytes": choose([1, 4]),
        "bus.mhz": choose([33, 100, 250]),
        "coprocessor.mhz": choose([40, 100, 300]),
        "coprocessor.probe.delay": choose([0, 0, 3]),
    }
    program = timing_program(seed, uses_probe=True)
    assert_agrees(job_for(program, settings, "ibex", (PROBE,), profile=True))


@pytest.mark.parametrize(
    ("workload", "params", "settings"),
    [
        ("field-mul", {}, {}),
        ("field-mul", {"code": "tuned"}, {"core.isa": "rv32im"}),
        ("field-inv", {"accel": "zbc"}, waits(1, 2)),
        ("point-add", {"accel": "zbc", "curve": "K-233"}, waits(2, 0)),
        ("kp", {"accel": "zbc", "code": "tuned"}, {}),
        ("ecdsa-sign", {"accel": "zbc", "code": "tuned"}, waits(1, 1)),
        ("kp", {"accel": "malu"}, waits(1, 0)),
    ],
)
def test_the_suite(workload, params, settings):
    point = single_point(workload, params=params, settings=settings, profile=True)
    assert_agrees(plan_job(point, "rtl"))


@pytest.mark.parametrize("key", ["two_stage.rotate", "two_stage.prefetch_words", "branch.penalty"])
def test_a_wrong_model_is_noticed(key, monkeypatch):
    job = job_for(timing_program(seed=1), waits(1, 3), "ibex")
    wrong = job_for(job.elf, {**waits(1, 3), key: 2}, "ibex")

    class WrongModel(BuiltinBackend):
        def log_retirements(self, job):
            return super().log_retirements(wrong)

    monkeypatch.setattr(retirements, "BuiltinBackend", WrongModel)
    (difference,) = compare_with_rtl(job).differences
    assert "but on the Verilog" in difference
