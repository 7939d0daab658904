"""The answer in energy, on made-up figures that can be worked out by hand."""

from dataclasses import replace

import pandas as pd
import pytest
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.margins import Margin
from opgain_analysis.answer.narrowing import Narrowing
from opgain_analysis.errors import ReportError
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from opgain_analysis.unused_keys import was_unused
from support.report_folders import grid, write_sweep

from opgain.model.energy import Energy

ACCELS = ["none", "op", "dev"]
CYCLES = {"none": 1000, "op": 500, "dev": 100}
GATES = {"none": 0, "op": 500, "dev": 4000}
ASKED = {"energy.measure": True, "energy.clock_gating": True, "energy.isolate_operands": True}


def usual(point):
    """The device is the fastest, and ties in energy with the instruction at 40 bytes."""
    size = point.get("bytes", 10)
    shares = {"none": (60 * size, 0, 20 * size), "op": (20 * size, 5 * size, 5 * size)}
    core, design, memory = shares.get(point["accel"], (800, 8 * size, 2 * size))
    return Energy(core, design, memory, "measured", "measured" if design else None)


def changed(accel, **fields):
    return lambda p: replace(usual(p), **fields) if p["accel"] == accel else usual(p)


def sweep_of(folder, points, energy=usual, baseline=True, **manifest):
    def facts(point):
        accel = point["accel"]
        own, base = energy(point), energy(point | {"accel": "none"})
        return own.figures(CYCLES[accel] / 100) | {
            "energy_gain": base.total / own.total
            if baseline and base.total and own.total
            else None,
            "design": "software" if accel == "none" else accel,
            "design_kind": {"none": "software", "op": "instruction", "dev": "device"}[accel],
            "gates": GATES[accel],
        }

    points = [ASKED | point for point in points]
    write_sweep(
        folder, points, lambda p: CYCLES[p["accel"]], baseline and {"accel": "none"}, facts=facts
    )
    sweep = SweepResults.read(folder)
    return replace(sweep, manifest={**sweep.manifest, **manifest})


def said(sweep):
    return [finding.text for finding in sweep_chapter(sweep, ()).findings]


def exhibits(sweep):
    return {(type(one).__name__, one.name): one for one in sweep_chapter(sweep, ()).exhibits}


def narrowed(folder, energy=usual):
    points = grid(accel=ACCELS, bytes=[10, 1000])
    sweep = sweep_of(folder, points, energy, columns={"bytes": {"kind": "integer"}})
    answer, runs = Answer(sweep).in_energy, []
    for wanted in Narrowing(answer, lambda *point: True).rounds():
        for one in wanted:
            point = points[one.entry.runs[0] - 1] | {one.axis: one.value}
            place = {"varies_run": one.entry.runs[0], "axis": one.axis, "value": one.value}
            run = place | {"status": "ok", "flags": "", "cycles": CYCLES[point["accel"]]}
            runs.append(run | energy(point).figures(1))
            answer.contest.add_further(runs[-1:])
    return replace(sweep, further=pd.DataFrame(runs))


def test_the_findings_give_energy_power_and_the_product(tmp_path):
    assert {
        "The thriftiest design is op, at 300 nJ, with an energy gain of 2.67× over software. The "
        "fastest, dev, takes 3 times that energy.",
        "The least energy-delay product is that of dev, with a gain of 8.89× over software.",
        "The Pareto front in energy holds software and op.",
        "Average power runs from 60 to 900 mW.",
        "Of the energy of op, the core takes 67%, the design 17% and memory 17%.",
        "The clock is gated and operands are isolated. Wires and the clock tree are left out.",
    } <= set(said(sweep_of(tmp_path, grid(accel=ACCELS))))


def test_the_fronts_in_time_and_in_energy_are_each_their_own(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS), budget=5000)
    in_time, in_energy = (Answer(sweep).table(name) for name in ("pareto", "energy-pareto"))
    assert list(in_time["on_front"]) == [True, True, True]
    assert list(in_energy["on_front"]) == [True, True, False]
    assert list(in_energy["energy_gain"]) == pytest.approx([1, 8 / 3, 8 / 9])
    budget = "Within a budget of 5,000 gates, the thriftiest design is op at 2.67× for 500 gates."
    assert budget in said(sweep)


def test_a_break_even_in_energy_is_narrowed_where_time_has_none(tmp_path):
    sweep = narrowed(tmp_path)
    assert Answer(sweep).table("break-even").empty
    table = Answer(sweep).table("energy-break-even").set_index("rival")
    assert list(table.loc["op", ["value", "thriftier_below", "thriftier_above"]]) == [
        40,
        "op",
        "dev",
    ]
    assert list(table.loc["software", ["measured_below", "measured_above"]]) == [11, 12]
    assert {
        "dev breaks even with op in energy at bytes = 40 (measured; the noise of synthesis could "
        "move it): op is thriftier below that, and dev above.",
        "The fastest design is also the thriftiest in 1 of the 2 settings.",
    } <= set(said(sweep))
    assert exhibits(sweep)["Figure", "energy-break-even-bytes"].chart.verticals == (40,)


