"""Break-evens, fronts and budgets, on made-up times whose answers can be worked out by hand."""

from dataclasses import replace

import pandas as pd
import pytest
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.break_even import Lead, crossings
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from support.report_folders import grid, write_sweep

ACCELS = ["none", "op", "dev"]
LATENCIES = [1, 10, 100]
KINDS = {"none": "software", "op": "instruction"}
GATES = {"none": 0, "op": 500, "dev": 4000}


def times(point):
    """The device ties with the instruction at latency 40, and with software at 90."""
    return {"none": 1000, "op": 500}.get(point["accel"]) or 100 + 10 * point.get("bus.latency", 10)


def answer_of(folder, points, cycles=times, gates=GATES, baseline=None, **manifest):
    def facts(point):
        accel, kind = point["accel"], KINDS.get(point["accel"], "device")
        lanes = point.get("coprocessor.dev.lanes", 1)
        accesses = 10 * (kind == "device")
        return {
            "design": "software" if accel == "none" else accel + f" (lanes {lanes})" * (lanes > 1),
            "design_kind": kind,
            "gates": gates.get(accel),
            "bus.accesses": accesses,
            "bus.transfer_cycles": accesses * point.get("bus.latency", 10),
            "bus.wait_cycles": 3 * accesses,
        }

    write_sweep(folder, points, cycles, baseline or {"accel": "none"}, facts=facts)
    sweep = SweepResults.read(folder)
    return Answer(replace(sweep, manifest={**sweep.manifest, **manifest}))


def found(answer, *columns):
    return answer.table("break-even")[["design", "rival", *columns]].to_numpy().tolist()


def text(answer):
    return " ".join(finding.text for finding in sweep_chapter(answer.sweep, ()).findings)


@pytest.mark.parametrize(
    ("leads", "expected"),
    [
        ([90, 30, -10, -20], [17.5]),
        ([9, 0, -9, -10], [10]),
        ([9, 0, 0, -9], [10]),
        ([9, -9, 9, 9], [5.5, 15]),
        ([9, 0, 9, 9], []),
        ([0, -1, -2, -3], []),
        ([0, 0, 0, 0], []),
    ],
)
def test_designs_change_places_where_the_lead_changes_sign(leads, expected):
    measured = [Lead(value, lead) for value, lead in zip([1, 10, 20, 30], leads, strict=True)]
    assert [crossing.value for crossing in crossings(measured)] == expected


def test_every_pair_of_designs_gets_its_break_even(tmp_path):
    answer = answer_of(tmp_path, grid(accel=ACCELS, bus__latency=LATENCIES))
    assert found(answer, "axis", "value", "faster_below", "measured_below", "measured_above") == [
        ["dev", "software", "bus.latency", pytest.approx(90), "dev", 10, 100],
        ["dev", "op", "bus.latency", pytest.approx(40), "dev", 10, 100],
    ]
    assert (
        "dev breaks even with op at bus.latency = 40 (interpolated between 10 and 100): dev is "
        "faster below that, and op above."
    ) in text(answer)


def test_each_axis_has_a_break_even_for_each_value_of_the_others(tmp_path):
    def cycles(point):
        size = point["value"]  # a parameter may be named as a column of the table is
        return 20 * size if point["accel"] == "none" else 60 * point["bus.latency"] + 5 * size

    answer = answer_of(
        tmp_path, grid(accel=["none", "dev"], value=[2, 16], bus__latency=[1, 3]), cycles
    )
    table = answer.table("break-even").query("axis == 'value'")
    assert table[["bus.latency", "value"]].to_numpy().tolist() == [[1, 4], [3, 12]]
    assert table["params.value"].isna().all()


def test_a_clock_is_interpolated_in_its_period(tmp_path):
    def cycles(point):
        return 1000 if point["accel"] == "none" else 40_000 // point["coprocessor.mhz"]

    answer = answer_of(tmp_path, grid(accel=["none", "dev"], coprocessor__mhz=[10, 100]), cycles)
    assert found(answer, "value", "interpolation") == [
        ["dev", "software", pytest.approx(40), "reciprocal"]
    ]


def test_a_design_is_followed_along_its_own_key_against_rivals_that_lack_it(tmp_path):
    def cycles(point):
        return (
            900 - 100 * point["coprocessor.dev.lanes"] if point["accel"] == "dev" else times(point)
        )

    points = grid(accel=["none", "op"]) + grid(accel=["dev"], coprocessor__dev__lanes=[1, 2, 8])
    assert found(answer_of(tmp_path, points, cycles), "axis", "value") == [
        ["dev", "op", "coprocessor.dev.lanes", pytest.approx(4)]
    ]


def test_what_never_used_the_bus_need_not_be_swept_along_it(tmp_path):
    points = grid(accel=["none", "op"], bus__latency=[10]) + grid(
        accel=["dev"], bus__latency=LATENCIES
    )
    answer = answer_of(tmp_path, points, baseline={"accel": "none", "bus.latency": 10})
    assert [row[2] for row in found(answer, "value")] == pytest.approx([90, 40])


def test_a_design_measured_at_one_width_is_not_taken_for_level(tmp_path):
    def cycles(point):
        return 800 // point["core.width"] if point["accel"] == "dev" else times(point)

    points = grid(accel=["none", "dev"], core__width=[1, 4]) + grid(accel=["op"], core__width=[1])
    assert found(answer_of(tmp_path, points, cycles)) == []


