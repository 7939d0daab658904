"""What a report says of runs that wait for an extension's results."""

import pytest
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from support.report_folders import grid, write_sweep


def said(folder, waited, baseline):
    write_sweep(
        folder,
        grid(accel=["none", "myop"]),
        lambda point: 2400 if point["accel"] == "none" else 1000,
        baseline,
        facts=lambda point: {"waited.extensions": 0 if point["accel"] == "none" else waited},
    )
    chapter = sweep_chapter(SweepResults.read(folder), ())
    text = " ".join(one for one in chapter.details if "scheduling" in one)
    assert ("scheduling" in " ".join(chapter.opening_table.notes)) == bool(text)
    return text


def test_the_speed_up_that_scheduling_could_reach_is_bounded(tmp_path):
    text = said(tmp_path, 200, {"accel": "none"})
    assert "with accel = myop, loses 20%" in text
    assert "from 2.40× to at most 3.00×" in text


def test_without_a_baseline_the_bound_is_on_the_run_itself(tmp_path):
    assert "at most 1.25× as fast" in said(tmp_path, 200, None)


@pytest.mark.parametrize("waited", [50, None])
def test_nothing_is_said_of_five_percent_or_of_what_was_not_counted(tmp_path, waited):
    assert said(tmp_path, waited, {"accel": "none"}) == ""


def test_a_run_that_overran_the_bus_is_explained(tmp_path):
    write_sweep(tmp_path, grid(flags=["bus-overrun"]), lambda _: 1000)
    (warning,) = sweep_chapter(SweepResults.read(tmp_path), ()).warnings
    assert "memory.bandwidth = bus" in warning
