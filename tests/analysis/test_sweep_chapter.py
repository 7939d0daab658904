"""What a sweep's report says and plots, without drawing it."""

import pytest
from opgain_analysis import Plot, ReportError
from opgain_analysis.content import Bars, Figure, Lines
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from support.report_folders import grid, write_sweep

ACCELS = ["none", "mulgf"]
BASELINE = {"accel": "none"}


def chapter_of(folder, points, cycles=lambda point: 1000, plots=(), **options):
    return sweep_chapter(SweepResults.read(write_sweep(folder, points, cycles, **options)), plots)


def exhibit(chapter, name):
    return next(one for one in chapter.exhibits if one.name == name)


def text(chapter):
    return " ".join(finding.text for finding in chapter.findings)


def test_the_interval_of_a_speedup_is_paired_by_seed(tmp_path):
    """The seeds differ ninefold, but each gains exactly 2."""
    chapter = chapter_of(
        tmp_path,
        grid(accel=ACCELS, seed=[1, 3, 9]),
        lambda point: 1000 * point["seed"] * (2 if point["accel"] == "none" else 1),
        baseline=BASELINE,
    )
    assert "is 2.00× with accel = mulgf." in text(chapter)
    assert "The 3 seeds give the same figures." in exhibit(chapter, "speedup").caption
    assert "with 95% intervals" in exhibit(chapter, "cycles").caption
    assert [name for name in exhibit(chapter, "points").data if "interval" in name] == [
        "Cycles, 95% interval"
    ]


def test_workloads_get_their_geometric_mean(tmp_path):
    gains = {"a": 2, "b": 8}
    chapter = chapter_of(
        tmp_path,
        grid(workload=list(gains), accel=ACCELS),
        lambda point: 1000 * (gains[point["workload"]] if point["accel"] == "none" else 1),
        baseline=BASELINE,
    )
    assert "geometric mean of the speed-up over accel = none is 4.00×" in text(chapter)
    plotted = exhibit(chapter, "speedup").data.set_index("workload")["speedup"]
    assert plotted.to_dict() == pytest.approx({"a": 2, "b": 8, "geometric mean": 4})


def test_no_geometric_mean_is_taken_over_fewer_workloads_than_it_names(tmp_path):
    def cycles(point):
        if point["accel"] == "none":
            return 4000
        return "It crashed." if (point["workload"], point["core.width"]) == ("b", 2) else 1000

    points = grid(workload=["a", "b"], accel=ACCELS, core__width=[1, 2])
    data = exhibit(chapter_of(tmp_path, points, cycles, baseline=BASELINE), "speedup").data
    assert list(data.loc[data["workload"] == "geometric mean", "core.width"]) == [1]


def test_a_workload_without_a_parameter_joins_the_mean_at_each_of_its_values(tmp_path):
    points = grid(workload=["kp"], accel=ACCELS, window=[3, 4]) + grid(
        workload=["crc"], accel=ACCELS
    )

    def cycles(point):
        return 1000 * (point.get("window", 1) ** 2 if point["accel"] == "none" else 1)

    means = SweepResults.read(write_sweep(tmp_path, points, cycles, BASELINE)).across_workloads
    assert list(means.loc[means["accel"] == "mulgf", "speedup"]) == pytest.approx([3, 4])


@pytest.mark.parametrize(
    "points",
    [
        grid(accel=["none"]),
        grid(accel=ACCELS, a=[1, 2, 4]),
        grid(accel=ACCELS, a=[1, 2], b=[1, 2], c=[1, 2], d=[1, 2], e=[1, 2], f=[1, 2], g=[1, 2]),
        grid(a=range(1, 41), b=range(1, 41)),
        grid(workload=[f"w{number}" for number in range(40)], accel=ACCELS),
        grid(accel=ACCELS) + grid(accel=["malu"], units=[1, 2, 3, 4], digit=[4, 8]),
        grid(latency=[1, 3, 6], interval=[1]) + grid(latency=[6], interval=[5]),
        grid(accel=["none"], w=[1, 2]) + grid(accel=["sad"], w=[1, 2], latency=[1, 2, 4, 6, 8]),
        grid(method=["ladder"], w=[1, 2]) + grid(method=["naf"], w=[1, 2], window=range(2, 7)),
        grid(flag=[True, False], a=[1, 2]),
    ],
)
def test_no_mark_averages_two_points(tmp_path, points):
    chapter = chapter_of(tmp_path, points, baseline=BASELINE)
    figures = [one for one in chapter.exhibits if isinstance(one, Figure)]
    assert len(figures) >= 2
    for figure in figures:
        chart = figure.chart
        spot = [column for column in (chart.x, chart.colour, chart.column, chart.row) if column]
        assert not figure.data.duplicated(spot).any()
        assert chart.colour is None or figure.data[chart.colour].nunique() <= 8


def test_an_axis_with_no_place_is_named_and_gets_its_own_figure(tmp_path):
    points = grid(a=[1, 2, 3], b=[1, 2, 3], c=[1, 2, 3], d=[1, 2, 3], e=[7, 8, 9])
    chapter = chapter_of(tmp_path, points)
    assert "Shown for e = 7" in exhibit(chapter, "cycles").caption
    assert exhibit(chapter, "cycles-by-e").chart.x == "e"


