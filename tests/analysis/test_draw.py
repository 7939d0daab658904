import pandas as pd
import pytest
from opgain_analysis.chapters import read_chapters, write_chapters
from opgain_analysis.content import Bars, Chapter, Figure, Finding, Gantt, Lines, Scatter, Stack
from opgain_analysis.draw import draw


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_bars_stand_at_the_mean_and_start_from_zero():
    data = pd.DataFrame({"x": ["a", "a", "b"], "cycles": [99, 101, 102], "paper": [None, None, 90]})
    figure = draw(Bars(x="x", y="cycles", published="paper"), data, [])
    (axes,) = figure.axes
    assert [bar.get_height() for bar in axes.patches] == [100, 102]
    ((low, high),) = axes.collections[0].get_segments()
    assert (low[1], high[1]) == pytest.approx((100 - 12.706, 100 + 12.706), abs=1e-3)
    assert axes.get_ylim()[0] == 0
    assert axes.get_ylabel() == "Cycles"
    assert legend(figure) == ["published"]


def test_only_a_flagged_bar_is_hatched_and_each_stands_in_its_series_place():
    data = pd.DataFrame(
        {"x": [*"bab"], "c": [*"ppq"], "y": [1, 2, 3], "doubt": [False, True, False]}
    ).iloc[[0, 2, 1]]
    (axes,) = draw(Bars(x="x", y="y", colour="c", flag="doubt"), data, []).axes
    bars = {bar.get_height(): (bar.get_center()[0], bool(bar.get_hatch())) for bar in axes.patches}
    assert bars == {
        1: (pytest.approx(-0.2), False),
        3: (pytest.approx(0.2), False),
        2: (pytest.approx(0.8), True),
    }


def test_lines_run_in_order_of_x_and_differ_in_more_than_colour():
    data = pd.DataFrame({"x": [4, 1, 4, 1], "y": [8, 5, 7, 6], "c": ["_a", "_a", "$b^$", "$b^$"]})
    figure = draw(Lines(x="x", y="y", colour="c"), data, [])
    figure.draw_without_rendering()  # which fails on the second name if it is read as mathematics
    first, second = figure.axes[0].lines
    assert first.get_xydata().tolist() == [[1, 5], [4, 8]]
    assert first.get_marker() != second.get_marker()
    assert first.get_linestyle() != second.get_linestyle()
    assert figure.axes[0].get_ylim()[0] == 0
    assert legend(figure) == ["_a", "$b^$"]


@pytest.mark.parametrize("kind", [Bars, Lines])
def test_a_published_value_is_drawn_even_where_nothing_was_measured(kind):
    data = pd.DataFrame({"x": [1, 2], "y": [5, None], "paper": [None, 7], "panel": ["a", "b"]})
    figure = draw(kind(x="x", y="y", published="paper", column="panel"), data, [])
    assert [list(line.get_ydata()) for line in figure.axes[1].lines] == [[7]]


def test_the_parts_of_a_stack_end_at_their_total():
    data = pd.DataFrame({"bar": ["a", "a", "b"], "part": ["p", "q", "q"], "value": [3, 4, 5]})
    boxes = draw(Stack(bar="bar", value="value", part="part"), data, []).axes[0].patches
    assert [(box.get_x(), box.get_width()) for box in boxes] == [(0, 3), (0, 0), (3, 4), (0, 5)]


def test_the_names_of_close_marks_do_not_overlap():
    names = ["first design", "second design", "third design", "", "far"]
    data = pd.DataFrame({"x": [50, 50.5, 51, 1, 100], "y": [5, 5, 5.1, 1, 9], "name": names})
    figure = draw(Scatter(x="x", y="y", label="name"), data, [])
    figure.draw_without_rendering()
    boxes = [type(text).__base__.get_window_extent(text) for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1, 1, 1, 1]


def test_the_names_of_close_marks_are_not_swapped():
    data = pd.DataFrame({"x": [0, 900, 1000, 5200], "y": [1, 1.31, 1.34, 1.5], "step": True})
    data["name"] = ["", "lower", "upper", ""]
    lower, upper = draw(Scatter(x="x", y="y", label="name", front="step"), data, []).axes[0].texts
    assert lower.xyann[1] < 0 < upper.xyann[1]


