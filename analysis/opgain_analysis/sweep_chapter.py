"""The figures and tables that any sweep gets with no plotting code."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from opgain_analysis import problems
from opgain_analysis.axes import count_points, is_numeric, join
from opgain_analysis.content import Chapter, Figure, Stack, Table
from opgain_analysis.errors import ReportError
from opgain_analysis.layout import Layout, lay_out
from opgain_analysis.plot import Plot
from opgain_analysis.sweep import SweepResults
from opgain_analysis.sweep_findings import findings
from opgain_analysis.wording import exact, label, listed, rounded

_MOST_STACKED_POINTS = 32
_STALLS = ("base", "fetch", "branch", "dependence", "unit", "memory", "device")


def _check(plot: Plot, results: pd.DataFrame) -> None:
    for column in filter(None, [*plot.placed(), plot.y]):
        if column not in results:
            nearest = difflib.get_close_matches(column, list(results.columns), n=1)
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


def _caption(sweep: SweepResults, y: str, layout: Layout) -> str:
    rows = layout.data
    subject = label(y)
    if y == "speedup":
        baseline = sweep.manifest["baseline"].items()
        subject += " over " + listed(f"{key} = {exact(value)}" for key, value in baseline)
    if rows["workload"].nunique() == 1:
        subject += f" of {rows['workload'].iloc[0]}"
    if sweep.results["machine"].nunique() == 1:
        subject += f" on {sweep.results['machine'].iloc[0]}"
    sentences = [f"{subject}, with the {sweep.manifest['backend']['name']} back end."]
    if sweep.seeds > 1 and rows["seed"].nunique() > 1 and layout.chart.x != "seed":
        paired = " of the ratios paired by seed" if y == "speedup" else ""
        sentences.append(f"Means of {sweep.seeds} seeds, with 95% intervals{paired}.")
    if rows["flagged"].any():
        sentences.append("Crosses mark flagged runs.")
    return " ".join([*sentences, *layout.remarks])


def _plots(sweep: SweepResults, y: str, plot: Plot) -> Iterator[Figure]:
    """One figure, and one more along each axis for which that had no place."""
    rows = sweep.finished
    if y == "speedup":
        rows = sweep.speedups_to_plot()
        if not set(plot.placed()) <= {*sweep.axes, "workload", "seed"}:
            rows = rows[rows["run"].notna()]  # the geometric means have no other columns
    rows = rows[rows[y].notna()]
    if rows.empty:
        return
    layout = lay_out(rows, sweep.axes, y, plot, sweep.contrast)
    title = plot.title or label(y)
    chart = layout.chart
    if y == "speedup" and chart.colour == sweep.contrast and chart.colour:
        opening = sweep.finished[chart.colour].iloc[0]
        chart = replace(chart, first_colour=int(opening not in set(rows[chart.colour])))
    yield Figure(y, title, _caption(sweep, y, layout), layout.data, chart)
    for axis in () if plot.placed() else layout.held:
        more = lay_out(rows, sweep.axes, y, replace(plot, x=axis), sweep.contrast)
        caption = _caption(sweep, y, more)
        yield Figure(f"{y}-by-{axis}", f"{title} by {axis}", caption, more.data, more.chart)


def _stalls(sweep: SweepResults) -> Iterator[Figure]:
    rows = sweep.finished[sweep.finished["instructions"] > 0]
    columns = [f"cycles.{stall}" for stall in _STALLS if f"cycles.{stall}" in rows]
    axes = sweep.independent_axes or ["workload"]
    if not columns or not 0 < count_points(rows, axes) <= _MOST_STACKED_POINTS:
        return
    shares = rows[columns].astype(float).div(rows["instructions"].astype(float), axis="index")
    shares = shares.loc[:, shares.sum() > 0].rename(columns=lambda name: name.split(".")[1])
    named, column = join(rows, axes)
    data = shares.assign(Point=named[column]).melt("Point", None, "Cause", "Cycles per instruction")
    if not data.empty:
        yield Figure(
            "stalls",
            "Where the cycles go",
            "Cycles per instruction, by cause.",
            data,
            Stack(bar="Point", value="Cycles per instruction", part="Cause"),
        )


def _points_table(sweep: SweepResults) -> Iterator[Table]:
    if sweep.finished.empty:
        return
    rows = pd.concat([sweep.finished, sweep.across_workloads], ignore_index=True)
    points, axes = sweep.points(rows, "cycles")
    table = points[axes or ["workload"]].map(exact).rename(columns=label)
    for value in dict.fromkeys(["cycles", sweep.duration, "instructions", "ipc", "speedup"]):
        if rows[value].notna().any():
            means = sweep.points(rows, value)[0]
            table[label(value)] = means["mean"]
            if value in ("cycles", "speedup") and means["low"].notna().any():
                table[f"{label(value)}, 95% interval"] = [
                    f"{rounded(low)} to {rounded(high)}" if pd.notna(low) else ""
                    for low, high in zip(means["low"], means["high"], strict=True)
                ]
    if points["flagged"].any():
        table["Flagged"] = points["flagged"].map({True: "flagged", False: ""})
    means_of = f"Means of {sweep.seeds} seeds. " if sweep.seeds > 1 else ""
    yield Table("points", "All points", f"{means_of}results.csv has every run and column.", table)


def _with_file_names(figures: Sequence[Figure]) -> Iterator[Figure]:
    taken = {"points", "problems"}
    for figure in figures:
        stem = name = re.sub(r"[^a-z0-9]+", "-", figure.name.lower()).strip("-") or "plot"
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name)
        yield replace(figure, name=name)


def sweep_chapter(sweep: SweepResults, plots: Sequence[Plot]) -> Chapter:
    """A plot with no `y` is drawn for each usual measure. Those not asked for follow."""
    usual = ["speedup", sweep.duration, "ipc"]
    for plot in plots:
        _check(plot, sweep.results)
    wanted = [(y, plot) for plot in plots for y in ([plot.y] if plot.y else usual)]
    wanted += [(y, Plot()) for y in usual if y not in dict(wanted)]
    figures = [figure for y, plot in wanted for figure in _plots(sweep, y, plot)]
    unmeasured = [
        f"No finished run has a value for {plot.y}, so it is not plotted."
        for plot in plots
        if plot.y and sweep.finished[plot.y].isna().all()
    ]
    experiment = sweep.manifest["experiment"]
    return Chapter(
        "sweep",
        experiment.get("title") or experiment["name"],
        experiment.get("description") or "",
        tuple(findings(sweep)),
        (
            *_with_file_names([*figures, *_stalls(sweep)]),
            *problems.table(sweep, ""),
            *_points_table(sweep),
        ),
        (*problems.warnings(sweep), *unmeasured),
    )