def test_a_failed_run_widens_the_bracket_and_is_named(tmp_path):
    def cycles(point):
        return (
            "It crashed." if (point["accel"], point["bus.latency"]) == ("dev", 10) else times(point)
        )

    answer = answer_of(tmp_path, grid(accel=ACCELS, bus__latency=LATENCIES), cycles)
    assert found(answer, "value", "measured_below", "note")[1] == [
        *("dev", "op", pytest.approx(40), 1, "no finished pair of runs at 10")
    ]


def test_seeds_are_paired_and_give_an_interval(tmp_path):
    def cycles(point):
        if (point["accel"], point["seed"]) == ("dev", 4):
            return "It crashed."
        return (
            times(point)
            + 1000 * point["seed"]
            + 10 * (point["seed"] - 2) * (point["accel"] == "dev")
        )

    points = grid(accel=ACCELS, bus__latency=LATENCIES, seed=[1, 2, 3, 4])
    row = found(answer_of(tmp_path, points, cycles), "value", "value_low", "value_high")[1]
    reach = 4.303 / 3**0.5  # the lead's deviation is 10 cycles, which is one cycle of latency
    assert row[2:] == pytest.approx([40, 40 - reach, 40 + reach], abs=1e-3)


def test_the_front_holds_what_nothing_as_cheap_outruns_and_never_an_unknown_cost(tmp_path):
    cycles = {"none": 1200, "a": 600, "twin": 600, "slow": 700, "dear": 600, "b": 300, "free?": 100}
    gates = {"none": 0, "a": 50, "twin": 50, "slow": 50, "dear": 70, "b": 90}
    answer = answer_of(tmp_path, grid(accel=cycles), lambda p: cycles[p["accel"]], gates, budget=80)
    table = answer.table("pareto").set_index("design")
    assert list(table.index[table["on_front"].fillna(False)]) == ["software", "a", "twin", "b"]
    assert table.loc["free?", ["gates", "on_front", "within_budget"]].isna().all()
    assert text(answer).startswith(
        "Within a budget of 80 gates, the fastest design is a at 2× for 50 gates or twin at 2× for "
        "50 gates. The cheapest faster one is b at 4× for 90 gates. With no known cost, free? at "
        "12× could not be considered."
    )
    figure = next(one for one in sweep_chapter(answer.sweep, ()).exhibits if one.name == "pareto")
    assert figure.opens
    assert "free?" not in set(figure.data["design"])


def test_each_setting_has_its_own_front(tmp_path):
    table = answer_of(tmp_path, grid(accel=ACCELS, bus__latency=LATENCIES)).table("pareto")
    on_front = table.query("design == 'dev'").set_index("bus.latency")["on_front"]
    assert on_front.to_dict() == {1: True, 10: True, 100: False}


def test_a_front_has_one_baseline_even_if_the_runs_have_several(tmp_path):
    """Over its own narrow self, the slower design gains more."""
    cycles = {("none", 1): 1000, ("none", 2): 500, ("op", 1): 400, ("op", 2): 250}
    points = grid(accel=["none", "op"], core__width=[1, 2])
    answer = answer_of(
        tmp_path, points, lambda p: cycles[p["accel"], p["core.width"]], baseline={"core.width": 1}
    )
    wide = answer.table("pareto").query("`core.width` == 2")
    assert wide[["speedup", "on_front"]].to_numpy().tolist() == [[2, True], [4, True]]


def test_the_split_adds_up(tmp_path):
    table = answer_of(tmp_path, grid(accel=ACCELS)).table("split").set_index("design")
    parts = table[["host_cycles", "transfer_cycles", "device_cycles"]]
    assert parts.loc[["op", "dev"]].to_numpy().tolist() == [[500, 0, 0], [70, 100, 30]]


def test_a_folder_without_designs_has_break_evens_but_no_costs(tmp_path):
    write_sweep(tmp_path, grid(accel=ACCELS, bus__latency=LATENCIES), times, {"accel": "none"})
    answer = Answer(SweepResults.read(tmp_path))
    assert [row[2] for row in found(answer, "value")] == pytest.approx([90, 40])
    assert pd.isna(answer.table("pareto")[["gates", "on_front"]]).all(axis=None)
    assert "These results hold no costs" in text(answer)


def test_every_caption_and_the_answer_name_what_differs_from_the_machine(tmp_path):
    fixed = {"bus.latency": 40, "core.width": 1}
    answer = answer_of(
        tmp_path,
        [point | fixed for point in grid(accel=ACCELS)],
        experiment={
            "name": "mine",
            "definition": [{"accel": ACCELS} | {k: [v] for k, v in fixed.items()}],
        },
        defaults={"xscale": {"bus.latency": 10, "core.width": 1}},
    )
    chapter = sweep_chapter(answer.sweep, ())
    for sentence in (chapter.findings[0].text, *(one.caption for one in chapter.exhibits)):
        assert "of kp on xscale, with bus.latency = 40" in sentence
        assert "core.width" not in sentence


def test_a_mean_over_workloads_names_the_designs_that_it_leaves_out(tmp_path):
    points = grid(workload=["a", "b"], accel=["none", "op"]) + grid(workload=["a"], accel=["dev"])
    assert text(answer_of(tmp_path, points)).startswith(
        "In the mean over the workloads, the fastest design is op, with a speed-up of 2× over "
        "software; next is software at 1×. That leaves out dev, for want of a result for every "
        "workload. Over the 2 settings, the fastest is dev in 1 and op in 1."
    )