def test_a_schedule_names_only_the_boxes_that_have_room():
    data = pd.DataFrame({"u": ["m", "a"], "s": [0, 500], "e": [500, 501], "op": ["t1", "t2"]})
    (axes,) = draw(Gantt(unit="u", start="s", end="e", label="op"), data, []).axes
    assert [text.get_text() for text in axes.texts] == ["t1"]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["m", "a"]


def test_files_are_repeatable_and_hold_no_type_3_font(tmp_path):
    data = pd.DataFrame({"x": ["a"], "y": [1]})
    for name in ("one.pdf", "two.pdf"):
        draw(Bars(x="x", y="y"), data, [tmp_path / name])
    content = (tmp_path / "one.pdf").read_bytes()
    assert content == (tmp_path / "two.pdf").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Type3" not in content


def test_chapters_come_back_as_they_were_stored(tmp_path):
    data = pd.DataFrame({"x": ["007", "none"], "y": [0.1 + 0.2, None], "unused": [1, 2]})
    figure = Figure("f", "Title", "Caption.", data, Bars(x="x", y="y", log_y=True))
    write_chapters(tmp_path, [Chapter("c", "T", "S", (Finding("é", True),), (figure,), ("w",))])
    (chapter,) = read_chapters(tmp_path)
    assert (chapter.findings, chapter.warnings) == ((Finding("é", True),), ("w",))
    assert chapter.exhibits[0].chart == figure.chart
    pd.testing.assert_frame_equal(chapter.exhibits[0].data, data[["x", "y"]])


def test_a_logarithmic_scale_has_marks_and_no_bars():
    data = pd.DataFrame({"x": ["a", "b"], "y": [10, 10_000]})
    (axes,) = draw(Bars(x="x", y="y", log_y=True), data, []).axes
    assert (axes.get_yscale(), len(axes.patches)) == ("log", 0)
    assert list(axes.collections[0].get_offsets()[:, 1]) == pytest.approx([10, 10_000])


def test_equal_seeds_get_no_interval():
    data = pd.DataFrame({"x": ["a", "a"], "y": [0.1, 0.1]})
    assert not draw(Bars(x="x", y="y"), data, []).axes[0].collections


def test_panels_and_legends_carry_words():
    data = pd.DataFrame(
        {
            "bytes": [1, 1],
            "cycles_per_byte": [2, 3],
            "accel": "none",
            "coprocessor.aes.s_boxes": [4, 16],
        }
    )
    words = {"accel": {"none": "software"}}
    chart = Bars(
        x="bytes",
        y="cycles_per_byte",
        colour="accel",
        column="coprocessor.aes.s_boxes",
        words=words,
    )
    figure = draw(chart, data, [])
    assert [axes.get_title() for axes in figure.axes] == ["Aes s boxes: 4", "Aes s boxes: 16"]
    assert (figure.get_supylabel(), legend(figure)) == ("Cycles per byte", ["software"])


def test_a_name_that_stands_apart_has_a_line_to_its_mark():
    data = pd.DataFrame({"x": [1, 1.01, 1.02, 9], "y": [1, 1.01, 1.02, 9], "name": [*"abcd"]})
    (axes,) = draw(Scatter(x="x", y="y", label="name"), data, []).axes
    leaders = [text.arrow_patch for text in axes.texts if text.arrow_patch]
    assert leaders
    assert all(max(one.get_edgecolor()[:3]) < 0.5 for one in leaders)


def test_a_panels_heading_puts_the_unit_after_its_number():
    data = pd.DataFrame({"x": 1, "y": 1, "bus.latency": [1, 100]})
    figure = draw(Lines(x="x", y="y", column="bus.latency"), data, [])
    titles = [axes.get_title() for axes in figure.axes]
    assert titles == ["Bus latency: 1 cycle", "Bus latency: 100 cycles"]


@pytest.mark.parametrize(("cycles", "inches"), [(50, 3.33), (800, 7)])
def test_only_a_long_schedule_takes_both_columns(cycles, inches):
    data = pd.DataFrame({"unit": "adder", "start": [0, cycles - 1], "end": [1, cycles]})
    assert draw(Gantt(unit="unit", start="start", end="end"), data, []).get_figwidth() == inches


def test_many_stacks_with_short_names_stand_in_pairs_in_one_column():
    rows = [(bar, panel, "p", 1) for bar in "abcde" for panel in "uvwxyz"]
    data = pd.DataFrame(rows, columns=["bar", "panel", "part", "value"])
    figure = draw(Stack(bar="bar", value="value", part="part", column="panel"), data, [])
    assert figure.get_figwidth() == 3.33
