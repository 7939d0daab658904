"""The two questions of the Bartolini paper's Figs. 9 and 10, for any code.

Does another multiplier help, and does its latency matter?
"""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from opgain_analysis.content import Bars
from opgain_analysis.wording import exact

from opgain.studies.base import MissingError, select
from opgain.studies.naming import core_name

CORE = ["core.width", "core.order", "units.alu.count", "core.window"]
UNITS = "units.poly_mul.count"
LATENCY = "units.poly_mul.latency"
INTERVAL = "units.poly_mul.interval"

SPEEDUPS = {"y": "speedup", "level": 1, "mean": "geometric"}
"""The options of `by_core` for speed-ups."""

_RESOURCES = "ALUs and instruction window"
_TIMING = "poly_mul latency_interval (cycles)"


@dataclass(frozen=True)
class Effect:
    """The largest change of IPC on any core, in percent, and that core."""

    percent: float
    core: str


def _ipc_ratios(changed: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Instructions are the same on every core, so these are also the ratios of speed."""
    keys = [*CORE, "seed"]
    pairs = changed[[*keys, INTERVAL, "ipc"]].merge(
        reference[[*keys, "ipc"]], on=keys, suffixes=("", "0")
    )
    if pairs.empty:
        raise MissingError("no core has finished runs with both multipliers")
    ratios = pairs.assign(ratio=pairs["ipc"] / pairs["ipc0"])
    return ratios.groupby([*CORE, INTERVAL], as_index=False)[["ratio"]].mean()


def gain_from_units(runs: pd.DataFrame, count: int) -> Effect:
    """From `count` multipliers in place of one."""
    ratios = _ipc_ratios(select(runs, {UNITS: count}), select(runs, {UNITS: 1}))
    best = ratios.iloc[int(ratios["ratio"].argmax())]
    return Effect(100 * (best["ratio"] - 1), core_name(best))


def loss_from_latency(runs: pd.DataFrame, pipelined_only: bool = False) -> Effect:
    """From latency 6 in place of 1, at the worst interval unless `pipelined_only`."""
    slow = select(runs, {LATENCY: 6, INTERVAL: 1} if pipelined_only else {LATENCY: 6})
    return _largest_loss(slow, select(runs, {LATENCY: 1}))


def loss_from_interval(runs: pd.DataFrame) -> Effect:
    """From the worst interval in place of 1, both at latency 6."""
    return _largest_loss(select(runs, {LATENCY: 6}), select(runs, {LATENCY: 6, INTERVAL: 1}))


def _largest_loss(slow: pd.DataFrame, fast: pd.DataFrame) -> Effect:
    ratios = _ipc_ratios(slow, fast)
    worst = ratios.iloc[int(ratios["ratio"].argmin())]
    return Effect(100 * (1 - worst["ratio"]), core_name(worst))


def by_core(runs: pd.DataFrame, colour: str, **options: Any) -> tuple[pd.DataFrame, Bars]:
    """A figure's data and chart, laid out as the paper's: IPC unless `options` say otherwise."""
    rows = runs.sort_values(CORE, kind="stable")
    alus, window = rows["units.alu.count"].map(exact), rows["core.window"].map(exact)
    options = {"y": "ipc", "row": "core.order", **options}
    chart = Bars(x=_RESOURCES, colour=colour, column="core.width", **options)
    return rows.assign(**{_RESOURCES: alus + " ALUs\n" + window}), chart


def latency_chart(runs: pd.DataFrame) -> tuple[pd.DataFrame, Bars]:
    rows = runs.sort_values([LATENCY, INTERVAL])
    rows[_TIMING] = rows[LATENCY].map(exact) + "_" + rows[INTERVAL].map(exact)
    return by_core(rows, _TIMING)
