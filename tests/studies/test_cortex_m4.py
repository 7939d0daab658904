"""The sentences of the study cortex-m4 follow their data, here made-up runs."""

import pandas as pd
import pytest
from opgain_analysis.content import Finding
from support.report_folders import grid

from opgain.studies import cortex_m4
from opgain.studies.base import MissingError, Results

FIXED = {"workload": "kp", "curve": "B-163", "seed": 1, "instructions": 1, "gates": 1}
FIXED |= {"units.poly_mul.latency": 1, "code": "tuned", "machine": "small"}
ACCELS = ["none", "mulgf", "macgf"]


def findings(part, experiment, points, cycles):
    rows = pd.DataFrame(
        FIXED
        | point
        | {"cycles": cycles(point), "code_bytes": 1}
        | {"speedup": cycles(point | {"accel": "none"}) / cycles(point)}
        for point in points
    )
    items = part(Results({experiment: rows}, lambda *_: pd.DataFrame()))
    return [item.text for item in items if isinstance(item, Finding)]


@pytest.mark.parametrize(("tuned", "verdict"), [(2000, "less than"), (1000, "more than")])
def test_each_core_and_code_has_its_own_baseline(tuned, verdict):
    def cycles(point):
        software = {"generic": 6000, "tuned": tuned}[point["code"]]
        gain = {"none": 1, "mulgf": 4, "macgf": 2}[point["accel"]]
        return software / gain if point["machine"] == "cortex-m4" else software * 2 / gain**2

    points = grid(machine=["xscale", "cortex-m4"], code=["generic", "tuned"], accel=ACCELS)
    generic, _, tuning = findings(cortex_m4.beside_other_cores, "cortex-m4-cores", points, cycles)
    assert generic == (
        "In generic code on cortex-m4, kp on B-163 takes 6,000 cycles in software, and is 4.00 "
        "times as fast with MULGF and 2.00 with MACGF. On xscale it takes 12,000, and is 16.00 "
        "times as fast with MULGF and 4.00 with MACGF."
    )
    assert f"makes it {6000 / tuned:.2f} times as fast. That is {verdict} " in tuning
    assert "from MULGF, the best instruction there (4.00)" in tuning


def test_latency_and_wait_states_are_told_apart():
    def cycles(point):
        if point["accel"] == "none":
            return 1200 * (1 + point["memory.code_wait"])
        return 100 * point["units.poly_mul.latency"] + 200 * point["memory.code_wait"]

    points = grid(units__poly_mul__latency=[4, 1], memory__code_wait=[1, 0], accel=ACCELS[:2])
    (latency,) = findings(cortex_m4.by_latency, "cortex-m4-latency", points, cycles)
    assert latency.startswith("In tuned code on small, ")
    assert "from 1 to 4 cycles, the speed-up goes from 12.00 to 3.00 for MULGF" in latency
    (waits,) = findings(cortex_m4.by_wait_states, "cortex-m4-latency", points, cycles)
    assert "from 0 to 1, the speed-up goes from 12.00 to 8.00 for MULGF" in waits


def test_nothing_is_said_without_runs_on_the_cortex_m4():
    points = grid(machine=["gem5"], code=["tuned"], accel=ACCELS)
    with pytest.raises(MissingError):
        findings(cortex_m4.beside_other_cores, "cortex-m4-cores", points, lambda point: 1)
