"""The table and the findings that open a report, on made-up figures."""

from dataclasses import replace

import pandas as pd
import pytest
from opgain_analysis.answer.answer import Answer
from opgain_analysis.chapters import read_chapters, write_chapters
from opgain_analysis.content import Chapter, Finding
from opgain_analysis.glance.choice import glance
from opgain_analysis.glance.findings import short_findings
from opgain_analysis.glance.table import designs_table
from opgain_analysis.glance.terminal import glance_lines
from opgain_analysis.latex import to_latex
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from support.glance import assert_opens_at_a_glance
from support.report_folders import grid, write_sweep

from opgain.model.energy import Energy

ACCELS = ["none", "op", "dev"]
CYCLES = {"none": 1000, "op": 500, "dev": 100}
FACTS = {
    "none": {"design": "software", "design_kind": "software", "gates": 0},
    "op": {"design": "op", "design_kind": "instruction", "gates": 500}
    | {"gates_source": "synthesis", "square_micrometres": 12000},
    "dev": {"design": "dev", "design_kind": "device", "gates": 4000}
    | {"gates_source": "declared", "coprocessor.mhz": 50},
}


def usual(point):
    return CYCLES[point["accel"]]


def glance_at(folder, points, cycles=usual, baseline=True, more=None, **manifest):
    def facts(point):
        return FACTS[point.get("accel", "none")] | (more(point) if more else {})

    baseline = {"accel": "none"} if baseline is True else baseline
    sweep = SweepResults.read(write_sweep(folder, points, cycles, baseline, facts=facts))
    return glance(Answer(replace(sweep, manifest={**sweep.manifest, **manifest})))


def cells(found, *columns):
    table = found.data[list(columns)].astype(object)
    return table.where(table.notna(), None).to_numpy().tolist()


def said(found):
    return [finding.text for finding in short_findings(found)]


def test_each_design_has_a_row_and_what_is_unknown_is_empty(tmp_path):
    found = glance_at(tmp_path, grid(accel=ACCELS), budget=1000)
    assert cells(found, *found.data) == [
        ["software", 1000, 1, 10, 0, None, 100, None, None, None, None],
        ["op", 500, 2, 5, 500, 12000, 100, None, "best in budget", None, None],
        ["dev", 100, 10, 1, 4000, None, 50, None, "fastest", "gates", None],
    ]
    assert said(found) == [
        "Within a budget of 1,000 gates, the fastest design is op, with a speed-up of 2×.",
        "The fastest design at any cost is dev, with a speed-up of 10×.",
        "The cheapest design that gains is op: 2× for 500 gates.",
    ]


def test_the_terminal_and_latex_mark_the_best_and_the_guess(tmp_path):
    table = designs_table(glance_at(tmp_path, grid(accel=ACCELS)))
    rows = {line.split()[0]: line.split()[1:] for line in glance_lines(table, ()) if line}
    assert rows["op"] == ["500", "2", "5", "500", "12,000", "100", "#" * 4]
    assert rows["dev"] == ["100", "10", "1", "~4,000", "50", "#" * 20, "fastest"]
    assert all(words in to_latex(table) for words in ("fastest", "marks a guess"))


def test_columns_that_are_wholly_empty_may_have_any_type(tmp_path):
    table = designs_table(glance_at(tmp_path, grid(accel=ACCELS[:2])))
    typed = replace(table, data=table.data.astype({"guessed": "Int64", "note": "Int64"}))
    assert list(glance_lines(typed, ())) == list(glance_lines(table, ()))


@pytest.mark.parametrize("baseline", [True, None])
def test_neither_a_failed_nor_a_too_fast_design_is_the_best(tmp_path, baseline):
    points = grid(accel=ACCELS)
    failed = glance_at(
        tmp_path, points, lambda p: "wrong" if p["accel"] == "dev" else usual(p), baseline
    )
    assert cells(failed, "design", "cycles", "best", "note")[1:] == [
        ["op", 500, "fastest", None],
        ["dev", None, None, "1 run failed"],
    ]
    points[2]["flags"] = "too-fast"
    hasty = glance_at(tmp_path, points, baseline=baseline)
    assert cells(hasty, "best", "note")[1:] == [["fastest", None], [None, "flagged too-fast"]]
    assert not any("dev" in text for text in said(hasty))


