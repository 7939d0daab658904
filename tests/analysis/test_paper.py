"""Tables and figures as a paper takes them, from four designs, two machines and six sizes."""

import json
import re
import subprocess
from dataclasses import asdict

import pandas as pd
import pytest
from matplotlib.text import Text
from opgain_analysis.content import Bars, Figure, Lines, Table
from opgain_analysis.draw import draw
from opgain_analysis.figure_table import table_of
from opgain_analysis.latex import to_latex
from opgain_analysis.page import render
from opgain_analysis.provenance import provenance
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_chapter import sweep_chapter
from opgain_analysis.table_shape import TableShape
from opgain_analysis.table_view import view_of
from support.report_folders import grid, write_sweep

ODD = r"50% & $x_1$ <b> \relax"
SIZES = [0, 16, 64, 256, 4096, 65536]
# Its name, its kind, its gates, and its cycles: to start, and for each byte.
DESIGNS = {
    "none": ("Plain C", "software", 0, 20, 600),
    "mac": (ODD, "instruction", 2500, 40, 100),
    "simd": ("SIMD", "instruction", 9000, 60, 50),
    "fir": ("Filter engine", "device", 42000, 3000, 2),
}
ACM_COLUMN_POINTS, IEEE_COLUMN_POINTS = 241, 252


def cycles(point):
    *_, start, each = DESIGNS[point["accel"]]
    return (start + each * point["bytes"]) * (2 if point["machine"] == "ibex" else 1)


def facts(point):
    name, kind, gates, *_ = DESIGNS[point["accel"]]
    share = cycles(point) // 4 * (kind == "device")
    source = {"software": None, "instruction": "synthesis", "device": "declared"}[kind]
    return {"design": name, "design_kind": kind, "gates": gates, "gates_source": source} | {
        "bus.transfer_cycles": share,
        "bus.wait_cycles": 2 * share,
    }


def read(folder, **shapes):
    points = grid(machine=["xscale", "ibex"], accel=list(DESIGNS), bytes=SIZES)
    write_sweep(folder, points, cycles, {"accel": "none"}, facts=facts)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["defaults"] = {"xscale": {"bytes": 4096}}
    manifest["names"] = {own[0]: {"accel": accel} for accel, own in DESIGNS.items()}
    manifest["shapes"] = {name: asdict(shape) for name, shape in shapes.items()}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return SweepResults.read(folder)


def of_kind(chapter, kind):
    return {one.name: one for one in chapter.exhibits if isinstance(one, kind)}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return sweep_chapter(read(tmp_path_factory.mktemp("usual")), [])


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    sweep = read(
        tmp_path_factory.mktemp("chosen"),
        designs=TableShape(
            rows={"machine": ["ibex"], "bytes": [256], "accel": ["fir", "none"]},
            columns=["design", "microseconds", "gates", "instructions"],
            units={"microseconds": "ms", "gates": "kGE"},
            headings={"design": "Version"},
        ),
        pareto=TableShape({"on_front": [True], "bytes": [0], "machine": ["ibex"]}, ["cycles"]),
        sizes=TableShape(
            {"machine": ["xscale"], "bytes": [65536, 0]}, ["gates", "cycles"], across="bytes"
        ),
        brief=TableShape({"bytes": [16]}, ["cycles"], title=ODD, caption="As measured."),
    )
    return sweep, sweep_chapter(sweep, [])


@pytest.fixture(scope="module")
def drawn(usual):
    return {name: draw(one.chart, one.data, []) for name, one in of_kind(usual, Figure).items()}


def test_by_default_a_table_is_short_and_its_csv_is_whole(usual):
    pareto = of_kind(usual, Table)["pareto"]
    assert (len(pareto.shown), len(pareto.data)) == (8, 48)
    assert "bytes = 4096" in pareto.caption
    for table in of_kind(usual, Table).values():
        assert len(view_of(table, 99).rows) <= 24
        assert to_latex(table).count(r"\begin{table") == 1