def test_sampling_gives_a_break_even_its_interval(tmp_path):
    """The lead is 20 nJ for each byte, and known to 50 nJ."""
    sweep = narrowed(tmp_path, lambda p: replace(usual(p), interval={"op": 30}.get(p["accel"], 40)))
    row = Answer(sweep).table("energy-break-even").set_index("rival").loc["op"]
    assert list(row[["value_low", "value_high"]]) == pytest.approx([37.5, 42.5])


@pytest.mark.parametrize(
    ("fields", "doubt"),
    [
        ({"interval": 601}, "the 95% intervals of op and dev overlap."),
        ({"interval": 585}, "by up to 8%, which could change the order of op and dev."),
        ({"interval": 583}, None),
        (
            {"core": 30, "design": 490, "estimated": 339},
            "of dev is estimated, and an error of a factor of 3 could change the order.",
        ),
        ({"core": 30, "design": 490, "estimated": 333}, None),
    ],
)
def test_a_verdict_says_what_could_overturn_it(tmp_path, fields, doubt):
    """op takes 300 nJ, or 316 with noise. dev takes 900, or 540 less 2/3 of what is estimated."""
    texts = said(sweep_of(tmp_path, grid(accel=ACCELS), changed("dev", **fields)))
    verdict, front = (next(t for t in texts if words in t) for words in ("thriftiest", "front in"))
    assert verdict.endswith(doubt or "that energy.")
    assert ("could change" in front) == bool(doubt)


@pytest.mark.parametrize(
    ("core", "kind", "accel", "bounds"),
    [
        ("measured", "device", "dev", (1000, 1000)),
        ("measured", "device", "op+dev", (960, 1040)),
        ("measured with a unit outside", "instruction", "op", (960, 1040)),
        ("partly estimated", "instruction", "op", (885, 1115)),
        ("declared", "instruction", "op", (1000, 1000)),
    ],
)
def test_a_core_is_doubted_by_how_it_was_measured(core, kind, accel, bounds):
    run = {"nanojoules": 1000, "core_nanojoules": 500, "design_kind": kind, "accel": accel}
    margin = Margin.of({**run, "energy_source": f"core {core}, memory counted"})
    assert margin.around(1000) == pytest.approx(bounds)


def test_a_total_that_lacks_a_share_is_not_compared(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS), changed("dev", design=None, core=1))
    texts, shown = " ".join(said(sweep)), exhibits(sweep)
    assert "over software. The fastest, dev, has no total to compare." in texts
    assert "The share of dev in the energy is unknown, so no total is given or compared" in texts
    assert set(shown["Figure", "energy-shares"].data["design"]) == {"software", "op"}
    assert list(shown["Table", "energy"].data["nanojoules"].isna()) == [False, False, True]


def test_without_the_cores_share_nothing_is_the_thriftiest(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS), lambda p: replace(usual(p), core=None))
    texts = " ".join(said(sweep))
    assert "set energy.core_picojoules" in texts
    assert "thrift" not in texts
    assert "power" not in texts
    assert [name for _, name in exhibits(sweep) if name.startswith("energy")] == ["energy"]


def test_the_figure_adds_up_and_marks_what_is_estimated(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS), changed("dev", estimated=30))
    figure = exhibits(sweep)["Figure", "energy-shares"]
    bar = figure.data.query("design == 'dev' and nanojoules > 0").set_index("share")["nanojoules"]
    assert dict(bar) == {"core": 800, "design": 50, "design, estimated": 30, "memory": 20}
    assert "The clock is gated and operands are isolated." in figure.caption
    assert "The energy of dev rests on an estimate, for up to 3.33% of a run's total." in said(
        sweep
    )


def test_a_sweep_without_a_baseline_has_its_energy_too(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS, energy__clock_gating=[False]), baseline=False)
    texts = " ".join(said(sweep))
    assert "The least energy of kp is 300 nJ, with accel = op." in texts
    assert "The least energy-delay product of kp is 900 nJ µs, with accel = dev." in texts
    assert "The clock is not gated and operands are isolated." in texts
    assert exhibits(sweep)["Figure", "energy-shares"].data["nanojoules"].sum() == 2000


def test_the_mean_over_workloads_has_a_gain_and_no_joules(tmp_path):
    sweep = sweep_of(tmp_path, grid(workload=["a", "b"], accel=ACCELS, seed=[1, 2]))
    verdict = "In the mean over the workloads, the thriftiest design is op, with an energy gain of"
    assert verdict in " ".join(said(sweep))


def test_a_users_own_column_of_that_name_is_no_energy(tmp_path):
    sweep = sweep_of(tmp_path, grid(accel=ACCELS, energy__measure=[False]))
    assert "energy" not in " ".join(said(sweep))
    assert Answer(sweep).table("energy-pareto").empty


def test_an_edited_energy_is_refused(tmp_path):
    sweep_of(tmp_path, grid(accel=ACCELS))
    table = tmp_path / "results.csv"
    table.write_text(table.read_text().replace(",1500.0,", ",150.0,"))
    with pytest.raises(ReportError, match="the energy_delay of run 2 does not follow"):
        SweepResults.read(tmp_path)


def test_softwares_energy_depends_on_the_cells():
    software = {"design_kind": "software"}
    assert was_unused("synthesis.liberty", software)
    assert not was_unused("synthesis.liberty", software | {"energy.measure": True})