def test_axes_that_do_not_form_a_grid_become_one(tmp_path):
    timings = grid(latency=[1, 3, 6], interval=[1]) + grid(latency=[6], interval=[5])
    points = [timing | accel for timing in timings for accel in grid(accel=ACCELS)]
    figure = exhibit(chapter_of(tmp_path, points, baseline=BASELINE), "cycles")
    assert (figure.chart.colour, figure.chart.column) == ("accel", None)
    names = list(figure.data[figure.chart.x].unique())
    assert names[2:] == ["latency 6, interval 1", "latency 6, interval 5"]


def test_devices_with_keys_of_their_own_stand_side_by_side(tmp_path):
    points = grid(accel=ACCELS) + grid(accel=["ffcp"], ffcp__extended=[False, True])
    points += grid(accel=["malu"], malu__units=[1, 2, 3], malu__digit=[4, 8])
    figure = exhibit(chapter_of(tmp_path, points, baseline=BASELINE), "cycles")
    assert (figure.chart.colour, figure.chart.column) == ("accel", None)
    names = list(figure.data[figure.chart.x])
    assert names[1:5] == ["mulgf", "ffcp, no extended", "ffcp, extended", "malu, units 1, digit 4"]
    assert len(set(names)) == len(points)


def test_a_long_numeric_axis_gets_lines_and_the_baseline_axis_the_colours(tmp_path):
    points = grid(accel=ACCELS, bus__latency=[1, 2, 4, 8, 16], core__width=[1, 2])
    chart = exhibit(chapter_of(tmp_path, points, baseline=BASELINE), "cycles").chart
    assert isinstance(chart, Lines)
    assert (chart.x, chart.colour, chart.column) == ("bus.latency", "accel", "core.width")
    assert chart.log_x


def test_the_user_chooses_x_colour_and_facets(tmp_path):
    plot = Plot(x="c", y="ipc", colour="a", facets=("d", "b"), kind="bar", title="Mine")
    points = grid(a=[1, 2], b=[1, 2], c=[1, 2, 3, 4, 5], d=[1, 2])
    first = chapter_of(tmp_path, points, plots=[plot]).exhibits[0]
    assert first.title == "Mine"
    assert first.chart == Bars(x="c", y="ipc", colour="a", column="d", row="b", flag="flagged")


@pytest.mark.parametrize(
    ("plot", "message"),
    [
        (Plot(x="core.widht"), "no column 'core.widht' to plot; did you mean 'core.width'"),
        (Plot(y="accel"), "'accel' holds no numbers"),
        (Plot(x="accel", kind="line"), "no line can run along it"),
        (Plot(x="accel", colour="accel"), "two places"),
        (Plot(kind="pie"), "choose bar or line"),
        (Plot(facets=("accel", "seed", "core.width")), "at most two facets"),
    ],
)
def test_a_plot_that_cannot_be_drawn_is_refused(tmp_path, plot, message):
    with pytest.raises(ReportError, match=message):
        chapter_of(tmp_path, grid(accel=ACCELS, core__width=[1, 2]), plots=[plot])


def test_cores_on_different_clocks_are_compared_by_time(tmp_path):
    chapter = chapter_of(tmp_path, grid(core__mhz=[100, 200]), lambda p: 900 + p["core.mhz"])
    assert "fastest with core.mhz = 200: 5.50 µs" in text(chapter)


def test_failed_flagged_and_impossible_points_are_all_shown(tmp_path):
    points = [{"accel": "none"}, {"accel": "mulgf", "flags": "extension-unused"}, {"accel": "ckm"}]
    chapter = chapter_of(
        tmp_path,
        points,
        lambda point: "The answer is wrong." if point["accel"] == "ckm" else 1000,
        baseline=BASELINE,
        skipped=[{"accel": "hecc", "reason": "It serves genus 2."}],
    )
    assert exhibit(chapter, "problems").data[["What", "Why"]].to_numpy().tolist() == [
        ["failed", "The answer is wrong."],
        ["flagged", "extension-unused"],
        ["left out", "It serves genus 2."],
    ]
    assert len(chapter.warnings) == 3
    assert "with accel = mulgf (flagged)" in text(chapter)
    assert list(exhibit(chapter, "cycles").data["flagged"]) == [False, True]


def test_empty_rows_left_by_a_spreadsheet_are_not_failed_runs(tmp_path):
    write_sweep(tmp_path, grid(accel=ACCELS), lambda point: 1000)
    with (tmp_path / "results.csv").open("a") as file:
        file.write(",,,\n")
    assert "2 of 2 runs finished" in text(sweep_chapter(SweepResults.read(tmp_path), ()))


def test_a_sweep_in_which_every_run_failed_still_has_a_report(tmp_path):
    chapter = chapter_of(tmp_path, grid(accel=ACCELS), lambda point: "It crashed.")
    assert text(chapter) == "0 of 2 runs finished."
    assert [one.name for one in chapter.exhibits] == ["problems", "designs"]