def test_the_opening_table_takes_rows_columns_and_units(chosen):
    chapter = chosen[1]
    shown = view_of(chapter.opening_table, 99)
    assert shown.columns == ["Version", "Time (ms)", "Gates (kGE)", "Instructions"]
    # 2 x (3,000 + 2 x 256) and 2 x (20 + 600 x 256) cycles, at 100 MHz.
    assert shown.rows == [
        ["Filter engine", "0.0702", "~42", "1,000"],
        ["Plain C", "3.07", "0", "1,000"],
    ]
    assert chapter.opening_table.caption == "Runs of kp on ibex, with bytes = 256."
    assert "machine = ibex and bytes = 256" in chapter.headlines[0]
    assert len(chapter.opening_table.data) == 4


def test_an_answers_table_takes_any_column_of_the_results(chosen):
    table = of_kind(chosen[1], Table)["pareto"]
    assert view_of(table, 99).rows == [["40"]]
    assert table.caption.startswith("Of Plain C. Runs of kp on ibex, with bytes = 0;")


def test_values_stand_side_by_side_in_the_order_given(chosen):
    table = of_kind(chosen[1], Table)["sizes"]
    shown = view_of(table, 99)
    assert shown.columns == ["Design", "Gates (GE)", "65536", "0"]
    assert shown.groups == [("", 2), ("Cycles, by bytes", 2)]
    assert shown.rows[-1] == ["Filter engine", "~42,000", "134,072", "3,000"]
    assert "on xscale;" in table.caption


def test_no_choice_of_columns_leaves_two_rows_alike(chosen):
    table = of_kind(chosen[1], Table)["brief"]
    assert view_of(table, 99).columns == ["Design", "Machine", "Cycles"]
    assert table.caption == "As measured."


def test_names_stay_text_on_the_page_and_in_figures(chosen, drawn, tmp_path):
    sweep, chapter = chosen
    tables = type(chapter)("sweep", "", "", (), tuple(of_kind(chapter, Table).values()))
    page = render([tables], tmp_path, None, provenance(sweep.manifest, sweep.results))
    assert "<b>" not in page
    assert r"50% &amp; $x_1$ &lt;b&gt; \relax" in page
    for figure in drawn.values():
        texts = {" ".join(text.get_text().split()) for text in figure.findobj(Text)}
        assert ODD in texts or {"Plain C", "Filter engine"} <= texts
        assert not texts & DESIGNS.keys()


def test_a_tables_caption_does_not_speak_of_a_drawing(usual):
    figures = of_kind(usual, Figure)
    assert "logarithmic" in figures["cycles"].caption
    for table in (*map(table_of, figures.values()), *of_kind(usual, Table).values()):
        assert not re.search(r"logarithmic|scale\b(?<!xscale)|drawn|[Ll]ines|panel", table.caption)
    speedups = view_of(table_of(figures["speedup"]), 99)
    assert speedups.columns == ["Machine", "Bytes", ODD, "SIMD", "Filter engine"]
    assert speedups.rows[0] == ["xscale", "0", "0.500", "0.333", "0.00667"]


def test_pdflatex_sets_every_table_legibly_in_one_column(usual, chosen, tmp_path):
    tables = [*of_kind(usual, Table).values(), *of_kind(chosen[1], Table).values()]
    texts = [to_latex(table) for table in tables]
    texts += [to_latex(table_of(one), in_one_float=True) for one in of_kind(usual, Figure).values()]
    assert not any("table*" in text for text in texts)
    signs = "".join(map(chr, [*range(0x20, 0x180), *range(0x391, 0x3CA), 0x4E2D]))
    cells = [signs[start : start + 12] for start in range(0, len(signs), 12)]
    odd = Table("odd", signs[:150], ODD, pd.DataFrame({"[x": cells, "note": ODD}), notes=(ODD,))
    wide = Table("wide", "", "", pd.DataFrame({f"Column {n}": [10**7] * 50 for n in range(30)}))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\extrafloats{50}"
        r"\setlength{\textwidth}{516pt}\setlength{\columnsep}{12pt}\setlength{\textheight}{672pt}"
        r"\let\fit\resizebox\renewcommand{\resizebox}[3]"
        r"{\sbox0{#3}\typeout{WIDTH \the\wd0{} OF \the\linewidth}\fit{#1}{#2}{#3}}"
        "\n\\begin{document}\n"
        + "".join([*texts, to_latex(odd), to_latex(wide)])
        + r"\end{document}"
    )
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(
        command, cwd=tmp_path, capture_output=True, encoding="latin-1", check=False
    )
    assert log.returncode == 0, log.stdout[-2000:]
    assert "too large" not in log.stdout
    widths = re.findall(r"WIDTH ([\d.]+)pt{} OF ([\d.]+)pt", log.stdout)
    assert {float(room) for _, room in widths[: len(texts)]} == {IEEE_COLUMN_POINTS}
    # The type is of 8 points. This font is an eighth wider than the publishers' own.
    assert min(8 * float(room) / (float(width) / 1.125) for width, room in widths) >= 7


