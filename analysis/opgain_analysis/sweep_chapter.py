"""The figures and tables that any sweep gets with no plotting code."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from opgain_analysis import problems
from opgain_analysis.answer import energy_exhibits, exhibits
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.shares import parts
from opgain_analysis.answer.units import LUTS
from opgain_analysis.axes import count_points, is_numeric, join, uncapitalised
from opgain_analysis.content import DESIGNS, Chapter, Figure, Stack, Table, remarked
from opgain_analysis.energy_findings import assumptions
from opgain_analysis.errors import ReportError
from opgain_analysis.idle_columns import idle_columns
from opgain_analysis.layout import Layout, lay_out
from opgain_analysis.naming import worded
from opgain_analysis.opening import opening_chapter
from opgain_analysis.plot import Plot
from opgain_analysis.shaping import shaped
from opgain_analysis.stacks import scale_remark
from opgain_analysis.stats import is_visible, summarise
from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import ANSWER_TABLES, RATIOS
from opgain_analysis.wording import exact, interval, label, listed

_MOST_STACKED_POINTS = 32
_STALLS = ("base", "fetch", "branch", "dependence", "unit", "memory", "device")


def _check(plot: Plot, sweep: SweepResults) -> None:
    results = sweep.results
    for column in filter(None, [*plot.placed(), plot.y]):
        if column not in results:
            known = {*results.columns, *idle_columns(sweep.manifest)} - {column}
            nearest = difflib.get_close_matches(column, known, n=1)
            hint = f"; did you mean '{nearest[0]}'?" if nearest else "."
            raise ReportError(f"results.csv has no column '{column}' to plot{hint}")
    if plot.y and not (is_numeric(results[plot.y]) or results[plot.y].isna().all()):
        raise ReportError(f"'{plot.y}' holds no numbers, so it cannot be a plot's y.")
    if plot.kind == "line" and plot.x and not is_numeric(results[plot.x]):
        raise ReportError(f"'{plot.x}' holds no numbers, so no line can run along it; use bars.")
    if plot.kind not in (None, "bar", "line"):
        raise ReportError(f"There is no kind of plot '{plot.kind}'; choose bar or line.")
    if len(plot.facets) > 2:
        raise ReportError("A plot has at most two facets: its columns and its rows.")
    used = [*plot.placed(), *filter(None, [plot.y])]
    if twice := [column for column in used if used.count(column) > 1]:
        raise ReportError(f"'{twice[0]}' has two places in one plot; give it one.")


def _seeds_remark(sweep: SweepResults, y: str, layout: Layout) -> str:
    chart, rows = layout.chart, layout.data
    if sweep.seeds < 2 or rows["seed"].nunique() < 2 or chart.x == "seed":
        return ""
    spots = [column for column in (chart.x, chart.colour, chart.column, chart.row) if column]
    means = summarise(rows, spots, y, chart.mean)
    wide = is_visible(means, chart.log_y)
    if means["low"].isna().all() and means["count"].min() > 1:
        return f"The {sweep.seeds} seeds give the same figures."
    if not wide.any():
        return f"Means of {sweep.seeds} seeds; no 95% interval is wide enough to draw."
    paired = " of the ratios paired by seed" if y in RATIOS else ""
    some = "" if wide.all() else " where they are wide enough to draw"
    return f"Means of {sweep.seeds} seeds, with 95% intervals{paired}{some}."


def _figure(sweep: SweepResults, name: str, title: str, layout: Layout) -> Figure:
    chart, y = layout.chart, layout.chart.y
    subject = f"Over {sweep.baseline_name}." if y in RATIOS else ""
    drawn = list(layout.data[sweep.contrast].dropna().unique()) if sweep.contrast else []
    if subject and len(drawn) == 1:
        own = sweep.accel_names.get(drawn[0]) if sweep.contrast == "accel" else None
        own = own or sweep.name_of({str(sweep.contrast): drawn[0]})
        subject = f"Of {own or f'{sweep.contrast} = {exact(drawn[0])}'} over {sweep.baseline_name}."
    if y == "ipc" and sweep.contrast == "accel":
        subject = "Designs execute different instructions, so this does not say which is faster."
    if y == "nanojoules" and sweep.has_energy:
        subject = assumptions(sweep)
    flagged = "Crosses mark flagged runs." if layout.data["flagged"].any() else ""
    places = filter(None, (chart.x, chart.colour, chart.column, chart.row))
    by = f"By {listed(dict.fromkeys(uncapitalised(label(one)) for one in places))}"
    by += ", on a logarithmic scale." if chart.log_y else "."
    sentences = [by, subject, _seeds_remark(sweep, y, layout), flagged, *layout.remarks]
    facts = [subject, f"Means of {sweep.seeds} seeds." * (sweep.seeds > 1), *layout.remarks]
    caption, fact = (" ".join(filter(None, texts)) for texts in (sentences, facts))
    return Figure(name, title, caption, layout.data, chart, facts=fact)


def _plots(sweep: SweepResults, y: str, plot: Plot) -> Iterator[Figure]:
    """One figure, and one more along each axis for which that had no place."""
    rows = sweep.narrowed(sweep.finished, [y, *plot.placed()])
    if y == "speedup":
        rows = sweep.speedups_to_plot(plot.placed())
        if not set(plot.placed()) <= {*sweep.axes, "workload", "seed"}:
            rows = rows[rows["run"].notna()]  # the geometric means have no other columns
    rows = rows[rows[y].notna()]
    if rows.empty:
        return
    layout = lay_out(rows, sweep.axes, y, plot, sweep.contrast)
    title = plot.title or label(y)
    chart = layout.chart
    if y == "speedup" and chart.colour and (contrast := sweep.contrast):
        has_colours = chart.colour == contrast or chart.colour.startswith(f"{label(contrast)} and")
        lacks_first = sweep.finished[contrast].iloc[0] not in set(rows[contrast])
        chart = replace(chart, first_colour=int(has_colours and lacks_first))
    yield _figure(sweep, y, title, replace(layout, chart=chart))
    for axis in () if plot.placed() else layout.held:
        more = lay_out(rows, sweep.axes, y, replace(plot, x=axis), sweep.contrast)
        yield _figure(sweep, f"{y}-by-{axis}", f"{title}, by {axis}", more)


def _stalls(sweep: SweepResults) -> Iterator[Figure]:
    """In cycles: per instruction, the design that needs the fewest would look the worst."""
    rows = sweep.finished
    columns = [f"cycles.{stall}" for stall in _STALLS if f"cycles.{stall}" in rows]
    stalls = rows[columns].astype(float)
    stalls = stalls.loc[:, stalls.sum() > 0].rename(columns=lambda name: name.split(".")[1])
    if sweep.duration != "cycles":
        stalls = stalls.div(rows["core.mhz"].astype(float), axis="index")
    yield from _stacked(sweep, stalls, "Cause", sweep.duration, "stalls", "Where the cycles go")


def _energy_shares(answer: Answer) -> Iterator[Figure]:
    """By point, for a sweep whose designs are not ranked."""
    sweep = answer.sweep
    rows = sweep.with_energy.dropna(subset="nanojoules")
    name, title = energy_exhibits.NAME, energy_exhibits.TITLE
    for figure in _stacked(sweep, parts(rows), "Share", "nanojoules", name, title):
        yield replace(figure, caption=figure.caption + energy_exhibits.left_out(answer))


def _stacked(
    sweep: SweepResults, amounts: pd.DataFrame, part: str, value: str, name: str, title: str
) -> Iterator[Figure]:
    """A bar for each point. `amounts` has a column for each part, and a row for each run drawn."""
    rows = sweep.narrowed(sweep.finished, ()).loc[amounts.index]
    axes = sweep.independent_axes or ["workload"]
    if amounts.empty or count_points(rows, axes) > _MOST_STACKED_POINTS:
        return
    # What changes the amount of work gets panels, each on a scale of its own.
    sizes = [axis for axis in axes if axis == "workload" or is_numeric(rows[axis])]
    sizes = [axis for axis in sizes if "." not in axis and axis != sweep.contrast]
    panel = next((axis for axis in sizes if len(axes) > 1 and rows[axis].notna().all()), None)
    named, column = join(rows, [axis for axis in axes if axis != panel])
    places = {column: named[column]} | ({panel: rows[panel]} if panel else {})
    data = amounts.assign(**places).melt(list(places), None, part, value)
    chart = Stack(bar=column, value=value, part=part, column=panel, share_x=False)
    means = f" Means of {sweep.seeds} seeds." * (sweep.seeds > 1)
    caption = f"By {part.lower()}.{scale_remark(chart, data)}{means}"
    yield worded(sweep, Figure(name, title, caption, data, chart, facts=means.strip()))


def _points_table(sweep: SweepResults) -> Iterator[Table]:
    if sweep.finished.empty:
        return
    costs = [LUTS.column, *LUTS.beside] if sweep.fpga_families else ["gates"]
    measures = ["cycles", sweep.duration, "instructions", "ipc", "speedup", *costs, "code_bytes"]
    measures += ["nanojoules", "energy_gain", "milliwatts", "energy_delay"] * sweep.has_energy
    rows = sweep.with_means(sweep.finished, ["design", *measures, *sweep.derived])
    points, axes = sweep.points(rows, "cycles")
    # Remembered, so that the rows share each value's text.
    text = lru_cache(None, typed=True)(exact)
    table = points[axes or ["workload"]].map(text).rename(columns=label)
    if "design" in rows:
        by = axes or ["workload"]
        designs = rows.groupby(by, sort=False, dropna=False)["design"].first().to_numpy()
        table[label("design")] = designs
    for value in dict.fromkeys([*measures, *sweep.derived]):
        if value in rows and rows[value].notna().any():
            means = sweep.points(rows, value)[0]
            table[label(value)] = means["mean"]
            if value in ("cycles", "speedup", *sweep.derived) and means["low"].notna().any():
                spreads = list(map(interval, means["low"], means["high"]))
                if any(spreads):
                    table[f"{label(value)}, 95% interval"] = spreads
    if points["flagged"].any():
        table["Flagged"] = points["flagged"].map({True: "flagged", False: ""})
    means_of = f"Means of {sweep.seeds} seeds. " if sweep.seeds > 1 else ""
    yield Table("points", "All points", f"{means_of}results.csv has every run and column.", table)


def _with_file_names(figures: Iterable[Figure], taken: set[str]) -> Iterator[Figure]:
    for figure in figures:
        stem = name = re.sub(r"[^a-z0-9]+", "-", figure.name.lower()).strip("-") or "plot"
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name)
        yield replace(figure, name=name)


def _opening(answer: Answer, own: Sequence[Figure], usual: Sequence[Figure]) -> Figure | None:
    """The figure that shows what the first findings say."""
    by_name = {figure.name: figure for figure in own}
    if answer.budget is not None and "pareto" in by_name:
        return by_name["pareto"]
    crossings = [figure for figure in own if figure.name.startswith("break-even")]
    return next(iter([*crossings, *usual]), None)


def _energy_exhibits(answer: Answer) -> Iterator[Figure | Table]:
    if not answer.sweep.has_energy:
        return
    energy, assumed = answer.in_energy, assumptions(answer.sweep)
    shown: list[Figure | Table] = [
        *(list(energy_exhibits.shares_figure(energy)) or _energy_shares(answer)),
        *exhibits.figures(energy),
        energy_exhibits.shares_table(answer),
        *exhibits.tables(energy),
    ]
    yield from (remarked(one, assumed) for one in shown)


def sweep_chapter(sweep: SweepResults, plots: Sequence[Plot]) -> Chapter:
    """A plot with no `y` is drawn for each usual measure. Those not asked for follow."""
    usual = ["speedup", sweep.duration, *["nanojoules"] * sweep.has_energy, *sweep.derived, "ipc"]
    for plot in plots:
        _check(plot, sweep)
    wanted = [(y, plot) for plot in plots for y in ([plot.y] if plot.y else usual)]
    wanted += [(y, Plot()) for y in usual if y not in dict(wanted)]
    figures = [figure for y, plot in wanted for figure in _plots(sweep, y, plot)]
    unmeasured = [
        f"No finished run has a value for {plot.y}, so it is not plotted."
        for plot in plots
        if plot.y and sweep.finished[plot.y].isna().all()
    ]
    # Before the answer, which would hold its own memory beside what these take for a moment.
    listings = [*problems.table(sweep, ""), *_points_table(sweep)]
    answer = Answer(sweep)
    in_energy = list(_energy_exhibits(answer))
    own = [*exhibits.figures(answer), *(one for one in in_energy if isinstance(one, Figure))]
    own = list(_with_file_names(own, sweep.shapes.keys() - ANSWER_TABLES))
    taken = {
        DESIGNS,
        *sweep.shapes,
        "points",
        "problems",
        *ANSWER_TABLES,
        *(figure.name for figure in own),
    }
    figures = [worded(sweep, one) for one in _with_file_names([*figures, *_stalls(sweep)], taken)]
    opening = _opening(answer, own, figures)
    asked = sum(bool(plot.placed() or plot.y) for plot in plots)
    shown: list[Figure | Table] = [
        *(
            replace(figure, opens=figure is opening)
            for figure in (*figures[:asked], *own, *figures[asked:])
        ),
        *exhibits.tables(answer),
        *(one for one in in_energy if isinstance(one, Table)),
        *listings,
    ]
    experiment = sweep.manifest["experiment"]
    first = opening_chapter(answer)
    return Chapter(
        "sweep",
        experiment.get("title") or experiment["name"],
        experiment.get("description") or "",
        first.findings,
        (*shaped(shown, answer), *first.exhibits),
        (*problems.warnings(sweep), *unmeasured),
    )
