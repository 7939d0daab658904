"""What can be said of any sweep, in sentences computed from its runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from opgain_analysis import energy_findings, extension_waits
from opgain_analysis.answer import sentences
from opgain_analysis.axes import describe, is_numeric
from opgain_analysis.content import Finding
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.findings import short_findings
from opgain_analysis.sweep import SweepResults, without_too_fast
from opgain_analysis.wording import counted, interval, listed, rounded, settings

_MOST_LISTED = 6


def _speedup(point: "pd.Series[Any]", axes: list[str]) -> str:
    text = f"{point['mean']:.2f}×"
    if spread := interval(point["low"], point["high"]):
        text += f" (95% interval {spread})"
    if place := describe(point, axes):
        text += f" with {place}"
    return text + (" (flagged)" if point["flagged"] else "")


def _speedups(sweep: SweepResults, rows: pd.DataFrame, subject: str) -> Iterator[Finding]:
    rows = rows[~rows["is_baseline"]]
    if rows.empty:
        return
    points, axes = sweep.points(rows, "speedup")
    if sweep.contrast and sweep.contrast not in axes:
        axes = [sweep.contrast, *axes]
        points[sweep.contrast] = rows[sweep.contrast].iloc[0]
    baseline = listed(settings(sweep.manifest["baseline"]))
    if len(points) <= _MOST_LISTED:
        each = "; ".join(_speedup(point, axes) for _, point in points.iterrows())
        yield Finding(f"{subject} over {baseline} is {each}.")
        return
    ranked = points.sort_values("mean", kind="stable")
    yield Finding(
        f"{subject} over {baseline} runs from {_speedup(ranked.iloc[0], axes)} "
        f"to {_speedup(ranked.iloc[-1], axes)}.",
    )


def _extremes(sweep: SweepResults, buildable: pd.DataFrame) -> Iterator[Finding]:
    unit = "cycles" if sweep.duration == "cycles" else "µs"
    workloads = buildable.groupby("workload", sort=False)
    # Where a parameter may be the problem's size, the fastest point is merely the smallest.
    sizes = [axis for axis in sweep.axes if "." not in axis and is_numeric(sweep.results[axis])]
    is_worth_saying = len(workloads) <= _MOST_LISTED and not (sizes and sweep.manifest["baseline"])
    for workload, rows in workloads if is_worth_saying else ():
        points, axes = sweep.points(rows, sweep.duration)
        ranked = points.sort_values("mean", kind="stable")
        best, worst = ranked.iloc[0], ranked.iloc[-1]
        if best["mean"] == worst["mean"]:
            where = " at every point" if len(points) > 1 else ""
            yield Finding(f"{workload} takes {rounded(best['mean'])} {unit}{where}.")
        else:
            yield Finding(
                f"{workload} is fastest with {describe(best, axes)}"
                f"{' (flagged)' if best['flagged'] else ''}: {rounded(best['mean'])} {unit}, "
                f"against {rounded(worst['mean'])} at the slowest point."
            )
    ipc = sweep.points(buildable, "ipc")[0]["mean"]
    low, high = f"{ipc.min():.2f}", f"{ipc.max():.2f}"
    yield Finding(f"IPC is {low}." if low == high else f"IPC runs from {low} to {high}.")


def _sensitivity(sweep: SweepResults, buildable: pd.DataFrame) -> Iterator[Finding]:
    """How much each axis matters when everything else stays the same."""
    axes = sweep.independent_axes
    if len(axes) < 2:
        return
    points, _ = sweep.points(buildable, sweep.duration)
    effects = {}
    for axis in axes:
        others = [other for other in axes if other != axis]
        groups = points[points["mean"] > 0].groupby(others, dropna=False)["mean"]
        if axis != "workload" and groups.size().max() > 1:
            effects[axis] = float((1 - groups.min() / groups.max()).max())
    if effects:
        ranked = sorted(effects, key=lambda axis: -effects[axis])
        each = listed(f"{100 * effects[axis]:.1f}% for {axis}" for axis in ranked)
        yield Finding(f"The most time that a change of one axis alone saves is {each}.")


def _health(sweep: SweepResults) -> Finding:
    finished = len(sweep.finished)
    checked = int(sweep.finished["verified"].eq(True).sum())
    answers = "every answer was" if checked == finished else f"{checked:,} of their answers were"
    return Finding(
        f"{finished:,} of {counted(len(sweep.results), 'run')} finished"
        + (f", and {answers} checked." if finished else ".")
    )


def _derived(sweep: SweepResults, buildable: pd.DataFrame) -> Iterator[Finding]:
    for name in sweep.derived:
        rows = buildable[buildable[name].notna()]
        if rows.empty:
            continue
        points, axes = sweep.points(rows, name)
        low, high = (points.loc[points["mean"].agg(end)] for end in ("idxmin", "idxmax"))
        if low["mean"] == high["mean"]:
            yield Finding(f"{name} is {rounded(low['mean'])}.")
        else:
            ends = (f"{rounded(end['mean'])} with {describe(end, axes)}" for end in (low, high))
            yield Finding(f"{name} runs from {' to '.join(ends)}.")


def _of_any_sweep(sweep: SweepResults) -> Iterator[Finding]:
    buildable = sweep.narrowed(sweep.finished, [sweep.duration, "ipc", *sweep.derived])
    buildable = buildable[~sweep.too_fast]
    if not buildable.empty:
        speedups = without_too_fast(sweep.narrowed(sweep.speedups, ["speedup", "flags"]))
        workloads = counted(sweep.speedups["workload"].nunique(), "workload")
        subject = f"Across {workloads}, the geometric mean of the speed-up"
        yield from _speedups(sweep, sweep.mean_over_workloads(speedups), subject)
        yield from _speedups(sweep, speedups, "The speed-up")
        yield from _extremes(sweep, buildable)
        yield from _derived(sweep, buildable)
        yield from _sensitivity(sweep, buildable)
    yield _health(sweep)


def findings(glance: Glance) -> list[Finding]:
    """The details, of which the first also says what all runs share; then the short findings."""
    answer, sweep = glance.answer, glance.answer.sweep
    first, *others = (
        *sentences.findings(answer),
        *energy_findings.findings(answer),
        *_of_any_sweep(sweep),
    )
    if sweep.finished.empty:
        return [replace(first, headline=True), *others]
    waits = (Finding(one.text) for one in extension_waits.findings(sweep))  # the table notes them
    opening = Finding(f"{first.text} All runs are {sweep.setting}.")
    return [opening, *others, *waits, *short_findings(glance)]