def check_column(figure):
    assert figure.get_figwidth() * 72.27 <= ACM_COLUMN_POINTS
    assert figure.get_figheight() < 8.5
    figure.draw_without_rendering()
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7
    ink = figure.get_tightbbox()
    assert figure.bbox_inches.padded(0.01).contains(*ink.min)
    assert figure.bbox_inches.padded(0.01).contains(*ink.max)


def test_every_figure_fits_a_column_with_legible_text(drawn):
    assert {"speedup", "cycles", "pareto", "split", "break-even-bytes"} <= drawn.keys()
    for figure in drawn.values():
        check_column(figure)


def test_many_bars_with_long_names_lie_on_their_side():
    names = [f"Coprocessor with {count} multipliers" for count in range(16)]
    figure = draw(Bars(x="x", y="y"), pd.DataFrame({"x": names, "y": range(1, 17)}), [])
    check_column(figure)
    assert [bar.get_width() for bar in figure.axes[0].patches] == list(range(1, 17))


def test_a_size_of_0_has_a_place_on_a_logarithmic_axis(drawn):
    for name in ("speedup", "cycles", "break-even-bytes"):
        axes = drawn[name].axes[0]
        places = (axes.transScale + axes.transLimits).transform([(size, 1) for size in SIZES])[:, 0]
        assert 0 <= places[0] < places[-1] <= 1
        assert min(places[1:] - places[:-1]) > 0.1


def test_a_value_of_0_has_a_place_on_a_logarithmic_axis():
    data = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 10, 1000, 100_000]})
    (axes,) = draw(Lines(x="x", y="y", log_y=True), data, []).axes
    places = (axes.transScale + axes.transLimits).transform(data.to_numpy())[:, 1]
    assert places[0] >= 0
    assert min(places[1:] - places[:-1]) > 0.1


def test_split_shows_a_devices_shares_beside_far_slower_software(usual, drawn):
    axes = drawn["split"].axes[-1]
    device = [box.get_width() for box in axes.patches[3::4]]
    assert device == pytest.approx([25, 25, 50])
    assert axes.get_xlim() == (0, 100)
    totals = [text.get_text() for text in axes.texts]
    assert (totals[0], totals[-1]) == ("39,321,620", "134,072")
    assert "shares of its own total" in of_kind(usual, Figure)["split"].caption


def test_a_design_keeps_its_colour_where_the_first_panel_lacks_it(tmp_path):
    points = grid(accel=list(DESIGNS), bytes=[0, 16, 64])
    idle = [point for point in points if point == {"accel": "mac", "bytes": 0}]
    idle[0]["flags"] = "extension-unused"

    def costs(point):
        return facts(point) | ({"gates": 0} if point["flags"] else {})

    sweep = SweepResults.read(write_sweep(tmp_path, points, cycles, {"accel": "none"}, facts=costs))
    pareto = of_kind(sweep_chapter(sweep, []), Figure)["pareto"]
    assert list(pareto.data["design"].unique()) == [own[0] for own in DESIGNS.values()]


def test_a_pareto_figure_says_which_settings_it_leaves_out(usual):
    caption = of_kind(usual, Figure)["pareto"].caption
    assert "With machine = xscale. The figure leaves out 8 of the 12 settings." in caption
