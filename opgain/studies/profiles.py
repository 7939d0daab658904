"""Profiles and operation counts, as columns beside the runs."""

from collections.abc import Sequence

import pandas as pd

from opgain.studies.base import MissingError, Results, select

ACTIVITIES = (
    "word multiply",
    "field multiply",
    "squaring",
    "reduction",
    "inversion",
    "order arithmetic",
    "hashing",
    "other",
)
_OPERATIONS = (
    "point_add",
    "point_double",
    "field_sqr",
    "field_mul",
    "field_inv",
    "word_mul",
    "effm",
)


def _beside(runs: pd.DataFrame, totals: "pd.Series[float]", names: Sequence[str]) -> pd.DataFrame:
    columns = totals.unstack().reindex(columns=list(names)).fillna(0).astype(float)
    return runs.join(columns, on="run", how="inner")


def activities(results: Results, experiment: str) -> pd.DataFrame:
    """The runs, with the cycles of each activity in region 0. They add up to `cycles`."""
    functions = select(results.table(experiment, "profiles"), {"region": 0})
    activity = functions["activity"].where(functions["activity"].isin(ACTIVITIES), "other")
    totals = functions["cycles"].groupby([functions["run"], activity]).sum()
    return _beside(results[experiment], totals, ACTIVITIES)


def operations(results: Results, experiment: str, region: int = 0) -> pd.DataFrame:
    """The runs that have the region, with its count of each operation."""
    counts = select(results.table(experiment, "operations"), {"region": region})
    totals = counts.groupby(["run", "operation"])["count"].sum()
    return _beside(results[experiment], totals, _OPERATIONS)


def by_activity(runs: pd.DataFrame, keys: Sequence[str], percent: bool = False) -> pd.DataFrame:
    """A row for each activity of each run, for a stacked chart.

    Activities that take no time stay, so that each has the same colour in every figure.
    """
    cycles = runs[list(ACTIVITIES)]
    if percent:
        cycles = 100 * cycles.div(cycles.sum(axis="columns"), axis="index")
    value = "Share of cycles (%)" if percent else "Cycles"
    return runs[list(keys)].join(cycles).melt(list(keys), None, "Activity", value)


def share(runs: pd.DataFrame, *names: str) -> float:
    """The mean percentage of a run's cycles that these activities take."""
    if runs.empty:
        raise MissingError("no finished run has a profile")
    return float((100 * runs[list(names)].sum(axis="columns") / runs["cycles"]).mean())
