"""Means and their 95% intervals."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd

from opgain_analysis.memory import give_back

Mean = Literal["arithmetic", "geometric"]
_NO_SPREAD = 1e-12
_LEAST_VISIBLE = 0.02
_LEAST_VISIBLE_ON_LOG_SCALE = 0.15


def _central_probability(t: float, freedom: int) -> float:
    """P(|T| < t) for Student's T, by the finite series of Abramowitz and Stegun 26.7.3-4."""
    angle = math.atan(t / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return 2 / math.pi * (angle + total) if odd else total


@cache
def t95(freedom: int) -> float:
    """Half the width of a 95% interval, in standard errors."""
    low, high = 1.9, 13.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if _central_probability(middle, freedom) < 0.95 else (low, middle)
        )
    return high


def plain_mean(values: Sequence[float]) -> float:
    """As pandas finds a group's, so that it agrees with `summarise` to the last digit."""
    if len(values) == 1:
        return values[0]
    return float(pd.Series(values).groupby(np.zeros(len(values), int)).mean().iloc[0])


def geometric_mean(values: "pd.Series[float]") -> float:
    return math.exp(np.log(values.astype(float)).mean())


def summarise(
    data: pd.DataFrame, by: Sequence[str], value: str, mean: Mean = "arithmetic"
) -> pd.DataFrame:
    """Columns `mean`, `low`, `high` and `count`, indexed by group in order of appearance.

    A group of one row, or of equal rows, has no interval. Ratios that were paired by seed give a
    paired interval.
    """
    give_back(len(data), collects=False)  # grouping a large sweep marks the peak of its memory
    values = data[value].astype(float)
    if mean == "geometric":
        values = pd.Series(np.log(values), index=values.index)
    groups = values.groupby([data[column] for column in by], sort=False, dropna=False)
    centre, count = groups.mean(), groups.count()
    factors = {n: t95(n - 1) if n > 1 else math.nan for n in count.unique().tolist()}
    reach = groups.sem() * count.map(factors)
    reach = reach.where(reach > _NO_SPREAD * (1 if mean == "geometric" else centre.abs()))
    summary = pd.DataFrame({"mean": centre, "low": centre - reach, "high": centre + reach})
    if mean == "geometric":
        summary = summary.apply(np.exp)
    return summary.assign(count=count)


def is_visible(summary: pd.DataFrame, log: bool = False) -> "pd.Series[bool]":
    """Which of `summarise`'s intervals would show in a figure as more than a stroke."""
    least = _LEAST_VISIBLE_ON_LOG_SCALE if log else _LEAST_VISIBLE
    return summary["high"] - summary["low"] > least * summary["mean"].abs()
