"""The cycles to which tests/simulator/test_like_gem5.py holds the built-in simulator are gem5's."""

import pytest
from support.gem5 import needs_gem5, on_both_cores, simulate
from support.like_gem5 import HABITS, cycles_a_round, job_of


@needs_gem5
@on_both_cores
@pytest.mark.parametrize("habit", HABITS)
def test_gem5_takes_the_recorded_cycles(habit, order, tmp_path):
    job, recorded = job_of(habit, order, tmp_path)
    assert cycles_a_round(simulate(job)) == pytest.approx(recorded, rel=0.02)
