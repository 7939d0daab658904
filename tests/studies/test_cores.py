"""The sums behind Figs. 9 and 10, and the verdicts of the study tuned, on made-up runs."""

import pandas as pd
import pytest
from opgain_analysis.content import Finding
from support.report_folders import grid

from opgain.studies import tuned
from opgain.studies.bartolini import causes
from opgain.studies.base import Results
from opgain.studies.cores import (
    INTERVAL,
    LATENCY,
    UNITS,
    gain_from_units,
    loss_from_interval,
    loss_from_latency,
)


def runs(ipc, **axes):
    fixed = {"workload": "kp", "curve": "B-163", "seed": 1, "core.window": 32, "units.alu.count": 2}
    fixed |= {UNITS: 1, LATENCY: 3, INTERVAL: 1}
    points = grid(core__width=[1, 4], core__order=["in-order", "out-of-order"], **axes)
    return pd.DataFrame(fixed | point | {"ipc": ipc(fixed | point)} for point in points)


def test_each_core_is_compared_with_itself():
    def ipc(point):
        helped = (
            point[UNITS] == 4 and point["core.width"] == 4 and point["core.order"] == "in-order"
        )
        return point["core.width"] * (1.1 if helped else 1)

    effect = gain_from_units(runs(ipc, units__poly_mul__count=[1, 4]), 4)
    assert effect.percent == pytest.approx(10)
    assert effect.core == "width 4, in-order, 2 ALUs, window 32"


def test_the_loss_from_latency_is_that_of_the_worst_interval():
    ipc = {(1, 1): 2, (6, 1): 1.9, (6, 5): 1.5}
    rows = runs(
        lambda point: ipc.get((point[LATENCY], point[INTERVAL])),
        units__poly_mul__latency=[1, 6],
        units__poly_mul__interval=[1, 5],
    ).dropna()
    assert loss_from_latency(rows).percent == pytest.approx(25)
    assert loss_from_latency(rows, pipelined_only=True).percent == pytest.approx(5)
    assert loss_from_interval(rows).percent == pytest.approx(100 * (1 - 1.5 / 1.9))


@pytest.mark.parametrize(
    ("generic", "fast", "verdict"),
    [
        (0.01, 0.02, "still holds on tuned code"),
        (0.01, 0.2, "came from the library's overhead"),
        (0.1, 0.2, "holds for neither"),
    ],
)
def test_the_verdict_on_latency_follows_the_data(generic, fast, verdict):
    loss = {"generic": generic, "tuned": fast}
    rows = runs(
        lambda point: 1 - loss[point["code"]] * (point[LATENCY] == 6),
        code=list(loss),
        accel=["mulgf", "macgf"],
        units__poly_mul__latency=[1, 6],
    )
    items = tuned.figure10(Results({"tuned-fig10": rows}, None))
    narrow, anywhere, *pipelining = [item.text for item in items if isinstance(item, Finding)]
    assert f"width-1 core {verdict}" in narrow
    assert f"any core {verdict}" in anywhere
    assert f"{100 * fast:.1f}% with MACGF" in anywhere
    assert ["still holds" in text for text in pipelining] == [True, True]


def test_the_loss_that_scheduling_could_undo_is_told_apart():
    rows = runs(
        lambda point: 1 if point[LATENCY] == 1 else 0.8,
        code=["tuned"],
        accel=["mulgf", "macgf"],
        units__poly_mul__latency=[1, 6],
    )
    rows["cycles"] = 1000 / rows["ipc"]
    rows["waited.extensions"] = (rows[LATENCY] == 6) * rows["accel"].map({"mulgf": 250, "macgf": 0})
    (finding,) = tuned.scheduling(Results({"tuned-fig10": rows}, None))
    assert "loses 20.0% with MULGF and 20.0% with MACGF; if" in finding.text
    assert "would lose 0.0% with MULGF and 20.0% with MACGF." in finding.text


def test_a_cause_is_given_only_for_the_difference_that_it_explains():
    assert "20,000 cycles against the paper's 55,000" in causes.fast_inversion(20_000, 4000)
    assert causes.fast_inversion(80_000, 4000) == ""