def test_a_verdict_that_an_estimate_could_overturn_says_so(tmp_path):
    def estimated(point):
        return {"gates_source": "estimate", "estimated_gates": 4000} if usual(point) == 100 else {}

    found = glance_at(tmp_path, grid(accel=ACCELS), more=estimated, budget=4100)
    assert said(found)[0].endswith("is dev, with a speed-up of 10×, but that is unsure.")
    assert cells(found, "best")[2] == ["fastest, best in budget (unsure)"]
    assert "The cost of dev rests on an estimate" in " ".join(designs_table(found).notes)


@pytest.mark.parametrize("baseline", [True, None])
def test_several_programs_give_geometric_means(tmp_path, baseline):
    def cycles(point):
        if point["workload"] == "a":
            return usual(point)
        return {"none": 4000, "op": 500, "dev": "wrong"}[point["accel"]]

    found = glance_at(tmp_path, grid(workload=["a", "b"], accel=ACCELS), cycles, baseline)
    assert list(found.data["cycles"][:2]) == pytest.approx([2000, 500])
    assert cells(found, "cycles", "note")[2] == [None, "no result for some workloads; 1 run failed"]
    assert cells(found, "best") == [[None], ["fastest"], [None]]
    assert designs_table(found).caption.startswith("Geometric means of 2 workloads on xscale")


def test_the_setting_is_the_machines_own_and_is_named(tmp_path):
    found = glance_at(
        tmp_path,
        grid(accel=ACCELS, bus__latency=[1, 10, 100]),
        lambda p: usual(p) + 10 * p["bus.latency"] * (p["accel"] == "dev"),
        defaults={"xscale": {"bus.latency": 10}},
    )
    assert list(found.data["cycles"]) == [1000, 500, 200]
    assert "of kp on xscale, with bus.latency = 10." in designs_table(found).caption
    assert said(found)[1] == "dev is the fastest in 2 of the 3 settings."
    assert_opens_at_a_glance(sweep_chapter(found.answer.sweep, ()))
    assert list(glance(found.answer, {"bus.latency": 100}).data["cycles"]) == [1000, 500, 1100]


def test_with_one_design_the_machines_are_compared_but_never_the_sizes(tmp_path):
    def cycles(point):
        return 120 * point["size"] // point.get("core.width", 1)

    cores = glance_at(tmp_path, grid(size=[1, 5], core__width=[1, 2]), cycles, None)
    assert cells(cores, "design", "cycles", "best") == [
        ["core width 1", 120, None],
        ["core width 2", 60, "fastest"],
    ]
    sizes = glance_at(tmp_path, grid(size=[1, 5]), cycles, None)
    assert cells(sizes, "design", "best") == [["size 1", None], ["size 5", None]]


def test_energy_has_its_own_best_and_its_assumptions(tmp_path):
    def energy(point):
        total = {"none": 90, "op": 30, "dev": 45}[point["accel"]]
        figures = Energy(total, 0, 0, "measured", None).figures(usual(point) / 100)
        return figures | {"energy_gain": 90 / total}

    asked = {"energy.measure": True, "energy.clock_gating": True, "energy.isolate_operands": False}
    found = glance_at(tmp_path, [asked | point for point in grid(accel=ACCELS)], more=energy)
    assert cells(found, "nanojoules", "best") == [[90, None], [30, "thriftiest"], [45, "fastest"]]
    assert "The thriftiest design is op, at 30 nJ." in said(found)
    assert "is gated and operands are not isolated" in " ".join(designs_table(found).notes)


def test_the_terminal_cuts_a_long_table_short_but_keeps_the_best(tmp_path):
    found = glance_at(
        tmp_path, grid(core__window=range(1, 41)), lambda p: 99 - p["core.window"], None
    )
    lines = list(glance_lines(designs_table(found), ()))
    assert len(lines) < 24
    assert "and 24 more in tables/designs.csv" in lines
    assert sum(line.endswith("fastest") for line in lines) == 1


def test_findings_beyond_the_fifth_become_details_and_all_are_stored(tmp_path):
    table = designs_table(glance_at(tmp_path, grid(accel=ACCELS)))
    findings = (Finding("Long.", brief="Short."), *(Finding(text, True) for text in "abcde"))
    write_chapters(tmp_path, [Chapter("c", "T", "S", findings, (table,))])
    (chapter,) = read_chapters(tmp_path)
    assert (chapter.headlines, chapter.details) == (("Short.", *"abcd"), ("Long.", "e"))
    assert chapter.opening_table.notes == table.notes
    assert pd.isna(chapter.opening_table.data["square_micrometres"][2])
