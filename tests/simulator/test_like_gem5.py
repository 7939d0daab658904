"""The built-in simulator against the cycles that gem5 takes for loops that show one habit each."""

import pytest
from support.gem5 import simulate
from support.like_gem5 import CORES, HABITS, cycles_a_round, job_of


@pytest.mark.parametrize("order", CORES)
@pytest.mark.parametrize("habit", HABITS)
def test_the_machine_gem5_has_gem5s_habits(habit, order, tmp_path):
    job, on_gem5 = job_of(habit, order, tmp_path)
    assert cycles_a_round(simulate(job, "builtin")) == pytest.approx(on_gem5, rel=0.09)


@pytest.mark.parametrize(
    ("habit", "settings"),
    [
        ("a return not taken uses the stack", {"branch.rules": "simplescalar"}),
        ("a load that once passed a store always waits", {"out_of_order.store_sets": False}),
        ("a full window leaves bubbles", {"out_of_order.stalls": "at-once"}),
    ],
)
def test_a_key_turns_the_habit_off(habit, settings, tmp_path):
    job, on_gem5 = job_of(habit, "out-of-order", tmp_path)
    assert cycles_a_round(simulate(job, "builtin", **settings)) <= on_gem5 - 1
