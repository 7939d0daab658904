"""Cycle counts against those recorded from SimpleScalar/ARM."""

from statistics import mean

import pytest
from support.calibration import errors


# The SimpleScalar that was recorded completes every multiply in one cycle, whatever its unit says.
@pytest.mark.parametrize("table", ["simplescalar.csv", "simplescalar-further.csv"])
def test_the_same_hardware_is_within_4_percent_on_average_and_12_at_worst(table):
    found = errors(table, mul_latency=1)
    assert len(found) == 32
    assert mean(found.values()) <= 0.04
    assert max(found.values()) <= 0.12


def test_xscales_three_cycle_multiply_shows_at_one_point_only():
    found = errors("simplescalar.csv", mul_latency=3)
    assert mean(found.values()) <= 0.04
    assert [point[:3] for point, error in found.items() if error > 0.12] == [
        ("matrix", "in-order", 2)
    ]
