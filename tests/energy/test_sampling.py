"""The sampling plan, on made-up runs whose every cycle is known."""

import numpy as np
import pytest

from opgain.hardware.energy.sampling import estimate_of, sampled_total, windows_of

LENGTH = 2_000_003
CYCLES = np.arange(LENGTH)


def measure_of(energies):
    sums = np.concatenate([[0], np.cumsum(energies)])
    return lambda ranges: [(sums[one.stop] - sums[one.start], len(one)) for one in ranges]


def in_step_with_the_strata():
    return np.where(CYCLES % (LENGTH // 512) < 400, 450.0, 80.0)


def with_a_short_hot_phase():
    return np.where((CYCLES > 777_777) & (CYCLES < 797_777), 500.0, 70.0)


def with_long_phases():
    return np.repeat(np.random.default_rng(1).uniform(70, 450, 21), 100_000)[:LENGTH]


@pytest.mark.parametrize("run", [in_step_with_the_strata, with_a_short_hot_phase, with_long_phases])
def test_a_sample_is_within_three_percent(run):
    energies = run()
    found = sampled_total(LENGTH, measure_of(energies))
    assert found.totals == (pytest.approx(energies.sum(), rel=0.03), pytest.approx(LENGTH))
    assert 0 < found.interval < 0.03 * found.totals[0]
    assert found.simulated < LENGTH / 7
    assert found == sampled_total(LENGTH, measure_of(energies))


def test_the_interval_holds_the_truth_about_nineteen_times_in_twenty():
    energies = np.repeat(np.random.default_rng(2).gamma(4, 50, LENGTH // 100 + 1), 100)[:LENGTH]
    measure, truth, held = measure_of(energies), energies.sum(), 0
    for seed in range(200):
        plan = windows_of(LENGTH, 128, 64, seed)
        found = estimate_of(LENGTH, plan, measure(plan))
        held += abs(found.totals[0] - truth) <= found.interval
    assert 180 <= held < 200


def test_an_uneven_run_gets_more_windows():
    even, uneven = (
        sampled_total(LENGTH, measure_of(run)).simulated
        for run in (np.ones(LENGTH), in_step_with_the_strata())
    )
    assert uneven > 4 * even


def test_a_short_run_is_simulated_whole():
    found = sampled_total(1000, measure_of(CYCLES[:1000]))
    assert (found.totals, found.interval, found.simulated) == ((499_500, 1000), 0, 1000)


def test_windows_that_cover_all_leave_no_doubt():
    plan = windows_of(150, 8, 64)
    assert plan == [range(64), range(64, 128), range(128, 150)]
    found = estimate_of(150, plan, [1, 20, 300])
    assert (found.totals, found.interval) == (pytest.approx((321,)), 0)
